//! NIST's RTTM, of which only the lines that say who spoke when.

use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::document::stream;
use super::transcript::nist_field;
use crate::transcript::{Word, seconds, turns};

/// The other kinds of line that the format has.
const OTHER_TYPES: &str =
    "SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P SPKR-INFO";
const LATEST_SECONDS: f64 = 1e7;

#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    pub speaker: String,
    pub seconds: Range<f64>,
}

/// The turns of each recording that the file names.
pub fn read(content: impl Read) -> Result<BTreeMap<String, Vec<Turn>>> {
    let mut recordings = BTreeMap::<String, Vec<Turn>>::new();
    for (number, line) in
        (1..).zip(stream::text(content)?.replace("\r\n", "\n").split(['\n', '\r']))
    {
        if let Some((name, turn)) = turn(line).with_context(|| format!("line {number}"))? {
            recordings.entry(name.into()).or_default().push(turn);
        }
    }
    Ok(recordings)
}

fn turn(line: &str) -> Result<Option<(&str, Turn)>> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let Some(kind) = fields.first().filter(|kind| !kind.starts_with([';', '#'])) else {
        return Ok(None);
    };
    if !kind.eq_ignore_ascii_case("SPEAKER") {
        let is_known = OTHER_TYPES.split(' ').any(|other| other.eq_ignore_ascii_case(kind));
        ensure!(is_known, "it is not RTTM, whose lines start with a type such as SPEAKER");
        return Ok(None);
    }
    let [_, name, _, start, length, _, _, speaker, ..] = fields[..] else {
        bail!("it needs eight fields, of which the last is the speaker");
    };
    let time = |field: &str| {
        let time = field.parse().ok().filter(|time| (0.0..LATEST_SECONDS).contains(time));
        time.with_context(|| format!("\"{field}\" is not a time in seconds"))
    };
    let (start, length) = (time(start)?, time(length)?);
    Ok(Some((name, Turn { speaker: speaker.into(), seconds: start..start + length })))
}

/// Words that have no speaker are given to one called `Speaker`.
pub fn write(name: &str, words: &[Word]) -> String {
    let name = nist_field(name);
    let line = |turn: crate::transcript::Turn| {
        let (start, length) = (seconds(turn.span_ms.start), seconds(turn.span_ms.len() as u64));
        let speaker = nist_field(turn.speaker.unwrap_or("Speaker"));
        format!("SPEAKER {name} 1 {start:.3} {length:.3} <NA> <NA> {speaker} <NA> <NA>\n")
    };
    turns(words).into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn what_is_written_can_be_read() {
        let mut words = spoken("Your name? Ada.", 1_000);
        words[2].speaker = Some("Ada\nByron King".into());
        let written = write("tape 1", &words);
        assert!(written.starts_with("SPEAKER tape_1 1 1.000 0.750 <NA> <NA> Speaker <NA> <NA>\n"));
        let answer = Turn { speaker: "Ada_Byron_King".into(), seconds: 1.75..1.75 + 0.35 };
        assert_eq!(read(written.as_bytes()).unwrap()["tape_1"][1], answer);
    }

    #[test]
    fn other_lines_are_passed_over_and_bad_ones_named() {
        let good = "\u{feff};; note\r\n\r\nSPKR-INFO a 1\r\nspeaker\ta 1 0 2 <NA> <NA> x\r\n";
        assert_eq!(read(good.as_bytes()).unwrap()["a"].len(), 1);
        for (bad, cause) in [
            ("SPEAKER a 1 0 2", "eight fields"),
            ("SPEAKER a 1 0 -2 <NA> <NA> x", "\"-2\" is not a time"),
            ("SPEAKER a 1 NaN 2 <NA> <NA> x", "\"NaN\" is not a time"),
            ("Good morning.", "not RTTM"),
        ] {
            let error = format!("{:#}", read(format!("{good}{bad}").as_bytes()).unwrap_err());
            assert!(error.starts_with("line 5") && error.contains(cause), "{error}");
        }
    }
}
