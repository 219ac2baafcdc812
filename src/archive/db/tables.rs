//! The database as lines of JSON, out and in again. The schema says what there is to carry.

use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, Params, params_from_iter};
use rusqlite_migration::Migrations;
use serde_json::{Map, Value, json};

use super::cells::{from_json, to_json, within};
use super::restoring::mark_copy;
use crate::archive::db::paths::restored;
use crate::archive::{Archive, DATABASE, MIGRATION_LOCK, MIGRATIONS, Recording, Viewer};

/// The tables that are rebuilt, or that must not outlive the place where they were made.
const LEFT_OUT: [&str; 10] = [
    "answers",
    "attempts",
    "jobs",
    "marks",
    "revisions",
    "secrets",
    "set_aside",
    "to_index",
    "unconfirmed",
    "windows",
];
/// SQLite's own record of the keys that have been used, so that none is used twice.
const SEQUENCES: &str = "sqlite_sequence";
/// Twice the longest text that the library takes.
const LONGEST_ROW: u64 = 512 << 20;

fn texts_of(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<String>> {
    Ok(db.prepare(sql)?.query_map(params, |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn lasting_tables(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name";
    let all = texts_of(db, sql, [])?.into_iter();
    Ok(all.filter(|name| !LEFT_OUT.contains(&name.as_str())).chain([SEQUENCES.into()]).collect())
}

/// A new database, in a temporary file that SQLite deletes.
fn empty_database(format: u32) -> Result<Connection> {
    let mut db = Connection::open("")?;
    db.pragma_update(None, "foreign_keys", false)?;
    Migrations::from_slice(MIGRATIONS).to_version(&mut db, format as usize)?;
    Ok(db)
}

/// Empties each lasting table, and has `load` fill it.
fn fill(db: &Connection, mut load: impl FnMut(&str) -> Result<()>) -> Result<()> {
    // What the triggers once did is in the rows already.
    let triggers = texts_of(db, "SELECT sql FROM sqlite_schema WHERE type = 'trigger'", [])?;
    for name in texts_of(db, "SELECT name FROM sqlite_schema WHERE type = 'trigger'", [])? {
        db.execute_batch(&format!("DROP TRIGGER \"{name}\""))?;
    }
    for table in lasting_tables(db)? {
        db.execute(&format!("DELETE FROM \"{table}\""), [])?;
        load(&table)?;
    }
    Ok(triggers.iter().try_for_each(|trigger| db.execute_batch(trigger))?)
}

/// Between two databases of one format. A row takes the place of any that has its key.
pub(super) fn copy_rows(from: &Connection, to: &Connection, table: &str) -> Result<()> {
    let mut select = from.prepare(&format!("SELECT * FROM \"{table}\""))?;
    let width = select.column_count();
    let marks = vec!["?"; width].join(", ");
    let mut insert = to.prepare(&format!("REPLACE INTO \"{table}\" VALUES ({marks})"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let cells = (0..width).map(|at| ToSqlOutput::Borrowed(row.get_ref_unwrap(at)));
        insert.execute(params_from_iter(cells))?;
    }
    Ok(())
}

impl Archive {
    /// The format of the database, and so of the tables in an export.
    pub const FORMAT: u32 = MIGRATIONS.len() as u32;

    pub(in crate::archive) fn texts_of(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<Vec<String>> {
        texts_of(&self.db, sql, params)
    }

    /// The tables that an export holds, in the order in which to load them.
    pub fn lasting_tables(&self) -> Result<Vec<String>> {
        lasting_tables(&self.db)
    }

    /// How those tables were made, with the comments on their columns.
    pub fn table_definitions(&self) -> Result<String> {
        let sql =
            "SELECT sql || ';' FROM sqlite_schema WHERE name IN (SELECT value FROM json_each(?))";
        Ok(self.texts_of(sql, [json!(self.lasting_tables()?).to_string()])?.join("\n\n") + "\n")
    }

    pub fn dump_table(&self, table: &str, out: &mut dyn Write) -> Result<()> {
        let mut select = self.db.prepare(&format!("SELECT * FROM \"{table}\" NOT INDEXED"))?;
        let columns: Vec<String> = select.column_names().map(String::from).collect();
        let (mut rows, uploads) = (select.query([])?, Self::uploads_in(&self.folder));
        while let Some(row) = rows.next()? {
            let fields =
                columns.iter().map(|column| Ok((column.clone(), to_json(row, column, &uploads)?)));
            serde_json::to_writer(&mut *out, &fields.collect::<Result<Map<_, _>>>()?)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }

    /// Gives each recording's ID, with the name in an export and the path here of its media files.
    pub fn each_media_file(
        &self,
        mut take: impl FnMut(&str, &str, PathBuf) -> Result<()>,
    ) -> Result<()> {
        let mut select = self
            .db
            .prepare("SELECT id, sound_hash FROM recordings WHERE transcript IS NOT NULL")?;
        for recording in select.query_map([], |row| row.try_into())? {
            let (id, sound_hash): (String, String) = recording?;
            take(&id, "audio.mp3", self.media(&sound_hash, "mp3"))?;
            take(&id, "waveform.peaks", self.media(&sound_hash, "peaks"))?;
        }
        Ok(())
    }

    /// The same for the originals that were uploaded, of which the archive may have the only copy.
    pub fn each_upload(
        &self,
        mut take: impl FnMut(&str, &str, PathBuf) -> Result<()>,
    ) -> Result<()> {
        let sql = "SELECT id, files.key, path FROM files JOIN recordings ON recordings.key = recording WHERE NOT superseded";
        let (mut select, uploads) = (self.db.prepare(sql)?, Self::uploads_in(&self.folder));
        for file in select.query_map([], |row| row.try_into())? {
            let (id, key, path): (String, i64, _) = file?;
            let path = restored(path);
            if within(&uploads, &path).is_some() {
                let kind = path.extension().unwrap_or_default().to_string_lossy();
                let kind: String =
                    kind.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
                take(&id, format!("original-{key}.{kind}").trim_end_matches('.'), path)?;
            }
        }
        Ok(())
    }

    pub fn log_export(&self, what: &str) -> Result<()> {
        self.write(|db| self.log(db, "exported", None, what))
    }

    /// Fills an empty archive from an export of some `format`, wholly or not at all. `read` loads
    /// every table, and `finish` runs once they have been found sound.
    pub fn restore<T>(
        self,
        format: u32,
        made: Timestamp,
        mut source: T,
        read: impl Fn(&mut T, &str, &dyn Fn(&mut dyn BufRead) -> Result<()>) -> Result<()>,
        finish: impl FnOnce(T, &Self) -> Result<()>,
    ) -> Result<()> {
        // Rows refer to each other in circles, so their references are checked afterwards.
        self.db.pragma_update(None, "foreign_keys", false)?;
        self.write(|db| {
            ensure!(
                self.is_as_new()?,
                "the archive {} is not empty; name a new one with --archive",
                self.folder.display()
            );
            let mut load = |db: &Connection| {
                fill(db, |table| read(&mut source, table, &|rows| self.load_table(db, table, rows)))
            };
            if format == Self::FORMAT {
                load(db)?;
            } else {
                let mut older = empty_database(format)?;
                let loading = older.transaction()?;
                load(&loading)?;
                loading.commit()?;
                Migrations::from_slice(MIGRATIONS).to_latest(&mut older)?;
                fill(db, |table| copy_rows(&older, db, table))?;
            }
            mark_copy(db, made)?;
            self.check_restored()?;
            self.mark_all_unindexed()?;
            db.execute("INSERT INTO revisions (recording) SELECT key FROM recordings", [])?;
            self.log(db, "imported", None, "the whole archive")?;
            finish(source, &self)
        })
    }

    /// A table of settings has its row from the start.
    fn is_as_new(&self) -> Result<bool> {
        let new = empty_database(Self::FORMAT)?;
        for table in self.lasting_tables()?.iter().filter(|table| *table != SEQUENCES) {
            let sql = format!("SELECT count(*) FROM \"{table}\"");
            let count = |db: &Connection| db.query_row(&sql, [], |row| row.get::<_, i64>(0));
            if count(&self.db)? != count(&new)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes away the database that was made for a restore that failed.
    pub fn discard_empty(folder: &Path) {
        for name in [DATABASE, MIGRATION_LOCK, super::host::FILE] {
            let _ = std::fs::remove_file(folder.join(name));
        }
    }

    fn load_table(&self, db: &Connection, table: &str, rows: &mut dyn BufRead) -> Result<()> {
        let columns = texts_of(db, "SELECT name FROM pragma_table_info(?)", [table])?;
        let marks = vec!["?"; columns.len()].join(", ");
        let mut insert = db.prepare(&format!("INSERT INTO \"{table}\" VALUES ({marks})"))?;
        let uploads = Self::uploads_in(&self.folder);
        let mut load = |line: &[u8]| {
            ensure!(line.ends_with(b"\n"), "it is cut short, or over {} MB", LONGEST_ROW >> 20);
            let mut fields: Map<String, Value> = serde_json::from_slice(line)?;
            let cell = |column: &String| {
                from_json(
                    fields.remove(column).with_context(|| format!("it has no \"{column}\""))?,
                    &uploads,
                )
            };
            let cells = columns.iter().map(cell).collect::<Result<Vec<_>>>()?;
            if let Some(unknown) = fields.keys().next() {
                bail!("this Hearken does not know its \"{unknown}\"");
            }
            Ok(insert.execute(params_from_iter(cells))?)
        };
        let (mut line, mut number) = (Vec::new(), 1);
        while rows.take(LONGEST_ROW).read_until(b'\n', &mut line)? > 0 {
            load(&line).with_context(|| format!("line {number}"))?;
            line.clear();
            number += 1;
        }
        Ok(())
    }

    fn check_restored(&self) -> Result<()> {
        let sql = "SELECT \"table\" FROM pragma_foreign_key_check LIMIT 1";
        if let Some(table) = self.texts_of(sql, [])?.pop() {
            bail!("a row of its table \"{table}\" refers to one that is not there");
        }
        // Files and links are named after these two.
        let sql = "SELECT 1 FROM recordings WHERE length(sound_hash) < 32 OR id = ''
            OR id || sound_hash GLOB '*[^0-9a-f]*' OR instr(CAST(id || sound_hash AS BLOB), x'00')";
        ensure!(!self.db.prepare(sql)?.exists([])?, "a recording's ID or hash is not hexadecimal");
        let readable = |recording: Recording| self.origin(&recording).map(drop);
        self.each_recording(Viewer::Staff, readable).context("a record in it cannot be read")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whoever adds a table must decide whether exports carry it, and say so in the manual.
    #[test]
    fn every_table_is_either_exported_or_declared_rebuildable() {
        let folder = tempfile::tempdir().unwrap();
        let archive = Archive::scratch(folder.path()).unwrap();
        let manual = include_str!("../../../docs/reference/exports.md");
        let (kept, left_out) = manual.split_once("\n| Left out |").unwrap();
        let kept = kept.split_once("\n| Tables |").unwrap().1;
        let lasting = archive.lasting_tables().unwrap();
        let tables =
            archive.texts_of("SELECT name FROM sqlite_schema WHERE type = 'table'", []).unwrap();
        for table in &tables {
            let list = if lasting.contains(table) { kept } else { left_out };
            assert!(list.contains(&format!("`{table}`")), "exports.md lacks {table}");
        }
        assert_eq!(tables.len(), lasting.len() + LEFT_OUT.len());
    }
}
