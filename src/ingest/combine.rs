//! Voting among transcripts that any recognisers have made of the same recordings.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::asr::interleave;
use crate::asr::vote::{Pass, vote};
use crate::formats::segments::{MAX_BYTES, Script, read_existing};
use crate::formats::transcript::{Format, Provenance, ctm};
use crate::transcript::{Origin, Transcript, Word, span_ms};

pub const MAX_COMBINED: usize = 50;

/// The transcript of each recording in the files, by its name. Files of one recording each are
/// taken to be of the same one, whatever they call it.
pub fn combine(files: &[PathBuf]) -> Result<Vec<(String, Vec<Channel>)>> {
    ensure!(files.len() <= MAX_COMBINED, "at most {MAX_COMBINED} transcripts can be combined");
    let sources = files.iter().map(|file| read(file).with_context(|| file.display().to_string()));
    let sources: Vec<Vec<Script>> = sources.collect::<Result<_>>()?;
    let stem = files[0].file_stem().unwrap_or_default().to_string_lossy();
    let name = |script: &Script| script.name.clone().unwrap_or(stem.to_string());
    if sources.iter().all(|scripts| scripts.len() == 1) {
        let scripts: Vec<_> = sources.iter().map(|scripts| scripts.first()).collect();
        return Ok(vec![(name(&sources[0][0]), by_channel(&scripts))]);
    }
    for (file, scripts) in files.iter().zip(&sources) {
        let is_named =
            scripts.iter().all(|script| script.name.is_some() || script.segments.is_empty());
        ensure!(
            is_named,
            "{} does not say which of the other files' recordings it is of",
            file.display()
        );
    }
    let names: BTreeSet<&String> =
        sources.iter().flatten().filter_map(|one| one.name.as_ref()).collect();
    let combined = |name: &String| {
        let find = |at: usize| sources[at].iter().find(|script| script.name.as_ref() == Some(name));
        (name.clone(), by_channel(&(0..sources.len()).map(find).collect::<Vec<_>>()))
    };
    Ok(names.into_iter().map(combined).collect())
}

pub struct Channel {
    /// As the CTM files have it.
    pub name: Option<String>,
    pub transcript: Transcript,
}

/// CTM holds any number of recordings and channels. In other formats, channels become speakers.
pub fn written(recordings: Vec<(String, Vec<Channel>)>, format: Format) -> Result<Vec<u8>> {
    let count = recordings.len();
    ensure!(
        count == 1 || format == Format::Ctm,
        "the files hold {count} recordings, which only CTM can hold in one result"
    );
    let mut bytes = Vec::new();
    for (name, channels) in recordings {
        if format == Format::Ctm {
            for Channel { name: channel, transcript } in channels {
                bytes.extend(
                    ctm(&name, channel.as_deref().unwrap_or("1"), &transcript.words).bytes(),
                );
            }
            continue;
        }
        let several = channels.len() > 1;
        let named = channels.into_iter().map(|Channel { name, mut transcript }| {
            let speaker = name.filter(|_| several).map(|name| Arc::from(format!("Channel {name}")));
            transcript
                .words
                .iter_mut()
                .for_each(|word| word.speaker = speaker.clone().or(word.speaker.take()));
            transcript
        });
        let merged = named.reduce(|first, second| Transcript {
            duration_ms: first.duration_ms.max(second.duration_ms),
            words: interleave(first.words, second.words),
            ..first
        });
        bytes = format.write(
            &Provenance { name, ..Provenance::default() },
            &merged.context("the files hold no words")?,
        );
    }
    Ok(bytes)
}

fn read(file: &Path) -> Result<Vec<Script>> {
    ensure!(
        file.metadata().context("cannot read it")?.len() <= MAX_BYTES,
        "it is larger than {} MB",
        MAX_BYTES >> 20
    );
    let scripts = read_existing(file, &std::fs::read(file).context("cannot read it")?)?;
    for (words, _) in scripts.iter().map(Script::words) {
        ensure!(
            words.is_empty() || super::import::has_word_times(&words),
            "it has no word times; `hearken align` gives it some"
        );
    }
    Ok(scripts)
}

/// A source with no script for the recording heard nothing in it.
fn by_channel(scripts: &[Option<&Script>]) -> Vec<Channel> {
    let channels = |script: &Script| {
        script.segments.iter().map(|one| one.channel.clone()).collect::<BTreeSet<_>>()
    };
    let has_several = scripts.iter().flatten().any(|script| channels(script).len() > 1);
    let all: BTreeSet<String> =
        scripts.iter().flatten().flat_map(|script| channels(script)).collect();
    let are_apart = !all.contains("") && (has_several || all.len() == 1);
    let mut heard = BTreeMap::<Option<String>, Vec<Vec<Word>>>::new();
    for (source, script) in scripts.iter().enumerate() {
        let Some(script) = script else { continue };
        let wanted =
            if are_apart { channels(script).into_iter().map(Some).collect() } else { vec![None] };
        for channel in wanted {
            let segments = script
                .segments
                .iter()
                .filter(|one| channel.as_ref().is_none_or(|name| *name == one.channel));
            let words = timed(Script::of_segments(segments.cloned().collect()).words().0);
            heard.entry(channel).or_insert_with(|| vec![Vec::new(); scripts.len()])[source] = words;
        }
    }
    let declared_ms = scripts.iter().flatten().filter_map(|script| script.duration_ms).max();
    let voted = |(name, passes): (Option<String>, Vec<Vec<Word>>)| {
        let words =
            vote(&passes.into_iter().map(|words| Pass { words, weight: 1.0 }).collect::<Vec<_>>());
        let origin = Origin::imported(&format!("a vote among {} transcripts", scripts.len()));
        let duration_ms = declared_ms.unwrap_or(0).max(span_ms(&words).end);
        Channel {
            name: name.map(|name| name.to_uppercase()),
            transcript: Transcript { origin, duration_ms, words },
        }
    };
    heard.into_iter().map(voted).collect()
}

/// In order of time. A word with no time of its own, as WhisperX leaves numerals, follows the one before.
fn timed(mut words: Vec<Word>) -> Vec<Word> {
    let mut end_ms = 0_u32;
    for word in &mut words {
        if word.end_ms == 0 {
            (word.start_ms, word.end_ms) = (end_ms, end_ms.saturating_add(1));
        }
        end_ms = word.end_ms;
    }
    words.sort_by_key(|word| word.start_ms);
    words
}
