//! `hearken search`

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::Viewer;
use crate::search::{DEFAULT_LIMIT, Hit, Index, Query};
use crate::text::counted;

#[derive(Args)]
pub struct Search {
    /// Words to look for. Words in "double quotes" must be said in that order
    #[arg(required = true)]
    query: Vec<String>,
    /// The most passages to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Passages to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
}

impl Search {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let query = Query::parse(&self.query.join(" "))?;
        let archive = common.open_archive()?;
        let results = Index::open(&archive)?.search(
            &archive,
            Viewer::Staff,
            &query,
            self.offset,
            self.limit,
        )?;
        common.print(&results, || {
            let shown = if results.hits.len() < results.total {
                format!(", {} shown", results.hits.len())
            } else {
                String::new()
            };
            results.hits.iter().map(describe).collect::<String>()
                + &format!("{}{shown}.\n", counted(results.total, "passage"))
        })?;
        Ok(Outcome::Clean)
    }
}

fn describe(hit: &Hit) -> String {
    let coloured = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let (on, off) = if coloured { ("\x1b[1;4m", "\x1b[0m") } else { ("*", "*") };
    let words: Vec<String> =
        (hit.marked_words().map(|(word, marked)| (printable(&word.text), marked)))
            .map(|(text, marked)| if marked { format!("{on}{text}{off}") } else { text })
            .collect();
    let recording = &hit.recording;
    let facts = [recording.title(), &recording.description.speaker, &recording.description.date];
    let heading = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ");
    format!(
        "{}\n  {}  {}\n  {}\n\n",
        printable(&heading),
        hit.word().clock(),
        words.join(" "),
        hit.link()
    )
}
