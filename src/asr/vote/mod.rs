//! Making one transcript of several (ROVER). The pass with the least risk against the others is
//! lined up first, and each place then goes to the word with the most weight behind it.

mod network;

use super::spelling::unmarked;
use crate::text::sentences::TERMINATORS;
use crate::text::{is_stop_word, trimmed, with_capital};
use crate::transcript::{Alternative, Word};
use network::{Entry, Slot, entries, extended};

/// What a word counts for just by being there. The rest is its confidence.
const PRESENCE: f32 = 0.1;
/// The confidence of a pass that has no word at a place.
const SILENCE: f32 = 0.6;
const MOST_ALTERNATIVES: usize = 8;
const LEAST_POSTERIOR: f32 = 0.02;
/// A word that lost to silence becomes an alternative of a neighbour within this.
const NEIGHBOUR_MS: i64 = 1_000;

pub struct Pass {
    /// In order of time.
    pub words: Vec<Word>,
    pub weight: f32,
}

/// A word's confidence is its share of the vote, and the losers are its alternatives.
pub fn vote(passes: &[Pass]) -> Vec<Word> {
    let total: f32 = passes.iter().map(|pass| pass.weight).sum();
    let weights: Vec<f32> = passes.iter().map(|pass| pass.weight / total).collect();
    let mut all: Vec<Vec<Entry>> =
        passes.iter().enumerate().map(|(at, pass)| entries(at, &pass.words)).collect();
    let risk = |own: &[Entry]| -> f32 {
        let alone = extended(&[], own).0;
        all.iter().zip(&weights).map(|(other, weight)| weight * extended(&alone, other).1).sum()
    };
    let risks: Vec<f32> = all.iter().map(|own| risk(own)).collect();
    all.retain(|own| !own.is_empty());
    all.sort_by(|a, b| risks[a[0].pass].total_cmp(&risks[b[0].pass]));
    let network = all.iter().fold(Vec::new(), |network, pass| extended(&network, pass).0);

    let (mut words, mut orphans) = (Vec::<Word>::new(), Vec::new());
    for slot in &network {
        let mut ballot = Ballot::of(slot, &weights);
        // Punctuation is all from one pass, or sentences would end twice.
        let marks = |entry: &Entry| entry.word.text[unmarked(&entry.word.text)..].to_owned();
        let marks = Some(&slot[0]).filter(|entry| entry.pass == all[0][0].pass).map(marks);
        let winner = ballot.winner(slot, words.last());
        let needs_marks = |marks: &String| winner.is_some() || marks.contains(TERMINATORS);
        let marks = marks.filter(needs_marks);
        match winner {
            Some(word) => words.push(word),
            None => orphans.push((words.len(), slot[0].word, ballot.alternatives())),
        }
        if let Some((Word { text, .. }, marks)) = words.last_mut().zip(marks) {
            text.replace_range(unmarked(text).., &marks);
        }
    }
    for (next, lost, alternatives) in orphans {
        let neighbours = words.iter_mut().take(next + 1).skip(next.saturating_sub(1));
        let near = neighbours.filter(|word| word.overlap_ms(lost) > -NEIGHBOUR_MS);
        if let Some(word) = near.max_by_key(|word| word.overlap_ms(lost)) {
            add_alternatives(word, alternatives);
        }
    }
    in_order(words)
}

/// Each spelling that was put forward, the strongest first.
struct Ballot {
    candidates: Vec<Candidate>,
    silence: f32,
}

struct Candidate {
    spelling: String,
    text: String,
    score: f32,
    posterior: f32,
}

impl Ballot {
    fn of(slot: &Slot, weights: &[f32]) -> Self {
        let mut candidates: Vec<Candidate> = Vec::new();
        let mut count = |spelling: &str, text: &str, presence: f32, posterior: f32| {
            let at = candidates.iter().position(|known| known.spelling == spelling).unwrap_or_else(
                || {
                    let (spelling, text) = (spelling.into(), trimmed(text).into());
                    candidates.push(Candidate { spelling, text, score: 0.0, posterior: 0.0 });
                    candidates.len() - 1
                },
            );
            candidates[at].score += PRESENCE * presence + (1.0 - PRESENCE) * posterior;
            candidates[at].posterior += posterior;
        };
        for Entry { pass, word, spelling, .. } in slot {
            count(spelling, &word.text, weights[*pass], weights[*pass] * word.confidence);
        }
        for Entry { pass, word, rivals, .. } in slot {
            for (spelling, other) in rivals.iter().zip(&word.alternatives) {
                count(spelling, &other.text, 0.0, weights[*pass] * other.posterior);
            }
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let absent = 1.0 - slot.iter().map(|entry| weights[entry.pass]).sum::<f32>();
        Self { candidates, silence: absent * (PRESENCE + (1.0 - PRESENCE) * SILENCE) }
    }

    /// Only a word that some pass chose can win, since only that has times.
    fn winner(&mut self, slot: &Slot, before: Option<&Word>) -> Option<Word> {
        let was_chosen = |one: &Candidate| slot.iter().any(|entry| entry.spelling == one.spelling);
        let at = self.candidates.iter().position(was_chosen)?;
        let best =
            (self.candidates[at].score >= self.silence).then(|| self.candidates.remove(at))?;
        let opens = before.is_some_and(Word::ends_sentence);
        let opened = |entry: &Entry| entry.before.is_some_and(Word::ends_sentence);
        let having = slot.iter().filter(|entry| entry.spelling == best.spelling);
        let entry = having.min_by_key(|entry| opened(entry) != opens)?;
        let text = match &entry.word.text {
            text if opens && !opened(entry) => with_capital(text),
            text if opened(entry)
                && !opens
                && is_stop_word(&best.spelling)
                && trimmed(text) != "I"
                && !text.starts_with("I'") =>
            {
                text.to_lowercase()
            }
            text => text.clone(),
        };
        let mut word = Word {
            text,
            confidence: best.posterior.min(1.0),
            alternatives: Vec::new(),
            ..entry.word.clone()
        };
        add_alternatives(&mut word, self.alternatives());
        Some(word)
    }

    fn alternatives(&self) -> Vec<Alternative> {
        let alternative = |one: &Candidate| Alternative {
            text: one.text.clone(),
            posterior: one.posterior.min(1.0),
        };
        self.candidates.iter().map(alternative).collect()
    }
}

fn add_alternatives(word: &mut Word, more: Vec<Alternative>) {
    let known = |text: &str| {
        word.alternatives
            .iter()
            .map(|other| other.text.as_str())
            .chain([trimmed(&word.text)])
            .any(|known| known.eq_ignore_ascii_case(text))
    };
    let new: Vec<_> = more
        .into_iter()
        .filter(|other| other.posterior >= LEAST_POSTERIOR && !known(&other.text))
        .collect();
    word.alternatives.extend(new);
    word.alternatives.sort_by(|a, b| b.posterior.total_cmp(&a.posterior));
    word.alternatives.truncate(MOST_ALTERNATIVES);
}

/// Words from different passes may disagree a little about time.
fn in_order(mut words: Vec<Word>) -> Vec<Word> {
    for at in 1..words.len() {
        let start_ms = words[at].start_ms.max(words[at - 1].start_ms.saturating_add(1));
        words[at - 1].end_ms = words[at - 1].end_ms.min(start_ms);
        (words[at].start_ms, words[at].end_ms) =
            (start_ms, words[at].end_ms.max(start_ms.saturating_add(1)));
    }
    words
}

#[cfg(test)]
mod tests;
