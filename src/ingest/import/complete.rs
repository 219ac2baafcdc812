//! Making a transcript say what its recording does: without the text that was not said, and with the
//! machine's words for the speech that it leaves out.

use std::sync::Arc;

use foldhash::HashSet;

use super::fit::{Unsaid, gaps, is_mostly_heard};
use super::timing::Timed;
use super::unsaid::Comparison;
use crate::asr::align::guess_times;
use crate::audio::Stretch;
use crate::formats::segments::Script;
use crate::transcript::{Word, text_of};

impl Timed {
    /// `labels` say where the sound is speech. A text that was forced in although the recogniser could
    /// not follow it stays as it is.
    pub fn complete(&mut self, script: &Script, heard: &[Word], labels: &[Stretch]) {
        if !is_mostly_heard(&self.places) {
            return self.fit.keep_back(Vec::new());
        }
        let (words, places, line_starts) =
            (&self.transcript.words, &self.places, &line_starts(script));
        let comparison = Comparison { words, places, line_starts, heard, labels };
        let unsaid = comparison.unsaid();
        let (sources, mut words): (Vec<_>, Vec<_>) =
            comparison.completed(&unsaid, |_| true).into_iter().unzip();
        if words.iter().any(|word| word.filled) {
            let cue = |(word, at): (&Word, usize)| self.cues[at].clone().filter(|_| !word.filled);
            let cues: Vec<_> = words.iter().zip(sources).map(cue).collect();
            guess_times(&mut words, &cues, self.transcript.duration_ms);
            self.transcript.origin.system += ", with the machine's words in its gaps";
        }
        self.fit.keep_back(comparison.blocks(&unsaid));
        self.fit.relist(&words);
        self.transcript.words = words;
    }
}

fn line_starts(script: &Script) -> Vec<usize> {
    let lines = script.segments.iter().map(|line| Script::of_segments(vec![line.clone()]));
    let start = |count: &mut usize, line: Script| {
        Some(std::mem::replace(count, *count + line.words().0.len()))
    };
    lines.scan(0, start).collect()
}

impl Comparison<'_> {
    /// The words that were said, and those of the machine's that `may_fill` the gaps. Each comes with the
    /// number of the word of the text that it is, or stands beside.
    pub fn completed(
        &self,
        unsaid: &[bool],
        may_fill: impl Fn(&Word) -> bool,
    ) -> Vec<(usize, Word)> {
        let kept: Vec<usize> = (0..unsaid.len()).filter(|&at| !unsaid[at]).collect();
        let speakers = self.speakers(unsaid);
        let said = |&at: &usize| Word { speaker: speakers[at].clone(), ..self.words[at].clone() };
        let words: Vec<Word> = kept.iter().map(said).collect();
        let places: Vec<_> = kept.iter().map(|&at| self.places[at].clone()).collect();
        let mut gaps = gaps(&words, &places, self.heard.len()).into_iter().peekable();
        let (mut typed, mut all) = (kept.iter().copied().zip(words), Vec::new());
        for number in 0..=kept.len() {
            if let Some((_, gap)) = gaps.next_if(|(before, _)| *before == number) {
                let beside = kept.get(number.saturating_sub(1)).copied().unwrap_or(0);
                // The machine's numbers for the voices mean nothing beside the typist's names.
                let filled = |word: &Word| Word { filled: true, speaker: None, ..word.clone() };
                let heard = self.heard[gap].iter().filter(|word| may_fill(word));
                all.extend(heard.map(|word| (beside, filled(word))));
            }
            all.extend(typed.next());
        }
        all
    }

    /// A cover page's "Mary Quiller: narrator" reads as a speaker's label, which would go on into the speech.
    fn speakers(&self, unsaid: &[bool]) -> Vec<Option<Arc<str>>> {
        let (mut start, mut speak) = (0, HashSet::default());
        for turn in self.words.chunk_by(|a, b| a.speaker == b.speaker) {
            let next_line = self.line_starts.partition_point(|&line| line <= start);
            let end = self.line_starts.get(next_line).copied().unwrap_or(start + 1);
            if unsaid[start..end.min(start + turn.len())].contains(&false) {
                speak.insert(&turn[0].speaker);
            }
            start += turn.len();
        }
        let own = |word: &Word| word.speaker.clone().filter(|_| speak.contains(&word.speaker));
        self.words.iter().map(own).collect()
    }

    /// The `unsaid` text as it was written, labels and all.
    pub fn blocks(&self, unsaid: &[bool]) -> Vec<Unsaid> {
        let (mut blocks, mut start) = (Vec::new(), 0);
        for run in unsaid.chunk_by(|a, b| a == b) {
            let (before, words) = (self.words[..start].last(), &self.words[start..][..run.len()]);
            start += run.len();
            let labelled = |turn: &[Word]| match &turn[0].speaker {
                Some(label) => format!("{label}: {}", text_of(turn)),
                None => text_of(turn),
            };
            let turns = words.chunk_by(|a, b| a.speaker == b.speaker).map(labelled);
            blocks.extend(run[0].then(|| Unsaid {
                start_ms: before.map_or(0, |word| word.end_ms),
                text: turns.collect::<Vec<_>>().join(" "),
                released: false,
            }));
        }
        blocks
    }
}
