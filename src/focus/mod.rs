//! Which language models should hear this recording, and how much should each count?

mod brief;
mod fit;
mod guide;
mod lessons;
mod models;
mod plan;
mod respell;
mod scorer;
mod settings;
mod terms;
mod topic;
mod training;
mod withheld;

pub use brief::{Baggage, Brief, Packed, Subject};
pub use guide::{Focus, SAMPLE_WORDS};
pub use models::{Models, decades_lacking_text};
pub use plan::Plan;
pub use settings::{Queries, Settings};
pub use training::{caution_about_references, discard_damaged_models};
pub use withheld::{Withheld, withhold_quotations};
