//! The staff pages. Each area lists its own routes.

mod access;
mod accounts;
mod correct;
mod export;
mod history;
mod import;
mod log;
mod removal;
mod replace;
mod suggestions;

use super::Routes;

pub fn routes() -> Routes {
    let mut routes = Routes::new();
    routes.extend(access::routes());
    routes.extend(accounts::routes());
    routes.extend(import::routes());
    routes.extend(export::routes());
    routes.extend(correct::routes());
    routes.extend(history::routes());
    routes.extend(replace::routes());
    routes.extend(suggestions::routes());
    routes.extend(log::routes());
    routes.extend(removal::routes());
    routes
}
