//! Sealed words that someone has put somewhere else, whenever they were cut or copied.
//!
//! Added text is looked up by its n-grams. One counts if it was ever sealed, and either the open
//! text lacks it or it has gone from under its seal. The shorter it is, the more else must speak for it.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::cover::{Said, longer};
use crate::archive::Seal;
use crate::text::align::{Step, align};
use crate::text::{Language, folded, for_each_token, trimmed, without_possessive};

/// So many words in a row show that text was copied.
const COPIED: usize = 3;
/// A seal that is no longer is there for each word in it.
const SHORT_SEAL_MS: usize = 30_000;
/// Nobody mishears more letters than this at a stretch.
const MISHEARD_LETTERS: usize = 100;

struct Gram {
    hash: u64,
    tokens: usize,
    /// The places of the words that it is from.
    words: Range<usize>,
    /// It has nothing but stop words.
    is_plain: bool,
    has_name: bool,
}

fn grams<'t>(words: impl Iterator<Item = &'t str>, language: Language) -> Vec<Gram> {
    let (mut tokens, hasher) = (Vec::new(), FixedState::default());
    for (at, word) in words.enumerate() {
        let may_be_name = trimmed(word).starts_with(|c: char| c.is_uppercase() || c.is_numeric());
        for_each_token(word, |token| {
            let is_plain = language.is_stop_word(token);
            let hash = hasher.hash_one(without_possessive(token));
            tokens.push(Gram {
                hash,
                tokens: 1,
                words: at..at + 1,
                is_plain,
                has_name: may_be_name && !is_plain,
            });
        });
    }
    let joined = |run: &[Gram]| Gram {
        hash: run.iter().fold(0, |hash, token| hasher.hash_one((hash, token.hash))),
        tokens: run.len(),
        words: run[0].words.start..run[run.len() - 1].words.end,
        is_plain: run.iter().all(|token| token.is_plain),
        has_name: run.iter().any(|token| token.has_name),
    };
    (1..=COPIED).flat_map(|length| tokens.windows(length)).map(joined).collect()
}

fn texts<'a>(words: &[Said<'a>]) -> impl Iterator<Item = &'a str> {
    words.iter().map(|said| said.word.text.as_str())
}

fn runs<'s, 'a>(words: &'s [Said<'a>], sealed: bool) -> impl Iterator<Item = &'s [Said<'a>]> {
    let runs = words.chunk_by(|one, next| one.seal.is_some() == next.seal.is_some());
    runs.filter(move |run| run[0].seal.is_some() == sealed)
}

#[derive(Default)]
struct Source<'a> {
    seal: Option<&'a Seal>,
    /// It may be the very reason for its seal.
    is_weighty: bool,
    has_name: bool,
}

/// By the hashes of n-grams.
pub struct Secrets<'a> {
    ever_sealed: HashMap<u64, Source<'a>>,
    still_sealed: HashSet<u64>,
    open: HashSet<u64>,
    language: Language,
}

impl<'a> Secrets<'a> {
    pub fn new(
        earlier: impl Iterator<Item = Vec<Said<'a>>>,
        old: &[Said<'a>],
        new: &[Said],
        language: Language,
    ) -> Self {
        let mut ever_sealed = HashMap::<_, Source>::default();
        for words in earlier.chain([old.to_vec()]) {
            for run in runs(&words, true) {
                for gram in grams(texts(run), language) {
                    let seal = run[gram.words].iter().map(|said| said.seal).fold(None, longer);
                    let source = ever_sealed.entry(gram.hash).or_default();
                    source.seal = longer(source.seal, seal);
                    source.has_name |= gram.has_name;
                    source.is_weighty |= gram.has_name
                        || seal.is_some_and(|seal| seal.span_ms.len() <= SHORT_SEAL_MS);
                }
            }
        }
        let among = |words: &[Said], sealed: bool| {
            let all = runs(words, sealed).flat_map(|run| grams(texts(run), language));
            all.map(|gram| gram.hash).filter(|hash| ever_sealed.contains_key(hash)).collect()
        };
        Self { still_sealed: among(new, true), open: among(old, false), ever_sealed, language }
    }

    /// Gives each of the `added` words that is from under a seal that seal, in `sources`.
    pub fn find(&self, replaced: &[Said], added: &[Said], sources: &mut [Option<&'a Seal>]) {
        let mut typed: Vec<&str> = texts(added).collect();
        self.find_in(&typed, sounds_like(replaced, added), sources);
        // What is pasted with no space runs into the word that was there.
        if let ([there], [first, ..]) = (replaced, &mut typed[..]) {
            let there = there.word.text.as_str();
            *first = first.strip_prefix(there).unwrap_or(first);
            let last = &mut typed[added.len() - 1];
            *last = last.strip_suffix(there).unwrap_or(last);
            if !texts(added).eq(typed.iter().copied()) {
                self.find_in(&typed, false, sources);
            }
        }
    }

    fn find_in(&self, typed: &[&str], is_correction: bool, sources: &mut [Option<&'a Seal>]) {
        for gram in grams(typed.iter().copied(), self.language) {
            let Some(source) = self.ever_sealed.get(&gram.hash) else { continue };
            let is_cut = !self.still_sealed.contains(&gram.hash);
            let is_secret = !self.open.contains(&gram.hash);
            let is_all = gram.words.len() == typed.len();
            let is_pasted = match gram.tokens {
                _ if !is_cut && !is_secret => false,
                COPIED => true,
                _ if is_correction => source.has_name,
                1 if gram.is_plain => is_all && is_cut,
                _ if gram.is_plain => is_all,
                _ => is_all || source.is_weighty,
            };
            // A copied sentence may have been mended here and there.
            let margin = if gram.tokens == COPIED { COPIED - 1 } else { 0 };
            let words =
                gram.words.start.saturating_sub(margin)..typed.len().min(gram.words.end + margin);
            for known in sources[words].iter_mut().filter(|_| is_pasted) {
                *known = longer(*known, source.seal);
            }
        }
    }
}

/// Whether the added words share half their letters with those that they replace, as a correction
/// of what was misheard there does.
fn sounds_like(replaced: &[Said], added: &[Said]) -> bool {
    let [old, new] = [replaced, added].map(|words| {
        let letters = texts(words).flat_map(|text| Vec::from_iter(folded(text).chars()));
        Vec::from_iter(letters.take(MISHEARD_LETTERS))
    });
    let longest = old.len().max(new.len());
    let shared = || align(&old, &new).iter().filter(|step| matches!(step, Step::Same(..))).count();
    longest < MISHEARD_LETTERS && 2 * shared() >= longest
}
