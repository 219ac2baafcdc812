//! `hearken lm compare`

use std::path::PathBuf;
use std::slice::from_ref;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::input::{Reader, Reading, check_output};
use super::{Settings, name};
use crate::cli::console::{Console, printable};
use crate::cli::{Common, Outcome};
use crate::formats::plot::{Chart, Series, svg};
use crate::ingest::Sweep;
use crate::lm::Model;
use crate::lm::compare::{Candidates, Comparison, Curve, Source};
use crate::pipeline::{Event, Report};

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
    /// Recordings to transcribe with each interpolation, for WER and TER against the weight
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "references")]
    audio: Vec<PathBuf>,
    /// Their references, matched by name
    #[arg(long = "ref", value_name = "PATH", requires = "audio")]
    references: Option<PathBuf>,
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
        ensure!(
            self.audio.is_empty() || self.sources.len() > 1,
            "--audio needs two sources or more"
        );
        let console = Console::new();
        let show = |event: Event| console.show(event);
        let report = Report::new(&show);
        let sweep = self.references.map(|references| Sweep::new(&self.audio, &references, &report));
        let sweep = sweep.transpose()?;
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
        let blends = candidates.blends(tuning.as_ref());
        let mut comparison = candidates.compare(&blends, &texts);
        if let Some(sweep) = sweep {
            comparison.curves.extend(sweep.curves(
                candidates,
                &blends,
                &common.engine(&Default::default())?,
                &report,
            )?);
        }
        reader.problems.extend(report.into_problems());
        drop(console);
        if let Some(plot) = &self.plot {
            crate::files::write_keeping(plot, svg(&charts(&comparison.curves)))?;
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

fn tables(Comparison { models, texts, systems, curves }: &Comparison) -> String {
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
    let rates: Vec<&Curve> = curves.iter().filter(|curve| curve.measure != "perplexity").collect();
    let row = |curve: &Curve, cell: fn(&(f64, f64)) -> f64| -> String {
        curve.points.iter().map(|point| format!("{:>6.1}", cell(point))).collect()
    };
    if let Some(first) = rates.first() {
        let mut table = format!("Weight{}\n", row(first, |point| point.0));
        for curve in rates {
            table +=
                &format!("{} % {}  {}\n", curve.measure, row(curve, |point| point.1), curve.system);
        }
        tables.push(table);
    }
    tables.join("\n")
}
