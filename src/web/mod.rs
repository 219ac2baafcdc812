//! The web site and its API: parse a request, call the library, render the result.

mod api;
mod auth;
mod http;
mod public;
mod staff;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::{MethodRouter, get, post};
use tower_http::set_header::SetResponseHeaderLayer;

use api::feeds;
use auth::{account, session};
pub use http::base::Base;
pub use http::limits::Policy;
pub use http::server::serve;
pub use http::site::Site;
use http::{assets, base, failure, forms, limits, pages, site, watch};
use public::{document, downloads, excerpt, home, media, recording, results, sitemap, suggest};
use staff::accuracy;

const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Paths, each with its handlers. A path is listed once.
type Routes = Vec<(&'static str, MethodRouter<Arc<Site>>)>;

fn routes() -> Routes {
    let mut routes = vec![
        ("/", get(home::page)),
        ("/browse/{name}", get(home::names)),
        ("/search", get(results::page)),
        ("/recordings/{id}", get(recording::page)),
        ("/recordings/{id}/passage", get(excerpt::page)),
        ("/recordings/{id}/suggest", get(suggest::page).post(suggest::send)),
        ("/recordings/{id}/clip.mp3", get(excerpt::clip)),
        ("/recordings/{id}/audio.mp3", get(media::audio)),
        ("/recordings/{id}/peaks", get(media::peaks)),
        ("/recordings/{id}/transcript.{format}", get(downloads::transcript)),
        ("/documents/{id}", get(document::page)),
        ("/accuracy", get(accuracy::overview).post(accuracy::upload)),
        ("/accuracy.csv", get(accuracy::csv)),
        ("/accuracy/{id}", get(accuracy::recording)),
        ("/accuracy/{id}/remove", post(accuracy::remove)),
        ("/api/search", get(api::search)),
        ("/api/recordings/{id}", get(api::recording)),
        ("/api/recordings/{id}/transcript", get(api::transcript)),
        ("/api/recordings/{id}/hits", get(api::hits)),
        ("/api/recordings/{id}/labels", get(api::labels)),
        ("/api/recordings/{id}/topics", get(api::topics)),
        ("/api/recordings/{id}/documents", get(api::documents)),
        ("/api/recordings/{id}/similar", get(api::similar)),
        ("/api/openapi.json", get(api::description)),
        ("/api/{*rest}", get(api::unknown)),
        ("/health", get(watch::health)),
        ("/metrics", get(watch::metrics)),
        ("/help", get(pages::help)),
        ("/sitemap.xml", get(sitemap::sitemap)),
        ("/robots.txt", get(sitemap::robots)),
        ("/static/{name}", get(assets::asset)),
    ];
    routes.extend(session::routes());
    routes.extend(account::routes());
    routes.extend(feeds::routes());
    routes.extend(staff::routes());
    routes
}

/// Every path that the site answers, with its parameters in braces.
pub fn paths() -> Vec<&'static str> {
    routes().into_iter().map(|(path, _)| path).collect()
}

/// Otherwise the browser's Back button shows a member's pages after they have signed out.
async fn keep_out_of_history(
    caller: site::Caller,
    request: axum::extract::Request,
    next: axum::middleware::Next,
) -> axum::response::Response {
    let mut response = next.run(request).await;
    let kind = response.headers().get(header::CONTENT_TYPE).map(HeaderValue::as_bytes);
    if caller.credential.is_some() && kind.is_some_and(|kind| kind.starts_with(b"text/html")) {
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    response
}

fn router(site: Arc<Site>) -> Router {
    let with = |name: HeaderName, value| {
        SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
    };
    let routed = |router: Router<_>, (path, methods)| router.route(path, methods);
    routes()
        .into_iter()
        .fold(Router::new(), routed)
        .fallback(async || failure::Failure::NotFound)
        .layer(DefaultBodyLimit::max(forms::BODY_LIMIT))
        .layer(from_fn(forms::refuse_other_sites))
        .layer(from_fn_with_state(site.clone(), keep_out_of_history))
        .layer(from_fn_with_state(site.clone(), limits::enforce))
        .layer(from_fn_with_state(site.clone(), base::move_links))
        .layer(from_fn_with_state(site.clone(), watch::record))
        .layer(with(header::CONTENT_SECURITY_POLICY, POLICY))
        .layer(with(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(with(header::REFERRER_POLICY, "same-origin"))
        // What a viewer may see can change at any moment, so nothing is reused without asking.
        .layer(with(header::CACHE_CONTROL, "private, no-cache"))
        .with_state(site)
}
