//! Which word of one text answers which of another? Alignment with the costs and the
//! tie-breaking of NIST's sclite, so that the counts of errors are the same as its.

mod anchors;
mod lattice;
mod table;

use std::hash::Hash;

pub use anchors::cuts;
pub use lattice::Lattice;
pub use table::align_lattices;

/// Texts are aligned whole, and so exactly, while their lengths multiply to no more than this.
const WHOLE: usize = 4_000_000;
/// Longer ones are cut inside shared phrases of this many words.
const PHRASE: usize = 6;

/// One column of an alignment, with places in the reference and in the hypothesis.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Same(usize, usize),
    Substituted(usize, usize),
    Deleted(usize),
    Inserted(usize),
}

impl Step {
    pub fn reference(self) -> Option<usize> {
        match self {
            Self::Same(at, _) | Self::Substituted(at, _) | Self::Deleted(at) => Some(at),
            Self::Inserted(_) => None,
        }
    }

    pub fn hypothesis(self) -> Option<usize> {
        match self {
            Self::Same(_, at) | Self::Substituted(_, at) | Self::Inserted(at) => Some(at),
            Self::Deleted(_) => None,
        }
    }

    fn shifted(self, by: (usize, usize)) -> Self {
        match self {
            Self::Same(r, h) => Self::Same(r + by.0, h + by.1),
            Self::Substituted(r, h) => Self::Substituted(r + by.0, h + by.1),
            Self::Deleted(r) => Self::Deleted(r + by.0),
            Self::Inserted(h) => Self::Inserted(h + by.1),
        }
    }
}

/// The cheapest edits that turn `reference` into `hypothesis`. Long texts are first cut inside
/// phrases that they share, so time and memory grow with their length and not with its square.
pub fn align<T: Eq + Hash>(reference: &[T], hypothesis: &[T]) -> Vec<Step> {
    let mut numbers = foldhash::HashMap::default();
    let [reference, hypothesis] = [reference, hypothesis].map(|words| {
        let number = |word| {
            let next = numbers.len() as u32;
            *numbers.entry(word).or_insert(next)
        };
        words.iter().map(number).collect::<Vec<u32>>()
    });
    let long = reference.len().saturating_mul(hypothesis.len()) > WHOLE;
    let cuts = if long { cuts(&reference, &hypothesis, PHRASE) } else { Vec::new() };
    let (mut steps, mut from) = (Vec::new(), (0, 0));
    for to in cuts.into_iter().chain([(reference.len(), hypothesis.len())]) {
        let (said, heard) = (&reference[from.0..to.0], &hypothesis[from.1..to.1]);
        let [rows, columns] = [said, heard].map(|words| Lattice::line(words.len()));
        let part = align_lattices(&rows, &columns, |r, h| said[r] == heard[h]);
        steps.extend(part.into_iter().map(|step| step.shifted(from)));
        from = to;
    }
    steps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shown(steps: &[Step]) -> String {
        let letter = |step: &Step| match step {
            Step::Same(..) => 'C',
            Step::Substituted(..) => 'S',
            Step::Deleted(_) => 'D',
            Step::Inserted(_) => 'I',
        };
        steps.iter().map(letter).collect()
    }

    fn tally(steps: &[Step]) -> [usize; 3] {
        ['S', 'D', 'I'].map(|kind| shown(steps).matches(kind).count())
    }

    #[test]
    fn ties_fall_as_in_sclite() {
        for (reference, hypothesis, expected) in [
            ("", "", ""),
            ("ab", "", "DD"),
            ("", "ab", "II"),
            ("ab", "c", "DS"),
            ("ab", "ba", "DCI"),
            ("aa", "a", "DC"),
            ("abc", "cde", "SSS"),
            ("abcd", "axcde", "CSCCI"),
        ] {
            assert_eq!(shown(&align(reference.as_bytes(), hypothesis.as_bytes())), expected);
        }
    }

    /// Random words, and a copy in which about a fifth are changed, dropped or added.
    fn misheard(length: usize, period: usize) -> (Vec<u32>, Vec<u32>) {
        let mut random = fastrand::Rng::with_seed(1941);
        let once: Vec<u32> = (0..period).map(|_| random.u32(1..60) * random.u32(1..60)).collect();
        let said: Vec<u32> = once.into_iter().cycle().take(length).collect();
        let heard = said.iter().flat_map(|&word| match random.u8(..20) {
            0 => vec![],
            1 => vec![word, random.u32(1..60)],
            2 | 3 => vec![random.u32(1..60)],
            _ => vec![word],
        });
        let heard = heard.collect();
        (said, heard)
    }

    #[test]
    fn cutting_a_long_text_changes_no_count_even_around_a_long_gap() {
        let (said, mut heard) = misheard(4_000, 4_000);
        heard.drain(1_000..2_200);
        let [rows, columns] = [&said, &heard].map(|words| Lattice::line(words.len()));
        let whole = align_lattices(&rows, &columns, |r, h| said[r] == heard[h]);
        assert_eq!(tally(&align(&said, &heard)), tally(&whole));
    }

    #[test]
    fn ten_hours_align_even_if_they_repeat_themselves() {
        for period in [100_000, 70] {
            let (said, heard) = misheard(100_000, period);
            let errors: usize = tally(&align(&said, &heard)).iter().sum();
            assert!((18_000..20_500).contains(&errors), "{errors} with a period of {period}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn every_word_is_used_once_and_in_order(said in "[a-c]{0,12}", heard in "[a-c]{0,12}") {
            let (said, heard) = (said.as_bytes(), heard.as_bytes());
            let steps = align(said, heard);
            prop_assert!(steps.iter().filter_map(|step| step.reference()).eq(0..said.len()));
            prop_assert!(steps.iter().filter_map(|step| step.hypothesis()).eq(0..heard.len()));
            for step in steps {
                if let Some((r, h)) = step.reference().zip(step.hypothesis()) {
                    prop_assert_eq!(said[r] == heard[h], step == Step::Same(r, h));
                }
            }
        }
    }
}
