//! An interview: the recordings of one collection that are part of one whole, or share an identifier.
//!
//! Pages list the parts that are spelt alike. A name that staff type also reaches other spellings.

use anyhow::Result;
use rusqlite::params;

use crate::archive::{Archive, Recording, Viewer};

/// As in the index `recordings_by_interview`.
const INTERVIEW: &str = "description ->> 'collection', coalesce(description ->> 'part_of', description ->> 'identifier')";
/// What stands in an identifier's cell when there is none.
const NO_IDENTIFIER: [&str; 7] = ["n/a", "na", "none", "unknown", "tbd", "tba", "0"];

fn names_an_interview(cell: &str) -> bool {
    cell.contains(char::is_alphanumeric) && !NO_IDENTIFIER.contains(&&*cell.to_lowercase())
}

/// Whether the `recordings` that answer to `name` are the parts of one interview.
pub(super) fn are_parts(name: &str, recordings: &[Recording]) -> bool {
    let [first, _, ..] = recordings else { return false };
    let collection = |part: &Recording| part.description.collection.to_lowercase();
    names_an_interview(name) && recordings.iter().all(|part| collection(part) == collection(first))
}

impl Archive {
    /// The parts of a recording's interview that the viewer may see, in order. None if it is the only one.
    pub fn parts(&self, viewer: Viewer, recording: &Recording) -> Result<Vec<Recording>> {
        let whole = format!("SELECT {INTERVIEW} FROM recordings WHERE key = ?");
        let (collection, name): (Option<String>, Option<String>) =
            self.db.query_row(&whole, [recording.key], |row| row.try_into())?;
        let Some(name) = name.filter(|name| names_an_interview(name)) else {
            return Ok(Vec::new());
        };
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
