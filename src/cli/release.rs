//! `hearken release` and `preview`

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::access::Chosen;
use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{FromFile, Refusal, Viewer};
use crate::export::transcript_file;
use crate::formats::transcript::Format;
use crate::text::counted;

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).multiple(true)))]
pub struct Release {
    #[command(flatten)]
    chosen: Chosen,
    /// The names of their files, which then also stand in for missing titles
    #[arg(long, group = "what")]
    file_names: bool,
    /// Their files' tags, which then fill what the catalogue leaves empty
    #[arg(long, group = "what")]
    tags: bool,
    /// Keep them for staff again
    #[arg(long)]
    undo: bool,
}

impl Release {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let (recordings, _): (Vec<_>, Vec<bool>) =
            archive.chosen(&self.chosen.selections(), false)?.into_iter().unzip();
        let release = |what, is_asked| {
            if is_asked { archive.release(&recordings, what, !self.undo) } else { Ok(0) }
        };
        let (names, tags) =
            (release(FromFile::Name, self.file_names)?, release(FromFile::Tags, self.tags)?);
        common.print(&json!({"file_names": names, "tags": tags}), || {
            let done = if self.undo { "Kept for staff" } else { "Released" };
            format!(
                "{done}: {}, and the tags of {}.\n",
                counted(names, "file name"),
                counted(tags, "recording")
            )
        })?;
        Ok(Outcome::Clean)
    }
}

pub(super) fn preview(name: &str, common: &Common) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let own = archive.named(name)?;
    let viewer = Viewer::Previewing(own.key());
    let recording =
        archive.recording(viewer, &own.id)?.ok_or(Refusal::new("it has just been removed"))?;
    let documents = archive.documents(viewer, &recording)?;
    let text = Format::with_extension("txt").expect("plain text is a format");
    let transcript = String::from_utf8(transcript_file(&archive, viewer, &recording, text)?)?;
    common.print(
        &json!({"record": recording, "documents": documents, "transcript": transcript}),
        || {
            let about = &recording.description;
            let filled = about.columns().filter(|column| !about.get(column).is_empty());
            let fields = filled.map(|column| format!("{}: {}", column.label(), about.get(&column)));
            let lines = [recording.title().into(), format!("File: {}", recording.file_name)]
                .into_iter()
                .chain(fields);
            let documents =
                documents.iter().map(|one| format!("Document: {} ({})", one.name, one.size));
            let lines = lines
                .chain(documents)
                .chain([String::new()])
                .chain(transcript.lines().map(String::from));
            lines.map(|line| printable(&line) + "\n").collect()
        },
    )?;
    Ok(Outcome::Clean)
}
