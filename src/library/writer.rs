//! Dating documents and storing them, many to a transaction.

use anyhow::{Error, Result, anyhow};

use super::{Dating, Event, Listener, Summary};
use crate::archive::Archive;
use crate::archive::corpus::library::{Label, NewText, Shelving};
use crate::formats::document::Document;
use crate::text::{Language, counted};

/// Small enough that an ingest, which writes too, hardly waits.
const BATCH_WORDS: usize = 1_000_000;
const BATCH_TEXTS: usize = 10_000;
/// The problems of one file that are told one by one.
const MAX_PROBLEMS: usize = 10;

pub struct CorpusWriter<'a> {
    archive: &'a Archive,
    listener: Listener<'a>,
    /// Overrides the documents' own.
    language: Option<Language>,
    batch: Vec<NewText>,
    batch_words: usize,
    summary: Summary,
}

impl<'a> CorpusWriter<'a> {
    pub fn new(archive: &'a Archive, language: Option<Language>, listener: Listener<'a>) -> Self {
        Self {
            archive,
            listener,
            language,
            batch: Vec::new(),
            batch_words: 0,
            summary: Summary::default(),
        }
    }

    /// Takes the documents of one file. A `given` date overrides theirs, and a `fallback` fills in.
    pub fn take(
        &mut self,
        name: &str,
        source: &str,
        documents: impl Iterator<Item = Result<Document>>,
        given: Option<&Dating>,
        fallback: Option<&Dating>,
    ) -> Result<()> {
        let (mut texts, mut empty, mut undated, mut problems) = (0, 0, 0, 0);
        for document in documents {
            let document =
                document.map(|one| Document { language: self.language.or(one.language), ..one });
            match document.and_then(|document| labelled(document, source, given, fallback)) {
                Ok(text) if text.words() == 0 => empty += 1,
                Ok(text) => {
                    texts += 1;
                    undated += usize::from(text.label().decade.is_none());
                    self.push(text)?;
                }
                Err(error) => {
                    problems += 1;
                    if problems <= MAX_PROBLEMS {
                        self.problem(name, error);
                    }
                }
            }
        }
        if problems > MAX_PROBLEMS {
            self.problem(name, anyhow!("and {} more like these", problems - MAX_PROBLEMS));
        } else if texts + problems == 0 {
            self.problem(name, anyhow!("it holds no text"));
        } else if empty > 0 {
            self.note(name, &format!("skipped {} with no words", counted(empty, "text")));
        }
        if undated > 0 {
            let texts = counted(undated, "text");
            self.note(name, &format!("no decade for {texts}, kept for the general model only"));
        }
        Ok(())
    }

    pub fn note(&mut self, name: &str, message: &str) {
        (self.listener)(Event::Note(name, message.into()));
    }

    pub fn problem(&mut self, name: &str, cause: Error) {
        (self.listener)(Event::Problem(name, format!("{cause:#}")));
    }

    pub fn finish(mut self) -> Result<Summary> {
        self.store()?;
        Ok(self.summary)
    }

    fn push(&mut self, text: NewText) -> Result<()> {
        self.batch_words += text.words();
        self.batch.push(text);
        if self.batch_words >= BATCH_WORDS || self.batch.len() >= BATCH_TEXTS {
            self.store()?;
        }
        Ok(())
    }

    pub fn store(&mut self) -> Result<()> {
        let shelvings = self.archive.add_texts(&self.batch)?;
        for (text, shelving) in self.batch.drain(..).zip(shelvings) {
            match shelving {
                Shelving::Added => {
                    self.summary.added += 1;
                    self.summary.words += text.words();
                    self.summary.undated += usize::from(text.label().decade.is_none());
                }
                Shelving::Redated => self.summary.redated += 1,
                Shelving::AlreadyThere => self.summary.skipped += 1,
            }
        }
        self.batch_words = 0;
        Ok(())
    }
}

fn labelled(
    Document { title, date, language, text, line }: Document,
    source: &str,
    given: Option<&Dating>,
    fallback: Option<&Dating>,
) -> Result<NewText> {
    let field = date.filter(|_| given.is_none()).map(|date| Dating::parse(&date)).transpose();
    let field = field.map_err(|error| match line {
        Some(line) => error.context(format!("line {line}")),
        None => error,
    })?;
    let dating =
        given.or(field.as_ref().filter(|field| field.decade.is_some())).or(fallback).cloned();
    let decade = dating.as_ref().and_then(|dating| dating.decade);
    let label =
        Label { title, source: source.into(), date: dating.map(|d| d.typed), decade, language };
    Ok(NewText::new(label, text))
}
