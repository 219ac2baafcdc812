//! What differs between two versions of a passage, and joining two changes to one.

use std::ops::Range;

/// A stretch of the old version, and what stands for it in the new. One of them may be empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What is left over when as much as possible is paired off in order. `likeness` is the worth of a
/// pair, or nought for two that cannot be paired. Unlike scoring, this never gives up a pair.
pub fn hunks<A, B>(old: &[A], new: &[B], likeness: impl Fn(&A, &B) -> u32) -> Vec<Hunk> {
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for o in (0..old.len()).rev() {
        for n in (0..new.len()).rev() {
            let paired = best[o + 1][n + 1] + likeness(&old[o], &new[n]);
            best[o][n] = paired.max(best[o + 1][n]).max(best[o][n + 1]);
        }
    }
    let (mut hunks, mut open) = (Vec::new(), Hunk { old: 0..0, new: 0..0 });
    while open.old.end < old.len() && open.new.end < new.len() {
        let (o, n) = (open.old.end, open.new.end);
        let worth = likeness(&old[o], &new[n]);
        if worth > 0 && best[o][n] == best[o + 1][n + 1] + worth {
            hunks.push(std::mem::replace(&mut open, Hunk { old: o + 1..o + 1, new: n + 1..n + 1 }));
        } else if best[o][n] == best[o + 1][n + 1] {
            (open.old.end, open.new.end) = (o + 1, n + 1);
        } else if best[o][n] == best[o + 1][n] {
            open.old.end += 1;
        } else {
            open.new.end += 1;
        }
    }
    hunks.push(Hunk { old: open.old.start..old.len(), new: open.new.start..new.len() });
    hunks.retain(|hunk| !hunk.old.is_empty() || !hunk.new.is_empty());
    hunks
}

/// `base` with the changes of both `mine` and `theirs`, unless they changed the same place differently.
pub fn merged<T: Clone>(
    base: &[T],
    mine: &[T],
    theirs: &[T],
    same: impl Fn(&T, &T) -> bool,
) -> Option<Vec<T>> {
    let mut changes: Vec<(Range<usize>, &[T])> = Vec::new();
    for side in [mine, theirs] {
        let hunks = hunks(base, side, |a, b| same(a, b).into());
        changes.extend(hunks.into_iter().map(|hunk| (hunk.old, &side[hunk.new])));
    }
    changes.sort_by_key(|(old, _)| (old.start, old.end));
    let alike = |a: &[T], b: &[T]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b));
    changes.dedup_by(|a, b| a.0 == b.0 && alike(a.1, b.1));
    let clash = changes.windows(2).any(|pair| {
        let (first, second) = (&pair[0].0, &pair[1].0);
        second.start < first.end + usize::from(first.is_empty() || second.is_empty())
    });
    (!clash).then(|| {
        let (mut result, mut from) = (Vec::new(), 0);
        for (old, new) in changes {
            result.extend_from_slice(&base[from..old.start]);
            result.extend_from_slice(new);
            from = old.end;
        }
        [&result, &base[from..]].concat()
    })
}

/// A stretch that two texts share, or what was taken out and put in at one place.
#[derive(Debug, Default, PartialEq)]
pub struct Difference {
    pub kept: String,
    pub removed: String,
    pub added: String,
}

/// Both texts, word by word, for showing.
pub fn differences(old: &str, new: &str) -> Vec<Difference> {
    let [old, new] = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let end = Hunk { old: old.len()..old.len(), new: 0..0 };
    let mut from = 0;
    let difference = |hunk: Hunk| Difference {
        kept: old[std::mem::replace(&mut from, hunk.old.end)..hunk.old.start].join(" "),
        removed: old[hunk.old].join(" "),
        added: new[hunk.new].join(" "),
    };
    hunks(&old, &new, |a, b| (a == b).into()).into_iter().chain([end]).map(difference).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn merge(base: &str, mine: &str, theirs: &str) -> Option<String> {
        let [base, mine, theirs] = [base, mine, theirs].map(str::as_bytes);
        merged(base, mine, theirs, u8::eq).map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn changes_join_unless_they_meet() {
        assert_eq!(merge("abcde", "aXcde", "abcdYe").as_deref(), Some("aXcdYe"));
        assert_eq!(merge("abcde", "aXcde", "abYde").as_deref(), Some("aXYde"));
        assert_eq!(merge("abcde", "aXcde", "aXcd").as_deref(), Some("aXcd"));
        assert_eq!(merge("abcde", "aXcde", "aYcde"), None);
        assert_eq!(merge("abcde", "abXcde", "abYcde"), None);
        assert_eq!(merge("abcde", "abcdeX", "abc"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_change_joined_with_none_is_itself(base in "[a-d]{0,12}", changed in "[a-d]{0,12}") {
            prop_assert_eq!(merge(&base, &changed, &base), Some(changed.clone()));
            prop_assert_eq!(merge(&base, &changed, &changed), Some(changed));
        }
    }
}
