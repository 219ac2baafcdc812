//! What a file's tags add to its record.

use std::path::Path;

use anyhow::Result;

use crate::archive::Intake;
use crate::audio;
use crate::date::DateRange;
use crate::formats::catalogue::{Column, Description, Meanings};
use crate::pipeline::Report;

/// Fields of Broadcast WAV, which a copy made from such a file often keeps.
const BROADCAST: [&str; 4] = ["time_reference", "originator_reference", "coding_history", "umid"];

/// The staff's column for a comment, which fills no field.
const COMMENT: &str = "Comment in the file";

/// Keeps them for staff: a catalogue may have left a narrator unnamed on purpose.
pub fn fill_gaps(intake: &Intake, path: &Path, report: &Report) -> Result<()> {
    let tags = described(path).into_staff_tags();
    intake.fill_gaps(&tags)?;
    let doubts = tags.doubts(&Meanings::default());
    doubts.iter().for_each(|doubt| report.note(path, format!("held for staff, because {doubt}")));
    intake.hold_for(doubts)
}

/// Tags that cannot be read fill no gaps. Whatever is wrong with the file shows when it is decoded.
fn described(path: &Path) -> Description {
    let tags = audio::tags(path).unwrap_or_default();
    let tag = |name: &str| {
        let legible = tags.get(name).filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
        legible.cloned().unwrap_or_default()
    };
    let mut description = Description {
        title: tag("title"),
        speaker: tag("artist"),
        collection: tag("album"),
        rights: tag("copyright"),
        ..Description::default()
    };
    // Field recorders fill the description with their own settings.
    let is_prose = |text: &String| !text.lines().all(|line| line.contains('='));
    let comments = ["description", "comment"].map(tag);
    let comment = comments.into_iter().find(is_prose).unwrap_or_default();
    description.set(&Column::Other(COMMENT.into()), &comment);

    let date = tag("date");
    let day = date.split('T').next().unwrap_or_default().replace([':', '_'], "-");
    if let Ok(Some(_)) = DateRange::parse(&day) {
        // A WAV file's date is the day that the file was made. ID3's is that of the recording.
        let is_wav = path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("wav"));
        let is_transfer = is_wav || BROADCAST.iter().any(|name| tags.contains_key(*name));
        *if is_transfer { &mut description.digitised } else { &mut description.date } = day;
    }
    description
}
