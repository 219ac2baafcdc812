//! Turning typed, printed or scanned lines into paragraphs of running text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Lines that are longer than this were not broken to fit a page.
const MAX_PAGE_WIDTH: usize = 160;

/// The paragraphs of `raw`, each on one line, with a blank line between them.
pub fn paragraphs(raw: &str) -> String {
    let raw = raw.replace("\r\n", "\n");
    let lines: Vec<Cow<str>> = raw.split(['\n', '\r', '\x0c']).map(tidy).collect();
    let lines: Vec<&str> = lines.iter().map(AsRef::as_ref).collect();
    let width = wrapping_width(&lines);
    let mut text = String::with_capacity(raw.len() + lines.len());
    let mut before = "";
    for line in lines {
        if !line.is_empty() && !text.is_empty() {
            text += if runs_on(before, line, width) { " " } else { "\n\n" };
        }
        text += line;
        before = line;
    }
    text
}

/// `raw` on one line, with single spaces, and without ligatures or invisible characters.
pub fn line(raw: &str) -> String {
    tidy(raw).into()
}

fn tidy(raw: &str) -> Cow<'_, str> {
    let raw = raw.trim();
    if raw.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !raw.contains("  ") {
        return raw.into();
    }
    let mut line = String::with_capacity(raw.len());
    for c in raw.chars() {
        match c {
            '!'..='~' => line.push(c),
            'ﬀ'..='ﬆ' | 'ſ' => line.extend(c.nfkc()),
            '‐' | '‑' => line.push('-'),
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => {}
            _ if !c.is_whitespace() && !c.is_control() => line.push(c),
            _ if line.is_empty() || line.ends_with(' ') => {}
            _ => line.push(' '),
        }
    }
    line.truncate(line.trim_end().len());
    if unicode_normalization::is_nfc(&line) { line.into() } else { line.nfc().collect() }
}

/// The width to which the lines were broken, or `None` if each is a paragraph or an utterance.
fn wrapping_width(lines: &[&str]) -> Option<usize> {
    let breaks = || lines.windows(2).filter(|pair| !pair[0].is_empty() && !pair[1].is_empty());
    let mut lengths: Vec<usize> = breaks().map(|pair| pair[0].chars().count()).collect();
    lengths.sort_unstable();
    let width = *lengths.get(lengths.len() * 9 / 10)?;
    let full = lengths.iter().filter(|&&length| is_full(length, width)).count();
    let in_sentences = breaks().filter(|pair| pair[1].starts_with(char::is_lowercase)).count();
    (width <= MAX_PAGE_WIDTH && full * 2 >= lengths.len() && in_sentences * 5 >= lengths.len())
        .then_some(width)
}

fn is_full(length: usize, width: usize) -> bool {
    length * 4 >= width * 3
}

fn runs_on(before: &str, line: &str, width: Option<usize>) -> bool {
    let Some(width) = width.filter(|_| !before.is_empty()) else { return false };
    line.starts_with(char::is_lowercase) || is_full(before.chars().count(), width)
}
