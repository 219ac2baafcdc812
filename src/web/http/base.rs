//! The site's public address, which may be below a path of another site.
//!
//! Pages link from the root, and their links are moved here as they go out. A user's text cannot pass
//! for one, since its quotation marks are escaped.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, ensure};
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, LOCATION};
use axum::http::{HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::Response;
use regex::bytes::{Captures, Regex};

use super::failure::Failure;
use super::preview;
use super::preview::Preview;
use crate::web::Site;

#[derive(Debug, Clone, Default)]
pub struct Base {
    /// Otherwise each request tells. Neither this nor the path ends with a slash.
    pub url: Option<String>,
    pub path: String,
}

impl std::str::FromStr for Base {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> anyhow::Result<Self> {
        const FORM: &str = "give an address such as https://example.org/sound";
        let url = typed.trim().trim_end_matches('/');
        let parsed: Uri = url.parse().ok().context(FORM)?;
        let path = parsed.path().trim_end_matches('/');
        let is_plain =
            path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte));
        ensure!(
            matches!(parsed.scheme_str(), Some("http" | "https"))
                && url.ends_with(path)
                && parsed.query().is_none(),
            FORM
        );
        ensure!(
            is_plain && !path.contains("//"),
            "its path may have only letters, digits and - . _ ~"
        );
        let is_taken = crate::web::paths()
            .iter()
            .chain(&[preview::PATH])
            .any(|own| own.split('/').nth(1) == path.split('/').nth(1));
        ensure!(!is_taken, "its path starts like one of Hearken's own; choose another than {path}");
        Ok(Self { url: Some(url.into()), path: path.into() })
    }
}

impl Base {
    /// A proxy may pass the path on or take it off itself.
    pub(super) fn take_off<B>(&self, mut request: Request<B>) -> Request<B> {
        let rest = request
            .uri()
            .path_and_query()
            .and_then(|whole| whole.as_str().strip_prefix(&self.path));
        let rest = rest.filter(|rest| {
            !self.path.is_empty() && (rest.is_empty() || rest.starts_with(['/', '?']))
        });
        if let Some(Ok(uri)) =
            rest.map(|rest| format!("/{}", rest.strip_prefix('/').unwrap_or(rest)).parse())
        {
            *request.uri_mut() = uri;
        }
        request
    }
}

pub async fn move_links(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    static IN_PAGES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\s(?:href|src|action|formaction|data-[a-z-]+)="/"#).expect("a valid pattern")
    });
    static IN_JSON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[{,]\s*"(?:link|url)": ?"/"#).expect("a valid pattern"));
    let preview = request.extensions().get().map(|Preview(id)| format!("{}{id}", preview::PATH));
    let path = site.policy.base.path.clone() + preview.as_deref().unwrap_or("");
    let (path, (mut parts, body)) = (path.as_bytes(), next.run(request).await.into_parts());
    if let Some(to) = parts.headers.get_mut(LOCATION).filter(|to| to.as_bytes().starts_with(b"/")) {
        *to = HeaderValue::from_bytes(&[path, to.as_bytes()].concat())?;
    }
    let links = match parts.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes) {
        Some(kind) if !path.is_empty() && kind.starts_with(b"text/html") => &IN_PAGES,
        Some(b"application/json") if !path.is_empty() => &IN_JSON,
        _ => return Ok(Response::from_parts(parts, body)),
    };
    parts.headers.remove(CONTENT_LENGTH);
    let moved = |link: &Captures| [&link[0][..link[0].len() - 1], path, b"/"].concat();
    Ok(Response::from_parts(
        parts,
        Body::from(links.replace_all(&to_bytes(body, usize::MAX).await?, moved).into_owned()),
    ))
}
