//! Forms: who may send one, from where, and how much.
//!
//! A form holds `parts::form_token`, and its handler takes a [`StaffForm`] or, if others may send
//! it too, an [`OpenForm`]. It may be URL-encoded or `multipart/form-data`.

use std::sync::Arc;

use axum::body::{Bytes, to_bytes};
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::Response;

use super::failure::Failure;
use super::site::{Caller, Site, Visit};
use crate::archive::Credential;
use crate::files::sha256;

pub const UPLOAD_LIMIT_MB: usize = 20;
/// Files up to the limit fit, with room for their names and the other fields.
pub const BODY_LIMIT: usize = (UPLOAD_LIMIT_MB + 1) * 1_000_000;
const OPEN_FORM_LIMIT: usize = 100_000;
pub const TOKEN_FIELD: &str = "form_token";

/// Another site can make a browser send its cookie, but cannot read it or a page that has this.
pub fn token_for(cookie: &str) -> String {
    sha256(format!("form:{cookie}").as_bytes()).expect("memory can be read")
}

pub fn check_token(sent: Option<&str>, cookie: &str) -> Result<(), Failure> {
    // Hashing both keeps the time that the comparison takes from giving the token away.
    let fits = sent.map(token_for) == Some(token_for(&token_for(cookie)));
    fits.then_some(()).ok_or(Failure::ForeignForm)
}

/// Browsers say where a request was made. No other site's may change anything.
pub async fn refuse_other_sites(request: Request, next: Next) -> Result<Response, Failure> {
    let from = request.headers().get("sec-fetch-site");
    if !request.method().is_safe()
        && from.is_some_and(|from| from != "same-origin" && from != "none")
    {
        return Err(Failure::ForeignForm);
    }
    Ok(next.run(request).await)
}

impl Caller {
    /// No browser adds an API token by itself, so only a session needs the form's token too.
    pub fn check_form_token(&self, sent: Option<&str>) -> Result<(), Failure> {
        match &self.credential {
            Some(Credential::Session(session)) => check_token(sent, session),
            _ => Ok(()),
        }
    }
}

/// A form that came from one of this site's pages, or with an API token.
pub struct Form<const STAFF: bool> {
    pub caller: Caller,
    /// Each with the name that it had on the sender's computer.
    pub files: Vec<(String, Bytes)>,
    fields: Vec<(String, String)>,
}

/// From an editor or an administrator.
pub type StaffForm = Form<true>;
/// From anyone, and so small.
pub type OpenForm = Form<false>;

impl<const STAFF: bool> Form<STAFF> {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields(name).next()
    }

    /// Empty if the field is missing.
    pub fn text(&self, name: &str) -> String {
        self.field(name).unwrap_or_default().into()
    }

    /// Every value sent under one name, as by a group of checkboxes.
    pub fn fields(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    /// Makes a change, unless what it bears on is `now` other than the form had `seen` it. A program
    /// was shown no form, and need not say what it saw.
    pub fn unless_stale<T>(
        &self,
        visit: &Visit,
        now: impl FnOnce() -> anyhow::Result<String>,
        change: impl FnOnce() -> anyhow::Result<T>,
    ) -> Result<T, Failure> {
        let changed = visit.archive.atomically(|| {
            let is_fresh =
                self.field("seen").map_or(Ok(true), |seen| now().map(|now| now == seen))?;
            is_fresh.then(change).transpose()
        });
        changed?.ok_or(Failure::Stale)
    }

    /// What `account_parts::new_password` asks for.
    pub fn new_password(&self) -> Result<String, Failure> {
        let password = self.text("password");
        let differs = self.field("again").is_some_and(|again| again != password);
        if differs {
            Err(Failure::Refused("the two passwords differ".into()))
        } else {
            Ok(password)
        }
    }

    async fn read_parts(&mut self, request: Request) -> Result<(), Failure> {
        let multipart = Multipart::from_request(request, &()).await;
        let mut multipart = multipart.map_err(|_| Failure::ForeignForm)?;
        while let Some(field) = multipart.next_field().await.map_err(unreadable)? {
            let name = field.name().unwrap_or_default().to_owned();
            match field.file_name().map(String::from) {
                // A browser sends this for a chooser that was left empty.
                Some(file) if file.is_empty() => {}
                Some(file) => self.files.push((file, field.bytes().await.map_err(unreadable)?)),
                None => self.fields.push((name, field.text().await.map_err(unreadable)?)),
            }
        }
        Ok(())
    }
}

impl<const STAFF: bool> FromRequest<Arc<Site>> for Form<STAFF> {
    type Rejection = Failure;

    async fn from_request(request: Request, site: &Arc<Site>) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let Ok(caller) = Caller::from_request_parts(&mut parts, site).await;
        let is_member = caller.clone().visit(|visit| match visit.is_staff() || !STAFF {
            true => Ok(visit.member.is_some()),
            // Nothing of a stranger's upload is read.
            false => Err(Failure::NotFound),
        });
        let is_member = is_member.await?;
        let limit = if STAFF { BODY_LIMIT } else { OPEN_FORM_LIMIT };
        let body = to_bytes(body, limit).await.map_err(|_| match STAFF {
            true => Failure::TooLarge,
            false => Failure::Refused("the form is too long".into()),
        })?;
        let mut form = Self { caller, files: Vec::new(), fields: Vec::new() };
        let kind = parts.headers.get(CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            form.read_parts(Request::from_parts(parts, body.into())).await?;
        } else {
            form.fields = form_urlencoded::parse(&body).into_owned().collect();
        }
        if is_member {
            form.caller.check_form_token(form.field(TOKEN_FIELD))?;
        }
        if form.files.iter().map(|(_, content)| content.len()).sum::<usize>()
            > UPLOAD_LIMIT_MB * 1_000_000
        {
            return Err(Failure::TooLarge);
        }
        Ok(form)
    }
}

pub fn unreadable(error: MultipartError) -> Failure {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Failure::TooLarge,
        _ => Failure::Refused("the form did not arrive whole".into()),
    }
}
