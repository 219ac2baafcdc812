//! Hearken, a spoken document search engine. `ARCHITECTURE.md` is the map of these modules.

pub mod adapt;
pub mod archive;
pub mod asr;
pub mod audio;
pub mod cli;
pub mod correct;
pub mod date;
pub mod eval;
pub mod export;
pub mod fault;
pub mod files;
pub mod focus;
pub mod formats;
pub mod ingest;
pub mod library;
pub mod lm;
pub mod nn;
pub mod pipeline;
pub mod search;
pub mod service;
pub mod text;
pub mod transcript;
pub mod web;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1941);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
