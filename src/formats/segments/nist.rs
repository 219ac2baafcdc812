//! NIST's formats: an utterance on each line (TRN), timed segments (STM) and timed words (CTM).

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::markup::Items;
use super::{Script, Segment, ms_of, span};

/// The numbered lines that are neither blank nor comments.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(";;"))
}

fn each_line<'a>(text: &'a str, mut read: impl FnMut(&'a str) -> Result<()>) -> Result<()> {
    lines(text).try_for_each(|(number, line)| read(line).with_context(|| format!("line {number}")))
}

fn seconds(field: &str) -> Result<f64> {
    field.parse().ok().with_context(|| format!("\"{field}\" is not a time in seconds"))
}

fn named((name, segments): (&str, Vec<Segment>)) -> Script {
    Script { name: Some(name.into()), ..Script::of_segments(segments) }
}

fn utterance(line: &str) -> Option<(&str, &str)> {
    let (words, id) = line.strip_suffix(')')?.rsplit_once('(')?;
    Some((words, id.trim())).filter(|(_, id)| !id.is_empty())
}

/// TRN files go by many extensions. A remark such as "(applause)" has no digit or underscore,
/// and a time stamp has a colon.
pub fn looks_like_trn(text: &str) -> bool {
    let is_id = |id: &str| {
        !id.contains([' ', ':']) && id.contains(|c: char| c.is_ascii_digit() || c == '_')
    };
    lines(text).next().is_some()
        && lines(text).all(|(_, line)| utterance(line).is_some_and(|(_, id)| is_id(id)))
}

/// Each utterance is a script of its own, since nothing says which recording it is from.
pub fn trn(text: &str) -> Result<Vec<Script>> {
    let (mut scripts, mut seen) = (Vec::new(), HashSet::new());
    each_line(text, |line| {
        let (words, id) =
            utterance(line).context("it does not end with an ID such as (tape_01)")?;
        ensure!(seen.insert(id.to_lowercase()), "the ID {id} was used before");
        scripts
            .push(named((id, vec![Segment { items: Items::parse(words)?, ..Segment::default() }])));
        Ok(())
    })?;
    Ok(scripts)
}

pub fn stm(text: &str) -> Result<Vec<Script>> {
    let mut recordings = BTreeMap::<&str, Vec<Segment>>::new();
    each_line(text, |line| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [name, channel, speaker, start, end, words @ ..] = fields.as_slice() else {
            bail!("it needs a recording, a channel, a speaker, a start and an end");
        };
        let labelled =
            words.first().is_some_and(|word| word.starts_with('<') && word.ends_with('>'));
        let words = words[usize::from(labelled)..].join(" ");
        let unscored = words.to_uppercase().replace('_', "").contains("IGNORETIMESEGMENTINSCORING");
        recordings.entry(name).or_default().push(Segment {
            span_ms: Some(span(ms_of(seconds(start)?)?, ms_of(seconds(end)?)?)?),
            channel: channel.to_lowercase(),
            speaker: (*speaker).into(),
            unscored,
            items: if unscored { Vec::new() } else { Items::parse(&words)? },
            ..Segment::default()
        });
        Ok(())
    })?;
    Ok(recordings.into_iter().map(named).collect())
}

/// Each channel is one segment, which has no times of its own.
pub fn ctm(text: &str) -> Result<Vec<Script>> {
    let mut recordings = BTreeMap::<&str, BTreeMap<String, Items>>::new();
    each_line(text, |line| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [name, channel, start, length, word, ..] = fields[..] else {
            bail!("it needs a recording, a channel, a start, a duration and a word");
        };
        let items = recordings.entry(name).or_default().entry(channel.to_lowercase()).or_default();
        match word.to_uppercase().as_str() {
            "<ALT_BEGIN>" => items.open()?,
            "<ALT>" => items.divide()?,
            "<ALT_END>" => items.close()?,
            "@" => {}
            _ => {
                // Some recognisers round a very short word's length to just below zero.
                let (start, length) = (seconds(start)?, seconds(length)?.clamp(0.0, f64::MAX));
                items.word(word, Some(span(ms_of(start)?, ms_of(start + length)?)?));
                items.trust(fields.get(5).and_then(|confidence| confidence.parse().ok()));
            }
        }
        Ok(())
    })?;
    let script = |(name, channels): (&str, BTreeMap<String, Items>)| {
        let segment = |(channel, items): (String, Items)| {
            let items = items.finish().with_context(|| format!("in {name}, channel {channel}"))?;
            Ok(Segment { channel, items, ..Segment::default() })
        };
        Ok(named((name, channels.into_iter().map(segment).collect::<Result<_>>()?)))
    };
    recordings.into_iter().map(script).collect()
}
