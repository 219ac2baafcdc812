//! Topic text from a wiki and from listed pages, on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use super::*;

struct Asked {
    parameters: HashMap<String, String>,
    agent: String,
    at: Instant,
}

/// It is lagged at first, and then gives one extract to an answer.
fn wiki() -> (String, Arc<Mutex<Vec<Asked>>>) {
    let (listener, all) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<Asked>>>::default());
    let (address, log) = (format!("http://{}", listener.local_addr().unwrap()), all.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let (path, query) =
                lines[0].split(' ').nth(1).unwrap().split_once('?').unwrap_or_default();
            let parameters: HashMap<_, _> =
                form_urlencoded::parse(query.as_bytes()).into_owned().collect();
            let agent =
                lines.iter().find_map(|line| line.strip_prefix("user-agent: ")).unwrap().into();
            let page = |index: u8, text| json!({"pages": [{"index": 3 - index}, {"index": index, "extract": text}]});
            let (headers, body) = match (path, parameters.get("excontinue")) {
                ("", _) => ("content-type: text/html", "<p>Drought dried wheat.</p>".into()),
                _ if log.lock().unwrap().iter().all(|one| one.parameters.is_empty()) => ("mediawiki-api-error: maxlag\r\nretry-after: 1", json!({"error": {"code": "maxlag"}}).to_string()),
                (_, None) => ("x: y", json!({"continue": {"excontinue": 1, "continue": "||"}, "query": page(1, "Wheat in drought.")}).to_string()),
                _ => ("x: y", json!({"query": page(2, "Drought kills wheat.")}).to_string()),
            };
            log.lock().unwrap().push(Asked { parameters, agent, at: Instant::now() });
            write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
    });
    (address, all)
}

fn models(desk: &Desk, file: &str) -> Vec<String> {
    let status = desk.json(&["status"]);
    let own =
        status["recordings"].as_array().unwrap().iter().find(|one| one["file"] == file).unwrap();
    own["transcript"]["models"]
        .as_array()
        .unwrap()
        .iter()
        .map(|model| model["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_wiki_is_asked_politely_once_and_only_when_turned_on_and_never_of_what_is_restricted() {
    let (desk, (address, asked)) = (Desk::new(), wiki());
    desk.clip(DROUGHT, "tapes/open.wav");
    desk.clip(MILL, "tapes/closed.wav");
    desk.write("tapes/open.pptx", pptx(&["Drought &amp; wheat, 1936?"]));
    desk.write("tapes/open.txt", "Notes that are nobody else's business.");
    desk.write("tapes/closed.pptx", pptx(&["A private matter"]));
    desk.write("tapes/catalogue.csv", "file,access\nopen,public\nclosed,private\n");
    desk.json(&["ingest", "tapes"]);
    assert!(!models(&desk, "open.wav").contains(&"topic".into()));

    desk.write("staff.pptx", pptx(&["Only for staff"]));
    desk.json(&["documents", "add", "staff.pptx", "--recording", "open.wav", "--staff"]);
    let api = format!("{address}/w/api.php");
    assert!(desk.run(&["documents", "sources", "--wiki", &api]).err.contains("--contact"));
    desk.json(&[
        "documents",
        "sources",
        "--wiki",
        &api,
        "--contact",
        "desk@example.org",
        "--results",
        "2",
    ]);
    desk.json(&["ingest", "--refresh"]);
    assert!(models(&desk, "open.wav").contains(&"topic".into()));
    assert_eq!(desk.json(&["ingest", "--refresh"])["refreshed"], json!([]));
    {
        let asked = asked.lock().unwrap();
        assert_eq!(asked.len(), 3);
        for Asked { parameters, agent, .. } in asked.iter() {
            assert_eq!(
                [&parameters["gsrsearch"], &parameters["maxlag"], &parameters["gsrlimit"]],
                ["Drought & wheat, 1936?", "5", "2"]
            );
            assert!(
                agent.starts_with("Hearken/") && agent.ends_with("(desk@example.org)"),
                "{agent}"
            );
        }
        assert!(
            asked[1].at - asked[0].at >= Duration::from_secs(1)
                && asked[2].at - asked[1].at >= Duration::from_millis(300)
        );
        assert_eq!(asked[2].parameters["continue"], "||");
    }

    desk.json(&["documents", "sources", "--offline"]);
    desk.write("urls.txt", format!("# Ours\n{address}/drought\n"));
    desk.json(&["documents", "sources", "--urls", "urls.txt", "--neighbours", "1"]);
    desk.json(&["ingest", "--refresh"]);
    assert!(models(&desk, "open.wav").contains(&"topic".into()));
    assert_eq!(asked.lock().unwrap().len(), 4);
}

#[test]
fn being_offline_is_said_once_and_costs_no_transcript() {
    let desk = Desk::new();
    desk.clip(DROUGHT, "talk.wav");
    desk.write("talk.pptx", pptx(&SLIDE_LINES));
    let before = desk.run(&["transcribe", "talk.wav"]).out;
    desk.json(&[
        "documents",
        "sources",
        "--wiki",
        &format!("http://127.0.0.1:{}/api.php", free_port()),
        "--contact",
        "desk@example.org",
    ]);
    let ran = desk.run(&["transcribe", "talk.wav"]);
    assert_eq!(
        (ran.code, ran.out, ran.err.matches("going on without its text").count()),
        (0, before, 1)
    );
}

const SLIDE_LINES: [&str; 2] = ["Drought|Wheat", "Relief"];
