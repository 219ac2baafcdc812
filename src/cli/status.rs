//! `hearken status`

use anyhow::Result;
use serde_json::json;

use super::console::printable;
use super::restore::warn_if_unconfirmed;
use super::{Common, Outcome, queue};
use crate::archive::{Access, Archive, Notice, Recording, State, Viewer, count_by_decade};
use crate::audio::Quality;
use crate::focus::decades_lacking_text;
use crate::text::counted;
use crate::transcript::{clock, seconds};

pub(super) fn run(common: &Common) -> Result<Outcome> {
    let archive = common.open_archive()?;
    let recordings = archive.recordings(Viewer::Staff, 0..u32::MAX)?;
    let duration_ms = archive.totals(Viewer::Staff)?.duration_ms;
    let public = recordings.iter().filter(|recording| recording.access == Access::Public).count();
    let decades = count_by_decade(&recordings);
    let qualities = archive.qualities(&recordings)?;
    let each = || recordings.iter().zip(&qualities);
    let with_origin = |(recording, quality): (&Recording, &Quality)| {
        let mut fields = serde_json::to_value(recording)?;
        fields["transcript"] = serde_json::to_value(archive.origin(recording)?)?;
        fields["quality"] = serde_json::to_value(quality)?;
        Ok(fields)
    };
    let with_origins = each().map(with_origin).collect::<Result<Vec<_>>>()?;
    let lacking = decades_lacking_text(&archive, &decades)?;
    let (_, mut jobs) = archive.jobs(0..u32::MAX)?;
    jobs.retain(|job| job.state != State::Done);
    let set_aside = archive.set_aside()?;
    let unconfirmed = warn_if_unconfirmed(&archive)?;
    let json = json!({
        "set_aside": set_aside,
        "unconfirmed": unconfirmed,
        "queue": jobs,
        "total": recordings.len(),
        "public": public,
        "duration": seconds(duration_ms),
        "decades": decades,
        "decades_lacking_text": lacking.keys().collect::<Vec<_>>(),
        "recordings": with_origins,
    });
    common.print(&json, || {
        let mut text: String = each().map(describe).collect();
        text += &format!(
            "\n{} ({}), {public} public.\n",
            counted(recordings.len(), "recording"),
            clock(duration_ms)
        );
        if unconfirmed.is_some() {
            text += "Only staff can use the site until `hearken restore --confirm`.\n";
        }
        for (decade, count) in &decades {
            text += &format!("{decade}s: {} exact, {} possible", count.exact, count.possible);
            text += &match lacking.get(decade) {
                Some(0) => "; the library has no text of this decade\n".into(),
                Some(words) => format!("; the library has only {words} words of this decade\n"),
                None => "\n".into(),
            };
        }
        if !lacking.is_empty() {
            text += "`hearken texts add` and `hearken texts fetch` give the language models more text.\n";
        }
        for one in &set_aside {
            text += &(printable(&format!("Not transcribed: {}: {}", one.file, one.reason)) + "\n");
        }
        text + &jobs.iter().map(queue::describe).collect::<String>()
    })?;
    Ok(Outcome::Clean)
}

/// Completes an upgrade, and says once what it found among the recordings that visitors get.
pub(super) fn tell_of_upgrade(archive: Archive) -> Result<Archive> {
    const MOST: usize = 50;
    crate::ingest::upgrade::check_transcripts(&archive)?;
    let notices = archive.take_unprinted_notices()?;
    if !notices.is_empty() {
        eprintln!(
            "note: this archive has been upgraded. Visitors still get these, which today's rules would have held or kept for staff:"
        );
        for Notice { recording, file, text } in notices.iter().take(MOST) {
            eprintln!("  {}", printable(&format!("{file} ({recording}): {text}")));
        }
        eprintln!(
            "That is {} of {}. `hearken catalogue list --needs review` and the Recordings page list them all, and the log has the reasons.",
            notices.len().min(MOST),
            notices.len()
        );
    }
    Ok(archive)
}

pub fn describe((recording, quality): (&Recording, &Quality)) -> String {
    let Recording { id, description, holds, .. } = recording;
    let holds: String = holds.iter().map(|hold| format!(" (held: {})", hold.reason)).collect();
    let damage =
        recording.damage.as_ref().map_or(String::new(), |damage| format!(" (damaged: {damage})"));
    let (length, title) = (clock(recording.duration_ms), recording.title());
    let quality =
        if *quality == Quality::default() { String::new() } else { format!(" [{quality}]") };
    printable(&format!(
        "{id}  {:<23} {length:>8}  {:<16} {title}{holds}{damage}{quality}",
        recording.access_in_words(),
        description.date
    )) + "\n"
}
