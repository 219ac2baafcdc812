//! Who changed a transcript, when and how, and going back to what it was. For staff alone.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use rusqlite::{OptionalExtension, Row, params};

use super::OF_VERSION;
use super::versions::{Action, add_passage};
use crate::archive::{Archive, Correction, Passage, Recording, Refusal};
use crate::transcript::Kind;

/// How one version came to be.
pub struct Change {
    pub version: i64,
    pub action: Action,
    /// Empty for the machine.
    pub author: String,
    /// In UTC.
    pub time: String,
    pub kind: Kind,
    /// The label of what made the words that it began with.
    pub system: String,
    /// The whole transcript that it corrects, unless it is one itself.
    pub(super) base: Option<i64>,
}

/// One passage before and after a change, which may have made it or taken it away.
#[derive(Default)]
pub struct Changed {
    pub before: Option<Passage>,
    pub after: Option<Passage>,
}

impl Changed {
    pub fn either(&self) -> &Passage {
        self.after.as_ref().or(self.before.as_ref()).expect("a change has a side")
    }

    /// Before and after.
    pub fn texts(&self) -> [String; 2] {
        [&self.before, &self.after].map(|side| side.as_ref().map(Passage::text).unwrap_or_default())
    }

    /// What changed besides the words.
    pub fn remarks(&self) -> Vec<String> {
        let (before, Some(after)) = (self.before.as_ref(), &self.after) else { return Vec::new() };
        let speakers = [before.and_then(Passage::speaker), after.speaker()];
        let [old, new] = speakers.map(|name| name.unwrap_or("none"));
        let speaker =
            (old != new && !after.words.is_empty()).then(|| format!("speaker: {old} → {new}"));
        let check = (before.is_some_and(|before| before.checked) != after.checked)
            .then(|| if after.checked { "checked" } else { "no longer checked" }.into());
        speaker.into_iter().chain(check).collect()
    }
}

impl Change {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            version: row.get("key")?,
            action: Action::named(row.get_ref("action")?.as_str()?, row.get("about")?),
            author: row.get("author")?,
            time: row.get("made_at")?,
            kind: row.get("kind")?,
            system: row.get("system")?,
            base: row.get("base")?,
        })
    }

    pub fn summary(&self) -> String {
        let what = self.action.description();
        match self.action {
            Action::Transcribe => format!("{what} ({})", self.system),
            Action::Import => format!("{}: {what} ({})", self.author, self.system),
            _ => format!("{}: {what}", self.author),
        }
    }

    /// Whether it changed some passages of the transcript that `current` is a version of.
    pub fn can_be_undone(&self, current: &Self) -> bool {
        self.base == Some(current.whole())
    }

    fn whole(&self) -> i64 {
        self.base.unwrap_or(self.version)
    }
}

impl Correction<'_> {
    /// Whether the change was made to the transcript that this is a draft of.
    pub fn follows(&self, change: &Change) -> bool {
        change.base == Some(self.base)
    }
}

impl Archive {
    /// How many versions there are, and a slice of them, newest first.
    pub fn history(
        &self,
        recording: &Recording,
        slice: Range<u32>,
    ) -> Result<(usize, Vec<Change>)> {
        let count = "SELECT count(*) FROM transcripts WHERE recording = ?";
        let total: u32 = self.db.query_row(count, [recording.key], |row| row.get(0))?;
        let mut select = self.db.prepare(
            "SELECT * FROM transcripts WHERE recording = ? ORDER BY key DESC LIMIT ? OFFSET ?",
        )?;
        let slice = (recording.key, slice.end - slice.start, slice.start);
        Ok((total as usize, select.query_map(slice, Change::from_row)?.collect::<Result<_, _>>()?))
    }

    pub fn change(&self, recording: &Recording, version: i64) -> Result<Change> {
        let mut select =
            self.db.prepare_cached("SELECT * FROM transcripts WHERE recording = ? AND key = ?")?;
        let found = select.query_row([recording.key, version], Change::from_row).optional()?;
        Ok(found.ok_or_else(|| Refusal::new(format!("this recording has no version {version}")))?)
    }

    pub fn current_change(&self, recording: &Recording) -> Result<Change> {
        self.change(recording, recording.transcript)
    }

    /// Who made a passage what it is. Empty for the machine.
    pub fn author_of(&self, passage: &Passage) -> Result<String> {
        let mut select = self.db.prepare_cached(
            "SELECT author FROM transcripts WHERE key = (SELECT since FROM passages WHERE key = ?)",
        )?;
        Ok(select.query_row([passage.key], |row| row.get(0))?)
    }

    /// In order. There are none for a whole transcript.
    pub fn changed_by(&self, change: &Change) -> Result<Vec<Changed>> {
        let mut select = self.db.prepare_cached(
            "SELECT * FROM passages WHERE until = ?1
             UNION ALL SELECT * FROM passages WHERE since = ?1 AND since != transcript",
        )?;
        let mut places = BTreeMap::<String, Changed>::new();
        let mut rows = select.query([change.version])?;
        while let Some(row) = rows.next()? {
            let passage = Passage::from_row(row)?;
            let changed = places.entry(passage.place.clone()).or_default();
            let is_new = row.get::<_, i64>("since")? == change.version;
            *if is_new { &mut changed.after } else { &mut changed.before } = Some(passage);
        }
        Ok(places.into_values().collect())
    }

    /// Makes a new version that is as `version` was. Nothing is done if the current one is no longer
    /// `seen`, which would take away changes that the caller has not looked at.
    pub fn go_back(&self, recording: &Recording, version: i64, seen: i64) -> Result<()> {
        let wanted = self.change(recording, version)?;
        self.correct(recording, Action::GoBack(version), |correction| {
            let unseen = "the transcript has changed since you looked; read its history again";
            ensure!(correction.parent == seen, Refusal::new(unseen));
            ensure!(version != seen, Refusal::new("that is the current version"));
            correction.like = (version, wanted.kind);
            let new = correction.version()?;
            let passages = correction.select(&format!("{OF_VERSION} ORDER BY place"), [version])?;
            if wanted.whole() != correction.base {
                correction
                    .db
                    .execute("UPDATE transcripts SET base = NULL WHERE key = ?", params![new])?;
                return passages
                    .iter()
                    .try_for_each(|p| add_passage(correction.db, new, new, p).map(drop));
            }
            let by_place = correction.passages()?.into_iter().map(|now| (now.place.clone(), now));
            let mut current: BTreeMap<_, _> = by_place.collect();
            for mut passage in passages {
                if current.remove(&passage.place).is_none_or(|now| !now.is_like(&passage)) {
                    correction.put(&mut passage)?;
                }
            }
            current.keys().try_for_each(|place| correction.remove(place))
        })
    }
}
