//! What each part of decoding adds: WER and TER by the outside yardstick, with paired intervals.
//!
//! `SYNTHETIC` names the folder that `synthetic.py` wrote. Arguments choose among the sets
//! `worn`, `historical`, `tuning` and `test`. With `redecoding` the rows are those of
//! re-decoding and not of the language models, and `thorough` adds Whisper to them.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use common::{project, result_of, scores};
use hearken::archive::Archive;
use hearken::asr::parakeet::Parakeet;
use hearken::asr::whisper::Size;
use hearken::asr::{GreedyPass, Preprocessing, Recognizer, RedecodePolicy, stitch};
use hearken::audio::Windows;
use hearken::date::DateRange;
use hearken::eval::{Counts, Rate, compare, interval};
use hearken::focus::Models;
use hearken::formats::catalogue::{Catalogue, Row};
use hearken::nn::ModelSource;
use hearken::pipeline::fusion::{RecordingInfo, Settings};
use hearken::text::Language;
use hearken::text::align::{Step, align};
use hearken::text::normalise::{normalise, normalised};
use hearken::transcript::{Word, text_of};
use rayon::prelude::*;

struct System<'a> {
    name: &'static str,
    /// None for greedy search.
    models: Option<&'a Models>,
    settings: Settings,
    tuned: bool,
    /// Whether it has the catalogue entry, for its names and as queries.
    described: bool,
    date: fn(&str) -> &str,
    cleaned: bool,
    policy: RedecodePolicy<'a>,
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = ModelSource::from_environment(None)?;
    let recognizer = source.load::<Parakeet>(&mut |_| ())?;
    let mut sets: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut has = |flag: &str| sets.extract_if(.., |word| word == flag).count() > 0;
    let (redecoding, thorough) = (has("redecoding"), has("thorough"));
    let whisper = thorough.then(|| Size::Turbo.load(&source, &mut |_| ())).transpose()?;
    let whisper = whisper.and_then(|model| Arc::new(model).speaking(Language::ENGLISH));
    let unrelated = library(
        &project("../shared/data/text/wpa-narratives.jsonl.gz"),
        &scratch.path().join("unrelated"),
    )?;
    for set in
        if sets.is_empty() { ["worn", "historical", "test"].map(String::from).into() } else { sets }
    {
        let (audio, text) = if ["tuning", "test"].contains(&set.as_str()) {
            let folder = PathBuf::from(std::env::var_os("SYNTHETIC").context("set SYNTHETIC")?);
            (folder.join(&set), folder.join("library.jsonl"))
        } else {
            (project("../shared/data/audio").join(&set), project("../shared/data/text"))
        };
        let models = library(&text, &scratch.path().join(text.file_name().context("a name")?))?;
        let empty = Models::default();
        let systems = if redecoding {
            redecoding_systems(&models, whisper.as_deref())
        } else {
            systems(&empty, &models, &unrelated)
        };
        let out = scratch.path().join(&set);
        let rows = Catalogue::read(&audio.join("catalogue.csv"))?.rows;
        let references = audio.with_file_name("references");
        let each = rows.par_iter().map(|row| transcribe(&recognizer, &audio, row, &systems, &out));
        let transcripts = each.collect::<Result<Vec<_>>>()?;
        let counts = systems.iter().map(|system| scores(&references, &out.join(system.name)));
        print_table(&set, &systems, &counts.collect::<Result<Vec<_>>>()?);
        if !redecoding {
            continue;
        }
        println!(
            "\n| System | Under 0.5: confidence, right, words | 0.5 to 0.7 | 0.7 to 0.9 | Over 0.9 |\n|---|---|---|---|---|"
        );
        for (number, system) in systems.iter().enumerate() {
            let mut marks = Vec::new();
            for (row, words) in rows.iter().zip(&transcripts) {
                let reference =
                    fs::read_to_string(references.join(&row.file).with_extension("txt"))?;
                marks.extend(marked(&reference, &words[number]));
            }
            println!("| {} | {} |", system.name, calibration(&marks));
        }
    }
    Ok(())
}

/// Each token's confidence, and whether it is right.
fn marked(reference: &str, words: &[Word]) -> Vec<(f32, bool)> {
    let tokens = normalise(words.iter().map(|word| word.text.as_str()));
    let heard: Vec<String> = tokens.iter().map(|token| token.text.clone()).collect();
    let mark = |step: Step| {
        let confidences =
            words[tokens[step.hypothesis()?].words.clone()].iter().map(|word| word.confidence);
        Some((confidences.fold(1.0, f32::min), matches!(step, Step::Same(..))))
    };
    align(&normalised(reference), &heard).into_iter().filter_map(mark).collect()
}

fn calibration(marks: &[(f32, bool)]) -> String {
    let band = |within: std::ops::Range<f32>| {
        let marks: Vec<_> =
            marks.iter().filter(|(confidence, _)| within.contains(confidence)).collect();
        let confidence = marks.iter().map(|mark| mark.0).sum::<f32>() / marks.len() as f32;
        let right = marks.iter().filter(|mark| mark.1).count() as f32 / marks.len() as f32;
        format!("{confidence:.2}, {right:.2}, {}", marks.len())
    };
    [0.0..0.5, 0.5..0.7, 0.7..0.9, 0.9..1.1].map(band).join(" | ")
}

fn redecoding_systems<'a>(
    library: &'a Models,
    whisper: Option<&'a dyn Recognizer>,
) -> Vec<System<'a>> {
    let system = |name, models, cleaned, policy| System {
        name,
        models,
        settings: Settings::default(),
        tuned: true,
        described: true,
        date: |date| date,
        cleaned,
        policy,
    };
    let mut systems = vec![
        system("Greedy (`--plain`)", None, false, RedecodePolicy::Once),
        system("Language models", Some(library), false, RedecodePolicy::Once),
        system("and clicks, hum and hiss taken out", Some(library), true, RedecodePolicy::Once),
        system("and re-decoding (default)", Some(library), true, RedecodePolicy::WhereDoubtful),
    ];
    systems.extend(whisper.map(|whisper| {
        system(
            "and every pass, with Whisper (`--thorough`)",
            Some(library),
            true,
            RedecodePolicy::Thorough(whisper),
        )
    }));
    systems
}

fn systems<'a>(empty: &'a Models, library: &'a Models, unrelated: &'a Models) -> Vec<System<'a>> {
    let full = Settings::default();
    let system = |name, models, settings, tuned| System {
        name,
        models,
        settings,
        tuned,
        described: false,
        date: |date| date,
        cleaned: false,
        policy: RedecodePolicy::Once,
    };
    let focus = |name, models| System { described: true, ..system(name, Some(models), full, true) };
    vec![
        system("Greedy (`--plain`)", None, full, false),
        system("Beam search, no text", Some(empty), full, false),
        system("General model", Some(library), Settings { period_share: 0.0, ..full }, false),
        system("and the decades, weighted by date", Some(library), full, false),
        system("and weights tuned on a first pass", Some(library), full, true),
        focus("and the catalogue entry (focus)", library),
        System { date: |_| "", ..focus("Focus, undated", library) },
        System {
            date: |date| if date.contains("19") { "2015" } else { "1935" },
            ..focus("Focus, wrong decade", library)
        },
        focus("Focus, unrelated text only", unrelated),
    ]
}

fn library(text: &Path, archive: &Path) -> Result<Models> {
    let mut add = Command::new(env!("CARGO_BIN_EXE_hearken"));
    result_of(add.args(["texts", "add", "--json", "--archive"]).args([archive, text]))?;
    Models::current(&Archive::open(archive)?, &mut |_| ())
}

/// Writes what each system makes of a recording, which is encoded once as it is and once cleaned.
fn transcribe(
    recognizer: &dyn Recognizer,
    folder: &Path,
    row: &Row,
    systems: &[System],
    out: &Path,
) -> Result<Vec<Vec<Word>>> {
    let (mut windows, mut as_it_is, mut clean) =
        (Windows::open(&folder.join(&row.file))?, Vec::new(), Vec::new());
    while let Some(window) = windows.next_window()? {
        as_it_is.push(GreedyPass::new(recognizer, &window, Preprocessing::None));
        clean.extend(
            systems
                .iter()
                .any(|system| system.cleaned)
                .then(|| GreedyPass::new(recognizer, &window, Preprocessing::Clean)),
        );
    }
    let transcript = |system: &System| {
        let System { name, models, settings, tuned, described, date, cleaned, policy } = system;
        let passes = if *cleaned { &clean } else { &as_it_is };
        let dates = DateRange::parse(date(&row.description.date))?;
        let subject = RecordingInfo {
            dates,
            description: if *described { row.description.clone() } else { Default::default() },
            ..RecordingInfo::default()
        };
        let prior = models.map(|models| models.prior(&subject, *settings)).transpose()?;
        let first_pass = passes.iter().flat_map(GreedyPass::first_passes).filter(|_| *tuned);
        let words = match prior.map(|prior| prior.tuned(first_pass)).transpose()? {
            Some(focus) => {
                stitch(passes.iter().map(|pass| pass.searched(recognizer, &focus, policy)))
            }
            None => stitch(passes.iter().map(GreedyPass::plain)),
        };
        fs::create_dir_all(out.join(name))?;
        fs::write(out.join(name).join(&row.file).with_extension("txt"), text_of(&words))?;
        Ok(words)
    };
    systems.iter().map(transcript).collect()
}

fn print_table(set: &str, systems: &[System], counts: &[Vec<Counts>]) {
    let all: Counts = counts[0].iter().sum();
    println!("\n{set}: {} recordings, {} words, {} terms\n", counts[0].len(), all.words, all.terms);
    println!(
        "| System | WER | TER | TER less greedy's | TER less the row above's |\n|---|---|---|---|---|"
    );
    for (number, (system, own)) in systems.iter().zip(counts).enumerate() {
        let rate = |rate: Rate| {
            let around = interval(own, rate).map(|i| format!(" ({:.1} to {:.1})", i.low, i.high));
            format!("{:.1}{}", rate(&own.iter().sum()).unwrap_or(0.0), around.unwrap_or_default())
        };
        let against = |other: &[Counts]| {
            let difference = compare(other, own, Counts::ter).filter(|_| number > 0)?;
            let around = difference.interval?;
            Some(format!("{:+.1} ({:+.1} to {:+.1})", difference.points, around.low, around.high))
        };
        let builds_on_last = !system.name.starts_with("Focus") && number > 1;
        let step =
            builds_on_last.then(|| against(&counts[number - 1])).flatten().unwrap_or_default();
        let (wer, ter, gain) =
            (rate(Counts::wer), rate(Counts::ter), against(&counts[0]).unwrap_or_default());
        println!("| {} | {wer} | {ter} | {gain} | {step} |", system.name);
    }
}
