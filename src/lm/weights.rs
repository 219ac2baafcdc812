//! Tuning the weights of a mixture by expectation-maximisation.

use anyhow::{Context, Result, ensure};

const MOST_ROUNDS: usize = 500;
/// Tuning stops when no weight moves by more than this.
const SETTLED: f64 = 1e-5;

/// The weights under which a text is likeliest. Each row has every component's probability for one
/// token. The Dirichlet prior counts as `prior_tokens` more tokens, shared out as `prior` says.
pub fn tune_weights(rows: &[Vec<f32>], prior: &[f32], prior_tokens: f32) -> Vec<f32> {
    let even = vec![1.0 / prior.len() as f64; prior.len()];
    let prior = normalised(prior.iter().map(|&weight| weight.into()).collect());
    let prior = prior.unwrap_or_else(|| even.clone());
    // A weight that started at zero could never grow.
    let mut weights = even;
    for _ in 0..MOST_ROUNDS {
        let mut tokens: Vec<f64> = prior.iter().map(|p| p * f64::from(prior_tokens)).collect();
        for row in rows {
            let parts = || row.iter().zip(&weights).map(|(&p, weight)| f64::from(p) * weight);
            let scale = parts().sum::<f64>().recip();
            if scale.is_finite() {
                tokens.iter_mut().zip(parts()).for_each(|(sum, part)| *sum += part * scale);
            }
        }
        let next = normalised(tokens).unwrap_or_else(|| prior.clone());
        let settled = next.iter().zip(&weights).all(|(new, old)| (new - old).abs() < SETTLED);
        weights = next;
        if settled {
            break;
        }
    }
    weights.into_iter().map(|weight| weight as f32).collect()
}

/// The weights that a user gave for `count` models, scaled to sum to one. None means equal ones.
pub fn given_weights(weights: &[f32], count: usize) -> Result<Vec<f32>> {
    if weights.is_empty() {
        return Ok(vec![1.0 / count as f32; count]);
    }
    ensure!(
        weights.len() == count,
        "give one weight for each model: {count}, not {}",
        weights.len()
    );
    ensure!(
        weights.iter().all(|w| (0.0..f32::INFINITY).contains(w)),
        "weights must be numbers from 0 up"
    );
    let scaled = normalised(weights.iter().map(|&weight| weight.into()).collect());
    Ok(scaled.context("the weights are all zero")?.into_iter().map(|w| w as f32).collect())
}

fn normalised(values: Vec<f64>) -> Option<Vec<f64>> {
    let total: f64 = values.iter().sum();
    (total > 0.0).then(|| values.into_iter().map(|value| value / total).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_follow_the_text_as_far_as_the_prior_lets_them() {
        let rows =
            [vec![vec![0.2, 0.0]; 30], vec![vec![0.0, 0.1]; 10], vec![vec![0.0; 2]]].concat();
        for (rows, prior_tokens, first) in
            [(&rows[..], 0.0, 0.75), (&rows, 40.0, 0.5), (&[], 0.0, 0.25), (&[], 9.0, 0.25)]
        {
            let weights = tune_weights(rows, &[1.0, 3.0], prior_tokens);
            assert!((weights[0] - first).abs() + (weights[1] - (1.0 - first)).abs() < 1e-4);
        }
    }
}
