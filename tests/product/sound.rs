//! Speech, music, noise and silence; the quality of the sound; and chapters.

use std::sync::Arc;

use hearken::archive::{Action, Archive};
use hearken::asr::{Beam, FirstPass, Recognizer, Scorer};
use hearken::audio::{Quality, Survey, ms_of};
use hearken::ingest::{Request, ingest};
use hearken::pipeline::{Engine, Report};
use hearken::transcript::Word;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::site::give_sound;
use crate::support::*;

/// Two notes with overtones that change twice a second, over a faint hiss.
const TUNE: &str = "aevalsrc='st(0,2*PI*t*196*pow(2,mod(floor(2*t)*5,12)/12));\
    (sin(ld(0))+sin(2*ld(0))+sin(3*ld(0))+sin(2.52*ld(0))+sin(5.04*ld(0)))/30+random(1)/999':s=16000";
const HISS: &str = "anoisesrc=r=16000:c=pink:a=0.3:seed=1";

/// Hears a word every half second in the first six of whatever it is given, and a doubtful one at 12 s.
struct Fanciful(f32);

impl Recognizer for Fanciful {
    fn name(&self) -> &str {
        "fanciful"
    }

    fn recognize(&self, samples: &[f32]) -> FirstPass {
        let mut words = timed(["word"; 12].join(" ").as_str());
        words.iter_mut().for_each(|word| word.confidence = self.0);
        let stray = Word { text: "Yeah.".into(), confidence: 0.5, ..Word::default() };
        words.push(Word { start_ms: 12_000, end_ms: 12_300, ..stray });
        let is_whole = ms_of(samples.len()) > 19_000;
        FirstPass { words: if is_whole { words } else { Vec::new() }, ..FirstPass::default() }
    }

    fn search(&self, _: &FirstPass, _: &mut dyn Scorer, _: Beam) -> Vec<Word> {
        Vec::new()
    }
}

/// Ingests speech for 6 s, music for 9, noise for 6 and silence for 6, and returns its ID.
fn programme(desk: &Desk, name: &str, confidence: f32) -> String {
    let file = format!("tapes/{name}.wav");
    let parts = format!(
        "[0]aformat=r=16000:cl=mono,atrim=0:6,volume={confidence}[a];{TUNE}:d=9[b];{HISS}:d=6[c];\
         [a][b][c]concat=n=3:v=0:a=1,apad=pad_dur=6"
    );
    desk.ffmpeg(&[sample(DROUGHT)], &format!("-filter_complex {parts} {file}"));
    let engine = Engine::with_recognizer(Arc::new(Fanciful(confidence))).unwrap();
    let request =
        Request { paths: vec![desk.path(&file)], publish: true, plain: true, ..Request::default() };
    let summary = ingest(&desk.path("index"), &request, &engine, &Report::new(&|_| ())).unwrap();
    summary.added[0].id.clone()
}

fn fetched(server: &Server, path: &str) -> Value {
    serde_json::from_slice(&server.get(path).body).unwrap()
}

fn labels(server: &Server, id: &str) -> Vec<(String, f64, f64)> {
    let stretch = |one: &Value| {
        let time = |name: &str| one[name].as_f64().unwrap();
        (one["label"].as_str().unwrap().into(), time("start"), time("end"))
    };
    let answer = fetched(server, &format!("/api/recordings/{id}/labels"));
    answer["labels"].as_array().unwrap().iter().map(stretch).collect()
}

#[test]
fn a_programme_is_labelled_and_its_music_gives_no_words() {
    let desk = Desk::without_model();
    let (id, server) = (programme(&desk, "show", 0.9), desk.serve(&[]));
    let found = labels(&server, &id);
    let wanted = [("speech", 6.0), ("music", 15.0), ("noise", 21.0), ("silence", 27.0)];
    let fits = |((label, _, end), wanted): (&(String, f64, f64), (&str, f64))| {
        label == wanted.0 && (end - wanted.1).abs() < 1.0
    };
    assert!(found.len() == 4 && found.iter().zip(wanted).all(fits), "{found:?}");
    assert_eq!(server.search("yeah")["total"], 0);
    assert_eq!(server.search("word")["total"], 1);

    let browser = Browser::start();
    browser.go(&format!("{}/recordings/{id}", server.address));
    let legend =
        "[...document.querySelectorAll('.legend:not([hidden]) .key')].map(key => key.textContent)";
    assert_eq!(browser.value(legend), json!(["Speech", "Music", "Noise", "Silence"]));
    browser.wait_for(
        "(c => c.getContext('2d').getImageData(c.width * 0.1, c.height - 2, 1, 1).data[1] == 0x74)
         (document.querySelector('canvas'))",
    );
    browser.click(".heard summary");
    let from = browser.played_from(|| browser.click(".heard a"));
    assert!((from - found[1].1).abs() < 0.3, "{from}");
    assert!(!server.get(&format!("/recordings/{id}")).text().contains("SNR"));

    desk.json(&["seal", &id, "4", "22"]);
    let sealed = [("speech".into(), 0.0, 4.0), ("silence".into(), 22.0, 27.0)];
    assert_eq!(labels(&server, &id), sealed);
    assert!(!server.get(&format!("/recordings/{id}")).text().contains("key music"));
}

#[test]
fn staff_can_sort_by_what_most_needs_checking() {
    let desk = Desk::without_model();
    let [_, poor, _] = [("fair", 0.9), ("poor", 0.8), ("good", 0.99)]
        .map(|(name, confidence)| programme(&desk, name, confidence));
    let order = || {
        let listed = desk.run(&["catalogue", "list", "--order", "errors"]).out;
        assert!(listed.lines().all(|line| line.contains("% errors, SNR ")), "{listed}");
        let title =
            |line: &str| line.split(" [").next().unwrap().rsplit(' ').next().unwrap().to_owned();
        listed.lines().map(title).collect::<Vec<_>>()
    };
    assert_eq!(order(), ["poor", "fair", "good"]);
    let quality = &desk.json(&["status"])["recordings"][0]["quality"];
    assert!(quality["snr_db"].as_f64().unwrap() > 15.0 && quality["clipped"] == 0.0, "{quality}");

    let archive = Archive::open(&desk.path("index")).unwrap();
    let check = |draft: &mut hearken::archive::Correction| {
        let mut passage = draft.passages()?.remove(0);
        passage.checked = true;
        draft.put(&mut passage)
    };
    archive.correct(&archive.named(&poor).unwrap(), Action::Edit, check).unwrap();
    assert_eq!(order(), ["fair", "good", "poor"]);
}

#[test]
fn noise_a_narrow_band_and_clipping_are_measured() {
    let desk = Desk::without_model();
    let measured = |name: &str, filters: &str| -> Quality {
        let start = "-filter_complex [0]atrim=0:10,aformat=r=44100:cl=mono";
        desk.ffmpeg(&[sample(DROUGHT)], &format!("{start},{filters} {name}"));
        let words = timed(["word"; 20].join(" ").as_str());
        Survey::of_file(&desk.path(name)).unwrap().findings(&words).quality
    };
    let clean = measured("clean.wav", "anull");
    let hissing = "aresample=4000,aresample=16000[a];anoisesrc=r=16000:a=0.05:seed=1[b];[a][b]amix=duration=first";
    let narrow = measured("narrow.wav", hissing);
    let clipped = measured("clipped.mp3", "volume=8,aformat=f=s16,volume=0.3");
    let all = format!("{clean:?} {narrow:?} {clipped:?}");
    assert!(clean.bandwidth_hz > Some(3_000) && clean.clipped == Some(0.0), "{all}");
    assert!((1_700..2_300).contains(&narrow.bandwidth_hz.unwrap()), "{all}");
    assert!(narrow.snr_db.unwrap() < clean.snr_db.unwrap() - 3.0, "{all}");
    assert!(clipped.clipped > Some(2.0), "{all}");
}

/// Ten minutes on a subject.
fn talk(subject: &str) -> String {
    let sentence =
        |at: usize| format!("And so the {subject} was x{} for y{} then.", at % 97, at % 89);
    (0..130).map(sentence).collect::<Vec<_>>().join(" ")
}

#[test]
fn chapters_follow_the_words_that_the_viewer_may_see() {
    let desk = Desk::without_model();
    let text = ["cotton mill", "Zanzibar fortune", "county school"].map(talk).join(" ");
    let id = desk.plant("Life", &text, true);
    give_sound(&desk, &id);
    let server = desk.serve(&[]);
    let (page, api) = (format!("/recordings/{id}"), format!("/api/recordings/{id}/topics"));
    let manifest = format!("/iiif/recordings/{id}/manifest");
    let topics = fetched(&server, &api)["topics"].as_array().unwrap().clone();
    let ranges = fetched(&server, &manifest)["structures"][0]["items"].clone();
    assert_eq!(topics.len(), 3, "{topics:?}");
    for (at, title) in ["Cotton mill", "Zanzibar fortune", "County school"].iter().enumerate() {
        let start = topics[at]["start"].as_f64().unwrap();
        assert!(topics[at]["title"].as_str().unwrap().starts_with(title), "{topics:?}");
        assert!((start - 650.0 * at as f64).abs() <= 15.0, "{topics:?}");
        assert_eq!(ranges[at]["label"]["none"][0], topics[at]["title"]);
        assert!(
            ranges[at]["items"][0]["id"].as_str().unwrap().contains(&format!("canvas#t={start},"))
        );
    }

    let browser = Browser::start();
    browser.go(&format!("{}{page}", server.address));
    browser.click(".chapters li:last-child a");
    let heading = "document.activeElement.parentElement.previousElementSibling.textContent";
    assert_eq!(browser.value(heading), topics[2]["title"]);

    desk.json(&["seal", &id, "10:50", "21:40"]);
    desk.json(&["correct", "replace", "cotton", "woollen", "--apply"]);
    for path in [page, api, manifest] {
        let answer = server.get(&path);
        assert!(
            answer.text().contains("Woollen mill") && !answer.text().contains("Zanzibar"),
            "{path}"
        );
    }
}
