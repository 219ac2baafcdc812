//! How well stemmers group a language's words, and how soon the language is told, on treebanks.
//!
//! cargo bench --bench stemming -- LANGUAGE FILE.conllu...
//!
//! Each different noun, name, verb and adjective is a query. It should find the words that have its
//! lemma, and finds those that have its stem. Precision and recall are averaged over the queries.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use anyhow::{Context, Result};
use frostem::{Algorithm, Stemmer};
use hearken::text::{Language, folded};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let language: Language =
        arguments.next().context("give a language and CoNLL-U files")?.parse()?;
    let treebank = arguments.map(std::fs::read_to_string).collect::<Result<String, _>>()?;
    let words: Vec<_> = treebank.lines().filter_map(form_and_lemma).collect();
    let snowball = |algorithm, word: &str| folded(&Stemmer::new(algorithm).stem(word));

    println!("{} words\n{:<28}precision  recall       F", words.len(), "");
    score("No stemming", &words, folded);
    if language == Language::SPANISH {
        score("Snowball, with accents", &words, |word| snowball(Algorithm::Spanish, word));
        score("Snowball, without", &words, |word| snowball(Algorithm::Spanish, &folded(word)));
    } else {
        score("Dutch Snowball", &words, |word| snowball(Algorithm::Dutch, &folded(word)));
    }
    score("Hearken", &words, |word| language.stem(&folded(word)).into());

    let sentences: Vec<_> =
        treebank.lines().filter_map(|line| line.strip_prefix("# text = ")).collect();
    for length in [1, 5] {
        let told: Vec<_> =
            sentences.chunks(length).map(|run| Language::of_text(&run.join(" "))).collect();
        let right = told.iter().filter(|told| **told == Some(language)).count();
        let wrong = told.iter().flatten().count() - right;
        println!(
            "Of {} runs of {length} sentences, {right} are told rightly and {wrong} wrongly",
            told.len()
        );
    }
    Ok(())
}

fn form_and_lemma(line: &str) -> Option<(String, String)> {
    let [_, form, lemma, kind, ..] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
    let is_content = ["NOUN", "PROPN", "VERB", "ADJ"].contains(&kind);
    (is_content && form.chars().all(char::is_alphabetic))
        .then(|| (form.to_lowercase(), folded(lemma)))
}

fn counts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, f64> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1.0);
    counts
}

fn score(name: &str, words: &[(String, String)], stem: impl Fn(&str) -> String) {
    let found = counts(words.iter().map(|(form, _)| stem(form)));
    let wanted = counts(words.iter().map(|(_, lemma)| lemma));
    let right = counts(words.iter().map(|(form, lemma)| (stem(form), lemma)));
    let queries: HashSet<_> = words.iter().collect();
    let (mut precision, mut recall) = (0.0, 0.0);
    for (form, lemma) in &queries {
        let share = right[&(stem(form), lemma)] / queries.len() as f64;
        precision += share / found[&stem(form)];
        recall += share / wanted[lemma];
    }
    let f = 2.0 * precision * recall / (precision + recall);
    println!("{name:<28}{precision:>9.3}{recall:>8.3}{f:>8.3}");
}
