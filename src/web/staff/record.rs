//! Editing one recording's record.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::archive::{Edit, Recording, Refusal};
use crate::formats::catalogue::{Column, Description, Field};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

pub fn routes() -> Routes {
    vec![("/desk/recordings/{id}", get(page).post(save))]
}

#[derive(Template)]
#[template(path = "desk/record.html")]
struct Record {
    frame: Frame,
    recording: Recording,
    /// The record on which the edits are based, as JSON.
    seen: String,
    fields: Vec<Control>,
    others: Vec<Control>,
    parts: Vec<Recording>,
    /// Each path, and whether the file is there.
    originals: Vec<(String, bool)>,
    notice: String,
}

struct Control {
    name: &'static str,
    label: String,
    value: String,
    is_long: bool,
    hint: &'static str,
    /// Another value that the editor should know of, and whose it is.
    rival: Option<(&'static str, String)>,
}

fn hint(field: Field) -> &'static str {
    match field {
        Field::Speaker | Field::Subjects => "Put semicolons between several.",
        Field::SpeakerCount => "Everyone who is heard. It helps to tell their voices apart.",
        Field::Date => "Such as 1968-03-04, March 1968, ca. 1950 or 196X.",
        Field::Digitised => "When it was transferred. This never dates the recording.",
        Field::Clips => "“yes” lets listeners download passages.",
        Field::PartOf => {
            "Recordings of one collection that share this, or else their identifier, are parts."
        }
        Field::Part => "Its place among them, such as 2 or B.",
        _ => "",
    }
}

/// The form for a recording as it is now, holding any `edits` that could not be saved.
fn form(
    visit: &Visit,
    recording: Recording,
    edits: &[Edit],
    overtaken: &[Column],
) -> Result<Record, Failure> {
    let (sources, now) = (visit.archive.sources(&recording)?, &recording.description);
    let (unedited, mut shown) = (sources.description(), now.clone());
    edits.iter().for_each(|(column, value)| shown.set(column, value));
    let mut every = shown.clone();
    [now, &unedited].into_iter().for_each(|other| every.fill_from(other));
    let control = |column: Column| {
        let (value, said) = (shown.get(&column), unedited.get(&column));
        let rival = match &column {
            _ if overtaken.contains(&column) => {
                Some(("Someone else has made it", now.get(&column)))
            }
            _ if sources.is_disputed(&column) => {
                Some(("Since it was edited, the catalogue has made it", said))
            }
            _ => (said != value && !said.is_empty()).then_some(("Edited. It came in as", said)),
        };
        let field = if let Column::Known(field) = column { Some(field) } else { None };
        Control {
            name: field.map_or("cell", Field::name),
            label: column.label().into(),
            value: value.into(),
            is_long: field == Some(Field::Description) || value.contains('\n') || value.len() > 80,
            hint: field.map_or("", hint),
            rival: rival.map(|(whose, value)| (whose, value.into())),
        }
    };
    let (fields, others) = every.columns().map(control).partition(|control| control.name != "cell");
    let originals = visit.archive.originals(&recording)?.into_iter();
    Ok(Record {
        frame: Frame::of(visit),
        seen: serde_json::to_string(now)?,
        fields,
        others,
        parts: visit.archive.parts(visit.viewer, &recording)?,
        originals: originals
            .map(|(path, _)| (path.display().to_string(), path.is_file()))
            .collect(),
        notice: String::new(),
        recording,
    })
}

async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let notice = if asked.get("saved").is_empty() { "" } else { "Saved." }.into();
        Ok(Html(Record { notice, ..form(&visit, visit.recording(&id)?, &[], &[])? }.render()?))
    });
    page.await
}

async fn save(Path(id): Path<String>, sent: StaffForm) -> Result<Response, Failure> {
    let answer = sent.caller.clone().visit_as_staff(move |visit| {
        let recording = visit.recording(&id)?;
        let seen: Description = serde_json::from_str(&sent.text("seen"))
            .map_err(|_| Failure::Refused("the form does not say which record it edits".into()))?;
        let edits = edits_in(&sent, &seen);
        let (status, page) = match visit.archive.save_record(&recording, &seen, &edits) {
            Ok(overtaken) if overtaken.is_empty() => {
                return Ok(Redirect::to(&format!("/desk/recordings/{id}?saved=1")).into_response());
            }
            Ok(overtaken) => {
                let labels: Vec<&str> = overtaken.iter().map(Column::label).collect();
                let notice = format!(
                    "Not saved: someone else has just changed {}. Your text is still in the form, with theirs below it. Save again to use yours.",
                    labels.join(", ")
                );
                let page = form(&visit, visit.recording(&id)?, &edits, &overtaken)?;
                (StatusCode::CONFLICT, Record { notice, ..page })
            }
            Err(error) => {
                let notice = format!("Not saved: {}.", error.downcast::<Refusal>()?);
                (StatusCode::BAD_REQUEST, Record { notice, ..form(&visit, recording, &edits, &[])? })
            }
        };
        Ok((status, Html(page.render()?)).into_response())
    });
    answer.await
}

/// What the form changes in the record that it was showing.
fn edits_in(sent: &StaffForm, seen: &Description) -> Vec<Edit> {
    // Browsers send every line break as two characters.
    let tidy = |text: &str| text.trim().replace("\r\n", "\n");
    let known = Field::ALL.iter().filter_map(|&f| Some((Column::Known(f), sent.field(f.name())?)));
    let others =
        sent.fields("heading").map(|heading| Column::Other(tidy(heading))).zip(sent.fields("cell"));
    let all = known.chain(others).map(|(column, value)| (column, tidy(value)));
    all.filter(|(column, value)| value != seen.get(column).trim()).collect()
}
