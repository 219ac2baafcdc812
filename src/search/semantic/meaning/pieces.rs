//! The embedding model's vocabulary of word pieces.

use foldhash::HashMap;

/// Begins a piece that goes on with a word.
const WITHIN_WORD: &str = "##";
const UNKNOWN: u32 = 100;
pub const START: u32 = 101;
pub const END: u32 = 102;
/// Single characters come before it.
pub const FIRST_WORD: u32 = 1_996;
/// No piece is longer.
const LONGEST: usize = 20;

pub struct Pieces {
    first: HashMap<Box<str>, u32>,
    later: HashMap<Box<str>, u32>,
}

impl Pieces {
    /// `list` has a piece on each line.
    pub fn new(list: &str) -> Self {
        let (mut first, mut later) = (HashMap::default(), HashMap::default());
        for (piece, id) in list.lines().zip(0..) {
            match piece.strip_prefix(WITHIN_WORD) {
                Some(rest) => later.insert(rest.into(), id),
                None => first.insert(piece.into(), id),
            };
        }
        Self { first, later }
    }

    /// Normalised tokens are in lower case and have no accents, as the model expects.
    pub fn of(&self, tokens: &[String]) -> Vec<u32> {
        let mut ids = Vec::new();
        for token in tokens {
            for part in token.split_inclusive(|letter: char| !letter.is_alphanumeric()) {
                let word = part.trim_end_matches(|letter: char| !letter.is_alphanumeric());
                for word in [word, &part[word.len()..]] {
                    ids.extend(self.spell(word).unwrap_or(vec![UNKNOWN]));
                }
            }
        }
        ids
    }

    /// Takes the longest piece that fits, again and again.
    fn spell(&self, mut word: &str) -> Option<Vec<u32>> {
        let mut ids = Vec::new();
        while !word.is_empty() {
            let known = if ids.is_empty() { &self.first } else { &self.later };
            let fitting = |length| Some((length, *known.get(word.get(..length)?)?));
            let (length, id) = (1..=word.len().min(LONGEST)).rev().find_map(fitting)?;
            ids.push(id);
            word = &word[length..];
        }
        Some(ids)
    }
}
