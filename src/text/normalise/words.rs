//! Abbreviations, contractions and hesitations.

use super::pieces::Piece;
use super::{Rewrite, numbers, spelling};
use crate::date::MONTHS;

/// The month that a word names or abbreviates.
pub fn month(word: &str) -> Option<&'static str> {
    let fits = |name: &&str| *name == word || name[..3] == *word;
    MONTHS.into_iter().find(fits).or((word == "sept").then_some("september"))
}

pub fn read(before: Option<&Piece>, pieces: &[Piece]) -> Rewrite {
    let (piece, next) = (&pieces[0], pieces.get(1));
    let following = next.filter(|_| piece.mark.is_none()).map_or("", |next| &next.text);
    if ["world", "war", "i"].iter().eq(pieces.iter().take(3).map(|piece| &piece.text))
        && pieces[1].mark.is_none()
    {
        return Rewrite::new(3, "world war one");
    }
    if let Some(word) = joined(&piece.text, following) {
        return Rewrite::new(2, word);
    }
    let text =
        (in_full(&piece.text).or_else(|| abbreviated(before, piece, next)).map(String::from))
            .or_else(|| uncontracted(&piece.text, following))
            .unwrap_or_else(|| spelling::american(&piece.text));
    Rewrite::new(1, text)
}

fn joined(first: &str, second: &str) -> Option<&'static str> {
    Some(match (first, second) {
        ("per", "cent") => "percent",
        ("et", "cetera") => "etcetera",
        ("co", "operation") => "cooperation",
        ("co", "operate") => "cooperate",
        ("co", "operative") => "cooperative",
        ("uh", "huh") => "uhhuh",
        _ => return None,
    })
}

fn in_full(word: &str) -> Option<&'static str> {
    Some(match word {
        "uh" | "um" | "umm" | "erm" | "hmm" | "mhm" | "mmm" | "$" | "£" | "€" => "",
        "%" => "percent",
        "&" => "and",
        // "$5" is "five dollars", and "a $5 bill" is "a five dollar bill".
        "dollars" => "dollar",
        "pounds" => "pound",
        "euros" => "euro",
        "cents" | "¢" => "cent",
        "degrees" | "°" => "degree",
        "mr" => "mister",
        "mrs" => "missus",
        "dr" => "doctor",
        "prof" => "professor",
        "capt" => "captain",
        "lt" | "lieut" => "lieutenant",
        "sgt" => "sergeant",
        "jr" => "junior",
        "sr" => "senior",
        "mt" => "mount",
        "ii" => "2",
        "vs" => "versus",
        "etc" => "etcetera",
        "ok" => "okay",
        "alright" => "all right",
        "gonna" => "going to",
        "wanna" => "want to",
        "gotta" => "got to",
        "cannot" | "can't" => "can not",
        "won't" => "will not",
        "shan't" => "shall not",
        "ain't" => "ain't",
        "let's" => "let us",
        _ => return None,
    })
}

/// Abbreviations that are also words or names, or that stand for two things.
fn abbreviated(
    before: Option<&Piece>,
    piece: &Piece,
    next: Option<&Piece>,
) -> Option<&'static str> {
    let before_name = next.is_some_and(|next| next.capital);
    Some(match piece.text.as_str() {
        "st" => {
            let after_name = before.is_some_and(|word| word.capital && word.mark.is_none());
            if next.is_some() && (before_name || !after_name) { "saint" } else { "street" }
        }
        word if next.is_some_and(|next| next.text != "a" && numbers::may_begin(&next.text)) => {
            month(word)?
        }
        _ if piece.mark != Some('.') || !before_name => return None,
        "gen" => "general",
        "col" => "colonel",
        "maj" => "major",
        "adm" => "admiral",
        "gov" => "governor",
        "sen" => "senator",
        "rep" => "representative",
        "rev" => "reverend",
        _ => return None,
    })
}

fn uncontracted(word: &str, following: &str) -> Option<String> {
    if let Some(verb) = word.strip_suffix("n't") {
        return Some(format!("{verb} not"));
    }
    let (subject, ending) = word.rsplit_once('\'')?;
    let perfect = ["been", "got", "had", "better"].contains(&following);
    let pronoun = matches!(
        subject,
        "i" | "you"
            | "he"
            | "she"
            | "it"
            | "we"
            | "they"
            | "that"
            | "there"
            | "here"
            | "what"
            | "who"
            | "where"
            | "how"
    );
    let verb = match ending {
        "ll" => "will",
        "ve" => "have",
        // After a noun, "'s" is as likely to be a possessive.
        _ if !pronoun => return None,
        "m" => "am",
        "re" => "are",
        "s" if perfect && following != "better" => "has",
        "s" => "is",
        "d" if perfect => "had",
        "d" => "would",
        _ => return None,
    };
    Some(format!("{subject} {verb}"))
}
