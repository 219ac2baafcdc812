//! Giving each passage its vector. This is slower than indexing, so it follows behind.

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::params;

use super::{Embedder, LANGUAGE, Purpose, Ready, Vector, WIDTH, signs};
use crate::archive::{Archive, Recording, Viewer};
use crate::files::{fingerprint, open_lock};
use crate::nn::Preparation;
use crate::search::Index;
use crate::search::index::editions::passage_tokens;
use crate::search::index::sidecar::{Listing, Sidecar};
use crate::text::is_slur;

/// Passages that go through the model together, and that are read before any are.
const BATCH: usize = 6;
const ROUND: usize = 240;
/// A shorter passage is a little like everything.
const FEWEST_TOKENS: usize = 8;

pub enum Embedding {
    Model(Preparation),
    Reached { done: usize, total: usize },
}

struct Waiting<'a> {
    digest: &'a str,
    recording: &'a Recording,
    /// Each passage's hash and tokens.
    passages: Vec<(String, Vec<String>)>,
}

impl Index {
    /// Embeds what is not yet embedded, fetching the model if need be. It can be stopped at any point.
    /// Returns `false` if another process is doing so.
    pub fn embed(&self, archive: &Archive, report: &mut dyn FnMut(Embedding)) -> Result<bool> {
        let Some(meaning) = &self.meaning else { return Ok(true) };
        if archive.recordings(Viewer::Staff, 0..1)?.is_empty() {
            return Ok(true);
        }
        if meaning.ready()?.is_none() {
            meaning.source.load::<Embedder>(&mut |step| report(Embedding::Model(step)))?;
            Sidecar::open_or_create(&self.folder)?;
        }
        let Some(Ready { embedder, .. }) = meaning.ready()? else { return Ok(true) };
        let embed = |texts: &[&[String]]| embedder.embed(Purpose::Passage, texts);
        self.embed_with(archive, embedder.maker(), &embed, report)
    }

    /// As [`Self::embed`], with any source of vectors.
    pub fn embed_with(
        &self,
        archive: &Archive,
        maker: &str,
        embed: &(dyn Fn(&[&[String]]) -> Vec<Vector> + Sync),
        report: &mut dyn FnMut(Embedding),
    ) -> Result<bool> {
        // Whoever is at it already may be for hours.
        let alone = open_lock(&self.folder.join("embedding.lock"))?;
        if alone.try_lock().is_err() {
            return Ok(false);
        }
        let (sidecar, revision) = (Sidecar::open_or_create(&self.folder)?, archive.revision()?);
        let run = format!("{maker} {}", self.commit()?.lineage);
        let reached = sidecar.reached(&run)?;
        let editions = reached
            .map_or_else(|| self.editions(archive), |since| self.editions_since(archive, since))?;
        let editions = editions.only_in(|language| language == LANGUAGE);
        let waiting = editions.waiting(&sidecar, Listing::Embedded, maker)?;
        let (mut round, mut passages) = (Vec::new(), 0);
        for (done, &(digest, recording)) in (1..).zip(&waiting) {
            let hashed = |tokens: Vec<String>| (fingerprint(&tokens), tokens);
            let tokens = passage_tokens(archive, recording)?;
            passages += tokens.len();
            round.push(Waiting {
                digest,
                recording,
                passages: tokens.into_iter().map(hashed).collect(),
            });
            if passages >= ROUND || done == waiting.len() {
                store(&sidecar, maker, &round, &vectors(&sidecar, maker, &round, embed)?)?;
                (round, passages) = (Vec::new(), 0);
                report(Embedding::Reached { done, total: waiting.len() });
            }
        }
        let meanwhile = archive.changed_since(Viewer::Staff, revision)?;
        let was_any_removed = archive.has_removed_any(&meanwhile.keys)?;
        if reached.is_none() || was_any_removed {
            self.sweep(archive)?;
        } else {
            editions.sweep_own(&sidecar, Listing::Embedded)?;
        }
        sidecar.reach(&run, revision).map(|()| true)
    }
}

/// By the hash of their text. Those of a recording's other editions are used again.
fn vectors(
    sidecar: &Sidecar,
    maker: &str,
    round: &[Waiting],
    embed: &(dyn Fn(&[&[String]]) -> Vec<Vector> + Sync),
) -> Result<HashMap<String, Vector>> {
    let mut select = sidecar.db.prepare_cached(
        "SELECT text_hash, vector FROM embedded JOIN vectors ON document = key WHERE recording = ? AND maker = ?",
    )?;
    let mut known = HashMap::default();
    for Waiting { recording, .. } in round {
        for row in select
            .query_map([&recording.id, maker], |row| <(String, [u8; WIDTH])>::try_from(row))?
        {
            let (hash, vector) = row?;
            known.insert(hash, vector.map(u8::cast_signed));
        }
    }
    let passages = round.iter().flat_map(|one| &one.passages);
    // A passage in another language is like nothing.
    let is_guest = |tokens: &[String]| LANGUAGE.or_that_of(&tokens.join(" ")) != LANGUAGE;
    let guests = passages.clone().filter(|(_, tokens)| is_guest(tokens));
    known.extend(guests.map(|(hash, _)| (hash.clone(), [0; WIDTH])));
    let (hashes, texts): (Vec<_>, Vec<_>) = (passages
        .filter(|(hash, _)| !known.contains_key(hash)))
    .map(|(hash, tokens)| (hash.clone(), tokens.as_slice()))
    .unzip();
    let made: Vec<Vector> = texts.par_chunks(BATCH).flat_map_iter(embed).collect();
    known.extend(hashes.into_iter().zip(made));
    Ok(known)
}

fn store(
    sidecar: &Sidecar,
    maker: &str,
    round: &[Waiting],
    vectors: &HashMap<String, Vector>,
) -> Result<()> {
    sidecar.write(|db| {
        for Waiting { digest, recording, passages } in round {
            let all: Vec<_> = passages.iter().map(|(hash, _)| signs(&vectors[hash])).collect();
            let document =
                db.prepare_cached("REPLACE INTO embedded VALUES (NULL, ?, ?, ?, ?)")?.insert(
                    params![digest, recording.id, maker, bytemuck::cast_slice::<_, u8>(&all)],
                )?;
            let mut insert = db.prepare_cached("INSERT INTO vectors VALUES (?, ?, ?, ?, ?)")?;
            for (number, (hash, tokens)) in (0_u32..).zip(passages) {
                let may_be_hit =
                    tokens.len() >= FEWEST_TOKENS && !tokens.iter().any(|token| is_slur(token));
                insert.execute(params![
                    document,
                    number,
                    hash,
                    may_be_hit,
                    vectors[hash].map(i8::cast_unsigned)
                ])?;
            }
        }
        Ok(())
    })
}
