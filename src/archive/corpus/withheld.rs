//! The sentences of the text library that no model may learn from: those that quote restricted
//! words, and those that quote a reference, which would flatter its recording's error rate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::BuildHasher;
use std::ops::Range;

use anyhow::Result;
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::archive::access::drift::earlier_passages;
use crate::archive::access::hiding::EVERYTHING;
use crate::archive::access::terms::RESTRICTED;
use crate::archive::{Archive, Recording, Viewer, words_within};
use crate::files::fingerprint;
use crate::text::for_each_token;
use crate::text::sentences::sentences;
use crate::transcript::text_of;

/// A seal may be of one name, and a copy is recognised by the words around it.
const CONTEXT_MS: u32 = 6_000;
/// A sentence quotes a text if they share this many words in a row. So does a shorter one, such as a
/// caption, if all of it is in a reference or under a seal and it is more than a stock phrase.
const RUN: usize = 8;
const SHORTEST: usize = 4;
/// The library is read once for so many runs, which bounds the memory.
const MOST_RUNS: usize = 1_500_000;
/// A cache of what quotes each source, so that a change costs only the search for what it changed.
pub(in crate::archive) const QUOTATIONS: &str = "archive.sqlite-quotations";

/// The fingerprints of sentences.
type Quotations = BTreeSet<String>;

/// Words that may be quoted.
enum Source {
    References,
    /// Its sealed passages and, if it says so, all the rest too.
    Recording(Box<Recording>, bool),
}

fn hashes(text: &str) -> Vec<u64> {
    let mut words = Vec::new();
    for_each_token(text, |token| words.push(FixedState::default().hash_one(token)));
    words
}

fn joined(words: &[u64]) -> u64 {
    words.iter().fold(0, |run: u64, word| run.rotate_left(7) ^ word)
}

impl Archive {
    /// The fingerprints of those sentences, as the archive is at this moment.
    pub fn withheld_sentences(&self) -> Result<BTreeSet<String>> {
        self.unchanging(|| {
            let shelves: Vec<_> =
                self.shelves()?.into_iter().map(|shelf| shelf.fingerprint).collect();
            if shelves.is_empty() {
                return Ok(Quotations::new());
            }
            let (cache, library) = (self.folder.join(QUOTATIONS), fingerprint(&shelves));
            let cached =
                fs::read(&cache).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            let mut cached: BTreeMap<String, Quotations> = cached.unwrap_or_default();
            let (mut found, mut marks, mut unknown) = (BTreeMap::new(), Vec::new(), Vec::new());
            for (mark, source) in self.quotable()? {
                let mark = fingerprint(&[&library, &mark]);
                if let Some(known) = cached.remove_entry(&mark) {
                    found.extend([known]);
                } else {
                    marks.push(mark);
                    unknown.push(source);
                }
            }
            if !unknown.is_empty() {
                found.extend(marks.into_iter().zip(self.quotations_of(&unknown)?));
                // Only a shortcut, and half of one does not parse.
                let _ = fs::write(cache, serde_json::to_vec(&found)?);
            }
            Ok(found.into_values().flatten().chain(self.removed_quotations()?).collect())
        })
    }

    /// Changes with [`Self::withheld_sentences`]. Empty if there are none.
    pub fn restricted_fingerprint(&self) -> Result<String> {
        let sentences = Vec::from_iter(self.withheld_sentences()?);
        Ok(if sentences.is_empty() { String::new() } else { fingerprint(&sentences) })
    }

    /// The fingerprints of the sentences that quote any words of these.
    pub fn quotations(&self, recordings: &[Recording]) -> Result<Vec<String>> {
        if self.shelves()?.is_empty() {
            return Ok(Vec::new());
        }
        let whole = |recording: &Recording| Source::Recording(recording.clone().into(), true);
        Ok(self
            .quotations_of(&Vec::from_iter(recordings.iter().map(whole)))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Each with a mark that changes when its words do.
    fn quotable(&self) -> Result<Vec<(String, Source)>> {
        let mut sources =
            Vec::from_iter(self.references_fingerprint()?.map(|mark| (mark, Source::References)));
        let mut newest = self.db.prepare_cached(
            "SELECT format('%d %s', max(key), made_at) FROM transcripts WHERE recording = ?",
        )?;
        for recording in self.find_recordings(Viewer::Staff, &format!("AND {RESTRICTED}"), [])? {
            let version: String = newest.query_row([recording.key], |row| row.get(0))?;
            let whole = recording.is_restricted();
            let mark = format!("{} {version} {whole} {:?}", recording.id, recording.sealed_ms());
            sources.push((mark, Source::Recording(recording.into(), whole)));
        }
        Ok(sources)
    }

    /// The hashes of its runs of words. A text may quote any version of a transcript.
    fn runs_of(&self, source: &Source) -> Result<Vec<u64>> {
        let mut runs = Vec::new();
        let mut add = |text: String, shortest: usize| {
            let words = hashes(&text);
            runs.extend((shortest..=RUN).flat_map(|length| words.windows(length)).map(joined));
        };
        match source {
            Source::References => {
                for recording in self.recordings_with_references()? {
                    let text = self.reference(&recording)?.map(|one| one.script.text());
                    add(text.unwrap_or_default(), SHORTEST);
                }
            }
            Source::Recording(recording, whole) => {
                let widened = |span: &Range<u32>| {
                    span.start.saturating_sub(CONTEXT_MS)..span.end.saturating_add(CONTEXT_MS)
                };
                let sealed: Vec<_> = recording.sealed_ms().iter().map(widened).collect();
                let spans = if *whole { &[EVERYTHING][..] } else { &sealed };
                for passages in
                    [self.passages(recording)?, earlier_passages(&self.db, recording, spans)?]
                {
                    add(text_of(&words_within(&passages, &sealed)), SHORTEST);
                    if *whole {
                        add(text_of(&words_within(&passages, spans)), RUN);
                    }
                }
            }
        }
        Ok(runs)
    }

    /// One set for each source.
    fn quotations_of(&self, sources: &[Source]) -> Result<Vec<Quotations>> {
        let (mut found, mut sources) = (Vec::new(), sources.iter().peekable());
        while sources.peek().is_some() {
            let (mut batch, mut quoting) = (Vec::new(), HashMap::<u64, Vec<String>>::default());
            while let Some(source) = sources.next_if(|_| quoting.len() < MOST_RUNS) {
                let runs = self.runs_of(source)?;
                quoting.extend(runs.iter().map(|run| (*run, Vec::new())));
                batch.push(runs);
            }
            for shelf in self.shelves()? {
                self.each_text(&shelf, |text| {
                    for sentence in sentences(text) {
                        let words = hashes(sentence);
                        for run in words.windows(words.len().clamp(SHORTEST, RUN)).map(joined) {
                            if let Some(all) = quoting.get_mut(&run) {
                                all.push(fingerprint(&[sentence]));
                            }
                        }
                    }
                    Ok(())
                })?;
            }
            let quotations =
                |runs: Vec<u64>| runs.iter().flat_map(|run| &quoting[run]).cloned().collect();
            found.extend(batch.into_iter().map(quotations));
        }
        Ok(found)
    }
}
