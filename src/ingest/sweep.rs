//! Error rates against the weight of the focused models, on recordings that have references.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{outputs, walk};
use crate::asr::{AsrThreads, GreedyPass, Preprocessing, RedecodePolicy, WindowHypothesis, stitch};
use crate::audio::{Windows, require_ffmpeg};
use crate::eval::{Counts, Rate, Rules, Study};
use crate::formats::transcript::json;
use crate::lm::compare::{Blend, Candidates, Curve};
use crate::pipeline::fusion::TunedLm;
use crate::pipeline::{Engine, Report, Tracker, each_recording};
use crate::transcript::{Origin, Transcript};

const WEIGHTS: [f64; 6] = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0];

pub struct Sweep {
    recordings: Vec<PathBuf>,
    names: Vec<PathBuf>,
    references: PathBuf,
}

impl Sweep {
    pub fn new(audio: &[PathBuf], references: &Path, report: &Report) -> Result<Self> {
        require_ffmpeg()?;
        references.metadata().with_context(|| format!("cannot read {}", references.display()))?;
        let found = walk::find(audio, None, None, report);
        let (names, recordings) = (outputs::places(&found, None), found.files);
        ensure!(!recordings.is_empty(), "there are no recordings to decode");
        Ok(Self { recordings, names, references: references.into() })
    }

    /// A curve of WER for each blend, and then one of TER for each.
    pub fn curves(
        &self,
        candidates: Candidates,
        blends: &[Blend],
        engine: &Engine,
        report: &Report,
    ) -> Result<Vec<Curve>> {
        let weights = blends.iter().flat_map(|blend| WEIGHTS.map(|focus| blend.at(focus)));
        let mixtures = Arc::new(TunedLm::each_of(candidates.models, weights));
        let scratch = tempfile::tempdir()?;
        let folders: Vec<_> =
            (0..mixtures.len()).map(|n| scratch.path().join(n.to_string())).collect();
        folders.iter().try_for_each(fs::create_dir)?;
        let tracker = Tracker::new(self.recordings.iter().map(PathBuf::as_path), report);
        let jobs: Vec<_> = self.recordings.iter().zip(&self.names).collect();
        each_recording(&jobs, |(file, name)| {
            let (threads, _done) = (engine.threads(report)?, tracker.begin(file));
            let transcripts = transcribe_with_each(file, &mixtures, threads);
            let transcripts = transcripts.inspect_err(|cause| report.problem(file, cause));
            for (transcript, folder) in transcripts.iter().flatten().zip(&folders) {
                let json = json(&name.to_string_lossy(), transcript, &[]);
                fs::write(folder.join(name).with_added_extension("json"), json)?;
            }
            Ok(())
        })?;

        let counts: Vec<Counts> = (folders.iter().enumerate())
            .map(|(number, folder)| self.score(folder, (number == 0).then_some(report)))
            .collect::<Result<_>>()?;
        let curve =
            |(measure, rate): (&'static str, Rate), blend: &Blend, counts: &[Counts]| Curve {
                measure,
                system: blend.name.into(),
                text: "recordings".into(),
                points: WEIGHTS
                    .into_iter()
                    .zip(counts)
                    .filter_map(|(x, c)| Some((x, rate(c)?)))
                    .collect(),
            };
        let for_each_blend = |measure| {
            blends.iter().zip(counts.chunks(WEIGHTS.len())).map(move |(b, c)| curve(measure, b, c))
        };
        Ok([("WER", Counts::wer as Rate), ("TER", Counts::ter)]
            .into_iter()
            .flat_map(for_each_blend)
            .collect())
    }

    fn score(&self, transcripts: &Path, report: Option<&Report>) -> Result<Counts> {
        let study = Study { rules: Rules::default(), fit: &|_, _, _| None, keywords: &[] };
        let scored = study.of_files(&self.references, &[transcripts.into()], true, None, None)?;
        ensure!(scored.overall.files > 0, "no recording has a reference of the same name");
        if let Some(report) = report {
            scored.problems.iter().for_each(|p| report.problem(Path::new(&p.file), &p.message));
            for name in &scored.unreferenced {
                report.note(Path::new(name), "left out: it has no reference");
            }
        }
        Ok(scored.overall.score.counts)
    }
}

/// Each window is encoded once, and searched with every mixture.
fn transcribe_with_each(
    file: &Path,
    mixtures: &Arc<Vec<TunedLm>>,
    threads: &AsrThreads,
) -> Result<Vec<Transcript>> {
    let (mut windows, mut replies) = (Windows::open(file)?, Vec::new());
    while let Some(window) = windows.next_window()? {
        let mixtures = mixtures.clone();
        replies.push(threads.submit(move |recognizer| {
            let draft = GreedyPass::new(recognizer, &window, Preprocessing::Clean);
            mixtures
                .iter()
                .map(|focus| draft.searched(recognizer, focus, &RedecodePolicy::Once))
                .collect::<Vec<WindowHypothesis>>()
        }));
    }
    let duration_ms = windows.finish()?.duration_ms;
    let heard = replies.iter().map(|reply| reply.recv()).collect::<Result<Vec<_>, _>>();
    let heard = heard.context("the recogniser failed")?;
    let transcript = |mixture: usize| Transcript {
        origin: Origin::default(),
        duration_ms,
        words: stitch(heard.iter().map(|each| each[mixture].clone())),
    };
    Ok((0..mixtures.len()).map(transcript).collect())
}
