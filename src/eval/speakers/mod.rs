//! How well were the speakers told apart? The diarisation error rate (DER) of RTTM files.

mod errors;
mod pairing;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::Remark;
use crate::archive::catalogue::directory::{loose_key, stem};
use crate::files::walk;
use crate::formats::rttm::{self, Turn};
pub use errors::{Errors, Leniency};

#[derive(Serialize)]
pub struct Diarisation {
    /// In percent, of all the recordings' speech together.
    pub der: f64,
    #[serde(flatten)]
    pub errors: Errors,
    #[serde(flatten)]
    pub leniency: Leniency,
    pub recordings: Vec<Scored>,
    /// What one side has and the other lacks.
    pub missing: Vec<Remark>,
    pub problems: Vec<Remark>,
}

#[derive(Serialize)]
pub struct Scored {
    pub name: String,
    pub der: f64,
    #[serde(flatten)]
    pub errors: Errors,
    pub speakers: usize,
    pub speakers_found: usize,
}

struct Named {
    name: String,
    file: String,
    turns: Vec<Turn>,
}

/// Each path is a file or a folder. Recordings are matched by the names inside the files.
pub fn score(reference: &Path, hypothesis: &Path, leniency: Leniency) -> Result<Diarisation> {
    let (mut problems, mut missing) = (Vec::new(), Vec::new());
    let (said, mut heard) = (read(reference, &mut problems)?, read(hypothesis, &mut problems)?);
    let are_a_pair = reference.is_file() && hypothesis.is_file() && said.len() == 1;
    let (mut total, mut recordings) = (Errors::default(), Vec::new());
    for (key, Named { name, file, turns }) in said {
        let found = match heard.len() {
            1 if are_a_pair => heard.pop_first().map(|(_, only)| only),
            _ => heard.remove(&key),
        };
        if found.is_none() {
            missing
                .push(Remark::new(&file, format!("no hypothesis for {name}; all of it is missed")));
        }
        match errors::errors([&turns, &found.map_or(Vec::new(), |found| found.turns)], leniency) {
            Ok((errors, [speakers, speakers_found])) => {
                total += errors;
                recordings.push(Scored {
                    name,
                    der: errors.rate(),
                    errors,
                    speakers,
                    speakers_found,
                });
            }
            Err(error) => problems.push(Remark::new(name, error)),
        }
    }
    missing.extend(heard.into_values().map(|Named { name, file, .. }| {
        Remark::new(file, format!("no reference for {name}; it is not scored"))
    }));
    Ok(Diarisation { der: total.rate(), errors: total, leniency, recordings, missing, problems })
}

fn read(path: &Path, problems: &mut Vec<Remark>) -> Result<BTreeMap<String, Named>> {
    let unreadable = || format!("cannot read {}", path.display());
    path.metadata().with_context(unreadable)?;
    let (mut named, mut causes) = (BTreeMap::<String, Named>::new(), Vec::new());
    for entry in walk(path, |_| true) {
        let entry = entry.with_context(unreadable)?;
        let file = entry.path.display().to_string();
        if entry.depth > 0 && !file.to_lowercase().ends_with(".rttm") {
            continue;
        }
        let recordings = match File::open(&entry.path).map_err(Into::into).and_then(rttm::read) {
            Ok(none) if none.is_empty() => [(stem(&file).into(), Vec::new())].into(),
            Ok(recordings) => recordings,
            Err(error) => {
                causes.push(Remark::new(file, error));
                continue;
            }
        };
        for (name, turns) in recordings {
            match named.entry(loose_key(&name)) {
                Entry::Vacant(place) => {
                    place.insert(Named { name, file: file.clone(), turns });
                }
                Entry::Occupied(first) => {
                    let cause =
                        format!("\"{name}\" is also in {}, which is used", first.get().file);
                    causes.push(Remark::new(&file, cause));
                }
            }
        }
    }
    let nothing = |Remark { file, message }: &Remark| format!("{file}: {message}");
    ensure!(
        !named.is_empty(),
        causes.first().map_or_else(|| format!("{} holds no .rttm files", path.display()), nothing)
    );
    problems.extend(causes);
    Ok(named)
}
