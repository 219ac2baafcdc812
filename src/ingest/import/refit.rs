//! Fitting a transcript that the archive already has to its sound, and releasing text that was kept back.

use anyhow::{Result, ensure};

use super::fit::{Fit, is_mostly_heard};
use super::last_import;
use super::timing::{WORD_SLACK_MS, agree, take_places};
use super::unsaid::Comparison;
use crate::archive::{Archive, Correction, Import, Passage, Recording, Refusal};
use crate::asr::align::{Place, align, guess_times};
use crate::transcript::{Kind, Word, passages, span_ms};

/// What the recogniser heard or, of a recording that came with word times and was never recognised, those words.
pub(super) fn heard_in(archive: &Archive, recording: &Recording) -> Result<Vec<Word>> {
    let mut heard = archive.machine_words(recording)?;
    if heard.is_empty() {
        heard = archive.words(recording)?;
        heard.retain(|word| !word.unplaced);
    }
    Ok(heard)
}

/// The first text that nobody said, in a transcript that was imported before such text was kept back.
pub fn unjudged_text(archive: &Archive, recording: &Recording) -> Result<Option<String>> {
    if last_import(archive, recording)?.is_none_or(|(_, fit)| fit.unsaid.is_some()) {
        return Ok(None);
    }
    let (heard, labels) = (&heard_in(archive, recording)?, &archive.stretches(recording)?);
    let stored = archive.passages(recording)?;
    let words = &words_of(&stored).1;
    let places = &places_of(words, heard);
    let comparison = Comparison { words, places, line_starts: &[], heard, labels };
    let blocks = comparison.blocks(&unsaid_among(&comparison, &stored));
    Ok(blocks.into_iter().next().filter(|_| is_mostly_heard(places)).map(|block| block.text))
}

fn places_of(words: &[Word], heard: &[Word]) -> Vec<Place> {
    align(&Vec::from_iter(words.iter().map(|word| &*word.text)), heard)
}

/// A word that has a time of its own, or that someone has checked, was said.
fn unsaid_among(comparison: &Comparison, stored: &[Passage]) -> Vec<bool> {
    let is_open =
        stored.iter().flat_map(|one| one.words.iter().map(|w| w.unplaced && !one.checked));
    comparison
        .unsaid()
        .into_iter()
        .zip(is_open)
        .map(|(unsaid, is_open)| unsaid && is_open)
        .collect()
}

/// Brings an imported or corrected transcript into line with what the machine last heard, as a new version.
pub fn refit(archive: &Archive, recording: &Recording) -> Result<()> {
    if archive.origin(recording)?.kind == Kind::Machine {
        return Ok(());
    }
    let (heard, labels) = (&heard_in(archive, recording)?, &archive.stretches(recording)?);
    revise(archive, recording, |correction, kind, fit| {
        let stored = correction.passages()?;
        let (owners, mut words) = words_of(&stored);
        let places = &places_of(&words, heard);
        if kind == Kind::Machine || !is_mostly_heard(places) {
            fit.unsaid.get_or_insert_default();
            return Ok(());
        }
        let was_guessed: Vec<bool> = words.iter().map(|word| word.unplaced).collect();
        let own = |at: usize| (!was_guessed[at]).then(|| words[at].start_ms..words[at].end_ms);
        let is_mistimed = !was_guessed.contains(&false) || !agree(places, own, WORD_SLACK_MS);
        if is_mistimed {
            take_places(&mut words, places);
            guess_times(&mut words, &vec![None; owners.len()], recording.duration_ms);
        }

        let comparison = Comparison { words: &words, places, line_starts: &[], heard, labels };
        let mut unsaid = vec![false; words.len()];
        if fit.unsaid.is_none() {
            unsaid = unsaid_among(&comparison, &stored);
            fit.keep_back(comparison.blocks(&unsaid));
        }
        // What an editor took out of a passage stays out.
        let may_fill = |word: &Word| {
            let covers = |passage: &Passage| passage.span_ms.contains(&word.start_ms);
            kind == Kind::Imported || !stored.iter().any(covers)
        };
        let (sources, mut words): (Vec<_>, Vec<_>) =
            comparison.completed(&unsaid, may_fill).into_iter().unzip();
        if words.len() > unsaid.iter().filter(|unsaid| !**unsaid).count() {
            guess_times(&mut words, &vec![None; sources.len()], recording.duration_ms);
        }
        fit.relist(&words);
        rewrite(correction, stored, sources.into_iter().map(|at| owners[at]).zip(words))
    })
}

/// Puts text that was kept for staff back into the transcript: one block, counted from 1, or else all.
/// The result is how many. The search index has to catch up afterwards.
pub fn release(archive: &Archive, recording: &Recording, block: Option<usize>) -> Result<usize> {
    revise(archive, recording, |correction, _, fit| {
        let stored = correction.passages()?;
        let (owners, words) = words_of(&stored);
        let (mut all, mut count): (Vec<_>, _) = (owners.into_iter().zip(words).collect(), 0);
        ensure!(!all.is_empty(), Refusal::new("its transcript has no words"));
        for (number, unsaid) in (1..).zip(fit.unsaid.iter_mut().flatten()) {
            if unsaid.released || block.is_some_and(|block| block != number) {
                continue;
            }
            let (start_ms, end_ms) = (unsaid.start_ms, unsaid.start_ms);
            let at = all.iter().take_while(|(_, word)| word.start_ms < start_ms).count();
            let owner = all[at.saturating_sub(1)].0;
            let guessed =
                Word { start_ms, end_ms, confidence: 1.0, unplaced: true, ..Word::default() };
            let word = |text: &str| (owner, Word { text: text.into(), ..guessed.clone() });
            all.splice(at..at, unsaid.text.split_whitespace().map(word));
            (unsaid.released, count) = (true, count + 1);
        }
        ensure!(count > 0, Refusal::new("it has no such text that is kept for staff"));
        rewrite(correction, stored, all.into_iter()).map(|()| count)
    })
}

/// Changes the transcript and the report of its last import together. New flags ask for a new review.
fn revise<T>(
    archive: &Archive,
    recording: &Recording,
    change: impl FnOnce(&mut Correction, Kind, &mut Fit) -> Result<T>,
) -> Result<T> {
    archive.revise_import(recording, |correction, kind, import: Option<&mut Import>| {
        let Some(import) = import else {
            return change(
                correction,
                kind,
                &mut Fit { unsaid: Some(Vec::new()), ..Fit::default() },
            );
        };
        let mut fit: Fit = serde_json::from_str(&import.report)?;
        let flags = fit.flags.len();
        let result = change(correction, kind, &mut fit)?;
        import.flagged |= fit.flags.len() > flags;
        import.report = serde_json::to_string(&fit)?;
        Ok(result)
    })
}

/// Every word, and the number of its passage.
fn words_of(stored: &[Passage]) -> (Vec<usize>, Vec<Word>) {
    let numbered = stored.iter().enumerate();
    numbered.flat_map(|(at, passage)| passage.words.iter().map(move |w| (at, w.clone()))).unzip()
}

/// Stores the passages whose words have changed. `words` are in order, each with its passage's number.
fn rewrite(
    correction: &mut Correction,
    stored: Vec<Passage>,
    words: impl Iterator<Item = (usize, Word)>,
) -> Result<()> {
    let mut wanted = vec![Vec::new(); stored.len()];
    words.for_each(|(owner, word)| wanted[owner].push(word));
    for (old, words) in stored.iter().zip(wanted).filter(|(old, words)| old.words != *words) {
        if words.is_empty() {
            correction.remove(&old.place)?;
        }
        for (number, words) in passages(&words).enumerate() {
            let place = if number == 0 {
                old.place.clone()
            } else {
                correction.place_after(&old.place, number)?
            };
            let checked = old.checked && words.iter().all(|word| !word.filled && !word.unplaced);
            let (span_ms, words) = (span_ms(words), words.to_vec());
            correction.put(&mut Passage { key: 0, place, words, span_ms, checked })?;
        }
    }
    Ok(())
}
