//! Giving each word to the voice that fits it best, at a price for each change (Viterbi).

use std::collections::BTreeSet;

use super::cluster::renumbered;
use super::gaussian::Gaussian;
use super::speech::Speech;

/// The price of a change in the flow of a sentence, and at its end. The difference draws a change
/// to a sentence end or a pause nearby.
const IN_FLOW: f32 = 70.0;
const AT_BREAK: f32 = 20.0;

/// The voice of each label, given every word's.
pub fn voices(speech: &Speech, labels: &[usize]) -> Vec<Gaussian> {
    let mut voices = vec![Gaussian::default(); labels.iter().max().map_or(0, |last| last + 1)];
    let mut start = 0;
    for turn in labels.chunk_by(|a, b| a == b) {
        voices[turn[0]].absorb(&Gaussian::of(speech.frames(start..start + turn.len())));
        start += turn.len();
    }
    voices
}

/// A voice that never says `least` words in a row is dropped, unless none does.
pub fn reassigned(speech: &Speech, labels: &[usize], least: usize) -> Vec<usize> {
    let turns = || labels.chunk_by(|a, b| a == b);
    let least = turns().map(<[usize]>::len).max().unwrap_or(0).min(least);
    let kept: BTreeSet<_> =
        turns().filter(|turn| turn.len() >= least).map(|turn| turn[0]).collect();
    let voices = voices(speech, labels);
    let models: Vec<_> = kept.into_iter().map(|label| voices[label].model()).collect();
    let cheapest = |costs: &[f32]| {
        (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0)
    };
    let (mut costs, mut came_from) = (vec![0.0; models.len()], Vec::new());
    for (word, strength) in speech.breaks.iter().enumerate() {
        let (best, price) = (cheapest(&costs), IN_FLOW + (AT_BREAK - IN_FLOW) * strength);
        let least = costs[best];
        for (label, (cost, model)) in costs.iter_mut().zip(&models).enumerate() {
            came_from.push(if *cost - least > price { best } else { label });
            let fit = speech.frames(word..word + 1).iter().map(|frame| model.cost(frame));
            *cost = (*cost - least).min(price) + fit.sum::<f32>();
        }
    }
    let (mut label, mut path) = (cheapest(&costs), vec![0; labels.len()]);
    for (word, place) in path.iter_mut().enumerate().rev() {
        *place = label;
        label = came_from[word * models.len() + label];
    }
    renumbered(&path)
}
