//! Hidden units that training has left so far below zero that they add next to nothing. A ninth of
//! Parakeet's are such, and are left out.
//!
//! A norm gives its bias plus values of variance one times its gain. So the weights alone say where a
//! unit's input rests, and how far it strays from there.

use anyhow::Result;

use super::{Dense, Weights};

/// SiLU is within 0.003 of nothing from here down.
const OFF: f32 = -8.0;
/// A dormant unit also rests this many standard deviations below zero.
const DEVIATIONS: f32 = 5.5;
/// Rows are quantised best in multiples of this. The units nearest to waking make up the number.
const MULTIPLE: usize = 128;

/// Which of the `hidden` outputs of the layer `up`, which follows `norm`, are not dormant.
pub fn waking_units(
    weights: &Weights,
    [norm, up]: [&str; 2],
    width: usize,
    hidden: usize,
) -> Result<Vec<u32>> {
    weights.entry(
        &format!("{up}.waking"),
        |checkpoint| {
            let of_norm = |part| checkpoint.tensor(&format!("{norm}.{part}"), width);
            let up = checkpoint.dense(up, width, hidden)?;
            Ok(bytemuck::pod_collect_to_vec(&waking(&up, &of_norm("weight")?, &of_norm("bias")?)))
        },
        bytemuck::pod_collect_to_vec,
    )
}

fn waking(up: &Dense, gain: &[f32], bias: &[f32]) -> Vec<u32> {
    // Over 1 if the unit is dormant.
    let depth = |(weights, own_bias): (&[f32], &f32)| {
        let rest = own_bias + weights.iter().zip(bias).map(|(w, bias)| w * bias).sum::<f32>();
        let variance = weights.iter().zip(gain).map(|(w, gain)| (w * gain).powi(2)).sum::<f32>();
        rest / OFF.min(-DEVIATIONS * variance.sqrt())
    };
    let depths = Vec::from_iter(up.weights.chunks_exact(gain.len()).zip(&up.bias).map(depth));
    let mut units = Vec::from_iter(0..depths.len() as u32);
    units.sort_by(|&a, &b| depths[a as usize].total_cmp(&depths[b as usize]));
    let count = depths.iter().filter(|&&depth| depth <= 1.0).count();
    units.truncate(count.max(1).next_multiple_of(MULTIPLE));
    units.sort_unstable();
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_goes_only_if_it_rests_far_down_and_strays_little() {
        // Its weight on the first input says where a unit rests, and on the second how far it strays.
        let kinds = [[-20.0, 1.0], [-20.0, 5.0], [-4.0, 0.1], [3.0, 1.0]];
        let up = Dense::without_bias(kinds.concat().repeat(MULTIPLE), 2);
        let expected = (0..4 * MULTIPLE as u32).filter(|unit| unit % 4 != 0);
        assert_eq!(waking(&up, &[0.0, 1.0], &[1.0, 0.0]), Vec::from_iter(expected));
    }

    #[test]
    fn the_deepest_are_the_first_to_go() {
        let rests = (0..MULTIPLE + 2).map(|unit| if unit < 5 { -20.0 + unit as f32 } else { 0.0 });
        let units = waking(&Dense::without_bias(rests.collect(), 1), &[0.0], &[1.0]);
        assert_eq!(units, Vec::from_iter(2..MULTIPLE as u32 + 2));
    }
}
