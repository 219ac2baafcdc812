//! The staff's list of recordings, and the parts of an interview.

use std::ops::Range;

use anyhow::Result;
use rusqlite::params;

use crate::archive::{Archive, Recording, Viewer};
use crate::text::tokens;

/// As in the index `recordings_by_interview`.
const INTERVIEW: &str = "description ->> 'collection', coalesce(description ->> 'part_of', description ->> 'identifier')";
const MOST_ERRORS: &str =
    "(SELECT estimated_wer FROM qualities WHERE qualities.recording = recordings.key) DESC, key";
/// What stands in an identifier's cell when there is none.
const NO_IDENTIFIER: [&str; 7] = ["n/a", "na", "none", "unknown", "tbd", "tba", "0"];

pub(super) fn is_identifier(cell: &str) -> bool {
    cell.contains(char::is_alphanumeric) && !NO_IDENTIFIER.contains(&&*cell.to_lowercase())
}

/// An empty field lets everything through.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Each is somewhere in the record, the file's name or the ID.
    pub words: String,
    /// One of [`Self::ACCESS`].
    pub access: String,
    pub collection: String,
    /// One of [`Self::NEEDS`].
    pub needs: String,
    /// One of [`Self::ORDERS`].
    pub order: String,
}

/// A name, what it means, and its SQL.
type Choice = (&'static str, &'static str, &'static str);

impl Filter {
    pub const ACCESS: [&str; 5] = ["public", "unpublished", "readers", "closed", "private"];
    pub const NEEDS: [Choice; 5] = [
        ("held", "Held", "holds != '[]'"),
        (
            "review",
            "Out since before the upgrade",
            "key IN (SELECT notices.recording FROM notices)",
        ),
        ("date", "No readable date", "date_latest IS NULL"),
        ("title", "No title", "coalesce(description ->> 'title', '') = ''"),
        ("decision", "Catalogue and edit differ", "sources ->> 'disputed' != '[]'"),
    ];
    pub const ORDERS: [Choice; 5] = [
        ("newest", "Newest first", "key DESC"),
        ("date", "Date recorded", "date_latest IS NULL, date_earliest, file_name"),
        ("title", "Title", "lower(coalesce(nullif(description ->> 'title', ''), file_name)), key"),
        ("identifier", "Identifier", "description ->> 'identifier', file_name, key"),
        ("errors", "Most in need of checking", MOST_ERRORS),
    ];

    /// It takes the words, the access and the collection as its first parameters.
    fn condition(&self) -> String {
        let needs = Self::NEEDS.iter().find(|(name, ..)| *name == self.needs);
        format!(
            "FROM recordings LEFT JOIN records ON recording = key WHERE {} AND {}
             AND (?2 = '' OR instr(access, ?2) = 1) AND (?3 = '' OR description ->> 'collection' = ?3)
             AND (?1 = '[]' OR NOT EXISTS (SELECT 1 FROM json_each(?1)
                  WHERE NOT instr(concat_ws(' ', words, lower(file_name), recordings.id), value)))",
            Viewer::Staff.may_see(),
            needs.map_or("true", |&(.., sql)| sql)
        )
    }
}

impl Archive {
    /// For staff: how many recordings pass a filter, and a slice of them.
    pub fn filtered(&self, filter: &Filter, slice: Range<u32>) -> Result<(usize, Vec<Recording>)> {
        let order = Filter::ORDERS.iter().find(|(name, ..)| *name == filter.order);
        let order = order.unwrap_or(&Filter::ORDERS[0]).2;
        let mut select = self
            .db
            .prepare_cached(&format!("SELECT key {} ORDER BY {order}", filter.condition()))?;
        let words = serde_json::to_string(&tokens(&filter.words))?;
        let keys =
            select.query_map([&words, &filter.access, &filter.collection], |row| row.get(0))?;
        let keys: Vec<i64> = keys.collect::<Result<_, _>>()?;
        let mut recordings = Vec::new();
        for key in keys.iter().take(slice.end as usize).skip(slice.start as usize) {
            recordings.extend(self.find_recordings(Viewer::Staff, "AND key = ?", [key])?);
        }
        Ok((keys.len(), recordings))
    }

    /// For staff: the name of every collection.
    pub fn collections(&self) -> Result<Vec<String>> {
        let mut select = self.db.prepare_cached(
            "SELECT DISTINCT description ->> 'collection' FROM recordings WHERE description ->> 'collection' > '' ORDER BY 1",
        )?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The parts of a recording's interview that the viewer may see, in order. None if it is the only one.
    pub fn parts(&self, viewer: Viewer, recording: &Recording) -> Result<Vec<Recording>> {
        let whole = format!("SELECT {INTERVIEW} FROM recordings WHERE key = ?");
        let (collection, name): (Option<String>, Option<String>) =
            self.db.query_row(&whole, [recording.key], |row| row.try_into())?;
        let Some(name) = name.filter(|name| is_identifier(name)) else { return Ok(Vec::new()) };
        let mut select = self.db.prepare_cached(&format!(
            "SELECT key, coalesce(description ->> 'part', ''), file_name FROM recordings WHERE ({INTERVIEW}) = (?, ?)"
        ))?;
        let siblings = select.query_map(params![collection, name], |row| row.try_into())?;
        let mut siblings: Vec<(i64, String, String)> = siblings.collect::<Result<_, _>>()?;
        siblings.sort_by_cached_key(|(key, part, file)| (natural(part), natural(file), *key));
        let mut parts = Vec::new();
        for (key, ..) in siblings {
            parts.extend(self.find_recordings(viewer, "AND key = ?", [key])?);
        }
        Ok(if parts.len() > 1 { parts } else { Vec::new() })
    }
}

impl Recording {
    /// The order in which chosen recordings become parts: by any part that they have, then by file name.
    pub fn part_order(&self) -> impl Ord + use<> {
        (natural(&self.description.part), natural(&self.file_name))
    }
}

/// Sorts "tape 2" before "Tape 10".
fn natural(text: &str) -> Vec<(usize, Vec<u8>)> {
    let text = text.to_lowercase();
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits: Vec<u8> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
            (digits.len(), digits)
        }
        false => (usize::MAX, run.to_vec()),
    };
    runs.map(key).collect()
}
