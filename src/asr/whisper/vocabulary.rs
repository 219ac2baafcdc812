//! Whisper's tokens: pieces of UTF-8, and those that steer it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::published::SETTINGS;
use super::shape::{HEAD_WIDTH, Shape};
use crate::nn::{read_json, read_pieces};
use crate::text::Language;

#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// The bytes of every token of text. The token after the last of them ends a text.
    pub pieces: Vec<Vec<u8>>,
    pub start: usize,
    pub languages: BTreeMap<Language, usize>,
    pub transcribe: usize,
    pub no_times: usize,
    /// Brackets, musical notes and so on, with which it describes sounds that are not speech.
    pub suppressed: Vec<usize>,
    /// The layers and heads whose attention follows the speech.
    pub alignment_heads: Vec<[usize; 2]>,
}

#[derive(Deserialize)]
struct Settings {
    alignment_heads: Vec<[usize; 2]>,
    decoder_start_token_id: usize,
    eos_token_id: usize,
    no_timestamps_token_id: usize,
    #[serde(default)]
    lang_to_id: HashMap<String, usize>,
    #[serde(default)]
    task_to_id: HashMap<String, usize>,
    suppress_tokens: Vec<usize>,
}

impl Vocabulary {
    pub fn read(tokenizer: &Path, shape: Shape) -> Result<Self> {
        let settings: Settings = read_json(&tokenizer.with_file_name(SETTINGS))?;
        let transcribe = *settings
            .task_to_id
            .get("transcribe")
            .context("it knows only English, and Hearken needs a multilingual Whisper")?;
        let (end, no_times) = (settings.eos_token_id, settings.no_timestamps_token_id);
        let steering = [settings.decoder_start_token_id, transcribe, no_times];
        let mut steering = steering.iter().chain(settings.lang_to_id.values());
        let is_head = |&[layer, head]: &[usize; 2]| {
            layer < shape.decoder_layers && head < shape.width / HEAD_WIDTH
        };
        ensure!(
            steering.all(|token| (end + 1..shape.tokens).contains(token))
                && !settings.alignment_heads.is_empty()
                && settings.alignment_heads.iter().all(is_head),
            "its {SETTINGS} is that of another model"
        );
        let pieces = read_pieces(tokenizer, end)?;
        ensure!(
            pieces.iter().filter(|piece| piece.is_empty()).count() <= 1,
            "{} is that of another model",
            tokenizer.display()
        );
        let language = |(name, token): (String, usize)| {
            Some((Language::named(name.trim_matches(['<', '|', '>']))?, token))
        };
        Ok(Self {
            pieces,
            start: settings.decoder_start_token_id,
            languages: settings.lang_to_id.into_iter().filter_map(language).collect(),
            transcribe,
            no_times,
            suppressed: settings.suppress_tokens.into_iter().filter(|&token| token < end).collect(),
            alignment_heads: settings.alignment_heads,
        })
    }

    pub fn end(&self) -> usize {
        self.pieces.len()
    }
}
