//! Three strided convolutions that turn eight feature frames into one encoder frame.
//!
//! Images are laid out as time, band, channel, so every convolution works on whole rows of channels.

use std::ops::Range;

use anyhow::Result;

use super::{MELS, WIDTH, row};
use crate::nn::vector::{self, Tap};
use crate::nn::{Linear, PackedFloats, Weights};

const CHANNELS: usize = 256;
const TAPS: usize = 3 * 3;
/// Output frames made at once: few enough that the images between the layers stay in cache.
const STRIP: usize = 8;

/// The times `times` of an image that is `total` long.
struct Strip<'a> {
    values: &'a [f32],
    times: Range<usize>,
    total: usize,
    bands: usize,
}

/// A 3 × 3 convolution of stride 2 that keeps its channels apart.
struct Strided {
    taps: Vec<f32>,
    bias: Vec<f32>,
}

impl Strided {
    fn load(weights: &Weights, name: &str) -> Result<Self> {
        let (taps, bias) = (format!("{name}.weight"), format!("{name}.bias"));
        Ok(Self {
            taps: weights.floats(&taps, |c| {
                Ok(vector::transposed(&c.tensor(&taps, CHANNELS * TAPS)?, TAPS))
            })?,
            bias: weights.floats(&bias, |c| c.tensor(&bias, CHANNELS))?,
        })
    }

    /// Writes the channels of one output point.
    #[inline]
    fn point(&self, input: &Strip, (time, band): (usize, usize), out: &mut [f32]) {
        let mut taps = [Tap::default(); TAPS];
        let mut count = 0;
        for t in inputs_of(time..time + 1, input.total) {
            for b in inputs_of(band..band + 1, input.bands) {
                let weights = row(&self.taps, (t + 1 - 2 * time) * 3 + b + 1 - 2 * band, CHANNELS);
                let point = (t - input.times.start) * input.bands + b;
                taps[count] = [weights, row(input.values, point, CHANNELS)];
                count += 1;
            }
        }
        vector::convolve(out, &self.bias, &taps[..count]);
    }
}

/// The inputs that some outputs of a [`Strided`] layer read, out of `total`.
fn inputs_of(outputs: Range<usize>, total: usize) -> Range<usize> {
    (2 * outputs.start).saturating_sub(1)..(2 * outputs.end).min(total)
}

struct Separable {
    depthwise: Strided,
    pointwise: Linear,
}

impl Separable {
    fn load(weights: &Weights, name: &str, layer: usize) -> Result<Self> {
        Ok(Self {
            depthwise: Strided::load(weights, &format!("{name}.layers.{layer}"))?,
            pointwise: weights.linear(
                &format!("{name}.layers.{}", layer + 1),
                CHANNELS,
                CHANNELS,
            )?,
        })
    }

    fn apply(&self, input: &Strip, times: Range<usize>, out: &mut Vec<f32>) {
        let bands = input.bands / 2;
        let points = self.pointwise.input(times.len() * bands, |point, out| {
            let at = (times.start + point / bands, point % bands);
            self.depthwise.point(input, at, out);
        });
        out.resize(points.rows() * CHANNELS, 0.0);
        self.pointwise.write(&points, out);
        vector::relu(out);
    }
}

pub struct Subsampling {
    /// It has one channel in, so it is a product: a row for each tap, and then one for the bias.
    first: PackedFloats,
    second: Separable,
    third: Separable,
    output: Linear,
}

impl Subsampling {
    pub fn load(weights: &Weights) -> Result<Self> {
        let name = "encoder.subsampling";
        let (output, inputs) = (format!("{name}.linear"), CHANNELS * MELS / 8);
        let Strided { taps, bias } = Strided::load(weights, &format!("{name}.layers.0"))?;
        Ok(Self {
            first: PackedFloats::new(&[taps, bias].concat(), TAPS + 1, CHANNELS, CHANNELS),
            second: Separable::load(weights, name, 2)?,
            third: Separable::load(weights, name, 5)?,
            output: weights.derived_linear(&output, inputs, |checkpoint| {
                // The checkpoint expects channel before band.
                let mut dense = checkpoint.dense(&output, inputs, WIDTH)?;
                dense.weights = dense
                    .weights
                    .chunks(inputs)
                    .flat_map(|w| vector::transposed(w, MELS / 8))
                    .collect();
                Ok(dense)
            })?,
        })
    }

    pub fn frames(features: &[f32]) -> usize {
        (features.len() / MELS).div_ceil(8)
    }

    /// Fills `out` with the encoder frames from `first` on.
    pub fn apply(&self, features: &[f32], first: usize, out: &mut [f32]) {
        let frames = out.len() / WIDTH;
        let mut images = [const { Vec::new() }; 3];
        let input = self.output.input(frames, |frame, out| {
            if frame % STRIP == 0 {
                self.strip(features, first + frame..first + frames.min(frame + STRIP), &mut images);
            }
            out.copy_from_slice(row(&images[2], frame % STRIP, out.len()));
        });
        self.output.write(&input, out);
    }

    fn strip(&self, features: &[f32], frames: Range<usize>, images: &mut [Vec<f32>; 3]) {
        let [halves, quarters, eighths] = images;
        let total = features.len() / MELS;
        let quarter_times = inputs_of(frames.clone(), total.div_ceil(4));
        let half_times = inputs_of(quarter_times.clone(), total.div_ceil(2));

        let bands = MELS / 2;
        halves.resize(half_times.len() * bands * CHANNELS, 0.0);
        let mut patches = [[1.0; TAPS + 1]; MELS / 2];
        for (time, out) in half_times.clone().zip(halves.chunks_exact_mut(bands * CHANNELS)) {
            for (band, patch) in patches.iter_mut().enumerate() {
                for (tap, value) in patch[..TAPS].iter_mut().enumerate() {
                    let at = (2 * time + tap / 3)
                        .checked_sub(1)
                        .zip((2 * band + tap % 3).checked_sub(1));
                    *value = *at.and_then(|(t, b)| features.get(t * MELS + b)).unwrap_or(&0.0);
                }
            }
            self.first.multiply(patches.as_flattened(), out);
            vector::relu(out);
        }
        let input = Strip { values: halves, times: half_times, total: total.div_ceil(2), bands };
        self.second.apply(&input, quarter_times.clone(), quarters);
        let input = Strip {
            values: quarters,
            times: quarter_times,
            total: total.div_ceil(4),
            bands: bands / 2,
        };
        self.third.apply(&input, frames, eighths);
    }
}
