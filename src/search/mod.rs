//! Where was this said? The Tantivy index of passages, and queries on it.

mod highlight;
mod index;
mod query;
mod results;

use anyhow::Result;
use tantivy::collector::{Count, FilterCollector, TopDocs};

use crate::archive::{Archive, Viewer};
pub use highlight::Highlights;
pub use index::Index;
pub use query::{Query, Refused};
pub use results::{Hit, Results, play_from_ms};

pub const DEFAULT_LIMIT: usize = 20;
/// The furthest that one may page into the results.
pub const MAX_DEPTH: usize = 10_000;

impl Index {
    /// The passages ranked `skip` to `skip + limit`, of those that `viewer` may see at this moment.
    pub fn search(
        &self,
        archive: &Archive,
        viewer: Viewer,
        query: &Query,
        skip: usize,
        limit: usize,
    ) -> Result<Results> {
        if skip.saturating_add(limit) > MAX_DEPTH {
            return Err(Refused::TooDeep.into());
        }
        let searcher = self.searcher()?;
        let visible: std::sync::Arc<[i64]> = archive.visible_transcripts(viewer)?.into();
        let is_visible = move |transcript: i64| visible.binary_search(&transcript).is_ok();
        let best = TopDocs::with_limit(limit.max(1)).and_offset(skip).order_by_score();
        let collector = FilterCollector::new(index::TRANSCRIPT.into(), is_visible, (Count, best));
        let (total, best) = searcher.search(&query.for_index(&self.fields), &collector)?;

        let mut hits = Vec::new();
        for (_, address) in best.into_iter().take(limit) {
            let keys =
                searcher.segment_reader(address.segment_ord).fast_fields().i64(index::PASSAGE)?;
            let Some(key) = keys.first(address.doc_id) else { continue };
            if let Some((recording, words)) = archive.passage(viewer, key)? {
                hits.push(Hit { highlights: Highlights::find(query, &words), recording, words });
            }
        }
        Ok(Results { total, hits })
    }
}
