//! `hearken lm compare`

use std::path::PathBuf;
use std::slice::from_ref;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;

use super::input::{Reader, Reading, check_output};
use super::{Settings, name};
use crate::cli::console::printable;
use crate::cli::{Common, Outcome};
use crate::formats::plot::{Chart, Series, svg};
use crate::lm::Model;
use crate::lm::compare::{Candidates, Comparison, Curve, Source};

#[derive(Args)]
pub struct Compare {
    /// Texts to train on, or models: first the general one, and then those that focus it
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// A text set to measure on: a document or a folder. Give as many as you like
    #[arg(long, required = true, value_name = "TEXT", num_args = 1..)]
    test: Vec<PathBuf>,
    /// Interpolate with the weights under which this text is likeliest [default: equal weights]
    #[arg(long, value_name = "TEXT")]
    tune: Vec<PathBuf>,
    /// Write an SVG chart of the results against the weight of the focused models
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Reading,
}

impl Compare {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let training = self.settings.training()?;
        if let Some(plot) = &self.plot {
            ensure!(self.sources.len() > 1, "a plot against the weight needs two sources or more");
            check_output(plot, self.sources.iter().chain(&self.test).chain(&self.tune))?;
        }
        let mut reader = Reader::new(self.reading);
        let (mut texts, mut sources) = (Vec::new(), Vec::new());
        for path in &self.test {
            texts.push((name(path), reader.read(from_ref(path))?));
        }
        let tuning = reader.read_if_any(&self.tune)?;
        for path in &self.sources {
            let source = if Model::is_in(path) {
                Source::Model(Model::import(path)?)
            } else {
                Source::Text(reader.read(from_ref(path))?)
            };
            sources.push((name(path), source));
        }
        let candidates = Candidates::new(sources, &training)?;
        let comparison = candidates.compare(&candidates.blends(tuning.as_ref()), &texts);
        if let Some(plot) = &self.plot {
            std::fs::write(plot, svg(&charts(&comparison.curves)))
                .with_context(|| format!("cannot write {}", plot.display()))?;
        }
        reader.finish(common, json!(comparison), tables(&comparison))
    }
}

/// A chart for each run of curves with one measure and one text.
fn charts(curves: &[Curve]) -> Vec<Chart> {
    let series =
        |curve: &Curve| Series { name: curve.system.clone(), points: curve.points.clone() };
    let chart = |curves: &[Curve]| Chart {
        title: curves[0].text.clone(),
        x_label: "weight of the focused models".into(),
        y_label: curves[0].measure.into(),
        series: curves.iter().map(series).collect(),
    };
    curves.chunk_by(|a, b| (a.measure, &a.text) == (b.measure, &b.text)).map(chart).collect()
}

fn tables(Comparison { models, texts, systems, .. }: &Comparison) -> String {
    let mut tables = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let words = crate::text::counted(text.words, "word");
        let mut table =
            format!("{} ({words})\nPerplexity      OOV  Model\n", printable(&text.name));
        for system in systems {
            let parts = system.weights.iter().zip(models).filter(|(weight, _)| **weight > 0.0);
            let parts: Vec<String> =
                parts.map(|(weight, name)| format!("{weight:.2} {name}")).collect();
            let recipe =
                if parts.len() > 1 { format!(": {}", parts.join(" + ")) } else { "".into() };
            let (score, name) =
                (&system.scores[index], printable(&(system.name.clone() + &recipe)));
            table += &format!("{:>10.1} {:>7.2}%  {name}\n", score.perplexity, score.oov_rate);
        }
        tables.push(table);
    }
    tables.join("\n")
}
