//! What holds in any language: no rules but for where a word ends.

use unicode_normalization::char::is_combining_mark;

use super::Rewrite;
use super::pieces::Piece;

/// Whether it is of a script that puts no spaces between words: Thai, Lao, Burmese, Khmer, kana or Han.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// "L'eau" is two tokens, and so is each letter of an unspaced script, with its marks.
pub fn read(pieces: &[Piece]) -> Rewrite {
    let (mut text, mut after_unspaced) = (String::new(), false);
    for letter in pieces[0].text.chars() {
        if !is_combining_mark(letter)
            && (std::mem::replace(&mut after_unspaced, is_unspaced(letter)) || after_unspaced)
        {
            text.push(' ');
        }
        text.push(if letter == '\'' { ' ' } else { letter });
    }
    Rewrite::new(1, text)
}
