//! The index on disk, and keeping it level with the archive.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, Searcher, Term, doc};

use crate::archive::{Archive, Unindexed};
use crate::files::lock;
use crate::text;
use crate::text::normalise::{NORMALISER, normalised};
use crate::transcript::text_of;

/// Change it with the schema or the tokeniser. With the normaliser's name it names the folder,
/// and an index that is not there is rebuilt.
const FORMAT: &str = "search-1";
const WRITER_MEMORY: usize = 64 << 20;
pub(super) const TRANSCRIPT: &str = "transcript";
pub(super) const PASSAGE: &str = "passage";

pub(super) struct Fields {
    recording: Field,
    transcript: Field,
    passage: Field,
    /// Every token, with its position.
    pub exact: Field,
    /// Stopped and stemmed.
    pub terms: Field,
}

impl Fields {
    fn new() -> (Self, Schema) {
        // The text arrives tokenised, so Tantivy only splits it at spaces.
        let text = |detail| {
            let indexing =
                TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(detail);
            TextOptions::default().set_indexing_options(indexing)
        };
        let mut schema = Schema::builder();
        let fields = Self {
            recording: schema.add_i64_field("recording", INDEXED),
            transcript: schema.add_i64_field(TRANSCRIPT, FAST),
            passage: schema.add_i64_field(PASSAGE, FAST),
            exact: schema.add_text_field("exact", text(IndexRecordOption::WithFreqsAndPositions)),
            terms: schema.add_text_field("terms", text(IndexRecordOption::WithFreqs)),
        };
        (fields, schema.build())
    }
}

pub struct Index {
    index: tantivy::Index,
    reader: IndexReader,
    /// The commit that the reader shows.
    loaded: Mutex<Option<u64>>,
    lock_file: PathBuf,
    pub(super) fields: Fields,
}

impl Index {
    /// Opens the archive's index, making it if need be, and brings it up to date.
    pub fn open(archive: &Archive) -> Result<Self> {
        let folder = archive.folder().join(format!("{FORMAT}-{NORMALISER}"));
        let lock_file = archive.folder().join("search.lock");
        let (fields, schema) = Fields::new();
        let exists = || folder.join("meta.json").exists();
        if !exists() {
            let _alone = lock(&lock_file)?;
            if !exists() {
                // Queued first, so that a kill cannot leave an empty index that looks complete.
                archive.mark_all_unindexed()?;
                let _ = fs::remove_dir_all(&folder);
                fs::create_dir_all(&folder)?;
                tantivy::Index::create_in_dir(&folder, schema)?;
            }
        }
        let open = || {
            let index = tantivy::Index::open_in_dir(&folder)?;
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            anyhow::Ok(Self { index, reader, loaded: Mutex::new(None), lock_file, fields })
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

    /// Indexes what the archive has queued. Tantivy has one writer, so processes take turns.
    pub fn catch_up(&self, archive: &Archive) -> Result<()> {
        if archive.last_unindexed()?.is_none() {
            return Ok(());
        }
        let _alone = lock(&self.lock_file)?;
        let Some(last) = archive.last_unindexed()? else { return Ok(()) };
        let mut writer = self.index.writer_with_num_threads(1, WRITER_MEMORY)?;
        archive.each_unindexed(last, |recording| self.replace(&writer, recording))?;
        writer.commit().context("cannot write the search index")?;
        archive.mark_indexed(last)?;
        Ok(writer.wait_merging_threads()?)
    }

    fn replace(
        &self,
        writer: &IndexWriter,
        Unindexed { recording, transcript, passages }: Unindexed,
    ) -> Result<()> {
        let fields = &self.fields;
        writer.delete_term(Term::from_field_i64(fields.recording, recording));
        for passage in passages {
            let tokens = normalised(&text_of(&passage.words));
            let terms: Vec<_> = tokens.iter().filter_map(|token| text::term(token)).collect();
            writer.add_document(doc!(
                fields.recording => recording,
                fields.transcript => transcript,
                fields.passage => passage.key,
                fields.terms => terms.join(" "),
                fields.exact => tokens.join(" "),
            ))?;
        }
        Ok(())
    }

    /// A view that includes every commit so far, whichever process made it.
    pub(super) fn searcher(&self) -> Result<Searcher> {
        let latest = Some(self.index.load_metas()?.opstamp);
        let mut loaded = self.loaded.lock().expect("no search panicked");
        if *loaded != latest {
            self.reader.reload()?;
            *loaded = latest;
        }
        Ok(self.reader.searcher())
    }
}
