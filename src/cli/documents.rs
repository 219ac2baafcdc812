//! `hearken documents`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::catalogue::documents::{Owner, Visibility};
use crate::archive::{Archive, Document, Viewer};
use crate::fault::{BadFile, blame};
use crate::formats::document::stream;
use crate::ingest::Attachment;
use crate::pipeline::Remark;
use crate::pipeline::fusion::TopicSettings;
use crate::text::counted;

#[derive(Subcommand)]
pub enum Documents {
    /// Attach PPTX, PDF, DOCX or text files to a recording or a collection
    Add(Add),
    /// List the documents, and who may read each
    List,
    /// Let those who may hear a document's recording read it
    Show(Named),
    /// Keep documents for staff. They still help the recogniser
    Hide(Named),
    /// Forget documents. No ingest attaches them again
    Remove(Named),
    /// Show or change where the text for topic models comes from
    Sources(Sources),
}

#[derive(Args)]
pub struct Add {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The recording's ID, identifier or file
    #[arg(
        long,
        value_name = "RECORDING",
        required_unless_present = "collection",
        conflicts_with = "collection"
    )]
    recording: Option<String>,
    /// The collection, whether or not it has recordings yet
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// When each slide comes up: one time to a line, or columns headed "slide" and "start"
    #[arg(long, value_name = "FILE", conflicts_with = "collection")]
    times: Option<PathBuf>,
    /// Keep them for staff
    #[arg(long)]
    staff: bool,
}

#[derive(Args)]
pub struct Named {
    /// Their IDs, as `documents list` gives them
    #[arg(required = true, value_name = "DOCUMENT")]
    ids: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Scope {
    Recording,
    Slide,
}

#[derive(Args)]
pub struct Sources {
    /// Also search this MediaWiki site, such as https://en.wikipedia.org/w/api.php. It is sent the
    /// lines of slides, or else titles and descriptions
    #[arg(long, value_name = "URL")]
    wiki: Option<String>,
    /// An email or web address at which the sites' keepers can reach the archive
    #[arg(long, value_name = "ADDRESS")]
    contact: Option<String>,
    /// Also search these web pages: a file with one address to a line
    #[arg(long, value_name = "FILE")]
    urls: Option<PathBuf>,
    /// Use only the text library again, and forget what other sites have answered
    #[arg(long, conflicts_with_all = ["wiki", "urls"])]
    offline: bool,
    /// How many documents each query takes from each source [default: 20]
    #[arg(long, value_name = "N")]
    results: Option<usize>,
    /// One topic model for the whole recording, or one for each slide [default: recording]
    #[arg(long, value_enum, ignore_case = true)]
    scope: Option<Scope>,
    /// A model for each slide, which takes in this many slides on either side
    #[arg(long, alias = "neighbors", value_name = "R")]
    neighbours: Option<usize>,
}

impl Documents {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (named, visibility, verb) = match self {
            Self::Add(add) => return add.run(common),
            Self::Sources(sources) => return sources.run(common),
            Self::List => return list(&common.open_archive()?, common),
            Self::Show(named) => (named, Visibility::Shown, "Showed"),
            Self::Hide(named) => (named, Visibility::Staff, "Kept for staff"),
            Self::Remove(named) => (named, Visibility::Removed, "Removed"),
        };
        let archive = common.open_archive()?;
        let find = |id: &String| {
            archive.document(Viewer::Staff, id)?.with_context(|| {
                format!("no document has the ID \"{id}\"; `hearken documents list` gives them")
            })
        };
        let documents = named.ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        documents.iter().try_for_each(|document| archive.set_visibility(document, visibility))?;
        common.print(&json!({"changed": documents}), || {
            format!("{verb} {}.\n", counted(documents.len(), "document"))
        })?;
        Ok(Outcome::Clean)
    }
}

fn list(archive: &Archive, common: &Common) -> Result<Outcome> {
    let (all, public) =
        (archive.all_documents(Viewer::Staff)?, archive.all_documents(Viewer::Public)?);
    let public: std::collections::HashSet<_> = public.into_iter().map(|one| one.key).collect();
    let access = |one: &Document| match one.state {
        _ if public.contains(&one.key) => "public",
        Visibility::Shown => "not public",
        _ => "staff only",
    };
    let with_access = |one: &Document| {
        let mut fields = json!(one);
        fields["access"] = access(one).into();
        fields
    };
    common.print(&json!({"documents": Vec::from_iter(all.iter().map(with_access))}), || {
        let line = |one: &Document| {
            let owner = one.recording.clone().unwrap_or_else(|| {
                format!("the collection {}", one.collection.as_deref().unwrap_or_default())
            });
            printable(&format!(
                "{}  {:<10}  {} ({}), for {owner}",
                one.id,
                access(one),
                one.name,
                one.size
            )) + "\n"
        };
        all.iter().map(line).chain([format!("{}.\n", counted(all.len(), "document"))]).collect()
    })?;
    Ok(Outcome::Clean)
}

impl Add {
    fn run(self, common: &Common) -> Result<Outcome> {
        ensure!(
            self.times.is_none() || self.files.len() == 1,
            "--times goes with one file of slides"
        );
        let collection = self.collection.unwrap_or_default();
        ensure!(
            self.recording.is_some() || !collection.trim().is_empty(),
            "the collection has no name"
        );
        let archive = if self.recording.is_some() {
            common.open_archive()?
        } else {
            common.open_or_create_archive()?
        };
        let recording = self.recording.map(|name| archive.named(&name)).transpose()?;
        let owner = recording.as_ref().map_or(Owner::Collection(&collection), Owner::of);
        let (mut added, mut problems) = (Vec::new(), Vec::new());
        for path in &self.files {
            let mut one = Attachment::at(path);
            one.times = self.times.clone().or(one.times);
            let visibility = if self.staff { Visibility::Staff } else { Visibility::Shown };
            match blame(one.attach(&archive, owner, visibility))? {
                Ok(id) => added.extend(archive.document(Viewer::Staff, &id)?),
                Err(BadFile(cause)) => problems.push(Remark {
                    file: path.display().to_string(),
                    message: format!("{cause:#}"),
                }),
            }
        }
        problems.iter().for_each(|problem| eprintln!("error: {}", printable(&problem.to_string())));
        common.print(&json!({"added": added, "problems": problems}), || {
            let advice = if added.is_empty() {
                ""
            } else {
                " `hearken ingest --refresh` lets earlier transcripts gain from that."
            };
            format!("Attached {}.{advice}\n", counted(added.len(), "document"))
        })?;
        Ok(Outcome::of(&problems))
    }
}

impl Sources {
    fn run(self, common: &Common) -> Result<Outcome> {
        ensure!(
            self.scope != Some(Scope::Recording) || self.neighbours.is_none(),
            "--neighbours goes with --scope slide"
        );
        let archive = common.open_or_create_archive()?;
        let before = archive.topic_settings()?;
        let kept = if self.offline {
            TopicSettings { wiki: None, urls: Vec::new(), ..before.clone() }
        } else {
            before.clone()
        };
        let read = |file: &PathBuf| {
            let text = std::fs::File::open(file)
                .map_err(Into::into)
                .and_then(stream::text)
                .with_context(|| format!("cannot read {}", file.display()))?;
            let lines = text
                .split(['\n', '\r'])
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'));
            anyhow::Ok(lines.map(String::from).collect())
        };
        let settings = TopicSettings {
            results: self.results.unwrap_or(kept.results),
            neighbours: self.neighbours.or(self
                .scope
                .map_or(kept.neighbours, |scope| (scope == Scope::Slide).then_some(0))),
            wiki: self.wiki.or(kept.wiki),
            contact: self.contact.unwrap_or(kept.contact),
            urls: self.urls.as_ref().map_or(Ok(kept.urls), read)?,
        };
        if settings != before {
            archive.set_topic_settings(&settings)?;
        }
        if self.offline {
            archive.forget_answers()?;
        }
        common.print(&settings, || {
            let mut sources = vec!["the text library".to_owned()];
            sources.extend(settings.wiki.clone());
            sources.extend(
                (!settings.urls.is_empty()).then(|| counted(settings.urls.len(), "web page")),
            );
            let scope = match settings.neighbours {
                None => "the whole recording".into(),
                Some(0) => "each slide".into(),
                Some(count) => {
                    format!("each slide with {} on either side", counted(count, "neighbour"))
                }
            };
            printable(&format!(
                "Each query takes {} from: {}. There is one model for {scope}.",
                counted(settings.results, "result"),
                sources.join("; ")
            )) + "\n"
        })?;
        Ok(Outcome::Clean)
    }
}
