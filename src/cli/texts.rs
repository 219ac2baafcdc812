//! `hearken texts`

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use indicatif::HumanCount;
use serde_json::json;

use super::console::Console;
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::archive::library::Shelf;
use crate::ingest::{self, Remark};
use crate::library::{self, Dating, Event, Listener, Summary};
use crate::text::counted;

#[derive(Subcommand)]
pub enum Texts {
    /// Add plain text, PDF, DOCX, HTML, EPUB or JSON Lines
    Add {
        /// Documents, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// When they were written, such as 1943 or 1940s. Overrides date fields and file names
        #[arg(long, value_parser = Dating::parse)]
        date: Option<Dating>,
    },
}

impl Texts {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Add { paths, date } => grow(common, |archive, listener| {
                library::add(archive, &paths, date.as_ref(), listener)
            }),
        }
    }
}

/// Runs something that adds texts, and reports on it and on the library.
fn grow(
    common: &Common,
    add: impl FnOnce(&Archive, Listener) -> Result<Summary>,
) -> Result<Outcome> {
    let archive = Archive::open_or_create(&common.archive)?;
    let mut problems = Vec::new();
    let summary = {
        let console = Console::new();
        add(&archive, &mut |event| match event {
            Event::Note(file, message) => {
                console.show(ingest::Event::Note(&Remark { file: file.into(), message }));
            }
            Event::Problem(file, message) => {
                let problem = Remark { file: file.into(), message };
                console.show(ingest::Event::Problem(&problem));
                problems.push(problem);
            }
        })?
    };
    let shelves = archive.shelves()?;
    let mut json = json!(summary);
    json["decades"] = json!(shelves);
    json["problems"] = json!(problems);
    common.print(&json, || describe(&summary, problems.len()) + &table(&shelves))?;
    Ok(Outcome::of(&problems))
}

fn describe(summary: &Summary, problems: usize) -> String {
    let Summary { added, words, redated, skipped, .. } = *summary;
    let mut text = format!("Added {} ({})", counted(added, "text"), counted(words, "word"));
    for (count, clause) in [
        (redated, format!(", re-dated {redated}")),
        (skipped, format!(", skipped {skipped} already in the library")),
        (problems, format!(", with {} (see above)", counted(problems, "problem"))),
    ] {
        if count > 0 {
            text += &clause;
        }
    }
    text + ".\n"
}

fn table(shelves: &[Shelf]) -> String {
    if shelves.is_empty() {
        return "The library is empty.\n".into();
    }
    let row = |name: &str, texts: usize, words: usize| {
        let [texts, words] = [texts, words].map(|count| HumanCount(count as u64).to_string());
        format!("{name:<8}{texts:>10}{words:>14}\n")
    };
    let mut text = format!("\n{:<8}{:>10}{:>14}\n", "Decade", "Texts", "Words");
    for shelf in shelves {
        let name = shelf.decade.map_or("Undated".into(), |decade| format!("{decade}s"));
        text += &row(&name, shelf.texts, shelf.words);
    }
    let total = |count: fn(&Shelf) -> usize| shelves.iter().map(count).sum();
    text + &row("All", total(|shelf| shelf.texts), total(|shelf| shelf.words))
}
