//! The FastConformer encoder.

use anyhow::Result;
use rayon::prelude::*;

use super::attention::{Attention, PROJECTED_WIDTH};
use super::convolution::Convolution;
use super::subsampling::Subsampling;
use super::{JOINT_WIDTH, MAX_FRAMES, WIDTH, row};
use crate::nn::{FeedForward, LayerNorm, Linear, Weights, vector};

const LAYERS: usize = 24;

pub struct Encoder {
    subsampling: Subsampling,
    layers: Vec<Layer>,
    output: Linear,
}

impl Encoder {
    pub fn load(weights: &Weights) -> Result<Self> {
        let layer = |index| Layer::load(weights, &format!("encoder.layers.{index}"));
        Ok(Self {
            subsampling: Subsampling::load(weights)?,
            layers: (0..LAYERS).into_par_iter().map(layer).collect::<Result<_>>()?,
            output: weights.linear("encoder_projector", WIDTH, JOINT_WIDTH)?,
        })
    }

    /// Uses the threads of the current rayon pool. The result does not depend on their number.
    pub fn encode(&self, features: &[f32]) -> Vec<f32> {
        let count = Subsampling::frames(features);
        assert!(count <= MAX_FRAMES, "a window is at most 35 s long");
        if count == 0 {
            return Vec::new();
        }
        let mut window = Window::new(count);
        let run = window.run;
        window.frames.par_chunks_mut(run * WIDTH).enumerate().for_each(|(index, frames)| {
            self.subsampling.apply(features, index * run, frames);
        });
        self.layers.iter().for_each(|layer| layer.apply(&mut window));

        let input =
            self.output.input(count, |i, out| out.copy_from_slice(row(&window.frames, i, WIDTH)));
        let mut encoded = vec![0.0; count * JOINT_WIDTH];
        self.output.write(&input, &mut encoded);
        encoded
    }
}

/// A window's frames, and the buffers that every layer reuses.
struct Window {
    /// Frames that one thread takes through a stage together.
    run: usize,
    frames: Vec<f32>,
    projected: Vec<f32>,
    heads: Vec<f32>,
    gated: Vec<f32>,
}

impl Window {
    fn new(count: usize) -> Self {
        let buffer = |width| vec![0.0; count * width];
        Self {
            run: count.div_ceil(rayon::current_num_threads()).next_multiple_of(8),
            frames: buffer(WIDTH),
            projected: buffer(PROJECTED_WIDTH),
            heads: buffer(WIDTH),
            gated: buffer(WIDTH),
        }
    }
}

struct Layer {
    first_feed_forward: FeedForward,
    attention: Attention,
    convolution: Convolution,
    second_feed_forward: FeedForward,
    norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        // Each of the two counts half.
        let feed_forward = |module: &str| {
            let [up, down] = [1, 2].map(|number| format!("{name}.{module}.linear{number}"));
            let names = [format!("{name}.norm_{module}"), up, down];
            FeedForward::load(weights, names, WIDTH, vector::silu, 0.5)
        };
        Ok(Self {
            first_feed_forward: feed_forward("feed_forward1")?,
            attention: Attention::load(weights, name)?,
            convolution: Convolution::load(weights, name)?,
            second_feed_forward: feed_forward("feed_forward2")?,
            norm: LayerNorm::load(weights, &format!("{name}.norm_out"), WIDTH)?,
        })
    }

    /// The stages end where a frame needs its neighbours: at attention and at the convolution.
    fn apply(&self, window: &mut Window) {
        let Window { run, frames, projected, heads, gated } = window;
        let (run, size) = (*run, *run * WIDTH);

        let projections = projected.par_chunks_mut(run * PROJECTED_WIDTH);
        frames.par_chunks_mut(size).zip(projections).for_each(|(frames, projected)| {
            self.first_feed_forward.add(frames);
            self.attention.project(frames, projected);
        });
        self.attention.attend(projected, heads);
        let runs = frames.par_chunks_mut(size).zip(gated.par_chunks_mut(size));
        runs.enumerate().for_each(|(index, (frames, gated))| {
            self.attention.add(heads, index * run, frames);
            self.convolution.gate(frames, gated);
        });
        frames.par_chunks_mut(size).enumerate().for_each(|(index, frames)| {
            self.convolution.add(gated, index * run, frames);
            self.second_feed_forward.add(frames);
            let mut before = [0.0; WIDTH];
            for frame in frames.chunks_exact_mut(WIDTH) {
                before.copy_from_slice(frame);
                self.norm.apply(&before, frame);
            }
        });
    }
}
