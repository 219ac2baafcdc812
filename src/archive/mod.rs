//! What does the archive hold, and who may see it? The SQLite store, which is the only truth.

mod access;
mod accounts;
mod adapters;
mod cells;
mod checked;
mod columns;
mod copies;
pub mod documents;
mod draft;
mod drift;
mod editing;
mod feed;
pub mod hiding;
pub mod history;
mod holds;
mod host;
mod imports;
pub mod index_points;
mod index_queue;
mod intake;
mod jobs;
mod layout;
mod level;
pub mod library;
mod listing;
mod log;
mod media;
mod originals;
mod passwords;
mod recordings;
mod records;
pub mod references;
mod relatives;
mod release;
mod removal;
mod repository;
pub mod restoring;
mod scratch;
mod seals;
mod selection;
mod set_aside;
mod sign_in;
mod sounds;
pub mod suggestions;
mod tables;
mod terms;
mod topic_settings;
mod transcripts;
mod upgrade;
mod upkeep;
mod uploads;
mod versions;
mod withheld;
mod words;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, Transaction, TransactionBehavior, TransactionState};
use rusqlite_migration::{M, Migrations};

use crate::files::lock;
pub use access::{AccessChange, Viewer};
pub use accounts::{Account, Role};
pub use adapters::{Installed, Suited};
pub use checked::Lesson;
pub use columns::{ColumnInUse, ColumnsInUse, Explained};
pub use documents::Document;
pub use draft::Draft;
pub use editing::Edit;
pub use feed::{FeedItem, Harvest};
pub use hiding::words_within;
pub use holds::Hold;
pub use imports::Import;
pub use index_queue::{Changed, Unindexed};
pub use intake::{Entry, Intake, Original};
pub use jobs::{Job, Standing, State, Task, Work};
pub use level::{Access, opening_day, today};
pub use listing::Filter;
pub use log::Logged;
pub use originals::{Ingested, Missing, Update};
pub use passwords::{SHORTEST_PASSWORD, Throttled};
pub use recordings::{DecadeCount, Recording, Totals, count_by_decade};
pub use records::{Change, Sources};
pub use release::FromFile;
pub use removal::{Removed, WasRemoved};
pub use repository::Repository;
pub use seals::{Seal, typed_span};
pub use selection::Selection;
pub use set_aside::SetAside;
pub use sign_in::{BROWSER_DAYS, Credential, Member, SESSION_DAYS, TOKEN_DAYS, Token};
pub use topic_settings::TopicSettings;
pub use transcripts::Passage;
pub use upgrade::Notice;
pub use uploads::Leftover;
pub use versions::Action;

/// How long a change waits for another.
const PATIENCE: Duration = Duration::from_secs(60);
const DATABASE: &str = "archive.sqlite";
const MIGRATION_LOCK: &str = "migrate.lock";
const MIGRATIONS: &[M] = &[M::up(FORMAT_1), M::up(FORMAT_2)];
const FORMAT_1: &str = concat!(
    include_str!("schema.sql"),
    include_str!("transcripts.sql"),
    include_str!("sounds.sql"),
    include_str!("imports.sql"),
    include_str!("accounts.sql"),
    include_str!("records.sql"),
    include_str!("removal.sql"),
    include_str!("search.sql"),
    include_str!("feed.sql"),
    include_str!("library.sql"),
    include_str!("references.sql"),
    include_str!("suggestions.sql"),
    include_str!("documents.sql"),
    include_str!("adapters.sql"),
);
const FORMAT_2: &str = concat!(
    include_str!("format_2/holds.sql"),
    include_str!("format_2/copies.sql"),
    include_str!("format_2/files.sql"),
    include_str!("format_2/restores.sql"),
    include_str!("format_2/sounds.sql"),
    include_str!("format_2/indexes.sql"),
);

/// Why something that was asked for cannot be done, in words for whoever asked.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// One connection to an archive. Each thread opens its own, and any number of processes may.
pub struct Archive {
    folder: PathBuf,
    db: Connection,
    actor: String,
    /// The last transcript that had to be cut, by its key: a search reads one many times over.
    last_cut: RefCell<(i64, Vec<Passage>)>,
}

impl Archive {
    pub fn open_or_create(folder: &Path) -> Result<Self> {
        Self::connect(folder)
            .with_context(|| format!("cannot open the archive {}", folder.display()))
    }

    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            Self::exists(folder),
            "there is no archive in {}; make one with `hearken ingest`, or name another with --archive",
            folder.display()
        );
        Self::open_or_create(folder)
    }

    pub fn open_if_exists(folder: &Path) -> Result<Option<Self>> {
        Self::exists(folder).then(|| Self::open(folder)).transpose()
    }

    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    fn connect(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        layout::ensure_room(&folder)?;
        host::ensure_not_open_elsewhere(&folder)?;
        let had_recordings = layout::is_occupied(&folder.join(media::FOLDER));
        let mut db = Connection::open(folder.join(DATABASE))?;
        db.busy_timeout(PATIENCE)?;
        let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(
            version as usize <= MIGRATIONS.len(),
            "it is in format {version}, from a newer Hearken; this one reads format {}. Upgrade to open it",
            MIGRATIONS.len()
        );
        ensure!(version > 0 || !had_recordings, "its database has been emptied; restore a backup");
        if (version as usize) < MIGRATIONS.len() {
            layout::ensure_own_database(&db)?;
            let _alone = lock(&folder.join(MIGRATION_LOCK))?;
            db.pragma_update(None, "journal_mode", "WAL")?;
            if version == 1 {
                restoring::mark_first_format_backup(&db, &folder)?;
            }
            Migrations::from_slice(MIGRATIONS).to_latest(&mut db)?;
        }
        host::sign(&folder);
        db.pragma_update(None, "foreign_keys", true)?;
        let archive =
            Self { folder, db, actor: log::COMMAND_LINE.into(), last_cut: RefCell::default() };
        archive.follow_move()?;
        archive.finish_upgrade()?;
        archive.open_what_is_due(today())?;
        Ok(archive)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs `read` on the archive as it is now, whatever others change meanwhile.
    pub fn unchanging<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let begin = || self.db.unchecked_transaction();
        let _snapshot = self.db.is_autocommit().then(begin).transpose()?;
        read()
    }

    /// Makes what `change` reads and changes one transaction.
    pub fn atomically<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(|_| change())
    }

    /// Takes the write lock at once, so that it waits for another writer instead of failing later.
    fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        if self.db.transaction_state(Some("main"))? == TransactionState::Write {
            return change(&self.db);
        }
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        copies::spread(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

pub(crate) fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).context("the system gives no random numbers")?;
    Ok(hex::encode(bytes))
}
