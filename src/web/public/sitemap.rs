//! What search engines are told. It is the public's view, whoever asks.

use askama::Template;
use axum::extract::Query;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Deserialize;

use crate::archive::{Recording, Viewer};
use crate::web::http::failure::Failure;
use crate::web::http::site::Caller;

/// The protocol allows 50,000 addresses in a file. More recordings than this get an index of files.
const PER_FILE: u32 = 10_000;

#[derive(Deserialize)]
pub struct Asked {
    part: Option<u16>,
}

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Sitemap<'a> {
    origin: &'a str,
    /// Only an index has any.
    parts: u32,
    recordings: Vec<Recording>,
}

pub async fn sitemap(
    caller: Caller,
    Query(asked): Query<Asked>,
) -> Result<impl IntoResponse, Failure> {
    let sitemap = caller.visit(move |visit| {
        let parts = (visit.archive.totals(Viewer::Public)?.recordings as u32).div_ceil(PER_FILE);
        let origin = visit.origin;
        let sitemap = match asked.part.map(u32::from) {
            None if parts > 1 => Sitemap { origin, parts, recordings: Vec::new() },
            Some(part) if part >= parts => return Err(Failure::NotFound),
            part => {
                let first = part.unwrap_or(0) * PER_FILE;
                let recordings =
                    visit.archive.recordings(Viewer::Public, first..first + PER_FILE)?;
                Sitemap { origin, parts: 0, recordings }
            }
        };
        Ok(sitemap.render()?)
    });
    Ok(([(CONTENT_TYPE, "application/xml; charset=utf-8")], sitemap.await?))
}

/// Searches and passages are without number, and hold nothing that the recordings' pages lack.
pub async fn robots(caller: Caller) -> String {
    let closed = ["/search", "/api/", "/sign-in", "/recordings/*/", "/recordings/*?"];
    let rules =
        closed.map(|path| format!("Disallow: {}{path}\n", caller.site.policy.base.path)).concat();
    format!("User-agent: *\n{rules}\nSitemap: {}/sitemap.xml\n", caller.origin)
}
