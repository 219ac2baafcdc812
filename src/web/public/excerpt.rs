//! A passage to take away: its words, a link, a citation and, where that is allowed, a clip.

use std::ops::Range;

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::{Html, IntoResponse, Response};
use serde::Deserialize;

use super::downloads::attachment;
use crate::archive::Recording;
use crate::audio;
use crate::audio::ClipTags;
use crate::export::Exposure;
use crate::text::sentences::is_terminated;
use crate::transcript::{
    Kind, Word, clock, exact_clock, moment_ms, seconds, span_ms, text_of, with_cuts_marked,
};
use crate::web::http::failure::Failure;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

const LONGEST_MINUTES: u32 = 10;
/// A word's times may be a little out, so a clip has this much more on each side.
const MARGIN_MS: u32 = 200;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Asked {
    from: String,
    /// Without it, the excerpt runs to the end of the passage.
    to: String,
}

struct Excerpt {
    recording: Recording,
    span_ms: Range<u32>,
    words: Vec<Word>,
    link: String,
    exposure: Exposure,
}

fn widened(span_ms: &Range<u32>) -> Range<u32> {
    span_ms.start.saturating_sub(MARGIN_MS)..span_ms.end + MARGIN_MS
}

impl Excerpt {
    fn of(visit: &Visit, id: &str, asked: &Asked) -> Result<Self, Failure> {
        let recording = visit.recording(id)?;
        let refused = |why: String| Err(Failure::Refused(why));
        let (Some(from), to) = (moment_ms(&asked.from), moment_ms(&asked.to)) else {
            return refused("give the start in seconds, or like 1:23.5".into());
        };
        if to.is_none() && !asked.to.trim().is_empty() {
            return refused("give the end in seconds, or like 1:23.5".into());
        }
        let passages = visit.archive.passages(&recording)?;
        let mut ends = passages.iter().map(|passage| span_ms(&passage.words));
        let own_end = || {
            let own = ends.clone().find(|span| span.start == from);
            own.or_else(|| ends.find(|span| span.end > from)).map(|span| span.end)
        };
        let to = to.or_else(own_end).unwrap_or(u32::MAX).min(recording.duration_ms);
        recording.check_span(&(from..to))?;
        if to - from > LONGEST_MINUTES * 60_000 {
            return refused(format!("a passage may last at most {LONGEST_MINUTES} minutes"));
        }
        let words = passages.into_iter().flat_map(|passage| passage.words);
        let words: Vec<_> = words.filter(|word| (from..to).contains(&word.start_ms)).collect();
        // A word that has begun is finished.
        let span_ms = from..to.max(span_ms(&words).end);
        let link = format!("{}/recordings/{id}?t={}", visit.origin, seconds(from));
        let exposure = Exposure::within(visit.archive, &recording, &widened(&span_ms))?;
        Ok(Self { recording, span_ms, words, link, exposure })
    }

    /// The words, with a sign wherever some are sealed.
    fn quotation(&self) -> String {
        text_of(&with_cuts_marked(&self.words, &self.recording.cuts_within(&self.span_ms)))
    }

    fn times(&self) -> String {
        format!("{}–{}", clock(self.span_ms.start), clock(self.span_ms.end))
    }

    fn citation(&self) -> String {
        let (about, title) = (&self.recording.description, self.recording.title());
        let stop = if is_terminated(title) { "" } else { "." };
        let parts = [
            &about.speaker,
            &format!("“{title}{stop}”"),
            &about.date,
            &format!("Sound recording, {}", self.times()),
            &about.identifier,
            &about.collection,
            &about.credit,
        ];
        let sentences = parts.into_iter().filter(|part| !part.is_empty()).map(|part| {
            if part.ends_with(['.', '”']) { format!("{part} ") } else { format!("{part}. ") }
        });
        sentences.collect::<String>() + &self.link
    }
}

#[derive(Template)]
#[template(path = "excerpt.html")]
struct Citing {
    frame: Frame,
    excerpt: Excerpt,
    kind: Kind,
}

pub async fn page(caller: Caller, Path(id): Path<String>, Query(asked): Query<Asked>) -> Page {
    let page = caller.visit(move |visit| {
        let excerpt = Excerpt::of(&visit, &id, &asked)?;
        let kind = visit.archive.origin(&excerpt.recording)?.kind;
        Ok(Html(Citing { frame: Frame::of(&visit), excerpt, kind }.render()?))
    });
    page.await
}

pub async fn clip(
    caller: Caller,
    Path(id): Path<String>,
    Query(asked): Query<Asked>,
) -> Result<Response, Failure> {
    let clip = caller.visit(move |visit| {
        if !visit.recording(&id)?.description.allows_clips() {
            return Err(Failure::NoClips);
        }
        let excerpt = Excerpt::of(&visit, &id, &asked)?;
        let Excerpt { recording, span_ms, .. } = &excerpt;
        let about = &recording.description;
        let tags = ClipTags {
            title: recording.title(),
            speaker: &about.speaker,
            rights: &about.rights,
            citation: &excerpt.citation(),
        };
        let clip = audio::clip(&visit.archive.sound(recording), widened(span_ms), &tags)?;
        let (from, to) = (span_ms.start / 1000, span_ms.end / 1000);
        let name = format!("{}-{from}-{to}{}.mp3", recording.id, excerpt.exposure.name_ending());
        Ok((attachment(&name, "audio/mpeg"), clip).into_response())
    });
    clip.await
}
