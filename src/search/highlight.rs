//! Which words of a passage answer a query, and at which of them to start playing.

use std::collections::HashSet;

use super::Query;
use crate::text;
use crate::text::normalise::normalise;
use crate::transcript::Word;

/// Matches within this many tokens of each other are heard as one.
const NEARBY: usize = 8;

pub struct Highlights {
    /// For each word of the passage.
    pub marked: Vec<bool>,
    /// The first word of the best match.
    pub first: usize,
}

impl Highlights {
    pub fn find(query: &Query, words: &[Word]) -> Self {
        let said = normalise(words.iter().map(|word| word.text.as_str()));
        let (owners, tokens): (Vec<_>, Vec<_>) =
            said.into_iter().map(|token| (token.words, token.text)).unzip();
        let mut marked = vec![false; words.len()];

        // The loose words count as a phrase too, where they were said just as they were typed.
        let mut phrase_start = None;
        for phrase in query.phrases.iter().chain([&query.loose]).filter(|phrase| !phrase.is_empty())
        {
            for (start, _) in
                tokens.windows(phrase.len()).enumerate().filter(|(_, said)| said == phrase)
            {
                marked[owners[start].start..owners[start + phrase.len() - 1].end].fill(true);
                phrase_start.get_or_insert(start);
            }
        }

        let wanted = query.terms();
        let matches: Vec<(usize, _)> = (tokens.iter().enumerate())
            .filter_map(|(at, token)| {
                Some((at, text::term(token).filter(|term| wanted.iter().any(|w| w == term))?))
            })
            .collect();
        matches.iter().for_each(|(at, _)| marked[owners[*at].clone()].fill(true));
        let richness = |start: &usize| {
            let near = matches.iter().filter(|(at, _)| (*start..start + NEARBY).contains(at));
            near.map(|(_, term)| term).collect::<HashSet<_>>().len()
        };
        let richest = || matches.iter().map(|(at, _)| *at).rev().max_by_key(richness);
        Self { first: phrase_start.or_else(richest).map_or(0, |token| owners[token].start), marked }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    /// The passage with its marked words in capitals, and `>` before the first to play.
    fn shown(query: &str, passage: &str) -> String {
        let words = spoken(passage, 0);
        let Highlights { marked, first } = Highlights::find(&Query::parse(query).unwrap(), &words);
        let show = |(i, word): (usize, &Word)| {
            let text = if marked[i] { word.text.to_uppercase() } else { word.text.clone() };
            if i == first { format!(">{text}") } else { text }
        };
        words.iter().enumerate().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn marks_and_jumps_to_what_was_asked_for() {
        assert_eq!(shown("farming", "the farms, a farm"), "the >FARMS, a FARM");
        assert_eq!(shown("\"new deal\"", "a new day, a new deal"), "a new day, a >NEW DEAL");
        assert_eq!(shown("mr bungle", "ask Mr. Bungle"), "ask >MR. BUNGLE");
        assert_eq!(shown("to be or not", "to me, to be, or not"), "to me, >TO BE, OR NOT");
        assert_eq!(shown("21st", "the twenty first day"), "the >TWENTY FIRST day");
        assert_eq!(shown("\"BBC at ten a m\"", "a B B C at 10:00 AM"), "a >B B C AT 10:00 AM");
        assert_eq!(
            shown("moon rocket", "moon as it was to be for us all rocket to moon"),
            "MOON as it was to be for us all >ROCKET to MOON"
        );
    }
}
