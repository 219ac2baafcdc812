//! Keeping references in the archive, each with its recording.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::files::{Files, Named, Remark};
use crate::archive::catalogue::directory::stem;
use crate::archive::transcripts::references::Reference;
use crate::archive::{Archive, Directory, Matching, Recording};
use crate::audio::estimate_snr;
use crate::formats::segments::Script;
use crate::formats::segments::names::of_transcript;
use crate::text::counted;

#[derive(Default, Serialize)]
pub struct Added {
    /// The IDs of the recordings.
    pub added: Vec<String>,
    /// How many of those had a reference already.
    pub replaced: usize,
    /// What their files hold that is not scored.
    pub passed_over: Vec<Remark>,
    pub problems: Vec<Remark>,
}

impl Added {
    pub fn summary(&self) -> String {
        let added = counted(self.added.len(), "reference");
        match self.replaced {
            0 => format!("Added {added}."),
            replaced => format!("Added {added}, replacing {}.", counted(replaced, "earlier one")),
        }
    }
}

/// Stores each transcript with the recording of its name or, if one is given, with `recording`.
/// One that `check` refuses is a problem, and replaces nothing.
pub fn add_references(
    archive: &Archive,
    mut files: Files,
    recording: Option<&Recording>,
    check: impl Fn(&Recording, &Script) -> Result<()>,
) -> Result<Added> {
    if let Some(recording) = recording {
        if files.may_be_one_recording() {
            files.name_as(&recording.id);
        } else if files.problems.is_empty() {
            let cause = "a reference for it must be one file, of that recording alone";
            return Ok(Added {
                problems: vec![Remark::new(&recording.file_name, cause)],
                ..Added::default()
            });
        } else {
            return Ok(Added { problems: files.problems, ..Added::default() });
        }
    }
    let directory = Directory::of(archive, Matching::Loose)?;
    let (named, problems) = files.into_named(|name| directory.knows(name));
    let mut result = Added { problems, ..Added::default() };
    for Named { name, file, script } in named.into_values() {
        let of_file = (name == stem(&file)).then(|| of_transcript(Path::new(&file)));
        let name = of_file.into_iter().flatten().find(|name| directory.knows(name)).unwrap_or(name);
        match directory.find(&name).and_then(|found| check(found, &script).map(|()| found)) {
            Ok(recording) => {
                let snr_db =
                    estimate_snr(&archive.access_copy(recording)?).unwrap_or_default().snr_db;
                let file_name = file.rsplit(['/', '\\']).next().unwrap_or_default().into();
                result.passed_over.extend(Remark::on_passed_over(&file, &script));
                let reference = Reference { file_name, script, snr_db };
                result.replaced += usize::from(archive.set_reference(recording, &reference)?);
                result.added.push(recording.id.clone());
            }
            Err(cause) => result.problems.push(Remark::new(file, cause)),
        }
    }
    Ok(result)
}
