//! Speakers and time stamps in plain text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_speaker_and_a_stamp_are_read_in_any_order_and_spelling() {
    let stamps = [
        "0:0{S}",
        "00:0{S}",
        "00:00:0{S}",
        "0:0:{S}.120",
        "00.00.0{S}",
        "[00:0{S}]",
        "(0:0{S})",
        "[00:00:0{S}.500]",
        "#00:00:0{S}-2#",
        "01:00:0{S}:12",
        "00;00;0{S};00 - 00;00;{E};00",
        "[00:00:0{S}:00 - 00:00:{E}:00]",
        "00:00:0{S},000 --> 00:00:{E},000",
        "00:00:0{S} 00:00:{E}",
        "0:0{S}–0:{E}",
        "[{S}.00s -> {E}.00s]",
        "0 minutes {S} seconds",
        "0 minutos {S} segundos",
        "0m{S}s",
        "(0.0{S})",
        "[0'0{S}\"]",
    ];
    let orders = [
        "{N}  {T}\n{W}\n\n",
        "{N} {T}\n{W}\n",
        "{N} {T}:\n{W}\n\n",
        "{N} {T}: {W}\n",
        "{N} {T} {W}\n",
        "{N}: {T} {W}\n",
        "**{N}:** {T} {W}\n\n",
        "{N} - {T}\r\n{W}\r\n",
        "[{N}] {T}\n{W}\n",
        "{N}\t{T}\t{W}\n",
        "{N}\n{T}\n{W}\n\n",
        "{N}:\n{T} {W}\n",
        "{N}\n{T} {W}\n",
        "{T} {N}: {W}\n",
        "{T} {N}:\n{W}\n",
        "{T} {N}\n{W}\n",
        "{T} - {N}\n{W}\n\n",
        "{T} - {N} - {W}\n",
        "{T} [{N}] {W}\n",
        "{T}\t{N}\t{W}\n",
        "{T}\n{N}\n{W}\n\n",
        "{T}\n\n{N}: {W}\n\n",
    ];
    let mut misread = Vec::new();
    for (order, stamp) in orders.iter().flat_map(|order| stamps.map(|stamp| (order, stamp))) {
        let layout = order.replace("{T}", stamp);
        let turns = shown(&read("a.txt", laid_out(&layout)));
        misread
            .extend((turns != laid_out("{N}@{S} {W}\n")).then(|| format!("{layout:?}\n{turns}")));
    }
    assert!(misread.is_empty(), "{}", misread.concat());
}

#[test]
fn other_layouts_give_the_same_turns() {
    for (layout, expected) in [
        ("{N}\n{W}\n\n", "{N} {W}\n"),
        ("{N}\t{W}\n", "{N} {W}\n"),
        ("{N} — {W}\n", "{N} {W}\n"),
        (">> {N}: {W}\n", "{N} {W}\n"),
        ("0:0{S}\n{W}\n", "@{S} {W}\n"),
        ("[00:0{S}.00]{W} ", "@{S} {W}\n"),
        ("[{N} 0:0{S}] {W}\n", "{N}@{S} {W}\n"),
        ("[{N}] 14:02:0{S}\n{W}\n\n", "{N}@{S} {W}\n"),
        ("{N} (she/her)  0:0{S}\n{W}\n", "{N} (she/her)@{S} {W}\n"),
        ("{E}\n00:00:0{S},000 --> 00:00:{E},000\n{N}: {W}\n\n", "{N}@{S} {W}\n"),
        ("{E}\t00:00:0{S}\t{N}\t{W}\n", "{N}@{S} {W}\n"),
        ("{N}\n0 minutes {S} seconds0:0{S}\n{N} 0 minutes {S} seconds\n{W}\n", "{N}@{S} {W}\n"),
    ] {
        assert_eq!(shown(&read("a.txt", laid_out(layout))), laid_out(expected), "{layout:?}");
    }
    for (text, expected) in [
        ("Ann Lee: Why?\nBo de Wet: Tea.", "Ann Lee Why?\nBo de Wet Tea.\n"),
        ("Q. Why?\nA. Tea.\nQ. Oh?", "Q Why?\nA Tea.\nQ Oh?\n"),
        ("spk_0: why\nann's phone: tea\nann's phone: hot", "spk_0 why\nann's phone tea hot\n"),
        ("田中：はい。\n佐藤：いいえ。\n田中：そう。", "田中 はい。\n佐藤 いいえ。\n田中 そう。\n"),
        (
            "Speaker 1  59:58\nWhy?\nSpeaker 2  1:00:03\nTea.",
            "Speaker 1@3598 Why?\nSpeaker 2@3603 Tea.\n",
        ),
        (
            "Ann 10:02 AM\nWhy?\nBo 10:02 AM\nTea.\nAnn 10:03 AM\nOh.",
            "Ann@0 Why?\nBo@0 Tea.\nAnn@60 Oh.\n",
        ),
        ("I: Why? #00:00:04-2#\nB: Tea. #00:00:09-0#", "I Why?\nB@4 Tea.\n"),
    ] {
        assert_eq!(shown(&read("a.txt", text)), expected, "{text:?}");
    }
}

#[test]
fn labels_are_not_left_in_the_words() {
    let (stamped, bare) = (laid_out("{N}@{S} {W}\n"), laid_out("{N} {W}\n"));
    for (name, layout) in [
        ("a.txt", "[00:00:0{S}] {N} {W}\n\n"),
        ("a.txt", "{N}  0:0{S}\u{2028}{W}\n"),
        ("a.txt", "{N}  0:0{S}\x0b{W}\n"),
        ("a.txt", "\u{200e}{N}  \u{200e}0:0{S}\n{W}\n"),
        ("a.srt", "1\n00:00:0{S},000 --> 00:00:{E},000\n({N})\n{W}\n\n"),
        ("a.sbv", "0:00:0{S}.000,0:00:{E}.000\n>> {N}: {W}\n\n"),
        ("a.md", "[00:00:0{S}] **{N}:** {W}\n\n"),
    ] {
        assert_eq!(shown(&read(name, laid_out(layout))), stamped, "{layout:?}");
    }
    for gap in ["\t", "  ", ". "] {
        let turns = laid_out("{N}:\t{W}\n");
        let lines = (7..).zip(turns.lines()).map(|(number, line)| format!("{number}{gap}{line}\n"));
        assert_eq!(shown(&read("a.txt", String::from_iter(lines))), bare, "{gap:?}");
    }
    for (text, expected) in [
        ("Int.: Why?\nResp.: Tea.\nInt.: Oh?", "Int Why?\nResp Tea.\nInt Oh?\n"),
        (
            "Mr. ORR. Why?\nThe CHAIR. Tea.\nMr. ORR. Oh?",
            "Mr. ORR Why?\nThe CHAIR Tea.\nMr. ORR Oh?\n",
        ),
        ("ANN LEE\nWhy?\n\nBO WET\nTea.\n\nCY ORR\nOh.", "ANN LEE Why?\nBO WET Tea.\nCY ORR Oh.\n"),
        ("Ann Lee: We came. We left.", "Ann Lee We came. We left.\n"),
        (
            "Cy Orr: We came in the spring\nAnn Lee: Why?\nBo Wet: Tea.\nAnn Lee: Oh.",
            "Cy Orr We came in the spring\nAnn Lee Why?\nBo Wet Tea.\nAnn Lee Oh.\n",
        ),
        (
            "OK. It cost 2.50 then.\nOK. He was 5'10\" tall.",
            " OK. It cost 2.50 then. OK. He was 5'10\" tall.\n",
        ),
    ] {
        assert_eq!(shown(&read("a.txt", text)), expected, "{text:?}");
    }
}

#[test]
fn a_speaker_may_be_called_anything_that_a_meeting_shows() {
    let check = |name: &str, layout: &str, expected: &str| {
        let renamed = |layout| laid_out(layout).replace("Tom Reed", name);
        assert_eq!(shown(&read("a.txt", renamed(layout))), renamed(expected), "{name}");
    };
    for name in ["+44 20 7946 0000", "Reed, Tom [ARC]", "Tom Reed [?]"] {
        check(name, "{N}: {W}\n", "{N} {W}\n");
        check(name, "{N}   0:0{S}\n{W}\n\n", "{N}@{S} {W}\n");
    }
    for name in ["442079460000", "[Guest] tom; room 2", "🙂"] {
        check(name, "{N}   0:0{S}\n{W}\n\n", "{N}@{S} {W}\n");
    }
}

#[test]
fn a_time_that_was_said_stays_speech() {
    for text in [
        "We met at 6:30\nand left at 7:00\nor so.",
        "6:30 we got up.\n7:00 we ate.",
        "About 6:30\nThen we left.",
        "It took 2:10:30 and [inaudible 00:03:12] more.",
        "Half six [6:30] it was, or (7:00) at worst.",
        "5 minutes later it rained.\n10 minutes later it stopped.",
        "Read John 3:16\nThen Psalm 23:01\nAmen.",
        "Well - I went.\n[Laughs] I did.\nYes\nI did.",
    ] {
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        assert_eq!(shown(&read("a.txt", text)), format!(" {words}\n"));
    }
    for (text, expected) in [
        ("Q: When?\nA: 6:30\nQ: Until?\nA: 7:30", "Q When?\nA 6:30\nQ Until?\nA 7:30\n"),
        (
            "Ann 0:00\nWhen?\nBo 0:04\nAround 6:30\nAnn 0:09\nYes\nBo 0:12\n7:15 at most.",
            "Ann@0 When?\nBo@4 Around 6:30\nAnn@9 Yes\nBo@12 7:15 at most.\n",
        ),
        ("0:00\nWhen?\n0:04\n6:30\n0:09\nYes\n0:12\nOh.", "@0 When?\n@4 6:30\n@9 Yes\n@12 Oh.\n"),
    ] {
        assert_eq!(shown(&read("a.txt", text)), expected);
    }
}

#[test]
fn fields_above_the_speech_are_reported_and_are_no_speakers() {
    let fields = "Interviewer: Tom Reed\nAddress: 9 Mill Row\nLength: 00:45:00";
    let script = read("a.txt", format!("{fields}\n\n{}", laid_out("{N}: {W}\n")));
    assert_eq!(shown(&script), laid_out("{N} {W}\n"));
    assert_eq!(passed_over(&script), [format!("the fields above the speech: {fields}")]);
}

#[test]
fn imported_turns_have_their_speakers_and_stamps_time_what_was_not_heard() {
    let (desk, _) = desk();
    let text = laid_out("{N}  0:0{S}\n{W}\n\n");
    desk.write(
        "OH-1.txt",
        text.replace("Tom Reed  0:04", "Tom Reed  0:04\n[coughs]\n\nTom Reed  0:04"),
    );
    desk.json(&["import", "OH-1.txt"]);
    let words = stored(&desk);
    let turns = Vec::from_iter(
        words
            .chunk_by(|a, b| a.speaker == b.speaker)
            .map(|turn| (turn[0].speaker.as_deref().unwrap(), turn[0].start_ms / 1000)),
    );
    assert_eq!(turns, TURNS.map(|(name, second, _)| (name, second)));

    // Nothing of this was heard, so only its stamps can place it.
    desk.write("OH-1.txt", "Ann  0:02\nZebras graze.\n\nBo  0:07\nQuails hide.\n");
    desk.json(&["import", "OH-1.txt", "--force"]);
    let starts = Vec::from_iter(stored(&desk).iter().step_by(2).map(|word| word.start_ms));
    assert_eq!(starts, [2_000, 7_000]);
}

#[test]
fn captions_keep_or_report_what_has_no_times() {
    let vtt = "WEBVTT\n\nNOTE Ask Ada\n\n1 \"Ada Lane\" (77)\n00:01.000 --> 00:02.000\nWhy? <sighs>\n\n\
        A block\nwithout times\n\ncue-2\n00:03.000 --> 00:04.000\nTea.\n";
    let script = read("a.vtt", vtt);
    assert_eq!(shown(&script), "Ada Lane@1 Why?\nAda Lane@3 Tea.\n");
    assert_eq!(
        passed_over(&script),
        ["notes: Ask Ada", "tags: <sighs>", "text without times: A block\nwithout times"]
    );
    let script = read("a.srt", "Lost top\n\n1\n00:00:01,000 --> 00:00:02,000\nWhy?\n\n2\nTea.\n");
    assert_eq!(shown(&script), "@1 Why? Tea.\n");
    assert_eq!(passed_over(&script), ["text without times: Lost top"]);
}

#[test]
fn only_staff_see_what_was_passed_over() {
    let (desk, id) = desk();
    desk.write(
        "OH-1.vtt",
        format!("WEBVTT\n\n00:00.000 --> 00:13.000\n{}\n\nA <b>quillwort\n", said()),
    );
    let ran = desk.run(&["import", "OH-1.vtt"]);
    assert!(ran.out.contains("passed over text without times: A <b>quillwort"), "{}", ran.out);
    let server = desk.serve(&[]);
    let tab = server.as_role(Role::Editor).get(&format!("/desk/recordings/{id}/transcript"));
    assert!(tab.text().contains("quillwort") && !tab.text().contains("<b>quillwort"));
    assert!(!server.get(&format!("/recordings/{id}")).text().contains("quillwort"));
}

#[test]
fn whisper_cpp_may_split_a_character() {
    let token = |text: &[u8], from: u32| {
        let rest = format!("\", \"offsets\": {{\"from\": {from}, \"to\": {}}}", from + 100);
        [b"{\"text\": \"", text, rest.as_bytes()].concat()
    };
    let tokens =
        [token(b" Zo\xc3", 100), token(b"\xab", 200), token(b" sang", 300)].join(&b"},"[..]);
    let whole = token(" Zoë sang".as_bytes(), 0);
    let in_tokens =
        [b"{\"transcription\": [", &whole[..], b", \"tokens\": [", &tokens, b"}]}]}"].concat();
    let words = read("a.json", in_tokens).words().0;
    assert_eq!((&*text_of(&words), words[0].start_ms, words[0].end_ms), ("Zoë sang", 100, 300));
    let in_segments = [b"{\"transcription\": [", &tokens[..], b"}]}"].concat();
    assert_eq!(text_of(&read("a.json", in_segments).words().0), "Zoë sang");
    let latin_1 = b"{\"segments\": [{\"text\": \"Zo\xeb sang\"}]}";
    assert!(refusal("a.json", latin_1).contains("save the file as UTF-8"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2_000) })]

    #[test]
    fn no_word_is_dropped_in_silence(
        text in r"((Zed|Zoe Zim|ZAP|zip|zoo\.|0:04|\[00:00:09\]|6:30|\(1:10\))( |  |: |\t| - |\n|\n\n)){0,14}",
    ) {
        let script = read("a.txt", &text);
        let speakers = Vec::from_iter(script.segments.iter().map(|segment| &*segment.speaker)).join(" ");
        let kept = [script.text(), speakers, passed_over(&script).concat()].concat();
        for word in ["Zed", "Zoe", "Zim", "ZAP", "zip", "zoo"] {
            prop_assert_eq!(kept.contains(word), text.contains(word), "{}", word);
        }
        prop_assert_eq!(kept.matches("zoo").count(), text.matches("zoo").count());
    }
}
