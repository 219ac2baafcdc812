//! What is dropped as stray, how the sound is labelled, and how good the estimate of errors is.
//!
//! `strays AUDIO…` recognises each folder by greedy search, and counts words before and after.
//! `errors AUDIO TRANSCRIPTS REFERENCES …` takes three folders for each set, where the transcripts
//! are those of `hearken transcribe --format json`. It scores the present weights on each set, and
//! fits new ones on the first.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use hearken::asr::{GreedyPass, Preprocessing, parakeet::Parakeet, stitch};
use hearken::audio::quality::{ERROR_WEIGHTS, error_signs};
use hearken::audio::{Label, Survey, Windows};
use hearken::eval::score;
use hearken::formats::segments::read_existing;
use hearken::nn::ModelSource;
use hearken::transcript::text_of;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> =
        std::env::args_os().skip(1).filter(|word| word != "--bench").map(Into::into).collect();
    match arguments.split_first() {
        Some((what, folders)) if what == "strays" => strays(folders),
        Some((what, folders)) if what == "errors" => errors(folders),
        _ => bail!("give `strays AUDIO…` or `errors AUDIO TRANSCRIPTS REFERENCES …`"),
    }
}

fn recordings(folder: &Path) -> Result<Vec<PathBuf>> {
    common::recordings(&folder.canonicalize()?.to_string_lossy())
}

fn strays(folders: &[PathBuf]) -> Result<()> {
    let recognizer = ModelSource::from_environment(None)?.load::<Parakeet>(&mut |_| ())?;
    println!(
        "| Set | Words | Dropped | Seconds of speech, music, noise, silence |\n|---|---|---|---|"
    );
    for folder in folders {
        let (mut all, mut dropped, mut seconds) = (0, 0, [0; Label::ALL.len()]);
        for file in recordings(folder)? {
            let (mut windows, mut heard) = (Windows::open(&file)?, Vec::new());
            while let Some(window) = windows.next_window()? {
                heard.push(GreedyPass::new(&recognizer, &window, Preprocessing::None).plain());
            }
            let (survey, words) = (Survey::of_file(&file)?, stitch(heard));
            let kept = survey.without_strays(&words);
            (all, dropped) = (all + words.len(), dropped + words.len() - kept.len());
            for stretch in survey.findings(&kept).stretches {
                seconds[stretch.label as usize] += stretch.length_ms();
            }
        }
        println!(
            "| {} | {all} | {dropped} | {:?} |",
            folder.display(),
            seconds.map(|ms| ms / 1000)
        );
    }
    Ok(())
}

/// A recording's signs of error, and its WER.
type Point = ([f32; 2], f32);

fn points([audio, transcripts, references]: &[PathBuf; 3]) -> Result<Vec<Point>> {
    let point = |file: &PathBuf| {
        let name = Path::new(file.file_name().unwrap_or_default());
        let json = transcripts.join(name).with_extension("json");
        let words = read_existing(&json, &fs::read(&json)?)?[0].words().0;
        let reference = fs::read_to_string(references.join(name).with_extension("txt"))?;
        let wer = score(&reference, &text_of(&words)).wer().context("a reference is empty")?;
        let unheard = Survey::of_file(file)?.findings(&words).unheard;
        Ok((error_signs(&words, unheard), wer as f32))
    };
    recordings(audio)?.iter().map(point).collect()
}

fn errors(folders: &[PathBuf]) -> Result<()> {
    let folders = folders.as_chunks().0;
    let mut sets: Vec<_> = folders.iter().map(points).collect::<Result<_>>()?;
    let fitted = fit(sets.first().context("give three folders for each set")?);
    sets.push(sets[1..].concat());
    let names = folders.iter().map(|set| set[0].display().to_string());
    let names: Vec<_> = names.chain(["All but the first".into()]).collect();
    for weights in [ERROR_WEIGHTS, fitted] {
        println!("\nWith the weights {weights:.0?}:\n");
        println!("| Set | Recordings | Mean WER | Mean estimate | Mean error | Correlation |");
        println!("|---|---|---|---|---|---|");
        for (name, set) in names.iter().zip(&sets) {
            let mean = |of: &dyn Fn(f32, f32) -> f32| {
                let estimate = |signs: &[f32; 2]| weights[0] * signs[0] + weights[1] * signs[1];
                let each = set.iter().map(|(signs, wer)| of(estimate(signs).min(100.0), *wer));
                each.sum::<f32>() / set.len() as f32
            };
            let (estimate, wer) = (mean(&|x, _| x), mean(&|_, y| y));
            let spread = mean(&|x, _| (x - estimate).powi(2)) * mean(&|_, y| (y - wer).powi(2));
            let correlation = mean(&|x, y| (x - estimate) * (y - wer)) / spread.sqrt();
            let (count, error) = (set.len(), mean(&|x, y| (x - y).abs()));
            println!(
                "| {name} | {count} | {wer:.1} | {estimate:.1} | {error:.1} | {correlation:.2} |"
            );
        }
    }
    Ok(())
}

/// Speech that gave no words is all wrong, so only the weight of doubt is fitted, by least squares.
fn fit(points: &[Point]) -> [f32; 2] {
    let unheard = ERROR_WEIGHTS[1];
    let both: f32 = points.iter().map(|(signs, wer)| signs[0] * (wer - unheard * signs[1])).sum();
    [both / points.iter().map(|(signs, _)| signs[0].powi(2)).sum::<f32>(), unheard]
}
