//! The names that an archive takes in its folder, and whether a new one may have them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;
use rusqlite::Connection;

use crate::archive::Archive;

/// Many file systems ignore case.
static TAKEN: LazyLock<Regex> = LazyLock::new(|| {
    let (folders, versioned) =
        ("media|uploads|models|claims", r"(search|related)-\d+(-[a-z]+-\d+)+");
    Regex::new(&format!(r"(?i)^({folders}|{versioned}(\..*)?|archive\.sqlite-(wal|shm|journal))$"))
        .expect("a valid pattern")
});

/// An empty folder, or a newly formatted disk, is in nobody's way.
pub(in crate::archive) fn is_occupied(path: &Path) -> bool {
    match path.read_dir() {
        Ok(entries) => entries.flatten().any(|entry| entry.file_name() != "lost+found"),
        Err(_) => path.symlink_metadata().is_ok(),
    }
}

/// Refuses to start an archive among things that have the names of its own.
pub(in crate::archive) fn ensure_room(folder: &Path) -> Result<()> {
    if Archive::exists(folder) {
        return Ok(());
    }
    let mut names: Vec<PathBuf> =
        folder.read_dir()?.flatten().map(|entry| entry.file_name().into()).collect();
    names.retain(|name| TAKEN.is_match(&name.to_string_lossy()) && is_occupied(&folder.join(name)));
    names.sort();
    // Another process may have started it meanwhile.
    if !names.is_empty() && !Archive::exists(folder) {
        let names: Vec<_> = names.iter().map(|name| name.display().to_string()).collect();
        bail!(
            "the folder already has {}, where a new archive would keep its own files; name a new \
             folder with --archive. If an archive there has lost its database, restore a backup",
            names.join(", ")
        );
    }
    Ok(())
}

/// Refuses another program's database, which a migration would change.
pub(in crate::archive) fn ensure_own_database(db: &Connection) -> Result<()> {
    let sql = "SELECT count(*) = 0 OR max(name = 'marks') FROM sqlite_schema";
    let is_own: bool = db.query_row(sql, [], |row| row.get(0))?;
    ensure!(
        is_own,
        "its {} is not Hearken's; name another folder with --archive",
        crate::archive::DATABASE
    );
    Ok(())
}
