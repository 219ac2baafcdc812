//! Tokenised sentences, at four bytes a word.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::path::Path;

use anyhow::Result;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::lines::for_each_line;
use super::vocabulary::{FIRST_WORD, MARKERS, SENTENCE_START};
use super::{SENTENCE_END, UNKNOWN, Vocabulary, WordId};
use crate::text::for_each_token;
use crate::text::sentences::sentences;

#[derive(Debug, Clone)]
pub struct Corpus {
    /// Each sentence between its markers. The words are numbered as they were first seen.
    tokens: Vec<u32>,
    sentences: usize,
    spellings: Vec<Box<str>>,
    index: HashTable<u32>,
    hasher: RandomState,
}

impl Default for Corpus {
    fn default() -> Self {
        let mut corpus = Self {
            tokens: Vec::new(),
            sentences: 0,
            spellings: Vec::new(),
            index: HashTable::new(),
            hasher: RandomState::default(),
        };
        for marker in MARKERS {
            corpus.number(marker);
        }
        corpus
    }
}

impl Corpus {
    /// Adds prose, which is split into sentences and tokens.
    pub fn add_text(&mut self, text: &str) {
        for sentence in sentences(text) {
            self.enclose(|corpus| for_each_token(sentence, |token| corpus.push(token)));
        }
    }

    /// Adds tokens as they are. Sentence markers among them, and empty sentences, are left out.
    pub fn add_sentence(&mut self, tokens: impl IntoIterator<Item = impl AsRef<str>>) {
        self.enclose(|corpus| tokens.into_iter().for_each(|token| corpus.push(token.as_ref())));
    }

    /// Reads a file, perhaps gzipped, with a sentence on each line and spaces between its tokens.
    pub fn read_tokenized(path: &Path) -> Result<Self> {
        let mut corpus = Self::default();
        for_each_line(path, |line| {
            corpus.add_sentence(line.split_ascii_whitespace());
            Ok(())
        })?;
        Ok(corpus)
    }

    /// Adds all the sentences of another corpus.
    pub fn append(&mut self, other: &Self) {
        let numbers: Vec<u32> = other.spellings.iter().map(|word| self.number(word)).collect();
        self.tokens.extend(other.tokens.iter().map(|&token| numbers[token as usize]));
        self.sentences += other.sentences;
    }

    /// How many running words there are.
    pub fn words(&self) -> usize {
        self.tokens.len() - 2 * self.sentences
    }

    pub fn sentences(&self) -> usize {
        self.sentences
    }

    /// Each different word with its count, the commonest first.
    pub fn word_counts(&self) -> Vec<(&str, usize)> {
        let mut counts: Vec<_> = self.spellings.iter().map(|word| (&**word, 0)).collect();
        for &token in &self.tokens {
            counts[token as usize].1 += 1;
        }
        counts.drain(..FIRST_WORD as usize);
        counts.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
        counts
    }

    /// The sentences and their markers, in a vocabulary's ids.
    pub(super) fn ids(&self, vocabulary: &Vocabulary) -> impl Iterator<Item = WordId> {
        let words = self.spellings[FIRST_WORD as usize..].iter();
        let ids: Vec<WordId> = (0..FIRST_WORD)
            .chain(words.map(|word| vocabulary.id(word).unwrap_or(UNKNOWN)))
            .collect();
        self.tokens.iter().map(move |&token| ids[token as usize])
    }

    fn enclose(&mut self, add_words: impl FnOnce(&mut Self)) {
        self.tokens.push(SENTENCE_START);
        add_words(self);
        if self.tokens.pop_if(|last| *last == SENTENCE_START).is_none() {
            self.tokens.push(SENTENCE_END);
            self.sentences += 1;
        }
    }

    fn push(&mut self, word: &str) {
        match self.number(word) {
            SENTENCE_START | SENTENCE_END => {}
            number => self.tokens.push(number),
        }
    }

    fn number(&mut self, word: &str) -> u32 {
        let Self { spellings, index, hasher, .. } = self;
        let hash = hasher.hash_one(word);
        if let Some(&number) = index.find(hash, |&number| &*spellings[number as usize] == word) {
            return number;
        }
        let number = spellings.len() as u32;
        spellings.push(word.into());
        index.insert_unique(hash, number, |&number| hasher.hash_one(&*spellings[number as usize]));
        number
    }
}
