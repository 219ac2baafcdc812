//! Making the archive searchable by meaning, after an ingest and behind a running site.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::console::{Console, warn};
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::focus::Withheld;
use crate::pipeline::Event;
use crate::search::Index;
use crate::search::semantic::meaning::Embedding;
use crate::text::counted;

const LOOK_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(3_600);

pub fn embed(index: &Index, archive: &Archive) -> Result<bool> {
    let console = Console::new();
    index.embed(archive, &mut |step| match step {
        Embedding::Model(step) => console.show(Event::Model(step)),
        Embedding::Reached { done, total } => {
            console.count(done, total, "transcripts searchable by meaning")
        }
    })
}

/// Search by words needs none of this, so a failure stops nothing.
pub fn embed_or_explain(index: &Index, archive: &Archive) -> Option<bool> {
    let explain = |error: &anyhow::Error| {
        warn(&format!("New transcripts are searched by their words alone for now: {error:#}"));
    };
    embed(index, archive).inspect_err(explain).ok()
}

pub fn keep_embedding(index: &Index, archive: &Archive) -> Result<()> {
    // One thread leaves the others to the site and the recogniser.
    let _one_thread =
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?;
    let mut seen = -1;
    loop {
        let now = archive.revision()?;
        let had_file = index.knows_meanings();
        match (now != seen || !had_file).then(|| embed_or_explain(index, archive)) {
            Some(Some(true)) => seen = now,
            Some(None) => {
                // Deleting a damaged file mends it.
                let failed = Instant::now();
                while failed.elapsed() < RETRY_AFTER && index.knows_meanings() == had_file {
                    std::thread::sleep(LOOK_EVERY);
                }
            }
            _ => {}
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

pub fn expand_from(index: &Index, archive: &Archive, library: &Archive) -> Result<usize> {
    let withheld = Withheld::of(library)?;
    index.expand(archive, library, &|text| withheld.allowed(text))
}

pub fn expand(common: &Common, undo: bool) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let index = Index::open(&archive)?;
    if undo {
        index.forget_expansions()?;
        common.print(&json!({"expanded": 0}), || "No transcript is expanded now.\n".into())?;
    } else {
        let expanded = expand_from(&index, &archive, &archive)?;
        common.print(&json!({"expanded": expanded}), || {
            format!("Expanded {}.\n", counted(expanded, "transcript"))
        })?;
    }
    Ok(Outcome::Clean)
}
