//! What is worked out about documents after they are indexed: their vectors, and their expansions.
//!
//! It is a database of its own, which can be rebuilt. Rows are found by a document's digest, so a
//! viewer reaches only those that were made from the very words that they may read.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use crate::text::normalise::normalisers;

/// Change it with the schema.
const FORMAT: &str = "related-1";
const SCHEMA: &str = include_str!("sidecar.sql");

/// The tables that list documents. Their other rows go with them.
#[derive(Clone, Copy)]
pub enum Listing {
    Embedded,
    Expanded,
}

impl Listing {
    fn table(self) -> &'static str {
        match self {
            Self::Embedded => "embedded",
            Self::Expanded => "expanded",
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}; delete it and it will be rebuilt", .0.display())]
pub struct Unreadable(PathBuf);

/// The connection that searches use. It follows the file when that is deleted and made again.
pub struct Reader {
    archive: PathBuf,
    open: Mutex<Option<Sidecar>>,
}

impl Reader {
    pub fn new(archive: &Path) -> Self {
        Self { archive: archive.into(), open: Mutex::default() }
    }

    pub fn exists(&self) -> bool {
        Sidecar::path(&self.archive).exists()
    }

    /// With no file there is nothing to read. Any error is [`Unreadable`].
    pub fn read<T: Default>(&self, read: impl FnOnce(&Sidecar) -> Result<T>) -> Result<T> {
        let (path, mut open) =
            (Sidecar::path(&self.archive), self.open.lock().expect("no search panicked"));
        let sidecar = match open.take().filter(|open| path.exists() && open.born == born(&path)) {
            None => Sidecar::open(&self.archive)?,
            same => same,
        };
        let Some(sidecar) = sidecar else { return Ok(T::default()) };
        read(open.insert(sidecar)).context(Unreadable(path))
    }
}

fn born(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.created()).ok()
}

pub struct Sidecar {
    pub db: Connection,
    /// Tells this file from an earlier one of the same name.
    pub born: Option<SystemTime>,
}

impl Sidecar {
    fn path(archive: &Path) -> PathBuf {
        archive.join(format!("{FORMAT}-{}.sqlite", normalisers()))
    }

    pub fn open(archive: &Path) -> Result<Option<Self>> {
        Self::path(archive).exists().then(|| Self::open_or_create(archive)).transpose()
    }

    pub fn open_or_create(archive: &Path) -> Result<Self> {
        let path = Self::path(archive);
        let open = || {
            let _alone = crate::files::lock(&path.with_extension("lock"))?;
            let db = Connection::open(&path)?;
            db.busy_timeout(Duration::from_secs(60))?;
            db.execute_batch(SCHEMA)?;
            anyhow::Ok(Self { db, born: born(&path) })
        };
        open().with_context(|| Unreadable(path.clone()))
    }

    pub fn write(&self, change: impl FnOnce(&Transaction) -> Result<()>) -> Result<()> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        change(&transaction)?;
        Ok(transaction.commit()?)
    }

    /// Whether `maker`, a model or a library, has been through a document.
    pub fn is_done(&self, listing: Listing, digest: &str, maker: &str) -> Result<bool> {
        let sql = format!("SELECT 1 FROM {} WHERE digest = ? AND maker = ?", listing.table());
        Ok(self.db.prepare_cached(&sql)?.exists([digest, maker])?)
    }

    /// The archive's revision up to which all is embedded. `run` names the model and the index.
    pub fn reached(&self, run: &str) -> Result<Option<i64>> {
        Ok(self
            .db
            .query_row("SELECT revision FROM reached WHERE run = ?", [run], |row| row.get(0))
            .optional()?)
    }

    pub fn reach(&self, run: &str, revision: i64) -> Result<()> {
        self.db.execute("REPLACE INTO reached VALUES (1, ?, ?)", (run, revision))?;
        Ok(())
    }

    /// Deletes the file if it is damaged, and says whether it was.
    pub fn discard_if_damaged(archive: &Path) -> bool {
        let verdict = |sidecar: Self| {
            sidecar.db.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0))
        };
        let is_sound = Self::open(archive).is_ok_and(|open| {
            open.map(verdict).is_none_or(|said| said.is_ok_and(|said| said == "ok"))
        });
        for extension in ["sqlite", "sqlite-wal", "sqlite-shm"].into_iter().filter(|_| !is_sound) {
            let _ = std::fs::remove_file(Self::path(archive).with_extension(extension));
        }
        !is_sound
    }

    /// Of the documents whose digests start with `start`, deletes what was made of those not `wanted`.
    pub fn keep_only(
        &self,
        listing: Listing,
        start: &str,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let (table, mut stale) = (listing.table(), Vec::<i64>::new());
        let mut select = self.db.prepare(&format!(
            "SELECT key, digest FROM {table} WHERE digest BETWEEN ?1 AND ?1 || '~'"
        ))?;
        for row in select.query_map([start], |row| <(i64, String)>::try_from(row))? {
            let (key, digest) = row?;
            stale.extend((!wanted(&digest)).then_some(key));
        }
        if !stale.is_empty() {
            self.write(|db| {
                let mut delete = db.prepare(&format!("DELETE FROM {table} WHERE key = ?"))?;
                stale.iter().try_for_each(|key| Ok(delete.execute([key]).map(drop)?))
            })?;
            self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        Ok(())
    }
}
