//! The staff pages. Each area lists its own routes.

mod log;

use super::Routes;

pub fn routes() -> Routes {
    let mut routes = Routes::new();
    routes.extend(log::routes());
    routes
}
