//! The web site and its API: parse a request, call the library, render the result.

mod accuracy;
mod api;
mod asked;
mod assets;
mod chart;
mod excerpt;
mod failure;
mod forms;
mod home;
mod media;
mod pages;
mod reading;
mod recording;
mod results;
mod session;
mod site;
mod sitemap;
mod timeline;

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderName, HeaderValue, header};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tower_http::set_header::SetResponseHeaderLayer;

pub use site::Site;

const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub fn router(site: Arc<Site>) -> Router {
    let with = |name: HeaderName, value| {
        SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
    };
    Router::new()
        .route("/", get(home::page))
        .route("/browse/{name}", get(home::names))
        .route("/search", get(results::page))
        .route("/recordings/{id}", get(recording::page))
        .route("/recordings/{id}/passage", get(excerpt::page))
        .route("/recordings/{id}/clip.mp3", get(excerpt::clip))
        .route("/recordings/{id}/audio.mp3", get(media::audio))
        .route("/recordings/{id}/peaks", get(media::peaks))
        .route("/accuracy", get(accuracy::overview).post(accuracy::upload))
        .route("/accuracy.csv", get(accuracy::csv))
        .route("/accuracy/{id}", get(accuracy::recording))
        .route("/accuracy/{id}/remove", post(accuracy::remove))
        .route("/api/search", get(api::search))
        .route("/api/recordings/{id}", get(api::recording))
        .route("/api/recordings/{id}/transcript", get(api::transcript))
        .route("/api/recordings/{id}/hits", get(api::hits))
        .route("/api/recordings/{id}/similar", get(api::similar))
        .route("/api/openapi.json", get(api::description))
        .route("/api/{*rest}", get(api::unknown))
        .route("/help", get(pages::help))
        .route("/sitemap.xml", get(sitemap::sitemap))
        .route("/robots.txt", get(sitemap::robots))
        // Link checkers and previews ask for the head alone, and must not spend the link.
        .route("/sign-in", get(session::sign_in).head(async || ()))
        .route("/sign-out", post(session::sign_out))
        .route("/static/{name}", get(assets::asset))
        .fallback(async || failure::Failure::NotFound)
        .layer(DefaultBodyLimit::max(forms::BODY_LIMIT))
        .layer(axum::middleware::from_fn(forms::refuse_other_sites))
        .layer(with(header::CONTENT_SECURITY_POLICY, POLICY))
        .layer(with(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(with(header::REFERRER_POLICY, "same-origin"))
        // What a viewer may see can change at any moment, so nothing is reused without asking.
        .layer(with(header::CACHE_CONTROL, "private, no-cache"))
        .with_state(site)
}

/// Serves until the process ends. Nothing needs tidying up first: every write is safe to kill.
pub fn serve(site: Arc<Site>, listener: std::net::TcpListener) -> Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, router(site)).await?)
    })
}
