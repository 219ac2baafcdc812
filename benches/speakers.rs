//! The time that telling speakers apart takes on one core, as a recording is repeated for hours.
//!
//! `cargo bench --bench speakers -- FILE`

use std::time::Instant;

use anyhow::{Context, Result};
use hearken::audio::speakers::{Cepstra, diarise};
use hearken::audio::{Window, Windows};
use hearken::transcript::Word;

const WORD_MS: u32 = 400;

fn main() -> Result<()> {
    let file = std::env::args().skip(1).find(|argument| argument != "--bench");
    let mut source = Windows::open(file.context("name a recording")?.as_ref())?;
    let windows = std::iter::from_fn(|| source.next_window().transpose());
    let windows: Vec<Window> = windows.collect::<Result<_>>()?;
    let length_ms = windows.last().context("it has no sound")?.span_ms.end;
    for hours in [1, 10] {
        let (began, end_ms) = (Instant::now(), hours * 3_600_000);
        let repeat = |at: u32| {
            windows.iter().map(move |Window { span_ms, voices }| {
                let span_ms = at + span_ms.start..at + span_ms.end;
                Cepstra::of(&Window { span_ms, voices: voices.clone() })
            })
        };
        let cepstra =
            Cepstra::joined((0..end_ms).step_by(length_ms as usize).flat_map(repeat).collect());
        let word = |start_ms| Word { start_ms, end_ms: start_ms + WORD_MS, ..Word::default() };
        let words: Vec<Word> = (0..end_ms).step_by(WORD_MS as usize).map(word).collect();
        let speakers = diarise(&cepstra, &words, None).into_iter().max().unwrap_or(0) + 1;
        println!("{hours} h: {:.1} s, {speakers} speakers", began.elapsed().as_secs_f64());
    }
    Ok(())
}
