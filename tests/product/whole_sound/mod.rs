//! All of a recording is heard, at its true time, and its transcript says what it does.

mod earlier;
mod files;
mod transcripts;

use crate::support::*;

/// Five seconds of a sample on the second track, and a loud tone of `tone_s` on the first.
fn tone_and_speech(desk: &Desk, name: &str, tone_s: u32, output: &str) {
    let tone = format!("-f lavfi -i aevalsrc=0.7*sin(2000*PI*t):s=48000:d={tone_s}");
    desk.ffmpeg(&[sample(name)], &format!("{tone} -map 1 -map 0:a -t 5 -ar 48000 {output}"));
}

fn read(desk: &Desk, name: &str) -> Vec<u8> {
    std::fs::read(desk.path(name)).unwrap()
}

fn hits(desk: &Desk, word: &str) -> u64 {
    desk.json(&["search", &format!("\"{word}\"")])["total"].as_u64().unwrap()
}

fn open_database(desk: &Desk) -> rusqlite::Connection {
    rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap()
}
