//! A recording's transcript as a file.

use std::collections::HashSet;

use anyhow::Result;

use super::Choice;
use super::choice::Exposure;
use crate::archive::{Archive, Recording, Viewer};
use crate::formats::transcript::{Format, Provenance};
use crate::transcript::Transcript;

/// Leaves room for an ID and an extension in the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 200;

/// `viewer` is the one for whom the recording was read.
pub fn transcript_file(
    archive: &Archive,
    viewer: Viewer,
    recording: &Recording,
    format: Format,
) -> Result<Vec<u8>> {
    let mut words = archive.words(recording)?;
    // They are the recogniser's raw guesses, which the site never shows.
    if viewer != Viewer::Staff {
        words.iter_mut().for_each(|word| word.alternatives.clear());
    }
    let (origin, duration_ms) = (archive.origin(recording)?, recording.duration_ms);
    Ok(format.write(&provenance(archive, recording)?, &Transcript { origin, duration_ms, words }))
}

fn provenance(archive: &Archive, recording: &Recording) -> Result<Provenance> {
    let about = &recording.description;
    let restriction = match Exposure::of(archive, recording)? {
        Exposure::Public => "",
        Exposure::Sealed => "Restricted: it includes sealed passages",
        Exposure::Restricted => "Restricted: the recording is not public",
    };
    let notes = [
        ("Access", restriction),
        ("Speaker", &about.speaker),
        ("Date Recorded", &about.date),
        ("Content Note", &about.content_note),
        ("Rights", &about.rights),
        ("Credit", &about.credit),
    ];
    Ok(Provenance {
        name: file_stem(recording),
        title: recording.title().into(),
        languages: recording.languages().iter().map(|one| one.iso_639_3().into()).collect(),
        responsible_party: archive.repository()?.with_country(),
        identifiers: vec![
            (about.identifier.clone(), "Identifier"),
            (recording.id.clone(), "Hearken ID"),
        ],
        originating_file: recording.file_name.clone(),
        notes: notes.map(|(name, note)| (name, note.into())).into(),
        cuts_ms: recording.cuts_ms(),
    })
}

/// The original's name without its extension, and without what some file system would refuse.
pub fn file_stem(recording: &Recording) -> String {
    let name = &recording.file_name;
    let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_matches(['.', ' ']);
    let stem = if stem.is_empty() { &recording.id } else { stem };
    stem.replace(|c: char| c.is_control() || "/\\:*?\"<>|%".contains(c), "_")
}

impl Choice<'_> {
    /// Gives each file's name and content. Where two originals have one name, the later adds its ID.
    pub fn transcripts(
        &self,
        formats: &[Format],
        mut take: impl FnMut(&str, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut taken = HashSet::new();
        self.each(|recording| {
            let mut stem = file_stem(&recording);
            while !taken.insert(stem.to_lowercase()) {
                stem = format!("{stem}-{}", recording.id);
            }
            Format::all().iter().filter(|format| formats.contains(format)).try_for_each(|&format| {
                let content = transcript_file(self.archive, self.viewer, &recording, format)?;
                take(&format!("{stem}.{}", format.extension()), content)
            })
        })
    }
}
