//! Putting a known term in the place of words that sound like it.
//!
//! Beam search can favour a term only if the recogniser offers its letters, and for an odd name it
//! offers others. So the words that it settles on are compared with the terms by sound.

use foldhash::HashMap;

use crate::lm::{Model, UNKNOWN};
use crate::text::nearly::Nearly;
use crate::text::sound::Pronunciation;
use crate::text::{sound, tokens, trimmed, with_capital, without_possessive};
use crate::transcript::{Alternative, Word};

const MOST_WORDS: usize = 3;
/// Anything shorter sounds like too much, unless staff have said how it sounds.
const FEWEST_SOUNDS: usize = 4;
/// The part of the mixture that is the recogniser's own idea of a word.
const OWN_SHARE: f32 = 0.1;
/// What counts against a term: its distance in sound, and how sure the recogniser is of other words.
const WARY: (f32, f32) = (1.2, 4.0);
const BOLD: (f32, f32) = (0.8, 2.0);

struct Spelling {
    written: String,
    tokens: Vec<String>,
    sounds: usize,
    nearly: Nearly,
    /// Staff have said that it sounds so, and the recogniser may well be sure of other words.
    is_said: bool,
}

#[derive(Default)]
pub struct Spellings {
    all: Vec<Spelling>,
    /// The terms are known to be those of this speech.
    are_confirmed: bool,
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
        let spelling = |written: &str, said: &str, is_said| {
            let sounds =
                sound::sounds_of(said).filter(|sounds| is_said || sounds.len() >= FEWEST_SOUNDS)?;
            let nearly = Nearly::sounding(&sounds, u8::MAX)?;
            Some(Spelling {
                written: written.into(),
                tokens: tokens(written),
                sounds: sounds.len(),
                nearly,
                is_said,
            })
        };
        let said = pronunciations
            .iter()
            .flat_map(Pronunciation::pairs)
            .filter_map(|(name, said)| spelling(name, said, true));
        let all = said.chain(terms.iter().filter_map(|term| spelling(term, term, false))).collect();
        Self { all, are_confirmed }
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
        if is_parted
            || self
                .all
                .iter()
                .any(|term| said.windows(term.tokens.len()).any(|run| run == term.tokens))
        {
            return None;
        }
        let sounds = sound::sounds_of(&said.join(" "))?;
        let before = tokens_of(&words[span.start.saturating_sub(2)..span.start]);
        let after = tokens_of(&words[span.end..words.len().min(span.end + 1)]);
        let score = |tokens: &[String]| judge.score(&before, &[tokens, &after].concat());
        let as_heard = std::cell::LazyCell::new(|| score(&said));
        let sure = heard.iter().map(|word| word.confidence).fold(1.0, f32::min);
        let is_name =
            !opens_sentence(words, span.start) && heard[0].text.starts_with(char::is_uppercase);
        let (per_sound, per_sureness) = if self.are_confirmed { BOLD } else { WARY };
        let gain = |term: &Spelling| {
            let limit =
                if term.is_said { term.sounds as f32 / 2.0 } else { 0.8 * term.sounds as f32 };
            let is_near = 2.0 * term.sounds.abs_diff(sounds.len()) as f32 <= limit;
            let cost = is_near
                .then(|| f32::from(term.nearly.cost(&sounds)))
                .filter(|cost| *cost <= limit)?;
            let habit = match term.is_said {
                true if is_name => -2.0,
                true => sure,
                false if is_form_of(&said, &term.tokens) => return None,
                false => per_sureness * sure,
            };
            Some(0.5 * (score(&term.tokens) - *as_heard) - per_sound * cost - habit)
                .filter(|gain| *gain > 0.0)
        };
        self.all
            .iter()
            .filter_map(|term| Some((gain(term)?, term)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

fn opens_sentence(words: &[Word], at: usize) -> bool {
    at == 0 || words[at - 1].ends_sentence()
}

/// A plural or an adjective of a term is no mistake for it.
fn is_form_of(heard: &[String], term: &[String]) -> bool {
    let ([heard], [term]) = (heard, term) else { return false };
    let shared = heard.bytes().zip(term.bytes()).take_while(|(a, b)| a == b).count();
    let is_ending = |word: &str| {
        let endings =
            ["", "s", "es", "a", "ae", "al", "an", "ed", "i", "ic", "ing", "um", "us", "on", "is"];
        word.get(shared..).is_some_and(|rest| endings.contains(&rest))
    };
    is_ending(heard) && is_ending(term)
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
        let (count, length) =
            (text.split(' ').count() as u32, last.end_ms.saturating_sub(first.start_ms));
        let word = |(at, text): (u32, &str)| Word {
            text: text.into(),
            start_ms: first.start_ms + length * at / count,
            end_ms: first.start_ms + length * (at + 1) / count,
            confidence,
            ..Word::default()
        };
        let mut words: Vec<Word> = (0..).zip(text.split(' ')).map(word).collect();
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
