//! The recordings that have text to harvest, and what of them must stay out.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Harvesting, Reach};
use crate::archive::{Access, Archive, Recording, Selection, Viewer, words_within};
use crate::audio::sound_hash;
use crate::ingest::import::SidecarFiles;
use crate::ingest::refresh::intact_original;
use crate::ingest::{catalogue, walk};
use crate::pipeline::Report;
use crate::pipeline::fusion::RecordingInfo;
use crate::transcript::Word;

pub struct Source {
    pub audio: PathBuf,
    /// What remarks call it.
    pub name: PathBuf,
    pub info: RecordingInfo,
    /// If the archive holds it.
    pub recording: Option<Recording>,
    pub text: Text,
    pub sealed_ms: Vec<Range<u32>>,
}

pub enum Text {
    Stored,
    File(Vec<Word>),
}

/// A source's words.
pub struct Written {
    pub words: Vec<Word>,
    /// Somebody wrote them all. Otherwise only the checked ones are not the machine's.
    pub are_human: bool,
    pub checked: Vec<Range<usize>>,
    pub sealed: Vec<Word>,
}

impl Source {
    pub fn written(&self, archive: &Path) -> Result<Written> {
        let (Text::Stored, Some(recording)) = (&self.text, &self.recording) else {
            let words = if let Text::File(words) = &self.text { words.clone() } else { Vec::new() };
            return Ok(Written { words, are_human: true, checked: Vec::new(), sealed: Vec::new() });
        };
        let archive = Archive::open(archive)?;
        let (passages, are_human) =
            (archive.passages(recording)?, archive.origin(recording)?.recognizer.is_empty());
        let (sealed, mut words, mut checked) =
            (words_within(&passages, &self.sealed_ms), Vec::new(), Vec::new());
        // What the machine filled in is nobody's writing until it has been checked.
        for passage in passages.into_iter().filter(|passage| !passage.is_filled()) {
            checked.extend(passage.checked.then(|| words.len()..words.len() + passage.words.len()));
            words.extend(passage.words);
        }
        Ok(Written { words, are_human, checked, sealed })
    }
}

impl Reach {
    fn allows(self, access: Access) -> bool {
        self >= match access {
            Access::Public => Self::Public,
            Access::Unpublished => Self::Unpublished,
            _ => Self::Restricted,
        }
    }
}

/// What is held may turn out to be private.
fn access_of(recording: &Recording) -> Access {
    if recording.holds.is_empty() { recording.access } else { Access::Private }
}

/// With how many more were left out for their access.
pub fn find(request: &Harvesting, report: &Report) -> Result<(Vec<Source>, usize)> {
    let archive = Archive::open_if_exists(request.archive)?;
    let (paths, names): (Vec<_>, Vec<_>) =
        request.named.iter().cloned().partition(|name| name.exists());
    let mut all = from_files(paths, archive.as_ref(), request, report)?;
    if request.named.is_empty() || !names.is_empty() {
        let archive = archive.map_or_else(|| Archive::open(request.archive), Ok)?;
        let named: Vec<_> =
            names.iter().map(|name| Selection::Named(name.display().to_string())).collect();
        let chosen =
            archive.chosen(if named.is_empty() { &[Selection::All] } else { &named }, false)?;
        let checked: Vec<_> =
            archive.recordings_with_checks()?.into_iter().map(|one| one.id).collect();
        for (recording, _) in chosen {
            let is_wanted = !named.is_empty()
                || request.scope.is_none_or(|scope| scope.covers(&recording.description));
            if is_wanted
                && (checked.contains(&recording.id)
                    || archive.origin(&recording)?.recognizer.is_empty())
            {
                let audio = intact_original(&archive, &recording)?
                    .map_or_else(|| archive.access_copy(&recording), Ok)?;
                let (name, info, access) =
                    (recording.file_name.clone().into(), recording.info(), access_of(&recording));
                all.push((
                    Source {
                        audio,
                        name,
                        info,
                        sealed_ms: recording.sealed_ms(),
                        recording: Some(recording),
                        text: Text::Stored,
                    },
                    access,
                ));
            }
        }
    }
    let count = all.len();
    let mut sources: Vec<_> = all
        .into_iter()
        .filter(|(_, access)| request.reach.allows(*access))
        .map(|(one, _)| one)
        .collect();
    sources
        .iter_mut()
        .filter(|_| request.reach == Reach::Restricted)
        .for_each(|one| one.sealed_ms.clear());
    let left_out = count - sources.len();
    Ok((sources, left_out))
}

/// Recordings with transcripts beside them, or one recording and then its transcript.
fn from_files(
    mut paths: Vec<PathBuf>,
    archive: Option<&Archive>,
    request: &Harvesting,
    report: &Report,
) -> Result<Vec<(Source, Access)>> {
    let is_pair =
        matches!(&paths[..], [audio, text] if audio.is_file() && walk::is_companion(text));
    let named_text = paths.pop_if(|_| is_pair);
    let found = walk::find(&paths, Some(request.archive), None, report);
    let (entries, beside) = (
        catalogue::read(&found, None, false, archive, report)?.entries,
        SidecarFiles::new(report, &found.bounds),
    );
    let mut sources = Vec::new();
    for (audio, entry) in found.files.into_iter().zip(entries) {
        let said = if entry.is_held() {
            Access::Private
        } else {
            entry.catalogue_access.unwrap_or(Access::Public)
        };
        let description = entry.description.unwrap_or_default();
        let read = || {
            let hash = archive.map_or_else(|| sound_hash(&audio), |one| one.sound_hash(&audio))?;
            let held = archive
                .map_or(Ok(None), |archive| archive.recording_with_sound(Viewer::Staff, &hash))?;
            ensure!(
                !archive.map_or(Ok(false), |archive| archive.was_removed(&hash))?,
                "it was removed from the archive"
            );
            let script = beside.script(&audio, &description, named_text.as_deref())?;
            let text = script
                .map(|script| Text::File(script.words().0))
                .or(held.as_ref().map(|_| Text::Stored));
            anyhow::Ok((hash, held, text.context("it has no transcript beside it")?))
        };
        let Ok((hash, recording, text)) = read().inspect_err(|cause| report.problem(&audio, cause))
        else {
            continue;
        };

        let access = recording.as_ref().map_or(said, |held| access_of(held).narrowest(said));
        let info = recording.as_ref().map_or(
            RecordingInfo {
                dates: entry.dates,
                description,
                sound_hash: Some(hash),
                ..RecordingInfo::default()
            },
            Recording::info,
        );
        let sealed_ms = recording.as_ref().map(Recording::sealed_ms).unwrap_or_default();
        sources.push((
            Source { name: audio.clone(), audio, info, recording, text, sealed_ms },
            access,
        ));
    }
    Ok(sources)
}
