//! Decoding that takes the likeliest token and duration at every step.

use super::transducer::{BLANK, SCORES, Transducer};
use super::vocabulary::Token;
use super::{JOINT_WIDTH, row};
use crate::nn::vector;

/// Frames scored at once. They cost little more than one, and serve until a token comes.
const LOOKAHEAD: usize = 6;
/// The most tokens on one frame, so that decoding always moves on.
const MAX_TOKENS_PER_FRAME: usize = 10;

pub fn decode(transducer: &Transducer, encoded: &[f32]) -> Vec<Token> {
    let frames = encoded.len() / JOINT_WIDTH;
    let mut prediction = transducer.start();
    let mut tokens = Vec::new();
    let mut scores = vec![0.0; LOOKAHEAD * SCORES];
    let (mut frame, mut scored, mut on_this_frame) = (0, 0..0, 0);
    while frame < frames {
        if !scored.contains(&frame) {
            scored = frame..frames.min(frame + LOOKAHEAD);
            let ahead = &encoded[scored.start * JOINT_WIDTH..scored.end * JOINT_WIDTH];
            transducer.score(&prediction, ahead, &mut scores);
        }
        let (token_scores, duration_scores) =
            row(&scores, frame - scored.start, SCORES).split_at(BLANK + 1);
        let (id, duration) = (vector::argmax(token_scores), vector::argmax(duration_scores));
        if id != BLANK {
            let best = token_scores[id];
            let probability = (best - vector::log_sum_exp(token_scores, best)).exp();
            tokens.push(Token { id, frames: frame..frame + duration.max(1), probability });
            transducer.advance(&mut prediction, id);
            scored = 0..0;
            on_this_frame += 1;
        }
        if duration > 0 || id == BLANK || on_this_frame == MAX_TOKENS_PER_FRAME {
            frame += duration.max(1);
            on_this_frame = 0;
        }
    }
    tokens
}
