//! What every request goes through: the server, limits, forms, failures and the frame of a page.

pub(super) mod asked;
pub(super) mod assets;
pub(super) mod base;
pub(super) mod failure;
pub(super) mod forms;
pub(super) mod limits;
pub(super) mod pages;
pub(super) mod preview;
pub(super) mod sender;
pub(super) mod server;
pub(super) mod site;
pub(super) mod watch;
