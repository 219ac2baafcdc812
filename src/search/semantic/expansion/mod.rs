//! Document expansion: a passage is also found by the words that written texts on its subject use.

mod neighbours;

use std::collections::hash_map::Entry;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::params;

use crate::archive::Archive;
use crate::files::fingerprint;
use crate::search::Index;
use crate::search::index::editions::passage_tokens;
use crate::search::index::sidecar::{Listing, Sidecar};
use crate::search::query::Query;
use crate::search::rank::hints::Hint;
use crate::search::retrieve::reading::Reading;
use crate::text::passage_index::{PassageIndex, rarity};

/// What an added word counts for at most, where a spoken one counts about 1.
const WEIGHT: f32 = 0.3;
/// The passages with the most weight that are taken for each word, and that may become hits.
const MOST_PASSAGES: usize = 200;
const MOST_HITS: usize = 5;

impl Index {
    /// Expands from the texts of `library` whatever they have not expanded yet. Returns how many
    /// transcripts that was. `allowed` gives a text without its restricted sentences.
    pub fn expand(
        &self,
        archive: &Archive,
        library: &Archive,
        allowed: &dyn Fn(&str) -> String,
    ) -> Result<usize> {
        let shelves = library.shelves()?;
        ensure!(
            !shelves.is_empty(),
            "the text library is empty; add to it with `hearken texts add`"
        );
        let texts =
            fingerprint(&shelves.iter().map(|shelf| &shelf.fingerprint).collect::<Vec<_>>());
        let maker = format!("{texts}/{}", library.restricted_fingerprint()?);
        let (sidecar, editions) = (Sidecar::open_or_create(&self.folder)?, self.editions(archive)?);
        let editions =
            editions.only_in(|language| shelves.iter().any(|one| one.language == language));
        let waiting = editions.waiting(&sidecar, Listing::Expanded, &maker)?;
        let mut indexed = HashMap::default();
        for (digest, recording) in &waiting {
            let library: &PassageIndex = match indexed.entry(recording.language()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let language = recording.language();
                    place.insert(PassageIndex::temporary(language, |take| {
                        library.each_text_in(language, allowed, take)
                    })?)
                }
            };
            let passages = passage_tokens(archive, recording)?;
            // A passage alone is too short to tell its subject.
            let around = |at: usize| &passages[at.saturating_sub(1)..passages.len().min(at + 2)];
            let added = (0..passages.len())
                .into_par_iter()
                .map(|at| library.missing_terms(around(at), recording.dates));
            let added: Vec<_> = added.collect::<Result<_>>()?;
            sidecar.write(|db| {
                let document = db
                    .prepare_cached("REPLACE INTO expanded VALUES (NULL, ?, ?)")?
                    .insert(params![digest, maker])?;
                let mut insert = db.prepare_cached("INSERT INTO expansions VALUES (?, ?, ?, ?)")?;
                for (passage, terms) in (0_u32..).zip(&added) {
                    for (term, weight) in terms {
                        insert.execute(params![term, document, passage, weight])?;
                    }
                }
                Ok(())
            })?;
        }
        self.sweep(archive)?;
        Ok(waiting.len())
    }

    /// Forgets them all if they were made before the last change to what is restricted.
    pub fn retire_expansions(&self, archive: &Archive) -> Result<()> {
        // A damaged file gives no hits, and must not stand in the way of a seal.
        let makers = self.expansions.read(|sidecar| {
            let mut select = sidecar.db.prepare("SELECT DISTINCT maker FROM expanded")?;
            Ok(select.query_map([], |row| row.get(0))?.collect::<Result<Vec<String>, _>>()?)
        });
        for maker in makers.unwrap_or_default() {
            if !maker.ends_with(&format!("/{}", archive.restricted_fingerprint()?)) {
                return self.forget_expansions();
            }
        }
        Ok(())
    }

    pub fn forget_expansions(&self) -> Result<()> {
        let sidecar = Sidecar::open(&self.folder)?;
        sidecar.map_or(Ok(()), |sidecar| sidecar.keep_only(Listing::Expanded, "", |_| false))
    }

    pub(in crate::search) fn expansion_hints(
        &self,
        view: &Reading,
        query: &Query,
    ) -> Result<Vec<Hint>> {
        self.expansions.read(|sidecar| sidecar.expansion_hints(view, query))
    }
}

impl Sidecar {
    fn expansion_hints(&self, view: &Reading, query: &Query) -> Result<Vec<Hint>> {
        let mut select = self.db.prepare_cached(
            "SELECT digest, passage, weight FROM expansions JOIN expanded ON key = document
             WHERE term = ? ORDER BY weight DESC",
        )?;
        let (mut numbers, mut hints) = (None, Vec::new());
        for token in &query.loose {
            let Some(term) = view.language.term(token) else { continue };
            let (mut rows, mut found) = (select.query([&term])?, Vec::new());
            while found.len() < MOST_PASSAGES
                && let Some(row) = rows.next()?
            {
                let numbers: &HashMap<&str, u32> = numbers.get_or_insert_with(|| {
                    view.documents().map(|(number, one)| (&*one.digest, number)).collect()
                });
                if let Some(&document) = numbers.get(row.get_ref(0)?.as_str()?) {
                    found.push((document, row.get(1)?, row.get::<_, f32>(2)?));
                }
            }
            if !found.is_empty() {
                let rarity = rarity(view.count(view.fields.said.terms, &term)?, view.passages);
                hints.extend(found.into_iter().enumerate().map(
                    |(place, (document, passage, weight))| Hint {
                        document,
                        passage,
                        bonus: WEIGHT * weight * rarity,
                        makes_hit: place < MOST_HITS && query.is_loose(),
                        added: Some(token.clone()),
                    },
                ));
            }
        }
        Ok(hints)
    }
}
