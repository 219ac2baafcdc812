//! The pages, sound and downloads that visitors get.

pub(super) mod document;
pub(super) mod downloads;
pub(super) mod excerpt;
pub(super) mod home;
pub(super) mod media;
mod reading;
pub(super) mod recording;
pub(super) mod results;
pub(super) mod sitemap;
pub(super) mod suggest;
mod timeline;
