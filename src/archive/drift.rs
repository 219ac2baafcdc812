//! Keeping sealed words sealed when another version of the transcript gives them other times.

use std::ops::Range;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::hiding::{hidden_words, touches};
use super::seals::change_seals;
use super::transcripts::OF_VERSION;
use super::{Passage, Recording, Seal, log, random_hex};
use crate::text::folded;
use crate::transcript::diff::{Hunk, hunks};
use crate::transcript::{Word, span_ms};

/// How far from a seal its words are looked for.
const NEAR_MS: u32 = 60_000;
/// So many words in a row show that text was copied.
const COPIED: usize = 3;
const ACTOR: &str = "the archive";

/// Seals whatever stands for sealed words in `version` and lies outside the seals. It must run in
/// the transaction that makes that version current, and before it does.
pub(super) fn seal_strays(db: &Connection, key: i64, version: i64) -> Result<()> {
    let sql = "SELECT * FROM recordings WHERE key = ? AND seals != '[]' AND transcript != ?";
    let mut select = db.prepare_cached(sql)?;
    let found = select.query_and_then([key, version], Recording::with_nothing_hidden)?.next();
    let Some(recording) = found.transpose()? else { return Ok(()) };
    let mut select = db.prepare_cached(&format!("SELECT * {OF_VERSION} ORDER BY place"))?;
    let mut read = |version: i64| -> Result<Vec<Passage>> {
        Ok(select.query_map([version], Passage::from_row)?.collect::<Result<_, _>>()?)
    };
    let (old, new) = (read(recording.transcript)?, read(version)?);
    let sealed = recording.sealed_ms();
    let mut added: Vec<Seal> = Vec::new();
    for (seal, span) in recording.seals.iter().zip(&sealed) {
        // A seal that ends sooner is no cover for this one's words.
        let lasts = |other: &Seal| {
            other.until.is_none() || seal.until.is_some() && other.until >= seal.until
        };
        for around in surroundings(span) {
            let (was, now) = (near(&old, &around), near(&new, &around));
            if was.iter().map(|(_, word)| word).eq(now.iter().map(|(_, word)| word)) {
                continue;
            }
            let all =
                recording.seals.iter().zip(&sealed).chain(added.iter().map(|s| (s, &s.span_ms)));
            let cover: Vec<_> = all.filter(|(s, _)| lasts(s)).map(|(_, ms)| ms.clone()).collect();
            let hidden = hidden_words(&new, &cover);
            let [old_words, new_words] =
                [&was, &now].map(|some| some.iter().map(|(_, word)| *word).collect::<Vec<_>>());
            let judged: Vec<_> = (now.iter().zip(successors(&old_words, &new_words, span)))
                .map(|(&(at, word), stands_in)| (word, stands_in && !hidden[at]))
                .collect();
            for run in judged.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
                let words: Vec<Word> = run.iter().map(|(word, _)| (*word).clone()).collect();
                let last_start = words.iter().map(|word| word.start_ms).max().unwrap_or(0);
                let Range { start, end } = span_ms(&words);
                added.push(Seal {
                    id: random_hex::<4>()?,
                    span_ms: start..end.max(last_start.saturating_add(1)),
                    until: seal.until,
                    note: format!(
                        "Version {version} puts words of the seal at {} here.",
                        seal.times()
                    ),
                });
            }
        }
    }
    if added.is_empty() {
        return Ok(());
    }
    for seal in &added {
        log::record(db, ACTOR, "sealed a passage", Some(key), &seal.summary())?;
    }
    change_seals(db, key, |seals| {
        seals.append(&mut added);
        Ok(())
    })
}

/// Of a long seal, only the edges.
fn surroundings(span: &Range<u32>) -> Vec<Range<u32>> {
    let around = |from: u32, to: u32| from.saturating_sub(NEAR_MS)..to.saturating_add(NEAR_MS);
    if span.end - span.start <= 4 * NEAR_MS {
        vec![around(span.start, span.end)]
    } else {
        vec![around(span.start, span.start), around(span.end, span.end)]
    }
}

/// Each with its number in the transcript.
fn near<'a>(passages: &'a [Passage], around: &Range<u32>) -> Vec<(usize, &'a Word)> {
    let words = passages.iter().flat_map(|passage| &passage.words).enumerate();
    words.filter(|(_, word)| around.contains(&word.start_ms)).collect()
}

/// For each new word, whether it repeats or replaces an old one under the seal, or may be one that
/// was said there and that the old words lack.
fn successors(old: &[&Word], new: &[&Word], seal: &Range<u32>) -> Vec<bool> {
    let is_under = |span: Range<u32>| touches(span, std::slice::from_ref(seal));
    let sealed: Vec<bool> = old.iter().map(|word| is_under(word.start_ms..word.end_ms)).collect();
    let [was, now] =
        [old, new].map(|words| words.iter().map(|word| folded(&word.text)).collect::<Vec<_>>());
    let runs = was.windows(COPIED).zip(sealed.windows(COPIED));
    let runs: HashMap<_, _> = runs.filter(|(_, sealed)| sealed.contains(&true)).collect();
    let is_copy = |at: usize| {
        (at.saturating_sub(COPIED - 1)..=at).any(|from| {
            let copied = now.get(from..from + COPIED).and_then(|run| runs.get(run));
            copied.is_some_and(|sealed| sealed[at - from])
        })
    };

    let end = Hunk { old: old.len()..old.len(), new: new.len()..new.len() };
    let (mut verdicts, mut from) = (Vec::new(), 0);
    for hunk in hunks(&was, &now, |a, b| (a == b).into()).into_iter().chain([end]) {
        verdicts.extend_from_slice(&sealed[from..hunk.old.start]);
        let before = old[..hunk.old.start].last().map_or(0, |word| word.end_ms);
        let after = old.get(hunk.old.end).map_or(u32::MAX, |word| word.start_ms);
        let beside = &sealed[hunk.old.start.saturating_sub(1)..old.len().min(hunk.old.end + 1)];
        let stands_in = sealed[hunk.old.clone()].contains(&true)
            || hunk.new.len() > hunk.old.len()
                && (is_under(before..after) || beside.contains(&true));
        verdicts.extend(hunk.new.map(|at| stands_in || is_copy(at)));
        from = hunk.old.end;
    }
    // What was open and has not changed stays open, whichever copy of it was paired off.
    let open = old.iter().zip(&sealed).filter(|(_, sealed)| !**sealed);
    let open: HashSet<_> = open.map(|(word, _)| (&word.text, word.start_ms)).collect();
    let is_open = |word: &Word| open.contains(&(&word.text, word.start_ms));
    new.iter().zip(verdicts).map(|(word, verdict)| verdict && !is_open(word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    /// "Jons" is sealed, with a margin.
    fn standing_in(new: &str, start_ms: u32) -> String {
        let (old, new) = (spoken("it was old Jons who took it", 0), spoken(new, start_ms));
        let [old, new] = [&old, &new].map(|words| words.iter().collect::<Vec<_>>());
        let judged = new.iter().zip(successors(&old, &new, &(1150..1550)));
        judged.filter(|(_, is)| *is).map(|(word, _)| &*word.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_is_added_beside_a_sealed_word_is_sealed_although_the_seal_has_no_margin() {
        let old = spoken("it was Jons who took it", 0);
        let new = spoken("it was old Jons senior who took it all", 2_000);
        let [old, new] = [&old, &new].map(|words| words.iter().collect::<Vec<_>>());
        let verdicts = successors(&old, &new, &(old[2].start_ms..old[2].end_ms));
        assert_eq!(verdicts, [false, false, true, true, true, false, false, false, false]);
    }

    #[test]
    fn a_sealed_word_is_followed_and_its_neighbours_are_left() {
        assert_eq!(standing_in("It was old Jons who took it.", 800), "Jons");
        assert_eq!(standing_in("it was old Bert Jones who took it", 800), "Bert Jones");
        assert_eq!(standing_in("it was old Jons senior who took it", 0), "Jons senior");
        assert_eq!(standing_in("it was old Jons who took it old Jons who", 0), "Jons Jons");
        assert_eq!(standing_in("that was bold Jons who took it away", 0), "Jons");
    }
}
