//! Releasing what came with a file and no catalogue vouched for: its name and its tags.

use anyhow::Result;
use rusqlite::params;

use crate::archive::catalogue::records;
use crate::archive::{Archive, Recording};
use crate::formats::catalogue::Description;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FromFile {
    Name,
    Tags,
}

impl Archive {
    /// Lets visitors have it, or takes it back. Returns how many recordings that changed.
    pub fn release(
        &self,
        recordings: &[Recording],
        what: FromFile,
        is_released: bool,
    ) -> Result<usize> {
        self.write(|db| {
            let mut changed = 0;
            for key in recordings.iter().map(|recording| recording.key) {
                let (has_changed, detail) = match what {
                    FromFile::Name => {
                        let sql = "UPDATE recordings SET file_name_released = ?1 WHERE key = ?2 AND file_name_released != ?1";
                        (db.prepare_cached(sql)?.execute(params![is_released, key])? > 0, "its file name")
                    }
                    FromFile::Tags => {
                        let moved = if is_released { Description::with_tags } else { Description::into_staff_tags };
                        (records::rearrange(db, key, |sources| sources.move_tags(moved))?, "its tags")
                    }
                };
                if has_changed {
                    self.log(db, if is_released { "released" } else { "kept for staff" }, Some(key), detail)?;
                    changed += 1;
                }
            }
            Ok(changed)
        })
    }
}

impl Recording {
    /// Its title as visitors may find it. Empty if they get none.
    pub fn released_title(&self) -> &str {
        if self.file_name_released { self.title() } else { &self.description.title }
    }

    /// Gives it a name that tells nothing, unless its own is released.
    pub(super) fn mask_file_name(&mut self) {
        if !self.file_name_released {
            let name = Some(&self.description.identifier).filter(|name| !name.is_empty());
            self.file_name = format!("{}.mp3", name.unwrap_or(&self.id));
            self.is_file_name_masked = true;
        }
    }
}
