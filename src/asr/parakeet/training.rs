//! Training an adapter: the transducer's loss, taken back through the whole frozen encoder.

use rayon::prelude::*;

use super::encoder::ReversedEncoder;
use super::{Adapter, Parakeet, loss};
use crate::asr::redecode::Signal;
use crate::audio::{at_speed, samples_in};
use crate::nn::{Adam, Linear, vector};

/// Clips to a step. The result does not depend on the number of cores.
const BATCH: usize = 4;
/// Training goes through the clips until it has heard this much, but no more often than this.
const HEARD: usize = samples_in(64 * 60_000);
const MOST_ROUNDS: usize = 6;
const RATE: f32 = 0.001;
/// The pull back towards the base model.
const DECAY: f32 = 1.0;
/// The speeds of re-decoding, which also make more of a few clips.
const SPEEDS: [usize; 3] = [100, 110, 90];

/// Up to ten seconds of speech, and its words as the recogniser would write them.
pub struct Example {
    pub samples: Vec<f32>,
    pub text: String,
}

impl Parakeet {
    /// `progress` is told the steps done and their number. There must be some examples.
    pub fn train_adapter(
        &self,
        examples: &[Example],
        progress: &mut dyn FnMut(usize, usize),
    ) -> Adapter {
        let reversed = (self.encoder.reversed(), self.transducer.reversed_joint());
        let length: usize = examples.iter().map(|example| example.samples.len()).sum();
        let (mut random, mut turns) = (fastrand::Rng::with_seed(0), Vec::new());
        for round in 0..MOST_ROUNDS {
            let speeds = SPEEDS.into_iter().cycle().skip(round);
            let mut each: Vec<_> = examples.iter().zip(speeds).collect();
            random.shuffle(&mut each);
            turns.extend(each);
        }
        turns.truncate(examples.len() * HEARD / length.max(1));

        let usual = examples.iter().take(3).flat_map(|example| example.samples.iter().copied());
        let usual = self.features.extract(Signal::cleaned(usual.collect()).samples());
        let mut adapter = Adapter::new(self.encoder.taped(&usual, None).places());
        let (mut adam, steps) = (Adam::new(&adapter.parameters), turns.len().div_ceil(BATCH));
        for (step, batch) in turns.chunks(BATCH).enumerate() {
            let gradients: Vec<_> = (batch.par_iter())
                .filter_map(|&(example, speed)| self.gradient(&adapter, &reversed, example, speed))
                .collect();
            let mut sum = vec![0.0; adapter.parameters.len()];
            for gradient in gradients {
                // A large gradient is damped, so a clip with wrong words cannot take over.
                let size = gradient.iter().map(|part| part * part).sum::<f32>().sqrt();
                if size.is_normal() {
                    vector::add_scaled(&mut sum, &gradient, size.sqrt().recip());
                }
            }
            let (warming, left) = ((step + 1) as f32 / 8.0, 1.0 - step as f32 / steps as f32);
            adam.step(&mut adapter.parameters, &sum, RATE * warming.min(left), DECAY);
            progress(step + 1, steps);
        }
        adapter
    }

    fn gradient(
        &self,
        adapter: &Adapter,
        (encoder, joint): &(ReversedEncoder, Linear),
        example: &Example,
        speed: usize,
    ) -> Option<Vec<f32>> {
        let tokens = self.vocabulary.tokens(&example.text)?;
        let samples = at_speed(Signal::cleaned(example.samples.clone()).samples(), speed);
        let tape = self.encoder.taped(&self.features.extract(&samples), Some(adapter));
        let (_, gradient) = loss::gradient(&self.transducer, joint, &tape.encoded, &tokens)?;
        Some(self.encoder.back(encoder, adapter, &tape, &gradient))
    }
}
