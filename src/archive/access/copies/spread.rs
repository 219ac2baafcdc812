//! Passing restrictions and seals on to copies, in the transaction that makes them.
//!
//! Only what people decided about a recording passes on, and not what it got from another. So
//! nothing comes back to its source, and a compilation does not tie its other contents together.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::index::{overlap, overlapping};
use super::overlap::{Overlap, with_margin};
use super::piece::common;
use crate::archive::access::seals::change_seals;
use crate::archive::access::{holds, seals};
use crate::archive::accounts::log;
use crate::archive::{Access, Hold, Seal};
use crate::files::random_hex;

pub const ACTOR: &str = "the archive";
/// How the causes of holds, and the IDs of seals, begin when they come from another recording.
pub const CAUSE: &str = "copy ";
const CARRIED: &str = "copy-";

/// What is promised about a recording, whether it is in the archive or was removed.
pub struct Source {
    pub id: String,
    /// None once it is removed.
    file_name: Option<String>,
    /// Who may have it at most, and the word for that.
    limit: Option<(Access, String)>,
    seals: Vec<Seal>,
}

/// A finished recording.
pub struct Target {
    pub key: i64,
    /// Its access, or the restriction under which it would be published.
    promise: Access,
    pub holds: Vec<Hold>,
    seals: Vec<Seal>,
    duration_ms: u32,
}

/// What has passed from a source to a target. It does not pass again, so what staff lift stays lifted.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Imposed {
    /// The name of the source's narrowest access since it was last open.
    limit: Option<String>,
    /// By the ID of each of the source's seals, the spans that it has been given in the target.
    seals: BTreeMap<String, Vec<Range<u32>>>,
    held: bool,
}

/// What is due to a target: the reason to hold it, and its new seals.
type Due = (Option<String>, Vec<Seal>);

fn limit_of(access: Access) -> Option<(Access, String)> {
    let word = if access == Access::Readers { "for readers only".into() } else { access.name() };
    access.is_restriction().then_some((access, word))
}

fn own_seals(stored: &str) -> Result<Vec<Seal>> {
    Ok(seals::from_column(stored)?.into_iter().filter(|seal| !is_carried(seal)).collect())
}

pub fn is_carried(seal: &Seal) -> bool {
    seal.id.starts_with(CARRIED)
}

impl Source {
    pub fn load(db: &Connection, fingerprint: i64) -> Result<Option<Self>> {
        let mut select = db.prepare_cached(
            "SELECT id, file_name, coalesce(once_published, access), holds, seals FROM recordings
             WHERE sound_hash = (SELECT sound_hash FROM fingerprints WHERE key = ?1)
             UNION ALL SELECT id, NULL, 'private', '[]', seals FROM removed
             WHERE sound_hash = (SELECT sound_hash FROM fingerprints WHERE key = ?1)",
        )?;
        let found: Option<(String, Option<String>, Access, String, String)> =
            select.query_row([fingerprint], |row| row.try_into()).optional()?;
        let Some((id, file_name, promise, holds, seals)) = found else { return Ok(None) };
        let holds: Vec<Hold> = serde_json::from_str(&holds)?;
        let limit = if file_name.is_none() {
            Some((Access::Private, "removed".into()))
        } else if promise != Access::Private && holds.iter().any(|h| !h.cause.starts_with(CAUSE)) {
            Some((Access::Private, "held".into()))
        } else {
            limit_of(promise)
        };
        Ok(Some(Self { id, file_name, limit, seals: own_seals(&seals)? }))
    }

    /// As it was with this access and these stored seals.
    pub fn formerly(self, access: Access, seals: &str) -> Result<Self> {
        Ok(Self { limit: limit_of(access), seals: own_seals(seals)?, ..self })
    }

    fn name(&self) -> String {
        format!("{} ({})", self.file_name.as_deref().unwrap_or("a recording"), self.id)
    }

    fn reason(&self, state: &str) -> String {
        format!("it is a copy, in whole or in part, of {}, which is {state}", self.name())
    }
}

impl Target {
    pub fn load(db: &Connection, fingerprint: i64) -> Result<Option<Self>> {
        let mut select = db.prepare_cached(
            "SELECT key, coalesce(once_published, access), holds, seals, duration_ms FROM recordings
             WHERE sound_hash = (SELECT sound_hash FROM fingerprints WHERE key = ?) AND transcript IS NOT NULL",
        )?;
        let found: Option<(i64, Access, String, String, u32)> =
            select.query_row([fingerprint], |row| row.try_into()).optional()?;
        let read = |(key, promise, holds, seals, duration_ms): (_, _, String, String, _)| {
            let (holds, seals) = (serde_json::from_str(&holds)?, seals::from_column(&seals)?);
            Ok(Self { key, promise, holds, seals, duration_ms })
        };
        found.map(read).transpose()
    }

    /// Whether a restriction of its own already allows nothing that `limit` forbids.
    fn keeps(&self, limit: Access) -> bool {
        self.promise.is_restriction() && self.promise.narrowest(limit) == self.promise
    }
}

fn contains(outer: &Range<u32>, inner: &Range<u32>) -> bool {
    common(outer, inner) == *inner
}

impl Imposed {
    pub fn load(db: &Connection, pair: [i64; 2]) -> Result<Self> {
        let sql = "SELECT imposed FROM overlaps WHERE source = ? AND target = ?";
        let stored: String = db.prepare_cached(sql)?.query_row(pair, |row| row.get(0))?;
        Ok(serde_json::from_str(&stored)?)
    }

    pub fn save(&self, db: &Connection, [source, target]: [i64; 2]) -> Result<()> {
        let sql =
            "UPDATE overlaps SET imposed = ?1 WHERE source = ?2 AND target = ?3 AND imposed != ?1";
        db.prepare_cached(sql)?.execute((serde_json::to_string(self)?, source, target))?;
        Ok(())
    }

    /// Gives what has not passed yet, and counts it as passed.
    fn advance(&mut self, source: &Source, shared: &Overlap, target: &Target) -> Result<Due> {
        let seals = self.carry_seals(source, shared, target)?;
        let limit = source.limit.as_ref().filter(|_| shared.is_copy);
        let before = self.limit.as_deref().and_then(Access::from_catalogue);
        let now = limit.map(|&(limit, _)| before.map_or(limit, |before| before.narrowest(limit)));
        self.limit = now.map(Access::name);

        let is_sealed = !seals.is_empty() || shared.is_copy && !source.seals.is_empty();
        let reason = match limit {
            Some((limit, state)) if now != before && !target.keeps(*limit) => {
                Some(source.reason(state))
            }
            _ if !is_sealed || self.held || target.keeps(Access::Private) => None,
            _ if shared.is_copy => Some(source.reason("partly sealed")),
            _ => Some(format!("it has a passage that is sealed in {}", source.name())),
        };
        self.held |= reason.is_some() || is_sealed;
        Ok((reason, seals))
    }

    /// Counts as passed what a source had at the upgrade. Gives the reason for a hold, the first time.
    pub fn excuse(
        &mut self,
        older: &Source,
        shared: &Overlap,
        to: &Target,
    ) -> Result<Option<String>> {
        let mut then = Self { seals: self.seals.clone(), ..Self::default() };
        let (reason, _) = then.advance(older, shared, to)?;
        self.seals = then.seals;
        let reason = reason.filter(|_| !self.held);
        if !self.held {
            (self.limit, self.held) = (self.limit.take().or(then.limit), then.held);
        }
        Ok(reason)
    }

    fn carry_seals(&mut self, source: &Source, shared: &Overlap, to: &Target) -> Result<Vec<Seal>> {
        let (place, whole, mut carried) = (shared.seal_placer(), 0..to.duration_ms, Vec::new());
        for seal in &source.seals {
            let lasts = |own: &&Seal| {
                own.until.is_none() || seal.until.is_some() && own.until >= seal.until
            };
            for span in place(&seal.span_ms).iter().map(|span| common(span, &whole)) {
                let given = self.seals.entry(seal.id.clone()).or_default();
                let own = to.seals.iter().filter(|own| !is_carried(own)).filter(lasts);
                let mut covers = own.map(|own| &own.span_ms).chain(&*given);
                if span.is_empty() || covers.any(|cover| contains(cover, &span)) {
                    continue;
                }
                let span_ms = common(&with_margin(&span), &whole);
                given.push(span_ms.clone());
                carried.push(Seal {
                    id: format!("{CARRIED}{}", random_hex::<4>()?),
                    span_ms,
                    until: seal.until,
                    note: format!("Recording {} has this sealed, at {}.", source.id, seal.times()),
                });
            }
        }
        Ok(carried)
    }
}

/// Brings the copies of all that a transaction has changed into line. It must run before the commit.
pub fn spread(db: &Connection) -> Result<()> {
    let mut next = db.prepare_cached("SELECT fingerprint FROM to_spread LIMIT 1")?;
    while let Some(key) = next.query_row([], |row| row.get(0)).optional()? {
        db.prepare_cached("DELETE FROM to_spread WHERE fingerprint = ?")?.execute([key])?;
        for other in overlapping(db, key)? {
            impose(db, [key, other])?;
            impose(db, [other, key])?;
        }
    }
    Ok(())
}

fn impose(db: &Connection, pair @ [from, to]: [i64; 2]) -> Result<()> {
    let (Some(source), Some(mut target)) = (Source::load(db, from)?, Target::load(db, to)?) else {
        return Ok(());
    };
    if source.file_name.is_none() {
        forget_name(db, &source, &mut target)?;
    }
    let (mut imposed, shared) = (Imposed::load(db, pair)?, overlap(db, pair)?.unwrap_or_default());
    // A recording is not held for a seal in a copy that was held for its own.
    imposed.held |= !target.seals.iter().all(is_carried) && Imposed::load(db, [to, from])?.held;
    let (reason, seals) = imposed.advance(&source, &shared, &target)?;
    imposed.save(db, pair)?;
    for seal in &seals {
        log::record(db, ACTOR, "sealed a passage", Some(target.key), &seal.summary())?;
    }
    if !seals.is_empty() {
        change_seals(db, target.key, |all| {
            all.extend(seals);
            Ok(())
        })?;
    }
    if let Some(reason) = reason.filter(|new| target.holds.iter().all(|old| old.reason != *new)) {
        // A cause of its own, since a restriction that is made anew holds what staff once released.
        let cause = format!("{} {}", cause_of(&source.id), random_hex::<4>()?);
        holds::place(db, ACTOR, target.key, &Hold::new(cause, reason))?;
    }
    Ok(())
}

/// How the causes of the holds that come from a recording begin.
pub fn cause_of(id: &str) -> String {
    format!("{CAUSE}{id}")
}

/// A removal leaves the recording's file name in no reason.
fn forget_name(db: &Connection, removed: &Source, target: &mut Target) -> Result<()> {
    let (cause, reason) = (cause_of(&removed.id), removed.reason("removed"));
    for hold in target.holds.iter_mut().filter(|hold| hold.cause.starts_with(&cause)) {
        hold.reason.clone_from(&reason);
    }
    db.prepare_cached("UPDATE recordings SET holds = ?1 WHERE key = ?2 AND holds != ?1")?
        .execute((serde_json::to_string(&target.holds)?, target.key))?;
    db.prepare_cached(
        "UPDATE OR REPLACE notices SET text = ?1 WHERE recording = ?2 AND instr(text, ?3)",
    )?
    .execute((&reason, target.key, format!("({})", removed.id)))?;
    db.prepare_cached(
        "UPDATE log SET detail = ?1
         WHERE recording = (SELECT id FROM recordings WHERE key = ?2) AND instr(detail, ?3)",
    )?
    .execute((reason, target.key, format!("({})", removed.id)))?;
    Ok(())
}
