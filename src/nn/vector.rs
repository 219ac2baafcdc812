//! Loops over one row of numbers, each compiled for AVX-512, AVX2 and NEON and chosen at run time.

use std::f32::consts::LOG2_E;

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdIterable, SimdOp, SimdUnaryOp};
use rten_vecmath::{Exp, Sigmoid, Softmax, Sum, Tanh};

/// Floats in the widest vector of any instruction set.
const LANES: usize = 16;

struct Vectorised<F>(F);

impl<F: FnOnce()> SimdOp for Vectorised<F> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        (self.0)()
    }
}

/// Runs a plain loop where the compiler may use this CPU's widest vectors for it.
macro_rules! vectorised {
    ($body:expr) => {
        Vectorised(
            #[inline(always)]
            || $body,
        )
        .dispatch()
    };
}

pub fn sum(values: &[f32]) -> f32 {
    Sum::new(values).dispatch()
}

pub fn softmax(values: &mut [f32]) {
    Softmax::new_mut(values).dispatch();
}

/// Within one part in 10,000, which is far finer than the int8 that follows, and in half the steps of
/// the exact one. It levels off before its results would be subnormal, which is slow.
#[inline(always)]
fn rough_exp<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    let ops = isa.f32();
    let x = ops.mul(ops.clamp(x, ops.splat(-60.0), ops.splat(60.0)), ops.splat(LOG2_E));
    // Adding this rounds to a whole number, which lands in the lowest bits.
    let rounder = ops.splat((3 << 22) as f32);
    let whole = ops.add(x, rounder);
    let rest = ops.sub(x, ops.sub(whole, rounder));
    let mut power = ops.splat(0.055_171_67);
    for factor in [0.242_611_12, 0.693_261, 0.999_928_07] {
        power = ops.mul_add(power, rest, ops.splat(factor));
    }
    let exponent = isa.i32().shift_left::<23>(whole.reinterpret_cast());
    isa.i32().add(power.reinterpret_cast(), exponent).reinterpret_cast()
}

pub fn silu(values: &mut [f32]) {
    struct Silu;

    impl SimdUnaryOp<f32> for Silu {
        #[inline(always)]
        fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
            let ops = isa.f32();
            ops.div(x, ops.add(ops.one(), rough_exp(isa, ops.neg(x))))
        }
    }

    Silu.map_mut(values);
}

/// In its form with tanh, which is within 0.001 of the exact one and several times as fast.
pub fn gelu(values: &mut [f32]) {
    struct Gelu;

    impl SimdUnaryOp<f32> for Gelu {
        #[inline(always)]
        fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
            let ops = isa.f32();
            let slope = ops.mul_add(ops.mul(x, x), ops.splat(-0.071_354_82), ops.splat(-1.595_769));
            let power = ops.clamp(ops.mul(x, slope), ops.splat(-60.0), ops.splat(60.0));
            ops.div(x, ops.add(ops.one(), Exp::apply(isa, power)))
        }
    }

    Gelu.map_mut(values);
}

pub fn sigmoid(values: &mut [f32]) {
    Sigmoid {}.map_mut(values);
}

pub fn tanh(values: &mut [f32]) {
    Tanh {}.map_mut(values);
}

pub fn relu(values: &mut [f32]) {
    vectorised!(for value in values {
        *value = if *value > 0.0 { *value } else { 0.0 };
    });
}

/// `out += factor * values`
pub fn add_scaled(out: &mut [f32], values: &[f32], factor: f32) {
    vectorised!(for (out, value) in out.iter_mut().zip(values) {
        *out += value * factor;
    });
}

/// `out *= factors`
pub fn multiply(out: &mut [f32], factors: &[f32]) {
    vectorised!(for (out, factor) in out.iter_mut().zip(factors) {
        *out *= factor;
    });
}

/// How many bits of each row of `rows` differ from `sought`.
pub fn differing_bits<const WORDS: usize>(
    rows: &[[u64; WORDS]],
    sought: &[u64; WORDS],
    out: &mut Vec<u16>,
) {
    out.resize(rows.len(), 0);
    vectorised!(for (out, row) in out.iter_mut().zip(rows) {
        let mut count = 0;
        for word in 0..WORDS {
            count += (row[word] ^ sought[word]).count_ones();
        }
        *out = count as u16;
    });
}

/// One tap of a convolution: its weight for each channel, and the input under it.
pub type Tap<'a> = [&'a [f32]; 2];

/// `out = bias + Σ taps`. The channels must fill whole vectors.
pub fn convolve(out: &mut [f32], bias: &[f32], taps: &[Tap]) {
    struct Convolve<'a>(&'a mut [f32], &'a [f32], &'a [Tap<'a>]);

    impl SimdOp for Convolve<'_> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, isa: I) {
            // Enough independent sums to hide the latency of each multiply-add.
            const SUMS: usize = 8;
            let Convolve(out, bias, taps) = self;
            let ops = isa.f32();
            let step = SUMS * ops.len();
            assert!(out.len().is_multiple_of(step));
            for (block, out) in out.chunks_exact_mut(step).enumerate() {
                let at = block * step;
                let mut sums = ops.load_many::<SUMS>(&bias[at..]);
                for [weights, inputs] in taps {
                    let weights = ops.load_many::<SUMS>(&weights[at..]);
                    let inputs = ops.load_many::<SUMS>(&inputs[at..]);
                    for i in 0..SUMS {
                        sums[i] = ops.mul_add(weights[i], inputs[i], sums[i]);
                    }
                }
                for (sum, out) in sums.into_iter().zip(out.chunks_exact_mut(ops.len())) {
                    ops.store(sum, out);
                }
            }
        }
    }

    Convolve(out, bias, taps).dispatch();
}

/// A matrix whose rows are `width` long, by its columns.
pub fn transposed(matrix: &[f32], width: usize) -> Vec<f32> {
    (0..width).flat_map(|column| matrix[column..].iter().step_by(width).copied()).collect()
}

pub fn max(values: &[f32]) -> f32 {
    rten_vecmath::MinMax::new(values).dispatch().1
}

/// The position of the first largest value.
pub fn argmax(values: &[f32]) -> usize {
    let max = max(values);
    values.iter().position(|&value| value == max).unwrap_or(0)
}

/// The positions of up to `count` values of `least` or more, largest first.
pub fn largest(values: &[f32], least: f32, count: usize) -> Vec<usize> {
    const BLOCK: usize = 4 * LANES;
    let mut found = Vec::new();
    vectorised!(for (number, block) in values.chunks(BLOCK).enumerate() {
        if block.iter().fold(false, |any, &value| any | (value >= least)) {
            let places = number * BLOCK..number * BLOCK + block.len();
            found.extend(places.filter(|&place| values[place] >= least));
        }
    });
    let by_size = |a: &usize, b: &usize| values[*b].total_cmp(&values[*a]).then(a.cmp(b));
    if found.len() > count {
        found.select_nth_unstable_by(count, by_size);
        found.truncate(count);
    }
    found.sort_by(by_size);
    found
}

/// `ln Σ exp(values)`, given the largest of them.
pub fn log_sum_exp(values: &[f32], max: f32) -> f32 {
    // rten-vecmath has this sum, but without the inlining that makes it fast.
    struct SumExp<'a>(&'a [f32], f32);

    impl SimdOp for SumExp<'_> {
        type Output = f32;

        #[inline(always)]
        fn eval<I: Isa>(self, isa: I) -> f32 {
            let ops = isa.f32();
            let (mut sums, max) = (ops.zero(), ops.splat(self.1));
            let vectors = self.0.chunks_exact(ops.len());
            let rest: f32 = vectors.remainder().iter().map(|value| (value - self.1).exp()).sum();
            for vector in vectors {
                // Any lower and the result is subnormal, which is slow.
                let below = ops.max(ops.sub(ops.load(vector), max), ops.splat(-60.0));
                sums = ops.add(sums, Exp::apply(isa, below));
            }
            rest + rten_simd::Simd::to_array(sums).into_iter().sum::<f32>()
        }
    }

    max + SumExp(values, max).dispatch().ln()
}

/// `out = (values - mean) * scale * gain + bias`
pub(super) fn normalise(
    out: &mut [f32],
    values: &[f32],
    (mean, scale): (f32, f32),
    gain: &[f32],
    bias: &[f32],
) {
    vectorised!(
        for (((out, value), gain), bias) in out.iter_mut().zip(values).zip(gain).zip(bias) {
            *out = (value - mean) * scale * gain + bias;
        }
    );
}

/// `out = round(values * scale) + zero`, which must fit a byte.
pub(super) fn round_to_bytes(out: &mut [u8], values: &[f32], scale: f32, zero: u8) {
    // From 2²³ on floats are whole numbers, so adding that rounds into the lowest bits.
    let offset = (1 << 23) as f32 + f32::from(zero);
    vectorised!(for (out, value) in out.iter_mut().zip(values) {
        *out = (value * scale + offset).to_bits() as u8;
    });
}

/// `out = sums * row_scale * scales + bias`, on top of what `out` holds if `ADD`.
pub(super) fn dequantise<const ADD: bool>(
    out: &mut [f32],
    sums: &[i32],
    row_scale: f32,
    scales: &[f32],
    bias: &[f32],
) {
    vectorised!(
        for (((out, &sum), scale), bias) in out.iter_mut().zip(sums).zip(scales).zip(bias) {
            let value = sum as f32 * (row_scale * scale) + bias;
            *out = if ADD { *out + value } else { value };
        }
    );
}

/// Spreads each value over up to 64 places by a Hadamard transform, and returns the largest
/// magnitude that is left. The transform is orthogonal, so doing it to both sides of a dot
/// product multiplies that by [`spread_gain`] and changes nothing else, while a few huge values
/// no longer take the whole int8 range.
pub(super) fn spread(values: &mut [f32]) -> f32 {
    struct Spread<'a>(&'a mut [f32]);

    impl SimdOp for Spread<'_> {
        type Output = f32;

        #[inline(always)]
        fn eval<I: Isa>(self, isa: I) -> f32 {
            let ops = isa.f32();
            let mut span = self.0.len();
            for _ in 0..spread_passes(span) {
                for block in self.0.as_chunks_mut::<LANES>().0.chunks_exact_mut(span / LANES) {
                    let (length, mut rest) = (block.len() / 8, block);
                    let eighths: [_; 8] = std::array::from_fn(|_| {
                        rest.split_off_mut(..length).expect("there are eight")
                    });
                    #[expect(clippy::needless_range_loop, reason = "it runs along all eight")]
                    for at in 0..length {
                        for lane in (0..LANES).step_by(ops.len()) {
                            let mut x = [ops.zero(); 8];
                            for i in 0..8 {
                                x[i] = ops.load(&eighths[i][at][lane..]);
                            }
                            for distance in [1, 2, 4] {
                                for i in (0..8).filter(|i| i & distance == 0) {
                                    let (a, b) = (x[i], x[i + distance]);
                                    (x[i], x[i + distance]) = (ops.add(a, b), ops.sub(a, b));
                                }
                            }
                            for i in 0..8 {
                                ops.store(x[i], &mut eighths[i][at][lane..]);
                            }
                        }
                    }
                }
                span /= 8;
            }
            let peaks = self.0.simd_iter(ops).fold_unroll::<4>(
                ops.zero(),
                #[inline(always)]
                |peak, x| ops.max(peak, ops.abs(x)),
                #[inline(always)]
                |a, b| ops.max(a, b),
            );
            // Magnitudes order as their bits do, and an integer maximum reduces in a few steps.
            let bits = rten_simd::Simd::to_array(peaks).into_iter().map(f32::to_bits);
            f32::from_bits(bits.fold(0, u32::max))
        }
    }

    Spread(values).dispatch()
}

/// Each pass mixes eight whole vectors, so the result is the same on every instruction set.
fn spread_passes(width: usize) -> u32 {
    [8 * LANES, 64 * LANES].iter().filter(|&&block| width.is_multiple_of(block)).count() as u32
}

pub(super) fn spread_gain(width: usize) -> f32 {
    8u32.pow(spread_passes(width)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silu_is_near_the_exact_one_at_any_size() {
        let inputs = Vec::from_iter((-9_000..9_000).map(|i| i as f32 / 89.0).chain([-1e9, 1e9]));
        let mut found = inputs.clone();
        silu(&mut found);
        for (x, found) in inputs.into_iter().zip(found) {
            let exact = x / (1.0 + (-x).exp());
            assert!((found - exact).abs() <= 1e-4 * exact.abs() + 1e-9, "{x}: {found}");
        }
    }
}
