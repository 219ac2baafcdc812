//! IIIF, by its specifications and in Clover.

use axum::response::Html;
use axum::routing::get;
use hearken::archive::Role;
use serde_json::{Value, json};

use super::*;
use crate::browser::Browser;

/// Follows a path, or a link that the server gave.
fn fetched(server: &Server, link: &Value) -> Value {
    let answer = server.get(link.as_str().unwrap().trim_start_matches(&server.address));
    assert_eq!(answer.status, 200, "{link}");
    assert!(answer.headers["content-type"].as_bytes().starts_with(b"application/ld+json;profile="));
    serde_json::from_slice(&answer.body).unwrap()
}

#[test]
fn collections_lead_to_manifests_of_what_is_public() {
    let Holdings { desk, mill, private, .. } = &Holdings::new();
    let server = desk.serve(&[]);
    let top = fetched(&server, &json!("/iiif/collection"));
    let labels: Vec<_> =
        top["items"].as_array().unwrap().iter().map(|item| &item["label"]["none"][0]).collect();
    assert_eq!(labels, ["Mill voices", "Harbour news"]);
    let collection = fetched(&server, &top["items"][0]["id"]);
    let manifest = fetched(&server, &collection["items"][0]["id"]);
    assert_eq!(manifest["partOf"][0]["id"], collection["id"]);
    assert_eq!(manifest["label"]["none"][0], awkward().title);
    assert!(manifest["summary"]["none"][0].as_str().unwrap().starts_with("<span>&lt;script&gt;"));
    assert_eq!(manifest["rights"], "http://creativecommons.org/licenses/by/4.0/");
    assert_eq!(manifest["metadata"][0]["value"]["none"], json!(["Reed, Ann", "Bo Lee"]));
    assert_eq!(manifest["items"][0]["annotations"][0]["items"][0]["body"]["language"], "en");

    let staff = server.as_role(Role::Administrator);
    for part in ["manifest", "audio.mp3", "transcript.vtt", "search", "search?q=zeppelin"] {
        let path = format!("/iiif/recordings/{mill}/{part}");
        let answer = staff.get(&path);
        assert!(answer.status == 200 && answer.body == server.get(&path).body, "{part}");
        assert!(!String::from_utf8_lossy(&answer.body).replace("q=zeppelin", "").contains(SECRET));
        assert_eq!(answer.headers["access-control-allow-origin"], "*");
        assert!(!answer.headers.contains_key("access-control-allow-credentials"));
        assert_eq!(staff.get(&path.replace(mill, private)).status, 404);
    }
    let own = staff.get(&format!("/recordings/{mill}/transcript.vtt"));
    assert!(!own.headers.contains_key("access-control-allow-origin"));
    assert_eq!(server.get("/iiif/collections/nothing/search?q=mill").status, 404);
}

#[test]
fn a_search_pages_through_timed_passages_and_marks_their_matches() {
    let Holdings { desk, .. } = &Holdings::new();
    let sentence = format!("{}the harbour froze.", "and so on ".repeat(8));
    let long = desk.plant("Winter", &vec![sentence; 130].join(" "), true);
    let server = desk.serve(&[]);
    let search = |path: &str| fetched(&server, &json!(path));
    for (scope, total) in [(format!("recordings/{long}"), 130), ("collection".into(), 132)] {
        let service = format!("/iiif/{scope}/search");
        let first = search(&format!("{service}?q=harbour&user=me"));
        let second = fetched(&server, &first["next"]["id"]);
        assert_eq!(
            (&first["partOf"]["total"], &first["ignored"]),
            (&json!(total), &json!(["user"]))
        );
        assert_eq!(
            (&second["prev"]["id"], &second["id"]),
            (&first["id"], &first["partOf"]["last"]["id"])
        );
        assert_eq!((&second["startIndex"], second.get("next")), (&json!(100), None));
        let items =
            [&first, &second].into_iter().flat_map(|page| page["items"].as_array().unwrap());
        let ids: std::collections::HashSet<_> = items.map(|item| &item["id"]).collect();
        assert_eq!(ids.len(), total);
        assert_eq!(search(&format!("{service}?q=harbour&motivation=painting"))["items"], json!([]));
    }

    let collection = fetched(&server, &search("/iiif/collection")["items"][0]["id"]);
    let found = search(&format!(
        "{}?q=%22the+harbour%22",
        collection["service"][0]["id"].as_str().unwrap()
    ));
    let [passage] = &found["items"].as_array().unwrap()[..] else { panic!("{found}") };
    let canvas = &fetched(&server, &passage["target"]["partOf"]["id"])["items"][0]["id"];
    assert_eq!(passage["target"]["id"], format!("{}#t=0,2.9", canvas.as_str().unwrap()));
    let mark = &found["annotations"][0]["items"][0]["target"];
    assert_eq!(mark["source"], passage["id"]);
    let quote = ["prefix", "exact", "suffix"].map(|part| &mark["selector"][0][part]);
    assert_eq!(quote, ["Was the mill by ", "the harbour?", ""]);
}

#[test]
fn clover_on_another_origin_plays_the_sound_and_shows_the_captions() {
    let Holdings { desk, mill, .. } = &Holdings::new();
    let server = desk.serve(&[]);
    let clover =
        std::env::var("HEARKEN_CLOVER").expect("scripts/test installs Clover and names it");
    let script = ([("content-type", "text/javascript")], std::fs::read(clover).unwrap());
    let page = format!(
        "<!doctype html><meta charset=utf-8><script src=clover.js></script>\
         <clover-viewer iiif-content='{}/iiif/recordings/{mill}/manifest'></clover-viewer>",
        server.address
    );
    let other_site =
        axum::Router::new().route("/", get(Html(page))).route("/clover.js", get(script));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = format!("http://{}/", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, other_site).into_future());

    let only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
    let browser =
        Browser::with(&[only_here, "--autoplay-policy=no-user-gesture-required"], json!({}));
    browser.go(&address);
    browser.wait_for("(window.player = document.querySelector('video'))?.textTracks.length > 0");
    let shown = browser.value("document.body.textContent");
    assert!(shown.as_str().unwrap().contains(&awkward().title), "{shown}");
    browser.value("player.textTracks[0].mode = 'showing', player.ontimeupdate = () => window.caption ??= player.textTracks[0].activeCues?.[0]?.getCueAsHTML().textContent, void player.play()");
    browser.wait_for("player.currentTime > 0.3 && player.webkitAudioDecodedByteCount > 0 && window.caption != null");
    let cues =
        browser.value("[...player.textTracks[0].cues].map(cue => cue.getCueAsHTML().textContent)");
    assert_eq!(cues, json!(["Was the mill by the harbour?", "[sealed]", "Yes, R&D <said> so."]));
    assert!(cues.as_array().unwrap().contains(&browser.value("caption")));
}
