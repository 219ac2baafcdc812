//! How well are changes of topic found? Excerpts of speeches are joined end to end, and the joins sought.
//!
//! The constants were chosen on the even-numbered texts of each file, so this takes the odd ones.

mod common;

use anyhow::Result;
use hearken::formats::document;
use hearken::text::Language;
use hearken::text::topics::topics;
use hearken::transcript::{Word, passages};

const WORD_MS: u32 = 400;

/// The number of the first word of each topic but the first.
type Boundaries = Vec<usize>;

fn main() -> Result<()> {
    let (mut random, mut recordings) = (fastrand::Rng::with_seed(1), Vec::new());
    for file in common::texts()? {
        let mut texts: Vec<Vec<String>> = Vec::new();
        for document in document::read(&file)?.take(240).skip(1).step_by(2) {
            texts.push(
                document?.text.split_whitespace().skip(100).take(2400).map(Into::into).collect(),
            );
        }
        texts.retain(|words| words.len() >= 600);
        for count in [3, 6, 12].into_iter().filter(|_| texts.len() >= 12) {
            let (mut words, mut joins) = (Vec::new(), Boundaries::new());
            for text in random.choose_multiple(&texts, count) {
                joins.extend((!words.is_empty()).then_some(words.len()));
                words.extend(text.iter().take(random.usize(600..2400)).cloned());
            }
            recordings.push((words, joins));
        }
    }
    let words: usize = recordings.iter().map(|(words, _)| words.len()).sum();
    println!("{} recordings, {words} words\n", recordings.len());
    println!("| Division | Pk | WindowDiff | Boundaries for each join |\n|---|---|---|---|");
    let report = |name: &str, divide: &mut dyn FnMut(&[String], usize) -> Boundaries| {
        let (mut sums, mut found, mut wanted) = ([0.0; 2], 0, 0);
        for (words, joins) in &recordings {
            let boundaries = divide(words, joins.len() + 1);
            let errors = errors(joins, &boundaries, words.len());
            sums = [0, 1].map(|at| sums[at] + errors[at] / recordings.len() as f64);
            (found, wanted) = (found + boundaries.len(), wanted + joins.len());
        }
        println!(
            "| {name} | {:.2} | {:.2} | {:.1} |",
            sums[0],
            sums[1],
            found as f64 / wanted as f64
        );
    };
    report("None", &mut |_, _| Vec::new());
    report("Even, told how many", &mut |words, parts| {
        (1..parts).map(|part| words.len() * part / parts).collect()
    });
    report("Hearken", &mut |words, _| found(words));
    report("Hearken, with 30% of the words wrong", &mut |words, _| {
        let mut heard = |at| if random.f32() < 0.3 { random.usize(..words.len()) } else { at };
        found(&(0..words.len()).map(|at| words[heard(at)].clone()).collect::<Vec<_>>())
    });
    Ok(())
}

fn found(words: &[String]) -> Boundaries {
    let word = |(text, start_ms): (&String, u32)| {
        let end_ms = start_ms + WORD_MS;
        Word { text: text.clone(), start_ms, end_ms, confidence: 1.0, ..Word::default() }
    };
    let words: Vec<Word> = words.iter().zip((0..).step_by(WORD_MS as usize)).map(word).collect();
    let topics = topics(&passages(&words).collect::<Vec<_>>(), Language::ENGLISH);
    topics.iter().skip(1).map(|topic| (topic.start_ms / WORD_MS) as usize).collect()
}

/// Pk and WindowDiff: how often two divisions disagree on whether there is a boundary, and on how
/// many there are, in a window of half the mean length of a topic.
fn errors(right: &[usize], found: &[usize], length: usize) -> [f64; 2] {
    let width = length / (right.len() + 1) / 2;
    let mut wrong = [0_u32; 2];
    for start in 0..length - width {
        let [right, found] = [right, found].map(|boundaries| {
            let up_to = |end: usize| boundaries.partition_point(|&at| at <= end);
            up_to(start + width) - up_to(start)
        });
        wrong[0] += u32::from((right > 0) != (found > 0));
        wrong[1] += u32::from(right != found);
    }
    wrong.map(|count| f64::from(count) / (length - width) as f64)
}
