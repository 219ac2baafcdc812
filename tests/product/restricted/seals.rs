use hearken::archive::{Role, Viewer};
use hearken::audio::Sound;
use hearken::focus::Models;
use hearken::search::{Index, Request};
use jiff::civil::date;

use super::*;

#[test]
fn sealed_sound_is_gone_and_the_rest_keeps_its_time() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    let (server, path) = (desk.serve(&[]), format!("/recordings/{id}/audio.mp3"));
    let before = server.get(&path);
    let tag = before.headers["etag"].to_str().unwrap();
    assert_eq!(server.request("GET", &path, &[("if-none-match", tag)]).status, 304);
    assert!(has_tone(&decoded(&desk, &before.body)));

    desk.json(&["seal", &id, "0:04", "6.001"]);
    let after = server.request("GET", &path, &[("if-none-match", tag)]);
    assert_eq!((after.status, after.body.len()), (200, before.body.len()));
    let (whole, cut) = (decoded(&desk, &before.body), decoded(&desk, &after.body));
    assert_eq!(whole.len(), cut.len());
    assert!(!has_tone(&cut));
    let at = |seconds: f32| (seconds * SAMPLE_RATE as f32) as usize;
    assert!(cut[at(4.0)..at(6.0)].iter().all(|sample| *sample == 0.0));
    for kept in [0..at(3.8), at(6.25)..cut.len()] {
        assert!(whole[kept.clone()] == cut[kept]);
    }
    assert!(cut.iter().all(|sample| sample.abs() < 0.1), "the joins make no noise");

    let part = |range: &str, if_range| {
        server.request("GET", &path, &[("range", range), ("if-range", if_range)])
    };
    let new_tag = after.headers["etag"].to_str().unwrap();
    for (first, last) in [(0, 1), (31_999, 32_300), (40_000, 40_000), (48_001, 60_000)] {
        let part = part(&format!("bytes={first}-{last}"), new_tag);
        assert!((part.status, &part.body[..]) == (206, &after.body[first..=last]));
    }
    assert!(part("bytes=-100", new_tag).body == after.body[after.body.len() - 100..]);
    assert_eq!(part("bytes=100-", tag).status, 200);
    assert_eq!(part("bytes=9999999-", new_tag).status, 416);

    let peaks = json(server.get(&format!("/recordings/{id}/peaks")));
    let is_flat: Vec<bool> = peaks.as_array().unwrap().iter().map(|peak| peak == 0).collect();
    assert!(is_flat[80..120].iter().all(|flat| *flat) && !is_flat[79] && !is_flat[121]);
}

#[test]
fn no_bit_of_a_sealed_sound_is_left_wherever_the_seal_falls() {
    let desk = Desk::without_model();
    // Silence is coded as nothing, so whatever is heard here comes from the burst.
    for (start_ms, end_ms) in [(0, 300), (1_008, 1_009), (1_043, 1_512), (1_026, 1_547)] {
        let (first, last) = (start_ms * 32, end_ms * 32 - 1);
        let burst = format!("aevalsrc='(random(0)-0.5)*between(n,{first},{last})':s=32000:d=2");
        desk.ffmpeg(&[], &format!("-f lavfi -i {burst} burst.wav"));
        hearken::audio::write_access_copy(&desk.path("burst.wav"), &desk.path("copy.mp3")).unwrap();
        let sealed = start_ms..end_ms;
        let served = Sound::new(desk.path("copy.mp3"), &[sealed]).read(0..u64::MAX).unwrap();
        assert!(samples_of(&desk.path("copy.mp3")).iter().any(|sample| sample.abs() > 0.05));
        assert!(decoded(&desk, &served).iter().all(|sample| *sample == 0.0), "{start_ms}");
        let rooms = served.chunks(288).skip(1).flat_map(|frame| &frame[21..]);
        let is_padding = |byte: &&u8| b"\0\x55\xaaLAME (alphbet)0123456789.".contains(byte);
        assert_eq!(rooms.filter(|byte| !is_padding(byte)).count(), 0, "{start_ms}");
    }
}

#[test]
fn a_seal_holds_before_the_index_knows_of_it_and_no_phrase_crosses_it() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    let (archive, recording) = opened(&desk, &id);
    let index = Index::open(&archive).unwrap();
    let total = |viewer, query| index.search(&archive, viewer, &Request::new(query)).unwrap().total;
    assert_eq!(total(Viewer::Public, "zanzibar"), 1);
    archive.seal(&recording, 4_000..6_000, None, "").unwrap();
    assert_eq!([Viewer::Public, Viewer::Staff].map(|viewer| total(viewer, "zanzibar")), [0, 1]);

    index.catch_up(&archive).unwrap();
    for (query, public, staff) in [
        ("zanzibar", 0, 1),
        ("zanzibarish", 0, 1),
        ("\"river until\"", 0, 0),
        ("\"the river\"", 1, 1),
        ("\"until the harbour\"", 1, 1),
    ] {
        let totals = [Viewer::Public, Viewer::Reader, Viewer::Staff].map(|who| total(who, query));
        assert_eq!(totals, [public, public, staff], "{query}");
    }
    let found = index.search(&archive, Viewer::Public, &Request::new("harbour")).unwrap();
    assert_eq!(found.hits[0].word().start_ms, 7_000);
}

#[test]
fn staff_see_what_they_would_seal_and_the_public_is_told_until_when() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    let (server, staff) = (desk.serve(&[]), format!("/desk/recordings/{id}"));
    let editor = server.as_role(Role::Editor);
    let preview = editor.get(&format!("{staff}/access?from=4&to=0:06"));
    assert!(preview.text().contains("</span>zanzibar hid zanzibarward money<span"));
    let seal = |from, until| {
        let fields = [("from", from), ("to", "6"), ("until", until), ("note", "a promise")];
        editor.post(&format!("{staff}/seals"), &fields).status
    };
    let refused = [seal("7", ""), seal("soon", ""), seal("4", "2001-01-01"), seal("4", "one day")];
    assert_eq!((refused, seal("4", "2990-05-01")), ([400; 4], 303));

    let page = server.get(&format!("/recordings/{id}"));
    let (before, after) = page.text().split_once("0:04–0:06 is sealed until 2990-05-01.").unwrap();
    assert!(before.contains("river") && after.contains("harbour"));
    let passage = server.get(&format!("/recordings/{id}/passage?from=3&to=7"));
    assert!(passage.text().contains("the river [sealed] until the"));
    let record = |answer| json(answer)["seals"][0].clone();
    let path = format!("/api/recordings/{id}");
    assert_eq!(record(server.get(&path))["note"], Value::Null);
    assert_eq!(record(editor.get(&path))["note"], "a promise");

    let seal = desk.json(&["seals"])["recordings"][0]["seals"][0]["seal"].clone();
    editor.post(&format!("{staff}/seals/lift"), &[("seal", seal.as_str().unwrap())]);
    assert_eq!(server.search("zanzibar")["total"], 1);
    let log = desk.run(&["log", &id]).out;
    assert!(log.contains("editor  lifted a seal") && !log.contains("zanzibar"), "{log}");
}

#[test]
fn a_seal_lifts_itself_on_its_day() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    desk.json(&["seal", &id, "4", "6", "--until", "1 May 2990"]);
    let forever = desk.json(&["seal", &id, "6.9", "end"]);
    assert_eq!(forever["words"], 6);
    let (server, (archive, _)) = (desk.serve(&[]), opened(&desk, &id));
    assert!(!archive.open_what_is_due(date(2990, 4, 30)).unwrap());
    assert_eq!(server.search("zanzibar")["total"], 0);
    assert!(archive.open_what_is_due(date(2990, 5, 1)).unwrap());
    wait_until("it is indexed", || server.search("zanzibar")["total"] == 1);
    assert_eq!(server.search("harbour")["total"], 0);
    desk.json(&["unseal", &id, forever["sealed"]["seal"].as_str().unwrap()]);
    assert_eq!(server.search("harbour")["total"], 1);
}

#[test]
fn a_retagged_copy_lifts_no_seal() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    desk.json(&["seal", &id, "4", "6"]);
    desk.ffmpeg(&[desk.path("tapes/Mill.wav")], "-c copy -metadata title=Other tapes/copy.wav");
    assert_eq!(desk.json(&["ingest", "tapes", "--publish"])["skipped"], 2);
    assert_eq!(desk.serve(&[]).search("zanzibar")["total"], 0);
}

#[test]
fn sealing_retires_the_models_that_read_the_words_in_the_library() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    let quote = "We worked at the mill beside the river zanzibar hid zanzibarward money until the harbour froze.";
    desk.write(
        "memoir.txt",
        format!("The town grew up around its mills. {quote} Then they closed."),
    );
    desk.json(&["texts", "add", "memoir.txt"]);
    let (archive, _) = opened(&desk, &id);
    let trained = Models::current(&archive, &mut |_| ()).unwrap();
    let models = || {
        let in_models = |file: &&PathBuf| file.starts_with(desk.path("index/models"));
        files_with(&desk, "zanzibarward").iter().filter(in_models).count()
    };
    assert_eq!(models(), 1);
    desk.json(&["seal", &id, "4", "6"]);
    assert_eq!(models(), 0);
    assert!(!trained.are_current(&archive).unwrap());
    assert!(trained.predate_a_restriction(&archive).unwrap());
    Models::current(&archive, &mut |_| ()).unwrap();
    assert_eq!(models(), 0);
}

#[test]
fn a_copy_in_another_format_starts_out_private_or_held() {
    let desk = Desk::without_model();
    let ids = ["Sealed", "Removed", "Open"].map(|title| public_tape(&desk, title, "zanzibar"));
    desk.json(&["seal", &ids[0], "4", "6"]);
    desk.json(&["remove", &ids[1]]);
    for title in ["Sealed", "Removed", "Open"] {
        let original = desk.path(&format!("tapes/{title}.wav"));
        desk.ffmpeg(&[original], &format!("-t 1 -ar 8000 tapes/{title}.flac"));
    }
    ingest_unheard(&desk, true);
    desk.json(&["publish", "--all"]);
    let access = |file| opened(&desk, file).1.access_in_words();
    assert_eq!(
        ["Sealed.flac", "Removed.flac", "Open.flac"].map(access),
        ["unpublished, held", "private", "public"]
    );
    assert!(desk.run(&["seal", &ids[2], "4", "6"]).err.contains("Open.flac"));
}

#[test]
fn no_model_reads_a_quotation_of_any_version_of_a_restricted_transcript() {
    let desk = Desk::without_model();
    let heard = "We worked at the mill beside the river with old zanzibar.";
    let corrected = "Nobody ever told the foreman where the quillwort money went.";
    let id = desk.plant("Mill", heard, true);
    desk.write("memoir.txt", format!("The town grew up around its sawmills. {heard} {corrected}"));
    desk.json(&["texts", "add", "memoir.txt"]);
    let (archive, _) = opened(&desk, &id);
    let learned = || {
        let models = Models::current(&archive, &mut |_| ()).unwrap();
        // Closing the database's file would drop this process's locks on it.
        let is_known = |word| !files_under(desk.path("index/models"), word).is_empty();
        (["sawmills", "zanzibar", "quillwort"].map(is_known), models)
    };
    let correct = |text: &str| {
        let passage = archive.passages(&opened(&desk, &id).1).unwrap()[0].key.to_string();
        desk.json(&["correct", "edit", &id, &passage, "--text", text]);
    };
    assert_eq!(learned().0, [true; 3]);
    desk.json(&["restrict", &id]);
    let (known, models) = learned();
    assert_eq!(known, [true, false, true]);

    correct(&heard.replace("river", "stream"));
    desk.json(&[
        "restrict",
        &desk.plant("Other", "Nothing in the library quotes what is said here.", true),
    ]);
    assert!(
        models.are_current(&archive).unwrap() && !models.predate_a_restriction(&archive).unwrap()
    );
    correct(corrected);
    assert!(
        !models.are_current(&archive).unwrap() && models.predate_a_restriction(&archive).unwrap()
    );
    assert_eq!(learned().0, [true, false, false]);
}

#[test]
fn downloads_show_where_words_were_cut_or_that_they_are_not_public() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    desk.json(&["seal", &id, "4", "6"]);
    let server = desk.serve(&[]);
    let editor = server.with_token(Role::Editor);
    let at = |rest: &str| format!("/recordings/{id}/{rest}");
    for format in ["txt", "vtt", "srt"] {
        let public = server.get(&at(&format!("transcript.{format}")));
        let (before, after) = public.text().split_once("[sealed]").unwrap();
        assert!(before.contains("river") && after.contains("until"), "{}", public.text());
    }
    let spans = json(server.get(&at("transcript.json")))["sealed"].clone();
    assert_eq!(spans, serde_json::json!([{"start": 4.0, "end": 6.0}]));
    assert!(server.get(&at("passage?from=4.5&to=5")).text().contains(">[sealed]<"));

    let is_restricted = |answer: Answer| {
        answer.headers["content-disposition"].to_str().unwrap().contains("-restricted.")
    };
    for (rest, has_sealed) in
        [("transcript.txt", true), ("clip.mp3?from=3&to=7", true), ("clip.mp3?from=0&to=2", false)]
    {
        assert!(!is_restricted(server.get(&at(rest))), "{rest}");
        assert_eq!(is_restricted(editor.get(&at(rest))), has_sealed, "{rest}");
    }
    let is_stored = |answer: Answer| answer.headers["cache-control"] != "no-store";
    assert!(
        is_stored(server.get(&at("passage?from=3")))
            && !is_stored(editor.get(&at("passage?from=3")))
    );
    let warns = |span: &str| editor.get(&at(span)).text().contains("of this passage is sealed");
    assert!(warns("passage?from=3&to=7") && !warns("passage?from=0&to=2"));
    editor.post("/desk/export/download", &[("what", "txt"), ("audience", "staff")]);
    assert!(desk.run(&["log"]).out.contains("the transcripts of 1 recording, for staff"));
}

#[test]
fn an_edited_public_export_does_not_take_the_place_of_the_sealed_words() {
    for format in ["txt", "vtt", "srt", "json", "ctm"] {
        let desk = Desk::without_model();
        let id = public_tape(&desk, "Mill", "zanzibar");
        desk.json(&["seal", &id, "4", "6"]);
        let public = desk.run(&["export", "transcripts", &id, "--public", "--format", format]).out;
        // As the staff page gives it, in a bag.
        desk.write(
            &format!("bag/data/Mill.{format}"),
            public.replace("froze", "thawed").replace("[seal", "[Seal"),
        );
        desk.write("bag/bagit.txt", "BagIt-Version: 1.0");
        let ran = desk.run(&["import", "bag"]);
        assert_eq!((ran.code, ran.err.lines().count()), (1, 1), "{format}: {}", ran.err);
        assert!(ran.err.contains("leaves out sealed passages"), "{format}: {}", ran.err);
        assert_eq!(desk.json(&["search", "zanzibar"])["exact"], 1);

        let whole = desk.run(&["export", "transcripts", &id, "--format", format]).out;
        desk.write(&format!("Mill-restricted.{format}"), whole.replace("froze", "thawed"));
        desk.json(&["import", &format!("Mill-restricted.{format}")]);
        assert_eq!(desk.json(&["search", "zanzibar AND thawed"])["recordings"], 1);
    }
}
