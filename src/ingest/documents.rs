//! Attaching slides and papers: those that staff name, and those that an ingest finds.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use super::catalogue::matching::{FileFinder, located};
use super::walk::{Inventory, folder_of};
use crate::archive::catalogue::documents::{Owner, Visibility};
use crate::archive::{Archive, Recording, Viewer};
use crate::asr::align::align;
use crate::fault::{BadFile, blame};
use crate::files::{Bounds, private_temporary_folder, sha256};
use crate::formats::catalogue::{Description, listed};
use crate::formats::document::stream::Limited;
use crate::formats::document::{Companion, Paged, stream};
use crate::formats::slide_times;
use crate::pipeline::Report;
use crate::text::{folded, name_key};

/// The headings of catalogue columns that name a recording's files, and its collection's.
const OWN_COLUMNS: [&str; 3] = ["slides", "attachment", "attachments"];
const COLLECTION_COLUMNS: [&str; 2] = ["collection attachment", "collection attachments"];

/// A file to attach.
#[derive(Debug, Clone, PartialEq)]
pub struct Attachment {
    pub path: PathBuf,
    /// A second document of one name takes the first's place.
    pub name: String,
    /// When its slides came up.
    pub times: Option<PathBuf>,
}

impl Attachment {
    /// With any `NAME.times.csv` or the like that lies beside it.
    pub fn at(path: &Path) -> Self {
        let mut times = ["csv", "tsv", "txt", "xlsx"]
            .map(|kind| path.with_extension(format!("times.{kind}")))
            .into_iter();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { path: path.into(), name, times: times.find(|file| file.is_file()) }
    }

    fn hash(&self) -> Result<String> {
        let hash = |path: &PathBuf| {
            File::open(path)
                .and_then(sha256)
                .with_context(|| format!("cannot read {}", path.display()))
        };
        [&self.path].into_iter().chain(&self.times).map(hash).collect()
    }

    pub fn read(&self) -> Result<Paged> {
        let content = Paged::read(&self.path)?;
        // Times that merely lie beside a paper are for the slides.
        let Some(file) = self.times.as_ref().filter(|file| content.is_slides || !is_times(file))
        else {
            return Ok(content);
        };
        let read = || {
            slide_times::read(&stream::bytes(Limited::new(
                File::open(file)?,
                slide_times::MAX_BYTES,
            ))?)
        };
        content.timed(
            read().with_context(|| file.file_name().unwrap_or_default().display().to_string())?,
        )
    }

    /// Returns the document's ID.
    pub fn attach(
        &self,
        archive: &Archive,
        owner: Owner,
        visibility: Visibility,
    ) -> Result<String> {
        archive.add_document(owner, &self.name, &self.hash()?, &self.read()?, visibility)
    }

    /// Attaches files that came from a browser. One that is no document gives the times of the one other.
    pub fn upload(
        archive: &Archive,
        owner: Owner,
        files: &[(String, impl AsRef<[u8]>)],
        times: Option<&str>,
        visibility: Visibility,
    ) -> Result<()> {
        let folder = private_temporary_folder("hearken-")?;
        let saved = |(name, content): &(String, _)| {
            let path = folder.path().join(super::queue::upload::harmless(name));
            fs::write(&path, content).map(|()| path)
        };
        let mut paths = files.iter().map(saved).collect::<Result<Vec<_>, _>>()?;
        let times = times.map(|text| saved_times(folder.path(), text)).transpose()?;
        ensure!(times.is_none() || paths.len() == 1, "times go with one file of slides");
        paths.retain(|path| !is_times(path));
        ensure!(!paths.is_empty(), "no document was chosen");
        let read = |path: &PathBuf| {
            let mut one = Self::at(path);
            one.times = times.clone().or(one.times);
            anyhow::Ok((one.read().with_context(|| one.name.clone())?, one))
        };
        // All are read first, so that a bad file among them changes nothing.
        for (content, one) in paths.iter().map(read).collect::<Result<Vec<_>>>()? {
            archive
                .add_document(owner, &one.name, &one.hash()?, &content, visibility)
                .context(one.name)?;
        }
        Ok(())
    }
}

fn saved_times(folder: &Path, text: &str) -> Result<PathBuf> {
    let path = folder.join("the times");
    Ok(fs::write(&path, text).map(|()| path)?)
}

pub fn is_times(path: &Path) -> bool {
    path.with_extension("").extension().is_some_and(|kind| kind.eq_ignore_ascii_case("times"))
}

/// What lies beside the recordings of a run, and what their catalogues name.
pub struct Companions {
    /// A catalogue's names lead down from one of these, or from the recording's own folder.
    catalogue_folders: Vec<PathBuf>,
    /// Each folder's documents, by the name of the recording that they would be for.
    folders: Mutex<HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>>,
    tried: Mutex<HashSet<(String, PathBuf)>>,
    finder: FileFinder,
    bounds: Bounds,
}

/// A file, or the name of one that is missing, and how it comes to be offered.
pub type Offer = (Result<Attachment, String>, Link);

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// It is only named after the recording.
    Beside,
    /// The catalogue attaches it to the recording, or to the whole collection.
    Row,
    Collection,
}

impl Companions {
    pub fn new(found: &Inventory, named: Option<&Path>) -> Self {
        let catalogues = found
            .catalogues
            .iter()
            .chain(&found.catalogues_above)
            .map(PathBuf::as_path)
            .chain(named);
        let catalogue_folders =
            catalogues.flat_map(|file| folder_of(file).canonicalize()).collect();
        Self {
            catalogue_folders,
            folders: Mutex::default(),
            tried: Mutex::default(),
            finder: FileFinder::default(),
            bounds: found.bounds.clone(),
        }
    }

    pub fn of(&self, audio: &Path, row: Option<&Description>) -> Vec<Offer> {
        let folder = folder_of(audio);
        let mut folders = self.folders.lock().expect("no job panicked");
        let listing = folders.entry(folder.into()).or_insert_with(|| listing(folder));
        let mut offers = Vec::<Offer>::new();
        for (heading, cell) in row.iter().flat_map(|row| &row.other) {
            let is_collections = COLLECTION_COLUMNS.contains(&&*folded(heading));
            if is_collections || OWN_COLUMNS.contains(&&*folded(heading)) {
                let names = listed(cell)
                    .filter(|name| !name.contains("://") && Path::new(name).extension().is_some());
                let link = if is_collections { Link::Collection } else { Link::Row };
                offers.extend(names.map(|name| (self.named(folder, name), link)));
            }
        }
        let beside = listing.get(&name_key(audio.file_stem().unwrap_or_default()));
        offers.extend(
            beside
                .into_iter()
                .flatten()
                .filter(|path| self.bounds.admit(path))
                .map(|path| (Ok(Attachment::at(path)), Link::Beside)),
        );
        // Times are for the slides, and not for a paper of the same name.
        for one in offers.iter_mut().filter_map(|(one, _)| one.as_mut().ok()) {
            let may_be_slides = one.path.extension().is_some_and(|kind| {
                ["pptx", "pdf"].iter().any(|own| kind.eq_ignore_ascii_case(own))
            });
            one.times = one
                .times
                .take()
                .or_else(|| Attachment::at(audio).times)
                .filter(|times| may_be_slides && self.bounds.admit(times));
        }
        offers
    }

    fn named(&self, folder: &Path, name: &str) -> Result<Attachment, String> {
        let path = PathBuf::from(name.replace('\\', "/"));
        let folder = folder.canonicalize().unwrap_or_default();
        let above = self.catalogue_folders.iter().filter(|above| folder.starts_with(above));
        let mut places = [&folder].into_iter().chain(above).chain(self.catalogue_folders.last());
        places
            .find_map(|start| self.finder.find(start, &path).filter(|file| self.bounds.admit(file)))
            .map(|file| Attachment { name: path.display().to_string(), ..Attachment::at(&file) })
            .ok_or_else(|| name.into())
    }

    /// The text of a recording's, for a run that stores nothing.
    pub fn read(&self, audio: &Path, row: Option<&Description>, report: &Report) -> Vec<Paged> {
        let found = self
            .of(audio, row)
            .into_iter()
            .filter_map(|(one, _)| one.inspect_err(|name| missing(audio, name, report)).ok());
        found
            .filter_map(|one| one.read().inspect_err(|cause| unread(&one, cause, report)).ok())
            .collect()
    }

    /// Attaches what is new. A paper that only lies beside the sound is for staff. The recording's
    /// other documents wait, unseen, for [`settle`].
    pub fn attach(
        &self,
        archive: &Archive,
        key: i64,
        audio: &Path,
        row: Option<&Description>,
        report: &Report,
    ) -> Result<()> {
        let collection = row.map_or("", |row| row.collection.trim());
        for (offer, link) in self.of(audio, row) {
            let (owner, visibility, name) = match link == Link::Collection && !collection.is_empty()
            {
                true => (Owner::Collection(collection), Visibility::Shown, collection.into()),
                false => (Owner::Recording(key), Visibility::Waiting, key.to_string()),
            };
            let path = offer.as_ref().map_or_else(PathBuf::from, |one| located(&one.path));
            if !self.tried.lock().expect("no job panicked").insert((name, path)) {
                continue;
            }
            let Ok(one) = offer.inspect_err(|name| missing(audio, name, report)) else { continue };
            let attach = || {
                let hash = one.hash()?;
                if archive.has_met_document(owner, &one.name, &hash)? {
                    return Ok(None);
                }
                let content = one.read()?;
                let is_released = link != Link::Beside
                    || content.is_slides
                    || Companion::of(&one.path).is_for_the_audience;
                let visibility = if is_released { visibility } else { Visibility::Staff };
                archive.add_document(owner, &one.name, &hash, &content, visibility)?;
                anyhow::Ok(Some(visibility))
            };
            match blame(attach())? {
                Ok(Some(Visibility::Shown)) => {
                    report.note(&one.path, format!("attached to the collection {collection}"))
                }
                Ok(Some(Visibility::Staff)) => {
                    report.note(&one.path, "only staff get it as a document, until they show it")
                }
                Err(BadFile(cause)) => unread(&one, &cause, report),
                Ok(_) => {}
            }
        }
        Ok(())
    }
}

fn missing(audio: &Path, name: &str, report: &Report) {
    report.problem(audio, format!("its catalogue names the attachment {name}, which is not there"));
}

fn unread(one: &Attachment, cause: &anyhow::Error, report: &Report) {
    report.note(&one.path, format!("not attached: {cause:#}"));
}

fn listing(folder: &Path) -> HashMap<String, Vec<PathBuf>> {
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.retain(|file| Paged::may_be_in(file) && file.is_file());
    files.sort();
    let mut listing = HashMap::<_, Vec<_>>::new();
    for file in files {
        for name in Companion::of(&file).names {
            listing.entry(name).or_default().push(file.clone());
        }
    }
    listing
}

/// Shows the documents that an ingest found, except transcripts: a copy of one would outlast its
/// corrections, and one that does not fit may be another recording's.
pub fn settle(
    archive: &Archive,
    recording: &Recording,
    audio: &Path,
    report: &Report,
) -> Result<()> {
    let documents = archive.documents(Viewer::Staff, recording)?;
    for document in documents.iter().filter(|one| one.state == Visibility::Waiting) {
        let content = archive.content(document)?;
        let written: Vec<&str> = content.lines().flat_map(|(_, line)| line.split(' ')).collect();
        let said = align(&written, &archive.words(recording)?)
            .iter()
            .filter(|place| place.found().is_some())
            .count();
        let is_pptx = document.name.to_lowercase().ends_with(".pptx");
        let (visibility, note) = match !is_pptx && 2 * said > written.len()
            || !content.is_slides && content.has_turns()
        {
            true => {
                (Visibility::Staff, "reads like a transcript, so only staff get it as a document")
            }
            false => (Visibility::Shown, "is attached, for all who may hear the whole recording"),
        };
        archive.set_visibility(document, visibility)?;
        report.note(audio, format!("{} {note}", document.name));
    }
    Ok(())
}
