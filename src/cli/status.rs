//! `hearken status`

use anyhow::Result;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Access, Recording, Viewer, count_by_decade};
use crate::text::counted;
use crate::transcript::{clock, seconds};

pub(super) fn run(common: &Common) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let recordings = archive.recordings(Viewer::Staff, 0..u32::MAX)?;
    let duration_ms = archive.totals(Viewer::Staff)?.duration_ms;
    let public = recordings.iter().filter(|recording| recording.access == Access::Public).count();
    let decades = count_by_decade(&recordings);
    let json = json!({
        "total": recordings.len(),
        "public": public,
        "duration": seconds(duration_ms),
        "decades": decades,
        "recordings": recordings,
    });
    common.print(&json, || {
        let mut text: String = recordings.iter().map(describe).collect();
        text += &format!(
            "\n{} ({}), {public} public.\n",
            counted(recordings.len(), "recording"),
            clock(duration_ms)
        );
        for (decade, count) in &decades {
            text += &format!("{decade}s: {} exact, {} possible\n", count.exact, count.possible);
        }
        text
    })?;
    Ok(Outcome::Clean)
}

fn describe(recording: &Recording) -> String {
    let Recording { id, access, description, .. } = recording;
    let damage =
        recording.damage.as_ref().map_or(String::new(), |damage| format!(" (damaged: {damage})"));
    let (length, title) = (clock(recording.duration_ms), recording.title());
    printable(&format!(
        "{id}  {:<11} {length:>8}  {:<16} {title}{damage}",
        access.name(),
        description.date
    )) + "\n"
}
