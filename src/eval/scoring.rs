//! Scoring one recording: align each unit, then count words and terms.

use std::ops::Range;

use anyhow::{Result, ensure};
use foldhash::HashMap;

use super::Counts;
use super::placing::{self, Unit};
use super::tokens::{Numbered, Rules, Token, tokenise};
use crate::formats::segments::Script;
use crate::text::Language;
use crate::text::align::{Step, align, align_lattices};

/// Within a recording, the bootstrap draws stretches of this many words of the reference.
const STRETCH: usize = 25;
/// In a reference that has times only for its words, such a pause ends a segment.
const PAUSE_MS: u32 = 1_000;

/// A token of either side, or one of each.
pub struct Column {
    pub said: Option<Token>,
    pub heard: Option<Token>,
    pub right: bool,
    /// The said token is one of the terms that its segment lost.
    pub lost: bool,
    pub invented: bool,
    stretch: usize,
}

pub struct Scored<'a> {
    pub reference: Numbered<'a>,
    pub hypothesis: Numbered<'a>,
    pub columns: Vec<Column>,
    /// Terms were counted in each segment, and not over the whole recording.
    pub by_segment: bool,
}

/// Scores two texts as one segment, after normalising both.
pub fn score(reference: &str, hypothesis: &str) -> Counts {
    let [reference, hypothesis] = [reference, hypothesis].map(Script::of_text);
    let rules = Rules::default().settled(None, &reference);
    let scored = Scored::new(Numbered::new(&reference), Numbered::new(&hypothesis), false, rules);
    scored.stretches().iter().sum()
}

/// All are scored alike, so that they can be compared: by segment only if all have times.
pub fn score_all<'a>(
    reference: &'a Script,
    hypotheses: &'a [Script],
    rules: Rules,
) -> Result<Vec<Scored<'a>>> {
    let hypotheses: Vec<_> = hypotheses.iter().map(Numbered::new).collect();
    let said = Numbered::new(reference);
    let has_times = said.is_timed() && said.end_ms().is_some();
    let timed = has_times && hypotheses.iter().all(Numbered::is_timed);
    ensure!(
        timed || !reference.segments.iter().any(|segment| segment.unscored),
        "its reference has IGNORE_TIME_SEGMENT_IN_SCORING, which needs a hypothesis with times"
    );
    Ok(hypotheses
        .into_iter()
        .map(|heard| Scored::new(Numbered::new(reference), heard, timed, rules))
        .collect())
}

impl<'a> Scored<'a> {
    fn new(reference: Numbered<'a>, hypothesis: Numbered<'a>, timed: bool, rules: Rules) -> Self {
        let only_words_timed =
            timed && reference.segments.iter().all(|said| said.0.span_ms.is_none());
        let (mut columns, languages) = (Vec::new(), reference.languages(rules));
        for unit in placing::units(&reference, &hypothesis, timed) {
            let mut aligned = columns_of(&unit, &reference, &hypothesis, rules, &languages);
            let mut last_end = u32::MAX;
            let mut after_pause = |column: &Column| {
                let words = column.said.as_ref().filter(|_| only_words_timed)?.words.clone();
                let Range { start, end } = reference.spans_ms[words.start].clone()?;
                Some(start.saturating_sub(std::mem::replace(&mut last_end, end)) >= PAUSE_MS)
            };
            let breaks: Vec<usize> =
                (0..aligned.len()).filter(|&at| after_pause(&aligned[at]) == Some(true)).collect();
            let mut from = 0;
            for to in breaks.into_iter().chain([aligned.len()]) {
                mark_terms(&mut aligned[from..to]);
                from = to;
            }
            columns.append(&mut aligned);
        }
        Self { reference, hypothesis, columns, by_segment: timed }
    }

    /// The counts of each stretch of the reference. Every hypothesis has the same stretches.
    pub fn stretches(&self) -> Vec<Counts> {
        let mut stretches = vec![Counts::default(); (self.reference.words.len() / STRETCH).max(1)];
        let last = stretches.len() - 1;
        for column in &self.columns {
            let wrong = |said, heard| {
                usize::from(
                    !column.right
                        && (column.said.is_some(), column.heard.is_some()) == (said, heard),
                )
            };
            // An optional word that was left out is a right word, but not a term that was found.
            let needed = column.said.as_ref().filter(|_| column.heard.is_some() || !column.right);
            stretches[column.stretch.min(last)] += Counts {
                words: column.said.is_some().into(),
                substitutions: wrong(true, true),
                deletions: wrong(true, false),
                insertions: wrong(false, true),
                terms: needed.and_then(Token::term).is_some().into(),
                lost_terms: column.lost.into(),
                invented_terms: column.invented.into(),
            };
        }
        stretches
    }
}

/// Both tokens of a column take the language that the reference has there, of its words' `languages`.
fn columns_of(
    unit: &Unit,
    reference: &Numbered,
    hypothesis: &Numbered,
    rules: Rules,
    languages: &[Language],
) -> Vec<Column> {
    let (said, rows) = tokenise(reference, &unit.said, rules);
    let (heard, columns) = tokenise(hypothesis, &unit.heard, rules);
    let steps = if rows.is_line() && columns.is_line() && !rules.fragments {
        let [said, heard] = [&said, &heard]
            .map(|tokens| tokens.iter().map(|token| &token.text).collect::<Vec<_>>());
        align(&said, &heard)
    } else {
        align_lattices(&rows, &columns, |r, h| rules.same(&said[r].text, &heard[h].text))
    };
    let [mut said, mut heard] =
        [said, heard].map(|tokens| tokens.into_iter().map(Some).collect::<Vec<_>>());
    let mut word = unit.first_word;
    let column = |step: Step| {
        let mut said = step.reference().and_then(|at| said[at].take());
        let mut heard = step.hypothesis().and_then(|at| heard[at].take());
        word = said.as_ref().map_or(word, |token| token.words.start);
        for token in said.iter_mut().chain(&mut heard) {
            token.language = languages.get(word).copied().unwrap_or(token.language);
        }
        let right = match (&said, &heard) {
            (Some(alone), None) | (None, Some(alone)) => alone.optional,
            _ => matches!(step, Step::Same(..)),
        };
        Column { said, heard, right, lost: false, invented: false, stretch: word / STRETCH }
    };
    steps.into_iter().map(column).collect()
}

/// Marks |R(t) - H(t)| of the wrong tokens of each term t. Right ones add as much to both.
fn mark_terms(columns: &mut [Column]) {
    let terms = |column: &Column| [&column.said, &column.heard].map(|token| token.as_ref()?.term());
    let mut surplus = HashMap::<String, isize>::default();
    for column in columns.iter().filter(|column| !column.right) {
        for (term, sign) in terms(column).into_iter().zip([1, -1]) {
            term.into_iter().for_each(|term| *surplus.entry(term).or_default() += sign);
        }
    }
    for column in columns.iter_mut().filter(|column| !column.right) {
        let mut spend = |term: Option<String>, sign: isize| {
            let left = term.and_then(|term| surplus.get_mut(&term));
            left.filter(|left| left.signum() == sign).map(|left| *left -= sign).is_some()
        };
        let [said, heard] = terms(column);
        (column.lost, column.invented) = (spend(said, 1), spend(heard, -1));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::segments::read;
    use crate::text::normalise::normalised;

    /// Words, substitutions, deletions, insertions, terms, lost and invented.
    fn counted(reference: (&str, &str), hypothesis: (&str, &str)) -> [usize; 7] {
        let [said, heard] = [reference, hypothesis]
            .map(|(name, text)| read(name.as_ref(), text.as_bytes()).unwrap());
        let c: Counts =
            score_all(&said[0], &heard, Rules::default()).unwrap()[0].stretches().iter().sum();
        [
            c.words,
            c.substitutions,
            c.deletions,
            c.insertions,
            c.terms,
            c.lost_terms,
            c.invented_terms,
        ]
    }

    #[test]
    fn a_term_in_the_wrong_segment_is_lost_and_invented() {
        let stm = ("r.stm", "t 1 s 0 2 wheat prices\nt 1 s 5 7 corn prices");
        let ctm = ("h.ctm", "t 1 0 1 corn\nt 1 1 1 prices\nt 1 3 1 wheat\nt 1 8 1 prices");
        assert_eq!(counted(stm, ctm), [4, 2, 0, 0, 4, 2, 2]);
        assert_eq!(counted(stm, ("h.txt", "corn prices wheat prices")), [4, 2, 0, 0, 4, 0, 0]);
        let srt = ("h.srt", "1\n00:00:00,000 --> 00:00:04,000\nwheat prices corn prices");
        assert_eq!(counted(stm, srt), [4, 0, 0, 0, 4, 0, 0]);
        let words = ("r.ctm", "t A 0 1 wheat\nt B 5 1 corn\nt A 1 1 prices\nt B 6 1 prices");
        assert_eq!(counted(words, ctm), [4, 2, 0, 0, 4, 2, 2]);
    }

    #[test]
    fn captions_that_overlap_equal_themselves() {
        let cues =
            "WEBVTT\n\n00:00.000 --> 00:09.000\nwheat prices fell\n\n00:01.000 --> 00:02.000\nyes";
        assert_eq!(counted(("r.vtt", cues), ("h.vtt", cues)), [4, 0, 0, 0, 4, 0, 0]);
    }

    #[test]
    fn markup_and_remarks_are_honoured() {
        let said = ("r.trn", "{ twenty one / @ } (big) { ships / boats } sank (t_1)");
        assert_eq!(counted(said, ("h.txt", "21 boats sank")), [4, 0, 0, 0, 3, 0, 0]);
        assert_eq!(counted(said, ("h.txt", "big ships")), [3, 0, 1, 0, 3, 1, 0]);
        let stm = ("r.stm", "t 1 s 0 2 IGNORE_TIME_SEGMENT_IN_SCORING\nt 1 s 2 4 war");
        assert_eq!(counted(stm, ("h.ctm", "t 1 0 1 music\nt 1 2 1 war")), [1, 0, 0, 0, 1, 0, 0]);
        assert_eq!(score("war [door slams] ended. (Applause.)", "war ended").wer(), Some(0.0));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn term_errors_are_the_sum_of_the_differences_in_each_terms_count(
            said in "((the|farm|farms|war|corn|two) ){0,60}", heard in "((of|farmed|war|wheat|2) ){0,60}"
        ) {
            let count = |text: &str, term: &str| {
                normalised(text).iter().filter(|token| crate::text::term(token).as_deref() == Some(term)).count()
            };
            let terms = ["farm", "war", "corn", "wheat", "2"];
            let surplus = |a, b| terms.iter().map(|term| count(a, term).saturating_sub(count(b, term))).sum::<usize>();
            let counts = score(&said, &heard);
            prop_assert_eq!(
                [counts.terms, counts.lost_terms, counts.invented_terms],
                [surplus(&said, ""), surplus(&said, &heard), surplus(&heard, &said)]
            );
        }
    }
}
