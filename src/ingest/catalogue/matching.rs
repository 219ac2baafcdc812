//! Which file a catalogue's row means.

use crate::archive::Ingested;
use crate::formats::catalogue::Row;
use crate::ingest::walk::folder_of;
use crate::text::{name_key, plain_letters};
use regex::Regex;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::sync::Mutex;

/// A file's name as it survives retyping: without case, accents, punctuation, noughts before a
/// number, its extension, or the number that an upload gives to a second file of one name.
pub fn skeleton(name: &str) -> String {
    static LOST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^.*[/\\]|( \(\d+\))?\.[a-z]\w{1,3}$").expect("a valid pattern")
    });
    static KEPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\p{L}+|0*(\d+)").expect("a valid pattern"));
    let name = plain_letters(name);
    let stem = LOST.replace_all(&name, "");
    let pieces = KEPT.captures_iter(&stem).map(|piece| {
        piece.get(1).map_or(piece[0].to_owned(), |number| format!("{},", number.as_str()))
    });
    pieces.collect()
}

/// The file's absolute path, under its own name even if it is a link.
pub fn located(file: &Path) -> PathBuf {
    let folder = folder_of(file);
    folder
        .canonicalize()
        .unwrap_or_else(|_| folder.into())
        .join(file.file_name().unwrap_or_default())
}

/// A path's parts, alike whichever system or person wrote it.
fn parts(path: &str) -> Vec<String> {
    let parts = path.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
    parts.map(name_key).collect()
}

/// Finds the files that a catalogue names, whatever the case and Unicode form of their paths.
#[derive(Default)]
pub struct FileFinder {
    /// What each folder holds, by [`name_key`].
    listings: Mutex<HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>>,
}

impl FileFinder {
    /// The file to which `path` leads down from `folder`. A name that fits two entries, and neither
    /// exactly, fits none.
    pub fn find(&self, folder: &Path, path: &Path) -> Option<PathBuf> {
        let step = |folder: PathBuf, part| match part {
            Component::CurDir => Some(folder),
            Component::Normal(name) if folder.join(name).exists() => Some(folder.join(name)),
            Component::Normal(name) => self.only_entry(&folder, &name_key(name)),
            _ => None,
        };
        path.components().try_fold(folder.into(), step).filter(|file| file.is_file())
    }

    fn only_entry(&self, folder: &Path, key: &str) -> Option<PathBuf> {
        let mut listings = self.listings.lock().expect("no job panicked");
        let listing = listings.entry(folder.into()).or_insert_with(|| {
            let mut listing = HashMap::<_, Vec<_>>::new();
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                listing.entry(name_key(entry.file_name())).or_default().push(entry.path());
            }
            listing
        });
        listing.get(key).filter(|entries| entries.len() == 1).map(|entries| entries[0].clone())
    }
}

/// Where a catalogue is, and how far it reaches.
pub struct Reach {
    pub folder: PathBuf,
    /// Beyond the files in and below its folder.
    pub everywhere: bool,
}

impl Reach {
    pub fn covers(&self, file: &Path) -> bool {
        self.everywhere || file.starts_with(&self.folder)
    }

    pub fn exact(&self, cell: &str) -> PathBuf {
        located(&self.folder.join(cell.replace('\\', "/")))
    }
}

/// Files by name, with and without the extension.
pub struct Names<'a> {
    pub files: Vec<PathBuf>,
    by_name: HashMap<String, Vec<usize>>,
    /// Uploads are here, without the folders that they were in.
    uploads: Option<PathBuf>,
    /// One for each file, where they are the archive's.
    ingested: &'a [Ingested],
    by_id: HashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(files: Vec<PathBuf>, uploads: Option<PathBuf>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (number, file) in files.iter().enumerate() {
            let mut names: Vec<_> =
                [file.file_name(), file.file_stem()].into_iter().flatten().collect();
            names.dedup();
            for name in names.into_iter().flat_map(|name| parts(&name.to_string_lossy())) {
                by_name.entry(name).or_default().push(number);
            }
        }
        Self { files, by_name, uploads, ingested: &[], by_id: HashMap::new() }
    }

    pub fn of_archive(ingested: &'a [Ingested], uploads: PathBuf) -> Self {
        let files = ingested.iter().map(|file| file.path.clone()).collect();
        let mut names = Self { ingested, ..Self::new(files, Some(uploads)) };
        for (number, file) in ingested.iter().enumerate() {
            for id in [&file.id, &file.identifier].into_iter().filter(|id| !id.is_empty()) {
                names.by_id.entry(name_key(id)).or_default().push(number);
            }
        }
        names
    }

    /// As the archive has it. Empty for a file that is not the archive's.
    pub fn identifier(&self, file: usize) -> &str {
        self.ingested.get(file).map_or("", |known| &known.identifier)
    }

    pub fn is_of_archive(&self) -> bool {
        !self.ingested.is_empty()
    }

    /// The files that a row may mean, with one for each recording that the archive already has.
    pub fn files_for(&self, row: &Row, reach: &Reach) -> Vec<usize> {
        let with_id = |id: &str| {
            let mut files = self.by_id.get(&name_key(id)).cloned().unwrap_or_default();
            let is_exact = |file: &usize| self.ingested[*file].identifier == id;
            if files.iter().any(is_exact) {
                files.retain(is_exact);
            }
            files
        };
        let identified = with_id(&row.description.identifier);
        let mut files = with_id(&row.recording);
        for name in [&row.file].into_iter().chain(&row.aliases).filter(|name| !name.is_empty()) {
            if files.is_empty() {
                files = self.named(name, reach);
            }
        }
        // Many collections have a `Track01.mp3`.
        let is_anothers = |&file: &usize| {
            let is_elsewhere = || self.files[file] != reach.exact(&row.file);
            let (own, wanted) = (self.identifier(file), &row.description.identifier);
            !own.is_empty()
                && !wanted.is_empty()
                && skeleton(own) != skeleton(wanted)
                && is_elsewhere()
        };
        files.retain(|file| !row.recording.is_empty() || !is_anothers(file));
        // A row that names another file is about another tape, even under the same identifier.
        if files.is_empty() && !row.aliases.is_empty() && !row.needs_no_file {
            files = identified;
        } else if row.recording.is_empty() && files.iter().any(|file| identified.contains(file)) {
            files.retain(|file| identified.contains(file));
        }
        let mut seen = std::collections::HashSet::new();
        files.retain(|&file| self.ingested.get(file).is_none_or(|known| seen.insert(known.key)));
        files
    }

    /// The file at the exact path if there is one, or else those whose paths end most like `cell`.
    fn named(&self, cell: &str, reach: &Reach) -> Vec<usize> {
        let mut wanted = parts(cell);
        let name = wanted.pop().unwrap_or_default();
        let called = |name: &str| -> Vec<usize> {
            let files = self.by_name.get(name).into_iter().flatten().copied();
            files.filter(|&file| reach.covers(&self.files[file])).collect()
        };
        let mut files = called(&name);
        // Catalogues often name the master, and the folder holds copies in another format.
        let stem = name.rsplit_once('.').filter(|(_, kind)| kind.starts_with(char::is_alphabetic));
        if let Some((stem, _)) = stem.filter(|_| files.is_empty()) {
            files = called(stem);
        }
        let exact = reach.exact(cell);
        if let Some(&same) = files.iter().find(|&&file| self.files[file] == exact) {
            return vec![same];
        } else if exact.is_file() {
            let real = |file: &Path| file.canonicalize().ok();
            files.retain(|&file| real(&self.files[file]) == real(&exact));
            return files.into_iter().take(1).collect();
        }
        let shared = |&file: &usize| {
            let folders = parts(&folder_of(&self.files[file]).to_string_lossy());
            folders.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let most = files.iter().map(shared).max();
        // A row for `1950/tape.wav` is not about `1960/tape.wav`. A path from another machine may be.
        let elsewhere = cell.starts_with(['/', '\\']) || cell.contains(':');
        let uploaded =
            |&file: &usize| self.uploads.iter().any(|at| self.files[file].starts_with(at));
        files.retain(|file| {
            Some(shared(file)) == most
                && (elsewhere || uploaded(file) || shared(file) == wanted.len())
        });
        files
    }
}
