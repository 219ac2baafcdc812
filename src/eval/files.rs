//! Transcripts from files and folders, each under the name of its recording.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::archive::catalogue::directory::{loose_key, stem};
use crate::files::walk;
use crate::formats::segments::{self, EXTENSIONS, Script};

#[derive(Debug, Clone, Serialize)]
pub struct Remark {
    pub file: String,
    pub message: String,
}

impl Remark {
    pub(super) fn new(file: impl Display, message: impl Display) -> Self {
        Self { file: file.to_string(), message: format!("{message:#}") }
    }

    pub(super) fn on_passed_over(file: &str, script: &Script) -> impl Iterator<Item = Self> {
        script.about.passed_over.all().iter().map(move |text| Self::new(file, text.summary()))
    }
}

#[derive(Default)]
pub struct Files {
    read: Vec<(String, Vec<Script>)>,
    pub(super) problems: Vec<Remark>,
}

pub(super) struct Named {
    pub name: String,
    pub file: String,
    pub script: Script,
}

impl Files {
    /// Adds a file, or the transcripts in and below a folder.
    pub fn add_path(&mut self, path: &Path) -> Result<()> {
        path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let before = self.read.len() + self.problems.len();
        for entry in walk(path, |_| true) {
            let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
            let name = entry.path.display().to_string();
            if entry.depth == 0 || is_transcript(&entry.path) {
                match File::open(entry.path) {
                    Ok(file) => self.add(&name, file),
                    Err(error) => self.problems.push(Remark::new(name, error)),
                }
            }
        }
        ensure!(
            self.read.len() + self.problems.len() > before,
            "{} holds no transcripts, whose names end in .{}",
            path.display(),
            EXTENSIONS.join(", .")
        );
        Ok(())
    }

    pub fn add(&mut self, name: &str, content: impl Read) {
        match segments::read(Path::new(name), content) {
            Ok(scripts) => self.read.push((name.into(), scripts)),
            Err(error) => self.problems.push(Remark::new(name, error)),
        }
    }

    /// The keys of every recording or utterance.
    pub(super) fn keys(&self) -> impl Iterator<Item = String> {
        self.read.iter().flat_map(|(file, scripts)| {
            scripts.iter().map(|script| loose_key(script.name.as_deref().unwrap_or(stem(file))))
        })
    }

    /// The name of the one file, if it does not say itself which recording it is of.
    pub(super) fn lone_unnamed(&self) -> Option<&str> {
        let [(file, scripts)] = self.read.as_slice() else { return None };
        matches!(scripts[..], [Script { name: None, .. }]).then(|| stem(file))
    }

    /// Whether there is one file, and it can be of one recording.
    pub(super) fn may_be_one_recording(&self) -> bool {
        matches!(&self.read[..], [(_, scripts)] if is_one_recording(scripts))
    }

    /// Takes the one file for that of the recording called `name`.
    pub(super) fn name_as(&mut self, name: &str) {
        for (_, scripts) in &mut self.read {
            *scripts = vec![Script { name: Some(name.into()), ..joined(std::mem::take(scripts)) }];
        }
    }

    /// The scripts by key, and the problems. A file goes by its own name where `is_known` has that
    /// and none of the names inside it, as when a TRN file holds one recording's utterances.
    pub(super) fn into_named(
        self,
        is_known: impl Fn(&str) -> bool,
    ) -> (BTreeMap<String, Named>, Vec<Remark>) {
        let (mut named, mut problems) = (BTreeMap::<_, Named>::new(), self.problems);
        for (file, mut scripts) in self.read {
            let known_inside =
                scripts.iter().any(|script| script.name.as_deref().is_some_and(&is_known));
            if !known_inside && is_known(stem(&file)) && is_one_recording(&scripts) {
                scripts = vec![joined(scripts)];
            }
            for script in scripts {
                let name = script.name.as_deref().unwrap_or(stem(&file)).to_owned();
                let new = Named { name, file: file.clone(), script };
                match named.entry(loose_key(&new.name)) {
                    Entry::Vacant(place) => drop(place.insert(new)),
                    // One transcript saved in several formats is taken in the best timed.
                    Entry::Occupied(mut old) => {
                        match exactness(&file).cmp(&exactness(&old.get().file)) {
                            std::cmp::Ordering::Greater => drop(old.insert(new)),
                            std::cmp::Ordering::Less => {}
                            std::cmp::Ordering::Equal => {
                                let cause = format!(
                                    "\"{}\" is also in {}, which is used",
                                    new.name,
                                    old.get().file
                                );
                                problems.push(Remark::new(&file, cause));
                            }
                        }
                    }
                }
            }
        }
        (named, problems)
    }
}

/// A table or an XML file in a folder may be a catalogue.
fn is_transcript(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match &*extension {
        "xml" => File::open(file).is_ok_and(|content| {
            segments::read(file, content).is_ok_and(|scripts| scripts.iter().any(Script::has_words))
        }),
        "csv" | "tsv" | "xlsx" => segments::is_transcript_table(file),
        other => EXTENSIONS.contains(&other),
    }
}

fn exactness(file: &str) -> Option<usize> {
    let (_, extension) = file.rsplit_once('.')?;
    EXTENSIONS.iter().rev().position(|known| known.eq_ignore_ascii_case(extension))
}

/// Utterances can be joined. Several scripts with times are several recordings.
fn is_one_recording(scripts: &[Script]) -> bool {
    let segments = || scripts.iter().flat_map(|script| &script.segments);
    scripts.len() == 1
        || segments().all(|segment| segment.span_ms.is_none() && segment.channel.is_empty())
}

fn joined(scripts: Vec<Script>) -> Script {
    let mut scripts = scripts.into_iter();
    let mut first = Script { name: None, ..scripts.next().unwrap_or_default() };
    first.segments.extend(scripts.flat_map(|script| script.segments));
    first
}
