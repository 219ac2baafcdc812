//! What slides add: missed keywords and WER on the lectures that `lectures.py` made.
//!
//! usage: cargo bench --bench lectures -- ARCHIVE LECTURES KEYWORDS FOLDER…
//!
//! The archive has the text library. Each folder has recordings with their slides beside them.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hearken::archive::Archive;
use hearken::asr::parakeet::Parakeet;
use hearken::asr::{GreedyPass, Preprocessing, RedecodePolicy, stitch};
use hearken::audio::Windows;
use hearken::eval::{Counts, Rules, Study};
use hearken::focus::Models;
use hearken::formats::document::Paged;
use hearken::ingest::Attachment;
use hearken::library::names::listed_in;
use hearken::nn::ModelSource;
use hearken::pipeline::fusion::{RecordingInfo, Settings, TopicSettings};
use hearken::transcript::text_of;
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Slides {
    None,
    Own,
    /// With their true times.
    Timed,
    Unrelated,
}

#[derive(Clone, Copy)]
struct System<'a> {
    name: &'a str,
    /// None for greedy search.
    models: Option<&'a Models>,
    slides: Slides,
    neighbours: Option<usize>,
    policy: RedecodePolicy<'a>,
}

fn systems<'a>(library: &'a Models, empty: &'a Models) -> Vec<System<'a>> {
    let usual = System {
        name: "Slides",
        models: Some(library),
        slides: Slides::Own,
        neighbours: None,
        policy: RedecodePolicy::Once,
    };
    let bare = System { slides: Slides::None, ..usual };
    vec![
        System { name: "Greedy (`--plain`)", models: None, ..bare },
        System { name: "No slides", ..bare },
        usual,
        System { name: "Slides, no library", models: Some(empty), ..usual },
        System { name: "Each slide, inferred", neighbours: Some(0), ..usual },
        System { name: "Each slide, timed", neighbours: Some(0), slides: Slides::Timed, ..usual },
        System { name: "Each slide with a neighbour, inferred", neighbours: Some(1), ..usual },
        System { name: "Unrelated slides", slides: Slides::Unrelated, ..usual },
        System {
            name: "Slides and re-decoding (default)",
            policy: RedecodePolicy::WhereDoubtful,
            ..usual
        },
    ]
}

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| word != "--bench").map(Into::into).collect();
    let ([archive, lectures, keywords], folders) =
        arguments.split_first_chunk().context("see the top of benches/lectures.rs")?;
    let recognizer = ModelSource::from_environment(None)?.load::<Parakeet>(&mut |_| ())?;
    let (library, empty) =
        (Models::current(&Archive::open(archive)?, &mut |_| ())?, Models::default());
    let (systems, references, keywords) =
        (systems(&library, &empty), lectures.join("references"), listed_in(keywords, &[])?);
    for folder in folders {
        let (out, mut files) = (
            tempfile::tempdir()?,
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?,
        );
        files.retain(|file| file.extension().is_some_and(|kind| kind == "flac"));
        files.sort();
        let others = files.iter().cycle().skip(1);
        let pairs: Vec<_> = files.iter().zip(others).collect();
        pairs.par_iter().try_for_each(|&(file, other)| {
            transcribe(&recognizer, [file, other, lectures], &systems, out.path())
        })?;
        println!(
            "\n{}\n\n| System | Keywords missed | Precision | WER | TER |\n|---|---|---|---|---|",
            folder.display()
        );
        for System { name, .. } in &systems {
            let study =
                Study { rules: Rules::default(), fit: &|_, _, _| None, keywords: &keywords };
            let score = study
                .of_files(&references, &[out.path().join(name)], true, None, None)?
                .keywords
                .remove(0);
            let counts: Counts = common::scores(&references, &out.path().join(name))?.iter().sum();
            let [precision, wer, ter] =
                [score.precision, counts.wer(), counts.ter()].map(Option::unwrap_or_default);
            println!(
                "| {name} | {} of {} | {precision:.1} | {wer:.1} | {ter:.1} |",
                score.missed, score.said
            );
        }
    }
    Ok(())
}

fn transcribe(
    recognizer: &Parakeet,
    [file, other, lectures]: [&Path; 3],
    systems: &[System],
    out: &Path,
) -> Result<()> {
    let (mut windows, mut plain, mut passes) = (Windows::open(file)?, Vec::new(), Vec::new());
    while let Some(window) = windows.next_window()? {
        plain.push(GreedyPass::new(recognizer, &window, Preprocessing::None).plain());
        passes.push(GreedyPass::new(recognizer, &window, Preprocessing::Clean));
    }
    let name = Path::new(file.file_name().context("a name")?);
    for &System { name: system, models, slides, neighbours, policy } in systems {
        let times =
            (slides == Slides::Timed).then(|| lectures.join(name).with_extension("times.txt"));
        let path = if slides == Slides::Unrelated { other } else { file }.with_extension("pptx");
        let documents: Vec<Paged> = (slides != Slides::None)
            .then(|| Attachment { times, ..Attachment::at(&path) }.read())
            .into_iter()
            .collect::<Result<_>>()?;
        let subject = RecordingInfo {
            documents,
            topics: TopicSettings { neighbours, ..TopicSettings::default() },
            ..RecordingInfo::default()
        };
        let tuned = |models: &Models| {
            models
                .prior(&subject, Settings::default())?
                .tuned(passes.iter().flat_map(GreedyPass::first_passes))
        };
        let words = match models.map(tuned).transpose()? {
            Some(focus) => stitch(
                passes.iter().map(|pass| pass.searched(recognizer, &focus.at(pass), &policy)),
            ),
            None => stitch(plain.clone()),
        };
        fs::create_dir_all(out.join(system))?;
        fs::write(out.join(system).join(name).with_extension("txt"), text_of(&words))?;
    }
    Ok(())
}
