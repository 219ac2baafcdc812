//! The index on disk, and keeping it level with the archive.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Once};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Term};

use super::document::{Fields, PlacedTokenizer, TOKENIZER};
use super::meaning::Meaning;
use super::sidecar::Reader;
use super::view::View;
use crate::archive::{Archive, Viewer};
use crate::files::lock;
use crate::nn::ModelSource;
use crate::text::normalise::normalisers;

/// Change it with the schema or the tokeniser. With the normalisers' names it names the folder,
/// and an index that is not there is rebuilt.
const FORMAT: &str = "search-5";
const WRITER_MEMORY: usize = 256 << 20;
/// Tantivy queues thousands of documents whatever their size, so indexing waits for it this often.
const BATCH_WORDS: usize = 10_000_000;

/// What each commit says of the archive that it was made from.
#[derive(Serialize, Deserialize)]
struct Payload {
    /// The archive's mark before this commit and after it.
    before: String,
    after: String,
    /// The last of the queue that it took in.
    sequence: i64,
}

/// A view, with the index's commit and the archive's revision that it shows.
type Kept = Option<((u64, String), Arc<View>)>;

pub struct Index {
    index: tantivy::Index,
    reader: IndexReader,
    /// One for each kind of viewer.
    views: [Mutex<Kept>; 3],
    lock_file: PathBuf,
    fields: Fields,
    pub(super) folder: PathBuf,
    pub(super) meaning: Option<Meaning>,
    pub(super) expansions: Reader,
    /// That searches have had to go by words alone is said only once.
    pub(super) complaint: Once,
}

impl Index {
    /// Opens the archive's index, making it if need be, and brings it up to date.
    pub fn open(archive: &Archive) -> Result<Self> {
        let folder = archive.folder().join(format!("{FORMAT}-{}", normalisers()));
        let lock_file = archive.folder().join("search.lock");
        let (fields, schema) = Fields::new();
        let exists = || folder.join("meta.json").exists();
        if !exists() {
            let _alone = lock(&lock_file)?;
            if !exists() {
                let _ = fs::remove_dir_all(&folder);
                fs::create_dir_all(&folder)?;
                tantivy::Index::create_in_dir(&folder, schema)?;
            }
        }
        let open = || {
            let index = tantivy::Index::open_in_dir(&folder)?;
            index.tokenizers().register(TOKENIZER, PlacedTokenizer);
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            anyhow::Ok(Self {
                index,
                reader,
                views: Default::default(),
                lock_file,
                fields,
                folder: archive.folder().into(),
                meaning: None,
                expansions: Reader::new(archive.folder()),
                complaint: Once::new(),
            })
        };
        let index = open().with_context(|| {
            format!(
                "the search index is damaged; delete {} and it will be rebuilt",
                folder.display()
            )
        })?;
        index.catch_up(archive)?;
        Ok(index)
    }

    /// Lets searches go by meaning too, as far as [`Self::embed`] has got.
    pub fn with_meaning(self, source: ModelSource) -> Self {
        Self { meaning: Some(Meaning::new(source, &self.folder)), ..self }
    }

    /// Whether anything has been embedded or expanded, so that [`super::Request::meaning`] can matter.
    pub fn knows_meanings(&self) -> bool {
        self.expansions.exists()
    }

    /// Indexes what the archive has queued. Tantivy has one writer, so processes take turns.
    pub fn catch_up(&self, archive: &Archive) -> Result<()> {
        let is_level = || anyhow::Ok(archive.last_unindexed()?.is_none() && self.is_of(archive)?);
        if is_level()? {
            return Ok(());
        }
        let _alone = lock(&self.lock_file)?;
        if is_level()? {
            return Ok(());
        }
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_MEMORY)?;
        if !self.is_of(archive)? {
            archive.mark_all_unindexed()?;
            writer.delete_query(Box::new(tantivy::query::AllQuery))?;
        }
        let payload = Payload {
            before: archive.index_mark()?,
            after: Archive::new_index_mark()?,
            sequence: archive.last_unindexed()?.unwrap_or(0),
        };
        let mut queued = 0;
        archive.each_unindexed(payload.sequence, |unindexed| {
            if unindexed.is_first {
                writer.delete_term(Term::from_field_i64(self.fields.recording, unindexed.key));
            }
            writer.add_document(self.fields.document(&unindexed))?;
            queued += unindexed.passages.iter().map(|passage| passage.words.len()).sum::<usize>();
            if queued >= BATCH_WORDS {
                queued = 0;
                writer.prepare_commit()?;
            }
            Ok(())
        })?;
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&payload)?);
        commit.commit().context("cannot write the search index")?;
        archive.mark_indexed(payload.sequence, &payload.after)?;
        Ok(writer.wait_merging_threads()?)
    }

    /// Erases removed recordings. A deleted document stays in its segment until that is written again.
    pub fn purge(&self, recordings: &[i64]) -> Result<()> {
        let _alone = lock(&self.lock_file)?;
        let mut writer: IndexWriter = self.index.writer_with_num_threads(1, WRITER_MEMORY)?;
        writer.set_merge_policy(Box::new(tantivy::merge_policy::NoMergePolicy));
        for &key in recordings {
            writer.delete_term(Term::from_field_i64(self.fields.recording, key));
        }
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&self.index.load_metas()?.payload.unwrap_or_default());
        commit.commit().context("cannot write the search index")?;
        let stale =
            self.index.searchable_segment_metas()?.into_iter().filter(|one| one.has_deletes());
        for segment in stale.map(|one| one.id()).collect::<Vec<_>>() {
            writer.merge(&[segment]).wait()?;
        }
        // Files are kept for as long as a reader of this process lists them.
        self.reader.reload()?;
        writer.garbage_collect_files().wait()?;
        Ok(writer.wait_merging_threads()?)
    }

    /// Not so for a new index, or when the database has been restored from a backup or swapped.
    fn is_of(&self, archive: &Archive) -> Result<bool> {
        let payload = self.index.load_metas()?.payload.unwrap_or_default();
        let Ok(Payload { before, after, sequence }) = serde_json::from_str(&payload) else {
            return Ok(false);
        };
        let mark = archive.index_mark()?;
        // A kill after the commit leaves the old mark, and the queue that leads on from it.
        Ok(mark == after || (mark == before && archive.last_unindexed()? >= Some(sequence)))
    }

    /// What `viewer` may search at this moment, whichever process last changed that.
    pub(super) fn view(&self, archive: &Archive, viewer: Viewer) -> Result<Arc<View>> {
        let version = (self.index.load_metas()?.opstamp, archive.revision()?);
        let mut kept = self.views[viewer as usize].lock().expect("no search panicked");
        if let Some((_, view)) = kept.as_ref().filter(|(kept, _)| *kept == version) {
            return Ok(view.clone());
        }
        self.reader.reload()?;
        let recordings = archive.listed(viewer)?;
        let view = Arc::new(View::new(self.reader.searcher(), self.fields, recordings)?);
        *kept = Some((version, view.clone()));
        Ok(view)
    }
}
