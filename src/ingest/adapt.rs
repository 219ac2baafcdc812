//! Training an adapter on a harvest, and keeping it if it helps on clips that it has not met.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::guidance::{Guidance, adapter};
use super::harvest::{Harvested, Harvesting, harvest};
use super::{Engine, Event, Report};
use crate::archive::{Archive, Installed, Suited};
use crate::asr::parakeet::Example;
use crate::asr::{Care, Draft, Make, Recognizer, Workers};
use crate::audio::{Window, ms_of, samples_in};
use crate::eval::{Counts, score};
use crate::focus::Plan;
use crate::text::with_capital;
use crate::transcript::{clock, text_of};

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

/// "Before" is with any adapter that `suited` has already.
pub fn adapt(
    suited: &Suited,
    request: &Harvesting,
    engine: &Engine,
    report: &Report,
) -> Result<Adapted> {
    let archive = Archive::open_or_create(request.archive)?;
    let (mut clips, mut length, mut subject) = (Vec::new(), 0, None);
    let harvest =
        harvest(&Harvesting { suited: Some(suited), ..*request }, engine, report, &mut |clip| {
            // By its sound, since an ID is random and would make every archive's result another.
            let recording = clip.subject.sound_hash.as_deref().unwrap_or(clip.utterance.recording);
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
            subject.get_or_insert_with(|| crate::focus::Subject {
                language: clip.subject.language,
                ..Default::default()
            });
            Ok(length < MOST)
        })?;
    clips.sort_by(|a, b| a.0.cmp(&b.0));
    let (held, taught): (Vec<_>, Vec<_>) = clips.into_iter().partition(|(_, is_held, _)| *is_held);
    ensure!(
        length >= LEAST && !held.is_empty() && !taught.is_empty(),
        "{suited} has {} of speech with known words{}, and adapting takes {}; import transcripts or check passages",
        clock(ms_of(length)),
        if harvest.left_out > 0 { " that is not restricted" } else { "" },
        clock(ms_of(LEAST))
    );
    let [held, taught] =
        [held, taught].map(|clips| Vec::from_iter(clips.into_iter().map(|(.., example)| example)));

    let subject = subject.unwrap_or_default();
    ensure!(
        Make::Parakeet.knows(subject.language),
        "only Parakeet can be adapted, and it lacks {}",
        subject.language.name()
    );
    let model = engine.parakeet(report)?;
    let trained =
        Arc::new(model.train_adapter(&taught, &mut |done, steps| {
            report.send(Event::Adapting { done, steps })
        }));
    // Checked passages are left out of the language models here, or they would hold the answers.
    let language = subject.language;
    let mut order = Guidance::new(request.archive, false)
        .without_documents()
        .order(subject, true, engine, report)?;
    order.brief = order.brief.map(|brief| brief.without_lessons());
    let plan =
        Arc::new(order.plan(Make::Parakeet, Some(language))?.context("a guided run has a plan")?);
    order.adapter = adapter(&archive, [suited.clone()])?;
    let before = errors(&held, &plan, &engine.workers_for(&order, report)?)?;
    let after = errors(
        &held,
        &plan,
        &engine.workers(report)?.with(Arc::new(model.adapted(trained.clone()))),
    )?;

    let [wer_before, wer_after] = [before, after].map(|counts| counts.wer().unwrap_or(0.0));
    let adapter = Installed {
        suited: suited.clone(),
        recognizer: model.name().into(),
        wer_before,
        wer_after,
    };
    let installed = after.word_errors() < before.word_errors();
    if installed {
        archive.install_adapter(&adapter, &trained.to_bytes(), &harvest.sources)?;
    }
    Ok(Adapted { harvest, held_out_words: before.words, adapter, installed })
}

/// Of the clips as an ingest would hear them.
fn errors(clips: &[Example], plan: &Arc<Plan>, workers: &Workers) -> Result<Counts> {
    let submit = |clip: &Example| {
        let (plan, text) = (plan.clone(), clip.text.clone());
        let window =
            Window { span_ms: 0..ms_of(clip.samples.len()), voices: vec![clip.samples.clone()] };
        workers.submit(move |model| {
            let draft = Draft::listen_closely(model, &window);
            let heard =
                draft.guided(model, &plan.tuned(draft.first_passes())?, &Care::WhereDoubtful);
            anyhow::Ok(score(&text, &text_of(&heard.words)))
        })
    };
    let replies: Vec<_> = clips.iter().map(submit).collect();
    replies.into_iter().map(|reply| reply.recv().context("the recogniser failed")?).sum()
}
