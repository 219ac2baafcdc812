//! Narrowing a restored backup to what the archive that it replaces allowed. Nothing is widened.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Params, params};
use serde::Serialize;

use crate::archive::access::drift::seal_strays_from;
use crate::archive::access::seals::{change_seals, from_column};
use crate::archive::access::terms::Terms;
use crate::archive::access::{copies, holds};
use crate::archive::catalogue::documents::Visibility;
use crate::archive::db::tables::copy_rows;
use crate::archive::{Access, Archive, FromFile, Hold, Recording, Seal, Viewer, access};
use crate::formats::catalogue::{Column, Field};
use crate::text::{tokens, trimmed};
use crate::transcript::{sentences, text_of};

/// Who may sign in, and what is waiting to be done, stay as they are now.
const AS_THEY_ARE: [&str; 4] = ["accounts", "secrets", "attempts", "jobs"];
/// The rows of both archives count.
const OF_BOTH: [&str; 6] = [
    "closings",
    "former_sounds",
    "removed_paths",
    "removed_quotations",
    "removed_uploads",
    "uploaded_files",
];

/// Counts of what was closed after the backup was made, and stays so.
#[derive(Debug, Default, Serialize)]
pub struct Carried {
    pub restricted: usize,
    pub seals: usize,
    pub removed: usize,
    pub documents: usize,
    /// Recordings that came after the backup, and so are not in the archive any more.
    pub later_recordings: usize,
    /// Their access copies and waveforms.
    #[serde(skip)]
    pub later_media: Vec<PathBuf>,
}

impl Archive {
    pub(super) fn carry_from(&self, old: &Self) -> Result<Carried> {
        self.write(|db| {
            let mut carried = Carried::default();
            for table in AS_THEY_ARE {
                db.execute(&format!("DELETE FROM {table}"), [])?;
            }
            AS_THEY_ARE
                .iter()
                .chain(&OF_BOTH)
                .try_for_each(|table| copy_rows(&old.db, db, table))?;
            self.carry_columns(old)?;
            self.carry_removals(old, &mut carried)?;
            for now in old.stored("TRUE", [])? {
                let same = self.same_as(&now.id, &now.sound_hash)?;
                same.iter().try_for_each(|then| self.narrow(then, old, &now, &mut carried))?;
                if same.is_empty() {
                    self.remember(old, &now, &mut carried)?;
                }
            }
            copies::carry(&old.db, db)?;
            carried.documents = self.carry_documents(old)?;
            if self.takes_suggestions()? && !old.takes_suggestions()? {
                self.take_suggestions(false)?;
            }
            self.carry_keys(old)?;
            Ok(carried)
        })
    }

    /// Finished or not.
    fn stored(&self, chosen: &str, params: impl Params) -> Result<Vec<Recording>> {
        self.read_recordings(Viewer::Staff, chosen, params)
    }

    /// A better transfer has another hash, and sound that was ingested again has another ID.
    fn same_as(&self, id: &str, sound_hash: &str) -> Result<Vec<Recording>> {
        self.stored("id = ? OR sound_hash = ?", [id, sound_hash])
    }

    fn carry_removals(&self, old: &Self, carried: &mut Carried) -> Result<()> {
        let mut select =
            old.db.prepare("SELECT sound_hash, id, seals, admitted, removed_at FROM removed")?;
        for row in select.query_map([], |row| row.try_into())? {
            let (sound_hash, id, seals, admitted, time): (String, String, String, bool, String) =
                row?;
            let same = self.same_as(&id, &sound_hash)?;
            if admitted && !same.is_empty() {
                // As the next ingest would have brought it back.
                for then in &same {
                    carried.restricted +=
                        usize::from(self.narrow_access(then, Access::Private.into())?);
                    carried.seals += self.add_seals(then, &from_column(&seals)?)?;
                }
                continue;
            }
            if !same.is_empty() {
                self.withhold_quotations(&self.quotations(&same)?)?;
                self.remove(&same)?;
                carried.removed += same.len();
            }
            self.db.execute(
                "INSERT INTO removed (sound_hash, id, seals, admitted, removed_at) VALUES (?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT DO UPDATE SET (sound_hash, seals, admitted, removed_at) = (?1, ?3, ?4, ?5)",
                params![sound_hash, id, seals, admitted, time],
            )?;
        }
        Ok(())
    }

    fn narrow(
        &self,
        then: &Recording,
        old: &Self,
        now: &Recording,
        carried: &mut Carried,
    ) -> Result<()> {
        let mut is_narrowed = self.narrow_access(then, now.terms())?;
        for hold in now.holds.iter().cloned().chain(self.hold_for_names(then, old, now)?) {
            is_narrowed |= holds::place(&self.db, self.actor(), then.key, &hold)?;
        }
        carried.restricted += usize::from(is_narrowed);
        carried.seals += self.add_seals(then, &now.seals)?;
        // The backup's transcript may give the sealed words other times.
        seal_strays_from(&self.db, then.key, (&old.db, now.transcript))?;
        let one = std::slice::from_ref(then);
        if !now.file_name_released {
            self.release(one, FromFile::Name, false)?;
        }
        if now.description.clone().with_tags() != now.description {
            self.release(one, FromFile::Tags, false)?;
        }
        if then.description.allows_clips() && !now.description.allows_clips() {
            let edit = (Column::Known(Field::Clips), now.description.clips.clone());
            self.edit_records(one, &[edit])?;
        }
        Ok(())
    }

    fn narrow_access(&self, recording: &Recording, limit: Terms) -> Result<bool> {
        let narrowest = Terms::read(&self.db, recording.key)?.narrowest(limit);
        let is_narrowed = access::terms::set(&self.db, recording.key, narrowest)?;
        if is_narrowed {
            self.log(&self.db, "changed access", Some(recording.key), &narrowest.access().name())?;
        }
        Ok(is_narrowed)
    }

    /// Columns mean what staff last said, so one that they took from visitors stays theirs alone.
    fn carry_columns(&self, old: &Self) -> Result<()> {
        let (then, now) = (self.meanings()?, old.meanings()?);
        let sql = "SELECT heading FROM columns";
        for heading in [self.texts_of(sql, [])?, old.texts_of(sql, [])?].concat() {
            if then.of(&heading) != now.of(&heading) {
                self.explain_column(&heading, now.of(&heading))?;
            }
        }
        Ok(())
    }

    /// Those that it lacks. Gives their number.
    fn add_seals(&self, recording: &Recording, seals: &[Seal]) -> Result<usize> {
        let has: HashSet<_> =
            recording.seals.iter().map(|seal| (&seal.span_ms, seal.until)).collect();
        let lacking =
            Vec::from_iter(seals.iter().filter(|seal| !has.contains(&(&seal.span_ms, seal.until))));
        for seal in &lacking {
            self.log(&self.db, "sealed a passage", Some(recording.key), &seal.summary())?;
        }
        if !lacking.is_empty() {
            change_seals(&self.db, recording.key, |seals| {
                seals.extend(lacking.iter().copied().cloned());
                Ok(())
            })?;
        }
        Ok(lacking.len())
    }

    /// A restricted recording that the backup lacks comes back private and sealed, if it is ingested again.
    fn remember(&self, old: &Self, later: &Recording, carried: &mut Carried) -> Result<()> {
        carried.later_recordings += 1;
        carried.later_media.extend(old.media_of(later).paths());
        if later.is_restricted() || !later.seals.is_empty() {
            let seals =
                old.texts_of("SELECT seals FROM recordings WHERE key = ?", [later.key])?.concat();
            self.db.execute(
                "INSERT INTO removed (sound_hash, id, seals, admitted) VALUES (?1, ?2, ?3, 1)
                 ON CONFLICT DO UPDATE SET seals = ?3",
                [&later.sound_hash, &later.id, &seals],
            )?;
        }
        Ok(())
    }

    /// A visitor gets a document only if they got the same text from the old archive.
    fn carry_documents(&self, old: &Self) -> Result<usize> {
        let sql = "SELECT id || ' ' || iif(state = 'shown', sha256, state) FROM documents";
        let now: HashSet<_> = old.texts_of(sql, [])?.into_iter().collect();
        let readable = |archive: &Self, viewer| -> Result<HashSet<String>> {
            Ok(archive.all_documents(viewer)?.into_iter().map(|document| document.id).collect())
        };
        let mut closed = HashSet::new();
        for viewer in [Viewer::Public, Viewer::Reader] {
            closed.extend(&readable(self, viewer)? - &readable(old, viewer)?);
        }
        let mut count = 0;
        for document in self.all_documents(Viewer::Staff)? {
            let is_same = now.contains(
                &self.texts_of(&format!("{sql} WHERE key = ?"), [document.key])?.concat(),
            );
            let visibility = match document.state {
                _ if now.contains(&format!("{} removed", document.id)) => Visibility::Removed,
                Visibility::Staff => continue,
                _ if is_same && !closed.contains(&document.id) => continue,
                _ => Visibility::Staff,
            };
            self.set_visibility(&document, visibility)?;
            count += 1;
        }
        Ok(count)
    }

    /// No key that the old archive gave out is given again, so a page that is still open changes nothing else.
    fn carry_keys(&self, old: &Self) -> Result<()> {
        let mut select = old.db.prepare("SELECT name, seq FROM sqlite_sequence")?;
        for row in select.query_map([], |row| row.try_into())? {
            let (table, last): (String, i64) = row?;
            let raise = "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1";
            if self.db.execute(raise, params![table, last])? == 0 {
                self.db
                    .execute("INSERT INTO sqlite_sequence VALUES (?, ?)", params![table, last])?;
            }
        }
        Ok(())
    }

    /// Records and transcripts go back to what they were, but a name may have been taken out for someone's sake.
    fn hold_for_names(
        &self,
        then: &Recording,
        old: &Self,
        now: &Recording,
    ) -> Result<Option<Hold>> {
        let kept: HashSet<_> = old.shown_text(now)?.iter().flat_map(|text| tokens(text)).collect();
        let is_gone =
            |word: &&str| is_telling(word) && tokens(word).iter().any(|one| !kept.contains(one));
        let texts = self.shown_text(then)?;
        // The first word of a sentence has a capital whatever it is.
        let mut words = texts.iter().flat_map(|text| text.split_whitespace().skip(1));
        Ok(words.find(is_gone).map(|word| {
            let reason =
                format!("the backup has \"{}\", which was later taken out of it", trimmed(word));
            Hold::new(format!("restored over version {}", now.transcript), reason)
        }))
    }

    /// The fields that visitors get, the speakers, and each sentence.
    fn shown_text(&self, recording: &Recording) -> Result<Vec<String>> {
        let (about, words) = (&recording.description, self.words(recording)?);
        let speakers = words.iter().filter_map(|word| word.speaker.as_deref());
        let names: HashSet<&str> = speakers.chain([&*about.speaker, &about.interviewer]).collect();
        let fields = Field::ALL.iter().map(|&field| about.field(field).to_owned());
        let names = names.into_iter().map(|name| format!("by {name}"));
        Ok(names.chain(fields).chain(sentences(&words).map(text_of)).collect())
    }
}

/// A name, or a number such as a telephone's.
fn is_telling(word: &str) -> bool {
    let word = trimmed(word);
    word.chars().count() > 2 && word.starts_with(|c: char| c.is_uppercase() || c.is_numeric())
}
