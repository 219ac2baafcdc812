//! What a recording's machine transcripts are measured against: its reference, or else its checked
//! passages.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;

use crate::archive::{Archive, Passage, Recording};
use crate::formats::segments::Script;
use crate::transcript::Word;

pub struct Standard {
    pub script: Script,
    pub snr_db: Option<f64>,
    /// None for a reference, which is of the whole recording.
    checked: Option<Checked>,
}

struct Checked {
    /// In order and apart. One takes in the pauses between checked passages that follow each other.
    spans_ms: Vec<Range<u32>>,
    /// Words of other passages, which fall in those spans where two people speak at once.
    others: HashSet<(u32, String)>,
}

impl Standard {
    pub fn of(archive: &Archive, recording: &Recording) -> Result<Option<Self>> {
        if let Some(reference) = archive.reference(recording)? {
            return Ok(Some(Self {
                script: reference.script,
                snr_db: reference.snr_db,
                checked: None,
            }));
        }
        let passages = archive.passages_to_edit(recording)?;
        let spans_ms = checked_spans(&passages);
        let (checked, others): (Vec<_>, Vec<_>) = passages.into_iter().partition(|one| one.checked);
        let words = |passages: Vec<Passage>| passages.into_iter().flat_map(|passage| passage.words);
        Ok((!checked.is_empty()).then(|| {
            let others = words(others).map(|word| (word.start_ms, word.text)).collect();
            let script = Script::of_words(&words(checked).collect::<Vec<_>>());
            Self { script, snr_db: None, checked: Some(Checked { spans_ms, others }) }
        }))
    }

    /// How much of the recording is measured, unless all of it is.
    pub fn checked_ms(&self) -> Option<u32> {
        Some(self.checked.as_ref()?.spans_ms.iter().map(|span| span.end - span.start).sum())
    }

    /// The part of a machine transcript that this can judge.
    pub fn to_score(&self, mut words: Vec<Word>) -> Script {
        if let Some(Checked { spans_ms, others }) = &self.checked {
            words.retain(|word| {
                let middle = word.start_ms.midpoint(word.end_ms);
                let span = spans_ms.get(spans_ms.partition_point(|span| span.end < middle));
                span.is_some_and(|span| span.start <= middle)
                    && !others.contains(&(word.start_ms, word.text.clone()))
            });
        }
        Script::of_words(&words)
    }
}

fn checked_spans(passages: &[Passage]) -> Vec<Range<u32>> {
    let whole = |run: &[Passage]| {
        let spans = run.iter().map(|passage| passage.span_ms.clone());
        spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    };
    let runs = passages.chunk_by(|a, b| a.checked == b.checked).filter(|run| run[0].checked);
    let mut spans: Vec<_> = runs.filter_map(whole).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlap = later.start <= earlier.end;
        earlier.end = if overlap { earlier.end.max(later.end) } else { earlier.end };
        overlap
    });
    spans
}
