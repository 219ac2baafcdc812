//! IIIF Content Search 2. Each passage that matches is an annotation on its stretch of the canvas.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::reference;
use crate::archive::{Archive, Recording, Refusal, Viewer};
use crate::export::Links;
use crate::search::{Filters, Highlight, Hit, Index, MAX_DEPTH, Request};
use crate::transcript::{Word, seconds, span_ms, text_of};

pub const CONTEXT: &str = "http://iiif.io/api/search/2/context.json";
const MOTIVATION: &str = "supplementing";
const PER_PAGE: usize = 100;
/// The parameters that the specification defines, and that mean nothing for a transcript.
pub const IGNORED: [&str; 2] = ["date", "user"];

pub enum Scope<'a> {
    Recording(&'a Recording),
    /// The names of one collection, or none for the whole archive.
    Collection(Vec<String>),
}

pub struct Search<'a> {
    /// The service's address.
    pub service: String,
    pub query: &'a str,
    pub motivations: &'a str,
    /// From 1.
    pub page: usize,
    pub ignored: Vec<&'a str>,
}

struct Annotated {
    recording: Recording,
    words: Vec<Word>,
    highlights: Vec<Highlight>,
}

impl From<Hit> for Annotated {
    fn from(Hit { recording, words, highlights, .. }: Hit) -> Self {
        Self { recording, words, highlights }
    }
}

impl Search<'_> {
    fn start(&self) -> usize {
        (self.page - 1).saturating_mul(PER_PAGE)
    }

    /// How many passages match, and those of this page.
    fn find(
        &self,
        archive: &Archive,
        index: &Index,
        scope: Scope,
    ) -> Result<(usize, Vec<Annotated>)> {
        if !self.motivations.is_empty() && !self.motivations.split(' ').any(|one| one == MOTIVATION)
        {
            return Ok((0, Vec::new()));
        }
        // A viewer has no way to show that a match is only a guess, or has none of the words.
        let request = Request {
            possible: false,
            meaning: false,
            limit: PER_PAGE,
            ..Request::new(self.query)
        };
        match scope {
            Scope::Recording(recording) if self.query.is_empty() => {
                let passages = archive.passages(recording)?;
                let (total, page) =
                    (passages.len(), passages.into_iter().skip(self.start()).take(PER_PAGE));
                let found = |words| Annotated {
                    recording: recording.clone(),
                    words,
                    highlights: Vec::new(),
                };
                Ok((total, page.map(|passage| found(passage.words)).collect()))
            }
            Scope::Recording(recording) => {
                let hits = index.hits_in(archive, Viewer::Public, recording, &request)?;
                Ok((
                    hits.len(),
                    hits.into_iter()
                        .skip(self.start())
                        .take(PER_PAGE)
                        .map(Annotated::from)
                        .collect(),
                ))
            }
            Scope::Collection(collections) => {
                ensure!(
                    !self.query.is_empty(),
                    Refusal::new("a search of a collection needs \"q\"")
                );
                let filters = Filters { collections, ..Filters::default() };
                let request = Request { filters, hits_each: 0, ..request.page(self.page) };
                let results = index.search(archive, Viewer::Public, &request)?;
                Ok((
                    results.total.min(MAX_DEPTH),
                    results.hits.into_iter().map(Annotated::from).collect(),
                ))
            }
        }
    }

    fn address(&self, page: Option<usize>) -> String {
        let page = page.map(|page| page.to_string()).unwrap_or_default();
        let pairs = [("q", self.query), ("motivation", self.motivations), ("page", &page)];
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query =
            query.extend_pairs(pairs.iter().filter(|(_, value)| !value.is_empty())).finish();
        format!("{}?{query}", self.service)
    }

    pub fn answer(
        &self,
        archive: &Archive,
        index: &Index,
        scope: Scope,
        links: Links,
    ) -> Result<Value> {
        let (total, found) = self.find(archive, index, scope)?;
        let last = total.div_ceil(PER_PAGE).max(1);
        let page = |number| json!({"id": self.address(Some(number)), "type": "AnnotationPage"});
        let mut answer = page(self.page);
        let (items, marks): (Vec<_>, Vec<_>) =
            found.iter().map(|found| found.annotations(links)).unzip();
        answer["@context"] = CONTEXT.into();
        answer["partOf"] = json!({"id": self.address(None), "type": "AnnotationCollection", "total": total, "first": page(1), "last": page(last)});
        answer["startIndex"] = self.start().into();
        answer["items"] = items.into();
        answer["annotations"] = json!([{"type": "AnnotationPage", "items": marks.concat()}]);
        if self.page > 1 {
            answer["prev"] = page(last.min(self.page - 1));
        }
        if self.page < last {
            answer["next"] = page(self.page + 1);
        }
        if !self.ignored.is_empty() {
            answer["ignored"] = json!(self.ignored);
        }
        Ok(answer)
    }
}

impl Annotated {
    /// The passage's annotation, and one that highlights each match in it.
    fn annotations(&self, links: Links) -> (Value, Vec<Value>) {
        let Self { recording, words, highlights } = self;
        let (canvas, span) = (links.iiif(recording, "canvas"), span_ms(words));
        let id = format!("{canvas}/passages/{}-{}", span.start, span.end);
        let time = format!(
            "t={},{}",
            seconds(span.start),
            seconds(span.end.max(span.start.saturating_add(1)))
        );
        let mut passage = json!({
            "id": id,
            "type": "Annotation",
            "motivation": MOTIVATION,
            "body": {"type": "TextualBody", "value": text_of(words), "format": "text/plain"},
            "target": {"id": format!("{canvas}#{time}"), "type": "Canvas", "partOf": reference(recording, links)},
        });
        if let Some(language) = recording.language_of(words) {
            passage["body"]["language"] = language.tag().into();
        }
        let mark = |Highlight { words: matched, .. }: &Highlight| {
            let prefix: String =
                words[..matched.start].iter().map(|word| format!("{} ", word.text)).collect();
            let suffix: String =
                words[matched.end..].iter().map(|word| format!(" {}", word.text)).collect();
            let selector = json!({"type": "TextQuoteSelector", "prefix": prefix, "exact": text_of(&words[matched.clone()]), "suffix": suffix});
            json!({
                "id": format!("{id}/words/{}-{}", matched.start, matched.end),
                "type": "Annotation",
                "motivation": "highlighting",
                "target": {"type": "SpecificResource", "source": id, "selector": [selector]},
            })
        };
        (passage, highlights.iter().map(mark).collect())
    }
}
