//! Which passages of a recording are a person's.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::archive::Passage;
use crate::formats::catalogue::{Description, listed};
use crate::transcript::is_anonymous;

/// Who speaks each passage, in a transcript that names anyone.
#[derive(Serialize, Deserialize)]
pub struct Voices {
    /// Empty for passages that have none.
    labels: Vec<String>,
    of_passages: Vec<u32>,
}

/// For each label, whether it may be one person's.
pub struct Share(Vec<bool>);

fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

impl Voices {
    pub fn of(passages: &[Passage]) -> Option<Self> {
        let (mut labels, mut numbers) = (Vec::new(), HashMap::new());
        let mut of_passages = Vec::new();
        for label in passages.iter().map(|passage| passage.speaker().unwrap_or_default()) {
            of_passages.push(*numbers.entry(label).or_insert_with(|| {
                labels.push(label.to_owned());
                labels.len() as u32 - 1
            }));
        }
        Some(Self { labels, of_passages }).filter(|voices| voices.names().next().is_some())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(String::as_str).filter(|label| !is_anonymous(label))
    }

    /// Someone whom only the catalogue names is among the numbered speakers. Where there are none,
    /// the transcript may call them anything, so only the catalogue's other people are ruled out.
    pub fn share_of(&self, name: &str, about: &Description) -> Share {
        let is_named = self.names().any(|label| same(label, name));
        let has_numbered = self.labels.iter().any(|label| label.len() > 1 && is_anonymous(label));
        let is_another = |label: &str| {
            listed(&about.speaker).chain(listed(&about.interviewer)).any(|other| same(other, label))
        };
        let may_be = |label: &String| match is_named {
            true => same(label, name),
            false => is_anonymous(label) || !(has_numbered || is_another(label)),
        };
        Share(self.labels.iter().map(may_be).collect())
    }

    pub fn is_in(&self, passage: u32, share: &Share) -> bool {
        share.0[self.of_passages[passage as usize] as usize]
    }
}
