//! A script as the aligner wants it: numbered words with times, and from those a lattice of tokens.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::formats::segments::{Item, Script, Segment, Written};
use crate::text::align::Lattice;
use crate::text::sentences::ends_sentence;
use crate::text::{Language, normalise, trimmed};

/// In round brackets these are a typist's remarks. Anything in square brackets is one.
const REMARKS: [&str; 10] = [
    "applause",
    "cheers",
    "coughs",
    "crosstalk",
    "inaudible",
    "laughs",
    "laughter",
    "music",
    "pause",
    "unintelligible",
];
const LONGEST_REMARK: usize = 30;

/// When two words count as the same.
#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// If not, words are compared as sclite compares them: as written, apart from case.
    pub normalise: bool,
    /// "gov-" is right for "government", as with sclite's `-F`. Only where not normalising.
    pub fragments: bool,
    /// Whose normaliser, stop list and stemmer. If none is given, each recording's own.
    pub language: Option<Language>,
    /// A sentence of the reference in another language has that one's stop list and stemmer.
    pub follows_sentences: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { normalise: true, fragments: false, language: None, follows_sentences: false }
    }
}

impl Rules {
    pub fn normaliser(self) -> &'static str {
        if self.normalise { self.language.unwrap_or_default().normaliser() } else { "none" }
    }

    /// With a language: its own, or one that is `known` of the recording, or that of its reference.
    pub(super) fn settled(self, known: Option<Language>, reference: &Script) -> Self {
        let language = self.language.or(known).or_else(|| reference.language());
        Self { language, follows_sentences: self.language.is_none(), ..self }
    }

    pub(super) fn same(self, said: &str, heard: &str) -> bool {
        let part_of = |fragment: &str, word: &str| {
            fragment
                .strip_suffix('-')
                .is_some_and(|start| !start.is_empty() && word.starts_with(start))
                || fragment
                    .strip_prefix('-')
                    .is_some_and(|end| !end.is_empty() && word.ends_with(end))
        };
        said == heard || (self.fragments && (part_of(said, heard) || part_of(heard, said)))
    }
}

/// An [`Item`] whose words are places in [`Numbered::words`].
pub enum Node {
    Word(usize),
    Choice(Vec<Vec<Node>>),
}

pub struct Numbered<'a> {
    pub words: Vec<&'a Written>,
    /// For each word: its own time, or else its share of its segment's.
    pub spans_ms: Vec<Option<Range<u32>>>,
    /// In order of time, each with the number of its first word.
    pub segments: Vec<(&'a Segment, usize, Vec<Node>)>,
}

impl<'a> Numbered<'a> {
    pub fn new(script: &'a Script) -> Self {
        let mut sorted: Vec<&Segment> = script.segments.iter().collect();
        if sorted.iter().all(|segment| segment.span_ms.is_some()) {
            sorted.sort_by_key(|segment| segment.span_ms.as_ref().map(|span| span.start));
        }
        let mut numbered = Self { words: Vec::new(), spans_ms: Vec::new(), segments: Vec::new() };
        for segment in sorted {
            let first = numbered.words.len();
            let nodes = number(&segment.items, &mut numbered.words);
            let words = &numbered.words[first..];
            let share = |at: usize| {
                let span = segment.span_ms.as_ref()?;
                Some(span.start + (span.len() as u64 * at as u64 / words.len() as u64) as u32)
            };
            let span =
                |at: usize| words[at].span_ms.clone().or_else(|| Some(share(at)?..share(at + 1)?));
            numbered.spans_ms.extend((0..words.len()).map(span));
            numbered.segments.push((segment, first, nodes));
        }
        numbered
    }

    /// That of each word.
    pub fn languages(&self, rules: Rules) -> Vec<Language> {
        let main = rules.language.unwrap_or_default();
        if !rules.follows_sentences {
            return vec![main; self.words.len()];
        }
        let starts = self.segments.iter().map(|segment| segment.1);
        let ends = (1..=self.words.len()).filter(|end| ends_sentence(&self.words[end - 1].text));
        let cuts =
            Vec::from_iter(BTreeSet::from_iter(starts.chain(ends).chain([self.words.len()])));
        let sentences = || cuts.array_windows().map(|&[start, end]| start..end);
        let each = main.of_each(&Vec::from_iter(sentences().map(|words| self.written(words))));
        sentences().zip(each).flat_map(|(words, language)| words.map(move |_| language)).collect()
    }

    pub fn is_timed(&self) -> bool {
        self.spans_ms.iter().all(Option::is_some)
    }

    /// The latest time in it.
    pub fn end_ms(&self) -> Option<u32> {
        let segments = self.segments.iter().map(|segment| &segment.0.span_ms);
        segments.chain(&self.spans_ms).flatten().map(|span| span.end).max()
    }

    /// The middle of a word, or of the latest word in a choice.
    pub fn middle_ms(&self, node: &Node) -> u32 {
        match node {
            Node::Word(at) => {
                self.spans_ms[*at].as_ref().map_or(0, |span| span.start.midpoint(span.end))
            }
            Node::Choice(choice) => {
                choice.iter().flatten().map(|node| self.middle_ms(node)).max().unwrap_or(0)
            }
        }
    }

    pub fn written(&self, words: Range<usize>) -> String {
        self.words[words].iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }
}

fn number<'a>(items: &'a [Item], words: &mut Vec<&'a Written>) -> Vec<Node> {
    let node = |item: &'a Item| match item {
        Item::Word(word) => {
            words.push(word);
            Node::Word(words.len() - 1)
        }
        Item::Choice(choice) => {
            Node::Choice(choice.iter().map(|items| number(items, words)).collect())
        }
    };
    items.iter().map(node).collect()
}

pub struct Token {
    pub text: String,
    /// The numbers of the words that it stands for.
    pub words: Range<usize>,
    pub optional: bool,
    pub language: Language,
}

impl Token {
    pub fn term(&self) -> Option<String> {
        self.language.term(trimmed(&self.text)).filter(|term| !term.is_empty()).map(Into::into)
    }
}

/// The tokens of `nodes`, and the ways in which they can be read.
pub fn tokenise(script: &Numbered, nodes: &[&Node], rules: Rules) -> (Vec<Token>, Lattice) {
    let (mut tokens, mut lattice) = (Vec::new(), Lattice::line(0));
    add(script, nodes, rules, &mut tokens, &mut lattice);
    (tokens, lattice)
}

fn add(
    script: &Numbered,
    nodes: &[&Node],
    rules: Rules,
    tokens: &mut Vec<Token>,
    lattice: &mut Lattice,
) {
    let language = rules.language.unwrap_or_default();
    let plain = |node: &Node| matches!(node, Node::Word(at) if !script.words[*at].optional);
    for run in nodes.chunk_by(|a, b| plain(a) && plain(b)) {
        if let [Node::Choice(choice)] = run {
            lattice.push_choice(choice, |lattice, nodes| {
                add(script, &nodes.iter().collect::<Vec<_>>(), rules, tokens, lattice)
            });
            continue;
        }
        let number = |node: &&Node| if let Node::Word(at) = node { Some(*at) } else { None };
        let (numbers, optional): (Vec<usize>, _) =
            (run.iter().filter_map(number).collect(), !plain(run[0]));
        let texts = numbers.iter().map(|&at| script.words[at].text.as_str());
        let made = if rules.normalise {
            language.normalise(without_remarks(texts.collect()))
        } else {
            let token = |(at, text): (usize, &str)| normalise::Token {
                text: text.to_lowercase(),
                words: at..at + 1,
            };
            texts.enumerate().map(token).collect()
        };
        for normalise::Token { text, words } in made {
            let [first, last] = [words.start, words.end - 1].map(|at| numbers[at]);
            tokens.push(Token { text, words: first..last.max(first) + 1, optional, language });
            lattice.push_word(optional);
        }
    }
}

/// Blanks such words as "[door slams]", and leaves the others in their places.
fn without_remarks(mut words: Vec<&str>) -> Vec<&str> {
    for at in 0..words.len() {
        if let Some((before, _)) = words[at].split_once('[')
            && let Some(length) =
                words[at..].iter().take(LONGEST_REMARK).position(|word| word.contains(']'))
        {
            let after = words[at + length].rsplit(']').next().unwrap_or_default();
            words[at..=at + length].fill("");
            words[at + length] = after;
            if !trimmed(before).is_empty() {
                words[at] = before;
            }
        } else if words[at].starts_with('(')
            && words[at].contains(')')
            && REMARKS.contains(&trimmed(words[at]).to_lowercase().as_str())
        {
            words[at] = "";
        }
    }
    words
}
