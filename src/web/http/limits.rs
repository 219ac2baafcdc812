//! How often one visitor may ask, and how long an answer may take.

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::RETRY_AFTER;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::base::Base;
use super::failure::Failure;
use super::sender;
use crate::web::{Site, api};

/// Visitors who have gone are forgotten after this many requests.
const FORGET_EVERY: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Policy {
    pub base: Base,
    pub request_time: Duration,
    /// From one address. Zero is no limit.
    pub requests_per_minute: u32,
}

pub struct Rates(Option<DefaultKeyedRateLimiter<String>>, AtomicUsize);

impl Rates {
    pub fn new(per_minute: u32) -> Self {
        let limiter =
            NonZeroU32::new(per_minute).map(|rate| RateLimiter::keyed(Quota::per_minute(rate)));
        Self(limiter, AtomicUsize::new(0))
    }

    /// How long the sender must wait, if at all. The machine's own programs never do.
    fn wait(&self, request: &Request) -> Option<Duration> {
        let (limiter, ConnectInfo(peer)) =
            self.0.as_ref().zip(request.extensions().get::<ConnectInfo<SocketAddr>>())?;
        if peer.ip().to_canonical().is_loopback()
            && !request.headers().contains_key("x-forwarded-for")
        {
            return None;
        }
        if self.1.fetch_add(1, Ordering::Relaxed).is_multiple_of(FORGET_EVERY) {
            limiter.retain_recent();
        }
        let refusal = limiter.check_key(&sender::mark(*peer, request.headers())).err()?;
        Some(refusal.wait_time_from(limiter.clock().now()))
    }
}

pub async fn enforce(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let (is_free, is_api) =
        (path.starts_with("/static/") || path == "/health", path.starts_with("/api/"));
    // Staff's uploads, exports and erasures take as long as they are large.
    let is_untimed = path.starts_with("/desk/") || path.starts_with("/accuracy");
    let refused = |failure: Failure, wait: Duration| {
        let answer = if is_api { api::failed(failure) } else { failure.into_response() };
        ([(RETRY_AFTER, (wait.as_secs() + 1).to_string())], answer).into_response()
    };
    match (!is_free).then(|| site.rates.wait(&request)).flatten() {
        Some(wait) => refused(Failure::TooOften, wait),
        None if is_untimed => next.run(request).await,
        None => {
            let answer = tokio::time::timeout(site.policy.request_time, next.run(request)).await;
            answer.unwrap_or_else(|_| refused(Failure::TooSlow, site.policy.request_time))
        }
    }
}
