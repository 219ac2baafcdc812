//! Fitting the mixture's weights to what the first pass heard.

use std::sync::Arc;

use anyhow::Result;

use super::first_pass;
use super::fusion::{MixturePrior, SAMPLE_WORDS, TunedLm};
use super::language::Choice;
use super::segment::Segments;
use crate::asr::{FirstPass, GreedyPass};

/// The sample goes no further, however few words it has.
const SAMPLE_WINDOWS: usize = 16;

pub fn weights(
    prior: &MixturePrior,
    segments: &mut Segments,
    choice: &Choice,
) -> Result<Arc<TunedLm>> {
    if !prior.can_be_tuned() {
        return prior.tuned([]).map(Arc::new);
    }
    first_pass::run(segments, &choice.threads, 0..SAMPLE_WINDOWS, |segments| {
        sample(segments).map(|pass| pass.words.len()).sum::<usize>() >= SAMPLE_WORDS
    })?;
    prior.tuned(sample(segments)).map(Arc::new)
}

fn sample<'a>(segments: &'a Segments) -> impl Iterator<Item = &'a FirstPass> {
    let first = segments.ahead.iter().take(SAMPLE_WINDOWS);
    first.map_while(|segment| segment.greedy.as_ref()).flat_map(GreedyPass::first_passes)
}
