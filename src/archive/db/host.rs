//! Keeping the database to one machine. SQLite's write-ahead log is shared through memory and file
//! locks, so a second machine would take itself for the only user, and delete the first one's log.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use crate::archive::Archive;
use crate::files::{Stamp, delete_file};

/// Names the machine that last opened the archive.
pub(super) const FILE: &str = "archive.host";
/// It changes whenever SQLite starts the log again from the top.
const LOG_HEADER_BYTES: u64 = 32;
const COPY_TRIES: usize = 10;

/// A line for its name, which outlasts a restart, and one for its kernel's ID, which its containers share.
static THIS_HOST: LazyLock<String> = LazyLock::new(|| {
    let read = |name| fs::read_to_string(Path::new("/proc/sys/kernel").join(name));
    ["hostname", "random/boot_id"].map(read).into_iter().flatten().collect()
});

/// The name of the machine that last opened the archive, if that is known to be another.
fn other_host(folder: &Path) -> Option<String> {
    let last = fs::read_to_string(folder.join(FILE)).ok()?;
    let is_this = last.lines().zip(THIS_HOST.lines()).any(|(last, this)| last == this);
    last.lines().next().filter(|_| !is_this).map(String::from)
}

fn beside_database(folder: &Path, kind: &str) -> PathBuf {
    Archive::database_in(folder).with_extension(format!("sqlite-{kind}"))
}

/// The last connection to close deletes this file. A kill leaves it.
fn may_be_open(folder: &Path) -> bool {
    beside_database(folder, "shm").exists()
}

pub(in crate::archive) fn ensure_not_open_elsewhere(folder: &Path) -> Result<()> {
    if let Some(host) = other_host(folder).filter(|_| may_be_open(folder)) {
        bail!(
            "it is in use on the machine {host}, and opening it from a second one would lose changes. \
             Run this there. If no Hearken is running there, delete {}",
            folder.join(FILE).display()
        );
    }
    Ok(())
}

/// A full or read-only disk must not keep an archive from being read.
pub(in crate::archive) fn sign(folder: &Path) {
    let path = folder.join(FILE);
    if fs::read_to_string(&path).unwrap_or_default() != *THIS_HOST {
        let _ = fs::write(path, &*THIS_HOST);
    }
}

/// Whether another connection's lock can be seen from here. With an exclusive lock SQLite leaves the
/// shared memory alone, and with no checkpoint it leaves the log.
fn is_seen_to_be_locked(folder: &Path) -> Result<bool> {
    let db = Connection::open(Archive::database_in(folder))?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.busy_timeout(Duration::ZERO)?;
    db.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    let read = db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
    Ok(read.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)))
}

impl Archive {
    /// Whether it is this machine's, and whoever else may have it open shares locks with this process.
    pub fn is_local(folder: &Path) -> Result<bool> {
        Ok(other_host(folder).is_none() && (!may_be_open(folder) || is_seen_to_be_locked(folder)?))
    }

    /// Copies the database byte for byte, taking no lock, while another machine may be writing to it.
    /// Whatever reaches the database meanwhile is also in the log, unless that was started again.
    pub fn copy_from_afar(folder: &Path, to: &Path) -> Result<Self> {
        let (database, log) = (Self::database_in(folder), beside_database(folder, "wal"));
        let state = || {
            let mut header = Vec::new();
            match File::open(&log) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                file => _ = file?.take(LOG_HEADER_BYTES).read_to_end(&mut header)?,
            }
            // Opening it makes a network file system ask for its stamp afresh.
            let stamp = File::open(&database).and_then(|_| Stamp::of(&database))?;
            anyhow::Ok((header.is_empty().then_some(stamp), header))
        };
        for _ in 0..COPY_TRIES {
            let (before, own_log) = (state()?, beside_database(to, "wal"));
            delete_file(&own_log)?;
            std::io::copy(&mut File::open(&database)?, &mut File::create(Self::database_in(to))?)?;
            if let Ok(mut log) = File::open(&log) {
                std::io::copy(&mut log, &mut File::create(own_log)?)?;
            }
            if state()? == before {
                return Self::open(to);
            }
        }
        bail!("it changes too fast to be copied; try again when its ingest has finished")
    }

    /// Lets another machine open the archive, for a process that is ending without closing it.
    pub fn leave_host(&self) -> Result<()> {
        self.empty_write_ahead_log()?;
        delete_file(&self.folder.join(FILE))
    }
}
