//! The text in a file that its reader did not take.

use serde::{Deserialize, Serialize};

/// For staff alone, since it may say anything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PassedOver(Vec<Omission>);

/// All the text of one kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Omission {
    /// Such as "footnotes".
    pub kind: String,
    /// A line for each piece.
    pub text: String,
}

impl PassedOver {
    /// Spaces and punctuation alone are not worth reporting.
    pub fn add(&mut self, kind: &str, text: &str) {
        if !text.contains(char::is_alphanumeric) {
            return;
        }
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let text = Vec::from_iter(lines).join("\n");
        match self.0.iter_mut().find(|omission| omission.kind == kind) {
            Some(omission) => omission.text.extend(["\n", &text]),
            None => self.0.push(Omission { kind: kind.into(), text }),
        }
    }

    pub fn append(&mut self, other: &Self) {
        other.all().iter().for_each(|Omission { kind, text }| self.add(kind, text));
    }

    pub fn all(&self) -> &[Omission] {
        &self.0
    }
}

impl Omission {
    /// One line, with the start of the text.
    pub fn summary(&self) -> String {
        const QUOTED_WORDS: usize = 40;
        let mut words = self.text.split_whitespace();
        let start = Vec::from_iter(words.by_ref().take(QUOTED_WORDS)).join(" ");
        let more = if words.next().is_some() { " …" } else { "" };
        format!("passed over {}: {start}{more}", self.kind)
    }
}
