//! Scoring pieces of words with models of whole words.
//!
//! A word in progress is worth the probability of all the words that start that way, so each piece
//! pays its part as it comes. The recogniser's own language model is one part of the mixture, and
//! stands for the words that no other knows. Case and most punctuation cost nothing.

use std::ops::Range;
use std::rc::Rc;

use super::Settings;
use crate::asr::{Piece, Scorer};
use crate::lm;
use crate::lm::{Model, SENTENCE_END, UNKNOWN, WordId};
use crate::text::sentences::is_abbreviation;

#[derive(Clone)]
struct State {
    /// Each model's state before the word in progress.
    contexts: Rc<[lm::State]>,
    word: String,
    /// It is written like "U.S.", so a full stop may be its own.
    dotted: bool,
    /// Each model's words that start with `word`.
    candidates: Vec<Range<WordId>>,
    /// The log probability of the word's pieces, by the recogniser's own model.
    spelling: f32,
    /// The log probability that has been charged for the word so far.
    paid: f32,
    /// Punctuation that has come after the word, and the recogniser's log probability for it.
    mark: Option<(char, f32)>,
    /// What it costs to end the word here, and the state after that, once it has been asked for.
    ended: Option<(f32, usize)>,
}

/// A word, with each model's probability for it and the recogniser's own.
pub struct Reading {
    pub word: String,
    pub each: Vec<f32>,
    pub own: f32,
}

pub struct WordScorer<'a> {
    parts: Vec<(&'a Model, f32)>,
    spelling_share: f32,
    settings: Settings,
    piece_bonus: f32,
    states: Vec<State>,
}

impl<'a> WordScorer<'a> {
    /// What the weights of `parts` leave of one goes to the recogniser's own model.
    pub fn new(parts: Vec<(&'a Model, f32)>, settings: Settings) -> Self {
        let spelling_share = 1.0 - parts.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut scorer =
            Self { parts, spelling_share, settings, piece_bonus: 0.0, states: Vec::new() };
        let start = scorer.between_words(scorer.sentence_start());
        scorer.add(start);
        scorer
    }

    /// Sets the bonus for a piece so that the first pass, on the whole, neither gains nor loses.
    /// A fixed one drops whole sentences where the models fit badly, and invents where they fit well.
    pub fn levelled(self, first_pass: &[(Piece, f32)]) -> Self {
        // So that a word or two, which may be rare, do not set it alone.
        const DAMPING: f32 = 2.0;
        let mut trial =
            Self::new(self.parts.clone(), Settings { word_bonus: 0.0, ..self.settings });
        Self { piece_bonus: -trial.read(first_pass) / (first_pass.len() as f32 + DAMPING), ..self }
    }

    /// One for each word that some pieces spell.
    pub fn probabilities_of(mut self, pieces: &[(Piece, f32)]) -> Vec<Reading> {
        self.read(pieces);
        let words = self.states.iter().filter(|state| state.ended.is_some());
        let reading = |state: &State| Reading {
            word: state.word.clone(),
            each: self.as_whole_word(state).0,
            own: state.spelling.exp(),
        };
        words.map(reading).collect()
    }

    fn read(&mut self, pieces: &[(Piece, f32)]) -> f32 {
        let (total, state) = pieces.iter().fold((0.0, 0), |(total, state), (piece, expected)| {
            let (score, state) = self.next(state, piece, *expected);
            (total + score, state)
        });
        total + self.finish(state)
    }

    /// Each model's probability for the word in progress if it ends here, and its state then.
    fn as_whole_word(&self, state: &State) -> (Vec<f32>, Vec<lm::State>) {
        let each = self.parts.iter().zip(state.contexts.iter()).zip(&state.candidates);
        each.map(|(((model, _), context), candidates)| {
            let is_whole = |&id: &WordId| model.vocabulary().word(id).len() == state.word.len();
            let id = candidates.clone().next().filter(is_whole);
            let (probability, context) = model.next(context, id.unwrap_or(UNKNOWN));
            (id.map_or(0.0, |_| probability), context)
        })
        .unzip()
    }

    fn sentence_start(&self) -> Rc<[lm::State]> {
        self.parts.iter().map(|(model, _)| model.sentence_start()).collect()
    }

    fn between_words(&self, contexts: Rc<[lm::State]>) -> State {
        let candidates = self.parts.iter().map(|(model, _)| model.vocabulary().words()).collect();
        let word = String::new();
        State {
            contexts,
            word,
            dotted: false,
            candidates,
            spelling: 0.0,
            paid: 0.0,
            mark: None,
            ended: None,
        }
    }

    fn add(&mut self, state: State) -> usize {
        self.states.push(state);
        self.states.len() - 1
    }

    /// The mixture's log probability, from each model's probability and the recogniser's log one.
    fn mixed(&self, each: impl Iterator<Item = f32>, spelling: f32) -> f32 {
        let known: f32 = self.parts.iter().zip(each).map(|((_, weight), p)| weight * p).sum();
        // A long run of rare pieces is below the range of 32 bits.
        let spelled = f64::from(self.spelling_share) * f64::from(spelling).exp();
        (f64::from(known) + spelled).max(f64::MIN_POSITIVE).ln() as f32
    }

    fn spell(&self, state: &mut State, letters: &str) {
        for ((model, _), candidates) in self.parts.iter().zip(&mut state.candidates) {
            *candidates =
                model.vocabulary().narrow(candidates.clone(), state.word.len(), letters.as_bytes());
        }
        state.word += letters;
    }

    /// The score for ending the word in progress, and any sentence with it, and the state after that.
    fn end_word(&mut self, from: usize) -> (f32, usize) {
        let state = &self.states[from];
        if state.word.is_empty() {
            return (0.0, from);
        }
        if let Some(ended) = state.ended {
            return ended;
        }
        let (probabilities, mut contexts) = self.as_whole_word(state);
        let Settings { weight, internal_weight, .. } = self.settings;
        let mut score =
            weight * (self.mixed(probabilities.into_iter(), state.spelling) - state.paid);
        if let Some((_, expected)) = state.mark.filter(|_| state.ends_sentence()) {
            let each = self.parts.iter().zip(&contexts);
            let ending = each.map(|((model, _), context)| model.next(context, SENTENCE_END).0);
            score += weight * self.mixed(ending, expected) - internal_weight * expected;
            contexts = self.sentence_start().to_vec();
        }
        let ended = (score, self.add(self.between_words(contexts.into())));
        *self.states[from].ended.insert(ended)
    }
}

impl State {
    fn ends_sentence(&self) -> bool {
        match self.mark {
            Some(('.', _)) => !is_abbreviation(&self.word) && !self.dotted,
            Some((mark, _)) => "?!".contains(mark),
            None => false,
        }
    }

    /// What the word gains from its mark if `letters` come straight after and belong to it, as in
    /// "we'll", "3.5", "1,000" and "U.S.".
    fn joint(&self, letters: &str) -> Option<&'static str> {
        let digits = self.word.ends_with(char::is_numeric) && letters.starts_with(char::is_numeric);
        match self.mark.map(|(mark, _)| mark) {
            None => Some(""),
            Some('\'' | '’') if !self.word.is_empty() => Some("'"),
            Some('.') if digits => Some("."),
            Some(',') if digits => Some(""),
            Some('.') if letters.len() == 1 => Some(""),
            Some(_) => None,
        }
    }
}

impl Scorer for WordScorer<'_> {
    fn next(&mut self, from: usize, piece: &Piece, expected: f32) -> (f32, usize) {
        let joint = self.states[from].joint(&piece.letters);
        let goes_on = !piece.starts_word && (joint.is_some() || piece.letters.is_empty());
        let (mut score, from) = if goes_on { (0.0, from) } else { self.end_word(from) };
        let mut state = State { ended: None, ..self.states[from].clone() };
        if let Some(mark) = piece.mark() {
            if !state.ends_sentence() {
                state.mark = Some((mark, expected));
            }
            return (score, self.add(state));
        }
        if !piece.letters.is_empty() {
            let Settings { weight, internal_weight, word_bonus, .. } = self.settings;
            score += self.piece_bonus + if state.word.is_empty() { word_bonus } else { 0.0 };
            self.spell(&mut state, joint.filter(|_| goes_on).unwrap_or_default());
            self.spell(&mut state, &piece.letters);
            state.spelling += expected;
            state.dotted = goes_on && joint == Some("") && matches!(state.mark, Some(('.', _)));
            let each = self.parts.iter().zip(state.contexts.iter()).zip(&state.candidates);
            let ahead =
                each.map(|(((model, _), context), words)| model.mass(context, words.clone()));
            let worth = self.mixed(ahead, state.spelling);
            score += weight * (worth - state.paid) - internal_weight * expected;
            (state.paid, state.mark) = (worth, None);
        }
        (score, self.add(state))
    }

    fn finish(&mut self, state: usize) -> f32 {
        self.end_word(state).0
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lm::{Corpus, Training, train};

    fn model() -> Model {
        let mut corpus = Corpus::default();
        corpus.add_text(
            "We'll pay 1,500 to Mr. Hull. The U.S. is well paid. We pay well-paid men 3.5 times.",
        );
        train(&corpus, &Training::default()).unwrap()
    }

    /// Cuts before each mark and after it, and wherever `cuts` says.
    fn pieces(text: &str, mut cuts: impl Iterator<Item = bool>) -> Vec<(Piece, f32)> {
        let mut pieces = Vec::new();
        for word in text.split(' ') {
            let letters: Vec<char> = word.chars().collect();
            let parts = letters.chunk_by(|a, b| {
                a.is_alphanumeric() && b.is_alphanumeric() && cuts.next() != Some(true)
            });
            let piece =
                |(n, part): (usize, &[char])| (Piece::new(&String::from_iter(part), n == 0), -3.0);
            pieces.extend(parts.enumerate().map(piece));
        }
        pieces
    }

    fn bare() -> Settings {
        Settings { weight: 1.0, internal_weight: 0.0, word_bonus: 0.0, ..Settings::default() }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn the_pieces_of_a_text_add_up_to_its_probability(cuts in prop::collection::vec(any::<bool>(), 40)) {
            let (model, text) = (model(), "We'll pay Mr. Hull 1,500, well-paid U.S. men 3.5 TIMES. The men pay?");
            let mut corpus = Corpus::default();
            corpus.add_text(text);
            let fit = model.perplexity(&corpus);
            let total = WordScorer::new(vec![(&model, 1.0)], bare()).read(&pieces(text, cuts.into_iter()));
            prop_assert!((f64::from(total) + fit.perplexity.ln() * fit.tokens as f64).abs() < 1e-3);
        }
    }

    #[test]
    fn an_unknown_word_is_spelled_by_the_recogniser() {
        let model = model();
        let total = WordScorer::new(vec![(&model, 0.9)], bare())
            .read(&pieces("Hullo", [false, true].into_iter()));
        assert!((total - (0.1f32.ln() - 6.0)).abs() < 1e-4, "{total}");
    }

    #[test]
    fn levelling_leaves_a_first_pass_near_nought_however_ill_it_fits() {
        let (model, first_pass) = (model(), pieces(&["zebra"; 100].join(" "), std::iter::empty()));
        let scorer = || WordScorer::new(vec![(&model, 0.9)], bare());
        assert!(scorer().read(&first_pass) < -500.0);
        assert!(scorer().levelled(&first_pass).read(&first_pass).abs() < 12.0);
    }
}
