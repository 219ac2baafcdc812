//! How is a recording transcribed? [`run`] says, from top to bottom, with a file for each stage.
//!
//! It knows nothing of the archive. Whoever calls it has put all that it needs into a [`JobSpec`].

mod beam_search;
mod diarise;
mod engine;
mod first_pass;
pub mod fusion;
mod language;
mod loaded;
mod names;
mod parallel;
mod progress;
mod recipe;
pub mod remote;
pub(crate) mod report;
mod rescore;
mod segment;
mod spec;
mod stitch;
mod tune;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::audio::Findings;
use crate::transcript::Transcript;
pub use beam_search::{Checkpoint, NoCheckpoint};
pub use engine::Engine;
pub use parallel::{each_at_once, each_recording};
pub use progress::{FileTracker, Progress, Tracker};
pub use recipe::is_current;
pub use report::{Event, Remark, Report, remark};
pub use segment::Sound;
pub use spec::{AsrOptions, FittedAdapter, JobSpec};

#[derive(Serialize, Deserialize)]
pub struct Recognised {
    pub transcript: Transcript,
    /// Set when some of the file could not be read. The transcript covers the rest.
    pub damage: Option<String>,
    pub notes: Vec<String>,
    pub findings: Findings,
}

/// Transcribes a recording. The sound streams through the stages a window at a time, so memory does
/// not grow with its length. Windows that the `checkpoint` has from an earlier run are not searched again.
pub fn run(
    sound: Sound,
    spec: &JobSpec,
    checkpoint: &dyn Checkpoint,
    engine: &Engine,
    progress: &mut FileTracker,
) -> Result<Recognised> {
    let report = progress.report();
    let mut segments = segment::open(sound, spec.preprocessing())?;

    first_pass::over_opening(&mut segments, spec, engine, report)?;
    let choice = language::choose(&mut segments, spec, engine, report)?;

    let prior = spec.prior(choice.kind, choice.language)?;
    let mut origin = recipe::origin(spec, &choice, prior.as_ref());
    let lm = prior
        .as_ref()
        .map(|prior| tune::weights(prior, &mut segments, &choice, spec))
        .transpose()?;
    origin.models = lm.as_ref().map(|lm| lm.main.models()).unwrap_or_default();

    let mut survey = stitch::Surveyor::new(&choice.threads);
    let mut voices =
        spec.models.as_ref().map(|set| diarise::Voices::new(&choice.threads, set.info.speakers()));
    let strays = language::Strays::new(&choice, spec.options, engine, report);
    let mut search =
        beam_search::Search::resume(&choice, lm.clone(), strays, checkpoint, &origin.recipe)?;
    search.announce(&segments, progress);
    while let Some(segment) = segments.next()? {
        survey.offer(&segment.window);
        voices.iter_mut().for_each(|voices| voices.offer(&segment.window));
        search.offer(segment, progress)?;
    }
    let (hypotheses, mut notes) = search.finish(progress)?;
    let decoded = segments.finish()?;

    let mut stitched = survey.stitch(hypotheses, decoded.duration_ms)?;
    if let Some(lm) = lm
        && let Err(cause) = rescore::run(&mut stitched.words, &lm.main, &choice, engine, report)
    {
        notes.push(format!("going on without the neural language model: {cause:#}"));
        recipe::mark_unrescored(&mut origin);
    }
    if let Some(voices) = voices {
        voices.name_speakers(&mut stitched.words)?;
    }

    let stitch::Stitched { words, survey, warning } = stitched;
    Ok(Recognised {
        findings: survey.findings(&words),
        transcript: Transcript { origin, duration_ms: decoded.duration_ms, words },
        damage: decoded.damage,
        notes: decoded.notes.into_iter().chain(notes).chain(warning).collect(),
    })
}

pub fn describe_damage(damage: &str) -> String {
    format!("damaged: {damage}; what could be read was transcribed")
}
