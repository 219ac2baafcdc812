//! Uploads, which go to the disk as they arrive.

use std::io::Write;

use askama::Template;
use axum::extract::multipart::Field;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header::CONTENT_LENGTH;
use axum::response::{Html, Redirect};
use axum::routing::get;
use tokio::runtime::Handle;

use crate::ingest::queue::QueueOptions;
use crate::ingest::{MAX_UPLOAD_FILES, UPLOAD_LIMIT_GB, Upload, queue, unwritable};
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::{TOKEN_FIELD, unreadable};
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

const LIMIT: u64 = UPLOAD_LIMIT_GB * 1_000_000_000;
const MAX_TEXT: usize = 1000;

pub fn routes() -> Routes {
    let limit = DefaultBodyLimit::max(LIMIT.try_into().unwrap_or(usize::MAX));
    vec![("/desk/upload", get(page).post(receive).layer(limit))]
}

#[derive(Template)]
#[template(path = "desk/upload.html")]
struct Choosing {
    frame: Frame,
    folders: Vec<String>,
}

async fn page(caller: Caller) -> Page {
    let page = caller.visit_as_staff(|visit| {
        Ok(Html(Choosing { frame: Frame::of(&visit), folders: visit.allowed_folders() }.render()?))
    });
    page.await
}

/// The form's token comes before its files, so that none is written for another site.
async fn receive(caller: Caller, request: Request) -> Result<Redirect, Failure> {
    let (runtime, sender) = (Handle::current(), caller.clone());
    let received = caller.visit_as_staff(move |visit| {
        let declared = request
            .headers()
            .get(CONTENT_LENGTH)
            .and_then(|n| n.to_str().ok()?.parse::<u64>().ok());
        if declared > Some(LIMIT) {
            return Err(Failure::UploadTooLarge);
        }
        let (mut upload, mut token) = (Upload::begin(visit.archive)?, None);
        let (mut options, mut job, mut outdated) = (QueueOptions::default(), None, Vec::new());
        runtime.block_on(async {
            let mut form =
                Multipart::from_request(request, &()).await.map_err(|_| Failure::ForeignForm)?;
            while let Some(mut field) = form.next_field().await.map_err(broken)? {
                match (field.file_name(), field.name().unwrap_or_default()) {
                    // A browser sends this for a chooser that was left empty.
                    (Some(""), _) => {}
                    (Some(name), _) => {
                        sender.check_form_token(token.as_deref())?;
                        let mut file = upload.create(name)?;
                        while let Some(chunk) = field.chunk().await.map_err(broken)? {
                            file.write_all(&chunk).map_err(unwritable)?;
                        }
                        file.sync_all().map_err(unwritable)?;
                    }
                    (None, TOKEN_FIELD) => token = Some(text(field).await?),
                    (None, "job") => job = text(field).await?.parse().ok(),
                    (None, "outdated") if outdated.len() < MAX_UPLOAD_FILES => {
                        outdated.push(text(field).await?)
                    }
                    (None, "publish") => options.publish = text(field).await? == "on",
                    (None, "hold") => options.hold = text(field).await? == "on",
                    _ => {}
                }
            }
            sender.check_form_token(token.as_deref())
        })?;
        let number = match job {
            Some(number) => {
                queue::add_to_upload(visit.archive, number, upload, &outdated).map(|()| number)?
            }
            None => queue::add_upload(visit.archive, upload, options)?,
        };
        Ok(Redirect::to(&format!("/desk/queue/{number}")))
    });
    received.await
}

async fn text(mut field: Field<'_>) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(broken)? {
        bytes.extend(chunk);
        if bytes.len() > MAX_TEXT {
            return Err(Failure::ForeignForm);
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn broken(error: axum::extract::multipart::MultipartError) -> Failure {
    match unreadable(error) {
        Failure::TooLarge => Failure::UploadTooLarge,
        other => other,
    }
}
