//! The ending of what is closed or sealed until a date.

use anyhow::Result;
use jiff::civil::Date;

use super::seals::change_seals;
use super::terms;
use crate::archive::accounts::log;
use crate::archive::{Access, Archive};

const CALENDAR: &str = "the calendar";

impl Archive {
    /// Opens what was closed or sealed until `day` or earlier, and says whether there was any.
    /// Every connection and every request starts with this, so nothing has to run at midnight.
    pub fn open_what_is_due(&self, day: Date) -> Result<bool> {
        let (until, closed) = (day.to_string(), Access::Closed(day));
        let keys = |sql: &str, value: &dyn rusqlite::ToSql| -> Result<Vec<i64>> {
            let mut select = self.db.prepare_cached(sql)?;
            Ok(select.query_map([value], |row| row.get(0))?.collect::<Result<_, _>>()?)
        };
        let opening =
            || keys("SELECT key FROM recordings WHERE access BETWEEN 'closed' AND ?", &closed);
        let lapsing = || keys("SELECT key FROM recordings WHERE seal_lapses <= ?", &until);
        if opening()?.is_empty() && lapsing()?.is_empty() {
            return Ok(false);
        }
        self.write(|db| {
            for key in opening()? {
                terms::set(db, key, Access::Public)?;
                log::record(db, CALENDAR, "changed access", Some(key), "public")?;
            }
            for key in lapsing()? {
                change_seals(db, key, |seals| {
                    let mut lapsed =
                        seals.extract_if(.., |seal| seal.until.is_some_and(|d| d <= day));
                    lapsed.try_for_each(|seal| {
                        log::record(db, CALENDAR, "lifted a seal", Some(key), &seal.summary())
                    })
                })?;
            }
            Ok(true)
        })
    }
}
