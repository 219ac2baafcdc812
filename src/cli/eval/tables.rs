//! A report on transcripts, for a terminal.

use crate::cli::console::printable;
use crate::eval::{Group, Interval, KeywordScore, Measure, Report, TermCount, figure};
use crate::text::counted;

const NAMES_LISTED: usize = 5;

pub fn describe(report: &Report) -> String {
    let mut text = String::new();
    for (letter, system) in
        ["A", "B"].iter().zip(&report.systems).filter(|_| report.systems.len() > 1)
    {
        text += &format!("{letter}: {}\n", printable(system));
    }
    let summaries =
        || report.decades.iter().filter(|_| has_decades(report)).chain([&report.overall]);
    let headings = "|Words|Sub|Del|Ins|WER|(95%)|Terms|Lost|Invented|TER|(95%)|Precision|Recall";
    text += &table(headings, report.recordings.iter().chain(summaries()).flat_map(scores));
    if report.systems.len() > 1 {
        let headings = "B − A|TER|(95%)||WER|(95%)|";
        text += &table(headings, summaries().map(differences));
    }
    text += &table("|Recordings|Minutes|SNR dB|Words|OOV %|Perplexity", summaries().map(facts));
    if !report.keywords.is_empty() {
        let row = |(letter, score): (&str, &KeywordScore)| {
            let counts = [score.said, score.found, score.missed, score.heard - score.found]
                .map(|count| count.to_string());
            [&[letter.to_owned()][..], &counts, &[&score.precision, &score.recall].map(figure)]
                .concat()
        };
        let letters = if report.keywords.len() > 1 { ["A", "B"] } else { ["All", ""] };
        text += &table(
            "Keywords|Said|Found|Missed|Invented|Precision|Recall",
            letters.into_iter().zip(&report.keywords).map(row),
        );
    }
    for (heading, terms) in [("lost", &report.most_lost), ("invented", &report.most_invented)] {
        let shown = |term: &TermCount| format!("{} {}", term.word, term.count);
        if !terms.is_empty() {
            let terms: Vec<_> = terms.iter().take(10).map(shown).collect();
            text += &format!("Most often {heading}: {}\n", printable(&terms.join(", ")));
        }
    }
    for (lacking, names) in
        [("transcript to score", &report.left_out), ("reference", &report.unreferenced)]
    {
        if !names.is_empty() {
            let some = printable(&names[..names.len().min(NAMES_LISTED)].join(", "));
            let more = if names.len() > NAMES_LISTED { ", …" } else { "" };
            text += &format!(
                "Left out {} with no {lacking}: {some}{more}\n",
                counted(names.len(), "recording")
            );
        }
    }
    if !report.missing.is_empty() {
        let missing = counted(report.missing.len(), "missing transcript");
        text += &format!("Counted {missing} as all lost; --only-matched leaves them out.\n");
    }
    text += &format!("Rates are percentages. Normaliser: {}.\n", report.overall.normaliser);
    text + &report.verdicts().iter().map(|verdict| format!("{verdict}\n")).collect::<String>()
}

fn has_decades(report: &Report) -> bool {
    report.decades.iter().any(|group| group.decade.is_some())
}

fn range(interval: Option<Interval>) -> String {
    interval.map_or(String::new(), |interval| format!("({interval})"))
}

fn scores(group: &Group) -> impl Iterator<Item = Vec<String>> {
    let letters = if group.second.is_some() { [" A", " B"] } else { ["", ""] };
    group.scores().zip(letters).map(|(score, letter)| {
        let c = score.counts;
        let mut row = vec![printable(&group.name) + letter];
        row.extend(
            [c.words, c.substitutions, c.deletions, c.insertions].map(|count| count.to_string()),
        );
        row.extend([figure(&score.wer), range(score.wer_interval)]);
        row.extend([c.terms, c.lost_terms, c.invented_terms].map(|count| count.to_string()));
        row.extend([
            figure(&score.ter),
            range(score.ter_interval),
            figure(&score.precision),
            figure(&score.recall),
        ]);
        row
    })
}

fn differences(group: &Group) -> Vec<String> {
    let cells = |measure| match group.difference(&measure) {
        Some(d) => [format!("{:+.1}", d.points), range(d.interval), d.verdict().into()],
        None => Default::default(),
    };
    std::iter::once(group.name.clone()).chain(Measure::BOTH.into_iter().flat_map(cells)).collect()
}

fn facts(group: &Group) -> Vec<String> {
    let [minutes, snr, oov, perplexity] =
        [group.minutes, group.snr, group.oov, group.perplexity].map(|value| figure(&value));
    vec![
        group.name.clone(),
        group.files.to_string(),
        minutes,
        snr,
        group.score.counts.words.to_string(),
        oov,
        perplexity,
    ]
}

/// The first column is set to the left, and the others to the right.
pub fn table(headings: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        std::iter::once(headings.split('|').map(String::from).collect()).chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest =
            row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        format!("{:1$}{2}", row[0], widths[0], rest.collect::<String>()).trim_end().to_owned()
            + "\n"
    };
    rows.iter().map(line).collect::<String>() + "\n"
}
