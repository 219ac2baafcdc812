//! `hearken lm`

mod compare;
mod input;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand};
use indicatif::{HumanBytes, HumanCount};
use serde_json::{Value, json};

use super::console::printable;
use super::{Common, Outcome};
use crate::lm::{self, Joint, Model, Training};
use crate::text::counted;
use input::{Reader, Reading, check_output};

#[derive(Subcommand)]
pub enum Lm {
    /// Train a model on text
    Train(Train),
    /// Interpolate models into one
    Mix(Mix),
    /// Measure how well a model predicts text
    Perplexity(Perplexity),
    /// Set models side by side, alone, merged and interpolated
    Compare(compare::Compare),
    /// Turn an ARPA model into a binary one, or back
    Convert {
        #[arg(value_name = "MODEL")]
        source: PathBuf,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
pub struct Train {
    /// Documents, or folders of them
    #[arg(required = true, value_name = "TEXT")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    settings: Settings,
    /// Text whose words have room kept for them in the vocabulary. It is not trained on
    #[arg(long, value_name = "TEXT")]
    period: Vec<PathBuf>,
    /// How many places to keep for them [default: a tenth of the vocabulary]
    #[arg(long, value_name = "WORDS", requires_all = ["period", "vocabulary"])]
    period_words: Option<usize>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Mix {
    /// Binary or ARPA models
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// A weight for each model, such as 0.7,0.3 [default: equal]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, conflicts_with = "tune")]
    weights: Vec<f32>,
    /// Choose the weights under which this text is likeliest
    #[arg(long, value_name = "TEXT")]
    tune: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Perplexity {
    /// A binary or ARPA model
    #[arg(value_name = "MODEL")]
    source: PathBuf,
    /// Documents, or folders of them
    #[arg(required = true, value_name = "TEXT")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub struct Output {
    /// Where to write the model: as ARPA if the name ends in .arpa or .arpa.gz, else as binary
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Args)]
struct Settings {
    /// The longest n-grams, from 1 to 6
    #[arg(long, value_name = "N", default_value_t = Training::default().order)]
    order: usize,
    /// The most words that a model knows [default: all]
    #[arg(long, value_name = "WORDS")]
    vocabulary: Option<usize>,
    /// Drop n-grams seen no more often than this, by length: 0,0,1 drops single trigrams and longer
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    prune: Vec<u32>,
}

impl Lm {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Train(train) => train.run(common),
            Self::Mix(mix) => mix.run(common),
            Self::Perplexity(perplexity) => perplexity.run(common),
            Self::Compare(compare) => compare.run(common),
            Self::Convert { source, output } => {
                let (json, text) = output.write(&Model::import(&source)?)?;
                common.print(&json, || text).map(|()| Outcome::Clean)
            }
        }
    }
}

impl Settings {
    fn training(self) -> Result<Training> {
        let Self { order, vocabulary, prune } = self;
        let training = Training { order, vocabulary_limit: vocabulary, keep: Vec::new(), prune };
        training.check().map(|()| training)
    }
}

impl Output {
    /// Writes a model, and describes it in JSON and in words.
    fn write(&self, model: &Model) -> Result<(Value, String)> {
        model.export(&self.out)?;
        let (file, bytes) = (name(&self.out), self.out.metadata()?.len());
        let mut text = format!("Wrote {} ({})\n", printable(&file), HumanBytes(bytes));
        for (length, count) in (1..).zip(model.ngrams()) {
            text += &format!("{:>12} {length}-grams\n", HumanCount(count as u64).to_string());
        }
        let json = json!({
            "file": file,
            "bytes": bytes,
            "order": model.order(),
            "vocabulary": model.vocabulary().words().len(),
            "ngrams": model.ngrams(),
        });
        Ok((json, text))
    }
}

impl Train {
    fn run(self, common: &Common) -> Result<Outcome> {
        let mut training = self.settings.training()?;
        check_output(&self.output.out, self.texts.iter().chain(&self.period))?;
        let mut reader = Reader::new(self.reading);
        let corpus = reader.read(&self.texts)?;
        if let Some(period) = reader.read_if_any(&self.period)? {
            training.keep_room_for(&period, &corpus, self.period_words);
        }
        let (words, sentences) = (corpus.words(), corpus.sentences());
        eprintln!("Training on {} in {}", counted(words, "word"), counted(sentences, "sentence"));
        let (mut json, text) = self.output.write(&lm::train(&corpus, &training)?)?;
        (json["words"], json["sentences"]) = (json!(words), json!(sentences));
        reader.finish(common, json, text)
    }
}

impl Mix {
    fn run(self, common: &Common) -> Result<Outcome> {
        let given = lm::given_weights(&self.weights, self.models.len())?;
        check_output(&self.output.out, &self.tune)?;
        let models: Vec<Model> =
            self.models.iter().map(|path| Model::import(path)).collect::<Result<_>>()?;
        let mut reader = Reader::new(self.reading);
        let (joint, tuning) = (Joint::new(&models), reader.read_if_any(&self.tune)?);
        let weights = tuning.map_or(given, |text| joint.tune(&text));
        let (mut json, mut text) = self.output.write(&joint.mix(&weights))?;
        for (path, weight) in self.models.iter().zip(&weights) {
            text += &format!("{weight:>12.3} of {}\n", printable(&name(path)));
        }
        json["weights"] = json!(weights);
        reader.finish(common, json, text)
    }
}

impl Perplexity {
    fn run(self, common: &Common) -> Result<Outcome> {
        let (model, mut reader) = (Model::import(&self.source)?, Reader::new(self.reading));
        let result = model.perplexity(&reader.read(&self.texts)?);
        let mut text = format!(
            "Perplexity {:.2}, or {:.2} without unknown words\n{} of {} unknown ({:.2}%)\n",
            result.perplexity,
            result.perplexity_without_oov,
            result.oov,
            counted(result.words, "word"),
            result.oov_rate
        );
        if result.impossible > 0 {
            let tokens = counted(result.impossible, "token");
            text += &format!("Left out {tokens} to which the model gives no probability\n");
        }
        reader.finish(common, json!(result), text)
    }
}

fn name(path: &Path) -> String {
    path.display().to_string()
}
