//! Which passages mean what was asked, whatever their words?
//!
//! Each passage has a vector. The signs of all of them are compared with the query's, and only the
//! nearest, with the best passages by words, are then read in full.

mod embedding;
mod model;
mod pieces;

use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, RwLock};
use std::time::SystemTime;

use anyhow::Result;
use foldhash::HashMap;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rusqlite::OptionalExtension;

use crate::nn::{ModelSource, vector};
use crate::search::index::sidecar::{Reader, Sidecar};
use crate::search::index::view::View;
use crate::search::query::Query;
use crate::search::rank::hints::Hint;
use crate::text::{Language, is_slur};
pub use embedding::Embedding;
pub use model::{Embedder, Purpose, Vector, WIDTH, cosine};

/// The only one that the model knows.
const LANGUAGE: Language = Language::ENGLISH;
/// So many passages are read in full for their signs, and so many for their words.
const NEAREST: usize = 100;
pub const BEST_BY_WORDS: usize = 100;
/// Unrelated texts are about this alike.
const UNRELATED: f32 = 0.1;
/// A passage this like the query is a hit, if it is among the nearest few. The more passages there
/// are, the closer one comes by chance.
const CLOSE: f32 = 0.36;
const CLOSER_PER_TENFOLD: f32 = 0.012;
const MOST_HITS: usize = 10;
/// What likeness counts for beside BM25, for each word of the query up to a number.
const WEIGHT_PER_WORD: f32 = 27.0;
const MOST_WORDS_WEIGHED: usize = 4;

type Signs = [u64; WIDTH / 64];

fn signs(vector: &Vector) -> Signs {
    let word =
        |values: &[i8]| values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0));
    std::array::from_fn(|at| word(&vector[at * 64..][..64]))
}

/// What has been read of the sidecar: for each digest, its row and its passages' signs.
#[derive(Default)]
struct Loaded {
    documents: HashMap<String, (i64, Vec<Signs>)>,
    last_key: i64,
    born: Option<SystemTime>,
}

pub struct Meaning {
    source: ModelSource,
    archive: PathBuf,
    ready: OnceLock<Ready>,
}

pub struct Ready {
    embedder: Embedder,
    sidecar: Reader,
    loaded: RwLock<Loaded>,
    /// Its own, so that a search never queues behind an ingest.
    pub threads: ThreadPool,
}

/// A query's vector, and the documents and numbers of the passages whose signs are most like its own.
pub struct Nearest {
    sought: Vector,
    places: Vec<(u32, u32)>,
}

impl Meaning {
    pub fn new(source: ModelSource, archive: &Path) -> Self {
        Self { source, archive: archive.into(), ready: OnceLock::new() }
    }

    /// A search never waits for a download: until there is a model and vectors, it goes by words.
    fn ready(&self) -> Result<Option<&Ready>> {
        if self.ready.get().is_none()
            && let sidecar = Reader::new(&self.archive)
            && sidecar.exists()
            && let Some(embedder) = self.source.ready()?
        {
            let threads = ThreadPoolBuilder::new().build()?;
            self.ready.get_or_init(|| Ready {
                embedder,
                sidecar,
                loaded: RwLock::default(),
                threads,
            });
        }
        Ok(self.ready.get())
    }

    /// Quoted phrases mean only themselves, and nothing is offered for a slur.
    pub fn for_query(&self, query: &Query) -> Result<Option<&Ready>> {
        let has_meaning = query.language == LANGUAGE
            && !query.loose.is_empty()
            && !query.loose.iter().any(|word| is_slur(word));
        if has_meaning { self.ready() } else { Ok(None) }
    }
}

impl Ready {
    pub fn nearest(&self, view: &View, words: &[String]) -> Result<Nearest> {
        self.sidecar.read(|sidecar| self.load_more(sidecar))?;
        let sought = self.embedder.embed(Purpose::Query, &[words])[0];
        let places = self.loaded.read().expect("no search panicked").nearest(view, &signs(&sought));
        Ok(Nearest { sought, places })
    }

    /// Weighs the nearest passages, and those that have ranked best `by_words`.
    pub fn hints(
        &self,
        view: &View,
        query: &Query,
        nearest: Nearest,
        by_words: impl Iterator<Item = (u32, u32)>,
    ) -> Result<Vec<Hint>> {
        let Nearest { sought, mut places } = nearest;
        places.extend(by_words);
        let places = self.loaded.read().expect("no search panicked").with_rows(view, places);

        let mut scored = self.sidecar.read(|sidecar| {
            let _one_read = sidecar.db.unchecked_transaction()?;
            let sql = "SELECT vector, may_be_hit FROM vectors WHERE document = ? AND passage = ?";
            let (mut select, mut scored) = (sidecar.db.prepare_cached(sql)?, Vec::new());
            for (key, document, passage) in places {
                let row =
                    select.query_row((key, passage), |row| <([u8; WIDTH], bool)>::try_from(row));
                if let Some((vector, may_be_hit)) = row.optional()? {
                    let likeness = cosine(&sought, &vector.map(u8::cast_signed));
                    scored.push((likeness, document, passage, may_be_hit));
                }
            }
            Ok(scored)
        })?;
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let close = CLOSE + CLOSER_PER_TENFOLD * (view.passages as f32).log10();
        let weight = WEIGHT_PER_WORD
            * query
                .loose
                .iter()
                .filter(|word| !LANGUAGE.is_stop_word(word))
                .count()
                .min(MOST_WORDS_WEIGHED) as f32;
        let hint =
            |(place, (likeness, document, passage, may_be_hit)): (usize, (f32, _, _, bool))| Hint {
                document,
                passage,
                bonus: weight * (likeness - UNRELATED).max(0.0),
                makes_hit: may_be_hit && likeness >= close && place < MOST_HITS && query.is_loose(),
                added: None,
            };
        Ok(scored.into_iter().enumerate().map(hint).collect())
    }

    fn load_more(&self, sidecar: &Sidecar) -> Result<()> {
        if self.loaded.read().expect("no search panicked").born != sidecar.born {
            *self.loaded.write().expect("no search panicked") =
                Loaded { born: sidecar.born, ..Loaded::default() };
        }
        let last_key = self.loaded.read().expect("no search panicked").last_key;
        let sql =
            "SELECT key, digest, signs FROM embedded WHERE key > ? AND +maker = ? ORDER BY key";
        let mut select = sidecar.db.prepare_cached(sql)?;
        let mut rows = select.query((last_key, self.embedder.maker()))?;
        while let Some(row) = rows.next()? {
            let signs = bytemuck::pod_collect_to_vec(row.get_ref(2)?.as_blob()?);
            let (key, mut loaded) = (row.get(0)?, self.loaded.write().expect("no search panicked"));
            loaded.documents.insert(row.get(1)?, (key, signs));
            loaded.last_key = key;
        }
        Ok(())
    }
}

impl Loaded {
    /// Each once, after its document's row.
    fn with_rows(&self, view: &View, mut places: Vec<(u32, u32)>) -> Vec<(i64, u32, u32)> {
        places.sort_unstable();
        places.dedup();
        let with_row = |(document, passage)| {
            Some((self.documents.get(&*view.document(document).digest)?.0, document, passage))
        };
        places.into_iter().filter_map(with_row).collect()
    }

    fn nearest(&self, view: &View, sought: &Signs) -> Vec<(u32, u32)> {
        let (mut kept, mut bar, mut distances) = (BinaryHeap::new(), u16::MAX, Vec::new());
        for (number, document) in view.reading(LANGUAGE).documents() {
            let Some((_, signs)) = self.documents.get(&*document.digest) else { continue };
            vector::differing_bits(signs, sought, &mut distances);
            for (passage, &distance) in (0..).zip(&distances) {
                if distance < bar {
                    kept.push((distance, number, passage));
                    if kept.len() > NEAREST {
                        bar = kept.pop().map_or(bar, |(furthest, ..)| furthest);
                    }
                }
            }
        }
        kept.into_iter().map(|(_, document, passage)| (document, passage)).collect()
    }
}
