//! A text that can be read in several ways, such as "{ um / uh / @ } yes".

/// sclite's costs of leaving out a word, one marked as optional, and an empty alternative.
const GAP: f32 = 3.0;
const OPTIONAL_GAP: f32 = 2.0;
const EMPTY_GAP: f32 = 0.001;

pub(super) struct Arc {
    /// Its place among the words, in the order that they were added. An empty alternative has none.
    pub word: Option<usize>,
    pub gap: f32,
    /// The arcs that may come just before it, which were all added earlier.
    pub after: Vec<usize>,
}

/// Built from left to right. It holds the shape alone: the caller keeps the words.
pub struct Lattice {
    /// The first stands for the start.
    pub(super) arcs: Vec<Arc>,
    pub(super) ends: Vec<usize>,
    words: usize,
}

impl Lattice {
    /// So many words, one after another.
    pub fn line(words: usize) -> Self {
        let start = Arc { word: None, gap: 0.0, after: Vec::new() };
        let mut lattice = Self { arcs: vec![start], ends: vec![0], words: 0 };
        (0..words).for_each(|_| lattice.push_word(false));
        lattice
    }

    pub fn push_word(&mut self, optional: bool) {
        self.push(Some(self.words), if optional { OPTIONAL_GAP } else { GAP });
        self.words += 1;
    }

    /// `build` adds the words of each alternative in turn, and may add none.
    pub fn push_choice<T>(&mut self, alternatives: &[T], mut build: impl FnMut(&mut Self, &T)) {
        let (start, mut ends) = (self.ends.clone(), Vec::new());
        for alternative in alternatives {
            self.ends.clone_from(&start);
            build(self, alternative);
            if self.ends == start {
                self.push(None, EMPTY_GAP);
            }
            ends.append(&mut self.ends);
        }
        self.ends = if ends.is_empty() { start } else { ends };
    }

    /// Whether it can be read in only one way, with every word needed.
    pub fn is_line(&self) -> bool {
        (self.arcs.iter().enumerate().skip(1))
            .all(|(at, arc)| arc.gap == GAP && arc.after == [at - 1])
    }

    fn push(&mut self, word: Option<usize>, gap: f32) {
        let after = std::mem::replace(&mut self.ends, vec![self.arcs.len()]);
        self.arcs.push(Arc { word, gap, after });
    }
}
