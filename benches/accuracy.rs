//! What each part of decoding adds: WER and TER by the outside yardstick, with paired intervals.
//!
//! `SYNTHETIC` names the folder that `synthetic.py` wrote. Arguments choose among the sets
//! `worn`, `historical`, `tuning` and `test`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use common::{project, result_of, scores};
use hearken::archive::Archive;
use hearken::asr::parakeet::Parakeet;
use hearken::asr::{Care, Draft, Recognizer, stitch};
use hearken::audio::Windows;
use hearken::date::DateRange;
use hearken::eval::{Counts, Rate, compare, interval};
use hearken::focus::{Models, Settings, Subject};
use hearken::formats::catalogue::{Catalogue, Row};
use hearken::nn::ModelSource;
use hearken::transcript::text_of;
use rayon::prelude::*;

struct System<'a> {
    name: &'static str,
    /// None for greedy search.
    models: Option<&'a Models>,
    settings: Settings,
    tuned: bool,
    date: fn(&str) -> &str,
}

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let recognizer = ModelSource::from_environment(None)?.load::<Parakeet>(&mut |_| ())?;
    let unrelated = library(
        &project("../shared/data/text/wpa-narratives.jsonl.gz"),
        &scratch.path().join("unrelated"),
    )?;
    let sets: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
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
        let systems = systems(&empty, &models, &unrelated);
        let out = scratch.path().join(&set);
        let rows = Catalogue::read(&audio.join("catalogue.csv"))?.rows;
        rows.par_iter().try_for_each(|row| transcribe(&recognizer, &audio, row, &systems, &out))?;
        let references = audio.with_file_name("references");
        let counts = systems.iter().map(|system| scores(&references, &out.join(system.name)));
        print_table(&set, &systems, &counts.collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

fn systems<'a>(empty: &'a Models, library: &'a Models, unrelated: &'a Models) -> Vec<System<'a>> {
    let full = Settings::default();
    let nameless = Settings { most_for_names: 0.0, ..full };
    let system =
        |name, models, settings, tuned| System { name, models, settings, tuned, date: |date| date };
    vec![
        system("Greedy (`--plain`)", None, full, false),
        system("Beam search, no text", Some(empty), nameless, false),
        system("General model", Some(library), Settings { period_share: 0.0, ..nameless }, false),
        system("and the decades, weighted by date", Some(library), nameless, false),
        system("and weights tuned on a first pass", Some(library), nameless, true),
        system("and the catalogue's names (default)", Some(library), full, true),
        System { date: |_| "", ..system("Default, undated", Some(library), full, true) },
        System {
            date: |date| if date.contains("19") { "2015" } else { "1935" },
            ..system("Default, wrong decade", Some(library), full, true)
        },
        system("Default, unrelated text only", Some(unrelated), full, true),
    ]
}

fn library(text: &Path, archive: &Path) -> Result<Models> {
    let mut add = Command::new(env!("CARGO_BIN_EXE_hearken"));
    result_of(add.args(["texts", "add", "--json", "--archive"]).args([archive, text]))?;
    Models::current(&Archive::open(archive)?, &mut |_| ())
}

/// Encodes a recording once, and writes what each system makes of it.
fn transcribe(
    recognizer: &dyn Recognizer,
    folder: &Path,
    row: &Row,
    systems: &[System],
    out: &Path,
) -> Result<()> {
    let (mut windows, mut drafts) = (Windows::open(&folder.join(&row.file))?, Vec::new());
    while let Some(window) = windows.next_window()? {
        drafts.push(Draft::listen(recognizer, &window));
    }
    for System { name, models, settings, tuned, date } in systems {
        let dates = DateRange::parse(date(&row.description.date))?;
        let subject = Subject { dates, description: row.description.clone(), ..Subject::default() };
        let plan = models.map(|models| models.plan(&subject, *settings)).transpose()?;
        let first_pass = drafts.iter().flat_map(Draft::first_passes).filter(|_| *tuned);
        let words = match plan.map(|plan| plan.tuned(first_pass)) {
            Some(focus) => {
                stitch(drafts.iter().map(|draft| draft.guided(recognizer, &focus, &Care::Once)))
            }
            None => stitch(drafts.iter().map(Draft::plain)),
        };
        fs::create_dir_all(out.join(name))?;
        fs::write(out.join(name).join(&row.file).with_extension("txt"), text_of(&words))?;
    }
    Ok(())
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
        let builds_on_last = !system.name.starts_with("Default") && number > 1;
        let step =
            builds_on_last.then(|| against(&counts[number - 1])).flatten().unwrap_or_default();
        let (wer, ter, gain) =
            (rate(Counts::wer), rate(Counts::ter), against(&counts[0]).unwrap_or_default());
        println!("| {} | {wer} | {ter} | {gain} | {step} |", system.name);
    }
}
