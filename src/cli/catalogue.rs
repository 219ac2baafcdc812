//! `hearken catalogue` and `hearken edit`

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;

use super::access::Chosen;
use super::columns::Columns;
use super::console::printable;
use super::ingest::describe_findings;
use super::{Common, Outcome, status};
use crate::archive::{Access, Archive, Edit, Filter, Recording, Selection, Viewer};
use crate::formats::catalogue::{self, Column, Field};
use crate::ingest::{Updated, Updating, update_records};
use crate::text::counted;

#[derive(Subcommand)]
pub enum Catalogue {
    /// Update records from a changed catalogue, without the originals and without transcribing
    Import {
        /// CSV, TSV, xlsx, PBCore or OHMS
        file: PathBuf,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Where staff have edited a field that the catalogue changes, take the catalogue's value
        #[arg(long)]
        overwrite: bool,
    },
    /// Say once what a column means, or list the columns that hold recordings
    Columns(Columns),
    /// List the records that have all these words
    List {
        words: Vec<String>,
        #[arg(long, value_name = "NAME")]
        collection: Option<String>,
        #[arg(long, value_parser = PossibleValuesParser::new(Filter::ACCESS))]
        access: Option<String>,
        /// Only those that are held, that an upgrade asks you to review, that lack a date or a title, or whose edits the catalogue disputes
        #[arg(long, value_parser = PossibleValuesParser::new(Filter::NEEDS.map(|choice| choice.0)))]
        needs: Option<String>,
        #[arg(long, value_parser = PossibleValuesParser::new(Filter::ORDERS.map(|choice| choice.0)))]
        order: Option<String>,
    },
    /// Show a whole record
    Show {
        /// Its ID, identifier or file
        recording: String,
    },
}

impl Catalogue {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Columns(columns) => return columns.run(common),
            Self::Import { file, dry_run, overwrite } => {
                let archive = common.open_archive()?;
                let catalogue = catalogue::Catalogue::read_with(&file, &archive.meanings()?)?;
                let updated =
                    update_records(&archive, &file, &catalogue, Updating { overwrite, dry_run })?;
                common.print(&updated, || describe_update(&updated, dry_run))?;
                return Ok(Outcome::of(&updated.findings.problems()));
            }
            Self::List { words, collection, access, needs, order } => {
                let [collection, access, needs, order] =
                    [collection, access, needs, order].map(Option::unwrap_or_default);
                let filter = Filter { words: words.join(" "), access, collection, needs, order };
                let archive = common.open_archive()?;
                let (total, recordings) = archive.filtered(&filter, 0..u32::MAX)?;
                let json = json!({"total": total, "recordings": recordings});
                let qualities = archive.qualities(&recordings)?;
                common.print(&json, || {
                    recordings.iter().zip(&qualities).map(status::describe).collect()
                })?;
            }
            Self::Show { recording } => {
                let archive = common.open_archive()?;
                show(&archive, &archive.named(&recording)?, common)?;
            }
        }
        Ok(Outcome::Clean)
    }
}

fn show(archive: &Archive, recording: &Recording, common: &Common) -> Result<()> {
    let (about, source) = (&recording.description, archive.sources(recording)?.description());
    let parts = archive.parts(Viewer::Staff, recording)?;
    let originals = archive.originals(recording)?;
    let originals: Vec<String> =
        originals.iter().map(|(path, _)| path.display().to_string()).collect();
    let mut json = serde_json::to_value(recording)?;
    json["parts"] = parts.iter().map(|part| part.id.as_str()).collect();
    (json["originals"], json["unedited"]) = (json!(originals), json!(source));
    common.print(&json, || {
        let mut lines = vec![
            format!("ID: {}", recording.id),
            format!("Access: {}", recording.access_in_words()),
        ];
        lines.extend(recording.holds.iter().map(|hold| format!("Held because {}", hold.reason)));
        for column in about.columns() {
            let (label, value, unedited) =
                (column.label(), about.get(&column), source.get(&column));
            if value != unedited && !unedited.is_empty() {
                lines.push(format!("{label}: {value} (edited; the catalogue says \"{unedited}\")"));
            } else if !value.is_empty() {
                lines.push(format!("{label}: {value}"));
            }
        }
        lines.extend(
            (1..)
                .zip(&parts)
                .map(|(n, part)| format!("Part {n} is {} {}", part.id, part.file_name)),
        );
        lines.extend(originals.iter().map(|path| format!("Original: {path}")));
        lines.iter().map(|line| printable(line) + "\n").collect()
    })
}

fn describe_update(updated: &Updated, dry_run: bool) -> String {
    let mut lines = Vec::new();
    for update in &updated.updates {
        lines.push(format!("{} {}", update.recording, update.title));
        lines.extend(update.changes.iter().map(|change| {
            let (field, from, to) = (&change.field, &change.from, &change.to);
            match change.applied {
                true => format!("  {field}: \"{from}\" becomes \"{to}\""),
                false => {
                    format!("  {field}: the edit \"{from}\" stays; --overwrite makes it \"{to}\"")
                }
            }
        }));
        let names = update.access.map(|(from, to)| [from, to].map(Access::name));
        lines.extend(names.map(|[from, to]| format!("  Access: {from} becomes {to}")));
        lines.extend(update.held.iter().map(|reason| format!("  Held because {reason}")));
    }
    let mut text: String = lines.iter().map(|line| printable(line) + "\n").collect();
    text += &describe_findings(&updated.findings);
    text += &format!(
        "{} {}; {} unchanged, {} without a row.\n",
        if dry_run { "Would update" } else { "Updated" },
        counted(updated.changed(), "record"),
        updated.unchanged,
        updated.recordings_without_rows
    );
    if updated.left_closed > 0 {
        let count = updated.left_closed;
        text += &format!(
            "Still not public: {count}. A changed catalogue never publishes; `hearken publish` does.\n"
        );
    }
    text
}

#[derive(Args)]
#[command(group(ArgGroup::new("change").required(true).multiple(true)))]
pub struct Editing {
    #[command(flatten)]
    chosen: Chosen,
    /// Such as title="Mill work". An empty value clears the field
    #[arg(long, value_name = "FIELD=VALUE", value_parser = known, group = "change")]
    set: Vec<Edit>,
    /// The same for any other column, which only staff see
    #[arg(long, value_name = "HEADING=VALUE", value_parser = other, group = "change")]
    set_other: Vec<Edit>,
    /// Make the recordings the parts of one interview, in the order named
    #[arg(long, group = "change", conflicts_with = "separate")]
    join: bool,
    /// Make each recording an interview of its own
    #[arg(long, group = "change")]
    separate: bool,
}

fn other(setting: &str) -> Result<Edit> {
    let (heading, value) = setting.split_once('=').context("write it like title=\"Mill work\"")?;
    Ok((Column::Other(heading.trim().into()), value.into()))
}

fn known(setting: &str) -> Result<Edit> {
    let (heading, value) = other(setting)?;
    let Some(field) = Field::headed(heading.label()) else {
        let names: Vec<&str> = Field::ALL.iter().map(|field| field.name()).collect();
        bail!("the fields are {}; --set-other sets another column", names.join(", "));
    };
    Ok((Column::Known(field), value))
}

impl Editing {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (archive, selections) = (common.open_archive()?, self.chosen.selections());
        let chosen = |selections: &[Selection]| {
            let chosen = archive.chosen(selections, false)?;
            let mut recordings: Vec<_> =
                chosen.into_iter().map(|(recording, _)| recording).collect();
            recordings.sort_by_cached_key(Recording::part_order);
            anyhow::Ok(recordings)
        };
        let edits = [self.set, self.set_other].concat();
        let mut changed = archive.edit_records(&chosen(&selections)?, &edits)?;
        if self.join {
            let parts = selections.chunks(1).map(chosen).collect::<Result<Vec<_>>>()?.concat();
            changed = changed.max(archive.join_as_parts(&parts)?);
        } else if self.separate {
            changed = changed.max(archive.separate(&chosen(&selections)?)?);
        }
        common.print(&json!({"changed": changed}), || {
            format!("Changed {}.\n", counted(changed, "record"))
        })?;
        Ok(Outcome::Clean)
    }
}
