use super::*;

fn scripts(name: &str, content: &str) -> Vec<Script> {
    read(Path::new(name), content.as_bytes()).unwrap()
}

/// Each segment as `start-end speaker|words`.
fn shown(name: &str, content: &str) -> Vec<String> {
    let show = |segment: Segment| {
        let span = segment.span_ms.clone().map_or(String::new(), |span| format!("{span:?} "));
        let speaker = segment.speaker.clone();
        format!("{span}{speaker}|{}", Script::of_segments(vec![segment]).text().trim())
    };
    scripts(name, content).into_iter().flat_map(|script| script.segments).map(show).collect()
}

#[test]
fn captions_lose_their_headers_notes_numbers_and_tags() {
    let vtt = "\u{feff}WEBVTT\r\nLanguage: en\r\n\r\nNOTE not speech\r\n\r\nintro\r\n\
        00:01.000 --> 00:02.500 align:start\r\n<v.loud Ada Lane>Salt &amp; <i>pep</i>per&#33;\r\n\r\n\
        NOTE nor this\r\n\r\n1:00:00.000 --> 1:00:01.000\r\nMAN: So <00:00.500>long\r\n";
    assert_eq!(
        shown("a.VTT", vtt),
        ["1000..2500 Ada Lane|Salt & pepper!", "3600000..3601000 MAN|So long"]
    );
    let srt = "1\n00:00:01,000 --> 00:00:02,04\n{\\an8}In\n1941\n\n2\n00:00:03,000 --> 00:00:04,000\n\n1 < 2\n";
    assert_eq!(shown("a.srt", srt), ["1000..2040 |In 1941", "3000..4000 |1 < 2"]);
}

#[test]
fn speakers_names_are_not_speech() {
    let text = "Mrs. Lane: Yes.\nQ: At 9:30?\n\nMrs. Lane: No.\nRemember: vote (1941)";
    assert_eq!(
        shown("a.txt", text),
        ["Mrs. Lane|Yes.", "Q|At 9:30?", "Mrs. Lane|No.", "|Remember: vote (1941)"]
    );
}

#[test]
fn nist_markup_is_understood_and_survives_storing() {
    let trn =
        scripts("a.ref", ";; note\nand/or {um/{ er / @ } } (the) a\\;b;tag (tape_1)\n(tape_2)\n");
    let word = |text| Item::word(text, None);
    let inner = Item::Choice(vec![vec![word("er")], vec![]]);
    let optional = Item::Word(Written { text: "the".into(), span_ms: None, optional: true });
    let choice = Item::Choice(vec![vec![word("um")], vec![inner]]);
    assert_eq!(trn[0].segments[0].items, [word("and/or"), choice, optional, word("a;b")]);
    assert_eq!(trn[1].name.as_deref(), Some("tape_2"));
    assert_eq!(
        serde_json::from_str::<Vec<Script>>(&serde_json::to_string(&trn).unwrap()).unwrap(),
        trn
    );

    let stm = "t A ann 1 2.5 <O,F> good day\nt A gap 3 4 ignore_time_segment_in_scoring\n";
    assert_eq!(shown("a.stm", stm), ["1000..2500 ann|good day", "3000..4000 gap|"]);
    assert!(scripts("a.stm", stm)[0].segments[1].unscored);
    let ctm = "t 1 0.5 -0.01 good 0.9\nt 1 * * <ALT_BEGIN>\nt 1 1 1 day\nt 1 * * <ALT>\nt 1 * * <ALT_END>\n";
    assert_eq!(shown("a.ctm", ctm), ["|good day"]);
}

#[test]
fn a_bad_file_is_refused_with_the_line_and_the_cause() {
    for (name, content, cause) in [
        ("a.trn", "good (a_1)\nbad", "line 2: it does not end with an ID"),
        ("a.trn", "a (x)\nb (X)", "line 2: the ID X was used before"),
        ("a.trn", "{ a / b (x)", "line 1: an alternation is never closed"),
        ("a.trn", &format!("{} (x)", "{".repeat(9_999)), "nested more than 20 deep"),
        ("a.stm", "t A ann 2 1 back", "line 1: it ends before it starts"),
        ("a.stm", "t A ann 1,5 2 a", "\"1,5\" is not a time"),
        ("a.ctm", "t 1 NaN 1 a", "NaN is not a time"),
        ("a.ctm", "t 1 0 1", "it needs a recording"),
        ("a.srt", "1\n00:00:01,000 --> soon\na", "line 2: \"soon\" is not a time"),
        ("a.srt", "only words", "no line of times"),
        ("a.json", "{\"title\": 1}", "missing field `segments`"),
        ("a.docx", "PK", "not docx"),
    ] {
        let error = format!("{:#}", read(Path::new(name), content.as_bytes()).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
