//! Giving a name the spelling that staff listed.
//!
//! No spelling is taken from elsewhere in the recording, as that passage may be sealed, now or later.

use foldhash::HashMap;

use crate::lm::NeuralLm;
use crate::text::{folded, is_slur, is_stop_word, sound, trimmed, without_possessive};
use crate::transcript::{Alternative, Word};

/// The part of a word's confidence that stays with the spelling that was heard, so search still finds that.
const HEARD_SHARE: f32 = 0.2;
/// The words that the neural model reads before and after a mention.
const CONTEXT: (usize, usize) = (12, 4);
/// How much more a context may favour the heard spelling than one does that any name would fit, in nats.
/// Beyond that it speaks of something else: "New York" is not the listed Yorke.
const MOST_PULL: f32 = 3.5;

/// Another spelling of the word at `at`, of exactly its sound.
pub struct Offer {
    at: usize,
    spelling: String,
    /// With the heard spelling and with the offered one: in their place, and as anyone's name.
    rivals: [Vec<String>; 2],
}

fn name_in(word: &Word) -> &str {
    without_possessive(trimmed(&word.text))
}

fn sound_of(name: &str) -> Option<String> {
    let token = folded(name);
    let is_name = name.starts_with(char::is_uppercase) && !is_stop_word(&token) && !is_slur(&token);
    is_name.then(|| sound::exact_sounds(&token))?
}

/// For the words that are `open` to change.
pub fn offers(words: &[Word], listed: &[String], open: impl Fn(usize) -> bool) -> Vec<Offer> {
    let listed: HashMap<_, _> =
        listed.iter().rev().filter_map(|name| Some((sound_of(name)?, name.as_str()))).collect();
    let offer = |(at, word): (usize, &Word)| {
        let sound = sound_of(name_in(word)).filter(|_| open(at))?;
        let spelling = *listed.get(&sound)?;
        (folded(spelling) != folded(name_in(word))).then(|| Offer::new(words, at, spelling))
    };
    words.iter().enumerate().filter_map(offer).collect()
}

impl Offer {
    fn new(words: &[Word], at: usize, spelling: &str) -> Self {
        let names = [name_in(&words[at]), spelling];
        let context = &words[at.saturating_sub(CONTEXT.0)..words.len().min(at + 1 + CONTEXT.1)];
        // The model copies what it has read, so the mentions nearby change too.
        let in_place = |name| {
            let text = |word: &Word| match name_in(word) == names[0] {
                true => word.text.replacen(names[0], name, 1),
                false => word.text.clone(),
            };
            Vec::from_iter(context.iter().map(text)).join(" ")
        };
        let anyone = |name| format!("A person called {name} said");
        let rivals = [names.map(in_place).into(), names.map(anyone).into()];
        Self { at, spelling: spelling.into(), rivals }
    }

    pub fn fits(&self, model: &NeuralLm) -> bool {
        let scores = model.compare(&self.rivals);
        let [in_place, anyone] = [0, 1].map(|group| scores[group][0] - scores[group][1]);
        in_place - anyone <= MOST_PULL
    }

    pub fn apply(&self, words: &mut [Word]) {
        let word = &mut words[self.at];
        let (heard, text) =
            (trimmed(&word.text).to_owned(), word.text.replacen(name_in(word), &self.spelling, 1));
        let own = word.alternatives.extract_if(.., |other| other.text == trimmed(&text));
        let both = word.confidence + own.map(|other| other.posterior).sum::<f32>();
        word.alternatives.push(Alternative { text: heard, posterior: both * HEARD_SHARE });
        word.alternatives.sort_by(|a, b| b.posterior.total_cmp(&a.posterior));
        (word.text, word.confidence) = (text, both * (1.0 - HEARD_SHARE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{spoken, text_of};

    /// With every offer taken. A star marks a doubtful word.
    fn spelt_alike(text: &str) -> Vec<Word> {
        let mut words = spoken(text, 0);
        for word in &mut words {
            word.confidence = if word.text.contains('*') { 0.6 } else { 0.99 };
            word.text = word.text.replace('*', "");
        }
        let listed = ["Smyth", "Julie", "Ross"].map(String::from);
        offers(&words, &listed, |_| true).iter().for_each(|offer| offer.apply(&mut words));
        words
    }

    #[test]
    fn no_mention_takes_its_spelling_from_another() {
        let text = "We met Kowalski at Kowalsky's* mill, and Cowalski* paid.";
        assert_eq!(text_of(&spelt_alike(text)), text.replace('*', ""));
    }

    #[test]
    fn a_listed_spelling_goes_before_one_that_was_heard_well() {
        let words = spelt_alike("Smith came. We met Smith and Smithe*, a smith.");
        assert_eq!(text_of(&words), "Smyth came. We met Smyth and Smyth, a smith.");
        assert_eq!(words[0].alternatives[0].text, "Smith");
    }

    #[test]
    fn other_people_and_other_words_keep_theirs() {
        for same in [
            "I asked Jon and John, and then Jon again.",
            "The Americans* left America for America's sake.",
            "I married Julia, and we had a son called Julio*.",
            "From Austria* to Australia.",
            "Not Kowalsky* but Kowalski*, or Kowalski*.",
            "In July we saw my sister Rose*.",
        ] {
            assert_eq!(text_of(&spelt_alike(same)), same.replace('*', ""));
        }
    }
}
