//! Which is better for a text: one source, the sources merged, their models interpolated, or both?

use anyhow::{Context, Result};
use serde::Serialize;

use super::perplexity::{Surprise, percentage};
use super::{Corpus, Joint, Model, Training, train, tune_weights};

/// Steps along a curve, from a weight of zero to one.
const STEPS: usize = 20;

pub enum Source {
    Text(Corpus),
    Model(Model),
}

/// The models to compare. The first source is the general one, and the others focus it.
pub struct Candidates {
    /// One for each source, and then one of the merged texts, if the sources are all texts.
    pub models: Vec<(String, Model)>,
    sources: usize,
}

#[derive(Serialize)]
pub struct Comparison {
    pub models: Vec<String>,
    pub texts: Vec<TextSet>,
    pub systems: Vec<System>,
    pub curves: Vec<Curve>,
}

#[derive(Serialize)]
pub struct TextSet {
    pub name: String,
    pub words: usize,
}

/// A model alone, or several interpolated.
#[derive(Serialize)]
pub struct System {
    pub name: String,
    /// One for each of the candidates' models.
    pub weights: Vec<f32>,
    /// One for each text.
    pub scores: Vec<Score>,
}

#[derive(Serialize)]
pub struct Score {
    /// Over the tokens that any of the candidates knows, so that systems can be compared.
    pub perplexity: f64,
    pub oov: usize,
    pub oov_rate: f64,
}

/// A measure of one system on one text, against the total weight of the focused models.
#[derive(Serialize)]
pub struct Curve {
    pub measure: &'static str,
    pub system: String,
    pub text: String,
    pub points: Vec<(f64, f64)>,
}

/// A general model interpolated with the focused ones.
pub struct Blend {
    pub name: &'static str,
    pub weights: Vec<f32>,
    general: usize,
}

impl Blend {
    /// The models' weights when the focused ones have `focus` between them, in their proportions.
    pub fn at(&self, focus: f64) -> Vec<f32> {
        let mut weights = self.weights.clone();
        weights[self.general] = 0.0;
        let scale = focus as f32 / weights.iter().sum::<f32>();
        weights.iter_mut().for_each(|weight| *weight *= scale);
        weights[self.general] = 1.0 - focus as f32;
        weights
    }
}

impl Candidates {
    pub fn new(sources: Vec<(String, Source)>, training: &Training) -> Result<Self> {
        let (count, merged) = (sources.len(), merged_model(&sources, training)?);
        let model = |(name, source): (String, Source)| {
            let model = match source {
                Source::Text(text) => train(&text, training).context(name.clone())?,
                Source::Model(model) => model,
            };
            Ok((name, model))
        };
        let mut models: Vec<_> = sources.into_iter().map(model).collect::<Result<_>>()?;
        models.extend(merged.map(|model| ("merged".into(), model)));
        Ok(Self { models, sources: count })
    }

    /// The interpolations, with weights that suit `tuning`, or else equal ones.
    pub fn blends(&self, tuning: Option<&Corpus>) -> Vec<Blend> {
        let rows = tuning.map(|text| self.joint().probabilities(text)).unwrap_or_default();
        let blend = |(name, general): (&'static str, usize)| {
            let chosen: Vec<usize> = [general].into_iter().chain(1..self.sources).collect();
            let rows: Vec<Vec<f32>> =
                rows.iter().map(|row| chosen.iter().map(|&model| row[model]).collect()).collect();
            // One token's worth of prior leaves no weight at zero, from which no curve could start.
            let tuned = tune_weights(&rows, &vec![1.0; chosen.len()], 1.0);
            let mut weights = vec![0.0; self.models.len()];
            chosen.iter().zip(tuned).for_each(|(&model, weight)| weights[model] = weight);
            Blend { name, weights, general }
        };
        let kinds = [("interpolated", 0), ("merged and interpolated", self.sources)];
        let is_possible = |kind: &(&str, usize)| self.sources > 1 && kind.1 < self.models.len();
        kinds.into_iter().filter(is_possible).map(blend).collect()
    }

    pub fn compare(&self, blends: &[Blend], texts: &[(String, Corpus)]) -> Comparison {
        let models: Vec<String> = self.models.iter().map(|(name, _)| name.clone()).collect();
        let alone = models.iter().enumerate().map(|(index, name)| {
            (name.as_str(), (0..models.len()).map(|other| f32::from(other == index)).collect())
        });
        let mut systems: Vec<System> = alone
            .chain(blends.iter().map(|blend| (blend.name, blend.weights.clone())))
            .map(|(name, weights)| System { name: name.into(), weights, scores: Vec::new() })
            .collect();
        let (joint, mut curves) = (self.joint(), Vec::new());
        for (name, text) in texts {
            let rows = joint.probabilities(text);
            for System { weights, scores, .. } in &mut systems {
                let oov = joint.unknown_words(text, weights);
                let oov_rate = percentage(oov, text.words());
                scores.push(Score { perplexity: perplexity(&rows, weights), oov, oov_rate });
            }
            curves.extend(blends.iter().map(|blend| {
                Curve {
                    measure: "perplexity",
                    system: blend.name.into(),
                    text: name.clone(),
                    points: (0..=STEPS)
                        .map(|step| step as f64 / STEPS as f64)
                        .map(|focus| (focus, perplexity(&rows, &blend.at(focus))))
                        .collect(),
                }
            }));
        }
        let texts =
            texts.iter().map(|(name, text)| TextSet { name: name.clone(), words: text.words() });
        Comparison { texts: texts.collect(), models, systems, curves }
    }

    fn joint(&self) -> Joint<'_> {
        Joint::new(self.models.iter().map(|(_, model)| model))
    }
}

fn merged_model(sources: &[(String, Source)], training: &Training) -> Result<Option<Model>> {
    let texts = sources.iter().map(|(_, source)| match source {
        Source::Text(text) => Some(text),
        Source::Model(_) => None,
    });
    let Some(texts) = texts.collect::<Option<Vec<_>>>().filter(|texts| texts.len() > 1) else {
        return Ok(None);
    };
    let (mut all, mut focused) = (texts[0].clone(), Corpus::default());
    texts[1..].iter().for_each(|text| focused.append(text));
    all.append(&focused);
    let mut training = training.clone();
    training.keep_room_for(&focused, &all, None);
    train(&all, &training).map(Some)
}

fn perplexity(rows: &[Vec<f32>], weights: &[f32]) -> f64 {
    let mut surprise = Surprise::default();
    for row in rows {
        surprise.add(row.iter().zip(weights).map(|(p, weight)| p * weight).sum());
    }
    surprise.perplexity()
}
