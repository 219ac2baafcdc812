//! `hearken harvest` and `adapt`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::console::{printable, watching};
use super::{AsrArgs, Common, Outcome};
use crate::adapt::adapt;
use crate::adapt::harvest::{Harvested, Harvesting, Reach, Yield, harvest_to};
use crate::archive::{AdapterScope, Installed};
use crate::text::counted;
use crate::transcript::clock;

#[derive(Args)]
#[command(group(ArgGroup::new("suited").args(["speaker", "collection"])))]
struct Material {
    /// Recordings in the archive, or files and folders with transcripts beside them, or one
    /// recording and its transcript [default: the archive's imported transcripts and checked passages]
    #[arg(value_name = "RECORDING|PATH")]
    named: Vec<PathBuf>,
    /// The speaker, as the catalogue has them
    #[arg(long, value_name = "NAME")]
    speaker: Option<String>,
    /// The collection, as the catalogue has it
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Also use private and closed recordings, those for readers only, and sealed passages
    #[arg(long)]
    include_restricted: bool,
}

impl Material {
    fn scope(&self) -> Option<AdapterScope> {
        let named = |name: &Option<String>| {
            name.as_deref()
                .map(str::trim)
                .filter(|name| name.contains(char::is_alphanumeric))
                .map(String::from)
        };
        named(&self.speaker)
            .map(AdapterScope::Speaker)
            .or(named(&self.collection).map(AdapterScope::Collection))
    }

    fn request<'a>(
        &'a self,
        scope: Option<&'a AdapterScope>,
        usual: Reach,
        common: &'a Common,
    ) -> Harvesting<'a> {
        let reach = if self.include_restricted { Reach::Restricted } else { usual };
        Harvesting { archive: &common.archive, named: &self.named, scope, reach }
    }
}

#[derive(Args)]
pub struct Harvest {
    /// The folder for the clips and their manifests
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    material: Material,
    /// Also use recordings that nobody has published yet
    #[arg(long)]
    include_unpublished: bool,
    #[command(flatten)]
    asr: AsrArgs,
}

impl Harvest {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (scope, engine) = (self.material.scope(), common.engine(&self.asr)?);
        let usual = if self.include_unpublished { Reach::Unpublished } else { Reach::Public };
        let request = self.material.request(scope.as_ref(), usual, common);
        let (harvested, problems) =
            watching(|report| harvest_to(&self.out, &request, &engine, report))?;
        let mut result = json!(harvested);
        result["problems"] = json!(problems);
        common.print(&result, || {
            let each = harvested.recordings.iter().map(|one| printable(&format!("{}: {}", one.file, describe(one))) + "\n");
            let advice = match (harvested.left_out, harvested.recordings.len()) {
                (0, 0) if problems.is_empty() => "Nothing has words to harvest. Import transcripts, or mark passages as checked.\n",
                (0, _) => "",
                _ => "--include-unpublished or --include-restricted takes them in.\n",
            };
            String::from_iter(each) + &summary(&harvested) + advice
        })?;
        Ok(Outcome::of(&problems))
    }
}

fn describe(
    Yield { clips, duration, harvested_duration, words, harvested_words, .. }: &Yield,
) -> String {
    let [all, kept] =
        [duration, harvested_duration].map(|seconds| clock((seconds * 1000.0) as u64));
    let percent = 100 * harvested_words / words.max(&1);
    format!(
        "{}, {kept} of {all}, with {harvested_words} of {} ({percent}%)",
        counted(*clips, "clip"),
        counted(*words, "word")
    )
}

fn summary(harvested: &Harvested) -> String {
    let left_out = (harvested.left_out > 0).then(|| {
        format!("Left out, as not public: {}.\n", counted(harvested.left_out, "recording"))
    });
    format!("Harvested {}.\n{}", describe(&harvested.total), left_out.unwrap_or_default())
}

#[derive(Args)]
pub struct Adapt {
    #[command(flatten)]
    material: Material,
    /// List the adapters
    #[arg(long, conflicts_with_all = ["suited", "named", "remove"])]
    list: bool,
    /// Take away the speaker's or the collection's adapter
    #[arg(long, conflicts_with = "named")]
    remove: bool,
}

impl Adapt {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        if self.list {
            let all = common.open_archive()?.adapters()?;
            let line = |one: &Installed| {
                printable(&format!(
                    "For {}: WER {:.1}% before, {:.1}% after",
                    one.scope, one.wer_before, one.wer_after
                )) + "\n"
            };
            common.print(&json!({"adapters": all}), || {
                all.iter().map(line).chain([counted(all.len(), "adapter") + ".\n"]).collect()
            })?;
            return Ok(Outcome::Clean);
        }
        let scope = self
            .material
            .scope()
            .context("say whom it is for, with --speaker NAME or --collection NAME")?;
        if self.remove {
            common.open_archive()?.remove_adapter(&scope)?;
            common.print(&json!({"removed": scope}), || {
                printable(&format!("Removed the adapter for {scope}.")) + "\n"
            })?;
            return Ok(Outcome::Clean);
        }
        // An adapter stays in the archive, so it may learn from what is yet to be published.
        let (request, engine) = (
            self.material.request(Some(&scope), Reach::Unpublished, common),
            common.engine(&AsrArgs::default())?,
        );
        let (adapted, problems) = watching(|report| adapt(&scope, &request, &engine, report))?;
        let mut result = json!(adapted);
        result["problems"] = json!(problems);
        common.print(&result, || {
            let Installed { wer_before, wer_after, .. } = adapted.adapter;
            let verdict = match adapted.installed {
                true => format!("Installed for {scope}. `hearken ingest --refresh` applies it to earlier transcripts."),
                false => "That is no better, so nothing has changed.".into(),
            };
            let held = counted(adapted.held_out_words, "word");
            format!("{}WER on {held} held out: {wer_before:.1}% before, {wer_after:.1}% after.\n{}\n", summary(&adapted.harvest), printable(&verdict))
        })?;
        Ok(Outcome::of(&problems))
    }
}
