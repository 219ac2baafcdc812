//! The tree of token sequences that beam search has tried, each scored once.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;

use crate::asr::{Piece, Scorer};

/// The last words of a prefix, without case or punctuation. Prefixes that share them have much
/// the same future.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ending {
    /// Hashes, with the word in progress first.
    words: [u64; 3],
    after_mark: bool,
}

impl Ending {
    fn with(mut self, piece: &Piece) -> Self {
        if piece.starts_word {
            self.words.rotate_right(1);
            self.words[0] = 0;
        }
        // Letter by letter, so that how a word was cut into pieces makes no difference.
        for letter in piece.letters.chars() {
            let mut hasher = DefaultHasher::new();
            (self.words[0], letter).hash(&mut hasher);
            self.words[0] = hasher.finish();
        }
        Self { after_mark: piece.mark().is_some(), ..self }
    }
}

struct Prefix {
    parent_and_token: Option<(usize, usize)>,
    state: usize,
    ending: Ending,
}

pub struct Prefixes<'a> {
    pieces: &'a [Piece],
    scorer: &'a mut dyn Scorer,
    all: Vec<Prefix>,
    children: HashMap<(usize, usize), (usize, f32)>,
}

impl<'a> Prefixes<'a> {
    pub const EMPTY: usize = 0;

    pub fn new(pieces: &'a [Piece], scorer: &'a mut dyn Scorer) -> Self {
        let empty = Prefix { parent_and_token: None, state: 0, ending: Ending::default() };
        Self { pieces, scorer, all: vec![empty], children: HashMap::default() }
    }

    /// The prefix with one more token, and what the scorer gives for that token.
    pub fn extended(&mut self, prefix: usize, token: usize, expected: f32) -> (usize, f32) {
        *self.children.entry((prefix, token)).or_insert_with(|| {
            let (piece, Prefix { state, ending, .. }) = (&self.pieces[token], &self.all[prefix]);
            let (score, state) = self.scorer.next(*state, piece, expected);
            let ending = ending.with(piece);
            self.all.push(Prefix { parent_and_token: Some((prefix, token)), state, ending });
            (self.all.len() - 1, score)
        })
    }

    pub fn finish(&mut self, prefix: usize) -> f32 {
        self.scorer.finish(self.all[prefix].state)
    }

    pub fn split_last(&self, prefix: usize) -> Option<(usize, usize)> {
        self.all[prefix].parent_and_token
    }

    pub fn ending(&self, prefix: usize) -> Ending {
        self.all[prefix].ending
    }
}
