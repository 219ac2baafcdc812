//! The index on disk, and keeping it level with the archive.

pub(super) mod document;
pub(super) mod editions;
pub(super) mod folder;
pub(super) mod phonetic;
mod rebuild;
pub(super) mod sidecar;
pub(super) mod starts;
mod stored;
pub(super) mod view;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tantivy::merge_policy::{LogMergePolicy, NoMergePolicy};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Searcher, Term};

use super::semantic::meaning::Meaning;
use crate::archive::{Archive, Unindexed, Viewer};
use crate::files::{Semaphore, lock, open_lock};
use crate::nn::ModelSource;
use crate::text::normalise::normalisers;
use document::{Fields, PlacedTokenizer, TOKENIZER};
use sidecar::Reader;
use view::View;

/// Change it with the schema or the tokeniser. With the normalisers' names it names the folder,
/// and an index that is not there is rebuilt.
const FORMAT: &str = "search-7";
const LOCK: &str = "search.lock";
const WRITER_MEMORY: usize = 256 << 20;
/// Tantivy queues thousands of documents whatever their size, so indexing waits for it this often.
const BATCH_WORDS: usize = 10_000_000;
/// How long a search waits for another process to finish indexing.
const SEARCH_PATIENCE: Duration = Duration::from_secs(1);
/// A search that finds changes to index merges no segment of more documents than this.
const MERGED_BY_A_SEARCH: usize = 8;

/// What each commit says of the archive that it was made from.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Commit {
    /// The archive's mark before this commit and after it.
    pub before: String,
    pub after: String,
    /// The last of the queue that it took in.
    pub sequence: i64,
    /// The same until everything is indexed anew.
    pub lineage: String,
}

/// A view, with the commit that it shows.
type Kept = Option<((u64, Commit), Arc<View>)>;

pub struct Index {
    index: tantivy::Index,
    reader: IndexReader,
    /// One for each kind of viewer.
    views: [Mutex<Kept>; 3],
    pub(super) fields: Fields,
    /// The archive's.
    pub(super) folder: PathBuf,
    pub(super) meaning: Option<Meaning>,
    pub(super) expansions: Reader,
    /// That searches have had to go by words alone is said only once.
    pub(super) complaint: Once,
    /// More searches at once would only push one another out of the processor's cache.
    pub(super) turns: Semaphore,
}

pub(super) fn folder_in(archive: &Path) -> PathBuf {
    archive.join(format!("{FORMAT}-{}", normalisers()))
}

/// Tantivy has one writer, so processes take turns.
pub(super) fn take_turn(archive: &Path) -> Result<File> {
    Ok(lock(&archive.join(LOCK))?)
}

pub(super) fn create(folder: &Path) -> Result<()> {
    folder::clear(folder)?;
    tantivy::Index::create_in_dir(folder, Fields::new().1)?;
    Ok(())
}

/// Only segments of a like size are merged. Tantivy takes all under 10,000 documents for alike, which
/// here is 5,000 hours, and would write them all again at every seventh change.
fn merging() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_layer_size(1);
    policy.set_level_log_size(2.0);
    policy.set_del_docs_ratio_before_merge(0.5);
    policy
}

/// Opened afresh, since Tantivy keeps its list of files in memory and other processes add to them.
pub(super) fn writer_in(folder: &Path) -> Result<IndexWriter> {
    let index = tantivy::Index::open_in_dir(folder)?;
    index.tokenizers().register(TOKENIZER, PlacedTokenizer);
    let writer = index.writer_with_num_threads(1, WRITER_MEMORY)?;
    writer.set_merge_policy(Box::new(merging()));
    // A killed commit leaves files under the names that the next will want.
    writer.garbage_collect_files().wait()?;
    Ok(writer)
}

/// What takes the archive's changes into `writer`.
pub(super) fn feeding(writer: &mut IndexWriter) -> impl FnMut(Unindexed) -> Result<()> {
    let (fields, mut queued) = (Fields::new().0, 0);
    move |unindexed| {
        match unindexed {
            Unindexed::Anew(key) => {
                writer.delete_term(Term::from_field_i64(fields.recording, key));
            }
            Unindexed::Paper(keys, content) => {
                writer.add_document(fields.paper(keys, &content))?;
            }
            Unindexed::Words(key, recording, passages) => {
                writer.add_document(fields.document(key, &recording, &passages))?;
                queued += passages.iter().map(|passage| passage.words.len()).sum::<usize>();
            }
        }
        if queued >= BATCH_WORDS {
            queued = 0;
            writer.prepare_commit()?;
        }
        Ok(())
    }
}

impl Commit {
    pub(super) fn write(&self, writer: &mut IndexWriter) -> Result<()> {
        let mut commit = writer.prepare_commit().context("cannot write the search index")?;
        commit.set_payload(&serde_json::to_string(self)?);
        commit.commit().context("cannot write the search index").map(drop)
    }
}

impl Index {
    /// Opens the archive's index, making it if need be, and brings it up to date.
    pub fn open(archive: &Archive) -> Result<Self> {
        let index = Self::as_it_is(archive)?;
        index.catch_up(archive)?;
        Ok(index)
    }

    pub(super) fn as_it_is(archive: &Archive) -> Result<Self> {
        let folder = folder_in(archive.folder());
        let open = || {
            let index = tantivy::Index::open_in_dir(&folder)?;
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            anyhow::Ok(Self {
                index,
                reader,
                views: Default::default(),
                fields: Fields::new().0,
                folder: archive.folder().into(),
                meaning: None,
                expansions: Reader::new(archive.folder()),
                complaint: Once::new(),
                turns: Semaphore::new(
                    2 * std::thread::available_parallelism().map_or(1, usize::from),
                ),
            })
        };
        open().or_else(|_| {
            let _alone = take_turn(archive.folder())?;
            if !folder.join("meta.json").exists() {
                create(&folder).context("cannot write the search index")?;
            }
            open().context("the search index is damaged; `hearken reindex` makes it again")
        })
    }

    /// Lets searches go by meaning too, as far as [`Self::embed`] has got.
    pub fn with_meaning(self, source: ModelSource) -> Self {
        Self { meaning: Some(Meaning::new(source, &self.folder)), ..self }
    }

    /// Whether [`Self::embed`] has yet to make the file of vectors.
    pub fn lacks_vectors(&self) -> bool {
        self.meaning.is_some() && !self.knows_meanings()
    }

    /// Whether anything has been embedded or expanded, so that [`super::Request::meaning`] can matter.
    pub fn knows_meanings(&self) -> bool {
        self.expansions.exists()
    }

    fn is_level(&self, archive: &Archive) -> Result<bool> {
        Ok(archive.last_unindexed()?.is_none() && self.commit_of(archive)?.is_some())
    }

    /// Indexes what the archive has queued.
    pub fn catch_up(&self, archive: &Archive) -> Result<()> {
        if self.is_level(archive).unwrap_or(false) {
            return Ok(());
        }
        let _alone = take_turn(&self.folder)?;
        self.index_queued(archive)
    }

    /// As [`Self::catch_up`], unless someone else is long at it. A view of a lagging index shows
    /// nothing that it should not.
    pub(super) fn catch_up_for_search(&self, archive: &Archive) -> Result<()> {
        let start = Instant::now();
        while archive.last_unindexed()?.is_some() && start.elapsed() < SEARCH_PATIENCE {
            let turn = open_lock(&self.folder.join(LOCK))?;
            if turn.try_lock().is_ok() {
                let mut lightly = merging();
                lightly.set_max_docs_before_merge(MERGED_BY_A_SEARCH);
                return self.index_queued_merging(archive, lightly);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    /// For a search that is to find what has just been corrected.
    pub fn freshened(&self, archive: &Archive) -> &Self {
        // With a full disk, what is indexed already can still be searched.
        if let Err(error) = self.catch_up_for_search(archive) {
            tracing::warn!("the search index is behind: {error:#}");
        }
        self
    }

    /// For whoever has the turn.
    pub(super) fn index_queued(&self, archive: &Archive) -> Result<()> {
        self.index_queued_merging(archive, merging())
    }

    fn index_queued_merging(&self, archive: &Archive, policy: LogMergePolicy) -> Result<()> {
        let folder = folder_in(&self.folder);
        if !folder.join("meta.json").exists() {
            create(&folder)?;
        } else if self.is_level(archive)? {
            return Ok(());
        }
        let (mut writer, after) = (writer_in(&folder)?, Archive::new_index_mark()?);
        writer.set_merge_policy(Box::new(policy));
        let lineage = self.commit_of(archive)?.map(|commit| commit.lineage);
        if lineage.is_none() {
            archive.mark_all_unindexed()?;
            writer.delete_query(Box::new(tantivy::query::AllQuery))?;
        }
        let commit = Commit {
            before: archive.index_mark()?,
            sequence: archive.last_unindexed()?.unwrap_or(0),
            lineage: lineage.unwrap_or_else(|| after.clone()),
            after,
        };
        archive.each_unindexed(commit.sequence, feeding(&mut writer))?;
        commit.write(&mut writer)?;
        archive.mark_indexed(commit.sequence, &commit.after)?;
        Ok(writer.wait_merging_threads()?)
    }

    /// Erases removed recordings. A deleted document stays in its segment until that is written again.
    pub fn purge(&self, recordings: &[i64]) -> Result<()> {
        // A new index that is on its way may have them too.
        let _no_rebuild = rebuild::hold_off(&self.folder)?;
        let _alone = take_turn(&self.folder)?;
        let mut writer = writer_in(&folder_in(&self.folder))?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        for &key in recordings {
            writer.delete_term(Term::from_field_i64(self.fields.recording, key));
        }
        self.commit()?.write(&mut writer)?;
        let stale =
            self.index.searchable_segment_metas()?.into_iter().filter(|one| one.has_deletes());
        for segment in stale.map(|one| one.id()).collect::<Vec<_>>() {
            writer.merge(&[segment]).wait()?;
        }
        writer.garbage_collect_files().wait()?;
        Ok(writer.wait_merging_threads()?)
    }

    fn stamped_commit(&self) -> Result<(u64, Commit)> {
        let metas = self.index.load_metas()?;
        Ok((
            metas.opstamp,
            serde_json::from_str(&metas.payload.unwrap_or_default()).unwrap_or_default(),
        ))
    }

    pub(super) fn commit(&self) -> Result<Commit> {
        Ok(self.stamped_commit()?.1)
    }

    /// None for a new index, or when the database has been restored from a backup or swapped.
    fn commit_of(&self, archive: &Archive) -> Result<Option<Commit>> {
        let (commit, mark) = (self.commit()?, archive.index_mark()?);
        // A kill after the commit leaves the old mark, and the queue that leads on from it.
        let leads_on = mark == commit.before && archive.last_unindexed()? >= Some(commit.sequence);
        Ok((mark == commit.after || leads_on).then_some(commit))
    }

    pub(super) fn searcher(&self) -> Result<Searcher> {
        self.reader.reload()?;
        Ok(self.reader.searcher())
    }

    /// What `viewer` may search at this moment, whichever process last changed that.
    pub(super) fn view(&self, archive: &Archive, viewer: Viewer) -> Result<Arc<View>> {
        self.view_now(archive, viewer).or_else(|_| {
            // A rebuilt index may have been taking this one's place.
            let _alone = take_turn(&self.folder)?;
            self.index_queued(archive)?;
            self.view_now(archive, viewer)
        })
    }

    pub(super) fn view_now(&self, archive: &Archive, viewer: Viewer) -> Result<Arc<View>> {
        let (commit, revision) = (self.stamped_commit()?, archive.revision()?);
        let (place, viewer) = match viewer {
            Viewer::Public | Viewer::Previewing(_) => (0, Viewer::Public),
            Viewer::Reader => (1, viewer),
            Viewer::Staff => (2, viewer),
        };
        let mut kept = self.views[place].lock().expect("no search panicked");
        let earlier = kept.as_ref().filter(|((_, earlier), _)| earlier.lineage == commit.1.lineage);
        if let Some((_, view)) =
            earlier.filter(|(shown, view)| *shown == commit && view.revision >= revision)
        {
            return Ok(view.clone());
        }
        let (commit, earlier) = (self.stamped_commit()?, earlier.map(|(_, view)| &**view));
        let view = Arc::new(View::new(self.searcher()?, self.fields, archive, viewer, earlier)?);
        *kept = Some((commit, view.clone()));
        Ok(view)
    }
}
