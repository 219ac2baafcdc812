//! GPT-2's kind of tokeniser (byte-level BPE), whose tokens are pieces of UTF-8.

use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashMap;
use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// No token spans two of these. Each digit stands alone.
const PARTS: &str = r"'(?:s|t|re|ve|m|ll|d)| ?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+|\s";

#[derive(Deserialize)]
struct Tokenizer {
    model: Table,
}

#[derive(Deserialize)]
struct Table {
    vocab: HashMap<String, usize>,
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The bytes of the first `count` tokens in a `tokenizer.json`. Those that it lacks are empty.
pub fn read_pieces(tokenizer: &Path, count: usize) -> Result<Vec<Vec<u8>>> {
    let (mut pieces, bytes) = (vec![Vec::new(); count], bytes_by_letter());
    for (piece, token) in read_json::<Tokenizer>(tokenizer)?.model.vocab {
        if token < count {
            pieces[token] = piece.chars().filter_map(|c| bytes.get(&c).copied()).collect();
        }
    }
    Ok(pieces)
}

/// The tokenizer spells a byte as its Latin-1 letter or, where that is not visible, as one from U+0100 on.
fn bytes_by_letter() -> HashMap<char, u8> {
    let (visible, others): (Vec<u8>, Vec<u8>) =
        (0..=u8::MAX).partition(|byte| matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..));
    visible.into_iter().map(|byte| (byte.into(), byte)).chain(('\u{100}'..).zip(others)).collect()
}

/// For a vocabulary whose tokens are numbered in the order in which they were merged.
pub struct BytePairs {
    tokens: HashMap<Vec<u8>, u32>,
    parts: Regex,
}

impl BytePairs {
    pub fn new(pieces: Vec<Vec<u8>>) -> Self {
        let parts = Regex::new(PARTS).expect("it is a pattern");
        Self { tokens: pieces.into_iter().zip(0..).collect(), parts }
    }

    /// A byte that has no token is left out.
    pub fn encode(&self, text: &str) -> Vec<u32> {
        let mut tokens = Vec::new();
        for part in self.parts.find_iter(text).map(|part| part.as_str().as_bytes()) {
            let token = |from: usize, to: usize| self.tokens.get(&part[from..to]).copied();
            let mut cuts = Vec::from_iter(0..=part.len());
            while let Some((_, at)) = (cuts.array_windows().zip(1..))
                .filter_map(|(&[from, _, to], at)| Some((token(from, to)?, at)))
                .min()
            {
                cuts.remove(at);
            }
            tokens.extend(cuts.array_windows().filter_map(|&[from, to]| token(from, to)));
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_earliest_merge_goes_first_and_none_crosses_a_word_or_joins_digits() {
        let pieces = ["a", "b", "c", " ", "1", "bc", "ab", " a", "11", "c "];
        let pairs = BytePairs::new(pieces.map(|piece| piece.into()).into());
        let found = pairs.encode("abc abé 11").into_iter().map(|token| pieces[token as usize]);
        assert_eq!(Vec::from_iter(found), ["a", "bc", " ", "ab", " ", "1", "1"]);
    }
}
