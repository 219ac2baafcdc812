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
    let text = "Mrs. Lane: Yes.\nQ: At 9:30?\n\nMrs. Lane: No.\nTom: Hello.\nRemember: vote (1941)";
    assert_eq!(
        shown("a.txt", text),
        ["Mrs. Lane|Yes.", "Q|At 9:30?", "Mrs. Lane|No.", "Tom|Hello.", "|Remember: vote (1941)"]
    );
}

#[test]
fn nist_markup_is_understood_and_survives_storing() {
    let trn =
        scripts("a.ref", ";; note\nand/or {um/{ er / @ } } (the) a\\;b;tag (tape_1)\n(tape_2)\n");
    let word = |text| Item::word(text, None);
    let inner = Item::Choice(vec![vec![word("er")], vec![]]);
    let optional = Item::Word(Written { text: "the".into(), optional: true, ..Written::default() });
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
        ("a.docx", "PK", "it is damaged"),
        ("a.odt", "PK", "a transcript must be"),
    ] {
        let error = format!("{:#}", read(Path::new(name), content.as_bytes()).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

/// Each word as `speaker/text@start`, leaving out what it lacks.
fn existing(name: &str, content: &str) -> String {
    let show = |word: &Word| {
        let speaker = word.speaker.as_ref().map(|name| format!("{name}/"));
        let time = (!word.unplaced).then(|| format!("@{}", word.start_ms));
        speaker.unwrap_or_default() + &word.text + &time.unwrap_or_default()
    };
    let script = &read_existing(Path::new(name), content.as_bytes()).unwrap()[0];
    script.words().0.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_webvtt_header_is_metadata() {
    let cue = "\n00:01.000 --> 00:02.000\nGood day\n";
    for header in
        ["WEBVTT\nType: caption\nLanguage: eng\n", "WEBVTT\n\nNOTE\nType: caption\nLanguage: eng\n"]
    {
        let vtt = format!("{header}{cue}");
        assert_eq!(existing("a.vtt", &vtt), "Good day");
        let expected =
            [("Type", "caption"), ("Language", "eng")].map(|(a, b)| (a.into(), b.into()));
        assert_eq!(scripts("a.vtt", &vtt)[0].about.header, expected);
    }
    let chapters =
        read_existing(Path::new("a.vtt"), format!("WEBVTT\nType: chapters\n{cue}").as_bytes());
    assert!(chapters.unwrap_err().to_string().contains("holds chapters"));
}

#[test]
fn captions_give_voices_and_word_times_and_roll_up_once() {
    let voices = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>Yes?</v> <v B>No.\n\n00:02.000 --> 00:00.000\nNever.";
    assert_eq!(existing("a.vtt", voices), "A/Yes? B/No. B/Never.");
    let rolling = "WEBVTT\n\n00:01.000 --> 00:03.000\n \nso<00:02.000><c> long</c>\n\n\
        00:03.000 --> 00:03.010\nso long\n\n00:03.010 --> 00:05.000\nso long\nold <00:04.000>friend";
    assert_eq!(existing("a.vtt", rolling), "so@1000 long@2000 old@3010 friend@4000");
}

#[test]
fn each_kind_of_whisper_gives_its_words() {
    let whisper = r#"{"segments": [{"start": 0, "end": 3, "text": "", "tokens": [1, 2], "words": [
        {"word": " twenty", "start": 1, "end": 2, "probability": 0.5}, {"word": "-one", "start": 2, "end": 3}]}]}"#;
    assert_eq!(existing("a.json", whisper), "twenty-one@1000");
    let word = &scripts("a.json", whisper)[0].words().0[0];
    assert_eq!((word.end_ms, word.confidence), (3000, 0.5));
    let whisper_x = r#"{"segments": [{"start": 0, "end": 3, "text": "", "speaker": "S1", "words": [
        {"word": "In", "start": 1, "end": 2, "score": 0.5, "speaker": "S2"}, {"word": "1941"}, {"word": "or", "start": NaN, "end": NaN}]}]}"#;
    assert_eq!(existing("a.json", whisper_x), "S2/In@1000 S1/1941 S1/or");
    let cpp = r#"{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": " Ask", "tokens": [
        {"text": "[_BEG_]"}, {"text": " As", "offsets": {"from": 320, "to": 400}, "p": 0.9}, {"text": "k"}]}]}"#;
    assert_eq!(existing("a.json", cpp), "Ask@320");
}

#[test]
fn ctm_channels_take_turns() {
    let ctm = "t A 0 1 well 0.5\nt A 5 1 quite\nt B 2 1 what\n";
    assert_eq!(existing("a.ctm", ctm), "Channel A/well@0 Channel B/what@2000 Channel A/quite@5000");
}

#[test]
fn typed_times_are_not_words_and_speakers_carry_on() {
    let text = "[00:00:05] LANE: At 9:30.\n\nOr so.\nAda Reed  0:12\nWhy?\nAda Reed (00:20): Tea.";
    assert_eq!(
        existing("a.txt", text),
        "LANE/At LANE/9:30. LANE/Or LANE/so. Ada Reed/Why? Ada Reed/Tea."
    );
}

#[test]
fn ohms_sync_points_become_cues_and_its_index_is_kept() {
    let ohms = "<ROOT><record><sync>2:|1(2)|3(1)</sync><index><point><time>61</time><title>School</title></point></index>\
        <transcript>LANE: One two\n\nthree[[footnote]]1[[/footnote]] four\n[[footnotes]]A note</transcript></record></ROOT>";
    assert_eq!(existing("a.xml", ohms), "LANE/One LANE/two LANE/three LANE/four");
    let script = &read_existing(Path::new("a.xml"), ohms.as_bytes()).unwrap()[0];
    let starts: Vec<u32> = script.words().1.into_iter().map(|cue| cue.unwrap().start).collect();
    assert_eq!(starts, [0, 120_000, 120_000, 240_000]);
    let point = &script.about.index.as_ref().unwrap().points[0];
    assert_eq!((point.start_ms, point.original.title.as_str()), (Some(61_000), "School"));
}

#[test]
fn pages_lose_their_heads_and_numbers_and_keep_their_turns() {
    let page = |number| {
        format!(
            "Oral History 12\n{number}\nQ: {}?\nLANE: {}\x0c",
            "Why ".repeat(number).trim(),
            "No. ".repeat(number)
        )
    };
    let words = existing("a.txt", &(1..=3).map(page).collect::<String>());
    assert!(
        words.starts_with("Q/Why? LANE/No. Q/Why Q/Why?") && !words.contains("Oral"),
        "{words}"
    );
}
