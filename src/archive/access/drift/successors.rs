//! The words of a new version that take the place of sealed ones.

use foldhash::HashMap;

use super::cover::{Cover, Said, longer};
use crate::archive::Seal;
use crate::text::align::{Step, align};
use crate::text::folded;
use crate::transcript::diff::Hunk;

/// How far from a seal a word can be that was said under it.
const NEAR_MS: u32 = 60_000;

/// What differs between two versions. Only what lies between untouched words is aligned.
pub fn hunks(old: &[Said], new: &[Said]) -> Vec<Hunk> {
    // In twos, since one common word may have the same times as another by chance.
    fn timed<'w>([one, next]: &[Said<'w>; 2]) -> [(&'w str, u32, u32); 2] {
        [one.word, next.word].map(|word| (&*word.text, word.start_ms, word.end_ms))
    }
    let mut places = HashMap::default();
    for (at, pair) in old.array_windows().enumerate() {
        places.entry(timed(pair)).or_insert(at);
    }
    let pairs = new.array_windows().enumerate();
    let pairs = pairs.filter_map(|(at, pair)| Some((*places.get(&timed(pair))?, at)));
    let untouched = pairs.flat_map(|(was, now)| [(was, now), (was + 1, now + 1)]);
    let (mut hunks, mut from) = (Vec::new(), (0, 0));
    for to in untouched.chain([(old.len(), new.len())]) {
        if to.0 < from.0 || to.1 < from.1 {
            continue;
        }
        if to != from {
            let texts =
                |some: &[Said]| Vec::from_iter(some.iter().map(|one| folded(&one.word.text)));
            let steps = align(&texts(&old[from.0..to.0]), &texts(&new[from.1..to.1]));
            let is_same = |step: &Step| matches!(step, Step::Same(..));
            for run in steps.chunk_by(|step, next| is_same(step) == is_same(next)) {
                let count =
                    |side: fn(Step) -> Option<usize>| run.iter().copied().filter_map(side).count();
                let end = (from.0 + count(Step::reference), from.1 + count(Step::hypothesis));
                hunks.extend(
                    (!is_same(&run[0])).then_some(Hunk { old: from.0..end.0, new: from.1..end.1 }),
                );
                from = end;
            }
        }
        from = (to.0 + 1, to.1 + 1);
    }
    hunks
}

/// For each new word, the seal of an old one that it repeats or replaces, or under which it may have
/// been said although the old words lack it.
pub fn sources<'a>(
    old: &[Said<'a>],
    new: &[Said],
    hunks: &[Hunk],
    cover: &Cover<'a>,
) -> Vec<Option<&'a Seal>> {
    let seal_of = |some: &[Said<'a>]| some.iter().map(|said| said.seal).fold(None, longer);
    let (mut sources, mut from) = (Vec::with_capacity(new.len()), 0);
    for hunk in hunks {
        sources.extend(old[from..hunk.old.start].iter().map(|said| said.seal));
        let mut source = seal_of(&old[hunk.old.clone()]);
        if hunk.new.len() > hunk.old.len() {
            let before = old[..hunk.old.start].last().map_or(0, |said| said.word.end_ms);
            let after = old.get(hunk.old.end).map_or(u32::MAX, |said| said.word.start_ms);
            let beside = &old[hunk.old.start.saturating_sub(1)..old.len().min(hunk.old.end + 1)];
            source = longer(seal_of(beside), cover.over(before..after));
        }
        // Where two versions share nothing for an hour, a seal does not spread over all of it.
        let is_near = |Said { word, .. }: &Said| {
            let around =
                word.start_ms.saturating_sub(NEAR_MS)..word.start_ms.saturating_add(NEAR_MS);
            cover.over(around).is_some()
        };
        sources.extend(new[hunk.new.clone()].iter().map(|said| source.filter(|_| is_near(said))));
        from = hunk.old.end;
    }
    sources.extend(old[from..].iter().map(|said| said.seal));
    sources
}
