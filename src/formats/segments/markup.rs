//! sclite's markup: `{ um / uh / @ }` alternatives, `(optional)` words and `word;tags`.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::{Detail, Item, Written};

const DEEPEST: usize = 20;
const MOST_ALTERNATIVES: usize = 100;

/// Collects words and the marks that open, divide and close alternatives.
#[derive(Default)]
pub struct Items {
    current: Vec<Item>,
    /// For each open choice, what came before it and its finished alternatives.
    open: Vec<(Vec<Item>, Vec<Vec<Item>>)>,
}

impl Items {
    pub fn parse(text: &str) -> Result<Vec<Item>> {
        let mut items = Self::default();
        for mut rest in text.split_whitespace() {
            // Outside braces a slash is part of a word.
            while let Some(at) =
                rest.find(|c| c == '{' || c == '}' || (c == '/' && !items.open.is_empty()))
            {
                items.word(&rest[..at], None);
                match &rest[at..=at] {
                    "{" => items.open()?,
                    "/" => items.divide()?,
                    _ => items.close()?,
                }
                rest = &rest[at + 1..];
            }
            items.word(rest, None);
        }
        items.finish()
    }

    pub fn word(&mut self, marked: &str, span_ms: Option<Range<u32>>) {
        let tags = marked.match_indices(';').find(|(at, _)| !marked[..*at].ends_with('\\'));
        let word = tags.map_or(marked, |(at, _)| &marked[..at]);
        let inside = word.strip_prefix('(').and_then(|word| word.strip_suffix(')'));
        let text = inside.unwrap_or(word).replace("\\;", ";");
        if !["", "@"].contains(&text.as_str()) {
            let optional = inside.is_some();
            self.current.push(Item::Word(Written { text, span_ms, optional, detail: None }));
        }
    }

    /// Sets the confidence of the word just added.
    pub fn trust(&mut self, confidence: Option<f32>) {
        if let Some(Item::Word(word @ Written { detail: None, .. })) = self.current.last_mut() {
            word.detail = Some(Box::new(Detail { confidence, ..Detail::default() }));
        }
    }

    pub fn open(&mut self) -> Result<()> {
        ensure!(self.open.len() < DEEPEST, "alternations are nested more than {DEEPEST} deep");
        self.open.push((std::mem::take(&mut self.current), Vec::new()));
        Ok(())
    }

    pub fn divide(&mut self) -> Result<()> {
        let (_, alternatives) = self.open.last_mut().context("an alternation was never opened")?;
        ensure!(
            alternatives.len() < MOST_ALTERNATIVES,
            "an alternation has more than {MOST_ALTERNATIVES} parts"
        );
        alternatives.push(std::mem::take(&mut self.current));
        Ok(())
    }

    pub fn close(&mut self) -> Result<()> {
        self.divide()?;
        let (before, alternatives) = self.open.pop().unwrap_or_default();
        self.current = before;
        self.current.push(Item::Choice(alternatives));
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<Item>> {
        ensure!(self.open.is_empty(), "an alternation is never closed");
        Ok(self.current)
    }
}
