//! Bringing a collection in. Each tape has timed words beside it, so none needs the speech model.

mod catalogues;
mod holds;
mod leftovers;
mod links;
mod mending;
mod records;
mod uploads;

use serde_json::{Value, json};

use crate::support::*;

/// A transcript with word times and the right length, which an ingest takes as it is.
pub fn transcript_beside(desk: &Desk, path: &str, text: &str) {
    let word = |(word, at): (&str, u32)| json!({"word": format!(" {word}"), "start": f64::from(at) * 0.3, "end": f64::from(at + 1) * 0.3});
    let words: Vec<Value> = text.split(' ').zip(0..).map(word).collect();
    let duration = samples_of(&desk.path(path)).len() as f64 / hearken::audio::SAMPLE_RATE as f64;
    let whole = json!({"duration": duration, "segments": [{"start": 0, "end": 0.9, "text": text, "words": words}]});
    desk.write(
        std::path::Path::new(path).with_extension("json").to_str().unwrap(),
        whole.to_string(),
    );
}

/// A second of a tone of its own, made with ffmpeg's `options`.
pub fn tape_with(desk: &Desk, path: &str, options: &str, words: &str) {
    std::fs::create_dir_all(desk.path(path).parent().unwrap()).unwrap();
    let pitch = 200 + crc32fast::hash(path.as_bytes()) % 3000;
    desk.ffmpeg(&[], &format!("-f lavfi -i sine={pitch} -t 1 {options}{path}"));
    transcript_beside(desk, path, words);
}

fn with_tapes(names: &[&str], catalogue: &str) -> Desk {
    let desk = Desk::without_model();
    names.iter().for_each(|name| tape_with(&desk, &format!("tapes/{name}"), "", "the cotton mill"));
    desk.write("tapes/catalogue.csv", catalogue);
    desk
}

fn tape_file(desk: &Desk, name: &str) -> Vec<u8> {
    std::fs::read(desk.path("tapes").join(name)).unwrap()
}

fn record(desk: &Desk, name: &str) -> Value {
    desk.json(&["catalogue", "show", name])
}

/// One field of every recording, in order of file name.
fn column(desk: &Desk, field: &str) -> Vec<String> {
    desk.listed(field).into_iter().map(|(_, value)| value).collect()
}
