//! The transducer's loss: how unlikely a text is, over every way of timing it.

use super::transducer::{BLANK, DURATIONS, Prediction, SCORES, Transducer, log_total};
use super::{JOINT_WIDTH, row};
use crate::asr::lattice::log_add;
use crate::nn::{Linear, vector};

/// A state that fewer of the paths go through adds nothing to the gradient.
const LEAST_VISITED: f32 = 0.003;

/// At one frame, after some tokens: the two choices, a blank and the next token, and how long they last.
#[derive(Clone, Copy, Default)]
struct Steps {
    choices: [f32; 2],
    durations: [f32; DURATIONS],
}

/// The loss, and its gradient for the `encoded` frames. None if the text is too long for them.
pub fn gradient(
    transducer: &Transducer,
    reversed_joint: &Linear,
    encoded: &[f32],
    tokens: &[usize],
) -> Option<(f32, Vec<f32>)> {
    let frames = encoded.len() / JOINT_WIDTH;
    let advance = |state: &mut [Prediction; 1], token: &usize| {
        transducer.advance(state, &[*token]);
        Some(state[0].clone())
    };
    let predictions: Vec<_> =
        [BLANK].iter().chain(tokens).scan([Prediction::EMPTY], advance).collect();
    let pair =
        |state: usize| (&predictions[state / frames], row(encoded, state % frames, JOINT_WIDTH));
    let next = |state: usize| tokens.get(state / frames).copied().unwrap_or(BLANK);
    let log_probabilities = |states: &[usize]| {
        let mut scores = vec![0.0; states.len() * SCORES];
        transducer.score(&states.iter().map(|&state| pair(state)).collect::<Vec<_>>(), &mut scores);
        for scores in scores.chunks_exact_mut(SCORES) {
            for part in <[_; 2]>::from(scores.split_at_mut(BLANK + 1)) {
                let total = log_total(part);
                part.iter_mut().for_each(|score| *score -= total);
            }
        }
        scores
    };
    let (states, mut steps) = (Vec::from_iter(0..frames * predictions.len()), Vec::new());
    for states in states.chunks(frames) {
        for (scores, &state) in log_probabilities(states).chunks_exact(SCORES).zip(states) {
            let durations = *scores.last_chunk()?;
            steps.push(Steps { choices: [scores[BLANK], scores[next(state)]], durations });
        }
    }

    let (loss, taken) = shares(&steps, frames)?;
    let visits = |state: usize| taken[state].choices.iter().sum::<f32>();
    let visited: Vec<_> =
        states.into_iter().filter(|&state| visits(state) > LEAST_VISITED).collect();
    let mut of_scores = log_probabilities(&visited);
    for (scores, &state) in of_scores.chunks_exact_mut(SCORES).zip(&visited) {
        let (Steps { choices, durations }, share) = (taken[state], visits(state));
        scores.iter_mut().for_each(|score| *score = share * score.max(-30.0).exp());
        scores[BLANK] -= choices[0];
        scores[next(state)] -= choices[1];
        vector::add_scaled(&mut scores[BLANK + 1..], &durations, -1.0);
    }
    let mut of_frames = vec![0.0; encoded.len()];
    for (of_hidden, &state) in reversed_joint.apply(&of_scores).chunks(JOINT_WIDTH).zip(&visited) {
        let ((prediction, frame), at) = (pair(state), state % frames * JOINT_WIDTH);
        for unit in (0..JOINT_WIDTH).filter(|&unit| frame[unit] + prediction.output[unit] > 0.0) {
            of_frames[at + unit] += of_hidden[unit];
        }
    }
    Some((loss, of_frames))
}

/// From log probabilities, frame by frame for each number of tokens: the loss, and the share of the
/// paths that takes each step.
fn shares(steps: &[Steps], frames: usize) -> Option<(f32, Vec<Steps>)> {
    let end = steps.len();
    // A blank always moves on, and a path ends when it runs off the last frame with all its tokens.
    let moves = |state: usize| {
        let all = (0..2).flat_map(|choice| (1 - choice..DURATIONS).map(move |long| (choice, long)));
        all.filter_map(move |(choice, long)| {
            let (first, frame) = ((state / frames + choice) * frames, state % frames + long);
            let to = if frame < frames { first + frame } else { end };
            let score = steps[state].choices[choice] + steps[state].durations[long];
            (to < end || first + frames == end).then_some((to, choice, long, score))
        })
    };
    let [mut before, mut after] = [0, end].map(|sure| {
        let mut scores = vec![f32::NEG_INFINITY; end + 1];
        scores[sure] = 0.0;
        scores
    });
    for state in 0..end {
        for (to, .., score) in moves(state) {
            before[to] = log_add(before[to], before[state] + score);
        }
    }
    let (total, mut taken) =
        (Some(before[end]).filter(|t| t.is_finite())?, vec![Steps::default(); end]);
    for state in (0..end).rev() {
        for (to, choice, long, score) in moves(state) {
            after[state] = log_add(after[state], score + after[to]);
            let share = (before[state] + score + after[to] - total).exp();
            taken[state].choices[choice] += share;
            taken[state].durations[long] += share;
        }
    }
    Some((-total, taken))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn the_share_of_a_step_is_the_slope_of_the_loss(
            frames in 1..7_usize, tokens in 0..4_usize, seed: u64,
        ) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut score = || -2.0 * random.f32();
            let step = |_| Steps { choices: [score(), score()], durations: std::array::from_fn(|_| score()) };
            let steps: Vec<_> = (0..frames * (tokens + 1)).map(step).collect();
            let (loss, taken) = shares(&steps, frames).unwrap();
            let emitted: f32 = taken.iter().map(|step| step.choices[1]).sum();
            prop_assert!((emitted - tokens as f32).abs() < 1e-3);
            let (mut moved, at) = (steps.clone(), seed as usize % steps.len());
            moved[at].choices[0] += 0.01;
            let slope = (loss - shares(&moved, frames).unwrap().0) / 0.01;
            prop_assert!((slope - taken[at].choices[0]).abs() < 0.01);
        }
    }
}
