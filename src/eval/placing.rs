//! Which words of a hypothesis belong to which segment of the reference.

use std::collections::{BTreeMap, BTreeSet};

use super::tokens::{Node, Numbered};

/// Words that are aligned, and whose terms are counted, apart from all others.
#[derive(Default)]
pub struct Unit<'a> {
    /// The number of the reference word at which it begins.
    pub first_word: usize,
    pub said: Vec<&'a Node>,
    pub heard: Vec<&'a Node>,
    unscored: bool,
}

/// Two timed scripts go segment by segment, by sclite's rule: a word belongs to the first segment
/// of its channel that ends after the word's middle, or else to the last. Others go whole.
pub fn units<'a>(reference: &'a Numbered, hypothesis: &'a Numbered, timed: bool) -> Vec<Unit<'a>> {
    let known: BTreeSet<_> = reference.segments.iter().map(|said| &said.0.channel).collect();
    let by_channel =
        timed && hypothesis.segments.iter().all(|heard| known.contains(&heard.0.channel));
    let channel = |name: &'a str| if by_channel { name } else { "" };

    let mut units: Vec<Unit> = Vec::new();
    // For each channel its units, and the latest end so far.
    let mut ends = BTreeMap::<&str, Vec<(u32, usize)>>::new();
    for (segment, first_word, nodes) in &reference.segments {
        let ends = ends.entry(channel(&segment.channel)).or_default();
        let end = segment.span_ms.as_ref().filter(|_| timed).map(|span| span.end);
        // Times cannot tell apart what is said at once, unless the file has a channel for each.
        let at_once = |&(latest, unit): &(u32, usize)| {
            let begins_early = nodes.first().is_some_and(|word| reference.middle_ms(word) < latest);
            begins_early && !units[unit].unscored && (!by_channel || segment.channel.is_empty())
        };
        let latest = end.unwrap_or(0).max(ends.last().map_or(0, |last| last.0));
        match ends.last_mut() {
            Some(last) if end.is_none() || at_once(last) => last.0 = latest,
            _ => {
                ends.push((latest, units.len()));
                let (first_word, unscored) = (*first_word, segment.unscored);
                units.push(Unit { first_word, unscored, ..Unit::default() });
            }
        }
        units[ends[ends.len() - 1].1].said.extend(nodes);
    }
    if units.is_empty() {
        ends.insert("", vec![(0, 0)]);
        units.push(Unit::default());
    }
    for (segment, _, nodes) in &hypothesis.segments {
        let ends = &ends[channel(&segment.channel)];
        let mut middle = 0;
        for node in nodes {
            middle = hypothesis.middle_ms(node).max(middle);
            let at = ends.partition_point(|(end, _)| *end <= middle).min(ends.len() - 1);
            units[ends[at].1].heard.push(node);
        }
    }
    // The channels of a CTM file that were run together are put back in order of time.
    let [mix_said, mix_heard] = [reference, hypothesis].map(|script| {
        !by_channel
            && script.segments.len() > 1
            && script.segments.iter().all(|s| s.0.span_ms.is_none())
    });
    for unit in &mut units {
        unit.said.sort_by_key(|node| mix_said.then(|| reference.middle_ms(node)));
        unit.heard.sort_by_key(|node| mix_heard.then(|| hypothesis.middle_ms(node)));
    }
    units.retain(|unit| !unit.unscored);
    units
}
