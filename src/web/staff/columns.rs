//! Saying once what a catalogue's column means.

use askama::Template;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::ColumnInUse;
use crate::formats::catalogue::Meaning;
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

pub fn routes() -> Routes {
    vec![("/desk/columns", get(list).post(explain))]
}

#[derive(Template)]
#[template(path = "desk/columns.html")]
struct List {
    frame: Frame,
    columns: Vec<ColumnInUse>,
    /// How many recordings the last change ceased to hold, and began to.
    done: Option<(usize, usize)>,
}

async fn list(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let done = asked.number("freed")?.zip(asked.number("held")?);
        let columns = visit.archive.columns_in_use()?;
        Ok(Html(List { frame: Frame::of(&visit), columns, done }.render()?))
    });
    page.await
}

async fn explain(form: StaffForm) -> Result<Redirect, Failure> {
    let explained = form.caller.clone().visit_as_staff(move |visit| {
        let refused = |why: &str| Failure::Refused(why.into());
        let typed = form.fields("also").map(str::trim).filter(|value| !value.is_empty());
        // Browsers send every line break as two characters.
        let allowed = form.fields("allow").chain(typed).map(|value| value.replace("\r\n", "\n"));
        let meaning = match form.text("meaning").as_str() {
            "staff" => Some(Meaning::Staff),
            "public" => Some(Meaning::Public),
            "allow" => Some(Meaning::Allow(allowed.collect())),
            "field" => {
                Some(Meaning::field(&form.text("field")).ok_or(refused("no field was chosen"))?)
            }
            "forget" => None,
            _ => return Err(refused("choose what the column means")),
        };
        let done = visit.archive.explain_column(&form.text("heading"), meaning.as_ref())?;
        Ok(Redirect::to(&match form.text("job").parse::<i64>() {
            Ok(job) => format!("/desk/queue/{job}"),
            Err(_) => {
                format!("/desk/columns?freed={}&held={}", done.no_longer_held, done.newly_held)
            }
        }))
    });
    explained.await
}
