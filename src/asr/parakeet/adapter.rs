//! A small change to the frozen encoder, which suits it to one voice or one kind of tape.
//!
//! Before each layer, and after the last, a frame gains a bias and a low-rank function of itself.

use anyhow::{Context, Result, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};

use super::WIDTH;
use super::encoder::LAYERS;
use crate::files::sha256;
use crate::nn::{multiply, multiply_transposed, vector};

const SIGNATURE: &[u8; 16] = b"Hearken adapter\n";
const VERSION: u32 = 1;
const RANK: usize = 16;
pub(super) const PLACES: usize = LAYERS + 1;
/// For one place: the projection down, the one back up, and the bias.
pub(super) const PARAMETERS: usize = (2 * RANK + 1) * WIDTH;

#[derive(Clone)]
pub struct Adapter {
    /// For each place, how large each channel usually is. They differ a thousandfold.
    scales: Vec<f32>,
    pub(super) parameters: Vec<f32>,
}

impl Adapter {
    /// One that changes nothing yet. `usual` has some frames from each place.
    pub(super) fn new<'a>(usual: impl Iterator<Item = &'a [f32]>) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let (mut scales, mut parameters) = (Vec::new(), Vec::new());
        for frames in usual {
            let scale = |channel: usize| {
                let squares = frames[channel..].iter().step_by(WIDTH).map(|value| value * value);
                (squares.sum::<f32>() / (frames.len() / WIDTH) as f32).sqrt().max(1e-3)
            };
            scales.extend((0..WIDTH).map(scale));
            let reach = (12.0 / WIDTH as f32).sqrt();
            parameters.extend((0..RANK * WIDTH).map(|_| (random.f32() - 0.5) * reach));
            parameters.resize(parameters.len().next_multiple_of(PARAMETERS), 0.0);
        }
        Self { scales, parameters }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [
            SIGNATURE,
            &VERSION.to_le_bytes()[..],
            cast_slice(&self.scales),
            cast_slice(&self.parameters),
        ]
        .concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(SIGNATURE).and_then(|rest| rest.split_first_chunk());
        let (version, floats) = rest.context("this is not a Hearken adapter")?;
        let version = u32::from_le_bytes(*version);
        ensure!(
            version <= VERSION,
            "the adapter is in format {version}, from a newer Hearken; this one reads format {VERSION}"
        );
        ensure!(floats.len() == 4 * PLACES * (WIDTH + PARAMETERS), "the adapter is damaged");
        let (scales, parameters) = floats.split_at(4 * PLACES * WIDTH);
        Ok(Self { scales: pod_collect_to_vec(scales), parameters: pod_collect_to_vec(parameters) })
    }

    pub fn version(&self) -> String {
        sha256(&self.to_bytes()[..]).expect("memory can be read")[..12].into()
    }

    /// The scales, the two projections and the bias.
    fn at(&self, place: usize) -> [&[f32]; 4] {
        let (down, rest) = self.parameters[place * PARAMETERS..].split_at(RANK * WIDTH);
        let (up, rest) = rest.split_at(RANK * WIDTH);
        [&self.scales[place * WIDTH..][..WIDTH], down, up, &rest[..WIDTH]]
    }

    /// The frames in units of their scales, and those projected down.
    fn narrowed(&self, place: usize, frames: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let [scales, down, ..] = self.at(place);
        let scaled = in_units(frames, scales);
        let narrow = multiply_transposed(&scaled, down, WIDTH);
        (scaled, narrow)
    }

    pub(super) fn apply(&self, place: usize, frames: &mut [f32]) {
        let [scales, _, up, bias] = self.at(place);
        let mut changes = multiply(&self.narrowed(place, frames).1, up, WIDTH);
        for (frame, change) in frames.chunks_exact_mut(WIDTH).zip(changes.chunks_exact_mut(WIDTH)) {
            vector::add_scaled(change, bias, 1.0);
            vector::multiply(change, scales);
            vector::add_scaled(frame, change, 1.0);
        }
    }

    /// Takes `gradient` back to the `frames` that came in, and returns that of this place's parameters.
    pub(super) fn back(&self, place: usize, frames: &[f32], gradient: &mut [f32]) -> Vec<f32> {
        let [scales, down, up, _] = self.at(place);
        let (scaled, narrow) = self.narrowed(place, frames);
        let (mut of_change, mut of_bias) = (gradient.to_vec(), vec![0.0; WIDTH]);
        for row in of_change.chunks_exact_mut(WIDTH) {
            vector::multiply(row, scales);
            vector::add_scaled(&mut of_bias, row, 1.0);
        }
        let of_narrow = multiply_transposed(&of_change, up, WIDTH);
        vector::add_scaled(gradient, &in_units(&multiply(&of_narrow, down, WIDTH), scales), 1.0);
        let of_down = multiply(&vector::transposed(&of_narrow, RANK), &scaled, WIDTH);
        let of_up = multiply(&vector::transposed(&narrow, RANK), &of_change, WIDTH);
        [of_down, of_up, of_bias].concat()
    }
}

fn in_units(frames: &[f32], scales: &[f32]) -> Vec<f32> {
    let (mut frames, factors) = (frames.to_vec(), Vec::from_iter(scales.iter().map(|s| s.recip())));
    frames.chunks_exact_mut(WIDTH).for_each(|frame| vector::multiply(frame, &factors));
    frames
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(count: usize, seed: u64) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..count).map(|_| random.f32() - 0.5).collect()
    }

    #[test]
    fn a_new_adapter_changes_nothing_and_its_gradients_agree_with_small_steps() {
        let (frames, wanted) = (noise(3 * WIDTH, 1), noise(3 * WIDTH, 2));
        let mut adapter = Adapter::new([&frames[..]].into_iter());
        let loss = |adapter: &Adapter, frames: &[f32]| {
            let mut frames = frames.to_vec();
            adapter.apply(0, &mut frames);
            frames.iter().zip(&wanted).map(|(a, b)| f64::from(a * b)).sum::<f64>()
        };
        let mut same = frames.clone();
        adapter.apply(0, &mut same);
        assert_eq!(same, frames);

        vector::add_scaled(&mut adapter.parameters, &noise(PARAMETERS, 3), 0.05);
        let mut of_frames = wanted.clone();
        let of_parameters = adapter.back(0, &frames, &mut of_frames);
        for at in [5, RANK * WIDTH + 9, PARAMETERS - 1] {
            let (mut moved, mut other) = (adapter.clone(), frames.clone());
            moved.parameters[at] += 1.0;
            other[at % frames.len()] += 1.0;
            let slopes = [loss(&moved, &frames), loss(&adapter, &other)];
            for (after, slope) in
                slopes.into_iter().zip([of_parameters[at], of_frames[at % frames.len()]])
            {
                assert!((after - loss(&adapter, &frames) - f64::from(slope)).abs() < 1e-3, "{at}");
            }
        }
    }

    #[test]
    fn a_file_comes_back_whole_and_a_newer_one_is_refused() {
        let frames = noise(WIDTH, 1);
        let mut bytes = Adapter::new([&frames[..]; PLACES].into_iter()).to_bytes();
        assert_eq!(Adapter::from_bytes(&bytes).unwrap().to_bytes(), bytes);
        let cause = |bytes: &[u8]| Adapter::from_bytes(bytes).err().unwrap().to_string();
        assert!(cause(&bytes[..99]).contains("damaged"));
        bytes[SIGNATURE.len()] = 2;
        assert!(cause(&bytes).contains("newer Hearken"));
    }
}
