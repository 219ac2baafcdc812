use proptest::prelude::*;

use super::*;

const PROSE: &str = "The harbour board met on Tuesday to hear why the dredger had not left \
    Whitby. Captain Orr said that the channel was silting faster than anyone had reckoned, and \
    that two colliers had touched bottom since Easter. The board asked him for soundings, and \
    put off the matter of the new crane until the autumn, when the dues would be known.";

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split(' ') {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => *line += word,
            line if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

#[test]
fn a_line_is_a_paragraph_unless_it_was_wrapped() {
    for raw in [
        "Lift-off\nRoger, the clock is started\nreading you loud and clear\nFuel is go\n5g",
        "the cat sat on the mat all day\nthe dog sat on the log all day\nthe hen sat on the egg",
    ] {
        assert_eq!(paragraphs(raw), raw.replace('\n', "\n\n"));
    }
    let lines = wrapped(PROSE, 60);
    for newline in ["\n", "\r\n", "\r", "\n\n", " \r\n"] {
        let raw = format!("Harbour news{newline}{}", lines.join(newline));
        assert_eq!(paragraphs(&raw), format!("Harbour news\n\n{PROSE}"), "{newline:?}");
    }
    assert_eq!(paragraphs(&lines.join("\n").to_uppercase()), PROSE.to_uppercase());
}

#[test]
fn broken_words_are_joined_and_compounds_kept() {
    for (raw, expected) in [
        ("the govern-\nment fell", "the government fell"),
        ("the govern\u{ad}\nment of the coun¬\ntry", "the government of the country"),
        ("a well-\nknown and self-\nish man", "a well-known and selfish man"),
        ("his mother-in-\nlaw, for self-govern-\nment", "his mother-in-law, for self-government"),
        ("to-day and to-\nday", "to-day and to-day"),
        ("today and to-\nday", "today and today"),
        ("coal and a mine: a coal-\nmine", "coal and a mine: a coal-mine"),
        (
            "both pre-\nand post-war, with hon-\nor and pride",
            "both pre- and post-war, with honor and pride",
        ),
        ("a 12-\ninch gun", "a 12-inch gun"),
        (
            "a harbour, the har- bour, two- or three-ply",
            "a harbour, the harbour, two- or three-ply",
        ),
        ("the ﬁrst oﬃce of the Congreſs", "the first office of the Congress"),
    ] {
        assert_eq!(paragraphs(raw), expected);
    }
    let raw = "They spoke at length about the Anglo-\nAmerican loan and about the price of\nwheat.";
    assert!(paragraphs(raw).contains("the Anglo-American loan"));
}

#[test]
fn heads_and_page_numbers_go_however_pages_are_marked() {
    let heads: [fn(usize) -> String; 5] = [
        |page| format!("\x0cThe Harbour Gazette, {page} May\n"),
        |page| format!("\n- {page} -\n\nThe Harbour Gazette\n\n"),
        |page| format!("\nThe Harbour Gazette {page}\n\n"),
        |page| format!("Page {page} of 9\n"),
        |_| "THE HARBOUR GAZETTE\n".into(),
    ];
    for head in heads {
        let lines = wrapped(PROSE, 30);
        let pages =
            lines.chunks(3).zip(1..).map(|(lines, page)| head(page) + &lines.join("\n") + "\n");
        let raw: String = pages.collect();
        assert_eq!(paragraphs(&raw).replace("\n\n", " "), PROSE, "{raw}");
    }
}

#[test]
fn noise_goes() {
    for noise in
        ["~^~ |||| ;:;' \\\\ ^", "xqzt l1I1 rn^ vv% ii;i the", "* * * * *", "■ ■ lIl tTtT iiil"]
    {
        assert_eq!(
            paragraphs(&format!("It rained.\n{noise}\nIt stopped.")),
            "It rained.\n\nIt stopped."
        );
    }
}

#[test]
fn prose_dialect_and_other_languages_are_unharmed() {
    let kept = [
        PROSE,
        "Dey wuz gwine 'long de road, an' I sho' nuff seed 'em--yas'm, ev'y las' one.",
        "Hmm. Mm-hmm. Shh!",
        "Mrs. McCoy flew a B-17 for the WPA on the 21st, at $4.50 (or 12%).",
        "Ships--$600,000,000.",
        "Ice at 0 ℃ ± 1 ℃",
        "¿Qué pasó aquí, señor?",
        "Strč prst skrz krk.",
        "Ein- und Ausfuhr über die Straße",
        "Ek sê vir 'n man: môre is nog 'n dag.",
        "Мы шли домой, и было тихо.",
        "Yes, sir.",
        "MR. ORR:",
        "Yes, sir.",
        "MR. ORR:",
        "1941",
        "MR. ORR:",
        "Yes, sir.",
    ]
    .join("\n\n");
    assert_eq!(paragraphs(&kept), kept);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn wrapping_loses_no_word(width in 25..120usize) {
        prop_assert_eq!(paragraphs(&wrapped(PROSE, width).join("\n")).replace("\n\n", " "), PROSE);
    }

    #[test]
    fn any_text_becomes_tidy_paragraphs(raw in "[abAé1.¬\u{ad}\x0c\t\r\n -]{0,60}") {
        let text = paragraphs(&raw);
        for paragraph in text.split("\n\n").filter(|_| !text.is_empty()) {
            prop_assert!(!paragraph.is_empty() && !paragraph.contains(['\n', SOFT_HYPHEN]));
            prop_assert!(paragraph == paragraph.trim() && !paragraph.contains("  "));
        }
    }
}
