//! Finding the recordings and catalogues among the paths that were given.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Report;
use crate::archive::Archive;
use crate::files::walk;

const CATALOGUES: [&str; 2] = ["catalogue.csv", "catalog.csv"];
/// What lies beside recordings in a folder. Any other file is tried, whatever its name.
const COMPANIONS: &str = "txt md rtf pdf doc docx odt ppt pptx xls xlsx ods csv tsv json xml html htm vtt srt ctm rttm \
    jpg jpeg png gif tif tiff webp md5 sha1 sha256 log cue ini db pkf pk sfk zip eaf trs aup aup3 textgrid";

#[derive(Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    /// Each covers the files in and below its folder.
    pub catalogues: Vec<PathBuf>,
    /// Those of the folders that hold the paths.
    pub catalogues_above: Vec<PathBuf>,
    /// The folders that were searched in full.
    pub folders: Vec<PathBuf>,
}

/// Passes over hidden files, archives, and the `catalogue` that was named.
pub fn find(
    paths: &[PathBuf],
    archive: Option<&Path>,
    catalogue: Option<&Path>,
    report: &Report,
) -> Found {
    let [archive, catalogue] = [archive, catalogue].map(|path| path?.canonicalize().ok());
    let is = |path: &Path, other: &Option<PathBuf>| {
        other.is_some() && path.canonicalize().ok() == *other
    };
    let enter = |folder: &Path| !is(folder, &archive) && !Archive::exists(folder);
    let mut found = Found::default();
    let (mut seen, mut looked_in) = (HashSet::new(), HashSet::new());
    for root in paths {
        if root.is_dir() {
            found.folders.push(root.clone());
        } else if looked_in.insert(folder_of(root).to_owned()) {
            found.catalogues.extend(catalogues_in(folder_of(root)));
        }
        let start = if root.is_dir() { root } else { folder_of(root) };
        for folder in start.canonicalize().iter().flat_map(|start| start.ancestors().skip(1)) {
            if looked_in.insert(folder.to_owned()) {
                found.catalogues_above.extend(catalogues_in(folder));
            }
        }
        for entry in enter(root).then(|| walk(root, enter)).into_iter().flatten() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    report.problem(&error.path, format!("cannot read it: {error}"));
                    continue;
                }
            };
            let path = entry.path.as_path();
            if !seen.insert(path.to_owned()) || is_companion(path) && is(path, &catalogue) {
                continue;
            } else if is_catalogue(path) {
                found.catalogues.push(path.into());
            } else if entry.depth > 0 && is_companion(path) {
                report.note(path, "skipped: not an audio or video file");
            } else {
                found.files.push(path.into());
            }
        }
    }
    found
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn catalogues_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| is_catalogue(path))
}

fn is_catalogue(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| CATALOGUES.iter().any(|catalogue| name.eq_ignore_ascii_case(catalogue)))
}

fn is_companion(path: &Path) -> bool {
    let kind = path.extension().or(path.file_name()).unwrap_or_default();
    COMPANIONS
        .split(' ')
        .chain(["readme", "license", "Icon\r"])
        .any(|known| kind.eq_ignore_ascii_case(known))
}
