//! Counting n-grams, straight into the order of the trie.
//!
//! The places in the text are grouped by the word there. Sorting one group by the words that
//! follow lays out that word's whole subtree, so little more than the text is held at a time.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::vocabulary::SENTENCE_START;
use super::{SENTENCE_END, WordId};

/// Places that are sorted at once, unless one word has more.
const BATCH: usize = 1 << 21;

/// The n-grams of one length.
#[derive(Default)]
pub struct Counts {
    pub words: Vec<WordId>,
    /// Kneser-Ney's counts: of the different words before an n-gram, where the model can see one.
    pub counts: Vec<u32>,
    /// Each n-gram's first child, and the counts of its children that were pruned.
    pub contexts: Vec<[u32; 2]>,
    /// How many n-grams, pruned or not, have each count up to four.
    pub counts_of_counts: [u64; 5],
}

/// The words after a place, from the highest bits down, and last the word before it.
type Window = u128;

struct Counter<'a> {
    levels: Vec<Counts>,
    /// N-grams that occur no more often than this, by length, are left out.
    thresholds: &'a [u32],
    bits: usize,
    /// For each word, the last n-gram that it was seen before.
    seen_before: Vec<u64>,
    serial: u64,
}

/// `text` is whole sentences with their markers, in ids below `size`. There is a level for each
/// threshold, and the thresholds do not fall.
pub fn count(text: &[WordId], size: usize, thresholds: &[u32]) -> Result<Vec<Counts>> {
    let (order, bits) = (thresholds.len(), size.next_power_of_two().ilog2() as usize);
    ensure!(u32::try_from(text.len()).is_ok(), "the text has more than four billion words");
    ensure!(
        bits * order <= Window::BITS as usize,
        "{size} different words are too many for order {order}: limit the vocabulary"
    );
    let window = |&place: &u32| {
        let place = place as usize;
        let word = |at: usize| Window::from(text.get(at).copied().unwrap_or(SENTENCE_END));
        let after = (1..order).fold(0, |window, offset| window << bits | word(place + offset));
        after << bits | word(place.wrapping_sub(1))
    };
    let levels = (0..order).map(|_| Counts::default()).collect();
    let mut counter = Counter { levels, thresholds, bits, seen_before: vec![0; size], serial: 0 };
    let (places, starts) = places_by_word(text, size);
    let (mut first, mut windows) = (0, Vec::new());
    while first < size {
        let end = starts.partition_point(|&start| start <= starts[first] + BATCH) - 1;
        let end = end.max(first + 1);
        places[starts[first]..starts[end]].par_iter().map(window).collect_into_vec(&mut windows);
        let mut rest = &mut windows[..];
        let mut groups: Vec<&mut [Window]> = (first..end)
            .filter_map(|word| rest.split_off_mut(..starts[word + 1] - starts[word]))
            .collect();
        groups.par_iter_mut().for_each(|group| group.sort_unstable());
        for (word, group) in (first as WordId..).zip(groups) {
            counter.add(0, word, group, word == SENTENCE_START);
        }
        first = end;
    }
    let mut levels = counter.levels;
    for length in 1..order {
        let end = levels[length].words.len() as u32;
        levels[length - 1].contexts.push([end, 0]);
    }
    Ok(levels)
}

/// The places in `text` in the order of their words, and where each word's begin.
fn places_by_word(text: &[WordId], size: usize) -> (Vec<u32>, Vec<usize>) {
    let mut starts = vec![0; size + 1];
    for &word in text {
        starts[word as usize + 1] += 1;
    }
    for word in 0..size {
        starts[word + 1] += starts[word];
    }
    let (mut places, mut next) = (vec![0; text.len()], starts.clone());
    for (place, &word) in text.iter().enumerate() {
        places[next[word as usize]] = place as u32;
        next[word as usize] += 1;
    }
    (places, starts)
}

impl Counter<'_> {
    /// Adds the n-gram that ends in `word` and occurs at `windows`, and all that extend it.
    /// Returns its count if it is pruned.
    fn add(&mut self, depth: usize, word: WordId, windows: &[Window], opens: bool) -> u32 {
        let remaining = self.levels.len() - 1 - depth;
        let count = match word {
            SENTENCE_START => 0,
            _ if opens || remaining == 0 || windows.len() == 1 => windows.len() as u32,
            _ => self.different_words_before(windows),
        };
        let first_child = self.levels.get(depth + 1).map_or(0, |level| level.words.len() as u32);
        let mut pruned = 0;
        if remaining > 0 && word != SENTENCE_END {
            let (shift, mask) = (remaining * self.bits, self.mask());
            let following = |window: &Window| (window >> shift) as WordId & mask;
            for group in windows.chunk_by(|a, b| following(a) == following(b)) {
                pruned += self.add(depth + 1, following(&group[0]), group, opens);
            }
        }
        let level = &mut self.levels[depth];
        if let Some(tally) = level.counts_of_counts.get_mut(count as usize) {
            *tally += 1;
        }
        if depth > 0 && windows.len() <= self.thresholds[depth] as usize {
            return count;
        }
        level.words.push(word);
        level.counts.push(count);
        if remaining > 0 {
            level.contexts.push([first_child, pruned]);
        }
        0
    }

    fn different_words_before(&mut self, windows: &[Window]) -> u32 {
        self.serial += 1;
        let mask = self.mask();
        let is_new = |window: &&Window| {
            let seen = &mut self.seen_before[(**window as WordId & mask) as usize];
            std::mem::replace(seen, self.serial) != self.serial
        };
        windows.iter().filter(is_new).count() as u32
    }

    fn mask(&self) -> WordId {
        WordId::MAX >> (WordId::BITS as usize - self.bits)
    }
}
