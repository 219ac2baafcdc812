//! Reading the records of recordings.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, Row};
use serde::Serialize;

use crate::archive::Passage;
use crate::archive::access::seals;
use crate::archive::access::terms::RESTRICTED;
use crate::archive::{Access, Archive, Hold, Seal, Viewer};
use crate::date::DateRange;
use crate::formats::catalogue::Description;
use crate::pipeline::fusion::RecordingInfo;
use crate::text::Language;
use crate::transcript::seconds;
use crate::transcript::{Word, text_of};

const BY_DATE: &str = "ORDER BY date_latest IS NULL, date_earliest, file_name, key";

/// A finished recording. Only a read on behalf of a [`Viewer`] makes one, so having it is the
/// permission to read its words and its sound, except for what is hidden from that viewer.
#[derive(Debug, Clone, Serialize)]
pub struct Recording {
    #[serde(skip)]
    pub(in crate::archive) key: i64,
    #[serde(skip)]
    pub(in crate::archive) transcript: i64,
    #[serde(skip)]
    pub(in crate::archive) sound_hash: String,
    #[serde(rename = "recording")]
    pub id: String,
    #[serde(rename = "file")]
    pub file_name: String,
    #[serde(skip)]
    pub file_name_released: bool,
    #[serde(skip)]
    pub(in crate::archive) is_file_name_masked: bool,
    /// It is as visitors would get it, though they may not yet.
    #[serde(skip)]
    pub is_previewed: bool,
    /// The headings of those of its other columns that visitors see.
    #[serde(skip)]
    pub public_columns: Vec<String>,
    #[serde(flatten)]
    pub description: Description,
    /// What its transcript is in, if that is known.
    pub transcript_language: Option<Language>,
    pub dates: Option<DateRange>,
    pub access: Access,
    /// The restriction that waits for it to be published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once_published: Option<Access>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "reasons")]
    pub holds: Vec<Hold>,
    /// In order of their starts.
    pub seals: Vec<Seal>,
    #[serde(skip)]
    pub(in crate::archive) hidden_ms: Vec<Range<u32>>,
    #[serde(rename = "duration", serialize_with = "in_seconds")]
    pub duration_ms: u32,
    /// Set when some of the original could not be read.
    pub damage: Option<String>,
}

fn in_seconds<S: serde::Serializer>(ms: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(seconds(*ms))
}

fn reasons<S: serde::Serializer>(holds: &[Hold], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(holds.iter().map(|hold| &hold.reason))
}

impl Recording {
    /// What may guide its recognition.
    pub fn info(&self) -> RecordingInfo {
        RecordingInfo {
            dates: self.dates,
            description: self.description.clone(),
            sound_hash: Some(self.sound_hash.clone()),
            language: self.language(),
            ..RecordingInfo::default()
        }
    }

    /// The catalogue's title, or else the file's name without its extension.
    pub fn title(&self) -> &str {
        match self.description.title.as_str() {
            "" if self.is_file_name_masked && self.description.identifier.is_empty() => {
                "Untitled recording"
            }
            "" => self.file_name.rsplit_once('.').map_or(&self.file_name, |(stem, _)| stem),
            title => title,
        }
    }

    /// What its words are read as.
    pub fn language(&self) -> Language {
        self.known_language().unwrap_or_default()
    }

    /// Its catalogue's, or else its transcript's.
    pub fn languages(&self) -> Vec<Language> {
        self.language_names().into_iter().filter_map(Language::named).collect()
    }

    /// The names of its [`Self::languages`], and whatever else its catalogue has there.
    pub fn language_names(&self) -> Vec<&str> {
        let names: Vec<_> = Language::usual_names(&self.description.language).collect();
        if names.is_empty() {
            self.transcript_language.map(Language::name).into_iter().collect()
        } else {
            names
        }
    }

    /// Its transcript's, or else its catalogue's first.
    pub fn known_language(&self) -> Option<Language> {
        let catalogued = || Language::all_named(&self.description.language).first().copied();
        self.transcript_language.or_else(catalogued)
    }

    /// That of some of its words, where they show one of their own.
    pub fn language_of(&self, words: &[Word]) -> Option<Language> {
        let text = text_of(words);
        self.known_language()
            .map(|main| main.or_that_of(&text))
            .or_else(|| Language::of_text(&text))
    }

    /// That of each of its passages. Where its own is not known, that may be because it has two.
    pub fn languages_of(&self, passages: &[Passage]) -> Vec<Option<Language>> {
        let main = self.known_language().unwrap_or_default();
        let each = main.of_each(&Vec::from_iter(passages.iter().map(Passage::text)));
        let is_known = self.known_language().is_some() || each.iter().any(|&own| own != main);
        each.into_iter().map(|own| is_known.then_some(own)).collect()
    }

    /// Its number in this archive, which is never used again.
    pub fn key(&self) -> i64 {
        self.key
    }

    /// Its place in a list by date.
    pub fn order(&self) -> impl Ord + '_ {
        (
            self.dates.is_none(),
            self.dates.and_then(|dates| dates.earliest),
            &self.file_name,
            self.key,
        )
    }

    pub fn sound_hash(&self) -> &str {
        &self.sound_hash
    }

    pub fn has_sound(&self, hash: &str) -> bool {
        self.sound_hash == hash
    }

    /// As anyone but staff may have it.
    pub(in crate::archive) fn from_row(row: &Row) -> Result<Self> {
        Self::with_nothing_hidden(row).map(Self::restricted)
    }

    pub(in crate::archive) fn with_nothing_hidden(row: &Row) -> Result<Self> {
        let public_columns: Vec<String> =
            serde_json::from_str(row.get_ref("public_columns")?.as_str()?)?;
        Ok(Self {
            key: row.get("key")?,
            transcript: row.get::<_, Option<i64>>("transcript")?.unwrap_or(0),
            sound_hash: row.get("sound_hash")?,
            id: row.get("id")?,
            file_name: row.get("file_name")?,
            file_name_released: row.get("file_name_released")?,
            is_file_name_masked: false,
            is_previewed: false,
            description: whole_description(row)?.without_staff_fields(&public_columns),
            public_columns,
            transcript_language: row.get("language")?,
            dates: dates(row)?,
            access: row.get("access")?,
            once_published: row.get("once_published")?,
            holds: serde_json::from_str(row.get_ref("holds")?.as_str()?)?,
            seals: seals::from_column(row.get_ref("seals")?.as_str()?)?,
            hidden_ms: Vec::new(),
            duration_ms: row.get("duration_ms")?,
            damage: row.get("damage")?,
        })
    }
}

pub(in crate::archive) fn dates(row: &Row) -> Result<Option<DateRange>> {
    let day = |column| {
        anyhow::Ok(row.get::<_, Option<String>>(column)?.map(|day| day.parse()).transpose()?)
    };
    let (earliest, approximate) = (day("date_earliest")?, row.get("date_approximate")?);
    Ok(day("date_latest")?.map(|latest| DateRange { earliest, latest, approximate }))
}

pub(in crate::archive) fn whole_description(row: &Row) -> Result<Description> {
    Ok(serde_json::from_str(row.get_ref("description")?.as_str()?)?)
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Totals {
    pub recordings: usize,
    pub duration_ms: u64,
}

/// How many recordings are surely from a decade, and how many more may be.
#[derive(Debug, Default, Serialize)]
pub struct DecadeCount {
    pub exact: u32,
    pub possible: u32,
}

/// A date with no known start counts for none.
pub fn count_by_decade(recordings: &[Recording]) -> BTreeMap<i16, DecadeCount> {
    let mut decades = BTreeMap::<_, DecadeCount>::new();
    for dates in recordings.iter().filter_map(|recording| recording.dates) {
        for decade in dates
            .earliest
            .into_iter()
            .flat_map(|first| first.year() / 10..=dates.latest.year() / 10)
        {
            let count = decades.entry(decade * 10).or_default();
            *if dates.approximate { &mut count.possible } else { &mut count.exact } += 1;
        }
    }
    decades
}

impl Archive {
    pub fn recording(&self, viewer: Viewer, id: &str) -> Result<Option<Recording>> {
        Ok(self.find_recordings(viewer, "AND id = ?", [id])?.pop())
    }

    pub fn recording_with_sound(&self, viewer: Viewer, hash: &str) -> Result<Option<Recording>> {
        Ok(self.find_recordings(viewer, "AND sound_hash = ?", [hash])?.pop())
    }

    /// The key of the recording with this sound, finished or not, and whether any of it is restricted.
    pub fn restriction_of(&self, sound_hash: &str) -> Result<Option<(i64, bool)>> {
        let sql = format!("SELECT key, {RESTRICTED} FROM recordings WHERE sound_hash = ?");
        Ok(self
            .db
            .prepare_cached(&sql)?
            .query_row([sound_hash], |row| row.try_into())
            .optional()?)
    }

    /// A slice of the recordings in order of date, undated ones last.
    pub fn recordings(&self, viewer: Viewer, slice: Range<u32>) -> Result<Vec<Recording>> {
        let order = format!("{BY_DATE} LIMIT ? OFFSET ?");
        self.find_recordings(viewer, &order, [slice.end - slice.start, slice.start])
    }

    /// The recordings, and among them those that are closed to the viewer, which have neither words nor sound.
    pub fn listed(&self, viewer: Viewer) -> Result<Vec<Recording>> {
        self.read_recordings(viewer, &format!("{} {BY_DATE}", viewer.may_know_of()), [])
    }

    /// One of [`Self::listed`].
    pub fn listing(&self, viewer: Viewer, id: &str) -> Result<Option<Recording>> {
        Ok(self
            .read_recordings(viewer, &format!("{} AND id = ?", viewer.may_know_of()), [id])?
            .pop())
    }

    pub(in crate::archive) fn find_recordings(
        &self,
        viewer: Viewer,
        rest: &str,
        params: impl Params,
    ) -> Result<Vec<Recording>> {
        self.read_recordings(viewer, &format!("{} {rest}", viewer.may_see()), params)
    }

    pub(in crate::archive) fn read_recordings(
        &self,
        viewer: Viewer,
        chosen: &str,
        params: impl Params,
    ) -> Result<Vec<Recording>> {
        let sql = format!("SELECT * FROM recordings WHERE {chosen}");
        let read = |row: &Row| match viewer {
            Viewer::Staff => Ok(Recording {
                description: whole_description(row)?,
                ..Recording::with_nothing_hidden(row)?
            }),
            Viewer::Previewing(key) if row.get::<_, i64>("key")? == key => {
                let whole = Recording::with_nothing_hidden(row)?;
                let (access, holds) = (Access::Public, Vec::new());
                Ok(Recording { access, once_published: None, holds, is_previewed: true, ..whole }
                    .restricted())
            }
            _ => Recording::from_row(row),
        };
        self.db.prepare_cached(&sql)?.query_and_then(params, read)?.collect()
    }

    pub fn totals(&self, viewer: Viewer) -> Result<Totals> {
        let sql = format!(
            "SELECT count(*), total(duration_ms) FROM recordings WHERE {}",
            viewer.may_see()
        );
        let (recordings, duration_ms): (u32, f64) =
            self.db.query_row(&sql, [], |row| row.try_into())?;
        Ok(Totals { recordings: recordings as usize, duration_ms: duration_ms as u64 })
    }
}
