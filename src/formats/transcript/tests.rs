use proptest::prelude::*;
use serde_json::{Value, json};

use super::cues::{LINE_LENGTH, LONGEST_MS, cues};
use super::*;
use crate::transcript::{Origin, spoken};

fn transcript(words: Vec<Word>) -> Transcript {
    Transcript { origin: Origin::plain("r"), duration_ms: 3_700_000, words }
}

fn said_by(speaker: &str, text: &str, start_ms: u32) -> Vec<Word> {
    let named = |word| Word { speaker: Some(speaker.into()), ..word };
    spoken(text, start_ms).into_iter().map(named).collect()
}

fn written(format: Format) -> String {
    let words =
        [spoken("R&D <now> --> —", 3_599_100), said_by("A <B>", "Yes.", 3_600_700)].concat();
    let provenance = Provenance {
        name: "tape 1".into(),
        title: "Here -->\n\nthere".into(),
        languages: vec!["eng".into()],
        identifiers: vec![(String::new(), "Identifier"), ("7".into(), "Hearken ID")],
        notes: vec![("Rights", "CC0".into())],
        ..Provenance::default()
    };
    String::from_utf8(format.write(&provenance, &transcript(words))).unwrap()
}

#[test]
fn each_format_follows_its_own_rules() {
    assert_eq!(written(Format::Txt), "R&D <now> --> —\nA <B>: Yes.\n");
    assert_eq!(
        written(Format::Srt),
        "1\n00:59:59,100 --> 01:00:00,600\nR&D <\u{2060}now> -\u{2060}-> —\n\n\
         2\n01:00:00,700 --> 01:00:01,700\nA <\u{2060}B>: Yes.\n\n"
    );
    assert!(written(Format::Ctm).ends_with(" now 0.900\ntape_1 1 3600.700 0.300 Yes 0.900\n"));
    let json: Value = serde_json::from_str(&written(Format::Json)).unwrap();
    assert_eq!(json["segments"][1]["speaker"], "A <B>");
    assert_eq!(
        json["segments"][1]["words"],
        json!([{"word": "Yes.", "start": 3600.7, "end": 3601.0, "confidence": 0.9}])
    );
}

#[test]
fn webvtt_has_a_header_that_no_text_can_end_and_voices() {
    let vtt = written(Format::Vtt);
    let [signature, header, first, second] = vtt.split("\n\n").collect::<Vec<_>>()[..] else {
        panic!("{vtt}")
    };
    assert_eq!(signature, "WEBVTT");
    assert!(header.starts_with(
        "NOTE\nType: caption\nLanguage: eng\nMedia Identifier: 7, Hearken ID\nFile Creator: Hearken"
    ));
    assert!(header.ends_with(
        "\nTitle: Here →  there\nOrigin History: Machine transcript by r, not checked\n_Rights: CC0"
    ));
    assert_eq!(first, "00:59:59.100 --> 01:00:00.600\nR&amp;D &lt;now&gt; --&gt; —");
    assert_eq!(second, "01:00:00.700 --> 01:00:01.700\n<v A &lt;B&gt;>Yes.\n");
}

#[test]
fn captions_break_at_sentences_and_clauses() {
    let text = "When the whistle went at six, we all ran down to the river. My brother carried the \
        baskets of wet wool, and Mrs. Ada Finch counted them at the door of the mill.";
    let transcript = transcript(spoken(text, 0));
    let shown: Vec<_> = cues(&transcript, false).iter().map(|cue| cue.lines.join(" / ")).collect();
    assert_eq!(
        shown,
        [
            "When the whistle went at six, / we all ran down to the river.",
            "My brother carried the baskets / of wet wool,",
            "and Mrs. Ada Finch counted them / at the door of the mill."
        ]
    );
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn captions_keep_every_word_in_short_lines(text in "([a-z]{1,14}[,.]? ){1,80}") {
        let transcript = transcript(said_by("Ann Reed", &text, 0));
        let cues = cues(&transcript, true);
        let lines: Vec<&str> = cues.iter().flat_map(|cue| &cue.lines).map(String::as_str).collect();
        prop_assert!(lines.iter().all(|line| line.len() <= LINE_LENGTH));
        prop_assert!(cues.iter().all(|cue| cue.lines.len() <= 2));
        prop_assert_eq!(lines.join(" "), format!("Ann Reed: {}", text.trim()));
    }

    #[test]
    fn captions_never_overlap_however_people_do(
        timings in prop::collection::vec((0..40u32, 0..20u32, "[AB]"), 1..60)
    ) {
        let word = |(start, length, speaker): &(u32, u32, String)| Word {
            start_ms: start * 500,
            end_ms: (start + length) * 500,
            ..said_by(speaker, speaker, 0).remove(0)
        };
        let transcript = transcript(timings.iter().map(word).collect());
        let cues = cues(&transcript, false);
        prop_assert!(cues.windows(2).all(|two| two[0].span_ms.end <= two[1].span_ms.start));
        prop_assert!(cues.iter().all(|cue| (1..=LONGEST_MS as usize).contains(&cue.span_ms.len())));
        let said = cues.iter().flat_map(|cue| {
            cue.lines.iter().flat_map(|line| line.split(' ')).filter(|word| cue.speaker == Some(word))
        });
        prop_assert_eq!(said.count(), timings.len());
    }
}
