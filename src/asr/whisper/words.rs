//! From Whisper's tokens to timed words.

use std::ops::Range;

use super::invented::Weighed;
use crate::audio::{Levels, ms_of, samples_in};
use crate::transcript::Word;

/// A silence this long is no part of a word.
const PAUSE: usize = samples_in(200);
const SHORTEST: usize = samples_in(60);
/// No word is slower than this for each byte of its spelling, and two more.
const SLOWEST: usize = samples_in(150);

pub struct Token<'a> {
    pub bytes: &'a [u8],
    pub samples: Range<usize>,
    /// Its log probability.
    pub score: f32,
    /// The same, had Whisper been given silence.
    pub unheard: f32,
}

/// A word's confidence is the product of its tokens' probabilities. Punctuation counts for neither
/// that nor its time.
pub fn join(tokens: &[Token], levels: &Levels) -> Vec<Weighed> {
    let (mut found, mut opening) = (Vec::<Weighed>::new(), String::new());
    let mut rest = tokens;
    while !rest.is_empty() {
        let (tokens, text);
        (tokens, rest) = rest.split_at(word_length(rest));
        text = spelling(tokens).replace(|c: char| c.is_whitespace() || c == '\u{fffd}', "");
        let is_spoken = |token: &&Token| {
            str::from_utf8(token.bytes).map_or(true, |text| text.contains(char::is_alphanumeric))
        };
        let spoken: Vec<&Token> = tokens.iter().filter(is_spoken).collect();
        let (Some(first), Some(last), true) =
            (spoken.first(), spoken.last(), text.contains(char::is_alphanumeric))
        else {
            match found.last_mut() {
                _ if text.starts_with(['¿', '¡', '«']) => opening = text,
                Some(previous) => previous.word.text += &text,
                None => {}
            }
            continue;
        };
        let span = sounding(first.samples.start..last.samples.end, text.len(), levels);
        let start_ms = ms_of(span.start).max(found.last().map_or(0, |last| last.word.start_ms));
        let word = Word {
            text: std::mem::take(&mut opening) + &text,
            start_ms,
            end_ms: ms_of(span.end).max(start_ms + 1),
            confidence: spoken.iter().map(|token| token.score).sum::<f32>().exp().min(1.0),
            ..Word::default()
        };
        let evidence = spoken.iter().map(|token| token.score - token.unheard).sum();
        found.push(Weighed { word, evidence });
    }
    found
}

fn spelling(tokens: &[Token]) -> String {
    let bytes: Vec<u8> = tokens.iter().flat_map(|token| token.bytes).copied().collect();
    String::from_utf8_lossy(&bytes).into()
}

/// The tokens of the first word. In a script that has no spaces, any whole characters make a word.
fn word_length(tokens: &[Token]) -> usize {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{9fff}' | '，');
    let ends_word = |&count: &usize| {
        tokens[count].bytes.starts_with(b" ") || spelling(&tokens[..count]).ends_with(is_unspaced)
    };
    (1..tokens.len()).find(ends_word).unwrap_or(tokens.len())
}

/// Attention gives a pause to a word beside it, which is then the stretch with the most sound.
fn sounding(span: Range<usize>, bytes: usize, levels: &Levels) -> Range<usize> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    for sound in levels.sounds(span.clone()) {
        match stretches.last_mut() {
            Some(last) if sound.start - last.end < PAUSE => last.end = sound.end,
            _ => stretches.push(sound),
        }
    }
    let sound =
        stretches.into_iter().filter(|sound| sound.len() >= SHORTEST).max_by_key(Range::len);
    let Range { start, end } = sound.map_or(span.clone(), |sound| {
        let start = if sound.start - span.start < PAUSE { span.start } else { sound.start };
        start..if span.end - sound.end < PAUSE { span.end } else { sound.end }
    });
    start.max(end.saturating_sub((bytes + 2) * SLOWEST))..end
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of tokens that last 100 ms each and are even bets.
    fn joined(pieces: &[&[u8]]) -> Vec<(String, u32, u32, f32)> {
        let token = |(at, bytes): (u32, _)| Token {
            bytes,
            samples: samples_in(at * 100)..samples_in(at * 100 + 100),
            score: 0.5f32.ln(),
            unheard: 0.0,
        };
        let tokens: Vec<Token> = (0..).zip(pieces.iter().copied()).map(token).collect();
        let found = join(&tokens, &Levels::new(&[[0.0; 0]])).into_iter();
        found
            .map(|Weighed { word, .. }| (word.text, word.start_ms, word.end_ms, word.confidence))
            .collect()
    }

    #[test]
    fn tokens_join_into_words_timed_by_their_letters() {
        let found =
            joined(&[" ¿".as_bytes(), b"Qu", "é".as_bytes(), b"?", b" 19", b" -", b" \xc3"]);
        assert_eq!(found, [("¿Qué?".into(), 100, 300, 0.25), ("19-".into(), 400, 500, 0.5)]);
    }

    #[test]
    fn a_script_without_spaces_is_divided_between_whole_characters() {
        let text = "祖父は。".as_bytes();
        let found = joined(&[&text[..2], &text[2..3], &text[3..9], &text[9..]]);
        assert_eq!(found, [("祖".into(), 0, 200, 0.25), ("父は。".into(), 200, 300, 0.5)]);
    }
}
