//! The editor: a page of a transcript's passages, to change while listening.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde_json::json;

use crate::archive::{Archive, Passage, Recording};
use crate::correct;
use crate::correct::{Edit, LONGEST_SPEAKER, Outcome};
use crate::text::counted;
use crate::transcript::{Word, clock, moment_ms, seconds};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page, Pager, page_number};
use crate::web::http::site::{Caller, Visit};

/// About a quarter of an hour of speech.
const PER_PAGE: usize = 80;

pub fn routes() -> Routes {
    vec![
        ("/desk/recordings/{id}/correct", get(page).post(save)),
        ("/desk/recordings/{id}/passages", post(add)),
        ("/desk/recordings/{id}/speakers", post(rename)),
    ]
}

/// A passage, and what its fields are to hold.
struct Row {
    passage: Passage,
    text: String,
    speaker: String,
    checked: bool,
    clash: Option<Clash>,
    /// For each of the passage's words, if the recording has seals.
    sealed: Vec<bool>,
}

struct Clash {
    author: String,
    theirs: Vec<Passage>,
}

impl Row {
    fn of(passage: Passage) -> Self {
        let (text, speaker) = (passage.text(), passage.speaker().unwrap_or_default().into());
        Self { text, speaker, checked: passage.checked, clash: None, sealed: Vec::new(), passage }
    }

    /// The first keeps what was typed, and saving it again overwrites their passage.
    fn of_outcome(archive: &Archive, outcome: Outcome) -> anyhow::Result<Vec<Self>> {
        let (mine, theirs) = match outcome {
            Outcome::Saved(passages) => return Ok(passages.into_iter().map(Self::of).collect()),
            Outcome::Clash { mine, theirs } => (mine, theirs),
        };
        let author = theirs.first().map(|first| archive.author_of(first)).transpose()?;
        let mut rows: Vec<_> = theirs.iter().cloned().map(Self::of).collect();
        if rows.is_empty() {
            rows.push(Self::of(Passage { key: mine.passage, ..Passage::default() }));
        }
        let first = &mut rows[0];
        first.clash = Some(Clash { author: author.unwrap_or_default(), theirs });
        if let Some(text) = mine.text {
            (first.text, first.checked) = (text, mine.checked == Some(true));
        }
        first.speaker = mine.speaker.unwrap_or(first.speaker.clone());
        Ok(rows)
    }

    /// `all` are the passages of the transcript, by which a guessed time is bounded.
    fn mark_sealed(rows: &mut [Self], recording: &Recording, all: &[Passage]) {
        let mut sealed = recording.sealed_words(all);
        rows.iter_mut()
            .for_each(|row| row.sealed = sealed.remove(&row.passage.key).unwrap_or_default());
    }

    /// Each run of sealed words.
    fn sealed_runs(&self) -> Vec<String> {
        let words = Vec::from_iter(self.passage.words.iter().zip(&self.sealed));
        let runs = words.chunk_by(|word, next| word.1 == next.1).filter(|run| *run[0].1);
        runs.map(|run| Vec::from_iter(run.iter().map(|(word, _)| &*word.text)).join(" ")).collect()
    }

    /// What the archive has, for the script to tell changes from.
    fn stored(&self) -> String {
        let word = |word: &Word| {
            let doubts = !self.passage.checked;
            let others = word.alternatives.iter().filter(|other| doubts && !other.text.is_empty());
            let others: Vec<_> = others.map(|other| &other.text).take(9).collect();
            json!([word.text, word.start(), word.end(), doubts && word.is_doubtful(), others])
        };
        let Passage { key, words, span_ms, checked, .. } = &self.passage;
        let stored = json!({
            "key": key,
            "start": seconds(span_ms.start),
            "end": seconds(span_ms.end),
            "speaker": self.passage.speaker().unwrap_or_default(),
            "checked": checked,
            "sealed": self.sealed,
            "words": words.iter().map(word).collect::<Vec<_>>(),
        });
        stored.to_string()
    }
}

#[derive(Template)]
#[template(path = "desk/correct.html")]
struct Editor<'a> {
    frame: Frame,
    recording: &'a Recording,
    all: &'a [Passage],
    rows: Vec<Row>,
    pager: Pager,
    /// In seconds, or empty.
    start: String,
    saved: bool,
}

#[derive(Template)]
#[template(path = "desk/correct_rows.html")]
struct Rows {
    recording: Recording,
    rows: Vec<Row>,
}

impl Editor<'_> {
    fn checked(&self) -> usize {
        self.all.iter().filter(|passage| passage.checked).count()
    }

    fn clashed(&self) -> bool {
        self.rows.iter().any(|row| row.clash.is_some())
    }

    /// For each page, when it starts and whether it has doubtful words.
    fn outline(&self) -> String {
        let page = |passages: &[Passage]| {
            let doubts = passages.iter().flat_map(|passage| &passage.words).any(Word::is_doubtful);
            json!({"start": seconds(passages[0].span_ms.start), "doubts": doubts})
        };
        json!(self.all.chunks(PER_PAGE).map(page).collect::<Vec<_>>()).to_string()
    }
}

/// A page of the transcript, or only `clashes` if there are any.
fn editor(visit: &Visit, id: &str, asked: &Asked, clashes: Vec<Row>) -> Page {
    let recording = &visit.recording(id)?;
    let all = &visit.archive.passages_to_edit(recording)?;
    let start = moment_ms(asked.get("t"));
    let at = |ms| all.iter().rposition(|passage| passage.span_ms.start <= ms).unwrap_or(0);
    let page = start.map_or(page_number(asked.get("page")), |ms| at(ms) / PER_PAGE + 1);
    let page = page.min(all.len().div_ceil(PER_PAGE)).max(1);
    let shown = all.iter().skip((page - 1) * PER_PAGE).take(PER_PAGE);
    let mut rows = if clashes.is_empty() { shown.cloned().map(Row::of).collect() } else { clashes };
    Row::mark_sealed(&mut rows, recording, all);
    let editor = Editor {
        frame: Frame::of(visit),
        recording,
        all,
        rows,
        pager: Pager::new(&page.to_string(), PER_PAGE, all.len(), "?"),
        start: start.map(|start| seconds(start).to_string()).unwrap_or_default(),
        saved: !asked.get("saved").is_empty(),
    };
    Ok(Html(editor.render()?))
}

async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    caller.visit_as_staff(move |visit| editor(&visit, &id, &asked, Vec::new())).await
}

fn edits(form: &StaffForm) -> Result<Vec<Edit>, Failure> {
    let counts = ["passage", "text", "speaker"].map(|name| form.fields(name).count());
    let broken =
        || Failure::Refused("each passage needs its number, its text and its speaker".into());
    if counts != [counts[0]; 3] {
        return Err(broken());
    }
    let checked: std::collections::HashSet<_> = form.fields("checked").collect();
    let edit = |((key, text), speaker): ((&str, &str), &str)| {
        Ok(Edit {
            passage: key.parse().map_err(|_| broken())?,
            text: Some(text.into()),
            speaker: Some(speaker.into()),
            checked: Some(checked.contains(key)),
        })
    };
    form.fields("passage").zip(form.fields("text")).zip(form.fields("speaker")).map(edit).collect()
}

/// The script asks for `rows` alone, so that the sound plays on.
async fn save(Path(id): Path<String>, asked: Asked, form: StaffForm) -> Result<Response, Failure> {
    let (edits, only_rows) = (edits(&form)?, form.field("rows").is_some());
    let answer = form.caller.visit_to_correct(move |visit| {
        let (recording, mut rows) = (visit.recording(&id)?, Vec::new());
        for outcome in correct::save(visit.archive, &recording, &edits)? {
            rows.extend(Row::of_outcome(visit.archive, outcome)?);
        }
        let clashed = rows.iter().any(|row| row.clash.is_some());
        let status = if clashed { StatusCode::CONFLICT } else { StatusCode::OK };
        if only_rows {
            // Saving may have added seals.
            let recording = visit.recording(&id)?;
            if !recording.seals.is_empty() {
                Row::mark_sealed(&mut rows, &recording, &visit.archive.passages(&recording)?);
            }
            return Ok((status, Html(Rows { recording, rows }.render()?)).into_response());
        }
        if !clashed {
            return Ok(
                back(&id, &format!("page={}", page_number(asked.get("page")))).into_response()
            );
        }
        rows.retain(|row| row.clash.is_some());
        Ok((status, editor(&visit, &id, &asked, rows)?).into_response())
    });
    answer.await
}

fn back(id: &str, query: &str) -> Redirect {
    Redirect::to(&format!("/desk/recordings/{id}/correct?saved=1&{query}"))
}

async fn add(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let [time, text, speaker] = ["t", "text", "speaker"].map(|name| form.text(name));
    let added = form.caller.visit_to_correct(move |visit| {
        let recording = visit.recording(&id)?;
        let unreadable = || Failure::Refused("give the time in seconds, or like 1:23.5".into());
        let start_ms = moment_ms(&time).ok_or_else(unreadable)?;
        let added = correct::add_passage(visit.archive, &recording, start_ms, &text, &speaker)?;
        Ok(back(&id, &format!("t={}#p{}", seconds(start_ms), added[0].place)))
    });
    added.await
}

async fn rename(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let [from, to, page] = ["from", "to", "page"].map(|name| form.text(name));
    let renamed = form.caller.visit_to_correct(move |visit| {
        correct::rename_speaker(visit.archive, &visit.recording(&id)?, &from, &to)?;
        Ok(back(&id, &format!("page={}", page_number(&page))))
    });
    renamed.await
}
