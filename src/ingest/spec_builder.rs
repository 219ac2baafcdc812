//! What the archive has to offer each recording of a run: models, documents and an adapter.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::archive::catalogue::documents::Visibility;
use crate::archive::{AdapterScope, Archive, Viewer};
use crate::asr::parakeet::Adapter;
use crate::date::DateRange;
use crate::focus::Models;
use crate::formats::catalogue::Description;
use crate::library::web::Web;
use crate::pipeline::fusion::{ModelSet, RecordingInfo};
use crate::pipeline::remote::scratch::Scratch;
use crate::pipeline::{Engine, Event, FittedAdapter, JobSpec, Report};
use crate::text::Language;

pub struct SpecBuilder {
    archive: PathBuf,
    plain: bool,
    uses_documents: bool,
    models: Mutex<Option<Models>>,
    web: Web,
    /// Holds the archive, where that is a copy.
    _scratch: Option<Scratch>,
}

impl SpecBuilder {
    /// There need be no archive in that folder.
    pub fn new(archive: &Path, plain: bool) -> Self {
        Self {
            archive: archive.into(),
            plain,
            uses_documents: true,
            models: Mutex::default(),
            web: Web::default(),
            _scratch: None,
        }
    }

    /// For a run that stores nothing, and so may be on any machine. Unless the archive is surely
    /// local, it works from a private copy.
    pub fn from_anywhere(archive: &Path, plain: bool) -> Result<Self> {
        let copy = || {
            if plain || !Archive::exists(archive) || Archive::is_local(archive)? {
                return Ok(Self::new(archive, plain));
            }
            let scratch = Scratch::new()?;
            Models::borrow(&Archive::copy_from_afar(archive, scratch.path())?, archive)?;
            let specs = Self::new(scratch.path(), plain);
            anyhow::Ok(Self { _scratch: Some(scratch), ..specs })
        };
        copy().with_context(|| format!("cannot copy the archive {}", archive.display()))
    }

    pub fn archive(&self) -> Result<Option<Archive>> {
        Archive::open_if_exists(&self.archive)
    }

    /// For judging a text by the sound, which must not have been told that text.
    pub fn without_documents(self) -> Self {
        Self { uses_documents: false, ..self }
    }

    /// `is_restricted` says so of a recording that the archive may not hold.
    pub fn spec(
        &self,
        mut info: RecordingInfo,
        is_restricted: bool,
        engine: &Engine,
        report: &Report,
    ) -> Result<JobSpec> {
        // Tags guide recognition, released or not.
        let released = info.description.clone();
        info.description = info.description.with_tags();
        info.dates = info.dates.or(DateRange::parse(&info.description.date).ok().flatten());
        let languages = Language::all_named(&info.description.language);
        let mut spec = JobSpec { options: engine.options(), languages, ..JobSpec::default() };
        if self.plain {
            return Ok(spec);
        }
        let archive = self.archive()?;
        if let Some(archive) = &archive {
            spec.adapter = adapter(archive, AdapterScope::all_of(&info.description))?;
            info.topics = archive.topic_settings()?;
            if self.uses_documents {
                self.add_material(
                    archive,
                    &mut info,
                    Some(released).filter(|_| !is_restricted),
                    report,
                )?;
            }
        }
        Ok(JobSpec { models: Some(self.model_set(archive.as_ref(), info, report)?), ..spec })
    }

    /// `released` is what of its record another site may be told.
    fn add_material(
        &self,
        archive: &Archive,
        info: &mut RecordingInfo,
        released: Option<Description>,
        report: &Report,
    ) -> Result<()> {
        let held =
            info.sound_hash.as_deref().map_or(Ok(None), |hash| archive.restriction_of(hash))?;
        let (collection, mut may_leave) = (&info.description.collection, info.documents.clone());
        let public = archive.documents_for(Viewer::Public, None, collection)?;
        for document in
            archive.documents_for(Viewer::Staff, held.map(|(key, _)| key), collection)?
        {
            let content = archive.content(&document)?;
            let is_shared = document.state != Visibility::Staff
                && (document.recording.is_some()
                    || public.iter().any(|one| one.key == document.key));
            may_leave.retain(|other| *other != content);
            may_leave.extend(is_shared.then(|| content.clone()));
            if !info.documents.contains(&content) {
                info.documents.push(content);
            }
        }
        let complain = |address: &str, cause| {
            report.note(address.as_ref(), format!("going on without its text: {cause:#}"))
        };
        info.pages = self.web.pages(archive, &info.topics, &complain)?;
        // Only slides and catalogue entries are sent away. Other text may be a transcript.
        may_leave.retain(|document| document.is_slides);
        let may_ask =
            held.is_none_or(|(_, is_restricted)| !is_restricted) && info.topics.wiki.is_some();
        if let Some(description) = released.filter(|_| may_ask) {
            for query in
                (RecordingInfo { documents: may_leave, description, ..info.clone() }).queries()
            {
                let answer = self.web.search(archive, &info.topics, &query, &complain)?;
                info.answers.extend(answer.map(|texts| (query, texts)));
            }
        }
        Ok(())
    }

    /// The first call waits for models to be trained; later ones carry on with those until whoever
    /// changed the library has trained the next, unless something was restricted.
    fn model_set(
        &self,
        archive: Option<&Archive>,
        info: RecordingInfo,
        report: &Report,
    ) -> Result<ModelSet> {
        let mut models = self.models.lock().expect("no job panicked");
        if let Some(archive) = archive {
            let newer = match &*models {
                Some(models) if models.are_current(archive)? => None,
                Some(models) if !models.predate_a_restriction(archive)? => Models::ready(archive)?,
                _ => {
                    Some(Models::current(archive, &mut |name| report.send(Event::Training(name)))?)
                }
            };
            *models = newer.or(models.take());
            models.get_or_insert_default().learn(archive)?;
        }
        models.get_or_insert_default().model_set(info)
    }
}

/// The first of those wanted that the archive has.
pub fn adapter(
    archive: &Archive,
    wanted: impl IntoIterator<Item = AdapterScope>,
) -> Result<Option<FittedAdapter>> {
    let read = |(model, bytes): (String, Vec<u8>)| {
        Ok(FittedAdapter { model, weights: Adapter::from_bytes(&bytes)?.into() })
    };
    archive.adapter_for(wanted)?.map(read).transpose()
}
