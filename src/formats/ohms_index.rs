//! The index in an OHMS record, whole: its points, and the translations of them and of the transcript.

use serde::{Deserialize, Serialize};

use super::xml::Element;
use crate::transcript::moment_ms;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Index {
    pub language: String,
    /// That of all that is translated.
    pub translation_language: String,
    /// As the file orders them.
    pub points: Vec<Point>,
    pub translated_transcript: TranslatedTranscript,
}

/// Where a segment of the recording begins, and what is said of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Point {
    /// OHMS lets a point have no time.
    pub start_ms: Option<u32>,
    pub original: Summary,
    pub translation: Summary,
    pub places: Vec<Place>,
    pub links: Vec<Link>,
}

/// A point's text in one language.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub title: String,
    pub partial_transcript: String,
    pub synopsis: String,
    pub keywords: Vec<String>,
    pub subjects: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Latitude and longitude, as they were typed.
    pub coordinates: String,
    pub zoom: Option<u32>,
    pub name: String,
    pub translated_name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// As it was typed, so it may be anything.
    pub url: String,
    pub text: String,
    pub translated_text: String,
}

/// As the record has it, since sync points count its lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TranslatedTranscript {
    pub text: String,
    pub sync: String,
    pub webvtt: String,
}

/// What OHMS writes where there is none.
const NO_TRANSCRIPT: &str = "No transcript.";

/// The text of a record's `transcript` or `transcript_alt`, with all its lines.
pub(super) fn transcript_text<'a>(record: &'a Element, name: &str) -> &'a str {
    let is_text = |text: &&str| !["", NO_TRANSCRIPT].contains(&text.trim());
    record.child(name).map(|element| element.text.as_str()).filter(is_text).unwrap_or_default()
}

impl Index {
    /// None if the record has neither points nor a translation.
    pub(super) fn of(record: &Element) -> Option<Self> {
        let points = record.find("point").into_iter().map(Point::of);
        let index = Self {
            language: record.text_of("language").into(),
            translation_language: record.text_of("transcript_alt_lang").into(),
            points: filled(points),
            translated_transcript: TranslatedTranscript {
                text: transcript_text(record, "transcript_alt").into(),
                sync: record.text_of("sync_alt").into(),
                webvtt: record.text_of("vtt_transcript_alt").into(),
            },
        };
        (!index.points.is_empty() || !index.translated_transcript.shown().is_empty())
            .then_some(index)
    }
}

/// OHMS writes an empty place and an empty link where a point has none.
fn filled<T: Default + PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.filter(|one| *one != T::default()).collect()
}

impl Point {
    fn of(point: &Element) -> Self {
        let summary = |suffix: &str| {
            let text = |name: &str| point.text_of(&format!("{name}{suffix}"));
            let list = |name| filled(text(name).split(';').map(|term| term.trim().into()));
            Summary {
                title: text("title").into(),
                partial_transcript: text("partial_transcript").into(),
                synopsis: text("synopsis").into(),
                keywords: list("keywords"),
                subjects: list("subjects"),
            }
        };
        // An older file may have one place and one link, with no element round them.
        let holders = |name| [point].into_iter().chain(point.all(name));
        let place = |holder: &Element| Place {
            coordinates: holder.text_of("gps").into(),
            zoom: holder.text_of("gps_zoom").parse().ok(),
            name: holder.text_of("gps_text").into(),
            translated_name: holder.text_of("gps_text_alt").into(),
        };
        let link = |holder: &Element| Link {
            url: holder.text_of("hyperlink").into(),
            text: holder.text_of("hyperlink_text").into(),
            translated_text: holder.text_of("hyperlink_text_alt").into(),
        };
        let is_somewhere = |place: &Place| *place != Place { zoom: place.zoom, ..Place::default() };
        Self {
            start_ms: moment_ms(point.text_of("time")),
            original: summary(""),
            translation: summary("_alt"),
            places: holders("gpspoints").map(place).filter(is_somewhere).collect(),
            links: filled(holders("hyperlinks").map(link)),
        }
    }
}

impl Link {
    /// Whether a page may link to it.
    pub fn is_on_the_web(&self) -> bool {
        let scheme = self.url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
        matches!(scheme.as_deref(), Some("http" | "https"))
    }
}

impl TranslatedTranscript {
    /// Its WebVTT, or else its text.
    pub fn shown(&self) -> &str {
        if self.webvtt.is_empty() { self.text.trim() } else { &self.webvtt }
    }
}
