//! A document that goes with a recording, page by page.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Format, Name, pdf, pptx};
use crate::formats::slide_times::Shown;
use crate::text::clean;
use crate::text::sentences::sentences;
use crate::text::slides::Deck;
use crate::text::{Language, counted};
use crate::transcript::Word;

const MAX_WORDS: usize = 500_000;
const MAX_PAGES: usize = 2_000;
/// A PDF is of slides if most of its pages have fewer words, and are wider than they are high.
/// A form is as sparse, but upright.
const WORDS_ON_A_SLIDE: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Paged {
    pub is_slides: bool,
    /// The lines of each slide, or the paragraphs of each page. Only a PDF has pages of text.
    pub pages: Vec<Vec<String>>,
    /// When the slides came up, if a file says. In order of time.
    pub times: Vec<Shown>,
}

/// How many of the `lines` start with a time, and with each name, where that is several.
fn turns<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    static TURN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:[\[(]?\d+:\d\d|(\w[\w .'-]{0,30}): )").expect("a valid pattern")
    });
    let mut counts = HashMap::<_, usize>::new();
    for turn in lines.filter_map(|line| TURN.captures(line)) {
        *counts.entry(turn.get(1).map(|name| name.as_str())).or_default() += 1;
    }
    counts.into_values().filter(|&count| count >= 2).collect()
}

/// Slides have a "Note:" or two, but not on every fifth line.
fn is_dialogue(pages: &[String]) -> bool {
    let lines = || {
        pages.iter().flat_map(|page| page.lines()).map(str::trim).filter(|line| !line.is_empty())
    };
    5 * turns(lines()).iter().sum::<usize>() >= lines().count()
}

impl Paged {
    pub const EXTENSIONS: [&str; 5] = ["pptx", "pdf", "docx", "txt", "md"];

    pub fn may_be_in(path: &Path) -> bool {
        path.extension()
            .is_some_and(|own| Self::EXTENSIONS.iter().any(|e| own.eq_ignore_ascii_case(e)))
    }

    /// Errors do not name the file.
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(Self::may_be_in(path), "save it as PPTX, PDF, DOCX or plain text");
        let words = |page: &String| page.split_whitespace().count();
        let (is_slides, pages) = match Name::of(path).format {
            Some(Format::Pptx) => (true, pptx::read(File::open(path)?)?),
            Some(Format::Pdf) => {
                let pages = pdf::pages(path)?;
                let is_slide =
                    |page: &&pdf::Page| page.is_landscape && words(&page.text) < WORDS_ON_A_SLIDE;
                let slides = pages.iter().filter(is_slide).count();
                let pages = Vec::from_iter(pages.into_iter().map(|page| page.text));
                (pages.len() > 1 && 2 * slides > pages.len() && !is_dialogue(&pages), pages)
            }
            _ => (false, super::read(path)?.map(|one| Ok(one?.text)).collect::<Result<_>>()?),
        };
        ensure!(pages.len() <= MAX_PAGES, "it has more than the limit of {MAX_PAGES} pages");
        let total: usize = pages.iter().map(words).sum();
        ensure!(total <= MAX_WORDS, "it has more than the limit of {MAX_WORDS} words");
        let lines = |page: &String| {
            let text = if is_slides { page.clone() } else { clean::paragraphs(page) };
            let unbulleted = |line: &str| {
                clean::line(line.trim_start_matches(|c: char| {
                    !c.is_alphanumeric() && !"(\"“'‘¿¡$£€".contains(c)
                }))
            };
            text.lines()
                .map(unbulleted)
                .filter(|line| line.contains(char::is_alphanumeric))
                .collect()
        };
        let paged = Self { is_slides, pages: pages.iter().map(lines).collect(), times: Vec::new() };
        ensure!(paged.lines().next().is_some(), "it has no text");
        Ok(paged)
    }

    /// Whether the same speaker's name, or a time, starts several of its sentences.
    pub fn has_turns(&self) -> bool {
        !turns(self.phrases().map(|(_, phrase)| phrase)).is_empty()
    }

    pub fn timed(self, times: Vec<Shown>) -> Result<Self> {
        ensure!(self.is_slides || times.is_empty(), "it is not slides, so it takes no times");
        let last = times.iter().map(|shown| shown.slide + 1).max().unwrap_or(0);
        ensure!(
            last <= self.pages.len(),
            "the times go up to slide {last}, but it has {}",
            self.size()
        );
        Ok(Self { times, ..self })
    }

    /// When each slide came up: as its file says, or else as the speech shows.
    pub fn slide_times(&self, deck: &Deck, passages: &[&[Word]]) -> Vec<(usize, u32)> {
        match self.times.as_slice() {
            [] if self.is_slides => deck.times(passages),
            times => times.iter().map(|shown| (shown.slide, shown.start_ms)).collect(),
        }
    }

    pub fn size(&self) -> String {
        counted(self.pages.len(), if self.is_slides { "slide" } else { "page" })
    }

    /// Each with the number of its page, from 0.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let pages = self.pages.iter().enumerate();
        pages.flat_map(|(page, lines)| lines.iter().map(move |line| (page, line.as_str())))
    }

    /// Slides' lines as they stand, and the sentences of other text.
    pub fn phrases(&self) -> impl Iterator<Item = (usize, &str)> {
        self.lines().flat_map(|(page, line)| {
            let parts: Vec<_> = if self.is_slides { vec![line] } else { sentences(line).collect() };
            parts.into_iter().map(move |part| (page, part))
        })
    }

    pub fn language(&self) -> Language {
        let start: Vec<_> = self.lines().take(300).map(|(_, line)| line).collect();
        Language::of_text(&start.join(" ")).unwrap_or_default()
    }
}
