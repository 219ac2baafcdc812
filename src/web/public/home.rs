//! The pages that invite browsing.

use askama::Template;
use axum::extract::Path;
use axum::response::Html;

use super::results::Choice;
use super::timeline::Column;
use crate::archive::{Access, Recording, Totals};
use crate::search::{Facets, Request};
use crate::text::counted;
use crate::transcript::clock;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::pages::{Frame, Page, Pager};
use crate::web::http::site::{Caller, Visit};

const NAMES_AT_HOME: usize = 8;
const RECORDINGS_AT_HOME: usize = 6;
const NAMES_PER_PAGE: usize = 300;

fn facets(visit: &Visit) -> Result<Facets, Failure> {
    Ok(visit.search(&Request { limit: 0, ..Request::default() })?.facets)
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    frame: Frame,
    totals: Totals,
    /// Each with how many recordings may be from it.
    decades: Vec<(Column, usize)>,
    shelves: Vec<Choice>,
    recordings: Vec<Recording>,
}

impl Home {
    fn length(&self) -> String {
        match (self.totals.duration_ms as usize).div_ceil(60_000) {
            minutes @ ..120 => counted(minutes, "minute"),
            minutes => counted(minutes / 60, "hour"),
        }
    }
}

pub async fn page(caller: Caller) -> Page {
    let page = caller.visit(|visit| {
        let (totals, facets) = (visit.archive.totals(visit.viewer)?, facets(&visit)?);
        let years: Vec<_> =
            facets.years.iter().map(|year| (year.value.into(), year.recordings)).collect();
        let decades = facets.decades.iter().map(|decade| {
            let first = i32::from(decade.value);
            (Column::new(first..=first + 9, &years), decade.recordings)
        });
        let mut shelves = Choice::of_names(&facets, &Asked::default());
        shelves.retain(|shelf| shelf.options.len() > usize::from(shelf.name == "language"));

        let (mut recordings, count) = (Vec::new(), totals.recordings.min(RECORDINGS_AT_HOME));
        for at in 0..count {
            let spread = (at * (totals.recordings - 1) / (count - 1).max(1)) as u32;
            recordings.extend(visit.archive.recordings(visit.viewer, spread..spread + 1)?);
        }
        let (frame, decades) = (Frame::of(&visit), decades.collect());
        Ok(Html(Home { frame, totals, decades, shelves, recordings }.render()?))
    });
    page.await
}

#[derive(Template)]
#[template(path = "names.html")]
struct Names {
    frame: Frame,
    shelf: Choice,
    pager: Pager,
}

/// Every speaker, collection or language, in alphabetical order.
pub async fn names(caller: Caller, Path(name): Path<String>, asked: Asked) -> Page {
    let page = caller.visit(move |visit| {
        let mut shelves = Choice::of_names(&facets(&visit)?, &Asked::default()).into_iter();
        let mut shelf = shelves.find(|shelf| shelf.name == name).ok_or(Failure::NotFound)?;
        shelf.options.sort_by_cached_key(|option| option.label.to_lowercase());
        let pager = Pager::new(asked.get("page"), NAMES_PER_PAGE, shelf.options.len(), "?");
        let from_here = shelf.options.into_iter().skip((pager.page - 1) * NAMES_PER_PAGE);
        shelf.options = from_here.take(NAMES_PER_PAGE).collect();
        Ok(Html(Names { frame: Frame::of(&visit), shelf, pager }.render()?))
    });
    page.await
}
