//! Recordings with a secret word and a secret tone, and who can get at them.

mod drift;
mod levels;
mod model;
mod naming;
mod proof;
mod removal;
mod routes;
mod seals;

use std::path::PathBuf;
use std::sync::Arc;

use hearken::archive::{Archive, Entry, Original, Recording};
use hearken::asr::{Beam, FirstPass, Recognizer, Scorer};
use hearken::audio::{SAMPLE_RATE, sound_hash};
use hearken::files::{Stamp, sha256};
use hearken::formats::catalogue::Description;
use hearken::ingest::{Request, ingest};
use hearken::pipeline::{Engine, Event, Report};
use hearken::transcript::{Alternative, Origin, Transcript, Word};
use serde_json::Value;

use crate::support::*;

/// It sounds from 4 s to 6 s, over a hum that lasts all ten.
const TONE: f32 = 3_000.0;
const HUM: f32 = 440.0;

/// Hears nothing, so that a test of access can ingest without the speech model.
struct Deaf;

impl Recognizer for Deaf {
    fn name(&self) -> &str {
        "deaf"
    }

    fn recognize(&self, _: &[f32]) -> FirstPass {
        FirstPass::default()
    }

    fn search(&self, _: &FirstPass, _: &mut dyn Scorer, _: Beam) -> Vec<Word> {
        Vec::new()
    }
}

fn ingest_unheard(desk: &Desk, publish: bool) {
    ingest_unheard_with(desk, publish, &|_| ());
}

pub fn ingest_unheard_with(desk: &Desk, publish: bool, listener: &(dyn Fn(Event) + Sync)) {
    let engine = Engine::with_recognizer(Arc::new(Deaf)).unwrap();
    let request =
        Request { paths: vec![desk.path("tapes")], publish, plain: true, ..Request::default() };
    ingest(&desk.path("index"), &request, &engine, &Report::new(listener)).unwrap();
}

/// Ten seconds of words. From 4 s to 6 s they are secret, and so is what else the recogniser heard.
fn tape(desk: &Desk, title: &str, secret: &str) -> String {
    let (file, made) =
        (format!("tapes/{title}.wav"), std::fs::read_dir(desk.path("tapes")).unwrap());
    // The faint hiss makes each tape another sound.
    let hiss = format!("{}*random(0)/9999", made.count() + 1);
    let sound = format!("sin(2*PI*{HUM}*t)/20+sin(2*PI*{TONE}*t)*between(t,4,6)/2+{hiss}");
    desk.ffmpeg(&[], &format!("-f lavfi -i aevalsrc='{sound}':s=16000:d=10 {file}"));
    let mut words = timed(&format!(
        "We worked at the mill beside the river {secret} hid {secret}ward money \
         until the harbour froze and everyone went home."
    ));
    words[8].alternatives.push(Alternative { text: format!("{secret}ish"), posterior: 0.3 });

    let path = desk.path(&file).canonicalize().unwrap();
    let original = Original {
        stamp: Stamp::of(&path).unwrap(),
        sha256: sha256(std::fs::File::open(&path).unwrap()).unwrap(),
        sound_hash: sound_hash(&path).unwrap(),
        path,
    };
    let archive = Archive::open_or_create(&desk.path("index")).unwrap();
    let intake = archive.register(&original, &Entry::default()).unwrap();
    let about = Description {
        title: title.into(),
        clips: "yes".into(),
        collection: "Voices".into(),
        ..Description::default()
    };
    intake.describe(&about, None).unwrap();
    intake.media().complete(&original.path).unwrap();
    let transcript = Transcript { origin: Origin::plain("test"), duration_ms: 10_000, words };
    intake.finish(&transcript, None).unwrap();
    intake.finished().unwrap().unwrap().id
}

fn public_tape(desk: &Desk, title: &str, secret: &str) -> String {
    let id = tape(desk, title, secret);
    desk.json(&["publish", &id]);
    id
}

fn opened(desk: &Desk, id: &str) -> (Archive, Recording) {
    let archive = Archive::open(&desk.path("index")).unwrap();
    let recording = archive.named(id).unwrap();
    (archive, recording)
}

fn decoded(desk: &Desk, mp3: &[u8]) -> Vec<f32> {
    desk.write("served.mp3", mp3);
    samples_of(&desk.path("served.mp3"))
}

/// The amplitude of one pitch in each twentieth of a second.
fn strengths(samples: &[f32], pitch: f32) -> Vec<f32> {
    let strength = |samples: &[f32]| {
        let turn = std::f32::consts::TAU / samples.len() as f32;
        let part = |wave: fn(f32) -> f32| -> f32 {
            let each = (0_u16..).map(f32::from).zip(samples);
            each.map(|(at, x)| x * (1.0 - (at * turn).cos()) * wave(at * turn * pitch / 20.0)).sum()
        };
        2.0 * part(f32::sin).hypot(part(f32::cos)) / samples.len() as f32
    };
    samples.chunks_exact(SAMPLE_RATE / 20).map(strength).collect()
}

/// At a five-hundredth of the strength with which it was recorded.
fn has_tone(samples: &[f32]) -> bool {
    strengths(samples, TONE).into_iter().any(|strength| strength > 0.001)
}

fn has_word(bytes: &[u8], word: &str) -> bool {
    String::from_utf8_lossy(bytes).to_lowercase().contains(word)
}

fn json(answer: Answer) -> Value {
    serde_json::from_slice(&answer.body).unwrap()
}

/// The files of the archive in which a word can be read.
pub fn files_with(desk: &Desk, word: &str) -> Vec<PathBuf> {
    files_under(desk.path("index"), word)
}

fn files_under(folder: PathBuf, word: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let has_it = |file: &PathBuf| std::fs::read(file).is_ok_and(|bytes| has_word(&bytes, word));
    files.map(|file| file.into_path()).filter(has_it).collect()
}
