//! The results of a search, or of browsing, which is a search for nothing.

use askama::Template;
use axum::response::Html;

use super::reading::{Run, hedge};
use super::timeline::Column;
use crate::archive::Access;
use crate::search::{Facet, Facets, Group, Hit, MAX_DEPTH, Request, Results, Sort, play_from_ms};
use crate::text::counted;
use crate::transcript::{clock, seconds};
use crate::web::http::asked::{Asked, FILTERS, MATCHING};
use crate::web::http::pages::{Frame, Page, Pager, page_number};
use crate::web::http::site::Caller;

/// A filter shows this many of its values at once, and up to the second number when unfolded.
const OPTIONS_SHOWN: usize = 8;
const MOST_OPTIONS: usize = 100;

/// A filter and its values.
pub struct Choice {
    pub name: &'static str,
    pub heading: &'static str,
    pub options: Vec<Offer>,
}

pub struct Offer {
    pub label: String,
    pub recordings: usize,
    pub chosen: bool,
    pub link: String,
}

impl Choice {
    fn new<T: ToString>(
        name: &'static str,
        heading: &'static str,
        facets: &[Facet<T>],
        asked: &Asked,
    ) -> Self {
        let offer = |facet: &Facet<T>| {
            let value = facet.value.to_string();
            Offer {
                label: label(name, &value),
                recordings: facet.recordings,
                chosen: asked.has(name, &value),
                link: asked.toggled(name, &value).link(),
            }
        };
        Self { name, heading, options: facets.iter().map(offer).collect() }
    }

    pub fn of_names(facets: &Facets, asked: &Asked) -> Vec<Self> {
        vec![
            Self::new("speaker", "Speakers", &facets.speakers, asked),
            Self::new("collection", "Collections", &facets.collections, asked),
            Self::new("language", "Languages", &facets.languages, asked),
        ]
    }

    /// How many of its values stand above the fold. Decades are few, and in order.
    fn shown(&self) -> usize {
        if self.name == "decade" { MOST_OPTIONS } else { OPTIONS_SHOWN }
    }
}

fn label(filter: &str, value: &str) -> String {
    match filter {
        "decade" => format!("{value}s"),
        "from" => format!("From {value}"),
        "to" => format!("To {value}"),
        "recording" => "One recording".into(),
        _ => value.into(),
    }
}

#[derive(Template)]
#[template(path = "results.html")]
struct ResultsPage {
    frame: Frame,
    asked: Asked,
    request: Request,
    results: Results,
    pager: Pager,
    knows_meanings: bool,
}

impl ResultsPage {
    fn is_browsing(&self) -> bool {
        self.request.query.is_empty()
    }

    fn heading(&self) -> String {
        let chosen: Vec<String> = self.chosen().into_iter().map(|(label, _)| label).collect();
        match chosen.as_slice() {
            _ if !self.is_browsing() => self.request.query.clone(),
            [] => "All recordings".into(),
            chosen => chosen.join(" · "),
        }
    }

    fn inexact(&self) -> Option<String> {
        match (self.results.total - self.results.exact, self.results.exact) {
            (0, _) => None,
            (_, 0) => Some("No passage is an exact match.".into()),
            (1, _) => Some("1 passage is not an exact match.".into()),
            (count, _) => Some(format!("{count} passages are not exact matches.")),
        }
    }

    /// The filters in force, each with the link that lifts it.
    fn chosen(&self) -> Vec<(String, String)> {
        let filters = self.asked.pairs().filter(|(name, _)| FILTERS.contains(name));
        filters.map(|(name, to)| (label(name, to), self.asked.toggled(name, to).link())).collect()
    }

    fn unfiltered(&self) -> String {
        self.asked.without(&FILTERS).link()
    }

    /// What the form for years must send along.
    fn carried(&self) -> Asked {
        self.asked.without(&["from", "to"])
    }

    fn choices(&self) -> Vec<Choice> {
        let facets = &self.results.facets;
        let mut choices = Choice::of_names(facets, &self.asked);
        choices.insert(0, Choice::new("decade", "Decades", &facets.decades, &self.asked));
        choices.retain(|choice| !choice.options.is_empty());
        choices.iter_mut().for_each(|choice| choice.options.truncate(MOST_OPTIONS));
        choices
    }

    /// Each order, whether it is the present one, and its link.
    fn orders(&self) -> Vec<(&'static str, bool, String)> {
        let orders = [
            ("Best match", Sort::Relevance, "relevance"),
            ("Oldest", Sort::Oldest, "oldest"),
            ("Newest", Sort::Newest, "newest"),
        ];
        let order = |(label, sort, name)| {
            (label, self.request.sort == sort, self.asked.with("sort", name).link())
        };
        orders.into_iter().skip(self.is_browsing().into()).map(order).collect()
    }

    /// Closes in on the chosen years.
    fn timeline(&self) -> Vec<Column> {
        let (filters, facets) = (&self.request.filters, &self.results.facets);
        let decades = filters.decades.iter().map(|decade| decade / 10 * 10);
        let from = filters.from.or(decades.clone().min()).unwrap_or(i16::MIN);
        let to = filters.to.or(decades.max().map(|last| last.saturating_add(9)));
        let years = from..=to.unwrap_or(i16::MAX);
        let count = |year: &Facet<i16>| {
            (year.value.into(), if self.is_browsing() { year.recordings } else { year.hits })
        };
        let counts = facets.years.iter().filter(|year| years.contains(&year.value)).map(count);
        Column::all(&counts.filter(|(_, count)| *count > 0).collect::<Vec<_>>())
    }

    fn unit(&self) -> &'static str {
        if self.is_browsing() { "recording" } else { "passage" }
    }

    /// Carries the search along, so that the recording's page marks the same words.
    fn link_to(&self, group: &Group) -> String {
        let mut link = format!("/recordings/{}", group.recording.id);
        if group.total > 0 {
            link += &self.asked.only(&MATCHING).query();
        }
        link
    }
}

fn in_order_of_time(group: &Group) -> Vec<&Hit> {
    let mut hits: Vec<&Hit> = group.hits.iter().collect();
    hits.sort_by_key(|hit| hit.passage);
    hits
}

pub async fn page(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit(move |visit| {
        let mut request = asked.request()?.page(page_number(asked.get("page")));
        let mut reachable = MAX_DEPTH;
        if request.query.is_empty() {
            reachable = usize::MAX;
            request.sort = if request.sort == Sort::Newest { Sort::Newest } else { Sort::Oldest };
        }
        let results = visit.search(&request)?;
        let (count, query) = (results.recordings.min(reachable), asked.without(&[]).query());
        let pager = Pager::new(asked.get("page"), request.limit, count, &query);
        let frame =
            Frame { query: request.query.clone(), ..Frame::of(&visit).keeping_switches(&asked) };
        let knows_meanings = visit.site.index.knows_meanings();
        Ok(Html(ResultsPage { frame, asked, request, results, pager, knows_meanings }.render()?))
    });
    page.await
}
