//! OpenAI's Whisper: log-mel features, a transformer that encodes 30 s at a time, and another that
//! writes the text.

mod decoder;
mod encoder;
mod features;
mod greedy;
mod invented;
mod published;
mod shape;
mod timing;
mod vocabulary;
mod words;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Beam, FirstPass, Recognizer, Scorer, are_close};
use crate::audio::{Levels, SAMPLE_RATE, ms_of, samples_in};
use crate::nn::{Checkpoint, Model, Published, Weights, vector};
use crate::text::Language;
use crate::transcript::{Word, text_of};
use decoder::{Decoder, Decoding, Memory};
use encoder::Encoder;
use features::Features;
use greedy::{PROMPT, Text};
pub use published::Size;
use shape::Shape;
use vocabulary::Vocabulary;
use words::Token;

/// The samples that the model takes at a time, and those of one encoder frame.
const LONGEST: usize = samples_in(30_000);
const FRAME: usize = 2 * features::HOP;
/// Nothing shorter holds a word.
const SHORTEST: usize = samples_in(150);
/// Above the fastest speech in the scripts that take the most tokens.
const TOKENS_A_SECOND: usize = 30;

/// The probability at which a stretch is taken to be in another language than its recording.
const OTHER_LANGUAGE: f32 = 0.8;
/// The neighbours of a guessed language that are tried against it.
const RIVALS: usize = 2;

pub struct Whisper {
    name: String,
    features: Features,
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
    silence: OnceLock<Memory>,
}

impl Model for Whisper {
    const PUBLISHED: Published = published::TURBO;

    fn from_weights(weights: &Weights, name: &str, tokenizer: &Path) -> Result<Self> {
        let shape = stored(weights, "shape", Shape::of)?;
        let vocabulary = stored(weights, "vocabulary", |_| Vocabulary::read(tokenizer, shape))?;
        let (encoder, decoder) =
            rayon::join(|| Encoder::load(weights, shape), || Decoder::load(weights, shape));
        Ok(Self {
            name: name.into(),
            features: Features::new(shape.mels),
            encoder: encoder?,
            decoder: decoder?,
            vocabulary,
            silence: OnceLock::new(),
        })
    }
}

fn stored<T: Serialize + DeserializeOwned>(
    weights: &Weights,
    name: &str,
    derive: impl FnOnce(&Checkpoint) -> Result<T>,
) -> Result<T> {
    let derive = |checkpoint: &Checkpoint| Ok(serde_json::to_vec(&derive(checkpoint)?)?);
    Ok(weights.entry(name, derive, |json| serde_json::from_slice(json))??)
}

/// What Whisper wrote when it was told one language.
struct Attempt<'a> {
    decoding: Decoding<'a>,
    /// Its token.
    language: usize,
    text: Text,
}

impl Whisper {
    /// A recogniser for one language, if Whisper has it.
    pub fn speaking(self: &Arc<Self>, language: Language) -> Option<Arc<dyn Recognizer>> {
        self.vocabulary.languages.get(&language)?;
        Some(Arc::new(Speaking { model: self.clone(), language }))
    }

    /// The probability of each language in the first 30 s, likeliest first, or None if they hold no speech.
    ///
    /// Whisper takes a language for its better known neighbour, Afrikaans for Dutch. So it writes in
    /// each, and the first place goes to the one that it is surest of and that reads as it should.
    pub fn identify(&self, samples: &[f32]) -> Option<Vec<(Language, f32)>> {
        let samples = samples.get(..samples.len().clamp(SHORTEST, LONGEST))?;
        let sound = self.listen(samples);
        let mut odds = self.guess(&sound);
        let first = odds[0].0;
        let attempt = |place: usize| {
            let attempt = self.attempt(&sound, odds[place].0, samples);
            (place, attempt.text.mean_score(), self.words(&attempt, samples))
        };
        let own = Some(attempt(0)).filter(|(_, _, words)| !words.is_empty())?;
        let rivals = (1..odds.len()).filter(|&place| are_close(odds[place].0, first)).take(RIVALS);
        let mut attempts: Vec<_> = rivals.map(attempt).chain([own]).collect();
        attempts
            .retain(|(place, _, words)| Language::of_text(&text_of(words)) == Some(odds[*place].0));
        if let Some(&(place, ..)) = attempts.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            (odds[0].0, odds[place].0) = (odds[place].0, first);
        }
        Some(odds)
    }

    /// The features of up to 30 s, and the logits after each of `tokens`, for checks against other
    /// implementations. Each row of logits is off by a constant.
    pub fn trace(&self, samples: &[f32], tokens: &[usize]) -> (Vec<f32>, Vec<f32>) {
        (
            self.features.extract(samples),
            self.decoder.begin(&self.listen(samples), &[]).feed(tokens),
        )
    }

    fn listen(&self, samples: &[f32]) -> Memory {
        self.decoder.remember(&self.encoder.encode(&self.features.extract(samples), samples.len()))
    }

    /// Likeliest first.
    fn guess(&self, sound: &Memory) -> Vec<(Language, f32)> {
        let Vocabulary { start, languages, .. } = &self.vocabulary;
        let logits = self.decoder.begin(sound, &[]).feed(&[*start]);
        let mut shares: Vec<f32> = languages.values().map(|&token| logits[token]).collect();
        vector::softmax(&mut shares);
        let mut odds: Vec<_> = languages.keys().copied().zip(shares).collect();
        odds.sort_by(|a, b| b.1.total_cmp(&a.1));
        odds
    }

    /// The words of up to 30 s. Told the wrong language, Whisper translates, so where it hears
    /// another it tries that too.
    fn hear(&self, samples: &[f32], language: Language) -> Vec<Word> {
        let sound = self.listen(samples);
        let (asked, (heard, probability)) =
            (self.attempt(&sound, language, samples), self.guess(&sound)[0]);
        let is_other = heard != language && !are_close(heard, language);
        let other = (is_other && probability >= OTHER_LANGUAGE)
            .then(|| self.attempt(&sound, heard, samples))
            .filter(|other| other.text.mean_score() > asked.text.mean_score());
        self.words(&other.unwrap_or(asked), samples)
    }

    fn attempt<'a>(
        &'a self,
        sound: &'a Memory,
        language: Language,
        samples: &[f32],
    ) -> Attempt<'a> {
        let language = self.vocabulary.languages[&language];
        let most = TOKENS_A_SECOND * samples.len().div_ceil(SAMPLE_RATE);
        let mut decoding = self.decoder.begin(sound, &self.vocabulary.alignment_heads);
        let text = greedy::decode(&mut decoding, &self.vocabulary, language, most);
        Attempt { decoding, language, text }
    }

    fn words(&self, Attempt { decoding, language, text }: &Attempt, samples: &[f32]) -> Vec<Word> {
        if text.tokens.is_empty() {
            return Vec::new();
        }
        let heads: Vec<_> = decoding.gaze().iter().map(|rows| &rows[PROMPT - 1..]).collect();
        let spans = timing::align(&heads);
        let on_silence = self.decoder.begin(self.silence(), &[]);
        let unheard = greedy::rescore(on_silence, &self.vocabulary, *language, &text.tokens);
        let token = |at: usize| Token {
            bytes: &self.vocabulary.pieces[text.tokens[at]],
            samples: spans[at].start * FRAME..samples.len().min(spans[at].end * FRAME),
            score: text.scores[at],
            unheard: unheard[at],
        };
        let tokens: Vec<Token> = (0..text.tokens.len()).map(token).collect();
        invented::leave_out(&words::join(&tokens, &Levels::new(&[samples])))
    }

    fn silence(&self) -> &Memory {
        // Waiting for another thread's result could leave a rayon thread waiting for itself.
        self.silence.get().unwrap_or_else(|| {
            let silence = self.listen(&[]);
            self.silence.get_or_init(|| silence)
        })
    }
}

struct Speaking {
    model: Arc<Whisper>,
    language: Language,
}

impl Recognizer for Speaking {
    fn name(&self) -> &str {
        &self.model.name
    }

    /// Sound that is too long is heard in two parts, which meet at a pause.
    fn recognize(&self, samples: &[f32]) -> FirstPass {
        let length = samples.len();
        let cut = if length > LONGEST {
            let pause = Levels::new(&[samples]).longest_pause(length / 4..length * 3 / 4);
            pause.start.midpoint(pause.end)
        } else {
            length
        };
        let mut words = Vec::new();
        for part in [0..cut, cut..length].into_iter().filter(|part| part.len() >= SHORTEST) {
            let from = ms_of(part.start);
            words.extend(self.model.hear(&samples[part], self.language).into_iter().map(|word| {
                Word { start_ms: from + word.start_ms, end_ms: from + word.end_ms, ..word }
            }));
        }
        FirstPass { words, ..FirstPass::default() }
    }

    fn search(&self, first_pass: &FirstPass, _: &mut dyn Scorer, _: Beam) -> Vec<Word> {
        first_pass.words.clone()
    }
}
