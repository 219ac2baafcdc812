//! Reading the dialects of ARPA: fields parted by spaces or tabs, after any comments.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::NEVER;
use crate::lm::assemble::{Backoffs, Ngram, assemble, sort};
use crate::lm::lines::for_each_line;
use crate::lm::vocabulary::{MARKERS, SENTENCE_START};
use crate::lm::{MAX_ORDER, Model, Vocabulary, WordId};

const NOT_A_MODEL: &str = "it is neither a Hearken language model nor an ARPA file";

pub fn read(path: &Path) -> Result<Model> {
    let mut reader = Reader::default();
    let read = for_each_line(path, |line| reader.take(line));
    if reader.part == Part::Preamble {
        return Err(read.err().map_or(anyhow!(NOT_A_MODEL), |e| e.context(NOT_A_MODEL)));
    }
    read?;
    ensure!(reader.part == Part::End, "it is cut short: there is no \\end\\ line");
    let vocabulary = reader.vocabulary.context("it has no 1-grams")?;
    for (length, table) in (1..).zip(&mut reader.tables) {
        // Some toolkits count across the ends of sentences, where queries here start afresh.
        table.retain(|ngram| !ngram.words[1..].contains(&SENTENCE_START));
        sort(table);
        if let Some(pair) = table.windows(2).find(|pair| pair[0].words == pair[1].words) {
            let words: Vec<_> =
                pair[0].words[..length].iter().map(|&id| vocabulary.word(id)).collect();
            bail!("{:?} is listed twice", words.join(" "));
        }
    }
    Ok(assemble(vocabulary, reader.tables, Backoffs::Given))
}

#[derive(Default, PartialEq)]
enum Part {
    #[default]
    Preamble,
    Counts,
    Ngrams,
    End,
}

#[derive(Default)]
struct Reader {
    part: Part,
    promised: Vec<usize>,
    tables: Vec<Vec<Ngram>>,
    /// The 1-grams' words, which get their ids once all are known.
    spellings: Vec<String>,
    vocabulary: Option<Vocabulary>,
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<()> {
        match self.part {
            Part::Preamble if line.eq_ignore_ascii_case("\\data\\") => self.part = Part::Counts,
            Part::Preamble | Part::End => {}
            _ if line.starts_with('\\') => self.heading(line)?,
            Part::Counts => self.count(line)?,
            Part::Ngrams => self.ngram(line)?,
        }
        Ok(())
    }

    fn count(&mut self, line: &str) -> Result<()> {
        let length = self.promised.len() + 1;
        let line = line.replace(char::is_whitespace, "").to_lowercase();
        let count = line.strip_prefix(&format!("ngram{length}=")).and_then(|n| n.parse().ok());
        self.promised.push(count.with_context(|| format!("expected \"ngram {length}=COUNT\""))?);
        ensure!(length <= MAX_ORDER, "orders above {MAX_ORDER} are not supported");
        Ok(())
    }

    fn heading(&mut self, line: &str) -> Result<()> {
        let length = self.tables.len();
        if let Some(table) = self.tables.last() {
            let (promised, found) = (self.promised[length - 1], table.len());
            ensure!(
                promised == found,
                "the header promises {promised} {length}-grams, but there are {found}"
            );
        }
        if length == 1 {
            let words = self.spellings.iter().map(String::as_str);
            // Beside `<unk>`, `<UNK>` is a word like any other.
            let listed = |id: WordId| words.clone().any(|word| word == MARKERS[id as usize]);
            let vocabulary =
                Vocabulary::new(words.clone().filter(|word| marker(word).is_none_or(listed)));
            for (unigram, word) in self.tables[0].iter_mut().zip(words) {
                unigram.words[0] = id(&vocabulary, word)?;
            }
            self.vocabulary = Some(vocabulary);
        }
        let expected = if length == self.promised.len() {
            self.part = Part::End;
            "\\end\\".into()
        } else {
            self.part = Part::Ngrams;
            self.tables.push(Vec::new());
            format!("\\{}-grams:", length + 1)
        };
        ensure!(line.eq_ignore_ascii_case(&expected), "expected {expected}");
        Ok(())
    }

    fn ngram(&mut self, line: &str) -> Result<()> {
        let (length, mut fields) = (self.tables.len(), line.split_ascii_whitespace());
        let mut ngram = Ngram::context_only([]);
        let expected =
            || format!("expected a log probability, a {length}-gram and perhaps a back-off weight");
        ngram.probability = fields.next().and_then(power_of_ten).with_context(expected)?;
        ensure!(ngram.probability <= 1.0001, "the log probability is above zero");
        for place in &mut ngram.words[..length] {
            let word = fields.next().with_context(expected)?;
            match &self.vocabulary {
                Some(vocabulary) => *place = id(vocabulary, word)?,
                None => self.spellings.push(word.into()),
            }
        }
        ngram.backoff = fields.next().map_or(Some(1.0), power_of_ten).with_context(expected)?;
        ensure!(fields.next().is_none(), expected());
        self.tables[length - 1].push(ngram);
        Ok(())
    }
}

fn power_of_ten(field: &str) -> Option<f32> {
    let logarithm: f64 = field.parse().ok()?;
    let value = if logarithm <= NEVER { 0.0 } else { 10f64.powf(logarithm) as f32 };
    value.is_finite().then_some(value)
}

/// Some toolkits write the markers in capitals.
fn marker(word: &str) -> Option<WordId> {
    MARKERS.iter().position(|marker| marker.eq_ignore_ascii_case(word)).map(|id| id as WordId)
}

fn id(vocabulary: &Vocabulary, word: &str) -> Result<WordId> {
    (vocabulary.id(word).or_else(|| marker(word)))
        .with_context(|| format!("{word:?} is not among the 1-grams"))
}
