//! `hearken texts`

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Subcommand};
use indicatif::HumanCount;
use serde_json::json;

use super::console::{Console, printable};
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::archive::corpus::library::{Shelf, StoredText};
use crate::formats::document::pdf;
use crate::library::{Dating, Decade, Event, Listener, Summary, starter};
use crate::pipeline::Remark;
use crate::service::change_library;
use crate::text::{Language, counted};
use crate::{library, pipeline};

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
        /// What they are written in, such as Spanish or es. Otherwise it is told from each text
        #[arg(long)]
        language: Option<Language>,
    },
    /// Download a starter library of public-domain speeches, 1890-2021
    Fetch {
        /// A server with the same paths as GitHub's archives
        #[arg(long, value_name = "URL", env = "HEARKEN_TEXTS_MIRROR", default_value = starter::GITHUB)]
        mirror: String,
        /// Download even what was fetched before
        #[arg(long)]
        again: bool,
    },
    /// List the texts, and the words in each decade
    List {
        /// Only this decade, such as 1940s, or undated
        #[arg(long, value_parser = Decade::parse)]
        decade: Option<Decade>,
    },
    /// Take texts out of the library
    #[command(group = ArgGroup::new("chosen").required(true))]
    Remove {
        /// IDs, the files or folders that they came from, or starter collections
        #[arg(value_name = "TEXT", group = "chosen")]
        texts: Vec<String>,
        /// A whole decade, such as 1940s, or undated
        #[arg(long, value_parser = Decade::parse, group = "chosen")]
        decade: Option<Decade>,
        /// Every text
        #[arg(long, group = "chosen")]
        all: bool,
    },
    /// Let searches find passages by the words that go with them in texts of their period
    Expand {
        /// Take those words away again
        #[arg(long)]
        undo: bool,
    },
    /// The process in which one PDF is read
    #[command(hide = true)]
    ReadPdf {
        #[arg(long)]
        file: PathBuf,
    },
}

impl Texts {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Add { paths, date, language } => grow(common, |archive, listener| {
                library::add(archive, &paths, date.as_ref(), language, listener)
            }),
            Self::Fetch { mirror, again } => {
                grow(common, |archive, listener| starter::fetch(archive, &mirror, again, listener))
            }
            Self::List { decade } => list(common, decade),
            Self::Remove { texts, decade, all: _ } => remove(common, &texts, decade),
            Self::Expand { undo } => super::meaning::expand(common, undo),
            Self::ReadPdf { file } => {
                pdf::extract(&file, std::io::stdout().lock()).map(|()| Outcome::Clean)
            }
        }
    }
}

/// Runs something that adds texts, and reports on it and on the library.
fn grow(
    common: &Common,
    add: impl FnOnce(&Archive, Listener) -> Result<Summary>,
) -> Result<Outcome> {
    let archive = common.open_or_create_archive()?;
    let (summary, problems) = change(&archive, |listener| add(&archive, listener))?;
    let shelves = archive.shelves()?;
    let mut json = json!(summary);
    json["decades"] = json!(shelves);
    json["problems"] = json!(problems);
    common.print(&json, || describe(&summary, problems.len()) + &table(&shelves))?;
    Ok(Outcome::of(&problems))
}

fn list(common: &Common, decade: Option<Decade>) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let texts = library::texts(&archive, decade)?;
    let shelves = archive.shelves()?;
    let line = |StoredText { id, label, words }: &StoredText| {
        let date = label.date.as_deref().unwrap_or("undated");
        printable(&format!("{id}  {date:<10} {words:>8}  {} ({})", label.title, label.source))
            + "\n"
    };
    let json = json!({"texts": texts, "decades": shelves});
    common.print(&json, || texts.iter().map(line).collect::<String>() + &table(&shelves))?;
    Ok(Outcome::Clean)
}

fn remove(common: &Common, texts: &[String], decade: Option<Decade>) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let (removed, problems) =
        change(&archive, |listener| library::remove(&archive, texts, decade, listener))?;
    let shelves = archive.shelves()?;
    let json = json!({"removed": removed, "decades": shelves, "problems": problems});
    common
        .print(&json, || format!("Removed {}.\n{}", counted(removed, "text"), table(&shelves)))?;
    Ok(Outcome::of(&problems))
}

fn change<T>(
    archive: &Archive,
    work: impl FnOnce(Listener) -> Result<T>,
) -> Result<(T, Vec<Remark>)> {
    let console = LazyCell::new(Console::new);
    let mut on_training = |name: &str| console.show(pipeline::Event::Training(name));
    change_library(archive, || watched(work), &mut on_training)
}

/// Shows what `work` has to say as it goes, and returns its result with its problems.
pub(super) fn watched<T>(work: impl FnOnce(Listener) -> Result<T>) -> Result<(T, Vec<Remark>)> {
    let (console, mut problems) = (Console::new(), Vec::new());
    let result = work(&mut |event| match event {
        Event::Note(file, message) => {
            console.show(pipeline::Event::Note(&Remark { file: file.into(), message }));
        }
        Event::Problem(file, message) => {
            let problem = Remark { file: file.into(), message };
            console.show(pipeline::Event::Problem(&problem));
            problems.push(problem);
        }
    })?;
    Ok((result, problems))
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
    let is_english = shelves.iter().all(|shelf| shelf.language == Language::ENGLISH);
    let mut last = None;
    for shelf in shelves {
        if !is_english && last.replace(shelf.language) != Some(shelf.language) {
            text += &format!("{}:\n", shelf.language.name());
        }
        let name = shelf.decade.map_or("Undated".into(), |decade| format!("{decade}s"));
        text += &row(&name, shelf.texts, shelf.words);
    }
    let total = |count: fn(&Shelf) -> usize| shelves.iter().map(count).sum();
    text + &row("All", total(|shelf| shelf.texts), total(|shelf| shelf.words))
}
