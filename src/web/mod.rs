//! The web site and its API: parse a request, call the library, render the result.

mod accuracy;
mod api;
mod assets;
mod chart;
mod failure;
mod forms;
mod media;
mod pages;
mod session;
mod site;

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
        .route("/", get(pages::home))
        .route("/search", get(pages::home))
        .route("/recordings/{id}", get(pages::recording))
        .route("/recordings/{id}/audio.mp3", get(media::audio))
        .route("/recordings/{id}/peaks", get(media::peaks))
        .route("/accuracy", get(accuracy::overview).post(accuracy::upload))
        .route("/accuracy.csv", get(accuracy::csv))
        .route("/accuracy/{id}", get(accuracy::recording))
        .route("/accuracy/{id}/remove", post(accuracy::remove))
        .route("/api/search", get(api::search))
        .route("/sign-in", get(session::sign_in))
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
