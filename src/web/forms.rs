//! Staff forms: who may send one, from where, and how much.
//!
//! A form is `multipart/form-data`, holds `parts::form_token`, and its handler takes a [`StaffForm`].

use axum::body::Bytes;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use std::sync::Arc;

use super::failure::Failure;
use super::site::{Caller, Site};
use crate::files::sha256;

pub const UPLOAD_LIMIT_MB: usize = 20;
/// Files up to the limit fit, with room for their names and the other fields.
pub const BODY_LIMIT: usize = (UPLOAD_LIMIT_MB + 1) * 1_000_000;
const TOKEN_FIELD: &str = "form_token";

/// Another site can make a browser send its cookie, but cannot read it or a page that has this.
pub fn token_for(session: &str) -> String {
    sha256(format!("form:{session}").as_bytes()).expect("memory can be read")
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

/// A form that a member of staff sent from one of this site's pages.
pub struct StaffForm {
    pub caller: Caller,
    /// Each with the name that it had on the sender's computer.
    pub files: Vec<(String, Bytes)>,
    fields: Vec<(String, String)>,
}

impl StaffForm {
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }
}

impl FromRequest<Arc<Site>> for StaffForm {
    type Rejection = Failure;

    async fn from_request(request: Request, site: &Arc<Site>) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let Ok(caller) = Caller::from_request_parts(&mut parts, site).await;
        // Nothing of a stranger's upload is read.
        let token = caller.clone().visit_as_staff(|visit| Ok(visit.form_token())).await?;
        let multipart = Multipart::from_request(Request::from_parts(parts, body), site).await;
        let mut multipart = multipart.map_err(|_| Failure::ForeignForm)?;
        let mut form = Self { caller, files: Vec::new(), fields: Vec::new() };
        while let Some(field) = multipart.next_field().await.map_err(unreadable)? {
            let name = field.name().unwrap_or_default().to_owned();
            match field.file_name().map(String::from) {
                // A browser sends this for a chooser that was left empty.
                Some(file) if file.is_empty() => {}
                Some(file) => form.files.push((file, field.bytes().await.map_err(unreadable)?)),
                None => form.fields.push((name, field.text().await.map_err(unreadable)?)),
            }
        }
        // Hashing both keeps the time that the comparison takes from giving the token away.
        if form.field(TOKEN_FIELD).map(token_for) != Some(token_for(&token)) {
            return Err(Failure::ForeignForm);
        }
        if form.files.iter().map(|(_, content)| content.len()).sum::<usize>()
            > UPLOAD_LIMIT_MB * 1_000_000
        {
            return Err(Failure::TooLarge);
        }
        Ok(form)
    }
}

fn unreadable(error: MultipartError) -> Failure {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Failure::TooLarge,
        _ => Failure::Refused("the form did not arrive whole".into()),
    }
}
