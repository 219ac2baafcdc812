//! Training an adapter on a harvest, and keeping it if it helps on clips that it has not met.

pub mod harvest;

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::archive::{AdapterScope, Archive, Installed};
use crate::asr::parakeet::Example;
use crate::asr::{Recognizer, RecognizerKind};
use crate::audio::{ms_of, samples_in};
use crate::eval::{Counts, score};
use crate::ingest::spec_builder::{SpecBuilder, adapter};
use crate::pipeline::{
    self, Engine, Event, FittedAdapter, JobSpec, NoCheckpoint, Report, Sound, Tracker,
    each_recording,
};
use crate::text::with_capital;
use crate::transcript::{clock, text_of};
use harvest::{Harvested, Harvesting, harvest};

const LEAST: usize = samples_in(2 * 60_000);
/// More would not be heard even once in training.
const MOST: usize = samples_in(75 * 60_000);
/// One block of this length in so many is held out, and the same ones each time.
const BLOCK_MS: u32 = 10_000;
const BLOCKS: u32 = 6;

#[derive(Serialize)]
pub struct Adapted {
    pub harvest: Harvested,
    pub held_out_words: usize,
    #[serde(flatten)]
    pub adapter: Installed,
    pub installed: bool,
}

/// "Before" is with any adapter that `scope` has already.
pub fn adapt(
    scope: &AdapterScope,
    request: &Harvesting,
    engine: &Engine,
    report: &Report,
) -> Result<Adapted> {
    let archive = Archive::open_or_create(request.archive)?;
    let (mut clips, mut length, mut info) = (Vec::new(), 0, None);
    let harvest =
        harvest(&Harvesting { scope: Some(scope), ..*request }, engine, report, &mut |clip| {
            // By its sound, since an ID is random and would make every archive's result another.
            let recording = clip.info.sound_hash.as_deref().unwrap_or(clip.utterance.recording);
            let start_ms = clip.utterance.start_ms;
            if length < MOST {
                let is_held = (crc32fast::hash(recording.as_bytes()) % BLOCKS
                    + start_ms / BLOCK_MS)
                    .is_multiple_of(BLOCKS);
                let example = Example {
                    samples: clip.utterance.samples.into(),
                    text: with_capital(&clip.chunk.spelt),
                };
                length += example.samples.len();
                clips.push(((recording.to_owned(), start_ms), is_held, example));
            }
            info.get_or_insert_with(|| crate::pipeline::fusion::RecordingInfo {
                language: clip.info.language,
                ..Default::default()
            });
            Ok(length < MOST)
        })?;
    clips.sort_by(|a, b| a.0.cmp(&b.0));
    let (held, taught): (Vec<_>, Vec<_>) = clips.into_iter().partition(|(_, is_held, _)| *is_held);
    ensure!(
        length >= LEAST && !held.is_empty() && !taught.is_empty(),
        "{scope} has {} of speech with known words{}, and adapting takes {}; import transcripts or check passages",
        clock(ms_of(length)),
        if harvest.left_out > 0 { " that is not restricted" } else { "" },
        clock(ms_of(LEAST))
    );
    let [held, taught] =
        [held, taught].map(|clips| Vec::from_iter(clips.into_iter().map(|(.., example)| example)));

    let info = info.unwrap_or_default();
    ensure!(
        RecognizerKind::Parakeet.knows(info.language),
        "only Parakeet can be adapted, and it lacks {}",
        info.language.name()
    );
    let model = engine.parakeet(report)?;
    let trained =
        Arc::new(model.train_adapter(&taught, &mut |done, steps| {
            report.send(Event::Adapting { done, steps })
        }));
    let (language, builder) =
        (info.language, SpecBuilder::new(request.archive, false).without_documents());
    let spec = builder.spec(info, true, engine, report)?.for_measuring(language);
    let before =
        errors(&held, &spec.clone().with_adapter(adapter(&archive, [scope.clone()])?), engine)?;
    let fitted = FittedAdapter { model: model.name().into(), weights: trained.clone() };
    let after = errors(&held, &spec.with_adapter(Some(fitted)), engine)?;

    let [wer_before, wer_after] = [before, after].map(|counts| counts.wer().unwrap_or(0.0));
    let adapter =
        Installed { scope: scope.clone(), recognizer: model.name().into(), wer_before, wer_after };
    let installed = after.word_errors() < before.word_errors();
    if installed {
        archive.install_adapter(&adapter, &trained.to_bytes(), &harvest.sources)?;
    }
    Ok(Adapted { harvest, held_out_words: before.words, adapter, installed })
}

/// Of the clips as an ingest would hear them.
fn errors(clips: &[Example], spec: &JobSpec, engine: &Engine) -> Result<Counts> {
    let (unwatched, counts) = (Report::new(&|_| ()), Mutex::new(Vec::new()));
    let tracker = Tracker::new([], &unwatched);
    each_recording(clips, |clip| {
        let (sound, progress) = (Sound::Clip(&clip.samples), &mut tracker.begin(Path::new("")));
        let heard = pipeline::run(sound, spec, &NoCheckpoint, engine, progress)?.transcript;
        counts.lock().expect("no job panicked").push(score(&clip.text, &text_of(&heard.words)));
        Ok(())
    })?;
    Ok(counts.into_inner().expect("no job panicked").into_iter().sum())
}
