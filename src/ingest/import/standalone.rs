//! Timing a text against a recording, and storing nothing.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::timing::{Timed, has_word_times, time};
use super::{Fit, Offer, names};
use crate::audio::require_ffmpeg;
use crate::files::write_keeping;
use crate::formats::catalogue::Description;
use crate::formats::transcript::{Format, Provenance};
use crate::ingest::spec_builder::SpecBuilder;
use crate::pipeline::fusion::RecordingInfo;
use crate::pipeline::{self, Engine, NoCheckpoint, Report, Sound, Tracker, describe_damage};
use crate::transcript::{Word, span_ms};

pub struct Alignment<'a> {
    /// A recording, or a transcript of it that has word times.
    pub audio: &'a Path,
    pub text: &'a Path,
    /// Its models are used, if it exists.
    pub archive: &'a Path,
    /// By default that of `out`, or else JSON.
    pub format: Option<Format>,
    /// A file, if it has a transcript's extension, or else a folder.
    pub out: Option<&'a Path>,
}

#[derive(serde::Serialize)]
pub struct Aligned {
    #[serde(flatten)]
    pub fit: Fit,
    /// Where the transcript was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The transcript itself, if it was not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

/// A text that does not fit is reported as a problem, and still timed as far as it can be.
pub fn align_files(request: &Alignment, engine: &Engine, report: &Report) -> Result<Aligned> {
    let &Alignment { audio, text, out, .. } = request;
    let stem = audio.file_stem().unwrap_or_default();
    let named = out.and_then(|out| Format::with_extension(out.extension()?.to_str()?));
    let format = request.format.or(named).unwrap_or(Format::Json);
    let in_folder = |folder: &Path| folder.join(stem).with_added_extension(format.extension());
    let target = out.map(|out| if named.is_some() { out.into() } else { in_folder(out) });
    ensure!(
        target.is_some() || format != Format::Docx,
        "a Word document needs a file; name one with --out"
    );
    if let Some(target) = target.as_ref().and_then(|target| target.canonicalize().ok()) {
        let is_input =
            [audio, text].iter().any(|input| input.canonicalize().is_ok_and(|i| i == target));
        ensure!(!is_input, "the result would overwrite {}", target.display());
    }

    let about = |file: &Path| file.display().to_string();
    let offer = Offer::open(text).with_context(|| about(text))?;
    let names = names::in_files(audio, &Description::default());
    let script = offer.script_for(&names).with_context(|| about(text))?;
    let (heard, duration_ms) =
        hear(request, &names, engine, report).with_context(|| about(audio))?;
    let Timed { mut transcript, fit, misfit, .. } =
        time(&script, &offer.source(), Some(&heard), duration_ms).with_context(|| about(text))?;
    misfit.iter().for_each(|reason| report.problem(text, format!("it does not fit: {reason}")));

    // CTM has no other way to mark them.
    let unplaced =
        transcript.words.iter_mut().filter(|word| word.unplaced && format == Format::Ctm);
    unplaced.for_each(|word| word.confidence = 0.0);
    let provenance = Provenance {
        name: stem.to_string_lossy().into(),
        originating_file: audio.file_name().unwrap_or_default().to_string_lossy().into(),
        ..Provenance::default()
    };
    let written = format.write(&provenance, &transcript);
    if let Some(target) = &target {
        std::fs::create_dir_all(crate::ingest::walk::folder_of(target))
            .with_context(|| format!("cannot write {}", target.display()))?;
        write_keeping(target, &written)?;
    }
    let transcript = target.is_none().then(|| String::from_utf8_lossy(&written).into());
    Ok(Aligned { fit, output: target.as_deref().map(about), transcript })
}

/// The words of the recording, and its length.
fn hear(
    &Alignment { audio, archive, .. }: &Alignment,
    names: &[String],
    engine: &Engine,
    report: &Report,
) -> Result<(Vec<Word>, u32)> {
    if names::rank(audio).is_some() {
        let script = Offer::open(audio)?.script_for(names)?;
        let mut words = script.words().0;
        ensure!(
            has_word_times(&words),
            "it has no word times; give the recording first and the text second"
        );
        words.retain(|word| !word.unplaced);
        let duration_ms = script.duration_ms.unwrap_or(0).max(span_ms(&words).end);
        return Ok((words, duration_ms));
    }
    require_ffmpeg()?;
    audio.metadata().context("cannot read it")?;
    let specs = SpecBuilder::from_anywhere(archive, false)?;
    let spec = specs.spec(RecordingInfo::default(), true, engine, report)?;
    let tracker = Tracker::new([audio], report);
    let recognised =
        pipeline::run(Sound::file(audio), &spec, &NoCheckpoint, engine, &mut tracker.begin(audio))?;
    recognised.damage.iter().for_each(|damage| report.problem(audio, describe_damage(damage)));
    Ok((recognised.transcript.words, recognised.transcript.duration_ms))
}
