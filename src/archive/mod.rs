//! What does the archive hold, and who may see it? The SQLite store, which is the only truth.

pub(crate) mod access;
mod accounts;
pub(crate) mod catalogue;
pub(crate) mod corpus;
pub(crate) mod db;
mod intake;
pub mod transcripts;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, Transaction, TransactionBehavior, TransactionState};
use rusqlite_migration::{M, Migrations};

pub use crate::fault::Refusal;
use crate::files::lock;
pub use access::change::AccessChange;
use access::copies;
pub use access::hiding::words_within;
pub use access::holds::Hold;
pub use access::level::{Access, opening_day, today};
pub use access::release::FromFile;
pub use access::removal::{Removed, WasRemoved};
pub use access::seals::{Seal, typed_span};
pub use access::viewer::Viewer;
use accounts::log;
pub use accounts::log::Logged;
pub use accounts::passwords::{SHORTEST_PASSWORD, Throttled};
pub use accounts::sign_in::{BROWSER_DAYS, Credential, Member, SESSION_DAYS, TOKEN_DAYS, Token};
pub use accounts::{Account, Role};
pub use catalogue::columns::{ColumnInUse, ColumnsInUse, Explained};
pub use catalogue::directory::{Directory, Matching};
pub use catalogue::documents::Document;
pub use catalogue::editing::Edit;
pub use catalogue::feed::{FeedItem, Harvest};
pub use catalogue::listing::Filter;
pub use catalogue::recordings::{DecadeCount, Recording, Totals, count_by_decade};
pub use catalogue::records::{Change, Sources};
pub use catalogue::repository::Repository;
pub use catalogue::selection::Selection;
pub use corpus::adapters::{AdapterScope, Installed};
use db::changes::{COMMITS, Revised};
pub use db::index_queue::{Changed, Unindexed};
pub use db::upgrade::Notice;
use db::{host, layout, restoring};
pub use intake::jobs::{Job, JobProgress, State, Task, Work};
use intake::media;
pub use intake::originals::{Ingested, Missing, Update};
pub use intake::set_aside::SetAside;
pub use intake::uploads::Leftover;
pub use intake::{Entry, Intake, Original};
pub use transcripts::Passage;
pub use transcripts::checked::CheckedText;
pub use transcripts::correction::Correction;
pub use transcripts::imports::Import;
pub use transcripts::versions::Action;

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

/// One connection to an archive. Each thread opens its own, and any number of processes may.
pub struct Archive {
    folder: PathBuf,
    db: Connection,
    actor: String,
    revised: Revised,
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
        let archive = Self {
            folder,
            db,
            actor: log::COMMAND_LINE.into(),
            revised: Revised::default(),
            last_cut: RefCell::default(),
        };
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
        let before = self.revision()?;
        let result = change(&transaction)?;
        copies::spread(&transaction)?;
        let is_revised = self.revision()? != before;
        transaction.commit()?;
        if is_revised {
            self.revised.set();
        }
        COMMITS.raise();
        Ok(result)
    }
}
