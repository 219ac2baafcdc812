//! `hearken seal`, `unseal` and `seals`

use anyhow::Result;
use clap::Args;
use jiff::civil::Date;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Recording, Viewer, opening_day, typed_span, words_within};
use crate::text::counted;

#[derive(Args)]
pub struct Seal {
    /// A recording's ID, identifier or file
    recording: String,
    /// Where the passage starts, in seconds or like 1:02:03.5
    from: String,
    /// Where it ends, or "end"
    to: String,
    /// Lift the seal on this day. Without it, the passage is sealed for good
    #[arg(long, value_name = "DATE", value_parser = opening_day)]
    until: Option<Date>,
    /// Why, for staff
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
}

impl Seal {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let recording = archive.named(&self.recording)?;
        let span_ms = typed_span(&self.from, &self.to, &recording)?;
        let seal = archive.seal(&recording, span_ms.clone(), self.until, &self.note)?;
        let words = words_within(&archive.passages(&recording)?, &[span_ms]).len();
        common.print(
            &json!({"recording": recording.id, "sealed": seal, "words": words}),
            || {
                let (times, term, words) = (seal.times(), seal.term(), counted(words, "word"));
                format!(
                    "Sealed {times} {term}, with {words}. To lift it: hearken unseal {} {}\n",
                    recording.id, seal.id
                )
            },
        )?;
        super::access::warn_of_public(&archive.other_formats(&recording)?);
        Ok(Outcome::Clean)
    }
}

#[derive(Args)]
pub struct Unseal {
    /// A recording's ID, identifier or file
    recording: String,
    /// The seal's ID, which `hearken seals` lists
    seal: String,
}

impl Unseal {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let recording = archive.named(&self.recording)?;
        let seal = archive.lift_seal(&recording, &self.seal)?;
        let json = json!({"recording": recording.id, "lifted": seal});
        common.print(&json, || format!("Lifted the seal on {}.\n", seal.times()))?;
        Ok(Outcome::Clean)
    }
}

pub(super) fn list(common: &Common) -> Result<Outcome> {
    let mut sealed = common.open_archive()?.recordings(Viewer::Staff, 0..u32::MAX)?;
    sealed.retain(|recording| !recording.seals.is_empty());
    let describe = |recording: &Recording| {
        let mut text = format!("{}  {}\n", recording.id, printable(recording.title()));
        for seal in &recording.seals {
            let line = format!("  {}  {} {}  {}", seal.id, seal.times(), seal.term(), seal.note);
            text += &format!("{}\n", printable(line.trim_end()));
        }
        text
    };
    common.print(&json!({"recordings": sealed}), || sealed.iter().map(describe).collect())?;
    Ok(Outcome::Clean)
}
