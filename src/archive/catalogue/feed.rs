//! What harvesters may be told: the records that the public sees, and which of them have gone.

use anyhow::Result;
use rusqlite::Params;
use serde_json::json;

use crate::archive::{Archive, Recording, Viewer};

pub struct FeedItem {
    pub id: String,
    /// In seconds since 1970.
    pub changed_at: i64,
    /// None once it has been removed or restricted, and nothing tells the two apart.
    pub recording: Option<Recording>,
}

/// Which items to list. They come in order of ID, so that a change never moves one past a harvester.
#[derive(Default)]
pub struct Harvest {
    /// Both included.
    pub from: i64,
    pub until: i64,
    pub collections: Option<Vec<String>>,
    /// The last ID that has been listed.
    pub after: String,
}

const COLLECTION: &str = "description ->> 'collection'";
const HARVESTED: &str = "WHERE stamp BETWEEN ?1 AND ?2 AND id > ?3
    AND (?4 IS NULL OR collection IN (SELECT value FROM json_each(?4)))";

/// Each item's `id`, `is_listed`, `stamp` and `collection`.
fn items() -> String {
    format!(
        "(SELECT datestamps.id AS id, key IS NOT NULL AS is_listed,
             iif(key IS NULL, withdrawn_at, changed_at) AS stamp,
             iif(key IS NULL, withdrawn_from, {COLLECTION}) AS collection
         FROM datestamps LEFT JOIN recordings ON recordings.id = datestamps.id AND {}
         WHERE key IS NOT NULL OR withdrawn_at IS NOT NULL)",
        Viewer::Public.may_know_of()
    )
}

impl Harvest {
    fn params(&self) -> impl Params {
        let collections = self.collections.as_ref().map(|names| json!(names).to_string());
        (self.from, self.until, self.after.clone(), collections)
    }
}

impl Archive {
    fn feed_items(&self, rest: &str, params: impl Params) -> Result<Vec<FeedItem>> {
        let mut select =
            self.db.prepare_cached(&format!("SELECT id, stamp FROM {} {rest}", items()))?;
        let items = select.query_and_then(params, |row| {
            let (id, changed_at): (String, _) = row.try_into()?;
            Ok(FeedItem { recording: self.listing(Viewer::Public, &id)?, id, changed_at })
        });
        items?.collect()
    }

    pub fn feed_item(&self, id: &str) -> Result<Option<FeedItem>> {
        Ok(self.feed_items("WHERE id = ?", [id])?.pop())
    }

    pub fn feed(&self, harvest: &Harvest, limit: u32) -> Result<Vec<FeedItem>> {
        self.feed_items(&format!("{HARVESTED} ORDER BY id LIMIT {limit}"), harvest.params())
    }

    pub fn feed_size(&self, harvest: &Harvest) -> Result<u32> {
        let sql = format!("SELECT count(*) FROM {} {HARVESTED}", items());
        Ok(self.db.query_row(&sql, harvest.params(), |row| row.get(0))?)
    }

    pub fn earliest_datestamp(&self) -> Result<i64> {
        let sql = format!("SELECT coalesce(min(stamp), unixepoch()) FROM {}", items());
        Ok(self.db.query_row(&sql, [], |row| row.get(0))?)
    }

    pub fn feed_collections(&self, with_withdrawn: bool) -> Result<Vec<String>> {
        let chosen = "collection != '' AND (is_listed OR ?) ORDER BY 1";
        let sql = format!("SELECT DISTINCT collection FROM {} WHERE {chosen}", items());
        self.texts_of(&sql, [with_withdrawn])
    }

    /// Those of the recordings that `viewer` may hear.
    pub fn collection_names(&self, viewer: Viewer) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT {COLLECTION} AS name FROM recordings WHERE {} AND name != '' ORDER BY name",
            viewer.may_see()
        );
        self.texts_of(&sql, [])
    }

    /// In order of date. An empty name means those that are in no collection.
    pub fn public_recordings_in(&self, collections: &[String]) -> Result<Vec<Recording>> {
        let rest = format!(
            "AND coalesce({COLLECTION}, '') IN (SELECT value FROM json_each(?))
             ORDER BY date_latest IS NULL, date_earliest, file_name"
        );
        self.find_recordings(Viewer::Public, &rest, [json!(collections).to_string()])
    }

    /// In the order in which they were added, with few in memory at a time.
    pub fn each_recording(
        &self,
        viewer: Viewer,
        mut take: impl FnMut(Recording) -> Result<()>,
    ) -> Result<()> {
        let some = "AND key > ? AND key <= ? ORDER BY key";
        let last = "SELECT max(key) FROM (SELECT key FROM recordings WHERE key > ? ORDER BY key LIMIT 500)";
        let mut after = i64::MIN;
        while let Some(last) = self.db.query_row(last, [after], |row| row.get(0))? {
            self.find_recordings(viewer, some, [after, last])?
                .into_iter()
                .try_for_each(&mut take)?;
            after = last;
        }
        Ok(())
    }
}
