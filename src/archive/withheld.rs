//! Restricted words, for keeping any copy of them in the text library out of the language models.

use std::ops::Range;

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::{Archive, Recording, Viewer, words_within};
use crate::files::fingerprint;
use crate::transcript::{Kind, text_of};

/// A seal may be of one name, and a copy is recognised by the words around it.
const CONTEXT_MS: u32 = 6_000;
/// An index has this very condition.
pub(super) const RESTRICTED: &str =
    "(seals != '[]' OR access NOT IN ('public', 'unpublished') OR holds != '[]')";

impl Archive {
    /// Each with whether all its words count. Nobody shelves a machine's transcript, so of one of
    /// those, only sealed passages do.
    fn restricted(&self) -> Result<Vec<(Recording, bool)>> {
        let mut restricted = Vec::new();
        for recording in
            self.find_recordings(Viewer::Staff, &format!("AND {RESTRICTED} ORDER BY key"), [])?
        {
            let recording = self.settled(&recording)?;
            let whole = recording.is_restricted() && self.origin(&recording)?.kind != Kind::Machine;
            if whole || !recording.seals.is_empty() {
                restricted.push((recording, whole));
            }
        }
        Ok(restricted)
    }

    /// Any change here means reading the whole library again, so corrections that come after the
    /// last change of access or seals count only from the next hour.
    fn settled(&self, recording: &Recording) -> Result<Recording> {
        let mut select = self.db.prepare_cached(
            "SELECT key FROM transcripts WHERE recording = ?1 AND key <= ?2 AND (base IS NULL
                OR made_at < strftime('%Y-%m-%d %H', 'now')
                OR key <= (SELECT restricted_as FROM recordings WHERE key = ?1))
             ORDER BY key DESC LIMIT 1",
        )?;
        let version = select.query_row([recording.key, recording.transcript], |row| row.get(0));
        Ok(recording.at_version(version.optional()?.unwrap_or(recording.transcript)))
    }

    /// Changes with [`Self::each_restricted_text`] and [`Self::removed_quotations`]. Empty if they
    /// give nothing.
    pub fn restricted_fingerprint(&self) -> Result<String> {
        let mark = |(recording, whole): (Recording, bool)| {
            format!("{} {whole} {:?}", recording.transcript, recording.sealed_ms())
        };
        let mut marks = self.removed_quotations()?;
        marks.extend(self.restricted()?.into_iter().map(mark));
        Ok(if marks.is_empty() { String::new() } else { fingerprint(&marks) })
    }

    /// Its sealed words, with those around them.
    pub fn sealed_text(&self, recording: &Recording) -> Result<String> {
        let widened = |span: &Range<u32>| {
            span.start.saturating_sub(CONTEXT_MS)..span.end.saturating_add(CONTEXT_MS)
        };
        let spans: Vec<_> = recording.sealed_ms().iter().map(widened).collect();
        Ok(text_of(&words_within(&self.passages(recording)?, &spans)))
    }

    /// Gives each text with whether it is sealed, rather than a whole restricted transcript.
    pub fn each_restricted_text(&self, mut take: impl FnMut(&str, bool)) -> Result<()> {
        for (recording, whole) in self.restricted()? {
            take(&self.sealed_text(&recording)?, true);
            if whole {
                take(&text_of(&self.words(&recording)?), false);
            }
        }
        Ok(())
    }
}
