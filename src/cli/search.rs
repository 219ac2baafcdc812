//! `hearken search`

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Recording, Viewer};
use crate::search::{DEFAULT_LIMIT, Filters, Hit, Match, Request, Results, Sort};
use crate::text::counted;

#[derive(Args)]
pub struct Search {
    /// Words to look for, with "exact phrases", AND, OR, NOT, NEAR and prefix*
    #[arg(required = true)]
    query: Vec<String>,
    /// The most passages to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Passages to pass over first
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    #[arg(long, value_enum, default_value_t)]
    sort: Sort,
    /// Only recordings that may be from this year or later
    #[arg(long, value_name = "YEAR")]
    from: Option<i16>,
    /// Only recordings that may be from this year or earlier
    #[arg(long, value_name = "YEAR")]
    to: Option<i16>,
    /// Only this decade, such as 1940s. This and the next three may be repeated
    #[arg(long, value_name = "DECADE", value_parser = |typed: &str| typed.trim_end_matches(['s', '\'']).parse::<i16>())]
    decade: Vec<i16>,
    /// Only this speaker
    #[arg(long, value_name = "NAME")]
    speaker: Vec<String>,
    /// Only this collection
    #[arg(long, value_name = "NAME")]
    collection: Vec<String>,
    /// Only this language, by its name or its code
    #[arg(long, value_name = "NAME")]
    language: Vec<String>,
    /// Only the recording with this ID, identifier or file
    #[arg(long, value_name = "ID")]
    recording: Option<String>,
    #[command(flatten)]
    matching: Matching,
}

#[derive(Args)]
pub struct Matching {
    /// Leave out what only may have been said
    #[arg(long)]
    no_possible: bool,
    /// Also look for words that go with these in the best passages
    #[arg(long)]
    related: bool,
}

impl Matching {
    pub(super) fn request(&self) -> Request {
        Request { possible: !self.no_possible, related: self.related, ..Request::default() }
    }
}

impl Search {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let Self { offset, limit, sort, from, to, .. } = self;
        let archive = common.open_archive()?;
        let recording = self.recording.map(|name| archive.named(&name)).transpose()?;
        let filters = Filters {
            from,
            to,
            decades: self.decade,
            speakers: self.speaker,
            collections: self.collection,
            languages: self.language,
            recording: recording.map(|recording| recording.id),
        };
        let query = self.query.join(" ");
        let request = Request { query, filters, sort, offset, limit, ..self.matching.request() };
        let results = common.open_index(&archive)?.search(&archive, Viewer::Staff, &request)?;
        common.print(&results, || {
            results.hits.iter().map(describe).collect::<String>() + &summary(&results)
        })?;
        Ok(Outcome::Clean)
    }
}

fn summary(results: &Results) -> String {
    let mut lines = Vec::new();
    for group in results.groups.iter().filter(|group| group.catalogue_match && group.total == 0) {
        let recording = &group.recording;
        lines.push(format!(
            "In the catalogue: {}  /recordings/{}",
            heading(recording),
            recording.id
        ));
    }
    for found in &results.documents {
        lines.push(format!(
            "In {}, page {} ({}): {}  {}",
            found.document.name, found.page, found.title, found.text, found.link
        ));
    }
    let shown = match results.hits.len() {
        shown if shown < results.total => format!(", {shown} shown"),
        _ => String::new(),
    };
    lines.push(format!("{}{shown}.", counted(results.total, "passage")));
    if !results.added_terms.is_empty() {
        lines.push(format!("Also looked for: {}", results.added_terms.join(", ")));
    }
    lines.extend(results.suggestion.iter().map(|query| format!("Did you mean: {query}")));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn heading(recording: &Recording) -> String {
    let facts = [recording.title(), &recording.description.speaker, &recording.description.date];
    facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn describe(hit: &Hit) -> String {
    let coloured = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let (on, off) = if coloured { ("\x1b[1;4m", "\x1b[0m") } else { ("*", "*") };
    let is_whole = hit.highlights[hit.best].is_whole_passage();
    let words: Vec<String> =
        (hit.marked_words().map(|(word, marked)| (printable(&word.text), marked)))
            .map(
                |(text, marked)| {
                    if marked.is_some() && !is_whole { format!("{on}{text}{off}") } else { text }
                },
            )
            .collect();
    let note = match (hit.guess(), hit.kind) {
        (Some(guess), _) => format!("  (may have said “{}” for “{}”)", guess.asked, guess.heard),
        _ if let Some(added) = hit.expansion() => {
            format!("  (texts like it say “{}”)", added.asked)
        }
        _ if is_whole => "  (close in meaning)".into(),
        (_, Match::Related) => "  (related)".into(),
        _ => String::new(),
    };
    format!(
        "{}\n  {}  {}{}\n  {}\n\n",
        printable(&heading(&hit.recording)),
        hit.word().clock(),
        words.join(" "),
        printable(&note),
        hit.link()
    )
}
