//! The dated texts and the names that language models learn from.

use crate::text::passage_index::TextSink;
use anyhow::{Result, ensure};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

use crate::archive::Archive;
use crate::files::sha256;
use crate::text::sound::Pronunciation;
use crate::text::{Language, comparable, counted};

pub const MAX_NAMES: usize = 100_000;
/// Hexadecimal digits of a text's hash that make its ID, and that count towards a fingerprint.
const ID_DIGITS: usize = 15;
/// The `decade` column of undated texts.
const NO_DECADE: i16 = 0;

/// The texts of one decade in one language.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Shelf {
    pub language: Language,
    /// `None` for texts that are undated, or whose date spans too long.
    pub decade: Option<i16>,
    pub texts: usize,
    pub words: usize,
    /// The same for the same texts, in any archive and whatever the order of adding.
    pub fingerprint: String,
}

/// What the library knows about a text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Label {
    pub title: String,
    pub source: String,
    /// As it was typed.
    pub date: Option<String>,
    pub decade: Option<i16>,
    /// A new text that is given none is in the one that it seems to be in, or else in English.
    pub language: Option<Language>,
}

/// A text that is ready to store.
pub struct NewText {
    label: Label,
    language: Language,
    body: String,
    sha256: String,
    words: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StoredText {
    pub id: String,
    #[serde(flatten)]
    pub label: Label,
    pub words: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelving {
    Added,
    /// It took another date or language.
    Redated,
    AlreadyThere,
}

impl NewText {
    pub fn new(label: Label, body: String) -> Self {
        let sha256 = sha256(body.as_bytes()).expect("reading memory does not fail");
        let language = label.language.or_else(|| Language::of_text(&body)).unwrap_or_default();
        Self { label, language, sha256, words: body.split_ascii_whitespace().count(), body }
    }

    pub fn label(&self) -> &Label {
        &self.label
    }

    pub fn words(&self) -> usize {
        self.words
    }
}

impl Archive {
    /// Gives the texts in one language, each with its decade, less what is not `allowed`.
    pub fn each_text_in(
        &self,
        language: Language,
        allowed: &dyn Fn(&str) -> String,
        take: TextSink,
    ) -> Result<()> {
        for shelf in self.shelves()?.iter().filter(|shelf| shelf.language == language) {
            self.each_text(shelf, |body| take(shelf.decade, &allowed(body)))?;
        }
        Ok(())
    }

    /// The shelves that hold any text, by language: the undated one first, and then by decade.
    pub fn shelves(&self) -> Result<Vec<Shelf>> {
        let mut query = self.db.prepare_cached(
            "SELECT nullif(decade, 0), texts, words, printf('%015x', checksum), language
             FROM shelves WHERE texts > 0 ORDER BY language, decade",
        )?;
        let shelves = query.query_map([], |row| {
            Ok(Shelf {
                language: row.get(4)?,
                decade: row.get(0)?,
                texts: row.get::<_, i64>(1)? as usize,
                words: row.get::<_, i64>(2)? as usize,
                fingerprint: row.get(3)?,
            })
        })?;
        Ok(shelves.collect::<Result<_, _>>()?)
    }

    /// Visits the texts of one shelf, in an order that depends only on their content. Blank lines
    /// separate a text's paragraphs.
    pub fn each_text(
        &self,
        shelf: &Shelf,
        mut visit: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let mut query = self.db.prepare(
            "SELECT body FROM texts JOIN text_bodies USING (key) WHERE language = ? AND decade = ? ORDER BY sha256",
        )?;
        let mut rows = query.query((shelf.language, shelf.decade.unwrap_or(NO_DECADE)))?;
        while let Some(row) = rows.next()? {
            visit(row.get_ref(0)?.as_str()?)?;
        }
        Ok(())
    }

    /// Every text, by decade and source.
    pub fn texts(&self) -> Result<Vec<StoredText>> {
        let mut query = self.db.prepare(
            "SELECT substr(sha256, 1, ?), title, source, date, nullif(decade, 0), words, language
             FROM texts ORDER BY decade, source, key",
        )?;
        let texts = query.query_map([ID_DIGITS as i64], |row| {
            let (title, source, date, decade) =
                (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
            Ok(StoredText {
                id: row.get(0)?,
                label: Label { title, source, date, decade, language: row.get(6)? },
                words: row.get::<_, i64>(5)? as usize,
            })
        })?;
        Ok(texts.collect::<Result<_, _>>()?)
    }

    /// A text that is already there is kept once, and takes the new date or language if it comes with one.
    pub fn add_texts(&self, texts: &[NewText]) -> Result<Vec<Shelving>> {
        self.write(|db| {
            let shelvings: Vec<_> =
                texts.iter().map(|text| shelve(db, text)).collect::<Result<_>>()?;
            let changed = shelvings.iter().filter(|one| **one != Shelving::AlreadyThere).count();
            self.log_count(db, "added to the library", changed, "text")?;
            Ok(shelvings)
        })
    }

    pub fn remove_texts(&self, texts: &[StoredText]) -> Result<()> {
        self.write(|db| {
            let mut find =
                db.prepare("SELECT key FROM texts WHERE sha256 > ?1 AND sha256 < ?1 || 'g'")?;
            for text in texts {
                if let Some(key) = find.query_row([&text.id], |row| row.get(0)).optional()? {
                    count(db, key, -1)?;
                    db.prepare_cached("DELETE FROM texts WHERE key = ?")?.execute([key])?;
                }
            }
            self.log_count(db, "removed from the library", texts.len(), "text")
        })
    }

    pub fn has_fetched(&self, collection: &str, revision: &str) -> Result<bool> {
        let query = "SELECT 1 FROM fetched WHERE collection = ? AND revision = ?";
        Ok(self.db.prepare(query)?.exists([collection, revision])?)
    }

    pub fn set_fetched(&self, collection: &str, revision: &str) -> Result<()> {
        self.db.execute("REPLACE INTO fetched VALUES (?, ?)", [collection, revision])?;
        Ok(())
    }

    /// The names that the recogniser listens out for, in alphabetical order.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut query = self.db.prepare("SELECT name FROM names ORDER BY folded")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Returns how many were new. A name that differs only in case or apostrophe takes the new spelling.
    pub fn add_names(&self, names: &[String]) -> Result<usize> {
        self.write(|db| {
            let total =
                || db.query_row("SELECT count(*) FROM names", [], |row| row.get::<_, i64>(0));
            let before = total()?;
            let mut insert = db.prepare(
                "INSERT INTO names VALUES (?1, ?2, NULL) ON CONFLICT DO UPDATE SET name = ?2 WHERE name != ?2",
            )?;
            let mut changed = 0;
            for name in names {
                changed += insert.execute([&comparable(name), name])?;
            }
            self.log_count(db, "added to the name list", changed, "name")?;
            let after = total()?;
            ensure!(
                after as usize <= MAX_NAMES,
                "that makes {after} names, and the limit is {MAX_NAMES}; none was added"
            );
            Ok((after - before) as usize)
        })
    }

    /// Says how a name on the list is said or, with no `sounds`, that it is said as it is written.
    pub fn set_sounds(&self, name: &str, sounds: Option<&str>) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE names SET sounds = ?1 WHERE folded = ?2 AND sounds IS NOT ?1";
            let changed = db.execute(sql, (sounds, comparable(name)))?;
            self.log_count(db, "changed how a name is said", changed, "name")
        })
    }

    /// The names that staff have said how to say.
    pub fn pronunciations(&self) -> Result<Vec<Pronunciation>> {
        let mut query = self.db.prepare_cached(
            "SELECT name, sounds FROM names WHERE sounds IS NOT NULL ORDER BY folded",
        )?;
        let pronunciations = query
            .query_map([], |row| Ok(Pronunciation { name: row.get(0)?, sounds: row.get(1)? }))?;
        Ok(pronunciations.collect::<Result<_, _>>()?)
    }

    /// Returns those that were not on the list.
    pub fn remove_names<'a>(&self, names: &'a [String]) -> Result<Vec<&'a str>> {
        self.write(|db| {
            let mut missing = Vec::new();
            let mut delete = db.prepare("DELETE FROM names WHERE folded = ?")?;
            for name in names {
                if delete.execute([comparable(name)])? == 0 {
                    missing.push(name.as_str());
                }
            }
            self.log_count(db, "removed from the name list", names.len() - missing.len(), "name")?;
            Ok(missing)
        })
    }

    /// A backup is told from an older archive by its log, so these changes must be there.
    fn log_count(&self, db: &Connection, action: &str, count: usize, noun: &str) -> Result<()> {
        if count == 0 { Ok(()) } else { self.log(db, action, None, &counted(count, noun)) }
    }
}

fn shelve(db: &Connection, text: &NewText) -> Result<Shelving> {
    let NewText { label, language, body, sha256, words } = text;
    let Label { title, source, date, decade, language: given } = label;
    let decade = decade.unwrap_or(NO_DECADE);
    let mut find = db.prepare_cached("SELECT key, date, language FROM texts WHERE sha256 = ?")?;
    let found: Option<(i64, Option<String>, Language)> =
        find.query_row([sha256], |row| row.try_into()).optional()?;
    match found {
        Some((_, dated, known))
            if (date.is_none() || *date == dated) && given.is_none_or(|given| given == known) =>
        {
            Ok(Shelving::AlreadyThere)
        }
        Some((key, ..)) => {
            count(db, key, -1)?;
            db.prepare_cached(
                "UPDATE texts SET date = coalesce(?1, date), decade = iif(?1 IS NULL, decade, ?2),
                 language = coalesce(?3, language) WHERE key = ?4",
            )?
            .execute(params![date, decade, given, key])?;
            count(db, key, 1)?;
            Ok(Shelving::Redated)
        }
        None => {
            let checksum = i64::from_str_radix(&sha256[..ID_DIGITS], 16)?;
            let key = db
                .prepare_cached("INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")?
                .insert(params![
                    sha256,
                    checksum,
                    title,
                    source,
                    date,
                    decade,
                    *words as i64,
                    language
                ])?;
            db.prepare_cached("INSERT INTO text_bodies VALUES (?, ?)")?
                .execute(params![key, body])?;
            count(db, key, 1)?;
            Ok(Shelving::Added)
        }
    }
}

/// Adds a text to its shelf's totals, or with a `sign` of -1 takes it off them.
fn count(db: &Connection, key: i64, sign: i64) -> Result<()> {
    let mut update = db.prepare_cached(
        "INSERT INTO shelves SELECT language, decade, ?2, ?2 * words, ?2 * checksum FROM texts WHERE key = ?1
         ON CONFLICT DO UPDATE SET
             texts = texts + excluded.texts,
             words = words + excluded.words,
             checksum = (checksum + excluded.checksum) & ((1 << 60) - 1)",
    )?;
    update.execute([key, sign])?;
    Ok(())
}
