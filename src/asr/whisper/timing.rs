//! When each token was said, from where the alignment heads looked as they chose it.

use std::ops::Range;

/// Frames in the median that smooths a head's attention.
const SMOOTHING: usize = 7;

/// `heads` have a row for each token and one for the end of the text. Gives the frames of each row.
pub fn align(heads: &[&[Vec<f32>]]) -> Vec<Range<usize>> {
    let (rows, frames) = (heads[0].len(), heads[0][0].len());
    let mut affinity = vec![vec![0.0; frames]; rows];
    for head in heads {
        for (sums, row) in affinity.iter_mut().zip(standardised(head)) {
            for (frame, sum) in sums.iter_mut().enumerate() {
                let near =
                    |i: usize| row[(frame + i).saturating_sub(SMOOTHING / 2).min(frames - 1)];
                let mut near: [f32; SMOOTHING] = std::array::from_fn(near);
                *sum += *near.select_nth_unstable_by(SMOOTHING / 2, f32::total_cmp).1;
            }
        }
    }
    warp(&affinity)
}

/// Each row as shares of one, and then each frame scaled to zero mean and unit variance.
fn standardised(head: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let shares = |row: &Vec<f32>| {
        let sum = row.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        row.iter().map(|weight| weight / sum).collect::<Vec<f32>>()
    };
    let (mut rows, count) = (head.iter().map(shares).collect::<Vec<_>>(), head.len() as f32);
    for frame in 0..head[0].len() {
        let mean = rows.iter().map(|row| row[frame]).sum::<f32>() / count;
        let variance = rows.iter().map(|row| (row[frame] - mean).powi(2)).sum::<f32>() / count;
        let scale = (variance.sqrt() + 1e-12).recip();
        rows.iter_mut().for_each(|row| row[frame] = (row[frame] - mean) * scale);
    }
    rows
}

/// The way through the rows, in order, that gathers the most affinity. It may start and end at any
/// frame, so that a text is not stretched over sound that it leaves out.
fn warp(affinity: &[Vec<f32>]) -> Vec<Range<usize>> {
    let frames = affinity[0].len();
    // `best[row][end]` is for the rows before `row`, when they stop short of frame `end`.
    let mut best = vec![vec![0.0; frames + 1]];
    for row in affinity {
        let (above, mut sums) = (&best[best.len() - 1], vec![f32::MIN; frames + 1]);
        for frame in 0..frames {
            sums[frame + 1] = row[frame] + sums[frame].max(above[frame]).max(above[frame + 1]);
        }
        best.push(sums);
    }
    let mut end = crate::nn::vector::argmax(&best[affinity.len()]);
    let mut spans = Vec::new();
    for pair in best.windows(2).rev() {
        let (above, sums) = (&pair[0], &pair[1]);
        let mut start = end - 1;
        while sums[start] > above[start].max(above[start + 1]) {
            start -= 1;
        }
        spans.push(start..end);
        // Two rows may share a frame.
        end = if above[start + 1] > above[start] { start + 1 } else { start };
    }
    spans.reverse();
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looking_at(spans: &[Range<usize>], frames: usize) -> Vec<Vec<f32>> {
        let row = |span: &Range<usize>| {
            (0..frames).map(|frame| if span.contains(&frame) { 1.0 } else { -0.5 }).collect()
        };
        spans.iter().map(row).collect()
    }

    #[test]
    fn tokens_are_placed_where_they_looked_and_no_further() {
        let spans = [20..30, 30..34, 34..60];
        assert_eq!(warp(&looking_at(&spans, 100)), spans);
    }

    #[test]
    fn more_tokens_than_frames_stay_in_order() {
        let spans = warp(&looking_at(&[0..1, 1..2, 0..1, 0..2, 1..2], 2));
        assert!(spans.is_sorted_by_key(|span| span.start) && spans.len() == 5);
        assert!(spans.iter().all(|span| !span.is_empty() && span.end <= 2));
    }
}
