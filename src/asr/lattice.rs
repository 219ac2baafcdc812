//! Every way through a stretch of sound that beam search kept.

use std::ops::Range;

/// A token, and the frames that it lasts.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub id: usize,
    pub frames: Range<usize>,
    pub probability: f32,
}

/// A step into a node from an earlier one.
pub struct Step {
    pub from: usize,
    pub token: Option<Token>,
    pub score: f32,
}

/// For each node, the steps into it with the best path's first. Node 0 is the start, and the last
/// is the end.
pub struct Lattice(Vec<Vec<Step>>);

pub fn log_add(a: f32, b: f32) -> f32 {
    if a == f32::NEG_INFINITY { b } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

impl Lattice {
    pub fn new() -> Self {
        Self(vec![Vec::new()])
    }

    pub fn add_node(&mut self, steps: Vec<Step>) -> usize {
        self.0.push(steps);
        self.0.len() - 1
    }

    pub fn best(&self) -> Vec<Token> {
        self.path(|node| &self.0[node][0])
    }

    /// Paths drawn by their probability once scores are multiplied by `sharpness`, the same every time.
    pub fn samples(&self, sharpness: f32) -> impl Iterator<Item = Vec<Token>> {
        let via = move |reach: &[f32], step: &Step| reach[step.from] + sharpness * step.score;
        let mut reach = vec![0.0];
        for steps in &self.0[1..] {
            reach.push(steps.iter().map(|step| via(&reach, step)).fold(f32::NEG_INFINITY, log_add));
        }
        let mut random = fastrand::Rng::with_seed(0);
        std::iter::repeat_with(move || {
            self.path(|node| {
                let (steps, mut left) = (&self.0[node], random.f32());
                let drawn = steps.iter().find(|step| {
                    left -= (via(&reach, step) - reach[node]).exp();
                    left <= 0.0
                });
                drawn.unwrap_or(&steps[0])
            })
        })
    }

    fn path<'a>(&'a self, mut step_into: impl FnMut(usize) -> &'a Step) -> Vec<Token> {
        let (mut tokens, mut node) = (Vec::new(), self.0.len() - 1);
        while node > 0 {
            let step = step_into(node);
            tokens.extend(step.token.clone());
            node = step.from;
        }
        tokens.reverse();
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_drawn_as_often_as_they_are_likely() {
        let step = |from, id, probability: f32| Step {
            from,
            token: Some(Token { id, frames: 0..1, probability }),
            score: probability.ln(),
        };
        let mut lattice = Lattice::new();
        let middle = lattice.add_node(vec![step(0, 1, 0.6), step(0, 2, 0.2)]);
        lattice.add_node(vec![step(middle, 3, 1.0), step(0, 4, 0.2)]);
        let ids = |path: Vec<Token>| path.iter().map(|token| token.id).collect::<Vec<_>>();
        assert_eq!(ids(lattice.best()), [1, 3]);
        for (sharpness, path, share) in
            [(1.0, &[1, 3][..], 0.6), (1.0, &[4], 0.2), (2.0, &[2, 3], 0.04 / 0.44)]
        {
            let drawn = lattice.samples(sharpness).take(4_000).map(ids);
            let found = drawn.filter(|drawn| drawn == path).count() as f32 / 4_000.0;
            assert!((found - share).abs() < 0.025, "{path:?}: {found}");
        }
    }
}
