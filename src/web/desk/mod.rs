//! The staff pages. Each area lists its own routes.

mod access;
mod accounts;
mod export;
mod import;
mod log;
mod removal;

use super::Routes;

pub fn routes() -> Routes {
    let mut routes = Routes::new();
    routes.extend(access::routes());
    routes.extend(accounts::routes());
    routes.extend(import::routes());
    routes.extend(export::routes());
    routes.extend(log::routes());
    routes.extend(removal::routes());
    routes
}
