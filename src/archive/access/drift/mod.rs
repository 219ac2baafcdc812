//! Keeping sealed words sealed when another version of the transcript puts them at other times.
//!
//! The two versions are compared once, whatever the number of seals. A stray is a word of the new
//! one that stands for sealed words and lies outside their seal.

mod cover;
mod pasted;
mod successors;

use std::ops::Range;

use anyhow::Result;
use foldhash::HashSet;
use rusqlite::Connection;

use super::hiding::{EVERYTHING, merged, touched};
use super::seals::change_seals;
use crate::archive::accounts::log;
use crate::archive::transcripts::OF_VERSION;
use crate::archive::{Passage, Recording, Seal};
use crate::files::random_hex;
use cover::{Cover, Said, last_day};

const ACTOR: &str = "the archive";

/// Seals the strays of `version`. It must run in the transaction that makes that version current,
/// and before it does.
pub(in crate::archive) fn seal_strays(db: &Connection, key: i64, version: i64) -> Result<()> {
    let Some(recording) = sealed(db, key)?.filter(|one| one.transcript != version) else {
        return Ok(());
    };
    // What the recogniser hears somewhere was said there.
    let is_heard =
        db.prepare_cached("SELECT 1 FROM machine_passes WHERE key = ?")?.exists([version])?;
    let earlier = (!is_heard).then(|| earlier_passages(db, &recording, &recording.sealed_ms()));
    let old = passages_of(db, recording.transcript)?;
    add_seals(db, &recording, version, &old, earlier.transpose()?.as_deref())
}

/// The same for the current version, when its seals were made on one that only `source` has.
pub(in crate::archive) fn seal_strays_from(
    db: &Connection,
    key: i64,
    source: (&Connection, i64),
) -> Result<()> {
    let Some(recording) = sealed(db, key)? else { return Ok(()) };
    let old = passages_of(source.0, source.1)?;
    add_seals(db, &recording, recording.transcript, &old, Some(&[]))
}

fn sealed(db: &Connection, key: i64) -> Result<Option<Recording>> {
    let sql = "SELECT * FROM recordings WHERE key = ? AND seals != '[]' AND transcript IS NOT NULL";
    db.prepare_cached(sql)?
        .query_and_then([key], Recording::with_nothing_hidden)?
        .next()
        .transpose()
}

fn passages_of(db: &Connection, version: i64) -> Result<Vec<Passage>> {
    let mut select = db.prepare_cached(&format!("SELECT * {OF_VERSION} ORDER BY place"))?;
    Ok(select.query_map([version], Passage::from_row)?.collect::<Result<_, _>>()?)
}

/// The passages that its versions have had at these times, but for those of the current one. Any
/// that a correction has replaced counts, since its times may have been guesses.
pub(in crate::archive) fn earlier_passages(
    db: &Connection,
    recording: &Recording,
    spans: &[Range<u32>],
) -> Result<Vec<Passage>> {
    let mut select = db.prepare_cached(
        "SELECT passages.* FROM passages JOIN transcripts ON transcripts.key = transcript
         WHERE recording = ?1 AND since <= ?2 AND (until <= ?2
            OR transcript != (SELECT coalesce(base, key) FROM transcripts WHERE key = ?2))
         ORDER BY transcript, place",
    )?;
    let (mut rows, spans) = (select.query([recording.key, recording.transcript])?, merged(spans));
    let mut passages = Vec::new();
    while let Some(row) = rows.next()? {
        let is_replaced = row.get::<_, Option<i64>>("until")?.is_some();
        if is_replaced || !touched(row.get("start_ms")?..row.get("end_ms")?, &spans).is_empty() {
            passages.push(Passage::from_row(row)?);
        }
    }
    Ok(passages)
}

fn add_seals(
    db: &Connection,
    recording: &Recording,
    version: i64,
    old: &[Passage],
    earlier: Option<&[Passage]>,
) -> Result<()> {
    let (new, mut added) = (passages_of(db, version)?, Vec::new());
    for (span_ms, source) in strays(recording, old, &new, earlier) {
        let note = format!("Version {version} puts words of the seal at {} here.", source.times());
        let seal = Seal { id: random_hex::<4>()?, span_ms, until: source.until, note };
        log::record(db, ACTOR, "sealed a passage", Some(recording.key), &seal.summary())?;
        added.push(seal);
    }
    if added.is_empty() {
        return Ok(());
    }
    change_seals(db, recording.key, |seals| {
        seals.append(&mut added);
        Ok(())
    })
}

/// The time of each run of strays, and the seal that it came from. With the `earlier` passages,
/// from which words may have been cut, they are also looked for far from their seals.
fn strays<'a>(
    recording: &'a Recording,
    old: &'a [Passage],
    new: &'a [Passage],
    earlier: Option<&'a [Passage]>,
) -> Vec<(Range<u32>, &'a Seal)> {
    let cover = Cover::of(recording);
    let [old, new] = [old, new].map(|passages| cover.said(passages, EVERYTHING));
    let hunks = successors::hunks(&old, &new);
    let mut sources = successors::sources(&old, &new, &hunks, &cover);
    if let Some(earlier) = earlier.filter(|_| hunks.iter().any(|hunk| !hunk.new.is_empty())) {
        let earlier = earlier.chunks(1).map(|one| cover.said(one, one[0].span_ms.clone()));
        let secrets = pasted::Secrets::new(earlier, &old, &new, recording.language());
        for hunk in &hunks {
            let (replaced, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            secrets.find(replaced, added, &mut sources[hunk.new.clone()]);
        }
    }
    // What was open and has not changed stays open, whichever copy of it was paired off.
    let open = old.iter().filter(|said| said.seal.is_none());
    let open: HashSet<_> = open.map(|said| (&said.word.text, said.word.start_ms)).collect();
    let judged = new.iter().zip(sources).map(|(&Said { word, seal }, source)| {
        // A seal that ends sooner is no cover for another's words.
        let is_stray =
            last_day(source) > last_day(seal) && !open.contains(&(&word.text, word.start_ms));
        Said { word, seal: source.filter(|_| is_stray) }
    });
    let judged: Vec<_> = judged.collect();
    let span = |run: &[Said<'a>]| {
        let start = run.iter().map(|said| said.word.start_ms).min()?;
        let ends =
            run.iter().map(|said| said.word.end_ms.max(said.word.start_ms.saturating_add(1)));
        Some((start..ends.max()?, run[0].seal?))
    };
    judged
        .chunk_by(|one, next| last_day(one.seal) == last_day(next.seal))
        .filter_map(span)
        .collect()
}

#[cfg(test)]
mod tests;
