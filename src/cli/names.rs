//! `hearken names`

use std::collections::BTreeMap;

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::texts::watched;
use super::{Common, Outcome};
use crate::library::{Event, names};
use crate::text::counted;

#[derive(Subcommand)]
pub enum Names {
    /// Add names of people, places and things
    Add {
        #[command(flatten)]
        given: Given,
        /// How the one name is said, in ordinary spelling, such as "win" for Nguyen. Commas part several ways
        #[arg(long, value_name = "WORDS")]
        sounds: Option<String>,
    },
    /// Print the names, one to a line, and then those learned from checked passages
    List,
    /// Take names off the list
    Remove(Given),
}

#[derive(Args)]
pub struct Given {
    /// Names, .txt files with one to a line, or .csv or .xlsx files with a column headed "name"
    #[arg(required = true, value_name = "NAME|FILE")]
    names: Vec<String>,
    /// The heading of another column. Give it twice to join two, such as first and last names
    #[arg(long = "column", value_name = "HEADING")]
    columns: Vec<String>,
}

impl Names {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (archive, key, verb, (changed, problems)) = match self {
            Self::List => {
                let archive = common.open_archive()?;
                let learned = archive.learned_names()?;
                let names = [archive.names()?, learned.iter().cloned().collect()].concat();
                let sounds: BTreeMap<_, _> = archive
                    .pronunciations()?
                    .into_iter()
                    .map(|one| (one.name, one.sounds))
                    .collect();
                let json = json!({"total": names.len(), "names": names, "learned": learned, "sounds": sounds});
                let line = |name: &String| match sounds.get(name) {
                    Some(sounds) => format!("{name} (said \"{sounds}\")\n"),
                    None => format!("{name}\n"),
                };
                common.print(&json, || names.iter().map(line).collect())?;
                return Ok(Outcome::Clean);
            }
            Self::Add { given, sounds } => {
                let archive = common.open_or_create_archive()?;
                let added = watched(|listener| {
                    names::add(
                        &archive,
                        &names::gather(&given.names, &given.columns, listener),
                        sounds.as_deref(),
                    )
                })?;
                (archive, "added", "Added", added)
            }
            Self::Remove(given) => {
                let archive = common.open_archive()?;
                let removed = watched(|listener| {
                    let names = names::gather(&given.names, &given.columns, listener);
                    let missing = archive.remove_names(&names)?;
                    let learned = archive.learned_names()?;
                    for name in &missing {
                        let cause = match learned.contains(*name) {
                            true => "it comes from a checked passage, and goes when that does",
                            false => "it is not on the list",
                        };
                        listener(Event::Problem(name, cause.into()));
                    }
                    Ok(names.len() - missing.len())
                })?;
                (archive, "removed", "Removed", removed)
            }
        };
        let total = archive.names()?.len() + archive.learned_names()?.len();
        let json = json!({key: changed, "total": total, "problems": problems});
        common.print(&json, || {
            format!("{verb} {}. The list has {total}.\n", counted(changed, "name"))
        })?;
        Ok(Outcome::of(&problems))
    }
}
