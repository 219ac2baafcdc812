//! The FastConformer encoder.

use anyhow::Result;
use rayon::prelude::*;

use super::attention::{Attention, PROJECTED_WIDTH};
use super::convolution::Convolution;
use super::subsampling::Subsampling;
use super::{Adapter, JOINT_WIDTH, MAX_FRAMES, WIDTH};
use crate::nn::{
    FeedForward, LayerNorm, Linear, ReversedFeedForward, Weights, vector, waking_units,
};

pub const LAYERS: usize = 24;
const KEPT_BY_LAYER: usize = 7;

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
    pub fn encode(&self, features: &[f32], adapter: Option<&Adapter>) -> Vec<f32> {
        self.run(features, adapter, &mut |_| ())
    }

    /// `keep` is shown what each place of an adapter is given, and between those what each layer keeps.
    fn run(
        &self,
        features: &[f32],
        adapter: Option<&Adapter>,
        keep: &mut dyn FnMut(&[f32]),
    ) -> Vec<f32> {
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
        for place in 0..=LAYERS {
            keep(&window.frames);
            adapter.iter().for_each(|adapter| adapter.apply(place, &mut window.frames));
            self.layers.get(place).iter().for_each(|layer| layer.apply(&mut window, keep));
        }
        self.output.apply(&window.frames)
    }

    pub fn taped(&self, features: &[f32], adapter: Option<&Adapter>) -> Tape {
        let mut kept = Vec::new();
        Tape { encoded: self.run(features, adapter, &mut |values| kept.push(values.into())), kept }
    }

    pub fn reversed(&self) -> ReversedEncoder {
        let layer = |layer: &Layer| ReversedLayer {
            feed_forwards: [&layer.first_feed_forward, &layer.second_feed_forward]
                .map(FeedForward::reversed),
            attention: layer.attention.reversed(),
            convolution: layer.convolution.reversed(),
        };
        ReversedEncoder {
            layers: self.layers.par_iter().map(layer).collect(),
            output: self.output.reversed(),
        }
    }

    /// The gradient of the adapter's parameters, from that of the encoded frames.
    pub fn back(
        &self,
        reversed: &ReversedEncoder,
        adapter: &Adapter,
        tape: &Tape,
        of_encoded: &[f32],
    ) -> Vec<f32> {
        let (mut gradient, mut of_places) = (reversed.output.apply(of_encoded), Vec::new());
        for (place, kept) in tape.kept.chunks(1 + KEPT_BY_LAYER).enumerate().rev() {
            if let Some(kept) = kept[1..].first_chunk() {
                self.layers[place].back(&reversed.layers[place], kept, &mut gradient);
            }
            of_places.insert(0, adapter.back(place, &kept[0], &mut gradient));
        }
        of_places.concat()
    }
}

/// An encoding, with what is needed to take a gradient back through it.
pub struct Tape {
    pub encoded: Vec<f32>,
    kept: Vec<Vec<f32>>,
}

impl Tape {
    pub fn places(&self) -> impl Iterator<Item = &[f32]> {
        self.kept.iter().step_by(1 + KEPT_BY_LAYER).map(Vec::as_slice)
    }
}

pub struct ReversedEncoder {
    layers: Vec<ReversedLayer>,
    output: Linear,
}

struct ReversedLayer {
    feed_forwards: [ReversedFeedForward; 2],
    attention: [Linear; 2],
    convolution: [Linear; 2],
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
            let norm = format!("{name}.norm_{module}");
            let units = waking_units(weights, [&norm, &up], WIDTH, 4 * WIDTH)?;
            FeedForward::load(weights, [norm, up, down], (WIDTH, &units), vector::silu, 0.5)
        };
        Ok(Self {
            first_feed_forward: feed_forward("feed_forward1")?,
            attention: Attention::load(weights, name)?,
            convolution: Convolution::load(weights, name)?,
            second_feed_forward: feed_forward("feed_forward2")?,
            norm: LayerNorm::load(weights, &format!("{name}.norm_out"), WIDTH)?,
        })
    }

    /// The stages end where a frame needs its neighbours, and where training needs its value.
    fn apply(&self, window: &mut Window, keep: &mut dyn FnMut(&[f32])) {
        let Window { run, frames, projected, heads, gated } = window;
        let (run, size) = (*run, *run * WIDTH);

        keep(frames);
        let projections = projected.par_chunks_mut(run * PROJECTED_WIDTH);
        frames.par_chunks_mut(size).zip(projections).for_each(|(frames, projected)| {
            self.first_feed_forward.add(frames);
            self.attention.project(frames, projected);
        });
        [&*frames, projected].into_iter().for_each(|values| keep(values));
        self.attention.attend(projected, heads);
        let runs = frames.par_chunks_mut(size).zip(gated.par_chunks_mut(size));
        runs.enumerate().for_each(|(index, (frames, gated))| {
            self.attention.add(heads, index * run, frames);
            self.convolution.gate(frames, gated);
        });
        [&*frames, gated].into_iter().for_each(|values| keep(values));
        let runs = frames.par_chunks_mut(size).enumerate();
        runs.for_each(|(index, frames)| self.convolution.add(gated, index * run, frames));
        keep(frames);
        frames.par_chunks_mut(size).for_each(|frames| self.second_feed_forward.add(frames));
        keep(frames);
        let mut before = [0.0; WIDTH];
        for frame in frames.chunks_exact_mut(WIDTH) {
            before.copy_from_slice(frame);
            self.norm.apply(&before, frame);
        }
    }

    fn back(
        &self,
        reversed: &ReversedLayer,
        kept: &[Vec<f32>; KEPT_BY_LAYER],
        gradient: &mut [f32],
    ) {
        let [first, to_attend, projected, to_convolve, gated, second, to_norm] = kept;
        self.norm.back(to_norm, gradient);
        self.second_feed_forward.back(&reversed.feed_forwards[1], second, gradient);
        self.convolution.back(&reversed.convolution, [to_convolve, gated], gradient);
        self.attention.back(&reversed.attention, [to_attend, projected], gradient);
        self.first_feed_forward.back(&reversed.feed_forwards[0], first, gradient);
    }
}
