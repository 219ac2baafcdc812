//! The staff's list of recordings.

use std::ops::Range;

use anyhow::Result;

use crate::archive::{Archive, Recording, Viewer};
use crate::text::tokens;

const MOST_ERRORS: &str =
    "(SELECT estimated_wer FROM qualities WHERE qualities.recording = recordings.key) DESC, key";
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
}
