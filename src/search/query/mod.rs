//! What someone typed, as things to look for and a condition on them. Nothing is a syntax error:
//! an operator, a bracket or a quotation mark that lacks its partner is passed over.

mod lexer;
pub(super) mod request;
mod suggest;

use std::iter::Peekable;

use crate::text;
use crate::text::Language;
use lexer::Lexeme;
use request::{MAX_CHARACTERS, MAX_WORDS, Refused};

/// Brackets inside more than this many others are passed over.
const DEEPEST: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Pattern {
    /// A token in any of its forms.
    Word(String),
    /// The same, only in guest passages, as elsewhere it is a stop word.
    GuestWord(String),
    /// These very tokens.
    Phrase(Vec<String>),
    Prefix(String),
    /// In any order, with at most so many tokens between each and the next.
    Near(Vec<Pattern>, u32),
}

impl Pattern {
    pub fn tokens(&self) -> Vec<&String> {
        match self {
            Self::Word(token) | Self::GuestWord(token) | Self::Prefix(token) => vec![token],
            Self::Phrase(tokens) => tokens.iter().collect(),
            Self::Near(members, _) => members.iter().flat_map(Self::tokens).collect(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Sought {
    pub typed: String,
    pub pattern: Pattern,
    /// The one part of the catalogue to look in. Otherwise it is looked for everywhere.
    pub part: Option<u32>,
}

/// What a sought thing does for a passage that has it, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Role {
    Excludes,
    Ranks,
    MakesHit,
}

/// What must be true of a recording.
#[derive(Debug, PartialEq)]
pub enum Condition {
    /// It has the sought thing of this number.
    Has(usize),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// Which of up to 64 recordings meet it, a bit for each. `having` says which have a thing; its second
    /// argument asks for certainty.
    pub fn met_by(&self, surely: bool, having: &impl Fn(usize, bool) -> u64) -> u64 {
        let met_by = |condition: &Self| condition.met_by(surely, having);
        match self {
            Self::Has(sought) => having(*sought, surely),
            Self::Not(condition) => !condition.met_by(true, having),
            Self::All(conditions) => conditions.iter().map(met_by).fold(u64::MAX, |a, b| a & b),
            Self::Any(conditions) => conditions.iter().map(met_by).fold(0, |a, b| a | b),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Query {
    /// What it was read as.
    pub language: Language,
    pub sought: Vec<(Sought, Role)>,
    pub condition: Condition,
    /// Every token of the loose words, the common ones too.
    pub loose: Vec<String>,
    /// Stop words of its language that mean something in a guest passage.
    guest_words: Vec<String>,
}

enum Node {
    One(Sought),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
    /// Side by side, with no operator.
    Row(Vec<Node>),
}

type Lexemes = Peekable<std::vec::IntoIter<Lexeme>>;

impl Query {
    pub fn parse(typed: &str, language: Language) -> Result<Self, Refused> {
        Self::with_guests(typed, language, |_| false)
    }

    /// For recordings with passages in other languages, where a stop word may be a word like any other.
    pub fn with_guests(
        typed: &str,
        language: Language,
        is_guest_word: impl Fn(&str) -> bool,
    ) -> Result<Self, Refused> {
        if typed.chars().count() > MAX_CHARACTERS {
            return Err(Refused::TooLong);
        }
        let mut guest_words = text::tokens(typed);
        if guest_words.len() > MAX_WORDS {
            return Err(Refused::TooManyWords);
        }
        guest_words.retain(|word| language.is_stop_word(word) && is_guest_word(word));
        let nodes = row(&mut lexer::lexemes(typed, language).into_iter().peekable(), 0);
        let mut query = Self {
            language,
            sought: Vec::new(),
            condition: Condition::All(Vec::new()),
            loose: Vec::new(),
            guest_words,
        };
        if !typed.trim().is_empty() {
            query.condition = query.add(Node::Row(nodes), Role::MakesHit);
        }
        Ok(query)
    }

    /// Whether it is only words, of which any will do. Only then can a passage with none answer it.
    pub fn is_loose(&self) -> bool {
        let is_word = |(sought, role): &(Sought, Role)| {
            matches!(
                (&sought.pattern, sought.part, role),
                (Pattern::Word(_) | Pattern::GuestWord(_), None, Role::MakesHit)
            )
        };
        let is_plain = |condition: &Condition| matches!(condition, Condition::Has(_));
        !self.loose.is_empty()
            && self.sought.iter().all(is_word)
            && matches!(&self.condition, Condition::Any(any) if any.iter().all(is_plain))
    }

    /// Whether it is one stop word, and that is what `pattern` seeks.
    pub fn is_one_stop_word(&self, pattern: &Pattern) -> bool {
        self.sought.iter().all(|(other, _)| other.pattern.tokens() == pattern.tokens())
            && matches!(pattern, Pattern::Phrase(words)
                if words.len() == 1 && self.language.is_stop_word(&words[0]))
    }

    fn add(&mut self, node: Node, role: Role) -> Condition {
        let mut each =
            |nodes: Vec<Node>| nodes.into_iter().map(|node| self.add(node, role)).collect();
        match node {
            Node::All(nodes) => Condition::All(each(nodes)),
            Node::Any(nodes) => Condition::Any(each(nodes)),
            Node::Not(node) => Condition::Not(self.add(*node, Role::Excludes).into()),
            Node::Row(nodes) => self.add_row(nodes, role),
            Node::One(sought) => {
                let is_same = |(other, its_role): &(Sought, Role)| {
                    (&other.pattern, other.part, *its_role) == (&sought.pattern, sought.part, role)
                };
                Condition::Has(self.sought.iter().position(is_same).unwrap_or_else(|| {
                    self.sought.push((sought, role));
                    self.sought.len() - 1
                }))
            }
        }
    }

    /// All but loose words are required. Of those, one is, unless something else makes the hits.
    fn add_row(&mut self, nodes: Vec<Node>, role: Role) -> Condition {
        // Brackets around mere words are punctuation.
        let nodes = nodes.into_iter().flat_map(|node| match node {
            Node::Row(aside) if aside.iter().all(|node| node.word().is_some()) => aside,
            node => vec![node],
        });
        let (mut loose, required): (Vec<_>, Vec<_>) = nodes.partition(Node::is_loose);
        let words: Vec<String> = loose.iter().filter_map(Node::word).map(String::from).collect();
        let only_ranks = required.iter().any(Node::makes_hits);
        let are_all_common =
            !loose.is_empty() && loose.iter().all(|node| node.is_common(self.language));
        loose.retain(|node| !node.is_common(self.language));
        let in_guests = words.iter().filter(|word| self.guest_words.contains(word)).map(|word| {
            let pattern = Pattern::GuestWord(word.clone());
            Node::One(Sought { typed: word.clone(), pattern, part: None })
        });
        // Several stop words in a row are a phrase in any language.
        loose.extend(in_guests.filter(|_| !are_all_common || words.len() == 1));
        if are_all_common && !only_ranks {
            // "To be or not to be" can only mean those words in that order.
            let (typed, pattern) = (words.join(" "), Pattern::Phrase(words));
            loose.push(Node::One(Sought { typed, pattern, part: None }));
        } else if role != Role::Excludes {
            self.loose.extend(words);
        }
        let mut all: Vec<_> = required.into_iter().map(|node| self.add(node, role)).collect();
        let is_needed = !only_ranks && !loose.is_empty();
        let any = self.add(Node::Any(loose), if only_ranks { role.min(Role::Ranks) } else { role });
        if all.is_empty() {
            return any;
        }
        all.extend(is_needed.then_some(any));
        Condition::All(all)
    }
}

impl Node {
    fn word(&self) -> Option<&str> {
        match self {
            Self::One(Sought { pattern: Pattern::Word(word), part: None, .. }) => Some(word),
            _ => None,
        }
    }

    fn is_common(&self, language: Language) -> bool {
        self.word().is_some_and(|word| language.is_stop_word(word))
    }

    fn is_loose(&self) -> bool {
        match self {
            Self::One(Sought { pattern: Pattern::Word(_) | Pattern::Prefix(_), part, .. }) => {
                part.is_none()
            }
            Self::Any(nodes) => nodes.iter().all(Self::is_loose),
            _ => false,
        }
    }

    fn makes_hits(&self) -> bool {
        match self {
            Self::One(sought) => sought.part.is_none(),
            Self::Not(_) => false,
            Self::All(nodes) | Self::Any(nodes) | Self::Row(nodes) => {
                nodes.iter().any(Self::makes_hits)
            }
        }
    }
}

fn row(lexemes: &mut Lexemes, depth: usize) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some(next) = lexemes.peek() {
        if matches!(next, Lexeme::Sought(_) | Lexeme::Not | Lexeme::Open) {
            let all = |lexemes: &mut Lexemes| {
                joined(lexemes, Lexeme::And, Node::All, |lexemes| unit(lexemes, depth))
            };
            nodes.extend(joined(lexemes, Lexeme::Or, Node::Any, all));
        } else if lexemes.next() == Some(Lexeme::Close) && depth > 0 {
            break;
        }
    }
    nodes
}

fn joined(
    lexemes: &mut Lexemes,
    operator: Lexeme,
    join: fn(Vec<Node>) -> Node,
    operand: impl Fn(&mut Lexemes) -> Option<Node>,
) -> Option<Node> {
    let mut nodes = Vec::from_iter(operand(lexemes));
    while lexemes.next_if_eq(&operator).is_some() {
        nodes.extend(operand(lexemes));
    }
    if nodes.len() > 1 { Some(join(nodes)) } else { nodes.pop() }
}

fn unit(lexemes: &mut Lexemes, depth: usize) -> Option<Node> {
    let is_sought = |lexeme: &Lexeme| matches!(lexeme, Lexeme::Sought(_));
    match lexemes.next_if(|next| is_sought(next) || matches!(next, Lexeme::Not | Lexeme::Open))? {
        Lexeme::Not => Some(Node::Not(unit(lexemes, depth)?.into())),
        Lexeme::Sought(mut sought) => {
            while let Some(Lexeme::Near(distance)) =
                lexemes.next_if(|next| matches!(next, Lexeme::Near(_)))
                && let Some(Lexeme::Sought(other)) = lexemes.next_if(is_sought)
            {
                sought.typed = format!("{} {}", sought.typed, other.typed);
                sought.pattern = Pattern::Near(vec![sought.pattern, other.pattern], distance);
            }
            Some(Node::One(sought))
        }
        _ if depth == DEEPEST => None,
        _ => Some(row(lexemes, depth + 1)).filter(|nodes| !nodes.is_empty()).map(Node::Row),
    }
}
