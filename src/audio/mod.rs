//! What does a recording sound like? Decoding, cutting into windows, and copies for listening.

mod access;
mod channels;
mod clip;
mod condense;
mod decode;
mod excerpts;
mod ffmpeg;
pub mod fingerprint;
mod formats;
mod hash;
mod labels;
mod levels;
mod log;
mod mix;
mod overrun;
pub mod quality;
mod restore;
mod snr;
mod sound;
pub mod speakers;
mod spectrum;
mod survey;
mod tags;
mod track;
mod windows;

pub use access::{PEAKS_PER_SECOND, write_access_copy};
pub use clip::{ClipTags, clip};
pub use condense::Condensed;
pub use decode::{Decoded, Decoder};
pub use excerpts::excerpts;
pub use ffmpeg::{MissingFfmpeg, require_ffmpeg};
pub use hash::{SoundHashes, sound_hash};
pub use labels::{Label, Stretch};
pub use levels::{Levels, peak};
pub use mix::Mixer;
pub use quality::Quality;
pub use restore::{at_speed, fill_empty_bands, remove_clicks, remove_hum, with_less_hiss};
pub use snr::{Noisiness, estimate_snr, snr_of};
pub use sound::{BYTES_PER_SECOND, Sound, has_whole_frames};
pub use spectrum::{MelBank, Spectra};
pub use survey::{Findings, Survey, Surveyed};
pub use tags::tags;
pub use windows::{Window, Windows};

/// Samples a second in everything that the recogniser hears.
pub const SAMPLE_RATE: usize = 16_000;

pub const fn samples_in(ms: u32) -> usize {
    ms as usize * (SAMPLE_RATE / 1000)
}

pub const fn ms_of(samples: usize) -> u32 {
    (samples / (SAMPLE_RATE / 1000)) as u32
}
