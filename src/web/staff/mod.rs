//! The staff pages. Each area lists its own routes.

mod access;
mod accounts;
pub(super) mod accuracy;
mod chart;
mod columns;
mod correct;
mod documents;
mod export;
mod history;
mod import;
mod log;
mod originals;
mod queue;
mod record;
mod recordings;
mod removal;
mod replace;
mod restored;
mod suggestions;
mod upload;

use super::Routes;

pub fn routes() -> Routes {
    let mut routes = Routes::new();
    routes.extend(access::routes());
    routes.extend(accounts::routes());
    routes.extend(columns::routes());
    routes.extend(import::routes());
    routes.extend(documents::routes());
    routes.extend(export::routes());
    routes.extend(correct::routes());
    routes.extend(history::routes());
    routes.extend(replace::routes());
    routes.extend(suggestions::routes());
    routes.extend(log::routes());
    routes.extend(removal::routes());
    routes.extend(restored::routes());
    routes.extend(originals::routes());
    routes.extend(queue::routes());
    routes.extend(record::routes());
    routes.extend(recordings::routes());
    routes.extend(upload::routes());
    routes
}
