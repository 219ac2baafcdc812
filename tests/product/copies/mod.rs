//! Other formats, transfers and excerpts of restricted recordings.

mod by_sound;
mod by_words;
mod measure;
mod older;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;

use hearken::archive::{Access, Archive, Entry, Original, Recording, Viewer};
use hearken::files::{Stamp, sha256};
use hearken::pipeline::Event;
use hearken::transcript::{Origin, Transcript, Word};

use crate::restricted::ingest_unheard_with;
use crate::support::*;

const HARBOUR: &str = "1944-harbour-bulletin.mp3";

fn archive(desk: &Desk) -> Archive {
    Archive::open_or_create(&desk.path("index")).unwrap()
}

fn named(desk: &Desk, name: &str) -> Recording {
    archive(desk).named(name).unwrap()
}

/// The names of the files that visitors get, in order.
fn public(desk: &Desk) -> Vec<String> {
    let all = archive(desk).recordings(Viewer::Staff, 0..u32::MAX).unwrap().into_iter();
    let mut names: Vec<_> =
        all.filter(|one| one.access == Access::Public).map(|one| one.file_name).collect();
    names.sort();
    names
}

/// What the archive says of the holds and seals that it has from others.
fn notes(desk: &Desk, name: &str) -> String {
    archive(desk).copy_notes(&named(desk, name)).unwrap().join("\n")
}

/// Publishes what is new in `tapes` without hearing any words, and gives the ingest's notes.
fn ingest(desk: &Desk) -> String {
    let notes = Mutex::new(String::new());
    ingest_unheard_with(desk, true, &|event| match event {
        Event::Note(note) => *notes.lock().unwrap() += &format!("{note}\n"),
        Event::Problem(problem) => panic!("{problem}"),
        _ => {}
    });
    notes.into_inner().unwrap()
}

/// Writes spans of some files, in seconds, one after another.
fn splice(desk: &Desk, pieces: &[(PathBuf, Range<f32>)], target: &str) {
    let cut = |(at, (_, span)): (usize, &(_, Range<f32>))| {
        format!("[{at}]atrim={}:{},aresample=16000,asetpts=N/SR/TB[p{at}];", span.start, span.end)
    };
    let cuts: String = pieces.iter().enumerate().map(cut).collect();
    let names: String = (0..pieces.len()).map(|at| format!("[p{at}]")).collect();
    let inputs: Vec<_> = pieces.iter().map(|(file, _)| file.clone()).collect();
    let count = pieces.len();
    desk.ffmpeg(
        &inputs,
        &format!("-filter_complex {cuts}{names}concat=n={count}:v=0:a=1 {target}"),
    );
}

/// A file that is not there.
fn forged(desk: &Desk, name: &str, hash: String) -> Original {
    let stamp = Stamp { size: 1, modified_ns: 1 };
    Original { path: desk.path(name), stamp, sha256: hash.clone(), sound_hash: hash }
}

/// Publishes a recording that has the sound of a file, and any words.
fn take_in(desk: &Desk, name: &str, (sound, duration_ms): (PathBuf, u32), words: Vec<Word>) {
    let (archive, hash) = (archive(desk), sha256(name.as_bytes()).unwrap());
    let entry = Entry { publish: true, closings: archive.closings().unwrap(), ..Entry::default() };
    let intake = archive.register(&forged(desk, name, hash), &entry).unwrap();
    intake.copy_and_compare(&sound).unwrap();
    intake.finish(&Transcript { origin: Origin::plain("test"), duration_ms, words }, None).unwrap();
}

/// Its seals cover these spans, in milliseconds, and at most half a second more on each side.
fn assert_sealed(desk: &Desk, name: &str, spans: &[(u32, u32)]) {
    let seals = named(desk, name).seals;
    let fits = |(seal, &(start, end)): (&hearken::archive::Seal, &(u32, u32))| {
        (start.saturating_sub(500)..=start).contains(&seal.span_ms.start)
            && (end..=end + 500).contains(&seal.span_ms.end)
    };
    assert!(seals.len() == spans.len() && seals.iter().zip(spans).all(fits), "{name}: {seals:?}");
}
