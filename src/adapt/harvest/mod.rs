//! Harvesting: clips whose words are known, from rough transcripts and checked passages.

mod sources;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::Serialize;

use crate::archive::{AdapterScope, Archive, Recording};
use crate::asr::align::{Chunk, checked_chunks, chunks};
use crate::audio::{SAMPLE_RATE, excerpts, require_ffmpeg};
use crate::files::fingerprint;
use crate::formats::catalogue::listed;
use crate::formats::corpus::{Corpus, Utterance};
use crate::ingest::spec_builder::{SpecBuilder, adapter};
use crate::pipeline::{
    self, Engine, FileTracker, NoCheckpoint, Report, Sound, Tracker, each_recording,
};
use crate::text::folded;
use crate::transcript::{is_anonymous, seconds};
use sources::{Source, Written};

/// A clip keeps this far from a seal, whose times came from another hearing.
const SEAL_MARGIN_MS: u32 = 1_000;

/// The most closed material that may be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Public,
    Unpublished,
    /// Sealed passages too.
    Restricted,
}

#[derive(Clone, Copy)]
pub struct Harvesting<'a> {
    pub archive: &'a Path,
    /// Files and folders, or recordings in the archive. With none, all of those.
    pub named: &'a [PathBuf],
    /// Takes only their recordings from the archive, and hears everything with their adapter.
    pub scope: Option<&'a AdapterScope>,
    pub reach: Reach,
}

#[derive(Debug, Default, Serialize)]
pub struct Yield {
    pub file: String,
    pub clips: usize,
    /// Of the recording, and of its clips.
    pub duration: f64,
    pub harvested_duration: f64,
    /// In the transcript, and in the clips.
    pub words: usize,
    pub harvested_words: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Harvested {
    #[serde(flatten)]
    pub total: Yield,
    pub recordings: Vec<Yield>,
    /// Recordings that are more closed than was asked for.
    pub left_out: usize,
    /// Those of the archive's that gave clips.
    #[serde(skip)]
    pub sources: Vec<Recording>,
}

pub struct Clip<'a> {
    pub chunk: &'a Chunk,
    pub utterance: Utterance<'a>,
    pub info: &'a crate::pipeline::fusion::RecordingInfo,
}

/// Is given each clip, and says whether it wants more.
pub type Taker<'a> = &'a mut (dyn FnMut(Clip) -> Result<bool> + Send);

/// Writes the clips, and manifests for other toolkits, to the folder `out`.
pub fn harvest_to(
    out: &Path,
    request: &Harvesting,
    engine: &Engine,
    report: &Report,
) -> Result<Harvested> {
    let mut corpus = Corpus::create(out, SAMPLE_RATE as u32)?;
    // While these are the same, an earlier run's clips hold nothing that this one would leave out as closed.
    let archive = Archive::open_if_exists(request.archive)?;
    let state =
        archive.map(|one| anyhow::Ok((one.folder().to_owned(), one.revision()?))).transpose()?;
    let terms = fingerprint(&[format!("{state:?} {:?}", request.reach)]);
    let harvested =
        harvest(request, engine, report, &mut |clip| corpus.add(&clip.utterance).map(|()| true))?;
    let has_only_failed =
        harvested.total.clips == 0 && harvested.left_out == 0 && report.has_problems();
    if has_only_failed && corpus.holds_one_of(&terms) {
        report.note(out, "left as it was");
    } else {
        corpus.finish(&terms)?;
    }
    Ok(harvested)
}

pub fn harvest(
    request: &Harvesting,
    engine: &Engine,
    report: &Report,
    take: Taker,
) -> Result<Harvested> {
    require_ffmpeg()?;
    let (sources, left_out) = sources::find(request, report)?;
    let specs = SpecBuilder::new(request.archive, false).without_documents();
    let tracker = Tracker::new(sources.iter().map(|source| source.audio.as_path()), report);
    let state = Mutex::new((Harvested { left_out, ..Harvested::default() }, take, true));
    let state_now = || state.lock().expect("no job panicked");
    each_recording(&sources, |source| {
        let mut tracker = tracker.begin(&source.audio);
        if !state_now().2 {
            return Ok(());
        }
        let written = source.written(request.archive)?;
        if written.are_human {
            engine.start(report)?;
        }
        let found = source.chunks(&written, request, &specs, engine, report, &mut tracker);
        let Ok((found, duration_ms)) =
            found.inspect_err(|cause| report.problem(&source.name, cause))
        else {
            return Ok(());
        };
        let mut own = Yield {
            file: source.name.display().to_string(),
            duration: seconds(duration_ms),
            words: written.words.len(),
            ..Yield::default()
        };
        let (info, hash) = (&source.info, source.info.sound_hash.as_deref().unwrap_or_default());
        let recording =
            source.recording.as_ref().map_or_else(|| format!("{hash:.16}"), |held| held.id.clone());
        for (chunk, samples) in found
            .iter()
            .zip(excerpts(&source.audio, found.iter().map(|chunk| chunk.span_ms.clone()))?)
        {
            let (samples, state) = (samples?, &mut *state_now());
            let speaker = match written.words[chunk.words.start].speaker.as_deref() {
                Some(label) if is_anonymous(label) => &format!("{recording} {label}"),
                label => label.unwrap_or(&info.description.speaker),
            };
            let utterance = Utterance {
                speaker,
                recording: &recording,
                start_ms: chunk.span_ms.start,
                text: &chunk.text,
                samples: &samples,
            };
            state.2 &= state.1(Clip { chunk, utterance, info })?;
            own.add(&Yield {
                clips: 1,
                harvested_duration: seconds(chunk.span_ms.len() as u32),
                harvested_words: chunk.words.len(),
                ..Yield::default()
            });
        }
        let harvested = &mut state_now().0;
        harvested.sources.extend(source.recording.clone().filter(|_| own.clips > 0));
        harvested.total.add(&own);
        harvested.recordings.push(own);
        Ok(())
    })?;
    let mut harvested = state.into_inner().expect("no job panicked").0;
    harvested.recordings.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(harvested)
}

impl Yield {
    fn add(&mut self, more: &Self) {
        let sum = |a: f64, b: f64| ((a + b) * 1000.0).round() / 1000.0;
        (self.clips, self.words, self.harvested_words) = (
            self.clips + more.clips,
            self.words + more.words,
            self.harvested_words + more.harvested_words,
        );
        (self.duration, self.harvested_duration) = (
            sum(self.duration, more.duration),
            sum(self.harvested_duration, more.harvested_duration),
        );
    }
}

impl Source {
    /// In order, with the recording's length.
    fn chunks(
        &self,
        Written { words, are_human, checked, sealed }: &Written,
        request: &Harvesting,
        specs: &SpecBuilder,
        engine: &Engine,
        report: &Report,
        tracker: &mut FileTracker,
    ) -> Result<(Vec<Chunk>, u32)> {
        let overlap = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;
        let mut found: Vec<_> =
            checked.iter().flat_map(|passage| checked_chunks(words, passage.clone())).collect();
        let mut duration_ms = self.recording.as_ref().map_or(0, |held| held.duration_ms);
        if *are_human {
            let mut spec = specs.spec(self.info.clone(), true, engine, report)?;
            if let Some(scope) = request.scope.filter(|_| Archive::exists(request.archive)) {
                spec.adapter =
                    adapter(&Archive::open(request.archive)?, [scope.clone()])?.or(spec.adapter);
            }
            let sound = Sound::File { path: &self.audio, name: &self.name };
            let heard = pipeline::run(sound, &spec, &NoCheckpoint, engine, tracker)?.transcript;
            let mut aligned = chunks(words, &heard.words);
            aligned
                .retain(|chunk| !found.iter().any(|other| overlap(&chunk.span_ms, &other.span_ms)));
            found.extend(aligned);
            duration_ms = heard.duration_ms;
        }
        // Where the transcript names the speaker, what others say is left out. Where only the record
        // does, and it names others too, no clip is known to be theirs.
        let is_theirs = |at: usize| match (request.scope, &words[at].speaker) {
            (Some(AdapterScope::Speaker(name)), Some(label)) => folded(name) == folded(label),
            _ => false,
        };
        let has_company = matches!(request.scope, Some(AdapterScope::Speaker(_)))
            && listed(&self.info.description.speaker).count() > 1;
        let is_named = has_company || (0..words.len()).any(is_theirs);
        found.retain(|Chunk { span_ms, words: own, .. }| {
            let widened = span_ms.start.saturating_sub(SEAL_MARGIN_MS)
                ..span_ms.end.saturating_add(SEAL_MARGIN_MS);
            let is_sealed = self.sealed_ms.iter().any(|seal| overlap(seal, &widened))
                || words[own.clone()].iter().any(|word| sealed.contains(word));
            !is_sealed && (!is_named || is_theirs(own.start))
        });
        found.sort_by_key(|chunk| chunk.span_ms.start);
        found.dedup_by(|later, kept| overlap(&later.span_ms, &kept.span_ms));
        Ok((found, duration_ms))
    }
}
