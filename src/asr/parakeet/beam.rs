//! Beam search over tokens and their durations, steered by a [`Scorer`].
//!
//! Hypotheses wait at the frame on which their last step landed, and are compared only with others
//! that have heard as much. Those that end in the same words become one node of a lattice, so that
//! the beam is not spent on differences that are past.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::prefixes::Prefixes;
use super::transducer::{
    BLANK, DURATIONS, MAX_TOKENS_PER_FRAME, Prediction, SCORES, Transducer, log_total,
    neutral_frame,
};
use super::{JOINT_WIDTH, row};
use crate::asr::lattice::{Lattice, Step, Token, log_add};
use crate::asr::{Beam, Piece, Scorer};
use crate::nn::vector;

/// The tokens that a scorer is asked about, for each hypothesis and frame.
const CANDIDATES: usize = 12;
/// The most that a scorer is expected to add to one token.
const HEADROOM: f32 = 3.0;
/// Durations matter less than tokens, and each that is followed wakes another frame.
const DURATION_MARGIN: f32 = 3.0;
/// The rows that a matrix product works on at once, so that fewer take no less time.
const BATCH: usize = 8;

/// A step that has landed on a frame.
struct Arrival {
    prefix: usize,
    score: f32,
    step: Step,
}

struct Hypothesis {
    prefix: usize,
    score: f32,
    node: usize,
}

/// What the predictor makes of a prefix.
struct Context {
    prediction: Prediction,
    /// The log probability of each token when nothing is heard: the model's own language model.
    expected: Vec<f32>,
}

struct Search<'a> {
    transducer: &'a Transducer,
    neutral: Vec<f32>,
    beam: Beam,
    prefixes: Prefixes<'a>,
    contexts: HashMap<usize, Context>,
    lattice: Lattice,
    /// For each frame and for the end: what has landed there, and the best score among it.
    waiting: Vec<(Vec<Arrival>, f32)>,
    logits: Vec<f32>,
}

pub fn search(
    transducer: &Transducer,
    pieces: &[Piece],
    encoded: &[f32],
    scorer: &mut dyn Scorer,
    beam: Beam,
) -> Lattice {
    let frames = encoded.len() / JOINT_WIDTH;
    let mut search = Search {
        transducer,
        neutral: neutral_frame(encoded),
        beam,
        prefixes: Prefixes::new(pieces, scorer),
        contexts: HashMap::default(),
        lattice: Lattice::new(),
        waiting: (0..=frames).map(|_| (Vec::new(), f32::NEG_INFINITY)).collect(),
        logits: Vec::new(),
    };
    let step = Step { from: 0, token: None, score: 0.0 };
    search.land(0, Arrival { prefix: Prefixes::EMPTY, score: 0.0, step });
    for frame in 0..frames {
        for round in 1..=MAX_TOKENS_PER_FRAME {
            let hypotheses = search.survivors(frame);
            if hypotheses.is_empty() {
                break;
            }
            let heard = row(encoded, frame, JOINT_WIDTH);
            search.extend(&hypotheses, frame, heard, round < MAX_TOKENS_PER_FRAME);
        }
        search.forget_unused_contexts(frame);
    }
    let ends = search.survivors(frames).into_iter().map(|Hypothesis { prefix, score, node }| {
        let last = search.prefixes.finish(prefix);
        (score + last, Step { from: node, token: None, score: last })
    });
    let mut ends: Vec<_> = ends.collect();
    ends.sort_by(|a, b| b.0.total_cmp(&a.0));
    search.lattice.add_node(ends.into_iter().map(|(_, step)| step).collect());
    search.lattice
}

impl Search<'_> {
    /// What a hypothesis at `frame` must score. One that has stepped past the frame sets the bar too.
    fn floor(&self, frame: usize) -> f32 {
        let ahead = self.waiting[frame..].iter().take(DURATIONS).map(|(_, best)| *best);
        ahead.fold(f32::NEG_INFINITY, f32::max) - self.beam.margin
    }

    fn land(&mut self, frame: usize, arrival: Arrival) {
        let (arrivals, best) = &mut self.waiting[frame];
        *best = best.max(arrival.score);
        arrivals.push(arrival);
    }

    /// Merges and prunes what is waiting at a frame.
    fn survivors(&mut self, frame: usize) -> Vec<Hypothesis> {
        let floor = self.floor(frame);
        let (arrivals, _) =
            std::mem::replace(&mut self.waiting[frame], (Vec::new(), f32::NEG_INFINITY));
        let mut alike = BTreeMap::<_, Vec<Arrival>>::new();
        for arrival in arrivals {
            alike.entry(self.prefixes.ending(arrival.prefix)).or_default().push(arrival);
        }
        let mut groups: Vec<_> = (alike.into_values())
            .map(|group| (total(group.iter()), group))
            .filter(|(score, _)| *score >= floor)
            .collect();
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        groups.truncate(self.beam.width);
        let merged = |(score, mut group): (f32, Vec<Arrival>)| {
            // The prefix with most of the weight goes on for them all.
            group.sort_by(|a, b| a.prefix.cmp(&b.prefix).then(b.score.total_cmp(&a.score)));
            let runs = group.chunk_by(|a, b| a.prefix == b.prefix);
            let weighed = runs.map(|run| (total(run.iter()), run[0].prefix));
            let (_, prefix) = weighed.max_by(|a, b| a.0.total_cmp(&b.0)).expect("never empty");
            group.sort_by_key(|arrival| arrival.prefix != prefix);
            let node = self.lattice.add_node(group.into_iter().map(|a| a.step).collect());
            Hypothesis { prefix, score, node }
        };
        groups.into_iter().map(merged).collect()
    }

    /// Takes every promising step from each hypothesis.
    fn extend(&mut self, hypotheses: &[Hypothesis], frame: usize, heard: &[f32], may_stay: bool) {
        self.predict(hypotheses, frame);
        let logits = self.score(hypotheses, heard);
        let last = self.waiting.len() - 1;
        // What the best steps so far have reached, so that poor ones are not even scored.
        let mut reached = f32::NEG_INFINITY;
        for (from, logits) in hypotheses.iter().zip(logits.chunks_exact(SCORES)) {
            let (tokens, durations) = logits.split_at(BLANK + 1);
            let (token_total, duration_total) = (log_total(tokens), log_total(durations));
            let mut steps = vec![(from.prefix, None, tokens[BLANK] - token_total)];

            reached = reached.max(from.score + steps[0].2);
            let best = vector::max(&tokens[..BLANK]);
            let needed = reached - from.score + token_total;
            let least = needed.max(best) - self.beam.margin - HEADROOM;
            for id in vector::largest(&tokens[..BLANK], least, CANDIDATES) {
                let expected = self.contexts[&from.prefix].expected[id];
                let (prefix, steer) = self.prefixes.extended(from.prefix, id, expected);
                let heard = tokens[id] - token_total;
                steps.push((prefix, Some((id, heard.exp())), heard + steer));
                reached = reached.max(from.score + heard + steer);
            }

            let likeliest = vector::max(durations) - duration_total;
            for (prefix, token, score) in steps {
                for (duration, logit) in durations.iter().enumerate() {
                    let score = score + logit - duration_total;
                    if logit - duration_total < likeliest - DURATION_MARGIN
                        || from.score + score < reached + likeliest - self.beam.margin
                    {
                        continue;
                    }
                    let end = frame + duration.max(1);
                    let stays = duration == 0 && may_stay && token.is_some();
                    let token = token.map(|(id, probability)| Token {
                        id,
                        frames: frame..end,
                        probability,
                    });
                    let step = Step { from: from.node, token, score };
                    let arrival = Arrival { prefix, score: from.score + score, step };
                    self.land(if stays { frame } else { end.min(last) }, arrival);
                }
            }
        }
        self.logits = logits;
    }

    /// Gives the hypotheses their contexts and, as it costs no more, some that are yet to come.
    fn predict(&mut self, hypotheses: &[Hypothesis], frame: usize) {
        let is_new = |prefix: &usize| !self.contexts.contains_key(prefix);
        let mut new: Vec<usize> = hypotheses.iter().map(|h| h.prefix).filter(is_new).collect();
        if new.is_empty() {
            return;
        }
        let ahead = self.waiting[frame..].iter().take(DURATIONS).flat_map(|(arrivals, _)| arrivals);
        let mut ahead: Vec<&Arrival> = ahead.filter(|arrival| is_new(&arrival.prefix)).collect();
        ahead.sort_by(|a, b| b.score.total_cmp(&a.score));
        for arrival in ahead {
            if !new.len().is_multiple_of(BATCH) && !new.contains(&arrival.prefix) {
                new.push(arrival.prefix);
            }
        }
        let before = |&prefix: &usize| match self.prefixes.split_last(prefix) {
            Some((parent, token)) => (self.contexts[&parent].prediction.clone(), token),
            None => (Prediction::EMPTY, BLANK),
        };
        let (mut predictions, tokens): (Vec<_>, Vec<_>) = new.iter().map(before).unzip();
        self.transducer.advance(&mut predictions, &tokens);
        let contexts = predictions.into_iter().map(|p| Context { prediction: p, expected: vec![] });
        self.contexts.extend(new.into_iter().zip(contexts));
    }

    /// The joint network's logits for each hypothesis. The same batch tells what new ones expect.
    fn score(&mut self, hypotheses: &[Hypothesis], heard: &[f32]) -> Vec<f32> {
        let prefixes = || hypotheses.iter().map(|hypothesis| hypothesis.prefix);
        let new: Vec<usize> = prefixes().filter(|p| self.contexts[p].expected.is_empty()).collect();
        let prediction = |prefix: usize| &self.contexts[&prefix].prediction;
        let unheard = new.iter().map(|&prefix| (prediction(prefix), &self.neutral[..]));
        let rows: Vec<_> = prefixes().map(|p| (prediction(p), heard)).chain(unheard).collect();
        let mut logits = std::mem::take(&mut self.logits);
        logits.resize(logits.len().max(rows.len() * SCORES), 0.0);
        self.transducer.score(&rows, &mut logits);
        for (prefix, logits) in new.iter().zip(logits.chunks_exact(SCORES).skip(hypotheses.len())) {
            let total = log_total(&logits[..BLANK]);
            let expected = logits[..BLANK].iter().map(|logit| logit - total).collect();
            self.contexts.entry(*prefix).and_modify(|context| context.expected = expected);
        }
        logits
    }

    fn forget_unused_contexts(&mut self, frame: usize) {
        let ahead = self.waiting[frame..].iter().take(DURATIONS).flat_map(|(arrivals, _)| arrivals);
        let with_parent = |arrival: &Arrival| {
            let parent = self.prefixes.split_last(arrival.prefix).map(|(parent, _)| parent);
            parent.into_iter().chain([arrival.prefix])
        };
        let used: HashSet<usize> = ahead.flat_map(with_parent).collect();
        self.contexts.retain(|prefix, _| used.contains(prefix));
    }
}

fn total<'a>(arrivals: impl Iterator<Item = &'a Arrival>) -> f32 {
    arrivals.map(|arrival| arrival.score).fold(f32::NEG_INFINITY, log_add)
}
