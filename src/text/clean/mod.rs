//! Turning typed, printed or scanned lines into paragraphs of running text.

mod furniture;
mod hyphens;
mod noise;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use crate::text::sentences::is_terminated;
use hyphens::{Hyphens, SOFT_HYPHEN};

pub const PAGE_BREAK: char = '\x0c';
/// How many characters a column of print or typing may hold.
const COLUMN_WIDTHS: RangeInclusive<usize> = 20..=160;
/// The characters in lines that break off, below which they may be short remarks.
const MIN_EVIDENCE: usize = 50;
/// Lines that are cleaned together: thousands of pages, and a bound on memory.
const LINES_AT_ONCE: usize = 200_000;

/// A line that is not blank.
struct Line<'a> {
    text: Cow<'a, str>,
    before: Gap,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Blank,
    Page,
}

/// The paragraphs of `raw`, each on one line, with a blank line between them. Broken words are
/// whole again, and running heads, page numbers and lines of scanning noise are gone.
pub fn paragraphs(raw: &str) -> String {
    paragraphs_noting(raw, |_| ())
}

/// The same, telling `gone` of each line that it leaves out.
pub fn paragraphs_noting(raw: &str, mut gone: impl FnMut(&str)) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut rest = lines(raw).peekable();
    while rest.peek().is_some() {
        let mut lines: Vec<Line> = rest.by_ref().take(LINES_AT_ONCE).collect();
        let noise = lines.iter().map(|line| noise::is_noise(&line.text)).collect();
        remove(&mut lines, noise, Gap::None, &mut gone);
        let furniture = furniture::find(&lines);
        remove(&mut lines, furniture, Gap::Page, &mut gone);
        join(&lines, &mut text);
    }
    text
}

/// `raw` on one line, with single spaces, and without ligatures or invisible characters.
pub fn line(raw: &str) -> String {
    tidy(raw).trim_end_matches(SOFT_HYPHEN).into()
}

fn lines(raw: &str) -> impl Iterator<Item = Line<'_>> {
    let mut gap = Gap::Page;
    let pages = raw.split(PAGE_BREAK).flat_map(|page| {
        let lines = page.lines().flat_map(|line| line.split('\r'));
        lines.map(|line| Some(tidy(line))).chain([None])
    });
    pages.filter_map(move |line| match line {
        Some(text) if !text.is_empty() => {
            Some(Line { text, before: std::mem::replace(&mut gap, Gap::None) })
        }
        _ => {
            gap = gap.max(if line.is_some() { Gap::Blank } else { Gap::Page });
            None
        }
    })
}

fn tidy(raw: &str) -> Cow<'_, str> {
    let raw = raw.trim();
    // Without an early exit, the compiler checks many bytes at once.
    let plain = raw.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if plain && !raw.contains("  ") {
        return raw.into();
    }
    let mut line = String::with_capacity(raw.len());
    for c in raw.chars() {
        match c {
            '!'..='~' => line.push(c),
            'ﬀ'..='ﬆ' | 'ſ' => line.extend(c.nfkc()),
            '‐' | '‑' => line.push('-'),
            SOFT_HYPHEN | '\u{200b}' | '\u{2060}' | '\u{feff}' => {}
            _ if !c.is_whitespace() && !c.is_control() => line.push(c),
            _ if line.is_empty() || line.ends_with(' ') => {}
            _ => line.push(' '),
        }
    }
    // Some OCR programs write a hyphen that only breaks a word as "¬".
    line.truncate(line.trim_end_matches([' ', '¬']).len());
    if raw.ends_with([SOFT_HYPHEN, '¬']) && line.ends_with(char::is_alphabetic) {
        line.push(SOFT_HYPHEN);
    }
    if unicode_normalization::is_nfc(&line) { line.into() } else { line.nfc().collect() }
}

/// Removes the `unwanted` lines. Each leaves a gap of at least `leaves`.
fn remove(lines: &mut Vec<Line>, unwanted: Vec<bool>, leaves: Gap, gone: &mut impl FnMut(&str)) {
    let (mut unwanted, mut gap) = (unwanted.into_iter(), Gap::None);
    lines.retain_mut(|line| {
        line.before = line.before.max(gap);
        let goes = unwanted.next() == Some(true);
        gap = if goes { line.before.max(leaves) } else { Gap::None };
        if goes {
            gone(&line.text);
        }
        !goes
    });
}

fn join(lines: &[Line], text: &mut String) {
    let (width, hyphens) = (wrapping_width(lines), Hyphens::of(lines));
    let mut previous = "";
    for line in lines {
        let full = width.is_some_and(|width| is_full(previous, width));
        let runs_on = match line.before {
            Gap::None => full || width.is_some() && continues(previous, &line.text),
            Gap::Blank => full && continues(previous, &line.text),
            Gap::Page => full && !is_terminated(previous) || continues(previous, &line.text),
        };
        if hyphens::ends_broken(previous) && (runs_on || line.text.starts_with(char::is_lowercase))
        {
            hyphens.mend(text, &line.text);
        } else if !text.is_empty() {
            text.truncate(text.trim_end_matches(SOFT_HYPHEN).len());
            *text += if runs_on { " " } else { "\n\n" };
        }
        hyphens.push_line(text, &line.text);
        previous = &line.text;
    }
    text.truncate(text.trim_end_matches(SOFT_HYPHEN).len());
}

/// The width to which the lines were broken, or `None` if each is a paragraph or an utterance.
fn wrapping_width(lines: &[Line]) -> Option<usize> {
    let continued = lines.windows(2).filter(|pair| continues(&pair[0].text, &pair[1].text));
    let mut broken: Vec<&str> = continued.map(|pair| pair[0].text.as_ref()).collect();
    broken.sort_by_cached_key(|line| line.chars().count());
    let width = broken.get(broken.len() * 3 / 4)?.chars().count();
    let full = broken.iter().filter(|line| is_full(line, width)).count();
    let breaks = lines.iter().filter(|line| line.before == Gap::None).count();
    let overlong = lines.iter().filter(|line| line.text.chars().count() > width * 3 / 2).count();
    // Text with no capitals at all was prepared for a machine, a sentence to a line.
    let has_capitals = lines.iter().any(|line| line.text.contains(char::is_uppercase));
    let wrapped = COLUMN_WIDTHS.contains(&width)
        && full * 3 >= broken.len() * 2
        && broken.len() * width >= MIN_EVIDENCE
        && broken.len() * 6 >= breaks
        && overlong * 5 <= lines.len();
    (wrapped && has_capitals).then_some(width)
}

fn is_full(line: &str, width: usize) -> bool {
    line.chars().count() * 4 >= width * 3
}

/// Whether a sentence plainly goes on from `line` to `next`.
fn continues(line: &str, next: &str) -> bool {
    let in_capitals = |line: &str| !line.contains(char::is_lowercase);
    let teletyped = || line.len() >= 40 && in_capitals(line) && in_capitals(next);
    !line.is_empty()
        && !is_terminated(line)
        && (next.starts_with(char::is_lowercase) || hyphens::ends_broken(line) || teletyped())
}
