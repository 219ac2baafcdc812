//! What is worked out about documents after they are indexed: their vectors, and their expansions.
//!
//! It is a database of its own, which can be rebuilt. Rows are found by a document's digest, so a
//! viewer reaches only those that were made from the very words that they may read.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use foldhash::HashSet;
use rusqlite::{Connection, Transaction, TransactionBehavior};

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

    /// The digests of the documents that `maker`, a model or a library, has been through.
    pub fn done(&self, listing: Listing, maker: &str) -> Result<HashSet<String>> {
        let sql = format!("SELECT digest FROM {} WHERE maker = ?", listing.table());
        let mut select = self.db.prepare(&sql)?;
        Ok(select.query_map([maker], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Deletes what was made of documents that are not `wanted`, given their digests.
    pub fn keep_only(&self, listing: Listing, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let (table, mut stale) = (listing.table(), Vec::<i64>::new());
        let mut select = self.db.prepare(&format!("SELECT key, digest FROM {table}"))?;
        for row in select.query_map([], |row| <(i64, String)>::try_from(row))? {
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
