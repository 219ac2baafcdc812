//! A recording's page.

use askama::Template;
use axum::extract::Path;
use axum::response::Html;

use super::reading::{Run, runs};
use crate::archive::{Access, Document, Passage, Recording, Seal};
use crate::audio::{Label, Quality, Stretch};
use crate::text::Language;
use crate::text::topics::Topic;
use crate::transcript::{Kind, clock, moment_ms, seconds};
use crate::web::http::asked::{Asked, MATCHING};
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

pub const SIMILAR: usize = 5;
/// Shorter breaks in the speech are drawn, but not listed.
const LISTED_BREAK_MS: u32 = 5_000;

#[derive(Template)]
#[template(path = "recording.html")]
struct Listening<'a> {
    frame: Frame,
    recording: &'a Recording,
    link: String,
    /// In seconds, or empty.
    start: String,
    query: &'a str,
    /// What decides the marks.
    asked: Asked,
    is_narrowed: bool,
    lines: &'a [Vec<Run<'a>>],
    /// Each with the number of its line.
    marks: Vec<(usize, &'a Run<'a>)>,
    similar: Vec<Recording>,
    /// One for each line.
    passages: &'a [Passage],
    languages: Vec<Option<Language>>,
    kind: Kind,
    takes_suggestions: bool,
    /// Of its interview, if there are several.
    siblings: Vec<Recording>,
    topics: Vec<Topic>,
    documents: Vec<Document>,
    stretches: Vec<Stretch>,
    /// For staff.
    quality: Quality,
}

struct Field<'a> {
    name: &'a str,
    value: &'a str,
    link: Option<String>,
}

impl Listening<'_> {
    fn checked(&self) -> usize {
        self.passages.iter().filter(|passage| passage.checked).count()
    }

    fn has_hedges(&self) -> bool {
        self.marks.iter().any(|(_, run)| run.hedge().is_some())
    }

    fn has_doubts(&self) -> bool {
        self.passages.iter().flat_map(|passage| &passage.words).any(|word| word.is_doubtful())
    }

    /// Whether a run of the machine's passages begins at this line.
    fn fills_from(&self, line: usize) -> bool {
        self.passages[line].is_filled()
            && !self.passages[..line].last().is_some_and(Passage::is_filled)
    }

    fn topic_from(&self, line: usize) -> Option<&Topic> {
        self.topics.iter().rfind(|topic| topic.passages.start == line)
    }

    /// Each label that occurs, with its time in all.
    fn heard(&self) -> Vec<(&'static str, String)> {
        let total = |label: Label| {
            let own = self.stretches.iter().filter(|stretch| stretch.label == label);
            let ms: u32 = own.map(Stretch::length_ms).sum();
            (ms > 0).then(|| (label.name(), clock(ms.max(1000))))
        };
        Label::ALL.into_iter().filter_map(total).collect()
    }

    fn breaks(&self) -> Vec<&Stretch> {
        let others = self.stretches.iter().filter(|stretch| stretch.label != Label::Speech);
        others.filter(|stretch| stretch.length_ms() >= LISTED_BREAK_MS).collect()
    }

    /// The speaker of a line, where that changes.
    fn turn(&self, line: usize) -> Option<&str> {
        let before = line.checked_sub(1).and_then(|before| self.passages[before].speaker());
        let speaker = self.passages[line].speaker();
        (speaker != before && !self.fills_from(line)).then(|| speaker.unwrap_or("Unnamed speaker"))
    }

    /// The seals that begin between the start of the line before this one and its own.
    fn seals_before(&self, line: usize) -> impl Iterator<Item = &Seal> {
        let start = |line: usize| self.lines.get(line).map(|runs| runs[0].words[0].start_ms);
        let (from, to) = (line.checked_sub(1).and_then(start), start(line));
        let between = from.unwrap_or(0)..to.unwrap_or(u32::MAX);
        self.recording.seals.iter().filter(move |seal| between.contains(&seal.span_ms.start))
    }
}

#[derive(Template)]
#[template(path = "closed.html")]
struct Closed<'a> {
    frame: Frame,
    recording: &'a Recording,
}

fn record(recording: &Recording) -> Vec<Field<'_>> {
    let about = &recording.description;
    let browse = |name, value: &str| Some(Asked::default().with(name, value).link());
    let one_speaker = !about.speaker.contains([';', '|']);
    let fields = [
        ("Speaker", &about.speaker, browse("speaker", &about.speaker).filter(|_| one_speaker)),
        ("Interviewer", &about.interviewer, None),
        ("Date", &about.date, None),
        ("Place", &about.place, None),
        ("Subjects", &about.subjects, None),
        ("Collection", &about.collection, browse("collection", &about.collection)),
        ("Language", &about.language, None),
        ("Identifier", &about.identifier, None),
        ("Digitised", &about.digitised, None),
        ("Rights", &about.rights, address_in(&about.rights)),
        ("Credit", &about.credit, None),
        ("Questions, corrections and concerns", &about.contact, address_in(&about.contact)),
    ];
    let detected = recording.transcript_language.map_or("", Language::name);
    let fields = fields.map(|(name, value, link)| match (name, value.as_str()) {
        ("Language", "") => (name, detected, link),
        (_, value) => (name, value, link),
    });
    let public =
        about.other.iter().filter(|(heading, _)| recording.public_columns.contains(heading));
    let public = public.map(|(heading, cell)| (heading.as_str(), cell.as_str(), address_in(cell)));
    let filled = fields.into_iter().chain(public).filter(|(_, value, _)| !value.is_empty());
    filled.map(|(name, value, link)| Field { name, value, link }).collect()
}

/// Where a cell leads if it is a web or email address and nothing else.
fn address_in(cell: &str) -> Option<String> {
    let is_email = cell.contains('@') && !cell.contains([':', '?', '/']);
    match cell.split_once("://") {
        _ if cell.contains(char::is_whitespace) => None,
        Some(("http" | "https", _)) => Some(cell.into()),
        _ => is_email.then(|| format!("mailto:{cell}")),
    }
}

pub async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let page = caller.visit(move |visit| {
        let recording = visit.listing(&id)?;
        if recording.is_closed() {
            return Ok(Html(Closed { frame: Frame::of(&visit), recording: &recording }.render()?));
        }
        let passages = visit.archive.passages(&recording)?;
        let request = asked.request()?;
        let hits = visit.hits_in(&recording, &request)?;
        let words: Vec<_> = passages.iter().map(|passage| &passage.words[..]).collect();
        let lines = runs(&words, hits.iter().map(|hit| (hit.passage, hit)));
        let runs = (1..).zip(&lines).flat_map(|(line, runs)| runs.iter().map(move |r| (line, r)));
        let start = moment_ms(asked.get("t")).filter(|&start| start < recording.duration_ms);
        let frame = Frame::of(&visit).keeping_switches(&asked);
        let page = Listening {
            quality: if frame.staff {
                visit.archive.quality(&recording)?
            } else {
                Quality::default()
            },
            topics: visit.archive.chapters(visit.viewer, &recording, &words)?,
            documents: visit.archive.documents(visit.viewer, &recording)?,
            stretches: visit.archive.stretches(&recording)?,
            frame,
            recording: &recording,
            link: format!("{}/recordings/{id}", visit.origin),
            start: start.map(|start| seconds(start).to_string()).unwrap_or_default(),
            query: &request.query,
            asked: asked.only(&MATCHING),
            is_narrowed: !(request.query.is_empty() || request.possible && request.meaning),
            lines: &lines,
            passages: &passages,
            languages: recording.languages_of(&passages),
            kind: visit.archive.origin(&recording)?.kind,
            takes_suggestions: visit.archive.takes_suggestions()?,
            marks: runs.filter(|(_, run)| run.is_match()).collect(),
            siblings: visit.archive.parts(visit.viewer, &recording)?,
            similar: visit.similar(&recording, SIMILAR)?,
        };
        Ok(Html(page.render()?))
    });
    page.await
}
