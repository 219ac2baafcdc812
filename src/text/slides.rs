//! Which slide was up when something was said, going by the words that the two share.

use foldhash::{HashMap, HashSet};

use super::topics::Topic;
use super::{Language, tokens};
use crate::transcript::{Word, sentences, span_ms};

/// What it costs to go on to the next slide, and more for each that is passed over. A word that is
/// on one slide in ten is worth 2.4.
const TURN: f32 = 1.5;
const SKIP: f32 = 0.3;
/// Slides are another talk's if less of their words' weight than this is said while they are up.
const LEAST_SAID: f32 = 0.25;
const TITLE_LETTERS: usize = 80;

pub struct Deck<'a> {
    slides: &'a [Vec<String>],
    language: Language,
    /// For each term, the slides that have it.
    places: HashMap<String, Vec<usize>>,
}

fn terms<'a>(texts: impl Iterator<Item = &'a str>, language: Language) -> Vec<String> {
    let tokens = texts.flat_map(tokens);
    let mut terms: Vec<String> =
        tokens.filter_map(|token| language.term(&token).map(String::from)).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

impl<'a> Deck<'a> {
    pub fn new(slides: &'a [Vec<String>], language: Language) -> Self {
        let mut places = HashMap::<_, Vec<_>>::default();
        for (slide, lines) in slides.iter().enumerate() {
            for term in terms(lines.iter().map(String::as_str), language) {
                places.entry(term).or_default().push(slide);
            }
        }
        Self { slides, language, places }
    }

    fn weight(&self, places: &[usize]) -> f32 {
        ((self.slides.len() + 1) as f32 / places.len() as f32).ln()
    }

    fn said_in(&self, words: &[Word]) -> Vec<(&String, &Vec<usize>)> {
        let said = terms(words.iter().map(|word| word.text.as_str()), self.language);
        said.iter().filter_map(|term| self.places.get_key_value(term)).collect()
    }

    /// A slide for each stretch of speech, never going back. Empty if they share no word.
    pub fn follow(&self, stretches: &[&[Word]]) -> Vec<usize> {
        let (mut scores, mut before) = (vec![0.0f32; self.slides.len()], Vec::new());
        for words in stretches {
            let mut from: Vec<u32> = (0..scores.len() as u32).collect();
            // The best way in from any earlier slide.
            let mut way = (f32::NEG_INFINITY, 0);
            for (slide, score) in scores.iter_mut().enumerate() {
                let stayed = *score;
                if way.0 - TURN > stayed {
                    (*score, from[slide]) = (way.0 - TURN, way.1);
                }
                way = if stayed >= way.0 - SKIP {
                    (stayed, slide as u32)
                } else {
                    (way.0 - SKIP, way.1)
                };
            }
            for (_, places) in self.said_in(words) {
                places.iter().for_each(|&slide| scores[slide] += self.weight(places));
            }
            before.push(from);
        }
        let best = (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let Some(last) = best.filter(|&slide| scores[slide] > 0.0) else { return Vec::new() };
        let back = |slide: &mut usize, from: &Vec<u32>| {
            Some(std::mem::replace(slide, from[*slide] as usize))
        };
        let mut path: Vec<usize> = before.iter().rev().scan(last, back).collect();
        path.reverse();
        path
    }

    /// When each slide came up. Empty if the speech does not bear them out.
    pub fn times(&self, passages: &[&[Word]]) -> Vec<(usize, u32)> {
        let sentences = Vec::from_iter(passages.iter().flat_map(|words| sentences(words)));
        let (path, mut said) = (self.follow(&sentences), HashSet::default());
        for (slide, words) in path.iter().zip(&sentences) {
            said.extend(
                self.said_in(words)
                    .into_iter()
                    .filter(|(_, on)| on.contains(slide))
                    .map(|(term, _)| term),
            );
        }
        let shown: HashSet<_> = path.iter().collect();
        let weight = |is_counted: &dyn Fn(&String, &[usize]) -> bool| -> f32 {
            let counted = self.places.iter().filter(|(term, on)| is_counted(term, on));
            counted.map(|(_, on)| self.weight(on)).sum()
        };
        if weight(&|term, _| said.contains(term))
            < LEAST_SAID * weight(&|_, on| on.iter().any(|s| shown.contains(s)))
        {
            return Vec::new();
        }
        let mut times: Vec<_> =
            path.into_iter().zip(sentences.iter().map(|words| span_ms(words).start)).collect();
        times.dedup_by_key(|(slide, _)| *slide);
        times
    }

    /// Its first line that is not on most of the others too.
    pub fn title(&self, slide: usize) -> String {
        let is_running = |line: &String| {
            let having = self.slides.iter().filter(|lines| lines.contains(line)).count();
            having > 2 && 2 * having > self.slides.len()
        };
        match self.slides[slide]
            .iter()
            .find(|line| line.contains(char::is_alphabetic) && !is_running(line))
        {
            Some(line) if line.chars().count() > TITLE_LETTERS => {
                format!("{line:.TITLE_LETTERS$}…")
            }
            Some(line) => line.clone(),
            None => format!("Slide {}", slide + 1),
        }
    }

    /// One for each of the `times`, except where a slide only adds to the last under the same title.
    pub fn chapters(&self, times: &[(usize, u32)], passages: &[&[Word]]) -> Vec<Topic> {
        let end_ms = passages.last().map_or(0, |words| span_ms(words).end);
        let mut chapters: Vec<Topic> = Vec::new();
        for &(slide, start_ms) in times.iter().filter(|(_, start_ms)| *start_ms < end_ms) {
            let has_ended =
                |words: &&[Word]| span_ms(words).start.midpoint(span_ms(words).end) < start_ms;
            let (title, first) = (self.title(slide), passages.partition_point(has_ended));
            match chapters.last_mut() {
                Some(last) if last.title == title => continue,
                Some(last) => (last.end_ms, last.passages.end) = (start_ms, first),
                None => {}
            }
            chapters.push(Topic {
                title,
                start_ms,
                end_ms,
                passages: first..passages.len(),
                slide: Some(slide + 1),
            });
        }
        chapters
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    fn chapters(said: &[&str]) -> Vec<(String, u32)> {
        let slides = [
            "Ferns|Spores and fronds",
            "Mosses|No roots",
            "Mosses|No roots|Rhizoids",
            "Lichens|Fungus with alga",
        ];
        let slides = slides.map(|slide| {
            Vec::from_iter(["Botany"].into_iter().chain(slide.split('|')).map(String::from))
        });
        let passages: Vec<_> =
            (0..).zip(said).map(|(at, text)| spoken(text, at * 10_000)).collect();
        let (deck, passages) = (
            Deck::new(&slides, Language::ENGLISH),
            Vec::from_iter(passages.iter().map(Vec::as_slice)),
        );
        let chapters = deck.chapters(&deck.times(&passages), &passages);
        chapters.into_iter().map(|chapter| (chapter.title, chapter.start_ms)).collect()
    }

    #[test]
    fn slides_are_followed_through_asides_and_another_talk_gets_none() {
        let talk = [
            "A fern has fronds",
            "Lichens come later",
            "It spreads by spores",
            "Now mosses, with no roots",
            "only rhizoids",
            "A lichen is a fungus",
        ];
        assert_eq!(
            chapters(&talk),
            [("Ferns".into(), 0), ("Mosses".into(), 30_000), ("Lichens".into(), 50_000)]
        );
        assert_eq!(chapters(&["The botany of the budget", "Taxes will rise"]), []);
    }
}
