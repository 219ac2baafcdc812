//! Files arriving from a browser. They stay out of sight until the last is whole.

mod clash;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use unicode_normalization::UnicodeNormalization;

use crate::archive::{Archive, Leftover, Refusal, today};
use crate::files::{delete_file, lock, own_entries, random_hex};
use crate::formats::catalogue::Meanings;
use crate::ingest::walk::{is_companion, is_table};
use crate::text::counted;
use clash::Keep;
pub(in crate::ingest) use clash::{described, former_place};

pub const UPLOAD_LIMIT_GB: u64 = 256;
pub const MAX_UPLOAD_FILES: usize = 10_000;
const PARTIAL: &str = ".partial-";
/// Locked while the upload arrives. It lists the files, each before it is made.
const LIST: &str = ".hearken-upload";
const MAX_NAME_BYTES: usize = 200;

/// Dropping it deletes what has arrived.
pub struct Upload {
    list: File,
    folder: TempDir,
    names: Vec<PathBuf>,
    /// What becomes of those that have the name of an earlier file.
    clashes: HashMap<PathBuf, Keep>,
}

impl Upload {
    pub fn begin(archive: &Archive) -> Result<Self> {
        let uploads = Archive::uploads_in(archive.folder());
        fs::create_dir_all(&uploads)?;
        let folder = TempDir::with_prefix_in(PARTIAL, uploads)?;
        let list = lock(&folder.path().join(LIST))?;
        Ok(Self { list, folder, names: Vec::new(), clashes: HashMap::new() })
    }

    /// A new file, under a harmless form of the name that its sender gave.
    pub fn create(&mut self, name: &str) -> Result<File> {
        ensure!(
            self.names.len() < MAX_UPLOAD_FILES,
            Refusal::new(format!("one upload may have at most {MAX_UPLOAD_FILES} files"))
        );
        let path = unused(self.folder.path(), &harmless(name));
        let name = PathBuf::from(path.file_name().unwrap_or_default());
        self.list.write_all(format!("{}\n", name.display()).as_bytes()).map_err(unwritable)?;
        self.names.push(name);
        Ok(File::create_new(path)?)
    }

    pub(in crate::ingest) fn label(&self) -> Result<String> {
        Ok(match self.names.as_slice() {
            [] => Err(Refusal::new("no file was chosen"))?,
            [only] => only.display().to_string(),
            [first, rest @ ..] => {
                format!("{} and {}", first.display(), counted(rest.len(), "other file"))
            }
        })
    }

    /// Gives the files a folder of their own, and returns its path within the archive.
    pub(in crate::ingest) fn keep(self, archive: &Archive) -> Result<PathBuf> {
        let path =
            Archive::uploads_in(Path::new("")).join(format!("{}-{}", today(), random_hex::<4>()?));
        self.add_to(archive, &archive.folder().join(&path))?;
        Ok(path)
    }

    pub(super) fn has_catalogue(&self) -> bool {
        self.names.iter().any(|name| is_table(&self.folder.path().join(name)))
    }

    /// Settles which files replace those of their names in `folder`, and leaves out what is there already.
    /// It may read them through.
    pub(super) fn compare_with(
        &mut self,
        folder: &Path,
        recordings: &[PathBuf],
        taken_out: &[PathBuf],
        meanings: &Meanings,
    ) -> Result<()> {
        let mut names = std::mem::take(&mut self.names);
        names.sort_by_key(|name| is_companion(name));
        let mut namesakes = HashSet::new();
        for name in names {
            let (old, stem) = (folder.join(&name), name.with_extension(""));
            let keep = if !old.exists() || namesakes.contains(&stem) {
                Keep::Both
            } else if taken_out.contains(&old) {
                Keep::New
            } else {
                clash::settle(&old, &self.folder.path().join(&name), recordings, meanings)?
            };
            // A second recording of one name has a transcript of its own.
            namesakes.extend(
                (keep == Keep::Both && old.exists() && !is_companion(&name)).then_some(stem),
            );
            self.clashes.insert(name.clone(), keep);
            self.names.extend((keep != Keep::Old).then_some(name));
        }
        Ok(())
    }

    pub(super) fn add_to(self, archive: &Archive, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        archive.atomically(|| {
            for name in &self.names {
                let path = match self.clashes.get(name) {
                    Some(Keep::New) => folder.join(name),
                    Some(Keep::NewInUse) => set_aside(archive, folder, name)?,
                    _ => unused(folder, name),
                };
                archive.note_upload(&path)?;
                fs::rename(self.folder.path().join(name), path)?;
            }
            Ok(())
        })
    }
}

/// Moves a file out of the way, and returns the place that it had.
fn set_aside(archive: &Archive, folder: &Path, name: &Path) -> Result<PathBuf> {
    let (place, aside) = (folder.join(name), unused(folder, &clash::aside(name)));
    if archive.was_uploaded(&place)? {
        archive.note_upload(&aside)?;
    }
    // What belonged in no backup still does not.
    if let Some(leftover) = archive.given_up(&place)? {
        archive.give_up(&[Leftover { path: aside.clone(), ..leftover }])?;
    }
    fs::rename(&place, &aside)?;
    tracing::warn!("note: {place:?} was sent again, and the earlier file is kept as {aside:?}");
    Ok(place)
}

/// Deletes what a killed server left of the uploads that it was receiving.
pub fn sweep_partial_uploads(archive: &Archive) {
    let sweep = |folder: PathBuf| {
        let list = File::open(folder.join(LIST))?;
        list.try_lock()?;
        let names = io::read_to_string(&list)?;
        let names: HashSet<_> = names.lines().collect();
        let files = own_entries(&folder, |name| names.contains(name))?;
        files.iter().chain([&folder.join(LIST)]).try_for_each(|file| delete_file(file))?;
        anyhow::Ok(fs::remove_dir(folder)?)
    };
    let uploads = Archive::uploads_in(archive.folder());
    for folder in own_entries(&uploads, |name| name.starts_with(PARTIAL)).unwrap_or_default() {
        let _ = sweep(folder);
    }
}

/// One visible part of a path, which is safe on any system and makes no archive of its folder.
pub(in crate::ingest) fn harmless(name: &str) -> PathBuf {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let name = String::from_iter(name.nfc())
        .replace(|c: char| c.is_control() || "<>:\"|?*".contains(c), "_");
    let name = name.trim().trim_end_matches(['.', ' ']);
    let (stem, kind) =
        name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= 10).unwrap_or(name.len()));
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES)];
    let is_special =
        stem.is_empty() || stem.starts_with(['.', '~']) || kind.eq_ignore_ascii_case(".sqlite");
    format!("{}{stem}{kind}", if is_special { "_" } else { "" }).into()
}

fn unused(folder: &Path, name: &Path) -> PathBuf {
    let (stem, kind) = (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default());
    let numbered =
        (2..).map(|n| folder.join(format!("{} ({n})", stem.display())).with_added_extension(kind));
    let mut paths = [folder.join(name)].into_iter().chain(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).expect("the numbers never run out")
}

/// A full disk is something that the sender can act on.
pub fn unwritable(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::StorageFull => Refusal::new("the archive's disk is full").into(),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn any_name_becomes_one_visible_file(name in r"(\.\.|/|\\|\.|~\$|C:|é| |\PC|\x00|a{90}){0,8}") {
            let safe = harmless(&name);
            let text = safe.to_str().unwrap();
            prop_assert_eq!(safe.file_name(), Some(safe.as_os_str()));
            prop_assert!(text.len() < 250 && !text.starts_with(['.', '~']) && !text.contains(['\0', '\\', ':']));
        }
    }
}
