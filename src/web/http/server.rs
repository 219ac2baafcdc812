//! Accepting connections, and letting them finish when it is time to stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{ConnectInfo, Request};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tower::ServiceExt;

use super::preview;
use crate::web::{Site, router};

/// For the requests that are under way. Every write is safe to kill, so nothing else is waited for.
const GRACE: Duration = Duration::from_secs(10);

/// Serves until `stop` is done.
pub fn serve(
    site: Arc<Site>,
    listener: std::net::TcpListener,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        let (listener, open) =
            (tokio::net::TcpListener::from_std(listener)?, GracefulShutdown::new());
        let (mut http, routes, mut stop) =
            (http1::Builder::new(), router(site.clone()), std::pin::pin!(stop));
        http.timer(TokioTimer::new()).header_read_timeout(site.policy.request_time);
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = &mut stop => break,
            };
            let Ok((stream, peer)) =
                accepted.inspect_err(|error| tracing::warn!("cannot accept a connection: {error}"))
            else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let site = site.clone();
            let arrived = move |mut request: Request<_>| {
                request.extensions_mut().insert(ConnectInfo(peer));
                preview::take_off(site.policy.base.take_off(request))
            };
            let service = TowerToHyperService::new(routes.clone().map_request(arrived));
            tokio::spawn(open.watch(http.serve_connection(TokioIo::new(stream), service)));
        }
        drop(listener);
        tracing::info!("stopping");
        let _ = tokio::time::timeout(GRACE, open.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}
