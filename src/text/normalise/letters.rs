//! Letters said one by one are one word: "B B C" is "BBC".

use super::Rewrite;
use super::pieces::Piece;

const LONGEST: usize = 12;
/// "A" and "I" are words too. These settle whether one at the edge belongs: "a BBC play", "the FBI".
const FAMILIAR: [&str; 48] = [
    "aaa", "abc", "ad", "aec", "afl", "ai", "am", "ap", "ba", "bbc", "cbs", "ccc", "cia", "cio",
    "cnn", "dc", "dna", "epa", "faa", "fbi", "fda", "fha", "gi", "ibm", "icbm", "id", "imf", "iq",
    "ira", "irs", "la", "ma", "nbc", "nra", "pm", "pta", "raf", "rca", "tv", "tva", "uk", "un",
    "upi", "us", "usa", "ussr", "wpa", "ymca",
];

pub fn read(pieces: &[Piece]) -> Option<Rewrite> {
    let run = run_of_letters(pieces);
    if run.len() < 2 || run.iter().all(|piece| piece.mark.is_none() && is_also_a_word(piece)) {
        return None;
    }
    let familiar = |run: &[Piece]| {
        FAMILIAR.contains(&run.iter().map(|piece| &piece.text[..1]).collect::<String>().as_str())
    };
    let [first, last] = [&run[0], &run[run.len() - 1]];
    let without_last = &run[..run.len() - usize::from(is_also_a_word(last))];
    let belongs = |edge: &Piece, neighbour: &Piece| {
        let initials = edge.mark.is_some() && neighbour.mark.is_some();
        !is_also_a_word(edge) || initials || (run.len() > 2 && edge.capital == neighbour.capital)
    };
    let letters = if familiar(run) {
        run
    } else if is_also_a_word(first) && (familiar(&run[1..]) || familiar(&without_last[1..])) {
        return None;
    } else if familiar(without_last) {
        without_last
    } else if !belongs(first, &run[1]) {
        return None;
    } else if belongs(last, &run[run.len() - 2]) {
        run
    } else {
        without_last
    };
    let text: String = letters.iter().map(|piece| piece.text.as_str()).collect();
    Some(Rewrite::new(letters.len(), if text == "ok" { "okay".into() } else { text }))
}

fn is_also_a_word(letter: &Piece) -> bool {
    letter.text == "a" || letter.text == "i"
}

fn run_of_letters(pieces: &[Piece]) -> &[Piece] {
    let mut length = 0;
    for piece in pieces.iter().take(LONGEST) {
        let letter = piece.text.strip_suffix("'s").unwrap_or(&piece.text);
        if !matches!(letter.as_bytes(), [b'a'..=b'z']) {
            break;
        }
        length += 1;
        if letter != piece.text || piece.mark.is_some_and(|mark| mark != '.') {
            break;
        }
    }
    &pieces[..length]
}
