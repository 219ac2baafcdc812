//! The model files that a library calls for. They are a cache, named by what went into them, so a
//! stale one is never used.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use regex::Regex;

use super::withheld::Withheld;
use crate::archive::Archive;
use crate::archive::corpus::library::Shelf;
use crate::archive::transcripts::references::Version;
use crate::files::{delete_file, fingerprint, lock, open_lock, own_entries};
use crate::lm::{Corpus, Model, Training, train};
use crate::search::{copy_index, delete_index, move_index};
use crate::text::passage_index::PassageIndex;
use crate::text::{Language, counted};

/// One model learns from no more than this, taken evenly from its texts, which bounds its memory.
const MOST_WORDS: usize = 40_000_000;
const LOCK: &str = "models.lock";
const GENERAL: &str = "general";
/// Of a model, its passages, a memo, or any of them that was cut off.
static OWN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let whole = r"(general|\d+s|withheld)(-[a-z]+)?-[0-9a-f]{16}\.(lm|passages|part|json)";
    Regex::new(&format!(r"^({whole}|\.tmp[0-9A-Za-z]{{6}}\.part)$")).expect("a valid pattern")
});

fn training() -> Training {
    Training { order: 3, ..Training::default() }
}

/// A language's general model, or a decade's.
pub struct Wanted {
    pub language: Language,
    pub decade: Option<i16>,
    pub name: String,
    pub version: String,
    pub path: PathBuf,
    shelves: Vec<Shelf>,
}

fn folder(archive: &Archive) -> PathBuf {
    archive.folder().join("models")
}

pub fn wanted(archive: &Archive) -> Result<Vec<Wanted>> {
    let model = |decade: Option<i16>, shelves: &[Shelf]| {
        let inputs = shelves.iter().map(|shelf| shelf.fingerprint.clone());
        let version = fingerprint(&inputs.chain([format!("{:?}", training())]).collect::<Vec<_>>());
        let (language, mut name) =
            (shelves[0].language, decade.map_or(GENERAL.into(), |decade| format!("{decade}s")));
        if language != Language::ENGLISH {
            name = format!("{name}-{language}");
        }
        let path = folder(archive).join(format!("{name}-{version}.lm"));
        Wanted { language, decade, name, version, path, shelves: shelves.into() }
    };
    let mut shelves = archive.unchanging(|| without_references(archive))?;
    shelves.retain(|shelf| shelf.words > 0);
    let general = shelves.chunk_by(|a, b| a.language == b.language).map(|all| model(None, all));
    let decades = shelves.chunks(1).filter_map(|one| Some(model(Some(one[0].decade?), one)));
    Ok(general.chain(decades).collect())
}

/// The shelves less the sentences that quote a reference or restricted words. A shelf with none keeps its fingerprint,
/// so adding a reference outdates no model, and no transcript, without need.
fn without_references(archive: &Archive) -> Result<Vec<Shelf>> {
    let mut shelves = archive.shelves()?;
    let Some(references) = Withheld::fingerprint(archive)? else { return Ok(shelves) };
    let withheld = LazyCell::new(|| Withheld::of(archive));
    for shelf in &mut shelves {
        let memo = memo(archive, shelf, &references);
        if let Some(known) = read_memo(&memo) {
            (shelf.fingerprint, shelf.words) = known;
            continue;
        }
        let withheld = withheld.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        each_paragraph(archive, &shelf.clone(), |paragraph| {
            withheld.sift(paragraph, |part, is_withheld| {
                if is_withheld {
                    shelf.fingerprint = fingerprint(&[shelf.fingerprint.as_str(), part]);
                    shelf.words = shelf.words.saturating_sub(part.split_ascii_whitespace().count());
                }
            });
        })?;
        // Only a shortcut, and half of one does not parse.
        let _ = fs::write(memo, serde_json::to_vec(&(&shelf.fingerprint, shelf.words))?);
    }
    Ok(shelves)
}

/// A warning, if the library quotes references and these versions of their transcripts were made by
/// other models than those that now leave them out.
pub fn caution_about_references<'a>(
    archive: &Archive,
    versions: impl Iterator<Item = &'a Version>,
) -> Result<Option<String>> {
    if archive.unchanging(|| Ok(without_references(archive)? == archive.shelves()?))? {
        return Ok(None);
    }
    let (wanted, mut count) = (wanted(archive)?, 0);
    let recordings = archive.recordings_with_references()?;
    for (version, recording) in
        versions.flat_map(|version| recordings.iter().map(move |r| (version, r)))
    {
        let used = archive.origin_of(recording, version)?.unwrap_or_default().models;
        let is_earlier = |version: &String| wanted.iter().all(|model| model.version != *version);
        count +=
            usize::from(used.iter().any(|m| m.name.starts_with(GENERAL) && is_earlier(&m.version)));
    }
    Ok((count > 0).then(|| {
        format!(
            "The text library quotes references, and {} came from earlier models that may have read \
             them, which would flatter the figures. `hearken ingest --refresh` makes fair ones.",
            counted(count, "transcript")
        )
    }))
}

fn memo(archive: &Archive, shelf: &Shelf, references: &str) -> PathBuf {
    folder(archive)
        .join(format!("withheld-{}.json", fingerprint(&[&shelf.fingerprint, references])))
}

/// A shelf's fingerprint and number of words.
fn read_memo(memo: &Path) -> Option<(String, usize)> {
    serde_json::from_slice(&fs::read(memo).ok()?).ok()
}

pub(super) fn each_paragraph(
    archive: &Archive,
    shelf: &Shelf,
    mut take: impl FnMut(&str),
) -> Result<()> {
    archive.each_text(shelf, |text| {
        text.split("\n\n").for_each(&mut take);
        Ok(())
    })
}

/// Trains the models that are missing or damaged, and deletes those that are out of date.
/// `on_training` is told the name of each before it is trained.
pub fn rebuild(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<()> {
    fs::create_dir_all(folder(archive))?;
    let _alone = lock(&archive.folder().join(LOCK))?;
    delete_outdated(archive)?;
    // One view of the library throughout, or a model could hold other text than its name says.
    archive.unchanging(|| {
        let (wanted, withheld) = (wanted(archive)?, Withheld::of(archive)?);
        std::thread::scope(|scope| {
            let (folder, wanted, withheld) = (archive.folder(), &wanted, &withheld);
            let indexing = scope.spawn(move || {
                wanted.iter().try_for_each(|model| model.index_passages(folder, withheld))
            });
            for model in wanted.iter().filter(|model| Model::open(&model.path).is_err()) {
                on_training(&model.name);
                let trained = model.train(archive, withheld);
                trained
                    .with_context(|| format!("cannot make the {} language model", model.name))?;
            }
            indexing
                .join()
                .expect("indexing does not panic")
                .context("cannot index the text library")
        })
    })?;
    delete_outdated(archive)
}

/// Gives a copy of an archive the models that the `original` has ready, which saves training them.
pub fn borrow_models(copy: &Archive, original: &Path) -> Result<()> {
    fs::create_dir_all(folder(copy))?;
    let source = |own: &Path| own.strip_prefix(copy.folder()).map(|within| original.join(within));
    for model in wanted(copy)? {
        // One that is missing or cut short is trained.
        let _ = fs::copy(source(&model.path)?, &model.path);
        if let Some(passages) = model.passages() {
            let _ = copy_index(&source(&passages)?, &passages);
        }
    }
    Ok(())
}

/// Deletes the models that are out of date. A process that is training does so when it has finished.
pub fn retire(archive: &Archive) -> Result<()> {
    let alone = open_lock(&archive.folder().join(LOCK))?;
    if folder(archive).exists() && alone.try_lock().is_ok() {
        delete_outdated(archive)
    } else {
        Ok(())
    }
}

fn delete_outdated(archive: &Archive) -> Result<()> {
    archive.unchanging(|| {
        let wanted = wanted(archive)?;
        let references = Withheld::fingerprint(archive)?.unwrap_or_default();
        let memos = archive.shelves()?.into_iter().map(|shelf| memo(archive, &shelf, &references));
        let needed: Vec<PathBuf> = wanted
            .into_iter()
            .flat_map(|model| model.passages().into_iter().chain([model.path]))
            .chain(memos)
            .collect();
        for path in own_entries(&folder(archive), |name| OWN_NAME.is_match(name))? {
            if !needed.contains(&path) {
                // Some systems refuse while another process has it mapped; next time, then.
                let _ = delete(&path);
            }
        }
        Ok(())
    })
}

/// What has one of the models' names must also hold what that name says.
fn delete(path: &Path) -> Result<()> {
    if path.is_dir() {
        delete_index(path)
    } else if Model::is_in(path) || read_memo(path).is_some() {
        delete_file(path)
    } else {
        Ok(())
    }
}

/// Reads every byte of the models, and deletes those that are damaged. Returns their names.
pub fn discard_damaged_models(archive: &Archive) -> Result<Vec<String>> {
    let (_alone, mut damaged) = (lock(&archive.folder().join(LOCK))?, Vec::new());
    for model in wanted(archive)? {
        if model.path.exists() && Model::import(&model.path).is_err() {
            fs::remove_file(&model.path)?;
            damaged.push(format!("the {} language model", model.name));
        }
        let is_intact = |folder: &PathBuf| {
            PassageIndex::open(folder, model.language).is_ok_and(|index| index.is_intact())
        };
        if let Some(folder) =
            model.passages().filter(|folder| folder.exists() && !is_intact(folder))
        {
            delete_index(&folder)?;
            damaged.push("the text library's index".into());
        }
    }
    Ok(damaged)
}

impl Wanted {
    /// Where a general model's text is indexed, for finding what is on a topic.
    pub fn passages(&self) -> Option<PathBuf> {
        self.decade.is_none().then(|| self.path.with_extension("passages"))
    }

    fn index_passages(&self, archive: &Path, withheld: &Withheld) -> Result<()> {
        let Some(target) =
            self.passages().filter(|folder| PassageIndex::open(folder, self.language).is_err())
        else {
            return Ok(());
        };
        let (archive, partial) = (Archive::open(archive)?, self.path.with_extension("part"));
        delete_index(&partial)?;
        archive.unchanging(|| {
            // If the library has changed meanwhile, this name is out of date and another is wanted.
            if wanted(&archive)?.iter().any(|model| model.version == self.version) {
                fs::create_dir_all(&partial)?;
                PassageIndex::write(&partial, self.language, |take| {
                    archive.each_text_in(self.language, &|text| withheld.allowed(text), take)
                })?;
                move_index(&partial, &target)?;
            }
            Ok(())
        })
    }

    fn train(&self, archive: &Archive, withheld: &Withheld) -> Result<()> {
        let total: usize = self.shelves.iter().map(|shelf| shelf.words).sum();
        let (mut corpus, mut owed) = (Corpus::default(), total);
        for shelf in &self.shelves {
            each_paragraph(archive, shelf, |paragraph| {
                owed += MOST_WORDS.min(total);
                if owed >= total {
                    withheld.sift(paragraph, |part, is_withheld| {
                        if !is_withheld {
                            corpus.add_text(part);
                        }
                    });
                }
                owed %= total;
            })?;
        }
        if corpus.words() == 0 {
            // What is left of a shelf may be all punctuation, and that must not stop an ingest.
            corpus.add_text(&self.name);
        }
        train(&corpus, &training())?.save(&self.path)?;
        Model::open(&self.path).map(drop)
    }
}
