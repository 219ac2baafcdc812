//! Nothing is lost: to kills, to a full disk, to damage or to time.

mod formats;
mod kills;
mod upkeep;

use hearken::archive::{Archive, Recording, Viewer};
use hearken::search::Index;
use serde_json::json;

use crate::support::*;

const SECRET: &str = "zeppelin";

/// A short recording with a timed transcript beside it, which an ingest takes without recognising.
/// Its fourth word, from 1.5 s, is the secret, and its first is `name`.
fn tape(desk: &Desk, name: &str) -> String {
    let (mut random, file) = (
        fastrand::Rng::with_seed(u64::from(crc32fast::hash(name.as_bytes()))),
        format!("tapes/{name}.wav"),
    );
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: 16_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut sound = hound::WavWriter::create(desk.path(&file), format).unwrap();
    (0..48_000).for_each(|at| {
        sound
            .write_sample(random.i16(-9_000..9_000) / if at % 8_000 < 6_400 { 1 } else { 300 })
            .unwrap()
    });
    sound.finalize().unwrap();
    let text = format!("{name} saw a {SECRET} over harbour");
    let words = Vec::from_iter(
        timed(&text)
            .iter()
            .map(|word| json!({"word": word.text, "start": word.start(), "end": word.end()})),
    );
    desk.write(
        &format!("tapes/{name}.json"),
        json!({"duration": 3, "segments": [{"text": text, "words": words}]}).to_string(),
    );
    file
}

fn recordings(archive: &Archive) -> Vec<Recording> {
    archive.recordings(Viewer::Staff, 0..u32::MAX).unwrap()
}

/// How many recordings have the very word.
fn having(archive: &Archive, viewer: Viewer, word: &str) -> usize {
    let request = hearken::search::Request::new(&format!("\"{word}\""));
    Index::open(archive).unwrap().search(archive, viewer, &request).unwrap().recordings
}
