//! The transcripts that an ingest finds beside recordings, or that their catalogue names.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::exported::{is_cut, is_export};
use super::timing::{has_word_times, time};
use super::unheard::Sound;
use super::{Fit, Offer, Options, names};
use crate::archive::{Archive, Entry, Intake, Recording};
use crate::fault::{BadFile, blame};
use crate::files::Bounds;
use crate::formats::catalogue::Description;
use crate::formats::segments::{Script, may_be_transcript};
use crate::ingest::catalogue::matching::FileFinder;
use crate::ingest::walk::folder_of;
use crate::pipeline::Report;
use crate::text::{counted, folded, name_key};

/// The headings of catalogue columns that name a transcript's file.
const COLUMNS: [&str; 4] =
    ["transcript", "transcript file", "transcript filename", "object transcript"];
/// A file in one of these formats is meant as a transcript. Another may be notes or slides.
const ONLY_TRANSCRIPTS: [&str; 5] = ["vtt", "srt", "sbv", "ctm", "stm"];
const EXPORTED: &str = "it only repeats one that the archive has, as an export does";

/// A folder's files, by each name that they may be a transcript of.
type Listing = HashMap<String, Vec<PathBuf>>;

pub struct SidecarFiles<'a> {
    report: &'a Report<'a>,
    folders: Mutex<HashMap<PathBuf, Listing>>,
    finder: FileFinder,
    bounds: Bounds,
}

/// Those of the `companions` that are named as transcripts of the `recordings`, and the rest.
pub fn transcripts_among<'a>(
    companions: &'a [PathBuf],
    recordings: &[PathBuf],
    entries: &[Entry],
) -> (Vec<&'a PathBuf>, Vec<&'a PathBuf>) {
    let in_folder = |file: &Path, name: String| folder_of(file).join(name);
    let undescribed = Description::default();
    let (mut named, mut in_catalogue) = (HashSet::<PathBuf>::new(), HashSet::new());
    for (file, entry) in recordings.iter().zip(entries) {
        let description = entry.description.as_ref().unwrap_or(&undescribed);
        named.extend(names::in_files(file, description).into_iter().map(|n| in_folder(file, n)));
        in_catalogue.extend(catalogued(description).and_then(Path::file_name).map(name_key));
    }
    companions.iter().partition(|file| {
        let mut names = names::of_transcript(file).into_iter();
        file.file_name().is_some_and(|name| in_catalogue.contains(&name_key(name)))
            || names::rank(file).is_some() && names.any(|n| named.contains(&in_folder(file, n)))
    })
}

fn listing(folder: &Path, bounds: &Bounds) -> Listing {
    let mut listing = Listing::new();
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for file in files.filter(|file| bounds.admit(file) && file.is_file() && may_be_transcript(file))
    {
        let mut names = names::of_transcript(&file);
        if is_xml(&file) {
            // OHMS names its recordings. XML with no transcript or index is the catalogue's business.
            let Ok(scripts) = Offer::open(&file).and_then(|offer| offer.scripts()) else {
                continue;
            };
            names.extend(scripts.into_iter().filter_map(|script| script.name).map(name_key));
        }
        for name in names {
            listing.entry(name).or_default().push(file.clone());
        }
    }
    listing
}

fn is_xml(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
}

/// The cell that names a transcript. It may lead only downwards, since editors can change it.
fn catalogued(description: &Description) -> Option<&Path> {
    let cells =
        description.other.iter().filter(|(heading, _)| COLUMNS.contains(&&*folded(heading)));
    cells.map(|(_, cell)| Path::new(cell.trim_start_matches('/'))).find(|path| {
        let downwards = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        names::rank(path).is_some() && path.components().all(downwards)
    })
}

impl<'a> SidecarFiles<'a> {
    /// It opens no file outside the `bounds`.
    pub fn new(report: &'a Report, bounds: &Bounds) -> Self {
        let (folders, finder) = Default::default();
        Self { report, folders, finder, bounds: bounds.clone() }
    }

    /// The best first. A catalogue's word is the last, so it leaves no choice.
    fn candidates(&self, audio: &Path, description: &Description) -> Result<Vec<PathBuf>> {
        let folder = folder_of(audio);
        if let Some(named) = catalogued(description) {
            // Its catalogue is in the recording's folder or in one above.
            let folder = std::path::absolute(folder)?;
            let mut files = folder.ancestors().filter_map(|above| self.finder.find(above, named));
            let file = files.find(|file| self.bounds.admit(file));
            let missing = || {
                format!(
                    "its catalogue names the transcript {}, which is not there",
                    named.display()
                )
            };
            return Ok(vec![file.with_context(missing)?]);
        }
        let mut folders = self.folders.lock().expect("no job panicked");
        let listing = folders.entry(folder.into()).or_insert_with(|| listing(folder, &self.bounds));
        let names = names::in_files(audio, description);
        let mut files: Vec<PathBuf> =
            names.iter().filter_map(|name| listing.get(name)).flatten().cloned().collect();
        files.sort_by_cached_key(|file| (names::rank(file), file.as_os_str().len(), file.clone()));
        files.dedup();
        Ok(files)
    }

    /// The text of the `named` file, or else of the best that can be read beside the recording.
    pub fn script(
        &self,
        audio: &Path,
        description: &Description,
        named: Option<&Path>,
    ) -> Result<Option<Script>> {
        let files = named
            .map_or_else(|| self.candidates(audio, description), |file| Ok(vec![file.into()]))?;
        let read = |file: &PathBuf| {
            let script = Offer::open(file)
                .and_then(|offer| offer.script_for(&names::in_files(audio, description)));
            script.with_context(|| file.display().to_string())
        };
        let scripts = files.iter().map(read);
        scripts
            .filter(|script| !script.as_ref().is_ok_and(Script::is_only_index))
            .reduce(|first, next| first.or(next))
            .transpose()
    }

    /// Finishes a new recording with a transcript that has word times, if it has one that its sound
    /// bears out. The result is the number of words.
    pub fn adopt(&self, archive: &Archive, intake: &Intake, audio: &Path) -> Result<Option<usize>> {
        if !archive.never_had_transcript(intake)? {
            return Ok(None);
        }
        let description = intake.described()?.0;
        // Whatever is wrong with a file is reported once the recording has been recognised.
        let timed = |file: PathBuf| {
            let offer = Offer::open(&file).ok()?;
            let script = offer.script_for(&names::in_files(audio, &description)).ok()?;
            let words = script.words().0;
            (has_word_times(&words) && !is_cut(&offer.content, &script))
                .then_some((offer, script, words))
        };
        let files = self.candidates(audio, &description).unwrap_or_default();
        let may_be_timed = |file: &PathBuf| names::rank(file) <= names::rank(Path::new("a.vtt"));
        let Some((offer, script, words)) = files.into_iter().filter(may_be_timed).find_map(timed)
        else {
            return Ok(None);
        };
        let sound = Sound::of(audio)?;
        if !sound.bears_out(&words, script.duration_ms) {
            self.report.note(
                &offer.path,
                "its times alone do not show that it fits, so it will be checked by recognition",
            );
            return Ok(None);
        }
        let timed = time(&script, &offer.source(), None, sound.decoded.duration_ms)?;
        intake.copy_and_compare(audio)?;
        intake.save_findings(&sound.survey.findings(&timed.transcript.words))?;
        intake.finish(&timed.transcript, sound.decoded.damage.as_deref())?;
        let recording = intake.finished()?.context("the recording has been removed")?;
        archive.note_import(&recording, &offer.record(Ok(&timed.fit))?)?;
        sound.decoded.notes.iter().for_each(|note| self.report.note(audio, note));
        self.announce(&offer, &timed.fit);
        Ok(Some(words.len()))
    }

    /// Imports the best file that fits, unless the recording has taken that one before.
    pub fn import(&self, archive: &Archive, recording: &Recording, audio: &Path) -> Result<()> {
        let files = self.candidates(audio, &recording.description);
        let mut files =
            files.inspect_err(|cause| self.report.problem(audio, cause)).unwrap_or_default();
        self.keep_indexes(&mut files, archive, recording, audio)?;
        // Hearken's own JSON stands in for recognition, which any other transcript goes before.
        let is_own = |file: &PathBuf| {
            names::rank(file) == names::rank(Path::new("a.json"))
                && Offer::open(file)
                    .and_then(|offer| offer.script_for(&[]))
                    .is_ok_and(|script| script.about.origin.is_some())
        };
        files.sort_by_cached_key(is_own);
        let (earlier, mut refusals) = (archive.imports(recording)?, Vec::new());
        let mut has_one = false;
        for file in &files {
            let offer = match Offer::open(file) {
                Ok(offer) => offer,
                Err(cause) => {
                    refusals.push((file, format!("{cause:#}"), true));
                    continue;
                }
            };
            let before = earlier.iter().find(|import| import.sha256 == offer.sha256);
            let refusal = match before {
                Some(before) => before.refusal.clone(),
                None => self.try_file(&offer, archive, recording, audio)?,
            };
            let Some(refusal) = refusal else {
                has_one = true;
                break;
            };
            refusals.push((file, refusal, before.is_none()));
        }
        for (file, refusal, is_news) in refusals {
            let name = names::of_recording(file)[0].clone();
            let is_meant = catalogued(&recording.description).is_some()
                || name.contains("transcript")
                || ONLY_TRANSCRIPTS.iter().any(|extension| name.ends_with(extension));
            let message = format!("not imported as a transcript: {refusal}");
            if is_news && is_meant && !has_one && refusal != EXPORTED {
                self.report.problem(file, message);
            } else {
                self.report.note(file, message);
            }
        }
        Ok(())
    }

    /// Keeps the indexes that the recording has not had before, whichever file gives it its
    /// transcript. Those that come without one are taken out of `files`.
    fn keep_indexes(
        &self,
        files: &mut Vec<PathBuf>,
        archive: &Archive,
        recording: &Recording,
        audio: &Path,
    ) -> Result<()> {
        let (names, mut only_indexes) =
            (names::in_files(audio, &recording.description), Vec::new());
        // The best comes last, and so is the one in use.
        for offer in
            files.iter().rev().filter(|file| is_xml(file)).flat_map(|file| Offer::open(file))
        {
            let Ok(script) = offer.script_for(&names) else { continue };
            if !archive.has_had_index(recording, &offer.sha256)?
                && let Some(points) =
                    offer.keep_index(&script, archive, recording, Options::default())?
            {
                let kept = format!("kept for staff: an index of {}", counted(points, "point"));
                self.report.note(&offer.path, kept);
            }
            only_indexes.extend(script.is_only_index().then_some(offer.path));
        }
        files.retain(|file| !only_indexes.contains(file));
        Ok(())
    }

    /// The result is why it was refused.
    fn try_file(
        &self,
        offer: &Offer,
        archive: &Archive,
        recording: &Recording,
        audio: &Path,
    ) -> Result<Option<String>> {
        let script = offer.script_for(&names::in_files(audio, &recording.description));
        let import = |script: Script| {
            ensure!(!is_export(&offer.path, &script, archive, recording)?, EXPORTED);
            offer.import(&script, archive, recording, Options::default())
        };
        match blame(script.and_then(import))? {
            Ok(fit) => {
                self.announce(offer, &fit);
                Ok(None)
            }
            Err(BadFile(cause)) => {
                let record = offer.record(Err(&cause))?;
                archive.note_import(recording, &record).map(|()| record.refusal)
            }
        }
    }

    fn announce(&self, offer: &Offer, fit: &Fit) {
        self.report.note(&offer.path, format!("imported: {}", fit.summary()));
        for flag in &fit.flags {
            self.report.note(&offer.path, format!("flagged for review: {flag}"));
        }
        fit.passed_over.all().iter().for_each(|text| self.report.note(&offer.path, text.summary()));
    }
}
