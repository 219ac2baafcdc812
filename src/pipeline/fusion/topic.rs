//! Text on a recording's subject: its own documents, and what their lines find as queries.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{NamedModel, RecordingInfo};
use crate::asr::WindowHypothesis;
use crate::formats::document::Paged;
use crate::text::passage_index::PassageIndex;
use crate::text::sentences::sentences;
use crate::text::slides::Deck;
use crate::text::{Language, for_each_token, tokens};

/// Taken evenly from all the slides' lines, and from all the sentences of other text.
const MOST_LINES: usize = 300;
const MOST_SENTENCES: usize = 60;
/// A line with more unknown words than this is a table, a list of references or another language.
const MOST_UNKNOWN: f32 = 0.25;
/// A word that so many of the retrieved lines have is known, whatever the library says.
const ATTESTED: usize = 3;

/// Some text, with the slide that it belongs to if it is of the recording's first deck.
pub type Placed = (Option<usize>, String);

impl RecordingInfo {
    fn deck(&self) -> Option<&Paged> {
        self.documents.iter().find(|document| document.is_slides)
    }

    /// The lines of its slides, or else the sentences of its other documents.
    fn phrases(&self, of_slides: bool) -> impl Iterator<Item = Placed> {
        let documents =
            self.documents.iter().filter(move |document| document.is_slides == of_slides);
        documents.enumerate().flat_map(move |(number, document)| {
            document
                .phrases()
                .map(move |(page, text)| ((of_slides && number == 0).then_some(page), text.into()))
        })
    }

    /// Each as it stands. With nothing attached, they come from the catalogue.
    pub fn queries(&self) -> Vec<String> {
        let chosen = |of_slides, most| spread(self.phrases(of_slides).map(|(_, text)| text), most);
        let about = [&self.description.title, &self.description.description];
        match self.documents.as_slice() {
            [] => spread(
                about.into_iter().flat_map(|cell| sentences(cell)).map(String::from),
                MOST_SENTENCES,
            ),
            _ => [chosen(true, MOST_LINES), chosen(false, MOST_SENTENCES)].concat(),
        }
    }
}

/// Up to `most` different ones.
fn spread(all: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut seen = HashSet::default();
    let all: Vec<_> = all
        .filter(|text| text.contains(char::is_alphabetic) && seen.insert(text.clone()))
        .collect();
    all.iter().step_by(all.len().div_ceil(most).max(1)).cloned().collect()
}

pub struct Topic {
    info: Arc<RecordingInfo>,
    language: Language,
    pub own: Vec<Placed>,
    /// For each query, the lines that it found.
    found: HashMap<String, Vec<Arc<str>>>,
}

impl Topic {
    /// The `dictionary` is the general model.
    pub fn gather(
        info: &Arc<RecordingInfo>,
        language: Language,
        library: Option<&PassageIndex>,
        dictionary: Option<&NamedModel>,
    ) -> Result<Self> {
        let queries =
            BTreeSet::from_iter(info.queries().into_iter().chain(info.answers.keys().cloned()));
        let index_pages = || {
            PassageIndex::temporary(language, |take| {
                info.pages.iter().try_for_each(|page| take(None, page))
            })
        };
        let pages = (!info.pages.is_empty()).then(index_pages).transpose()?;
        let (mut found, mut distinct) = (HashMap::default(), HashSet::<Arc<str>>::default());
        for query in queries {
            let mut texts = info.answers.get(&query).cloned().unwrap_or_default();
            for index in library.into_iter().chain(&pages) {
                let best = index.best(&index.terms(&query), None, info.topics.results)?;
                texts.extend(best.into_iter().map(|(_, text)| text));
            }
            let lines = texts.iter().flat_map(|text| text.lines().flat_map(sentences));
            let shared = |line: &str| {
                distinct.get(line).cloned().unwrap_or_else(|| {
                    let line = Arc::<str>::from(line);
                    distinct.insert(line.clone());
                    line
                })
            };
            found.insert(query, lines.map(shared).collect::<Vec<_>>());
        }
        let mut own: Vec<Placed> = info.phrases(true).chain(info.phrases(false)).collect();
        own.dedup();
        let strange = strange_lines(&distinct, &own, dictionary);
        found.values_mut().for_each(|lines| lines.retain(|line| !strange.contains(line)));
        Ok(Self { info: info.clone(), language, own, found })
    }

    /// The slides that a window is about, with their neighbours, if each slide has its own model.
    pub fn slides_of(&self, heard: impl FnOnce() -> WindowHypothesis) -> Option<Range<usize>> {
        let (deck, neighbours) = self.info.deck().zip(self.info.topics.neighbours)?;
        let heard = heard();
        let slides = match deck.times.as_slice() {
            [] => Deck::new(&deck.pages, self.language)
                .follow(&Vec::from_iter(crate::transcript::sentences(&heard.words))),
            times => {
                let up_to = |ms: u32| times.partition_point(|shown| shown.start_ms <= ms);
                let during =
                    &times[up_to(heard.span_ms.start).saturating_sub(1)..up_to(heard.span_ms.end)];
                during.iter().map(|shown| shown.slide).collect()
            }
        };
        Some(
            slides.iter().min()?.saturating_sub(neighbours)
                ..slides.iter().max()?.saturating_add(neighbours).saturating_add(1),
        )
    }

    /// The documents' own text, each line once: that of some `slides` and of what is not slides, or all.
    pub fn own_text(&self, slides: Option<&Range<usize>>) -> BTreeSet<&str> {
        let is_in = |slide: Option<usize>| {
            slide.zip(slides).is_none_or(|(slide, slides)| slides.contains(&slide))
        };
        self.own.iter().filter(|(slide, _)| is_in(*slide)).map(|(_, text)| text.as_str()).collect()
    }

    /// What that text found.
    pub fn found_text(&self, slides: Option<&Range<usize>>) -> BTreeSet<&str> {
        let own = slides.map(|_| self.own_text(slides));
        let wanted = self
            .found
            .iter()
            .filter(|(query, _)| own.as_ref().is_none_or(|own| own.contains(query.as_str())));
        wanted.flat_map(|(_, lines)| lines).map(|line| &**line).collect()
    }
}

/// Those with too many words that are in neither the dictionary nor the documents.
fn strange_lines<'a>(
    lines: &'a HashSet<Arc<str>>,
    own: &[Placed],
    dictionary: Option<&NamedModel>,
) -> HashSet<&'a Arc<str>> {
    let is_listed = |token: &str| {
        dictionary.is_some_and(|source| source.model.vocabulary().id(token).is_some())
    };
    let mut uses = HashMap::<String, usize>::default();
    uses.extend(own.iter().flat_map(|(_, text)| tokens(text)).map(|token| (token, ATTESTED)));
    let mut doubted = Vec::new();
    for line in lines {
        let (mut count, mut unlisted) = (0, Vec::new());
        for_each_token(line, |token| {
            count += 1;
            unlisted.extend((!is_listed(token)).then(|| token.to_owned()));
        });
        BTreeSet::from_iter(&unlisted)
            .into_iter()
            .for_each(|token| *uses.entry(token.clone()).or_default() += 1);
        doubted.extend((!unlisted.is_empty()).then_some((line, count, unlisted)));
    }
    // With no dictionary, most sound words are seen only once or twice.
    let most = if dictionary.is_some() { MOST_UNKNOWN } else { 2.0 * MOST_UNKNOWN };
    doubted.retain(|(_, count, unlisted)| {
        unlisted.iter().filter(|token| uses[*token] < ATTESTED).count() as f32
            > most * *count as f32
    });
    doubted.into_iter().map(|(line, ..)| line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::slide_times::Shown;
    use crate::pipeline::fusion::TopicSettings;
    use crate::transcript::spoken;

    fn topic(neighbours: Option<usize>, times: Vec<Shown>) -> Topic {
        let pages =
            ["Ferns, and spores", "Mosses", "Lichens", "Algae"].map(|line| vec![line.to_owned()]);
        let answer = "The fern has spores on its leaves. Pteridoph Xq 12: Filic aff. nov.";
        let info = RecordingInfo {
            documents: vec![Paged { is_slides: true, pages: pages.into(), times }],
            answers: [("Ferns, and spores".into(), vec![answer.into()])].into(),
            pages: vec![
                "The leaves of the mosses have no veins.".into(),
                "The tax has no end.".into(),
            ],
            topics: TopicSettings { neighbours, ..TopicSettings::default() },
            ..RecordingInfo::default()
        };
        let words = ["the fern has on its leaves of have no veins tax end"];
        let dictionary = NamedModel::of_phrases("general", &words, None).unwrap();
        Topic::gather(&info.into(), Language::ENGLISH, None, dictionary.as_deref()).unwrap()
    }

    #[test]
    fn each_line_finds_its_own_text_and_strange_lines_are_dropped() {
        let topic = topic(None, Vec::new());
        let [fern, moss] =
            ["The fern has spores on its leaves.", "The leaves of the mosses have no veins."];
        assert_eq!(topic.found_text(None), [fern, moss].into());
        assert_eq!(topic.found_text(Some(&(1..3))), [moss].into());
    }

    #[test]
    fn a_window_takes_its_slides_by_the_file_or_else_by_its_words() {
        let heard = WindowHypothesis {
            span_ms: 10_000..30_000,
            words: spoken("Now for a lichen.", 10_000),
        };
        let times = Vec::from(
            [(0, 0), (1, 20_000), (2, 40_000)].map(|(slide, start_ms)| Shown { slide, start_ms }),
        );
        assert_eq!(topic(None, times.clone()).slides_of(|| heard.clone()), None);
        assert_eq!(topic(Some(0), times).slides_of(|| heard.clone()), Some(0..2));
        assert_eq!(topic(Some(0), Vec::new()).slides_of(|| heard.clone()), Some(2..3));
        assert_eq!(topic(Some(1), Vec::new()).slides_of(|| heard.clone()), Some(1..4));
    }
}
