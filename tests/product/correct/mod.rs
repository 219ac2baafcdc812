//! Correcting transcripts, on planted ones.

mod commands;
mod editor;
mod learning;
mod pages;
mod sealed;
mod stale;

use hearken::archive::{Archive, Entry, Original, Passage, Recording, Viewer};
use hearken::files::Stamp;
use hearken::formats::catalogue::Description;
use hearken::transcript::{Origin, Transcript, Word};

use crate::support::*;

/// The words of passages that start ten seconds apart.
fn apart(texts: &[&str]) -> Vec<Word> {
    let passage = |(text, start): (&&str, u32)| {
        let later = move |word: Word| Word {
            start_ms: word.start_ms + start,
            end_ms: word.end_ms + start,
            ..word
        };
        timed(text).into_iter().map(later)
    };
    texts.iter().zip((0..).step_by(10_000)).flat_map(passage).collect()
}

/// A public recording on a desk.
struct Tape<'a> {
    desk: &'a Desk,
    title: &'a str,
    id: String,
}

impl<'a> Tape<'a> {
    fn plant(desk: &'a Desk, title: &'a str, words: Vec<Word>) -> Self {
        let (title_cell, collection) = (title.into(), format!("{title} papers"));
        let about = Description { title: title_cell, collection, ..Description::default() };
        let tape = Self { desk, title, id: desk.plant_words(&about, None, Vec::new(), true) };
        tape.transcribe(words);
        tape
    }

    /// Stores a machine pass, as `ingest --refresh` does.
    fn transcribe(&self, words: Vec<Word>) {
        let hash = hearken::files::sha256(self.title.as_bytes()).unwrap();
        let (path, stamp) = (self.desk.path(&hash), Stamp { size: 1, modified_ns: 1 });
        let original = Original { path, stamp, sha256: hash.clone(), sound_hash: hash };
        let duration_ms = words[words.len() - 1].end_ms + 10_000;
        let transcript = Transcript { origin: Origin::plain("test"), duration_ms, words };
        let archive = self.archive();
        archive.register(&original, &Entry::default()).unwrap().finish(&transcript, None).unwrap();
    }

    fn archive(&self) -> Archive {
        Archive::open(&self.desk.path("index")).unwrap()
    }

    fn recording(&self) -> Recording {
        self.archive().recording(Viewer::Staff, &self.id).unwrap().unwrap()
    }

    fn passages(&self) -> Vec<Passage> {
        self.archive().passages(&self.recording()).unwrap()
    }

    fn texts(&self) -> Vec<String> {
        self.passages().iter().map(Passage::text).collect()
    }

    fn key(&self, number: usize) -> String {
        self.passages()[number].key.to_string()
    }

    fn edit(&self, number: usize, options: &[&str]) {
        self.desk.json(&[&["correct", "edit", &self.id, &self.key(number)], options].concat());
    }

    fn page(&self, name: &str) -> String {
        format!("/desk/recordings/{}/{name}", self.id)
    }
}
