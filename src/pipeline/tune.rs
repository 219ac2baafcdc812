//! Fitting the mixture's weights to what the first pass heard, and finding the mixture for each window.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::fusion::{MixturePrior, SAMPLE_WORDS, TunedLm};
use super::language::Choice;
use super::segment::Segments;
use super::{JobSpec, first_pass};
use crate::asr::{FirstPass, GreedyPass, RecognizerKind};
use crate::text::Language;
use crate::transcript::text_of;

/// The sample goes no further, however few words it has.
const SAMPLE_WINDOWS: usize = 16;

/// A recording's mixtures, one for each language that is heard in it.
pub struct Mixtures {
    pub main: TunedLm,
    language: Language,
    spec: JobSpec,
    /// These keep the weights that the date gives, so that no window depends on which came first.
    others: Mutex<BTreeMap<Language, Option<TunedLm>>>,
}

pub fn weights(
    prior: &MixturePrior,
    segments: &mut Segments,
    choice: &Choice,
    spec: &JobSpec,
) -> Result<Arc<Mixtures>> {
    let main = if prior.can_be_tuned() {
        first_pass::run(segments, &choice.threads, 0..SAMPLE_WINDOWS, |segments| {
            sample(segments).map(|pass| pass.words.len()).sum::<usize>() >= SAMPLE_WORDS
        })?;
        prior.tuned(sample(segments))?
    } else {
        prior.tuned([])?
    };
    let language = choice.language.unwrap_or_default();
    Ok(Arc::new(Mixtures { main, language, spec: spec.clone(), others: Mutex::default() }))
}

fn sample<'a>(segments: &'a Segments) -> impl Iterator<Item = &'a FirstPass> {
    let first = segments.ahead.iter().take(SAMPLE_WINDOWS);
    first.map_while(|segment| segment.greedy.as_ref()).flat_map(GreedyPass::first_passes)
}

impl Mixtures {
    /// That of the language which greedy search heard in a window.
    pub fn at(&self, greedy: &GreedyPass) -> TunedLm {
        let language = self.language.or_that_of(&text_of(&greedy.plain().words));
        let untuned =
            || self.spec.prior(RecognizerKind::Parakeet, Some(language)).ok()??.tuned([]).ok();
        let other = (language != self.language).then(|| {
            let mut others = self.others.lock().expect("no job panicked");
            others.entry(language).or_insert_with(untuned).clone()
        });
        other.flatten().as_ref().unwrap_or(&self.main).at(greedy)
    }
}
