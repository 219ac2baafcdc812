//! Tokens, with what the tokeniser drops and the rules need: signs, capitals and punctuation.

use crate::text::for_each_token;

/// These are said aloud, so each is a piece.
const SIGNS: [char; 7] = ['$', '£', '€', '¢', '%', '&', '°'];
const PAUSES: [char; 9] = [':', ';', '!', '?', '—', '–', '…', '(', ')'];

pub struct Piece {
    pub text: String,
    /// Which written word it is from.
    pub word: usize,
    pub capital: bool,
    /// The punctuation after it.
    pub mark: Option<char>,
}

pub fn split(words: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (word, written) in words.into_iter().enumerate() {
        for part in written.as_ref().split_inclusive(|c| SIGNS.contains(&c) || PAUSES.contains(&c))
        {
            let capital = part.chars().find(|c| c.is_alphabetic()).is_some_and(char::is_uppercase);
            let sign = part.chars().next_back().filter(|c| SIGNS.contains(c));
            let mut add = |token: &str| {
                let piece = |text: &str| Piece { text: text.into(), word, capital, mark: None };
                match hour_of(token) {
                    Some((hour, half)) => pieces.extend([hour, half].map(piece)),
                    None => pieces.push(piece(token)),
                }
            };
            for_each_token(part, &mut add);
            sign.iter().for_each(|sign| add(&sign.to_string()));
            let mut after = part.chars().rev().take_while(|c| !c.is_alphanumeric());
            let mark = after.find(|c| PAUSES.contains(c) || ['.', ','].contains(c));
            if let (Some(last), None) = (pieces.last_mut(), sign) {
                last.mark = mark.or(last.mark);
            }
        }
    }
    pieces
}

/// "10am" is two words.
fn hour_of(token: &str) -> Option<(&str, &str)> {
    let hour = token.strip_suffix("am").or_else(|| token.strip_suffix("pm"))?;
    hour.parse::<u8>().is_ok().then(|| token.split_at(hour.len()))
}

/// The pieces from the first on that no punctuation parts, as far as any rule looks ahead.
pub fn phrase(pieces: &[Piece]) -> Vec<&str> {
    const FURTHEST: usize = 40;
    let near = &pieces[..pieces.len().min(FURTHEST)];
    let length = near.iter().position(|piece| piece.mark.is_some()).map_or(near.len(), |at| at + 1);
    near[..length].iter().map(|piece| piece.text.as_str()).collect()
}
