//! Finding the text of a transcript that nobody said: a cover page, closing notes, a typist's address.
//!
//! The text is judged a sentence or a line at a time, by the sound alone. What is wrongly kept back costs
//! little, as the machine's words stand in for it and staff can release it.

use std::ops::Range;

use foldhash::HashSet;

use super::fit::Repeat;
use crate::asr::align::Place;
use crate::audio::{Label, Stretch};
use crate::text::folded;
use crate::text::sentences::TERMINATORS;
use crate::transcript::diff::hunks;
use crate::transcript::{Word, sentences, text_of};

/// Fewer words than this, in the midst of speech, may be an interjection or a heading.
const BLOCK: usize = 5;
/// A tape's announcement may say some of its cover page, so the ends reach this many found words inwards.
const ENDS: usize = 25;
/// So many words more than were heard, before the first that was found or after the last, stand alone.
const OVERHANG: usize = 3;
/// The share of letters that misheard text has in common with what was heard, where the recogniser had
/// no idea and where it was sure. Unrelated sentences share about 0.35.
const LIKENESS: Range<f32> = 0.4..0.55;
const MOST_LETTERS: usize = 600;
/// The least time that a word takes.
const WORD_MS: u32 = 300;
/// So many words in a row are not heard by chance.
const PHRASE: usize = 3;
/// A bracket that is not closed within so many words opens no note.
const LONGEST_NOTE: usize = 200;

/// A text, set against the sound of its recording.
pub struct Comparison<'a> {
    pub words: &'a [Word],
    /// Where each is among those `heard`.
    pub places: &'a [Place],
    /// The words that begin lines of the file, in order.
    pub line_starts: &'a [usize],
    pub heard: &'a [Word],
    pub labels: &'a [Stretch],
}

impl Comparison<'_> {
    /// For each word, whether it was not said.
    pub fn unsaid(&self) -> Vec<bool> {
        let (units, body) = (self.units(), self.body());
        let is_anchored = |unit: &Range<usize>| {
            let found = self.found(unit.clone()).count();
            found > 0 && (body.contains(&unit.start) || found >= self.lost(unit))
        };
        let plain: Vec<String> = self.heard.iter().map(|word| folded(&word.text)).collect();
        let phrases: HashSet<&[String]> = plain.windows(PHRASE).collect();
        let mut unsaid = vec![false; self.words.len()];
        for run in units.chunk_by(|a, b| is_anchored(a) == is_anchored(b)) {
            if !is_anchored(&run[0]) {
                let doubted = self.unexplained(run, &body).iter();
                let doubted = doubted.filter(|unit| !self.is_said_elsewhere(unit, &phrases));
                doubted.for_each(|unit| unsaid[unit.clone()].fill(true));
                // Beside such text, "[Otley]" is more of it.
                if unsaid[run[0].start..run[run.len() - 1].end].contains(&true) {
                    let notes = run.iter().filter(|unit| self.is_note(unit));
                    notes.for_each(|unit| unsaid[unit.clone()].fill(true));
                }
            }
        }
        // A recogniser that was stuck is flagged as such.
        Repeat::all_in(self.words).into_iter().for_each(|repeat| unsaid[repeat.words].fill(false));
        unsaid
    }

    /// What was heard for those of the `words` that were found.
    fn found(&self, words: Range<usize>) -> impl DoubleEndedIterator<Item = &Range<usize>> {
        self.places[words].iter().filter_map(|place| Some(&place.found()?.heard))
    }

    fn lost(&self, words: &Range<usize>) -> usize {
        self.places[words.clone()].iter().filter(|place| **place == Place::Lost).count()
    }

    /// The words that are not at either end.
    fn body(&self) -> Range<usize> {
        let found = || (0..self.words.len()).filter(|&at| self.places[at].found().is_some());
        found().nth(ENDS).unwrap_or(0)..found().nth_back(ENDS).unwrap_or(0)
    }

    /// The sound between the found words on either side of these.
    fn gap(&self, words: &Range<usize>) -> Range<usize> {
        let start = self.found(0..words.start).next_back().map_or(0, |heard| heard.end);
        let next = self.found(words.end..self.words.len()).next();
        start..next.map_or(self.heard.len(), |heard| heard.start).max(start)
    }

    /// The note in brackets that begins at a word.
    fn note_at(&self, start: usize) -> Option<Range<usize>> {
        let text = &self.words[start].text;
        let (_, close) =
            [('[', ']'), ('(', ')')].into_iter().find(|pair| text.starts_with(pair.0))?;
        let mut words = self.words[start..].iter().take(LONGEST_NOTE);
        let note = start..start + words.position(|word| word.text.contains(close))? + 1;
        self.found(note.clone()).next().is_none().then_some(note)
    }

    fn is_note(&self, unit: &Range<usize>) -> bool {
        self.note_at(unit.start).as_ref() == Some(unit)
    }

    /// Sentences and lines, and within them any long run that was not found. A note is never divided.
    fn units(&self) -> Vec<Range<usize>> {
        let (length, mut cuts) = (self.words.len(), vec![0]);
        for sentence in sentences(self.words) {
            cuts.push(cuts[cuts.len() - 1] + sentence.len());
        }
        let is_wrapped = |at: usize| self.words[at].text.starts_with(char::is_lowercase);
        let is_between_lost = |at: usize| self.found(at.saturating_sub(1)..at + 1).count() == 0;
        let lines = self.line_starts.iter().copied().filter(|&at| at < length);
        cuts.extend(lines.filter(|&at| !is_wrapped(at) || is_between_lost(at)));
        let mut start = 0;
        for run in self.places.chunk_by(|a, b| a.found().is_some() == b.found().is_some()) {
            let words = start..start + run.len();
            start = words.end;
            let least = if words.start == 0 || words.end == length { OVERHANG } else { BLOCK };
            if run[0].found().is_none() && run.len() >= least + self.gap(&words).len() {
                cuts.extend([words.start, words.end]);
            }
        }
        let mut is_in_note = vec![false; length + 1];
        for note in (0..length).filter_map(|at| self.note_at(at)) {
            is_in_note[note.start + 1..note.end].fill(true);
            let is_outside = |words| self.found(words).next().is_none();
            if is_outside(0..note.start) || is_outside(note.end..length) {
                cuts.extend([note.start, note.end]);
            }
        }
        cuts.retain(|&at| !is_in_note[at]);
        cuts.sort_unstable();
        cuts.dedup();
        cuts.array_windows().map(|&[start, end]| start..end).collect()
    }

    /// Those of a run of units, none of which was found, that nothing in the sound accounts for.
    fn unexplained<'u>(
        &self,
        mut units: &'u [Range<usize>],
        body: &Range<usize>,
    ) -> &'u [Range<usize>] {
        let span = |units: &[Range<usize>]| units[0].start..units[units.len() - 1].end;
        let whole = span(units);
        let (follows, leads) = (whole.start > 0, whole.end < self.words.len());
        let mut gap = self.gap(&whole);
        let misheard_as = |unit, nearest: &mut dyn Iterator<Item = usize>| match self
            .needs_no_sound(unit, follows && leads)
        {
            true => Some(0),
            false => self.misheard_as(unit, nearest),
        };
        // What was misheard lies next to what was heard rightly.
        while leads
            && let [rest @ .., last] = units
            && let Some(count) = misheard_as(last, &mut gap.clone().rev())
        {
            (units, gap.end) = (rest, gap.end - count);
        }
        while follows
            && let [first, rest @ ..] = units
            && let Some(count) = misheard_as(first, &mut gap.clone())
        {
            (units, gap.start) = (rest, gap.start + count);
        }
        if units.is_empty() || !(follows && leads) {
            return units;
        }
        let left = span(units);
        let last = &self.words[left.end - 1].text;
        let is_remark = last.ends_with(TERMINATORS) || last.ends_with(['-', '—']);
        let is_brief = left.len() < BLOCK && (is_remark || body.contains(&left.start));
        let has_room = self.lost(&left) > 0 && left.len() as u32 * WORD_MS <= self.unsure_ms(gap);
        if is_brief || has_room { &[] } else { units }
    }

    /// A short note such as "[Laughs]". Before or after the speech, one that has a name or a number in
    /// it may be a cover page.
    fn needs_no_sound(&self, unit: &Range<usize>, is_amid_speech: bool) -> bool {
        let words = &self.words[unit.clone()];
        let is_plain = !words
            .iter()
            .any(|word| word.text.contains(|c: char| c.is_numeric() || ":@".contains(c)))
            && !words[1..].iter().any(|word| word.text.contains(char::is_uppercase));
        unit.len() < BLOCK
            && (self.is_note(unit) || self.lost(unit) == 0)
            && (is_amid_speech || is_plain)
    }

    /// How many of the `nearest` heard words stand for the unit, if they sound like it.
    fn misheard_as(
        &self,
        unit: &Range<usize>,
        nearest: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let text = text_of(&self.words[unit.clone()]);
        let (written, mut wanted) = (letters(&text), letters(&text).len());
        let mut taken: Vec<usize> = (nearest.take_while(|&at| {
            let before = wanted;
            wanted = wanted.saturating_sub(letters(&self.heard[at].text).len());
            before > 0
        }))
        .collect();
        if taken.is_empty() || written.len() > MOST_LETTERS {
            return None;
        }
        taken.sort_unstable();
        let heard = &self.heard[taken[0]..][..taken.len()];
        let confidence = heard.iter().map(|word| word.confidence).sum::<f32>() / heard.len() as f32;
        let differences = hunks(&written, &letters(&text_of(heard)), |a, b| (a == b).into());
        let missing: usize = differences.iter().map(|hunk| hunk.old.len()).sum();
        let likeness = 1.0 - missing as f32 / written.len() as f32;
        (likeness >= LIKENESS.start + confidence * (LIKENESS.end - LIKENESS.start))
            .then_some(heard.len())
    }

    /// The speech in a gap that the recogniser skipped, or made only doubtful words of.
    fn unsure_ms(&self, gap: Range<usize>) -> u32 {
        let start = self.heard[..gap.start].last().map_or(0, |word| word.end_ms);
        let end = self.heard.get(gap.end).map_or(u32::MAX, |word| word.start_ms);
        let from = self.labels.partition_point(|stretch| stretch.end_ms <= start);
        let speech = (self.labels[from..].iter().take_while(|stretch| stretch.start_ms < end))
            .filter(|stretch| stretch.label == Label::Speech)
            .map(|stretch| stretch.end_ms.min(end).saturating_sub(stretch.start_ms.max(start)));
        let sure = self.heard[gap].iter().filter(|word| !word.is_doubtful());
        let sure = sure.map(|word| word.end_ms.saturating_sub(word.start_ms).max(WORD_MS));
        speech.sum::<u32>().saturating_sub(sure.sum())
    }

    /// An editor may have moved it.
    fn is_said_elsewhere(&self, unit: &Range<usize>, phrases: &HashSet<&[String]>) -> bool {
        let plain: Vec<_> = self.words[unit.clone()].iter().map(|w| folded(&w.text)).collect();
        let heard = plain.windows(PHRASE).filter(|phrase| phrases.contains(phrase)).count();
        plain.len() >= BLOCK && 3 * heard >= 2 * plain.windows(PHRASE).len()
    }
}

fn letters(text: &str) -> Vec<char> {
    folded(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::asr::align::align;
    use crate::transcript::spoken;

    const FIRST: &str = "We came to the valley in the autumn and father found work at the cotton mill. \
        The foreman paid every Friday, and mother counted the coins on the kitchen table.";
    const SECOND: &str = "My brother drove the delivery van until the bridge washed away. \
        After that nobody went to market, and we grew cabbages behind the chapel instead.";
    const COVER: &str = "MARY QUILLER\n14 Larch Row, Otley\nTelephone 555 0142";

    fn unsaid_with(text: &str, heard: &[Word], labels: &[Stretch]) -> String {
        let words = spoken(text, 0);
        let places = align(&text.split_whitespace().collect::<Vec<_>>(), heard);
        let starts = text.lines().scan(0, |count, line| {
            Some(std::mem::replace(count, *count + line.split_whitespace().count()))
        });
        let line_starts = &starts.collect::<Vec<_>>();
        let verdicts = Comparison { words: &words, places: &places, line_starts, heard, labels };
        let unsaid = words.iter().zip(verdicts.unsaid()).filter(|(_, is_unsaid)| *is_unsaid);
        unsaid.map(|(word, _)| &*word.text).collect::<Vec<_>>().join(" ")
    }

    fn unsaid(text: &str, heard: &str) -> String {
        unsaid_with(text, &spoken(heard, 0), &[])
    }

    #[test]
    fn a_block_is_found_wherever_it_stands_and_whatever_the_tape_has_there() {
        let (cover, chatter) =
            (COVER.replace('\n', " "), "Is this thing switched on yet? Right, off we go then.");
        for (text, heard) in [
            (format!("{COVER}\n{FIRST} {SECOND}"), format!("{FIRST} {SECOND}")),
            (format!("{cover} {FIRST} {SECOND}"), format!("{FIRST} {SECOND}")),
            (format!("{COVER}\n{FIRST} {SECOND}"), format!("{chatter} {FIRST} {SECOND}")),
            (format!("{FIRST}\n{COVER}\n{SECOND}"), format!("{FIRST} {chatter} {SECOND}")),
            (format!("{FIRST} {SECOND}\n{COVER}"), format!("{FIRST} {SECOND} {chatter}")),
        ] {
            assert_eq!(unsaid(&text, &heard), cover, "{text}");
        }
        let note = "[Her real name is Mary Quiller.]";
        assert_eq!(unsaid(&format!("{FIRST} {note} {SECOND}"), &format!("{FIRST} {SECOND}")), note);
    }

    #[test]
    fn an_announcement_bears_out_only_what_it_says() {
        let text = format!("Otley weavers project\n14 Larch Row\n{FIRST}");
        assert_eq!(unsaid(&text, &format!("Otley weavers project. {FIRST}")), "14 Larch Row");
    }

    #[test]
    fn misheard_moved_and_bracketed_text_is_no_cover_page() {
        let (typed, misheard) =
            ("Ieuan Prydderch farmed Cwmystwyth.", "Yayan pride itch farm come east with");
        let heard = format!("{misheard} {FIRST} {SECOND}");
        let text = format!("{COVER}\n{typed} {FIRST} {SECOND}");
        assert_eq!(unsaid(&text, &heard), COVER.replace('\n', " "));
        for text in [
            format!("[Laughs]\n{FIRST} Really? [Door closes] {SECOND}\n(Tape ends)"),
            format!("{SECOND} {FIRST}"),
        ] {
            assert_eq!(unsaid(&text, &format!("{FIRST} {SECOND}")), "", "{text}");
        }
    }

    #[test]
    fn a_sentence_that_the_recogniser_skipped_stays_if_there_was_speech_for_it() {
        let skipped = "Uncle Jack kept pigeons up in his loft.";
        let (text, heard) = (
            format!("{FIRST} {skipped} {SECOND}"),
            [spoken(FIRST, 0), spoken(SECOND, 16_000)].concat(),
        );
        let all = |label| [Stretch { label, start_ms: 0, end_ms: 30_000 }];
        assert_eq!(unsaid_with(&text, &heard, &all(Label::Speech)), "");
        assert_eq!(unsaid_with(&text, &heard, &all(Label::Silence)), skipped);
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn any_lines_around_the_speech_are_found_and_none_of_the_speech(
            before in "(Q[a-z]{4,8}( z[a-z]{4,8}){0,5}\\.?\n){0,4}",
            after in "(\nQ[a-z]{4,8}( z[a-z]{4,8}){0,5}\\.?){0,4}",
        ) {
            let around: Vec<_> = before.split_whitespace().chain(after.split_whitespace()).collect();
            prop_assert_eq!(unsaid(&format!("{before}{FIRST}{after}"), FIRST), around.join(" "));
        }
    }
}
