//! Passages that answer a query without having its words, and their place in a ranking.

use super::{Merit, RankedPassage, RankedRecording, Ranking};
use crate::search::Match;
use crate::search::index::view::View;

pub struct Hint {
    pub document: u32,
    pub passage: u32,
    /// What it adds to the passage's score.
    pub bonus: f32,
    /// Whether it is enough to make the passage a hit.
    pub makes_hit: bool,
    /// The word of the query that expansion added to the passage, if that is the reason.
    pub added: Option<String>,
}

impl Ranking {
    /// Its recordings must still be in the order of their documents.
    pub fn add_hints(&mut self, view: &View, mut hints: Vec<Hint>) {
        hints.sort_by_key(|hint| (hint.document, hint.passage, !hint.makes_hit));
        let known = self.recordings.len();
        for hints in hints.chunk_by(|a, b| a.document == b.document) {
            let document = hints[0].document;
            let found =
                self.recordings[..known].binary_search_by_key(&document, |one| one.document);
            let at = match found {
                Ok(at) => at,
                Err(_) if hints.iter().any(|hint| hint.makes_hit) => {
                    self.recordings.push(RankedRecording {
                        document,
                        recording: view.document(document).recording,
                        merit: Merit { kind: Match::Related, score: 0.0 },
                        whole: 0.0,
                        catalogue_match: false,
                        passages: 0..0,
                    });
                    self.recordings.len() - 1
                }
                Err(_) => continue,
            };
            let recording = &mut self.recordings[at];
            let mut passages = self.passages[recording.passages.clone()].to_vec();
            for hint in hints {
                let mut score = recording.whole + hint.bonus;
                match passages.binary_search_by_key(&hint.passage, |passage| passage.number) {
                    Ok(at) => {
                        passages[at].merit.score += hint.bonus;
                        score = passages[at].merit.score;
                    }
                    Err(at) if hint.makes_hit => {
                        self.added.extend(
                            hint.added.clone().map(|word| ((document, hint.passage), word)),
                        );
                        let merit = Merit { kind: Match::Related, score };
                        passages
                            .insert(at, RankedPassage { document, number: hint.passage, merit });
                    }
                    Err(_) => {}
                }
                recording.merit.score = recording.merit.score.max(score);
            }
            // The old stretch of passages is left behind, since the new one may be longer.
            recording.passages = self.passages.len()..self.passages.len() + passages.len();
            self.passages.extend(passages);
        }
    }
}
