//! A topic's name: the words and phrases that most set it apart from the rest of the transcript.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Use, Vocabulary};
use crate::text::{folded, is_slur, tokens, trimmed, without_possessive};

const PHRASES: usize = 3;
const LONGEST_PHRASE: usize = 3;
const UNTITLED: &str = "Untitled part";
/// Speakers differ in their use of these, which says nothing of their subjects.
const FILLERS: &str = "actually ah ain't also always anything ask asked came come could course day \
    dat de dem den dey dis em er even ever every everything get give go going gonna good got great \
    guess hmm huh just kind know last let like little lot made make many maybe mean mhm mm mr mrs ms \
    much never new now oh ok okay one people put quite really right said say says see sir something \
    sort still take tell thank thing things think thought time today told two uh um upon us used \
    want wanted way well went year years yeah yes yet";

pub(super) fn title(vocabulary: &Vocabulary, passages: Range<usize>) -> String {
    let uses = vocabulary.within(passages);
    let mut places: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..uses.len()).for_each(|at| places.entry(uses[at].term).or_default().push(at));
    // The log likelihood ratio of a term's count here against its count in the whole.
    let keyness = |term: usize, here: usize| {
        let expected = (vocabulary.totals[term] * uses.len()) as f64 / vocabulary.uses.len() as f64;
        here as f64 * (here as f64 / expected).ln()
    };
    let mut ranked: Vec<_> = places.iter().filter(|(_, places)| places.len() > 1).collect();
    ranked.sort_by(|a, b| keyness(*b.0, b.1.len()).total_cmp(&keyness(*a.0, a.1.len())));

    let (mut phrases, mut taken) = (Vec::new(), Vec::new());
    for (term, places) in ranked {
        if phrases.len() == PHRASES || keyness(*term, places.len()) <= 0.0 {
            break;
        }
        let sure = places.iter().filter(|&&at| !uses[at].word.is_doubtful());
        let mentions = widened(uses, sure.map(|&at| at..at + 1).collect());
        let Some(first) = mentions.first() else { continue };
        let terms: Vec<_> = uses[first.clone()].iter().map(|used| used.term).collect();
        if !terms.iter().any(|term| taken.contains(term)) {
            phrases.extend(Some(spelling(uses, &mentions)).filter(|phrase| is_fit(phrase)));
            taken.extend(terms);
        }
    }
    let title = phrases.join(", ");
    let mut letters = title.chars();
    letters.next().map_or(UNTITLED.into(), |first| first.to_uppercase().chain(letters).collect())
}

/// Grows the mentions of a word into a phrase, for as long as half of them have the same neighbour.
fn widened(uses: &[Use], mentions: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let follows = |at: usize| {
        let (before, used) = (uses.get(at.wrapping_sub(1)), uses.get(at));
        before.zip(used).is_some_and(|(before, used)| {
            used.after.is_some_and(|word| std::ptr::eq(before.word, word))
                && before.word.text.ends_with(char::is_alphanumeric)
                && used.word.text.starts_with(char::is_alphanumeric)
        })
    };
    let mut wider: BTreeMap<(bool, usize), Vec<Range<usize>>> = BTreeMap::new();
    for &Range { start, end } in mentions.iter().filter(|mention| mention.len() < LONGEST_PHRASE) {
        for (is_later, join, added) in [(false, start, start.wrapping_sub(1)), (true, end, end)] {
            if follows(join) && !is_filler(&uses[added].word.text) {
                let mention = start.min(added)..end.max(added + 1);
                wider.entry((is_later, uses[added].term)).or_default().push(mention);
            }
        }
    }
    match wider.into_values().max_by_key(Vec::len) {
        Some(wider) if wider.len() > 1 && 2 * wider.len() >= mentions.len() => widened(uses, wider),
        _ => mentions,
    }
}

/// The commonest way in which they are written. Of equals, small letters win.
fn spelling(uses: &[Use], mentions: &[Range<usize>]) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for mention in mentions {
        let words: Vec<_> = uses[mention.clone()].iter().map(|used| &*used.word.text).collect();
        *counts.entry(without_possessive(trimmed(&words.join(" "))).into()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default().0
}

fn is_filler(text: &str) -> bool {
    let folded = folded(trimmed(text));
    FILLERS.split_whitespace().any(|filler| filler == folded)
}

fn is_fit(phrase: &str) -> bool {
    let tokens = tokens(phrase);
    phrase.chars().filter(|letter| letter.is_alphabetic()).count() > 1
        && !is_filler(phrase)
        && !tokens.iter().any(|token| is_slur(without_possessive(token)))
        && !tokens.windows(2).any(|pair| is_slur(&pair.concat()))
}
