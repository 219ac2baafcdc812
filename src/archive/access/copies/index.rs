//! Storing fingerprints, and finding what one shares with the others. The work depends on its length alone.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, params};

use super::marks::{Hashed, Kind, Mark};
use super::overlap::{Fingerprint, Overlap};
use super::piece::{Piece, widened};
use super::{align, marks};

/// A recording is looked up a minute at a time.
const BATCH_MS: u32 = 60_000;
/// The most rows that are read for a hash.
const MOST_ROWS: usize = 64;
/// The most seeds that are extended for a batch, and the most of them that may come to nothing.
const MOST_SEEDS: usize = 256;
const MOST_FAILURES: usize = 48;
/// Hits vote together if they are this near in time, and in the difference between their two times.
const VOTING_MS: u32 = 15_000;
const VOTING_OFFSET_MS: i64 = 1_000;
/// A recording with so many overlaps gains only copies: its jingle may be in every programme.
const MOST_OVERLAPS: u32 = 256;

fn column(kind: Kind) -> &'static str {
    match kind {
        Kind::Sound => "peaks",
        Kind::Words => "words",
    }
}

pub fn key_of(db: &Connection, sound_hash: &str) -> Result<Option<i64>> {
    let mut select = db.prepare_cached("SELECT key FROM fingerprints WHERE sound_hash = ?")?;
    Ok(select.query_row([sound_hash], |row| row.get(0)).optional()?)
}

pub fn key_for(db: &Connection, sound_hash: &str) -> Result<i64> {
    let insert = || db.prepare_cached("INSERT INTO fingerprints (sound_hash) VALUES (?)");
    Ok(key_of(db, sound_hash)?.map_or_else(|| insert()?.insert([sound_hash]), Ok)?)
}

pub fn load(db: &Connection, key: i64, kind: Kind) -> Result<Option<Vec<Mark>>> {
    let sql = format!("SELECT {} FROM fingerprints WHERE key = ?", column(kind));
    let bytes = db.prepare_cached(&sql)?.query_row([key], |row| row.get::<_, Option<Vec<u8>>>(0));
    Ok(bytes.optional()?.flatten().as_deref().map(marks::from_bytes))
}

pub fn store(db: &Connection, key: i64, kind: Kind, new: &[Mark]) -> Result<()> {
    let old = load(db, key, kind)?.unwrap_or_default();
    for (marks, sql) in [
        (&*old, "DELETE FROM fingerprint_hashes WHERE (hash, fingerprint, ms) = (?, ?, ?)"),
        (new, "INSERT OR IGNORE INTO fingerprint_hashes VALUES (?, ?, ?)"),
    ] {
        let (mut change, mut hashed) = (db.prepare_cached(sql)?, marks::to_store(kind, marks));
        hashed.sort_unstable();
        hashed.into_iter().try_for_each(|(hash, ms)| change.execute((hash, key, ms)).map(drop))?;
    }
    let sql = format!("UPDATE fingerprints SET {} = ? WHERE key = ?", column(kind));
    db.prepare_cached(&sql)?.execute(params![marks::to_bytes(new), key])?;
    Ok(())
}

/// The pieces that a recording shares with each other fingerprint.
pub type Matches = BTreeMap<i64, Vec<Piece>>;

pub fn look_up(db: &Connection, key: i64, kind: Kind, own: &[Mark]) -> Result<Matches> {
    let mut matches = Matches::new();
    let hashed = marks::to_look_up(kind, own);
    for batch in hashed.chunk_by(|one, next| one.1 / BATCH_MS == next.1 / BATCH_MS) {
        let (mut extended, mut failures) = (0, 0);
        for (other, seed) in seeds(db, key, batch)? {
            if matches.get(&other).is_some_and(|pieces| is_known(pieces, seed)) {
                continue;
            }
            let theirs = load(db, other, kind)?.unwrap_or_default();
            match align::extend(kind, [own, &theirs], seed) {
                Some(piece) => matches.entry(other).or_default().push(piece),
                None => failures += 1,
            }
            extended += 1;
            if extended == MOST_SEEDS || failures == MOST_FAILURES {
                break;
            }
        }
    }
    Ok(matches)
}

/// The two times need not be in one piece, or a loop would match at each of its turns.
fn is_known(pieces: &[Piece], (here, there): (u32, u32)) -> bool {
    pieces.iter().any(|piece| widened(&piece.here(), 1).contains(&here))
        && pieces.iter().any(|piece| widened(&piece.there(), 100).contains(&there))
}

/// Other fingerprints, each with a time here and one there that may correspond, the likeliest first.
fn seeds(db: &Connection, key: i64, batch: &[Hashed]) -> Result<Vec<(i64, (u32, u32))>> {
    let mut select = db.prepare_cached(&format!(
        "SELECT fingerprint, ms FROM fingerprint_hashes WHERE hash = ? AND fingerprint != ? LIMIT {MOST_ROWS}"
    ))?;
    let mut sorted = batch.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    let mut votes = HashMap::<_, (usize, (u32, u32))>::default();
    for (hash, here) in sorted {
        let rows = select.query_map([hash, key], |row| row.try_into())?;
        let rows: Vec<(i64, u32)> = rows.collect::<Result<_, _>>()?;
        for &(other, there) in &rows {
            let offset = (i64::from(there) - i64::from(here)).div_euclid(VOTING_OFFSET_MS);
            let vote = votes.entry((other, here / VOTING_MS, offset)).or_insert((0, (here, there)));
            // A rare hash says a little more than a common one, and two of any say more than one.
            vote.0 += MOST_ROWS + MOST_ROWS / rows.len();
        }
    }
    let mut seeds: Vec<_> =
        votes.into_iter().map(|(at, (votes, seed))| (votes, at.0, seed)).collect();
    seeds.sort_unstable_by(|one, other| other.cmp(one));
    Ok(seeds.into_iter().map(|(_, other, seed)| (other, seed)).collect())
}

fn fingerprint(db: &Connection, key: i64) -> Result<Fingerprint> {
    let peaks = load(db, key, Kind::Sound)?.unwrap_or_default();
    Ok(Fingerprint { peaks, words: load(db, key, Kind::Words)? })
}

/// The fingerprints with which it has an overlap.
pub fn overlapping(db: &Connection, key: i64) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT target FROM overlaps WHERE source = ?")?;
    Ok(select.query_map([key], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

pub fn overlap(db: &Connection, pair: [i64; 2]) -> Result<Option<Overlap>> {
    let mut select =
        db.prepare_cached("SELECT shared FROM overlaps WHERE source = ? AND target = ?")?;
    let stored: Option<String> = select.query_row(pair, |row| row.get(0)).optional()?;
    Ok(stored.as_deref().map(serde_json::from_str).transpose()?)
}

/// Adds what was found to its overlaps, and judges them all again.
pub fn link(db: &Connection, key: i64, mut matches: Matches) -> Result<()> {
    for other in overlapping(db, key)? {
        matches.entry(other).or_default();
    }
    let own = fingerprint(db, key)?;
    let mut crowded = db.prepare_cached(&format!(
        "SELECT 1 FROM overlaps WHERE source = ? LIMIT 1 OFFSET {MOST_OVERLAPS}"
    ))?;
    let mut save = db.prepare_cached(
        "INSERT INTO overlaps (source, target, shared) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET shared = ?3",
    )?;
    for (other, found) in matches {
        let known = overlap(db, [key, other])?;
        let is_wanted = known.is_some() || !crowded.exists([other])?;
        let shared = known.unwrap_or_default().with(found, [&own, &fingerprint(db, other)?]);
        if is_wanted || shared.is_copy {
            save.execute((key, other, serde_json::to_string(&shared)?))?;
            save.execute((other, key, serde_json::to_string(&shared.reversed())?))?;
        }
    }
    db.execute("INSERT INTO to_spread VALUES (?)", [key])?;
    Ok(())
}

/// For a fingerprint that may have been taken of other sound than its hash says.
pub fn discard(db: &Connection, key: i64) -> Result<()> {
    for other in overlapping(db, key)? {
        let both = "DELETE FROM overlaps WHERE (source, target) IN (VALUES (?1, ?2), (?2, ?1))";
        db.execute(both, [key, other])?;
    }
    store(db, key, Kind::Sound, &[])
}
