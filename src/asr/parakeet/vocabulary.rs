//! From the model's word pieces to timed words.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::FRAME_MS;
use super::transducer::BLANK;
use crate::asr::Piece;
use crate::asr::lattice::Token;
use crate::nn::Weights;
use crate::transcript::Word;

/// Starts the first piece of every word.
const WORD_START: char = '▁';

pub struct Vocabulary {
    /// Empty for control tokens such as `<unk>`.
    pub pieces: Vec<Piece>,
    ids: HashMap<String, usize>,
}

impl Vocabulary {
    pub fn load(weights: &Weights, tokenizer: &Path) -> Result<Self> {
        weights.entry(
            "vocabulary",
            |_| Ok(read_pieces(tokenizer)?.join("\n").into_bytes()),
            |stored| Self::new(String::from_utf8_lossy(stored).split('\n')),
        )
    }

    pub fn new<'a>(pieces: impl IntoIterator<Item = &'a str> + Clone) -> Self {
        let ids = pieces.clone().into_iter().map(String::from).zip(0..).collect();
        let piece =
            |text: &str| Piece::new(&text.replace(WORD_START, ""), text.starts_with(WORD_START));
        Self { pieces: pieces.into_iter().map(piece).collect(), ids }
    }

    /// A text's tokens, unless it has a letter that the model lacks. Pieces are numbered in the order
    /// in which byte pair encoding joins them.
    pub fn tokens(&self, text: &str) -> Option<Vec<usize>> {
        let mut tokens = Vec::new();
        for word in text.split_whitespace() {
            let mut parts: Vec<String> =
                [WORD_START].into_iter().chain(word.chars()).map(String::from).collect();
            let joined = |(at, two): (usize, &[String])| Some((*self.ids.get(&two.concat())?, at));
            while let Some((_, at)) = parts.windows(2).enumerate().filter_map(joined).min() {
                let second = parts.remove(at + 1);
                parts[at] += &second;
            }
            tokens.extend(parts.iter().map(|part| self.ids.get(part).copied()));
        }
        tokens.into_iter().collect()
    }

    /// A word lasts from its first letter to its last, and its confidence is the product of their
    /// probabilities. Punctuation, which the model may place well after the sound, counts for neither.
    pub fn words(&self, tokens: &[Token]) -> Vec<Word> {
        let piece = |token: &Token| &self.pieces[token.id];
        let mut words: Vec<Word> = Vec::new();
        let mut opening = String::new();
        for tokens in tokens.chunk_by(|_, next| !piece(next).starts_word) {
            let text: String = tokens.iter().map(|token| piece(token).text.as_str()).collect();
            let spoken: Vec<&Token> =
                tokens.iter().filter(|token| !piece(token).letters.is_empty()).collect();
            match (spoken.first().zip(spoken.last()), words.last_mut()) {
                (Some((first, last)), _) => words.push(Word {
                    text: std::mem::take(&mut opening) + &text,
                    start_ms: first.frames.start as u32 * FRAME_MS,
                    end_ms: last.frames.end as u32 * FRAME_MS,
                    confidence: spoken.iter().map(|token| token.probability).product(),
                    ..Word::default()
                }),
                (None, Some(previous)) if !text.starts_with(['¿', '¡']) => previous.text += &text,
                (None, _) => {
                    opening = text.chars().filter(|mark| ['¿', '¡'].contains(mark)).collect()
                }
            }
        }
        words
    }
}

fn read_pieces(tokenizer: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Tokenizer {
        model: Model,
    }
    #[derive(Deserialize)]
    struct Model {
        vocab: HashMap<String, usize>,
    }

    let read = || anyhow::Ok(serde_json::from_slice::<Tokenizer>(&std::fs::read(tokenizer)?)?);
    let vocab = read().with_context(|| format!("cannot read {}", tokenizer.display()))?.model.vocab;
    ensure!(
        vocab.len() >= BLANK,
        "{} has {} tokens, not {BLANK}",
        tokenizer.display(),
        vocab.len()
    );
    let mut pieces = vec![String::new(); BLANK];
    for (piece, id) in vocab {
        if id < BLANK && !(piece.starts_with('<') && piece.ends_with('>')) {
            pieces[id] = piece;
        }
    }
    Ok(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_as_byte_pair_encoding_would() {
        let vocabulary = Vocabulary::new(["ab", "bc", "▁ab", "▁", "a", "b", "c"]);
        assert_eq!(vocabulary.tokens("abc bc"), Some(vec![2, 6, 3, 1]));
        assert_eq!(vocabulary.tokens("abd"), None);
    }

    #[test]
    fn pieces_join_into_words_timed_by_their_letters() {
        let pieces = ["▁¿", "▁Qu", "é", "?", "▁", "1", "9", "", "▁-"];
        let vocabulary = Vocabulary::new(pieces);
        let token = |id| Token { id, frames: 2 * id..2 * id + 1, probability: 0.5 };
        let words = vocabulary.words(&(0..pieces.len()).map(token).collect::<Vec<_>>());
        let found: Vec<_> =
            words.iter().map(|w| (w.text.as_str(), w.start_ms, w.end_ms, w.confidence)).collect();
        assert_eq!(found, [("¿Qué?", 160, 400, 0.25), ("19-", 800, 1040, 0.25)]);
    }
}
