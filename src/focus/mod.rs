//! Which language models should hear this recording, and how much should each count?

mod fit;
mod lessons;
mod models;
mod plan;
mod scorer;
mod settings;
mod training;
mod withheld;

pub use models::{Models, decades_lacking_text};
pub use plan::{Focus, Plan, SAMPLE_WORDS, Subject};
pub use settings::Settings;
pub use training::caution_about_references;
pub use withheld::{Withheld, withhold_quotations};
