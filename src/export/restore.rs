//! Making an archive again from its export.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::whole::{FORMAT, LABEL, Label, file_name, table_name};
use crate::archive::{Archive, Totals, Viewer};
use crate::files::{IfExists, sha256, write_atomically};
use crate::formats::bag::BagReader;

const LONGEST_LABEL: u64 = 1 << 20;

/// Whether it is meant as an export, which [`restore`] may yet refuse.
pub fn is_whole_archive(path: &Path) -> bool {
    let is_zip =
        path.is_file() && path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("zip"));
    is_zip || path.join("data").join(LABEL).exists()
}

/// `folder` must hold no archive, or an empty one. A failure leaves it as it was.
pub fn restore(export: &Path, folder: &Path) -> Result<Totals> {
    let restore = || {
        let mut bag = BagReader::open(export)?;
        ensure!(
            bag.has(LABEL),
            "it is not a whole archive; if it holds transcripts, unzip it and import the folder"
        );
        let label: Label =
            bag.read(LABEL, |file| Ok(serde_json::from_reader(file.take(LONGEST_LABEL))?))?;
        ensure!(
            label.format == FORMAT && label.version > 0,
            "it is not an export of a Hearken archive"
        );
        ensure!(
            label.version <= Archive::FORMAT,
            "a newer Hearken made it, in format {}; upgrade to import it",
            label.version
        );
        ensure!(label.whole, "it holds only what the public may see, so it cannot make an archive");
        let made_at = label.made_at.parse().context("it does not say when it was made")?;

        let (had_folder, had_archive) = (folder.exists(), Archive::exists(folder));
        let mut made = Vec::new();
        let restored = Archive::open_or_create(folder)?.restore(
            label.version,
            made_at,
            bag,
            |bag, table, load| bag.read(&table_name(table), load),
            |bag, archive| unpack(bag, archive, &mut made),
        );
        if restored.is_err() {
            made.iter()
                .rev()
                .for_each(|path| drop(fs::remove_file(path).or_else(|_| fs::remove_dir(path))));
            if !had_archive {
                Archive::discard_empty(folder);
            }
            if !had_folder {
                let _ = fs::remove_dir(folder);
            }
        }
        restored?;
        Archive::open(folder)?.totals(Viewer::Staff)
    };
    restore().with_context(|| format!("cannot import {}", export.display()))
}

/// Lists in `made` each folder and file that it adds.
fn unpack(mut bag: BagReader, archive: &Archive, made: &mut Vec<PathBuf>) -> Result<()> {
    let mut unpack = |id: &str, name: &str, path: PathBuf| {
        let name = file_name(id, name);
        if !bag.has(&name) {
            return Ok(());
        }
        // An import that was killed leaves whole files behind.
        if let Ok(there) = File::open(&path) {
            let is_same = sha256(there)? == bag.read(&name, |file| Ok(sha256(file)?))?;
            ensure!(is_same, "another {} is in the way", path.display());
            return Ok(());
        }
        let folder = path.parent().context("a stored file has a folder")?;
        let new: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        made.extend(new.into_iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder)?;
        write_atomically(&path, IfExists::Fail, |partial| {
            bag.read(&name, |file| Ok(io::copy(file, partial)?)).map(drop)
        })?;
        made.push(path);
        Ok(())
    };
    archive.each_media_file(&mut unpack)?;
    archive.each_upload(unpack)?;
    bag.finish()
}
