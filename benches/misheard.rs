//! How much of what was said can be found in the worn recordings?
//!
//! Every term of the references is searched for, and a (term, recording) pair is missed if the
//! recording's reference has the term and the search does not give the recording. `MISHEARD_BENCH`
//! names a folder in which to keep the archive and the plain transcripts between runs.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use hearken::archive::{Archive, Viewer};
use hearken::search::{Index, Request};
use hearken::text::{self, normalise::normalised};

/// Terms, each with the name of a recording.
type Pairs = BTreeSet<(String, String)>;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let folder: PathBuf =
        std::env::var_os("MISHEARD_BENCH").map_or(scratch.path().into(), Into::into);
    let (archive, plain) = (folder.join("archive"), folder.join("plain"));
    if !plain.exists() {
        let hearken = |arguments: &[&str], data: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_hearken"));
            command
                .current_dir(&folder)
                .args(arguments)
                .arg(common::project("../shared/data").join(data));
            common::result_of(command.args(["--archive", "archive", "--json"]))
        };
        hearken(&["texts", "add"], "text")?;
        hearken(&["ingest"], "audio/worn")?;
        hearken(&["transcribe", "--plain", "--out", "plain"], "audio/worn")?;
    }
    let archive = Archive::open(&archive)?;
    let (index, mut forms) = (Index::open(&archive)?, BTreeMap::new());
    let said = pairs_in(&common::project("../shared/data/audio/references"), &mut forms)?;
    let mut heard = pairs_in(&plain, &mut BTreeMap::new())?;
    heard.retain(|(term, _)| forms.contains_key(term));

    println!(
        "{} pairs\n\n| Index | Missed | Of plain's | Precision |\n|---|---|---|---|",
        said.len()
    );
    let show = |name: &str, found: &Pairs| {
        let missed = said.difference(found).count();
        let share = 100.0 * missed as f64 / said.difference(&heard).count() as f64;
        let precision = said.intersection(found).count() as f64 / found.len() as f64;
        println!("| {name} | {missed} | {share:.0}% | {precision:.2} |");
    };
    show("The plain transcript's terms", &heard);
    for (name, possible) in [("Exact hits", false), ("Exact and possible hits", true)] {
        let mut found = Pairs::new();
        for (term, form) in &forms {
            let results = index.search(
                &archive,
                Viewer::Staff,
                &Request { possible, ..Request::new(form) },
            )?;
            for group in results.groups.iter().filter(|group| group.total > 0) {
                found.insert((term.clone(), name_of(Path::new(&group.recording.file_name))?));
            }
        }
        show(name, &found);
    }
    Ok(())
}

fn name_of(file: &Path) -> Result<String> {
    Ok(file.file_stem().context("a file has no name")?.to_string_lossy().into())
}

/// The pairs of a folder of transcripts. `forms` gets a word to search for each term by.
fn pairs_in(folder: &Path, forms: &mut BTreeMap<String, String>) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    for recording in common::recordings("worn")? {
        let name = name_of(&recording)?;
        for token in normalised(&std::fs::read_to_string(folder.join(format!("{name}.txt")))?) {
            if let Some(term) = text::term(&token).map(String::from) {
                pairs.insert((term.clone(), name.clone()));
                forms.entry(term).or_insert(token);
            }
        }
    }
    Ok(pairs)
}
