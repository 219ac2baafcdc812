//! Lines that OCR made of pictures, rules and dirt. Words are judged by their shape and not by a
//! dictionary, so that names, dialect and other languages pass.

/// A line that starts with this many pieces that are mostly words is not read to its end.
const SAMPLE: usize = 12;
const PUNCTUATION: &str = ".,;:!?'\"‘’‚“”„«»‹›¿¡()[]-–—…&/%$£€§°+*_#";

#[derive(PartialEq)]
enum Piece {
    Word,
    /// A number, a lone letter or punctuation.
    Neutral,
    Junk,
}

pub fn is_noise(line: &str) -> bool {
    let mostly_junk = |limit: usize| {
        let pieces = line.split(' ').take(limit).map(judge);
        pieces
            .map(|piece| i64::from(piece == Piece::Junk) - i64::from(piece == Piece::Word))
            .sum::<i64>()
            > 0
    };
    !line.contains(char::is_alphanumeric) || mostly_junk(SAMPLE) && mostly_junk(usize::MAX)
}

fn judge(piece: &str) -> Piece {
    let core = piece.trim_matches(|c| PUNCTUATION.contains(c));
    if core.is_empty() {
        let ordinary =
            piece.chars().count() == 1 || piece.chars().all(|c| ".-—–?!\"”'’,".contains(c));
        return if ordinary { Piece::Neutral } else { Piece::Junk };
    } else if core.contains(is_stray) {
        return Piece::Junk;
    } else if !core.contains(char::is_alphanumeric) {
        return Piece::Neutral;
    }
    let mut parts = core.split(|c: char| !c.is_alphanumeric());
    if parts.any(is_misshapen) {
        Piece::Junk
    } else if core.contains(char::is_numeric) || core.len() == 1 && !"aAI".contains(core) {
        Piece::Neutral
    } else {
        Piece::Word
    }
}

/// Marks that stand in no word, and the boxes and blots that OCR sees in dirt.
fn is_stray(c: char) -> bool {
    c.is_ascii_punctuation() && !".,:'\"()[]-&/?!$+".contains(c)
        || matches!(c, '─'..='◿' | '\u{fffd}')
}

/// For a run of letters and digits.
fn is_misshapen(run: &str) -> bool {
    let changes = |from: fn(char) -> bool, to: fn(char) -> bool| {
        run.chars().zip(run.chars().skip(1)).filter(|&(a, b)| from(a) && to(b)).count()
    };
    // "B17" and "21st" are words, and so are "McCoy" and "NATO".
    changes(char::is_lowercase, char::is_numeric) > 0
        || changes(char::is_numeric, char::is_alphabetic) > 1
        || changes(char::is_lowercase, char::is_uppercase) > 1
        || is_unspeakable(run)
}

fn is_unspeakable(run: &str) -> bool {
    let letters = run.as_bytes();
    if letters.len() < 3 || !letters.iter().all(u8::is_ascii_alphabetic) {
        return false;
    }
    let only = |allowed: &[u8]| letters.iter().all(|l| allowed.contains(&l.to_ascii_lowercase()));
    let in_capitals = letters.iter().all(u8::is_ascii_uppercase);
    let is_murmur = only(b"hmps") || run.eq_ignore_ascii_case("mrs");
    let strokes =
        only(b"il") && !run.eq_ignore_ascii_case("ill") && !run.eq_ignore_ascii_case("lil");
    // An inner "r" or "l" carries a syllable in Czech and its neighbours, as "w" does in Welsh.
    let has_syllable = letters.iter().any(|l| b"aeiouyw".contains(&l.to_ascii_lowercase()))
        || letters[1..letters.len() - 1].iter().any(|l| b"rl".contains(l));
    !in_capitals && !is_murmur && (strokes || !has_syllable)
}
