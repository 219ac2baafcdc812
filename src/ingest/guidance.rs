//! The language models of a run, which follow the archive's library as it changes.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;

use super::{Event, Report};
use crate::archive::Archive;
use crate::asr::{Draft, Listen, Make};
use crate::focus::{Models, Plan, Settings, Subject};
use crate::text::Language;

pub struct Guidance {
    archive: PathBuf,
    plain: bool,
    models: Mutex<Option<Models>>,
}

impl Guidance {
    /// There need be no archive in that folder.
    pub fn new(archive: &Path, plain: bool) -> Self {
        Self { archive: archive.into(), plain, models: Mutex::default() }
    }

    /// The plan for a recording in the language that was chosen. Whisper takes none.
    pub fn plan_for(
        &self,
        subject: Subject,
        (make, language): (Make, Option<Language>),
        report: &Report,
    ) -> Result<Option<Plan>> {
        match make {
            Make::Parakeet => {
                self.plan(&Subject { language: language.unwrap_or_default(), ..subject }, report)
            }
            Make::Whisper => Ok(None),
        }
    }

    /// How a window is first heard.
    pub fn drafting(&self) -> Listen {
        if self.plain { Draft::listen } else { Draft::listen_closely }
    }

    /// None in a plain run. The first call waits for models to be trained; later ones carry on
    /// with those until whoever changed the library has trained the next, unless something was restricted.
    pub fn plan(&self, subject: &Subject, report: &Report) -> Result<Option<Plan>> {
        if self.plain {
            return Ok(None);
        }
        let mut models = self.models.lock().expect("no job panicked");
        if Archive::exists(&self.archive) {
            let archive = Archive::open(&self.archive)?;
            let newer = match &*models {
                Some(models) if models.are_current(&archive)? => None,
                Some(models) if !models.predate_a_restriction(&archive)? => {
                    Models::ready(&archive)?
                }
                _ => {
                    Some(Models::current(&archive, &mut |name| report.send(Event::Training(name)))?)
                }
            };
            *models = newer.or(models.take());
            models.get_or_insert_default().learn(&archive)?;
        }
        models.get_or_insert_default().plan(subject, Settings::default()).map(Some)
    }
}
