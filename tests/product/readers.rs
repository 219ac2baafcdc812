//! Transcripts are read as people have them.

mod documents;
mod indexes;
mod names;
mod references;
mod turns;

use std::path::Path;

use hearken::archive::{Archive, Role, Viewer};
use hearken::formats::segments::{Script, read_existing};
use hearken::transcript::{Word, text_of};
use serde_json::json;

use crate::support::{Desk, MILL, sample, timed};

/// Each turn's speaker, second and words.
const TURNS: [(&str, u32, &str); 3] = [
    ("Ada Lane", 0, "We came to the valley in the spring."),
    ("Tom Reed", 4, "And where did your father find work then?"),
    ("Ada Lane", 8, "At the mill. We met there at 6:30 daily."),
];

fn said() -> String {
    TURNS.map(|(.., words)| words).join(" ")
}

/// The turns as `layout` has them, in which N is the name, W the words, S the second and E the last one.
fn laid_out(layout: &str) -> String {
    let turn = |(name, second, words): (&str, u32, &str)| {
        let filled = layout.replace("{S}", &second.to_string()).replace("{N}", name);
        filled.replace("{E}", &format!("{:02}", second + 4)).replace("{W}", words)
    };
    TURNS.map(turn).concat()
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Script {
    read_existing(Path::new(name), content.as_ref()).unwrap().remove(0)
}

fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    format!("{:#}", read_existing(Path::new(name), content.as_ref()).unwrap_err())
}

/// A line for each turn, as `speaker@second words`, leaving out what it lacks.
fn shown(script: &Script) -> String {
    let (words, cues) = script.words();
    let second = |at: usize| cues[at].as_ref().map(|cue| cue.start / 1000);
    let places = Vec::from_iter(0..words.len());
    let turns =
        places.chunk_by(|&a, &b| words[a].speaker == words[b].speaker && second(a) == second(b));
    let turn = |turn: &[usize]| {
        let speaker = words[turn[0]].speaker.as_deref().unwrap_or_default();
        let time = second(turn[0]).map(|second| format!("@{second}")).unwrap_or_default();
        format!("{speaker}{time} {}\n", text_of(&words[turn[0]..][..turn.len()]))
    };
    turns.map(turn).collect()
}

/// Each kind with its text.
fn passed_over(script: &Script) -> Vec<String> {
    script.about.passed_over.all().iter().map(|one| format!("{}: {}", one.kind, one.text)).collect()
}

/// A public recording of the turns, with the identifier `OH-1`, and its ID.
fn desk() -> (Desk, String) {
    let desk = Desk::without_model();
    let about = serde_json::from_value(json!({"title": "Mill", "identifier": "OH-1"})).unwrap();
    let id = desk.plant_words(&about, None, timed(&said().to_lowercase()), true);
    (desk, id)
}

/// Word times beside a recording, with which it is ingested without the model.
fn timed_tape(desk: &Desk, name: &str) {
    desk.ffmpeg(&[sample(MILL)], &format!("-t 13 tapes/{name}.wav"));
    let word = |word: &Word| json!({"word": word.text, "start": word.start(), "end": word.end()});
    let words = Vec::from_iter(timed(&said().to_lowercase()).iter().map(word));
    let segments = json!([{"text": "", "words": words}]);
    let machine = json!({"recognizer": "r", "system": "r", "duration": 13, "segments": segments});
    desk.write(&format!("tapes/{name}.json"), machine.to_string());
}

fn stored(desk: &Desk) -> Vec<Word> {
    let archive = Archive::open(&desk.path("index")).unwrap();
    archive.words(&archive.recordings(Viewer::Staff, 0..1).unwrap()[0]).unwrap()
}
