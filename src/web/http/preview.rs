//! The site as a visitor will get it once one recording is published, for staff.
//!
//! It is the whole site under `/preview/ID`, so the page, its sound and its downloads all come from
//! the code that answers visitors.

use axum::extract::Request;
use axum::http::Method;

pub(in crate::web) const PATH: &str = "/preview/";

/// The recording's ID.
#[derive(Clone)]
pub(in crate::web) struct Preview(pub String);

/// Moves the preview from a request's path to its extensions. No form works in one.
pub(super) fn take_off<B>(mut request: Request<B>) -> Request<B> {
    let whole = request.uri().path_and_query().map_or("", |whole| whole.as_str());
    let parts = whole.strip_prefix(PATH).and_then(|rest| rest.split_once('/'));
    if let Some((id, rest)) = parts
        && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        && [Method::GET, Method::HEAD].contains(request.method())
        && let Ok(uri) = format!("/{rest}").parse()
    {
        let preview = Preview(id.into());
        request.extensions_mut().insert(preview);
        *request.uri_mut() = uri;
    }
    request
}
