//! The staff's list of recordings, and changes to many at once.

use std::collections::HashSet;

use askama::Template;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::{Access, Filter, FromFile, Notice, Recording, Selection};
use crate::audio::Quality;
use crate::formats::catalogue::{Column, Field};
use crate::text::counted;
use crate::transcript::clock;
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page, Pager, page_number, page_slice};
use crate::web::http::site::{Caller, Visit};

const PER_PAGE: u32 = 50;
const MOST_NOTICES: usize = 200;

pub fn routes() -> Routes {
    vec![("/desk", get(list)), ("/desk/recordings", get(list).post(change))]
}

#[derive(Template)]
#[template(path = "desk/recordings.html")]
struct List {
    frame: Frame,
    filter: Filter,
    query: String,
    collections: Vec<String>,
    total: usize,
    recordings: Vec<Recording>,
    /// One for each recording.
    qualities: Vec<Quality>,
    pager: Pager,
    /// What the last change did, and how many restricted or held recordings it left alone.
    changed: Option<usize>,
    kept: usize,
    notices: Vec<Notice>,
}

/// The filter in an address, and the query that asks for it again.
fn filter_of(asked: &Asked) -> (Filter, String) {
    let names = ["words", "access", "collection", "needs", "order"];
    let [words, access, collection, needs, order] = names.map(|name| asked.get(name).to_owned());
    let mut query = form_urlencoded::Serializer::for_suffix(String::from("?"), 1);
    query.extend_pairs(
        asked.pairs().filter(|(name, value)| names.contains(name) && !value.is_empty()),
    );
    (Filter { words, access, collection, needs, order }, query.finish())
}

async fn list(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let (filter, query) = filter_of(&asked);
        let slice = page_slice(asked.get("page"), PER_PAGE);
        let (total, recordings) = visit.archive.filtered(&filter, slice)?;
        let list = List {
            frame: Frame { path: "/desk/recordings".into(), ..Frame::of(&visit) },
            pager: Pager::new(asked.get("page"), PER_PAGE as usize, total, &query),
            collections: visit.archive.collections()?,
            qualities: visit.archive.qualities(&recordings)?,
            changed: asked.number("changed")?,
            kept: asked.number("kept")?.unwrap_or(0),
            notices: visit.archive.notices()?,
            filter,
            query,
            total,
            recordings,
        };
        Ok(Html(list.render()?))
    });
    page.await
}

async fn change(asked: Asked, form: StaffForm) -> Result<Redirect, Failure> {
    let done = form.caller.clone().visit_as_staff(move |visit| {
        if form.text("action") == "dismiss" {
            visit.archive.dismiss_notices()?;
            return Ok(Redirect::to("/desk/recordings"));
        }
        let (filter, query) = filter_of(&asked);
        let chosen = match form.field("all") {
            Some(_) => visit.archive.filtered(&filter, 0..u32::MAX)?.1,
            None => form.fields("id").map(|id| visit.recording(id)).collect::<Result<_, _>>()?,
        };
        let offered = form.field("all").and(form.field("total"));
        if offered.is_some_and(|total| total != chosen.len().to_string()) {
            return Err(Failure::Stale);
        }
        if chosen.is_empty() {
            return Err(Failure::Refused("no recording was ticked".into()));
        }
        let (changed, kept) = apply(&visit, &form, chosen)?;
        let page = page_number(asked.get("page"));
        Ok(Redirect::to(&format!(
            "/desk/recordings{query}&page={page}&changed={changed}&kept={kept}"
        )))
    });
    done.await
}

fn apply(
    visit: &Visit,
    form: &StaffForm,
    mut chosen: Vec<Recording>,
) -> Result<(usize, usize), Failure> {
    let refused = |why: &str| Failure::Refused(why.into());
    let set = |value: String| {
        let field =
            Field::headed(&form.text("field")).ok_or_else(|| refused("no field was chosen"))?;
        Ok::<_, Failure>(visit.archive.edit_records(&chosen, &[(Column::Known(field), value)])?)
    };
    let changed = match form.text("action").as_str() {
        "set" if form.text("value").trim().is_empty() => {
            return Err(refused("no value was given; use Clear to empty a field"));
        }
        "set" => set(form.text("value"))?,
        "clear" => set(String::new())?,
        "separate" => visit.archive.separate(&chosen)?,
        "join" => {
            chosen.sort_by_cached_key(Recording::part_order);
            visit.archive.join_as_parts(&chosen)?
        }
        "release names" => visit.archive.release(&chosen, FromFile::Name, true)?,
        "keep names" => visit.archive.release(&chosen, FromFile::Name, false)?,
        "release tags" => visit.archive.release(&chosen, FromFile::Tags, true)?,
        "keep tags" => visit.archive.release(&chosen, FromFile::Tags, false)?,
        action => {
            let ids: HashSet<String> = chosen.into_iter().map(|recording| recording.id).collect();
            let (archive, ticked) = (visit.archive, [Selection::Ticked(ids)]);
            let change = match (action, Access::from_catalogue(action)) {
                ("publish to readers", _) => archive.set_access(&ticked, Access::Readers)?,
                (_, Some(Access::Public)) => archive.set_access(&ticked, Access::Public)?,
                (_, Some(limit)) => archive.restrict(&ticked, limit)?,
                (_, None) => return Err(refused("no change was chosen")),
            };
            return Ok((change.changed.len(), change.kept_private.len()));
        }
    };
    Ok((changed, 0))
}
