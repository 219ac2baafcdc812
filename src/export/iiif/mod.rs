//! IIIF Presentation 3: a manifest for each public recording, and collections of them.

pub mod search;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Links, collection_key, listed, public_collections};
use crate::archive::{Archive, Recording, Repository};
use crate::formats::catalogue::Field;
use crate::formats::transcript::Format;
use crate::formats::xml_writer::escaped;
use crate::text::topics::Topic;
use crate::transcript::{Kind, seconds};

pub const CONTEXT: &str = "http://iiif.io/api/presentation/3/context.json";

const SHOWN: [Field; 11] = [
    Field::Speaker,
    Field::Interviewer,
    Field::Date,
    Field::Place,
    Field::Subjects,
    Field::Collection,
    Field::Language,
    Field::Identifier,
    Field::Rights,
    Field::ContentNote,
    Field::Contact,
];

fn english(text: &str) -> Value {
    json!({"en": [text]})
}

/// A catalogue does not say what language it is written in.
fn label(text: &str) -> Value {
    json!({"none": [text]})
}

/// For the properties that viewers may read as HTML.
fn prose<'a>(texts: impl IntoIterator<Item = &'a str>) -> Value {
    let safe = |text: &str| match text.contains('<') {
        true => format!("<span>{}</span>", escaped(text)),
        false => text.to_owned(),
    };
    json!({"none": texts.into_iter().map(safe).collect::<Vec<_>>()})
}

fn reference(recording: &Recording, links: Links) -> Value {
    json!({"id": links.manifest(recording), "type": "Manifest", "label": label(recording.title())})
}

fn collection_reference(key: &str, name: &str, links: Links) -> Value {
    json!({"id": links.collection(Some(key)), "type": "Collection", "label": label(name)})
}

fn search_service(id: String) -> Value {
    json!([{"id": id, "type": "SearchService2"}])
}

/// `rights` may only be a Creative Commons or RightsStatements.org identifier, and those begin with http.
fn rights(cell: &str) -> Option<String> {
    let address = cell.strip_prefix("http://").or(cell.strip_prefix("https://"))?;
    let known = [
        "creativecommons.org/licenses/",
        "creativecommons.org/publicdomain/",
        "rightsstatements.org/vocab/",
    ];
    (known.iter().any(|start| address.starts_with(start)) && !cell.contains(char::is_whitespace))
        .then(|| format!("http://{address}"))
}

pub fn manifest(archive: &Archive, recording: &Recording, links: Links) -> Result<Value> {
    let about = &recording.description;
    let entry = |field: Field| {
        let cell = about.field(field);
        let is_list = [Field::Speaker, Field::Interviewer, Field::Subjects].contains(&field);
        let value = if is_list { prose(listed(cell)) } else { prose([cell]) };
        (!cell.is_empty()).then(|| json!({"label": english(field.label()), "value": value}))
    };
    let rendering = |format: Format| {
        let label = english(&format!("Transcript ({})", format.label()));
        json!({"id": links.transcript(recording, format), "type": "Text", "label": label, "format": format.media_type()})
    };
    let mut manifest = json!({
        "@context": [search::CONTEXT, CONTEXT],
        "id": links.manifest(recording),
        "type": "Manifest",
        "label": label(recording.title()),
        "metadata": SHOWN.into_iter().filter_map(entry).collect::<Vec<_>>(),
        "homepage": [{"id": links.page(recording), "type": "Text", "label": label(recording.title()), "format": "text/html"}],
        "rendering": ([Format::Txt, Format::Docx].map(rendering)),
        "service": search_service(links.iiif(recording, "search")),
        "items": [canvas(recording, archive.origin(recording)?.kind, links)],
    });
    let filled = |cell: &str| (!cell.is_empty()).then_some(());
    let (Repository { name, .. }, collection) = (archive.repository()?, &about.collection);
    let day = recording.dates.filter(|dates| !dates.approximate).and_then(|dates| dates.earliest);
    let optional = [
        ("summary", filled(&about.description).map(|()| prose([&*about.description]))),
        ("requiredStatement", entry(Field::Credit)),
        ("rights", rights(&about.rights).map(Value::from)),
        ("structures", chapters(recording, &archive.topics(crate::archive::Viewer::Public, recording)?, links)),
        ("navDate", day.map(|day| format!("{day}T00:00:00Z").into())),
        ("provider", filled(&name).map(|()| json!([{"id": format!("{}/", links.0), "type": "Agent", "label": label(&name)}]))),
        ("partOf", filled(collection).map(|()| json!([collection_reference(&collection_key(collection), collection, links)]))),
    ];
    for (property, value) in optional {
        value.into_iter().for_each(|value| manifest[property] = value);
    }
    Ok(manifest)
}

/// A table of contents, in which each topic runs on to the start of the next.
fn chapters(recording: &Recording, topics: &[Topic], links: Links) -> Option<Value> {
    let (id, canvas) = (links.iiif(recording, "chapters"), links.iiif(recording, "canvas"));
    let ends = topics.iter().skip(1).map(|next| next.start_ms).chain([recording.duration_ms]);
    let range = |(number, (topic, end_ms)): (u32, (&Topic, u32))| {
        let part = format!("{canvas}#t={},{}", seconds(topic.start_ms), seconds(end_ms));
        let items = json!([{"id": part, "type": "Canvas"}]);
        json!({"id": format!("{id}/{number}"), "type": "Range", "label": label(&topic.title), "items": items})
    };
    let items: Vec<_> = (1..).zip(topics.iter().zip(ends)).map(range).collect();
    let name = english("Chapters (machine-generated)");
    (!items.is_empty()).then(|| json!([{"id": id, "type": "Range", "label": name, "items": items}]))
}

fn canvas(recording: &Recording, kind: Kind, links: Links) -> Value {
    let (id, duration) = (links.iiif(recording, "canvas"), seconds(recording.duration_ms.max(1)));
    let page = |name: &str, motivation: &str, body: Value| {
        let annotation = json!({"id": format!("{id}/{name}/1"), "type": "Annotation", "motivation": motivation, "body": body, "target": id});
        json!([{"id": format!("{id}/{name}"), "type": "AnnotationPage", "items": [annotation]}])
    };
    let sound = json!({"id": links.audio(recording), "type": "Sound", "format": "audio/mpeg", "duration": duration});
    let mut captions = json!({
        "id": links.transcript(recording, Format::Vtt),
        "type": "Text",
        "format": Format::Vtt.media_type(),
        "label": english(if kind == Kind::Machine { "Captions (machine-generated)" } else { "Captions" }),
    });
    if let Some(language) = recording.known_language() {
        captions["language"] = language.tag().into();
    }
    json!({
        "id": id,
        "type": "Canvas",
        "label": label(recording.title()),
        "duration": duration,
        "items": page("sound", "painting", sound),
        "annotations": page("captions", "supplementing", captions),
    })
}

/// One collection by its key. Without a key, the collections and the recordings that are in none.
pub fn collection(archive: &Archive, key: Option<&str>, links: Links) -> Result<Option<Value>> {
    let mut all = public_collections(archive)?;
    let (title, names, mut items) = match key.map(|key| all.remove(key)) {
        Some(None) => return Ok(None),
        Some(Some(names)) => (label(&names[0]), names, Vec::new()),
        None => {
            let name = archive.repository()?.name;
            let parts = all.iter().map(|(key, names)| collection_reference(key, &names[0], links));
            (
                if name.is_empty() { english("Recordings") } else { label(&name) },
                vec![String::new()],
                parts.collect(),
            )
        }
    };
    items.extend(archive.public_recordings_in(&names)?.iter().map(|one| reference(one, links)));
    let id = links.collection(key);
    Ok(Some(json!({
        "@context": [search::CONTEXT, CONTEXT],
        "id": id,
        "type": "Collection",
        "label": title,
        "service": search_service(format!("{id}/search")),
        "items": items,
    })))
}
