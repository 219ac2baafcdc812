//! Lining several transcripts of the same speech up, word against word: a confusion network.

use crate::text::folded;
use crate::transcript::Word;

/// Words further apart than this are never about the same moment.
const REACH_MS: u32 = 2_000;
/// A word against another costs 1, and this more for each second between them.
const COST_PER_SECOND: f32 = 0.6;
const COST_OF_GAP: f32 = 0.75;
/// A word against one for which it was an alternative, or the other way about.
const COST_OF_RIVAL: f32 = 0.5;

/// One word of one pass.
#[derive(Clone)]
pub struct Entry<'a> {
    pub pass: usize,
    pub word: &'a Word,
    pub before: Option<&'a Word>,
    pub spelling: String,
    /// The spellings of the word's alternatives.
    pub rivals: Vec<String>,
}

/// What the passes have at one place, in the order of their adding. Some may have nothing.
pub type Slot<'a> = Vec<Entry<'a>>;

/// `words` are in order of time.
pub fn entries(pass: usize, words: &[Word]) -> Vec<Entry<'_>> {
    let spelt = |text: &str| text.split(' ').map(folded).collect::<Vec<_>>().join(" ");
    let entry = |at: usize| Entry {
        pass,
        word: &words[at],
        before: words[..at].last(),
        spelling: spelt(&words[at].text),
        rivals: words[at].alternatives.iter().map(|other| spelt(&other.text)).collect(),
    };
    (0..words.len()).map(entry).collect()
}

fn cost_of_pair(slot: &[Entry], new: &Entry) -> f32 {
    let cost = |old: &Entry| {
        let apart_ms = old
            .word
            .start_ms
            .abs_diff(new.word.start_ms)
            .min(old.word.end_ms.abs_diff(new.word.end_ms));
        let unlike = if old.spelling == new.spelling {
            0.0
        } else if old.rivals.contains(&new.spelling) || new.rivals.contains(&old.spelling) {
            COST_OF_RIVAL
        } else {
            1.0
        };
        unlike + COST_PER_SECOND * apart_ms as f32 / 1_000.0
    };
    slot.iter().map(cost).fold(f32::INFINITY, f32::min)
}

#[derive(Clone, Copy)]
enum Move {
    Pair,
    SlotAlone,
    WordAlone,
}

/// The network with one more pass in it, and the cost of fitting that in. Only words within reach
/// of each other are compared, so the work grows in step with the length.
pub fn extended<'a>(slots: &[Slot<'a>], new: &[Entry<'a>]) -> (Vec<Slot<'a>>, f32) {
    let before = |ms: u32| new.partition_point(|entry| entry.word.start_ms < ms);
    // For each number of slots: the fewest words that may go with them, and the best way to each number from there.
    let mut rows: Vec<(usize, Vec<(f32, Move)>)> = Vec::new();
    let cell = |row: &(usize, Vec<(f32, Move)>), words: usize| {
        row.1.get(words.checked_sub(row.0)?).copied()
    };
    for taken in 0..=slots.len() {
        let (low, high) =
            rows.last().map_or((0, 0), |(first, cells)| (*first, first + cells.len() - 1));
        let last = taken.checked_sub(1).map(|at| &slots[at]);
        let first = last
            .map_or(0, |slot| before(slot[0].word.start_ms.saturating_sub(REACH_MS)))
            .clamp(low, high);
        let end = slots
            .get(taken)
            .map_or(new.len(), |next| before(next[0].word.start_ms.saturating_add(REACH_MS)));
        let mut row = (first, Vec::new());
        for words in first..=end.max(high) {
            let step = |from: Option<(f32, Move)>, cost: f32, made| Some((from?.0 + cost, made));
            let (above, fewer) = (rows.last(), words.checked_sub(1));
            let pair = || step(cell(above?, fewer?), cost_of_pair(last?, &new[fewer?]), Move::Pair);
            let ways = [
                pair(),
                step(above.and_then(|above| cell(above, words)), COST_OF_GAP, Move::SlotAlone),
                step(fewer.and_then(|fewer| cell(&row, fewer)), COST_OF_GAP, Move::WordAlone),
            ];
            let best = ways.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
            row.1.push(best.unwrap_or((0.0, Move::Pair)));
        }
        rows.push(row);
    }

    let best =
        |taken: usize, words| cell(&rows[taken], words).expect("every way stays within reach");
    let (mut taken, mut words, mut network) = (slots.len(), new.len(), Vec::new());
    while taken + words > 0 {
        let (made, mut slot) = (best(taken, words).1, Slot::new());
        if !matches!(made, Move::WordAlone) {
            taken -= 1;
            slot.extend_from_slice(&slots[taken]);
        }
        if !matches!(made, Move::SlotAlone) {
            words -= 1;
            slot.push(new[words].clone());
        }
        network.push(slot);
    }
    network.reverse();
    (network, best(slots.len(), new.len()).0)
}
