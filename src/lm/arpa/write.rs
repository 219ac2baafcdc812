//! Writing a model in back-off form.

use std::io::{self, BufWriter, Write};

use rayon::prelude::*;

use super::NEVER;
use crate::lm::model::BATCH;
use crate::lm::{Model, WordId};

/// The first words whose n-grams are formatted side by side, and held until all are done.
const WORDS_AT_ONCE: usize = 2048;

pub fn write(model: &Model, file: impl Write) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 20, file);
    writeln!(file, "\\data\\")?;
    for (length, count) in (1..).zip(model.ngrams()) {
        writeln!(file, "ngram {length}={count}")?;
    }
    let size = model.vocabulary.size();
    for length in 1..=model.order() {
        writeln!(file, "\n\\{length}-grams:")?;
        for start in (0..size).step_by(WORDS_AT_ONCE) {
            let first_words = (start..size.min(start + WORDS_AT_ONCE)).into_par_iter();
            let lines: Vec<Vec<u8>> =
                first_words.map(|word| lines_from(model, length, word)).collect();
            lines.iter().try_for_each(|lines| file.write_all(lines))?;
        }
    }
    writeln!(file, "\n\\end\\")?;
    file.flush()
}

/// The n-grams of one length that start with one word.
fn lines_from(model: &Model, length: usize, first_word: usize) -> Vec<u8> {
    let (level, mut lines) = (&model.levels[length - 1], Vec::new());
    let mut write = |ids: &[WordId], indices: &[usize]| {
        let spellings: Vec<&str> = ids.iter().map(|&id| model.vocabulary.word(id)).collect();
        let scores = model.score(ids, length);
        for ((words, scores), &index) in
            spellings.chunks(length).zip(scores.chunks(length)).zip(indices)
        {
            push_logarithm(&mut lines, scores[length - 1].min(1.0));
            for (place, word) in words.iter().enumerate() {
                lines.push(if place == 0 { b'\t' } else { b' ' });
                lines.extend_from_slice(word.as_bytes());
            }
            if let Some((_, backoff)) = level.context(index) {
                lines.push(b'\t');
                push_logarithm(&mut lines, backoff);
            }
            lines.push(b'\n');
        }
    };
    let (mut ids, mut indices) = (Vec::new(), Vec::new());
    model.families(length, first_word..first_word + 1, &mut |context, family| {
        for index in family {
            ids.extend(context.iter().chain([&level.words[index]]));
            indices.push(index);
            if ids.len() >= BATCH {
                write(&ids, &indices);
                ids.clear();
                indices.clear();
            }
        }
    });
    write(&ids, &indices);
    lines
}

fn push_logarithm(line: &mut Vec<u8>, value: f32) {
    let logarithm = value.log10().max(NEVER as f32);
    line.extend_from_slice(zmij::Buffer::new().format(logarithm).as_bytes());
}
