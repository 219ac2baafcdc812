//! The staff page for exports and feeds.

use askama::Template;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use clap::ValueEnum;

use crate::archive::{Archive, Repository, Role, Selection, Viewer};
use crate::export::{CatalogueFormat, Choice, Contents, Links};
use crate::formats::bag::BagWriter;
use crate::formats::transcript::Format;
use crate::text::counted;
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;
use crate::web::public::downloads::{attachment, streamed};

pub fn routes() -> Routes {
    vec![
        ("/desk/export", get(page)),
        ("/desk/export/download", post(download)),
        ("/desk/export/settings", post(settings)),
    ]
}

#[derive(Template)]
#[template(path = "desk/export.html")]
struct Export<'a> {
    frame: Frame,
    contents: Contents,
    collections: Vec<String>,
    repository: Repository,
    links: Links<'a>,
}

async fn page(caller: Caller) -> Page {
    let page = caller.visit_as_staff(|visit| {
        let page = Export {
            frame: Frame::of(&visit),
            contents: Choice::new(visit.archive, &[], false)?.contents()?,
            collections: visit.archive.collection_names(Viewer::Staff)?,
            repository: visit.archive.repository()?,
            links: Links(visit.origin),
        };
        Ok(Html(page.render()?))
    });
    page.await
}

async fn settings(form: StaffForm) -> Result<Redirect, Failure> {
    let [name, email, country] = ["name", "email", "country"].map(|field| form.text(field));
    let repository = Repository { name, email, country };
    form.caller
        .visit_as(Role::Administrator, move |visit| {
            Ok(visit.archive.set_repository(&repository)?)
        })
        .await?;
    Ok(Redirect::to("/desk/export#feeds"))
}

#[derive(Clone, Copy, PartialEq)]
enum What {
    Transcripts(Format),
    Catalogue(CatalogueFormat),
    Archive,
}

#[derive(Clone)]
struct Wanted {
    what: What,
    /// Empty for all.
    collection: String,
    only_public: bool,
}

impl Wanted {
    fn of(form: &StaffForm) -> Result<Self, Failure> {
        let name = form.text("what");
        let what = (Format::with_extension(&name).map(What::Transcripts))
            .or(CatalogueFormat::from_str(&name, true).ok().map(What::Catalogue))
            .or((name == "archive").then_some(What::Archive))
            .ok_or(Failure::Refused("choose what to export".into()))?;
        let collection =
            if what == What::Archive { String::new() } else { form.text("collection") };
        Ok(Self { what, collection, only_public: form.field("audience") != Some("staff") })
    }

    fn choice<'a>(&self, archive: &'a Archive) -> anyhow::Result<Choice<'a>> {
        let collection =
            (!self.collection.is_empty()).then(|| Selection::Collection(self.collection.clone()));
        Choice::new(archive, collection.as_slice(), self.only_public)
    }
}

async fn download(form: StaffForm) -> Result<Response, Failure> {
    let wanted = Wanted::of(&form)?;
    let (stem, extension, media_type) = match wanted.what {
        What::Transcripts(_) => ("transcripts", "zip", "application/zip"),
        What::Catalogue(format @ CatalogueFormat::Csv) => {
            ("catalogue", format.extension(), "text/csv")
        }
        What::Catalogue(format) => ("catalogue", format.extension(), "text/xml"),
        What::Archive => ("archive", "zip", "application/zip"),
    };
    let role = if wanted.what == What::Archive { Role::Administrator } else { Role::Editor };
    let checked = wanted.clone();
    let check = form.caller.clone().visit_as(role, move |visit| match checked.what {
        What::Archive => Ok(()),
        _ => {
            let count = checked.choice(visit.archive)?.some_contents()?.recordings;
            let what = format!("the {stem} of {}, for staff", counted(count, "recording"));
            Ok(if checked.only_public { Ok(()) } else { visit.archive.log_export(&what) }?)
        }
    });
    check.await?;
    let audience = if wanted.only_public { "public" } else { "restricted" };
    let name = format!("{stem}-{}-{audience}", jiff::ZonedDateTime::now().date());
    let headers = attachment(&format!("{name}.{extension}"), media_type);
    let body = streamed(form.caller, move |visit, out| {
        let choice = wanted.choice(visit.archive)?;
        match wanted.what {
            What::Catalogue(format) => choice.catalogue(format, out),
            What::Archive => choice.write_archive(BagWriter::zipped(out, &name)).map(drop),
            What::Transcripts(format) => {
                let mut bag = BagWriter::zipped(out, &name);
                choice.transcripts(&[format], |name, content| bag.add_bytes(name, content))?;
                bag.finish()
            }
        }
    });
    Ok((headers, body).into_response())
}
