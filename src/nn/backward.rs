//! Taking a gradient back through frozen layers.

use super::{Dense, Linear, vector};

impl Linear {
    /// The layer that turns the gradient of this one's outputs into that of its inputs. Its weights
    /// are read off by giving this layer each input alone, so no checkpoint is needed.
    pub fn reversed(&self) -> Self {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let one_by_one = self.input(inputs + 1, |alone, row| {
            row.fill(0.0);
            row.iter_mut().skip(alone).take(1).for_each(|input| *input = 1.0);
        });
        let mut weights = vec![0.0; (inputs + 1) * outputs];
        self.write(&one_by_one, &mut weights);
        let bias = weights.split_off(inputs * outputs);
        weights.chunks_exact_mut(outputs).for_each(|row| vector::add_scaled(row, &bias, -1.0));
        Self::unpack(&Dense::without_bias(weights, outputs).quantise(), outputs)
    }

    /// A row of results for each of `rows`.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let width = self.inputs();
        let input = self
            .input(rows.len() / width, |i, row| row.copy_from_slice(&rows[i * width..][..width]));
        let mut results = vec![0.0; input.rows() * self.outputs()];
        self.write(&input, &mut results);
        results
    }
}

/// Turns the `gradient` of SiLU's results into that of its `inputs`.
pub fn back_through_silu(inputs: &[f32], gradient: &mut [f32]) {
    let mut gates = inputs.to_vec();
    vector::sigmoid(&mut gates);
    for ((gradient, input), gate) in gradient.iter_mut().zip(inputs).zip(gates) {
        *gradient *= gate * (1.0 + input * (1.0 - gate));
    }
}

/// AdamW, whose decay holds the parameters near those that it began with.
pub struct Adam {
    start: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(start: &[f32]) -> Self {
        let zeros = vec![0.0; start.len()];
        Self { start: start.into(), means: zeros.clone(), squares: zeros, steps: 0 }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32, decay: f32) {
        const KEPT: [f32; 2] = [0.8, 0.98];
        self.steps += 1;
        let [first, second] = KEPT.map(|kept| 1.0 - kept.powi(self.steps));
        for (at, (parameter, gradient)) in parameters.iter_mut().zip(gradient).enumerate() {
            let (mean, square) = (&mut self.means[at], &mut self.squares[at]);
            *mean += (1.0 - KEPT[0]) * (gradient - *mean);
            *square += (1.0 - KEPT[1]) * (gradient * gradient - *square);
            let direction = *mean / first / ((*square / second).sqrt() + 1e-9);
            *parameter -= rate * (direction + decay * (*parameter - self.start[at]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reversed_layer_has_the_transposed_weights() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut noise = |count| (0..count).map(|_| random.f32() - 0.5).collect::<Vec<_>>();
        let (dense, gradient) = (Dense { weights: noise(128 * 70), bias: noise(70) }, noise(70));
        let found = Linear::unpack(&dense.quantise(), 128).reversed().apply(&gradient);
        for (input, found) in found.into_iter().enumerate() {
            let weights = dense.weights[input..].iter().step_by(128);
            let exact: f32 = weights.zip(&gradient).map(|(weight, part)| weight * part).sum();
            assert!((found - exact).abs() < 0.08, "{found} for {exact}");
        }
    }
}
