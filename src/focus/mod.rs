//! Which language models should hear this recording, and how much should each count?

mod checked;
mod fit;
mod models;
mod training;
mod withheld;

pub use models::{ModelKeeper, Models, decades_lacking_text};
pub use training::{caution_about_references, discard_damaged_models};
pub use withheld::{Withheld, withhold_quotations};
