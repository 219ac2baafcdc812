//! Texts that begin alike, as a tree of tokens, so that what they share is worked out once.

use foldhash::HashMap;

/// Added to the score of a token that another may not attend to.
const UNSEEN: f32 = -1e9;

pub struct Node {
    pub token: u32,
    /// How many tokens come before it in its text.
    pub position: usize,
    parent: Option<usize>,
}

#[derive(Default)]
pub struct Tree {
    /// Each comes after its parent.
    pub nodes: Vec<Node>,
    children: HashMap<(Option<usize>, u32), usize>,
}

impl Tree {
    /// Returns the node of each token.
    pub fn add(&mut self, tokens: &[u32]) -> Vec<usize> {
        let mut path: Vec<usize> = Vec::new();
        for (position, &token) in tokens.iter().enumerate() {
            let parent = path.last().copied();
            path.push(*self.children.entry((parent, token)).or_insert_with(|| {
                self.nodes.push(Node { token, position, parent });
                self.nodes.len() - 1
            }));
        }
        path
    }

    /// A row for each node, which lets it attend only to itself and to what comes before it in its text.
    pub fn mask(&self) -> Vec<f32> {
        let count = self.nodes.len();
        let mut mask = vec![UNSEEN; count * count];
        for (at, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                mask.copy_within(parent * count..(parent + 1) * count, at * count);
            }
            mask[at * count + at] = 0.0;
        }
        mask
    }
}
