//! Hearing one recording: the job that runs on local threads and on workers alike.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::engine::Wishes;
use super::progress::FileTracker;
use super::recognise::{Recognised, recognise};
use super::{Engine, Report};
use crate::archive::Intake;
use crate::asr::parakeet::Adapter;
use crate::asr::{Draft, Listen, Make};
use crate::focus::{Brief, Plan, Settings};
use crate::text::Language;
use crate::transcript::clock;

/// All that decides a recording's transcript, besides its sound.
#[derive(Clone, Default)]
pub struct Order {
    pub wishes: Wishes,
    /// Those that it is said to be in.
    pub languages: Vec<Language>,
    /// None in a plain run.
    pub brief: Option<Brief>,
    /// With the name of the model that it fits.
    pub adapter: Option<(String, Arc<Adapter>)>,
}

impl Order {
    /// How a window is first heard.
    pub(super) fn drafting(&self) -> Listen {
        if self.brief.is_some() { Draft::listen_closely } else { Draft::listen }
    }

    /// Whisper takes none.
    pub(super) fn plan(&self, make: Make, language: Option<Language>) -> Result<Option<Plan>> {
        let brief = self.brief.as_ref().filter(|_| make == Make::Parakeet);
        brief.map(|brief| brief.plan(language.unwrap_or_default(), Settings::default())).transpose()
    }

    /// Remarks are made about `name`. With an `intake`, each window is saved as it is heard, and
    /// those of an earlier run are not heard again.
    pub(super) fn hear(
        &self,
        [path, name]: [&Path; 2],
        (engine, report): (&Engine, &Report),
        tracker: &mut FileTracker,
        intake: Option<&Intake>,
    ) -> Result<Recognised> {
        let chosen = engine.choose([path, name], self, report)?;
        let plan = self.plan(chosen.make, chosen.language)?;
        let recipe = chosen.origin(plan.as_ref()).recipe;
        let earlier = intake.map_or(Ok(Vec::new()), |intake| intake.windows(&recipe))?;
        if let Some(last) = earlier.last() {
            report.note(name, format!("resuming at {}", clock(last.span_ms.end)));
        }
        let save = |heard: &_| intake.map_or(Ok(()), |intake| intake.save_window(&recipe, heard));
        recognise(chosen, plan.as_ref(), earlier, tracker, save)
    }
}
