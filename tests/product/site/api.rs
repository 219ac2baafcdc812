//! The API against its own description.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::*;

/// The schema with its references followed and its `allOf` joined.
fn resolved(description: &Value, schema: &Value) -> Value {
    if let Some(pointer) = schema["$ref"].as_str() {
        return resolved(description, description.pointer(&pointer[1..]).unwrap());
    }
    let Some(parts) = schema["allOf"].as_array() else { return schema.clone() };
    let own = |part| resolved(description, part)["properties"].as_object().unwrap().clone();
    let required = |part| resolved(description, part)["required"].as_array().unwrap().clone();
    json!({
        "type": "object",
        "properties": parts.iter().flat_map(own).collect::<Map<_, _>>(),
        "required": parts.iter().flat_map(required).collect::<Vec<_>>(),
    })
}

/// Stricter than a validator: a field that is not described is a fault too.
fn check(description: &Value, schema: &Value, value: &Value, place: &str) {
    let schema = resolved(description, schema);
    let kinds: &[&str] = match value {
        Value::Null => &["null"],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["integer", "number"],
        Value::String(_) => &["string"],
        Value::Array(items) => {
            items.iter().for_each(|item| check(description, &schema["items"], item, place));
            &["array"]
        }
        Value::Object(fields) => {
            let described = schema["properties"].as_object().unwrap();
            let required = schema["required"].as_array().unwrap();
            let is_due =
                |name: &&String| fields.contains_key(*name) || required.contains(&json!(name));
            let given = BTreeSet::from_iter(fields.keys());
            let expected = BTreeSet::from_iter(described.keys().filter(is_due));
            assert_eq!(given, expected, "{place}");
            for (name, field) in fields {
                check(description, &described[name], field, &format!("{place}.{name}"));
            }
            &["object"]
        }
    };
    let allowed = schema["type"].as_array().cloned().unwrap_or(vec![schema["type"].clone()]);
    assert!(kinds.iter().any(|kind| allowed.contains(&json!(kind))), "{place}: {value}");
    assert!(schema["enum"].as_array().is_none_or(|values| values.contains(value)), "{place}");
}

fn fetched(server: &Server, path: &str) -> (u16, Value) {
    let answer = server.get(path);
    assert_eq!(answer.headers["content-type"], "application/json", "{path}");
    (answer.status, serde_json::from_slice(&answer.body).unwrap())
}

#[test]
fn every_answer_is_as_described() {
    let Library { server, harbour, private, .. } = &Library::open();
    let (_, description) = fetched(server, "/api/openapi.json");
    for (path, item) in description["paths"].as_object().unwrap() {
        for (status, response) in item["get"]["responses"].as_object().unwrap() {
            let (id, query) = match status.as_str() {
                "400" => (harbour, "q=harbour&possible=perhaps"),
                "404" => (private, "q=harbour"),
                _ => (harbour, "q=harbour"),
            };
            let answer = fetched(server, &format!("{}?{query}", path.replace("{id}", id)));
            assert_eq!(&answer.0.to_string(), status, "{path}");
            let content = &resolved(&description, response)["content"];
            check(&description, &content["application/json"]["schema"], &answer.1, path);
        }
    }
    let [hidden, made_up] =
        [private, "0123"].map(|id| fetched(server, &format!("/api/recordings/{id}")));
    assert_eq!((&hidden, &made_up), (&made_up, &fetched(server, "/api/nothing")));
}

#[test]
fn filters_and_orders_reach_the_search() {
    let library = Library::open();
    for (query, expected) in [
        ("", "Harbour news, Mill talk"),
        ("q=harbour&sort=newest", "Mill talk, Harbour news"),
        ("q=harbour&sort=oldest&offset=1&limit=1", "Mill talk"),
        ("speaker=bo+lee", "Mill talk"),
        ("decade=1940&decade=1980", "Harbour news"),
        ("from=1965&to=", "Mill talk"),
        ("collection=Radio&language=English", "Harbour news"),
        ("language=Welsh", ""),
    ] {
        let (_, results) = fetched(&library.server, &format!("/api/search?{query}"));
        let groups = results["groups"].as_array().unwrap().iter();
        let titles: Vec<_> = groups.map(|group| group["title"].as_str().unwrap()).collect();
        assert_eq!(titles.join(", "), expected, "{query}");
    }
    for query in ["from=soon", "to=99999", "sort=loudest", "offset=-1", &"speaker=a&".repeat(51)] {
        for path in ["/api/search", "/search"].iter().take(if query == "offset=-1" { 1 } else { 2 })
        {
            assert_eq!(library.server.get(&format!("{path}?{query}")).status, 400, "{query}");
        }
    }
}
