//! How fast the encoder would be if it were nothing but its int8 matrix products, and how fast it is.
//! Each core has one 30 s window.

use std::time::Instant;

use anyhow::Result;
use hearken::asr::Recognizer;
use hearken::asr::parakeet::Parakeet;
use hearken::audio::{SAMPLE_RATE, excerpts};
use hearken::nn::{Int8Matrix, ModelSource, QuantizedMatrix, QuantizedRows};

mod common;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SECONDS: usize = 30;
const FRAMES: usize = 375;
const WIDTH: usize = 1024;
/// Each of 24 layers has the weights of 23 square matrices.
const SQUARES: usize = 24 * 23;

/// Times real time over all the cores, at best.
fn speed(work: impl Fn() + Sync) -> Result<f64> {
    let cores = (0..rayon::current_num_threads())
        .map(|_| rayon::ThreadPoolBuilder::new().num_threads(1).build());
    let cores = cores.collect::<Result<Vec<_>, _>>()?;
    let round = |_| {
        let start = Instant::now();
        std::thread::scope(|scope| {
            cores.iter().for_each(|core| drop(scope.spawn(|| core.install(&work))))
        });
        (cores.len() * SECONDS) as f64 / start.elapsed().as_secs_f64()
    };
    Ok((0..4).map(round).fold(0.0, f64::max))
}

fn main() -> Result<()> {
    let noise = |_, row: &mut [f32]| row.fill_with(|| fastrand::f32() - 0.5);
    let (square, input) = (
        QuantizedMatrix::new(WIDTH, &[0.0; WIDTH], noise),
        QuantizedRows::new(FRAMES, WIDTH, noise),
    );
    let weights =
        Vec::from_iter((0..SQUARES).map(|_| Int8Matrix::pack(square.as_bytes(), WIDTH, WIDTH)));
    let limit =
        speed(|| weights.iter().for_each(|matrix| matrix.product(&input, 0..WIDTH, |_| ())))?;

    let model: Parakeet = ModelSource::from_environment(None)?.load(&mut |_| ())?;
    let speech = common::project("../shared/data/audio/historical/2003-bush-columbia.wma");
    let samples = excerpts(&speech, std::iter::once(0..1000 * SECONDS as u32))?
        .collect::<Result<Vec<_>>>()?
        .concat();
    assert_eq!(samples.len(), SECONDS * SAMPLE_RATE);
    let (encoder, whole) =
        (speed(|| drop(model.encode(&samples)))?, speed(|| drop(model.recognize(&samples)))?);
    println!("The products alone: {limit:.0} times real time");
    println!(
        "The encoder: {encoder:.0} ({:.0}%). With greedy search: {whole:.0} ({:.0}%)",
        100.0 * encoder / limit,
        100.0 * whole / limit
    );
    Ok(())
}
