//! Where the text for topic models comes from.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TopicSettings {
    /// Documents that are taken for each query, from each source.
    pub results: usize,
    /// With none, one model serves the whole recording. Otherwise each slide has its own, which
    /// takes in so many slides on either side.
    pub neighbours: Option<usize>,
    /// The address of a MediaWiki site's `api.php`.
    pub wiki: Option<String>,
    /// How the sites that are asked can reach the archive.
    pub contact: String,
    pub urls: Vec<String>,
}

impl Default for TopicSettings {
    fn default() -> Self {
        Self { results: 20, neighbours: None, wiki: None, contact: String::new(), urls: Vec::new() }
    }
}
