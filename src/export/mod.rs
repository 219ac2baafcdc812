//! How do things get out? Transcripts, catalogues, the whole archive, and feeds for other systems.

mod backup;
mod catalogue;
mod choice;
mod dublin_core;
mod from_backup;
pub mod iiif;
mod links;
pub mod oai;
mod pbcore;
mod record;
mod restore;
mod transcripts;
mod whole;

use crate::formats::catalogue::listed;
pub use backup::{BackedUp, back_up};
pub use catalogue::CatalogueFormat;
pub use choice::{Choice, Contents, Exposure};
pub use from_backup::{Restored, restore_backup};
pub use links::Links;
use record::collection_key;
pub use record::public_collections;
pub use restore::{is_whole_archive, restore};
pub use transcripts::{file_stem, transcript_file};
pub use whole::Written;
