//! Beam search's words, mended where greedy search is known to do better.

use crate::text::{plain_letters, trimmed, with_capital};
use crate::transcript::Word;

/// How many right words a run must be expected to hold, for it to be put back.
const SKIPPED_SPEECH: f32 = 1.5;
/// What a word needs where greedy search heard nothing.
const NEW_WORD_CONFIDENCE: f32 = 0.6;

fn overlap(a: &Word, b: &Word) -> bool {
    a.overlap_ms(b) > 0
}

pub fn reconcile(mut words: Vec<Word>, plain: &[Word]) -> Vec<Word> {
    let is_sentence =
        |word: &Word| word.text.starts_with(char::is_uppercase) && word.ends_sentence();
    // A doubtful "Yeah." made of a breath or a click.
    words.retain(|word| {
        word.confidence >= NEW_WORD_CONFIDENCE
            || !is_sentence(word)
            || plain.iter().any(|other| overlap(word, other))
    });
    words.extend(skipped(&words, plain));
    words.sort_by_key(|word| word.start_ms);
    for index in 0..words.len() {
        let starts_sentence = index > 0 && words[index - 1].ends_sentence();
        mend_case(&mut words[index], starts_sentence, plain);
    }
    words
}

/// What greedy search heard where beam search has nothing. The recogniser can pass over a whole
/// sentence at little cost, and a wider search finds that way more often.
fn skipped(words: &[Word], plain: &[Word]) -> Vec<Word> {
    let is_skipped = |word: &Word| !words.iter().any(|other| overlap(word, other));
    let runs = plain.chunk_by(|a, b| is_skipped(a) == is_skipped(b));
    let is_speech = |run: &&[Word]| {
        is_skipped(&run[0]) && run.iter().map(|word| word.confidence).sum::<f32>() >= SKIPPED_SPEECH
    };
    runs.filter(is_speech).flatten().cloned().collect()
}

/// The language models ignore case and accents, and taking away the recogniser's own favours unusual ones.
fn mend_case(word: &mut Word, starts_sentence: bool, plain: &[Word]) {
    let letters = trimmed(&word.text).to_owned();
    let same = |&index: &usize| {
        overlap(word, &plain[index])
            && plain_letters(trimmed(&plain[index].text)) == plain_letters(&letters)
    };
    let started_one = |index: usize| index > 0 && plain[index - 1].ends_sentence();
    if let Some(index) = (0..plain.len()).find(same).filter(|&i| started_one(i) == starts_sentence)
    {
        word.text = word.text.replacen(&letters, trimmed(&plain[index].text), 1);
    } else if starts_sentence {
        word.text = with_capital(&word.text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{spoken, text_of};

    #[test]
    fn accents_come_back_from_greedy_search() {
        let (searched, plain) =
            (spoken("El nino llego dé noche", 0), spoken("El niño llegó de noche", 0));
        assert_eq!(reconcile(searched, &plain), plain);
    }

    #[test]
    fn skipped_speech_and_capitals_come_back_from_greedy_search() {
        let plain = spoken("Mr. Hull and I left. Yet Christmas came and went", 400);
        let mut searched = spoken("Yeah. Mr. hull And i left. get christmas", 0);
        searched[0].confidence = 0.5;
        assert_eq!(
            text_of(&reconcile(searched, &plain)),
            "Mr. Hull and I left. Get Christmas came and went"
        );
    }
}
