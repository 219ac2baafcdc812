//! Decoding that takes the likeliest token and duration at every step.

use super::transducer::{
    BLANK, MAX_TOKENS_PER_FRAME, Prediction, SCORES, Transducer, log_total, neutral_frame,
};
use super::{JOINT_WIDTH, row};
use crate::asr::lattice::Token;
use crate::nn::vector;

/// Frames scored at once, which serve until a token comes. With the neutral frame they fill the eight rows
/// that a product takes at a time, so they cost no more than one.
const LOOKAHEAD: usize = 7;

/// The tokens, and the log probability of each by the model's own language model.
pub fn decode(transducer: &Transducer, encoded: &[f32]) -> (Vec<Token>, Vec<f32>) {
    let frames = encoded.len() / JOINT_WIDTH;
    let mut prediction = [Prediction::EMPTY];
    transducer.advance(&mut prediction, &[BLANK]);
    let neutral = neutral_frame(encoded);
    let (mut tokens, mut expected) = (Vec::new(), Vec::new());
    let mut scores = vec![0.0; (LOOKAHEAD + 1) * SCORES];
    let (mut frame, mut scored, mut on_this_frame) = (0, 0..0, 0);
    while frame < frames {
        if !scored.contains(&frame) {
            scored = frame..frames.min(frame + LOOKAHEAD);
            let ahead = scored.clone().map(|frame| row(encoded, frame, JOINT_WIDTH));
            let pairs: Vec<_> =
                ahead.chain([&neutral[..]]).map(|frame| (&prediction[0], frame)).collect();
            transducer.score(&pairs, &mut scores);
        }
        let (token_scores, duration_scores) =
            row(&scores, frame - scored.start, SCORES).split_at(BLANK + 1);
        let (id, duration) = (vector::argmax(token_scores), vector::argmax(duration_scores));
        if id != BLANK {
            let probability = (token_scores[id] - log_total(token_scores)).exp();
            let unheard = &row(&scores, scored.len(), SCORES)[..BLANK];
            expected.push(unheard[id] - log_total(unheard));
            tokens.push(Token { id, frames: frame..frame + duration.max(1), probability });
            transducer.advance(&mut prediction, &[id]);
            scored = 0..0;
            on_this_frame += 1;
        }
        if duration > 0 || id == BLANK || on_this_frame == MAX_TOKENS_PER_FRAME {
            frame += duration.max(1);
            on_this_frame = 0;
        }
    }
    (tokens, expected)
}
