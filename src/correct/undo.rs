//! Taking back one change, and leaving those that came after it.

use anyhow::{Result, ensure};

use crate::archive::transcripts::history::Changed;
use crate::archive::{Action, Archive, Passage, Recording, Refusal};
use crate::transcript::diff::merged;
use crate::transcript::{Word, clock};

/// Makes a new version. Nothing is done if a later change depends on this one.
pub fn undo(archive: &Archive, recording: &Recording, version: i64) -> Result<()> {
    let change = archive.change(recording, version)?;
    archive.correct(recording, Action::Undo(version), |correction| {
        let whole = "only a correction of the current transcript can be undone; go back to a version instead";
        ensure!(correction.follows(&change), Refusal::new(whole));
        let mut undone = false;
        for changed in archive.changed_by(&change)? {
            let Passage { place, span_ms, .. } = changed.either();
            let now = correction.at(place)?;
            let wanted = without(&changed, now.as_ref()).ok_or_else(|| {
                let time = clock(span_ms.start);
                Refusal::new(format!("the passage at {time} has been changed again; undo that first"))
            })?;
            match (wanted, now) {
                (Some(wanted), Some(now)) if wanted.is_like(&now) => continue,
                (None, None) => continue,
                (Some(mut wanted), _) => correction.put(&mut wanted)?,
                (None, Some(_)) => correction.remove(place)?,
            }
            undone = true;
        }
        ensure!(undone, Refusal::new("nothing of that change is left to undo"));
        Ok(())
    })
}

/// What the place should hold without the change, if that can be told.
fn without(Changed { before, after }: &Changed, now: Option<&Passage>) -> Option<Option<Passage>> {
    match (before, after, now) {
        (_, Some(after), Some(now)) if now.is_like(after) => Some(before.clone()),
        (Some(before), Some(after), Some(now)) => joined(before, after, now).map(Some),
        (None, Some(after), Some(now)) => (after.text() == now.text()).then_some(None),
        (Some(before), None, _) => Some(Some(now.unwrap_or(before).clone())),
        (None, _, None) => Some(None),
        _ => None,
    }
}

fn joined(before: &Passage, after: &Passage, now: &Passage) -> Option<Passage> {
    let same = |a: &Word, b: &Word| a.text == b.text && a.start_ms == b.start_ms;
    let mut words = merged(&after.words, &before.words, &now.words, same)?;
    let speaker = if now.speaker() == after.speaker() { before } else { now }.speaker();
    let speaker = speaker.map(Into::into);
    words.iter_mut().for_each(|word| word.speaker.clone_from(&speaker));
    let span_ms = if now.span_ms == after.span_ms { before } else { now }.span_ms.clone();
    let mut passage = Passage { words, span_ms, ..now.clone() };
    // A check holds only for the words that it was given to.
    let vouched = if now.checked == after.checked { before } else { now };
    let untouched = before.checked == after.checked && before.text() == after.text();
    passage.checked =
        if untouched { now.checked } else { vouched.checked && vouched.text() == passage.text() };
    Some(passage)
}
