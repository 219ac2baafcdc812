//! The catalogues of a run: which to read, and in what order.

pub(super) mod matching;
pub(super) mod pairing;
pub(super) mod row_access;
pub(super) mod tags;
mod unmatched;
pub(super) mod update;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::walk::Inventory;
use crate::archive::{Archive, ColumnsInUse};
use crate::formats::catalogue::{Catalogue, Meanings, NotCatalogue};
use crate::pipeline::{Report, remark};
use matching::{Names, Reach, located};
use pairing::Pairing;

/// As [`pair`], telling of each slip.
pub fn read(
    found: &Inventory,
    named: Option<&Path>,
    publish: bool,
    archive: Option<&Archive>,
    report: &Report,
) -> Result<Pairing<'static>> {
    let pairing = pair(found, named, publish, archive, report)?;
    let others = &pairing.findings.other_columns;
    if let Some(path) =
        named.or(found.catalogues.first().map(PathBuf::as_path)).filter(|_| !others.is_empty())
    {
        report.note(path, format!("other columns, kept for staff: {}", others.join(", ")));
    }
    for problem in pairing.findings.problems() {
        report.problem(Path::new(&problem.file), &problem.message);
    }
    Ok(pairing)
}

/// An unreadable catalogue stops the run, because it may be the only thing that says what is private.
pub fn pair(
    found: &Inventory,
    named: Option<&Path>,
    publish: bool,
    archive: Option<&Archive>,
    report: &Report,
) -> Result<Pairing<'static>> {
    let meanings = archive.map_or(Ok(Meanings::default()), Archive::meanings)?;
    let files = found.files.iter().map(|file| located(file)).collect();
    let mut pairing = Pairing::new(Names::new(files, found.uploads.clone()), publish);
    let has_catalogues = named.is_some()
        || [&found.records, &found.catalogues, &found.catalogues_above]
            .iter()
            .any(|some| !some.is_empty());
    let ingested = archive.filter(|_| has_catalogues).map_or(Ok(Vec::new()), Archive::ingested)?;
    let earlier =
        LazyCell::new(|| Names::of_archive(&ingested, found.uploads.clone().unwrap_or_default()));
    let searched: Vec<PathBuf> = found.folders.iter().flat_map(|f| f.canonicalize()).collect();
    let reach_of = |path: &Path, everywhere| {
        let folder = located(path).with_file_name("");
        let saw_every_file = searched.iter().any(|root| everywhere || folder.starts_with(root));
        (Reach { folder, everywhere }, saw_every_file)
    };
    let mut add = |path: &Path, catalogue: &Catalogue, everywhere| {
        let (reach, saw_every_file) = reach_of(path, everywhere);
        let listed = pairing.add(path, catalogue, &reach, saw_every_file);
        if !pairing.unmatched.is_empty() {
            pairing.match_earlier(&earlier, &reach);
        }
        pairing.hold_for_unmatched(&listed, &catalogue.asides, &reach);
        let files = pairing.names.files.iter().enumerate();
        let covered = files.filter(|(_, file)| catalogue.has_access_column && reach.covers(file));
        (Vec::from_iter(listed.into_keys()), Vec::from_iter(covered.map(|(file, _)| file)))
    };
    for path in &found.records {
        if let Some(record) = record_at(path, &meanings)? {
            add(path, &record, false);
        }
    }

    let nearby = found.catalogues.iter().chain(&found.catalogues_above).map(PathBuf::as_path);
    let mut paths: Vec<&Path> = named.map_or_else(|| nearby.collect(), |path| vec![path]);
    // The nearest catalogue comes last, and so has the last word.
    paths.sort_by_cached_key(|path| (located(path).components().count(), located(path)));
    paths.dedup_by_key(|path| located(path));
    let (mut expected_in, mut listed) = (HashMap::new(), HashSet::new());
    for path in paths {
        let is_above = named.is_none() && found.catalogues_above.iter().any(|above| above == path);
        let catalogue = match Catalogue::read_with(path, &meanings) {
            Err(error) if is_above && error.is::<NotCatalogue>() => continue,
            other => other?,
        };
        let (with_rows, expected) = add(path, &catalogue, named.is_some());
        listed.extend(with_rows);
        expected_in.extend(expected.into_iter().map(|file| (file, path)));
    }
    for path in &found.tables {
        if let Ok(table) = Catalogue::read_with(path, &meanings) {
            pairing.hold_for_table(path, &table.rows, &reach_of(path, false).0);
        }
    }
    // A slip in a private row's file name must not publish that file.
    for (file, entry) in pairing.entries.iter_mut().enumerate() {
        let catalogue = expected_in.get(&file).filter(|_| entry.publish && !listed.contains(&file));
        if let Some(catalogue) = catalogue.map(|path| path.display()) {
            entry.publish = false;
            let message =
                format!("not published, because {catalogue} decides access and has no row for it");
            report.note(&found.files[file], message);
        }
    }
    let mut columns = ColumnsInUse::default();
    for (file, entry) in
        found.files.iter().zip(&pairing.entries).filter(|(_, entry)| entry.is_held())
    {
        let holds = Archive::holds_for(archive, &file.canonicalize().unwrap_or_default(), entry)?;
        columns.count(&holds);
        pairing.findings.held.extend(holds.iter().map(|hold| remark(file, &hold.reason)));
    }
    pairing.findings.holding_columns = columns.listed(&meanings);
    Ok(pairing)
}

/// An XML file that lies among the recordings. With one record, it is about the file of its own name.
fn record_at(path: &Path, meanings: &Meanings) -> Result<Option<Catalogue>> {
    let mut catalogue = match Catalogue::read_with(path, meanings) {
        Err(error) if error.is::<NotCatalogue>() => return Ok(None),
        other => other?,
    };
    if let [row] = catalogue.rows.as_mut_slice() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        row.aliases.extend(name.rmatch_indices('.').map(|(dot, _)| name[..dot].into()));
    }
    Ok(Some(catalogue))
}
