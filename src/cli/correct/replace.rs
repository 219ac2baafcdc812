//! Replacing a name in many transcripts.

use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;

use crate::cli::Common;
use crate::cli::console::printable;
use crate::correct::{Mention, Place, Replacement, Scope};
use crate::text::counted;
use crate::transcript::{clock, seconds};

#[derive(Args)]
pub struct Replace {
    /// Whole words, in any case
    find: String,
    /// What they should be
    with: String,
    /// Only in this collection
    #[arg(long, value_name = "NAME", conflicts_with = "recording")]
    collection: Option<String>,
    /// Only in the recording with this ID, identifier or file name
    #[arg(long, value_name = "NAME")]
    recording: Option<String>,
    /// Leave a place of the preview as it is
    #[arg(long, value_name = "PLACE")]
    except: Vec<Place>,
    /// Make the changes. Without this they are only shown
    #[arg(long)]
    apply: bool,
}

impl Replace {
    pub fn run(self, common: &Common) -> Result<()> {
        let (archive, replacement) =
            (common.open_archive()?, Replacement::new(&self.find, &self.with)?);
        let recording = self.recording.map(|name| archive.loosely_named(&name)).transpose()?;
        let scope = (recording.as_ref().map(Scope::Recording))
            .or(self.collection.as_deref().map(Scope::Collection))
            .unwrap_or(Scope::Archive);
        let (mentions, _) = replacement.find(&archive, &scope, usize::MAX)?;
        let mut found: Vec<_> = mentions
            .iter()
            .flat_map(|(one, all)| all.iter().map(move |found| (one, found)))
            .collect();
        // Or the very words that it was meant to spare would be replaced.
        if let Some(stale) =
            self.except.iter().find(|place| found.iter().all(|(_, one)| one.place != **place))
        {
            bail!("{stale} is not one of the places now; preview them again");
        }
        found.retain(|(_, one)| !self.except.contains(&one.place));
        if self.apply {
            let places: Vec<_> = found.iter().map(|(_, one)| one.place.clone()).collect();
            let replaced = replacement.apply(&archive, &places)?;
            return common.print(&replaced, || replaced.summary() + "\n");
        }
        let (mut places, mut text) = (Vec::new(), String::new());
        for (recording, Mention { place, start_ms, before, old, new, after, .. }) in found {
            let (file, time) = (&recording.file_name, clock(*start_ms));
            text += &printable(&format!(
                "{place}  {file} {time}  {before} [-{old}-] {{+{new}+}} {after}"
            ));
            text.push('\n');
            places.push(json!({
                "place": place.to_string(), "recording": recording.id, "file": file,
                "start": seconds(*start_ms), "before": before, "old": old, "new": new, "after": after,
            }));
        }
        let total = counted(places.len(), "place");
        let advice = if places.is_empty() { "" } else { " Nothing is changed without --apply." };
        let json = json!({"total": places.len(), "places": places});
        common.print(&json, || format!("{text}Found {total}.{advice}\n"))
    }
}
