//! How well a transcript fits a recording, and what staff should look at.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::asr::align::Place;
use crate::formats::passed_over::PassedOver;
use crate::formats::segments::Chapter;
use crate::text::sentences::ends_sentence;
use crate::text::{counted, folded};
use crate::transcript::{Word, clock, from_seconds, in_seconds, seconds, span_ms, text_of};

/// The least of a transcript that must be heard, and of what was heard that must be in it, in percent.
const LEAST_FOUND: usize = 40;
const LEAST_COVERED: usize = 30;
/// A stretch of this many words that one side lacks is flagged. If it is the text's, and is also a
/// fifth of it, that is likely to be another tape.
const LONG: usize = 100;
/// Shorter stretches are not listed.
const LISTED_UNPLACED: usize = 4;
/// The fewest words that count as left out, between sentences and within one, where typists drop false starts.
const LEFT_OUT_BETWEEN: usize = 4;
const LEFT_OUT_WITHIN: usize = 12;
const QUOTED_WORDS: usize = 30;
/// A recogniser that is stuck says one line at least this often. People who repeat themselves do not.
const REPEATS: usize = 8;
const FEWEST_REPEATED_WORDS: usize = 20;
const LONGEST_LINE: usize = 60;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Timing {
    /// The file's own times were kept.
    #[default]
    Own,
    Aligned,
    /// It had times, but not this recording's.
    Realigned,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Fit {
    /// Without notes in brackets and the like.
    pub words: usize,
    pub placed: usize,
    pub timing: Timing,
    /// Text whose times are guesses.
    pub unplaced: Vec<Stretch>,
    /// Speech that the text lacks, in the recogniser's words, which an import puts in.
    pub left_out: Vec<Stretch>,
    /// Text that an import keeps for staff. None until that has been looked for.
    #[serde(default)]
    pub unsaid: Option<Vec<Unsaid>>,
    /// Reasons for someone to look it over.
    pub flags: Vec<String>,
    #[serde(default)]
    pub passed_over: PassedOver,
    pub header: Vec<(String, String)>,
    pub chapters: Vec<Chapter>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stretch {
    /// In seconds.
    pub start: f64,
    pub end: f64,
    pub words: usize,
    /// How it begins.
    pub text: String,
}

/// Text that nobody said, such as a cover page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unsaid {
    /// Where it stood.
    #[serde(rename = "start", serialize_with = "in_seconds", deserialize_with = "from_seconds")]
    pub start_ms: u32,
    pub text: String,
    /// Staff have put it back into the transcript.
    pub released: bool,
}

impl Stretch {
    fn of(words: &[Word]) -> Self {
        let (span, quoted) = (span_ms(words), words.len().min(QUOTED_WORDS));
        let text = text_of(&words[..quoted]) + if quoted < words.len() { " …" } else { "" };
        Self { start: seconds(span.start), end: seconds(span.end), words: words.len(), text }
    }

    /// The runs of at least `least` words that are `marked`.
    fn runs(words: &[Word], marked: fn(&Word) -> bool, least: usize) -> Vec<Self> {
        let runs = words.chunk_by(|a, b| marked(a) == marked(b));
        runs.filter(|run| marked(&run[0]) && run.len() >= least).map(Self::of).collect()
    }

    pub fn clock(&self) -> String {
        clock((self.start * 1000.0) as u32)
    }
}

impl Fit {
    /// `places` are where the `words` are among those `heard`.
    pub(super) fn new(
        words: &[Word],
        places: &[Place],
        heard: &[Word],
        repeats: &[Repeat],
    ) -> Self {
        let spoken = || words.iter().zip(places).filter(|(_, place)| **place != Place::Aside);
        let left_out = gaps(words, places, heard.len()).into_iter();
        let mut fit = Self {
            words: spoken().count(),
            placed: spoken().filter(|(word, _)| !word.unplaced).count(),
            unplaced: Stretch::runs(words, |word| word.unplaced, LISTED_UNPLACED),
            left_out: left_out.map(|(_, gap)| Stretch::of(&heard[gap])).collect(),
            flags: repeats.iter().map(|repeat| repeat.describe(words)).collect(),
            ..Self::default()
        };
        for (stretches, fault) in [
            (&fit.unplaced, "of the text were not found in the recording"),
            (
                &fit.left_out,
                "of the recording are not in the text; seal them if they were left out on purpose",
            ),
        ] {
            let long = stretches.iter().filter(|stretch| stretch.words >= LONG);
            fit.flags.extend(long.map(|s| format!("at {}, {} words {fault}", s.clock(), s.words)));
        }
        fit
    }

    /// Lists what stands in the transcript once it has been completed.
    pub fn relist(&mut self, words: &[Word]) {
        self.unplaced = Stretch::runs(words, |word| word.unplaced, LISTED_UNPLACED);
        self.left_out = Stretch::runs(words, |word| word.filled, 1);
        // A typist who leaves a passage out on purpose often says so.
        let is_note = |word: &Word| word.unplaced && word.text.contains(['[', ']', '(', ')']);
        for [a, b] in words.array_windows() {
            if is_note(a) && b.filled || a.filled && is_note(b) {
                let flag = format!(
                    "at {}, the text has a note in place of speech; seal that if it was left out on purpose",
                    b.clock()
                );
                self.flags.extend(Some(flag).filter(|flag| !self.flags.contains(flag)));
            }
        }
    }

    pub fn keep_back(&mut self, unsaid: Vec<Unsaid>) {
        let count = unsaid.iter().flat_map(|block| block.text.split_whitespace()).count();
        if count > 0 {
            let words = counted(count, "word");
            self.flags
                .push(format!("text that was not said ({words}) is kept for staff until released"));
        }
        self.unsaid = Some(unsaid);
    }

    /// The text that only staff get, with the number of each block.
    pub fn kept_back(&self) -> Vec<(usize, &Unsaid)> {
        (1..).zip(self.unsaid.iter().flatten()).filter(|(_, block)| !block.released).collect()
    }

    pub fn summary(&self) -> String {
        let Self { words, placed, .. } = self;
        let how = match self.timing {
            Timing::Own => "by the file's own times",
            Timing::Aligned => "by alignment",
            Timing::Realigned => "by alignment, as the file's own times are not this recording's",
        };
        format!("{placed} of {words} words placed ({}%) {how}", percent(*placed, *words))
    }
}

fn percent(part: usize, whole: usize) -> usize {
    100 * part / whole.max(1)
}

/// The speech that the text leaves out: the number of the word before which it belongs, and which of the
/// words heard it is. Each lost word is taken to account for one that was heard.
pub(super) fn gaps(words: &[Word], places: &[Place], heard: usize) -> Vec<(usize, Range<usize>)> {
    let found =
        places.iter().enumerate().filter_map(|(at, p)| Some((at, p.found()?.heard.clone())));
    let lost = |words: Range<usize>| places[words].iter().filter(|p| **p == Place::Lost).count();
    let is_break =
        |at: &usize| *at == 0 || *at == words.len() || ends_sentence(&words[at - 1].text);
    let mut from = (0, 0);
    let gap = |(at, heard): (usize, Range<usize>)| {
        let (first, start) = std::mem::replace(&mut from, (at + 1, heard.end));
        let between = (first..=at).find(is_break);
        let before = between.unwrap_or(at);
        let gap = start + lost(first..before)..heard.start.saturating_sub(lost(before..at));
        let least = if between.is_some() { LEFT_OUT_BETWEEN } else { LEFT_OUT_WITHIN };
        (gap.len() >= least).then_some((before, gap))
    };
    found.chain([(places.len(), heard..heard)]).filter_map(gap).collect()
}

/// Whether the recogniser followed the text well enough to say what of it is not there.
pub(super) fn is_mostly_heard(places: &[Place]) -> bool {
    let spoken = places.iter().filter(|place| **place != Place::Aside).count();
    percent(places.iter().filter_map(Place::found).count(), spoken) >= LEAST_FOUND
}

/// Why the text is not a transcript of what was heard, if it is not. Repeated lines are not held
/// against it.
pub(super) fn misfit(places: &[Place], heard: usize, repeats: &[Repeat]) -> Option<String> {
    let mut counted: Vec<bool> = places.iter().map(|place| *place != Place::Aside).collect();
    repeats.iter().for_each(|r| counted[r.words.start + r.line..r.words.end].fill(false));
    let found: Vec<bool> = (places.iter().zip(counted).filter(|(_, counted)| *counted))
        .map(|(place, _)| place.found().is_some())
        .collect();
    let mut answered = vec![false; heard];
    places.iter().filter_map(Place::found).for_each(|word| answered[word.heard.clone()].fill(true));
    let share = |all: &[bool]| percent(all.iter().filter(|is| **is).count(), all.len());
    let longest_lost = found.split(|found| *found).map(<[bool]>::len).max().unwrap_or(0);
    let (found_share, covered) = (share(&found), share(&answered));
    let stuck = repeats
        .first()
        .map(|repeat| format!(", and one line is repeated {} times", repeat.times()));
    let stuck = stuck.unwrap_or_default();
    if found_share < LEAST_FOUND {
        Some(format!("only {found_share}% of its words are heard in the recording{stuck}"))
    } else if covered < LEAST_COVERED {
        Some(format!("it has only {covered}% of what is said in the recording{stuck}"))
    } else {
        (longest_lost >= LONG.max(found.len() / 5)).then(|| {
            format!(
                "{longest_lost} words in a row are not in the recording, and may be another tape's"
            )
        })
    }
}

/// One line, again and again.
pub(super) struct Repeat {
    pub words: Range<usize>,
    /// Its length in words.
    line: usize,
}

impl Repeat {
    pub fn all_in(words: &[Word]) -> Vec<Self> {
        let plain: Vec<String> = words.iter().map(|word| folded(&word.text)).collect();
        let (mut repeats, mut at) = (Vec::new(), 0);
        while at < plain.len() {
            let repeat = (1..=LONGEST_LINE).find_map(|line| {
                let again = plain[at..].iter().zip(plain.get(at + line..)?);
                let length = line + again.take_while(|(a, b)| a == b).count();
                (length >= FEWEST_REPEATED_WORDS.max(line * REPEATS))
                    .then_some(Self { words: at..at + length, line })
            });
            at = repeat.as_ref().map_or(at + 1, |repeat| repeat.words.end);
            repeats.extend(repeat);
        }
        repeats
    }

    fn times(&self) -> usize {
        self.words.len() / self.line
    }

    fn describe(&self, words: &[Word]) -> String {
        let line = Stretch::of(&words[self.words.start..][..self.line]);
        let times = self.times();
        format!("at {}, the line \"{}\" is repeated {times} times", line.clock(), line.text)
    }
}
