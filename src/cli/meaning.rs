//! Making the archive searchable by meaning.

use anyhow::Result;
use serde_json::json;

use super::console::{Console, warn};
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::focus::Withheld;
use crate::pipeline::Event;
use crate::search::Index;
use crate::search::semantic::meaning::Embedding;
use crate::service::WORDS_ALONE;
use crate::text::counted;

pub fn show_embedding(console: &Console, step: Embedding) {
    match step {
        Embedding::Model(step) => console.show(Event::Model(step)),
        Embedding::Reached { done, total } => {
            console.count(done, total, "transcripts searchable by meaning")
        }
    }
}

pub fn embed(index: &Index, archive: &Archive) -> Result<bool> {
    let console = Console::new();
    index.embed(archive, &mut |step| show_embedding(&console, step))
}

/// Search by words needs none of this, so a failure stops nothing.
pub fn embed_or_explain(index: &Index, archive: &Archive) {
    if let Err(error) = embed(index, archive) {
        warn(&format!("{WORDS_ALONE}: {error:#}"));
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
