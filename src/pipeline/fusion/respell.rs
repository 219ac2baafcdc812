//! Putting a known term in the place of words that sound like it.
//!
//! Beam search can favour a term only if the recogniser offers its letters, and for an odd name it
//! offers others. So the words that it settles on are compared with the terms by sound.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::lm::{Model, UNKNOWN};
use crate::text::nearly::Nearly;
use crate::text::sound::Pronunciation;
use crate::text::{folded, is_stop_word, sound, tokens, trimmed, with_capital, without_possessive};
use crate::transcript::{Alternative, Word};

const MOST_WORDS: usize = 3;
/// Anything shorter sounds like too much, unless staff have said how it sounds.
const FEWEST_SOUNDS: usize = 4;
/// The part of the mixture that is the recogniser's own idea of a word.
const OWN_SHARE: f32 = 0.1;
/// What counts against a term: its distance in sound, and how sure the recogniser is of other words.
const WARY: (f32, f32) = (1.2, 4.0);
const BOLD: (f32, f32) = (0.8, 2.0);
/// A listed name is tried only in the place of words that are less sure than this.
const DOUBTFUL: f32 = 0.9;

struct Spelling {
    written: String,
    tokens: Vec<String>,
    sounds: String,
    source: Source,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Document,
    NameList,
    /// Staff have said that it sounds so, and the recogniser may well be sure of other words.
    Pronunciation,
}

#[derive(Default)]
pub struct Spellings {
    /// By how many sounds they have.
    all: BTreeMap<usize, Vec<Spelling>>,
    /// The tokens of each. Words that are one of these already stay.
    known: HashSet<Vec<String>>,
    /// The terms are known to be those of this speech.
    are_confirmed: bool,
    /// The words of the listed names.
    pub names: Vec<String>,
}

/// What judges the words: the models with their weights, and the recogniser's own probability for
/// those of its first pass.
pub struct Judge<'a> {
    pub parts: Vec<(&'a Model, f32)>,
    pub own: HashMap<String, f32>,
}

impl Judge<'_> {
    /// The log probability of the `words` after those `before` them.
    fn score(&self, before: &[String], words: &[String]) -> f32 {
        let unheard = |word: &String| (-7.0 - 1.2 * word.len() as f32).exp();
        let own = |word: &String| {
            OWN_SHARE * self.own.get(word).copied().unwrap_or(0.0).max(unheard(word))
        };
        let mut mixed: Vec<f32> = words.iter().map(own).collect();
        for (model, weight) in &self.parts {
            let mut state = model.no_context();
            for (at, word) in before.iter().chain(words).enumerate() {
                let (id, probability);
                id = model.vocabulary().id(word);
                (probability, state) = model.next(&state, id.unwrap_or(UNKNOWN));
                if let Some(at) = at.checked_sub(before.len()).filter(|_| id.is_some()) {
                    mixed[at] += weight * probability;
                }
            }
        }
        mixed.into_iter().map(|probability| probability.max(1e-30).ln()).sum()
    }
}

impl Spellings {
    pub fn new(terms: &[String], are_confirmed: bool, pronunciations: &[Pronunciation]) -> Self {
        let mut spellings = Self { are_confirmed, ..Self::default() };
        for (name, said) in pronunciations.iter().flat_map(Pronunciation::pairs) {
            spellings.add(name, said, Source::Pronunciation);
        }
        terms.iter().for_each(|term| spellings.add(term, term, Source::Document));
        spellings
    }

    /// Each word of a name is sought by itself, as people are mostly called by one.
    pub fn with_names<'a>(mut self, names: impl Iterator<Item = &'a String>) -> Self {
        for word in names.flat_map(|name| name.split([' ', ';', '|']).map(trimmed)) {
            let is_name = word.starts_with(char::is_uppercase) && !is_stop_word(&folded(word));
            if is_name && !self.known.contains(&tokens(word)) {
                // Catalogues often give a surname in capitals.
                let is_shouted = !word.contains(char::is_lowercase);
                let word =
                    if is_shouted { with_capital(&word.to_lowercase()) } else { word.into() };
                self.add(&word, &word, Source::NameList);
                self.known.insert(tokens(&word));
                self.names.push(word);
            }
        }
        self
    }

    fn add(&mut self, written: &str, said: &str, source: Source) {
        let fewest = if source == Source::Pronunciation { 0 } else { FEWEST_SOUNDS };
        if let Some(sounds) = sound::sounds_of(said).filter(|sounds| sounds.len() >= fewest) {
            let spelling =
                Spelling { written: written.into(), tokens: tokens(written), sounds, source };
            self.known.insert(spelling.tokens.clone());
            self.all.entry(spelling.sounds.len()).or_default().push(spelling);
        }
    }

    pub fn has(&self, word: &Word) -> bool {
        self.known.contains(&tokens(without_possessive(trimmed(&word.text))))
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn apply(&self, mut words: Vec<Word>, judge: &Judge) -> Vec<Word> {
        let spans = (0..words.len())
            .flat_map(|start| (1..=MOST_WORDS).map(move |length| start..start + length));
        let spans = spans.filter(|span| span.end <= words.len());
        let mut offers: Vec<_> = spans
            .filter_map(|span| Some((self.best_for(&words, span.clone(), judge)?, span)))
            .collect();
        offers.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let mut taken: Vec<((f32, &Spelling), std::ops::Range<usize>)> = Vec::new();
        for offer in offers {
            if taken
                .iter()
                .all(|(_, other)| other.end <= offer.1.start || offer.1.end <= other.start)
            {
                taken.push(offer);
            }
        }
        taken.sort_by_key(|(_, span)| std::cmp::Reverse(span.start));
        for ((gain, spelling), span) in taken {
            let new = spelling.in_place_of(
                &words[span.clone()],
                opens_sentence(&words, span.start),
                gain,
            );
            words.splice(span, new);
        }
        words
    }

    /// The term that fits better than the words in `span`, if any does, and by how much.
    fn best_for(
        &self,
        words: &[Word],
        span: std::ops::Range<usize>,
        judge: &Judge,
    ) -> Option<(f32, &Spelling)> {
        let (heard, tokens_of) = (&words[span.clone()], |words: &[Word]| -> Vec<String> {
            words.iter().flat_map(|word| tokens(without_possessive(trimmed(&word.text)))).collect()
        });
        let said = tokens_of(heard);
        let is_parted = heard[..heard.len() - 1].iter().any(Word::ends_sentence);
        let mut runs = (1..=said.len()).flat_map(|length| said.windows(length));
        if is_parted || runs.any(|run| self.known.contains(run)) {
            return None;
        }
        let sounds = sound::sounds_of(&said.join(" "))?;
        let nearly = std::cell::LazyCell::new(|| Nearly::sounding(&sounds, u8::MAX));
        let before = tokens_of(&words[span.start.saturating_sub(2)..span.start]);
        let after = tokens_of(&words[span.end..words.len().min(span.end + 1)]);
        let score = |tokens: &[String]| judge.score(&before, &[tokens, &after].concat());
        let as_heard = std::cell::LazyCell::new(|| score(&said));
        let sure = heard.iter().map(|word| word.confidence).fold(1.0, f32::min);
        let is_name =
            !opens_sentence(words, span.start) && heard[0].text.starts_with(char::is_uppercase);
        let (per_sound, per_sureness) = if self.are_confirmed { BOLD } else { WARY };
        let gain = |term: &Spelling| {
            let length = term.sounds.len();
            let limit = match term.source {
                Source::Pronunciation => length as f32 / 2.0,
                Source::NameList if sure >= DOUBTFUL => return None,
                _ => 0.8 * length as f32,
            };
            let is_near = 2.0 * length.abs_diff(sounds.len()) as f32 <= limit;
            let cost = f32::from(nearly.as_ref().filter(|_| is_near)?.cost(&term.sounds));
            let habit = match term.source {
                _ if cost > limit => return None,
                Source::Pronunciation if is_name => -2.0,
                Source::Pronunciation => sure,
                _ if matches!((&said[..], &term.tokens[..]), ([said], [term]) if sound::is_form_of(said, term)) =>
                {
                    return None;
                }
                _ => per_sureness * sure,
            };
            Some(0.5 * (score(&term.tokens) - *as_heard) - per_sound * cost - habit)
                .filter(|gain| *gain > 0.0)
        };
        (self.all.range(sounds.len() / 2..=2 * sounds.len()).flat_map(|(_, terms)| terms))
            .filter_map(|term| Some((gain(term)?, term)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

fn opens_sentence(words: &[Word], at: usize) -> bool {
    at == 0 || words[at - 1].ends_sentence()
}

impl Spelling {
    /// It takes their time and punctuation, and they become its alternative.
    fn in_place_of(&self, heard: &[Word], opens: bool, gain: f32) -> Vec<Word> {
        let (first, last) = (&heard[0], &heard[heard.len() - 1]);
        let confidence = (1.0 / (1.0 + (-gain).exp())).min(0.95);
        let core = without_possessive(trimmed(&last.text));
        let ending = last.text.split_once(core).map_or("", |(_, ending)| ending);
        let is_capital = opens && first.text.starts_with(char::is_uppercase);
        let text =
            if is_capital { with_capital(&self.written) } else { self.written.clone() } + ending;
        let mut words = Word { end_ms: last.end_ms, confidence, ..first.clone() }.rewritten(&text);
        let text = heard.iter().map(|word| trimmed(&word.text)).collect::<Vec<_>>().join(" ");
        words[0].alternatives.push(Alternative { text, posterior: 1.0 - confidence });
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::fusion::NamedModel;
    use crate::transcript::{spoken, text_of};

    fn respelt(text: &str) -> String {
        let model = |phrases: &[&str]| NamedModel::of_phrases("", phrases, None).unwrap().unwrap();
        let general =
            model(&["We will win the prize.", "The doctor said so.", "Water rises in the stem."]);
        let boosted = model(&["Nguyen", "tracheid", "ribosome"]);
        let judge = Judge {
            parts: vec![(&general.model, 0.9), (&boosted.model, 0.01)],
            own: HashMap::default(),
        };
        let saying = Pronunciation { name: "Thanh Nguyen".into(), sounds: "tan win".into() };
        let spellings = Spellings::new(&["tracheid".into(), "ribosome".into()], false, &[saying]);
        text_of(&spellings.apply(spoken(text, 0), &judge))
    }

    #[test]
    fn words_that_sound_like_a_term_become_it_unless_they_make_better_sense() {
        assert_eq!(respelt("Water rises in the tra cheed."), "Water rises in the tracheid.");
        assert_eq!(respelt("Tra cheed."), "Tracheid.");
        assert_eq!(respelt("The doctor Wynn's prize"), "The doctor Nguyen's prize");
        for same in ["We will win the prize.", "Water rises in the ribosomes."] {
            assert_eq!(respelt(same), same);
        }
    }
}
