use serde_json::{Value, json};

use crate::support::*;

fn eval(desk: &Desk, arguments: &str) -> Ran {
    Ran::of(desk.command(&["eval"]).args(arguments.split(' ')))
}

/// Words, substitutions, deletions and insertions.
fn edits(group: &Value) -> [u64; 4] {
    ["words", "substitutions", "deletions", "insertions"].map(|name| group[name].as_u64().unwrap())
}

#[test]
fn every_format_scores_alike_on_either_side() {
    let desk = Desk::new();
    for (side, text) in [
        ("said", "Mr. Lane sold wheat & corn on the 21st. It's cheap."),
        ("heard", "Mister Lane sold meat and corn on the twenty-first. It is cheap."),
    ] {
        let ctm = text.split(' ').zip(0..).map(|(word, at)| format!("tape 1 {at}e-1 0.1 {word}\n"));
        for (extension, content) in [
            ("txt", text.into()),
            ("trn", format!("{text} (tape)")),
            ("stm", format!("tape 1 lane 0 6 {text}")),
            ("ctm", ctm.collect()),
            ("vtt", format!("WEBVTT\n\n00:00.000 --> 00:06.000\n{}", text.replace('&', "&amp;"))),
            ("srt", format!("1\n00:00:00,000 --> 00:00:06,000\n{text}")),
            ("json", json!({"segments": [{"start": 0, "end": 6, "text": text}]}).to_string()),
        ] {
            desk.write(&format!("{side}.{extension}"), content);
        }
    }
    let formats = ["txt", "trn", "stm", "ctm", "vtt", "srt", "json"];
    for (said, heard) in
        formats.iter().flat_map(|said| formats.iter().map(move |heard| (said, heard)))
    {
        let report =
            eval(&desk, &format!("transcripts --json --ref said.{said} --hyp heard.{heard}"))
                .json();
        assert_eq!(edits(&report), [12, 1, 0, 0], "{said} {heard}");
        assert_eq!((&report["terms"], &report["normaliser"]), (&json!(7), &json!("english-1")));
        let timed = [said, heard].iter().all(|format| !formats[..2].contains(format));
        assert_eq!(report["files_by_segment"] == 1, timed, "{said} {heard}");
    }
}

#[test]
fn folders_are_matched_by_name_and_counts_are_summed_by_decade() {
    let desk = Desk::new();
    desk.clip(DROUGHT, "tapes/Long.wav");
    desk.write(
        "tapes/list.csv",
        "file,date,title\nLong.wav,1936,=cmd()\nshort.wav,ca. 1935,\ngone.wav,1950s,\n",
    );
    for (name, content) in [
        ("ref/long.txt", "wheat corn barley oats rye rice maize millet"),
        ("hyp/LONG.wav.txt", "wheat corn barley oats rye rice maize millet"),
        ("ref/short.trn", "dust (short_1)\nstorm (short_2)"),
        ("hyp/short.txt", "rust storm"),
        ("ref/gone.txt", "lost words"),
        ("ref/silence.txt", ""),
        ("hyp/silence.txt", "thanks"),
        ("hyp/extra.txt", "unused"),
        ("ref/bad.stm", "bad 1 ann soon 2 words"),
    ] {
        desk.write(name, content);
    }
    let command = "transcripts --ref ref --hyp hyp --catalogue tapes/list.csv";
    let ran = eval(&desk, &format!("{command} --json --csv out.csv"));
    assert_eq!(ran.code, 1);
    assert!(
        ran.err.contains("bad.stm: line 1: \"soon\"") && ran.err.contains("no transcript of gone"),
        "{}",
        ran.err
    );
    let report = ran.json();
    assert_eq!((edits(&report), &report["unreferenced"]), ([12, 1, 2, 1], &json!(["extra"])));
    let decades: Vec<_> = report["decades"]
        .as_array()
        .unwrap()
        .iter()
        .map(|d| json!([d["decade"], d["wer"], d["ter"]]))
        .collect();
    assert_eq!(
        json!(decades),
        json!([[1930, 10.0, 20.0], [1950, 100.0, 100.0], [null, null, null]])
    );
    let long = &report["recordings"][0];
    assert!(long["snr"].as_f64().unwrap() > 5.0 && long["minutes"] == 5.0 / 60.0, "{long}");
    let csv = std::fs::read_to_string(desk.path("out.csv")).unwrap();
    assert!(csv.contains("\nrecording,long,'=cmd(),,1930,hyp,english-1,1,0.08,"), "{csv}");

    let matched = eval(&desk, &format!("{command} --only-matched")).out;
    assert!(
        matched.contains("Left out 1 recording with no transcript to score: gone"),
        "{matched}"
    );
    assert!(
        matched.contains("Most often lost: dust 1\nMost often invented: rust 1, thanks 1"),
        "{matched}"
    );
}

/// A text of 400 terms in which every `nth` is wrong.
fn misheard(nth: usize) -> String {
    let word = |at: usize| format!("{}{at}", if at % nth == nth - 1 { "wrong" } else { "word" });
    (0..400).map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_archive_compares_its_transcripts_with_the_versions_they_replaced() {
    let desk = Desk::new();
    let id = desk.plant("talk", &misheard(4), false);
    desk.plant("other", "never redone", false);
    assert!(eval(&desk, "transcripts").err.contains("has no references"));
    desk.write(&format!("ref/{id}.txt"), misheard(999));
    desk.write("ref/nobody.txt", "words");
    let ran = eval(&desk, "references add ref");
    assert!(
        ran.code == 1
            && ran.out == "Added 1 reference.\n"
            && ran.err.contains("nobody.txt: no recording")
    );
    let none = eval(&desk, "transcripts --against previous --json");
    assert!(none.json()["files"] == 0 && !none.out.contains("-0.0"), "{}", none.out);

    let database = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    database.execute("UPDATE transcripts SET system = 'older settings'", []).unwrap();
    desk.plant("talk", &misheard(10), false);
    let report = eval(&desk, "transcripts --against previous --json").json();
    assert_eq!((&report["wer"], &report["second"]["wer"]), (&json!(10.0), &json!(25.0)));
    let difference = &report["second"]["ter_difference"];
    assert_eq!(
        (&difference["points"], &difference["more_than_noise"]),
        (&json!(30.0), &json!(true))
    );
    let text = eval(&desk, "transcripts --system older --against test").out;
    assert!(
        text.contains("B's word error rate is 15.0 points lower than A's. That is more than noise"),
        "{text}"
    );
    assert!(
        eval(&desk, "transcripts --against current")
            .out
            .contains("the same as A's. That is within noise")
    );
    assert!(eval(&desk, "transcripts --against nothing").err.contains("\"previous\", \"test"));
    assert_eq!(eval(&desk, &format!("references remove {id}")).out, "Removed 1 reference.\n");
}

#[test]
fn references_get_an_oov_rate_and_a_perplexity_from_the_library() {
    let desk = Desk::new();
    let known = "The wheat failed in the drought.";
    for (title, reference) in [("known", known), ("odd", "Drought zebra the failed.")] {
        desk.write(&format!("ref/{}.txt", desk.plant(title, known, false)), reference);
    }
    desk.json(&["eval", "references", "add", "ref", "--force"]);
    assert!(desk.json(&["eval", "transcripts"])["perplexity"].is_null());
    desk.write(
        "1936-news.txt",
        "In the drought the wheat crop failed. The rain came late. The farmers sold the cattle.",
    );
    desk.json(&["texts", "add", "1936-news.txt"]);
    let report = desk.json(&["eval", "transcripts"]);
    assert_eq!(report["oov"], 10.0);
    let perplexity = |group: &Value| group["perplexity"].as_f64().unwrap();
    let [a, b] = [0, 1].map(|at| perplexity(&report["recordings"][at]));
    // With its end, the known sentence has seven predictions, and the odd one four.
    let pooled = (a.min(b).powi(7) * a.max(b).powi(4)).powf(1.0 / 11.0);
    assert!(a != b && (perplexity(&report) - pooled).abs() < 1e-6, "{report}");
}

#[test]
fn references_and_figures_are_for_staff_and_forms_for_this_site() {
    let desk = Desk::new();
    let id = desk.plant("<script>title", "say <img/src=x> now", true);
    let server = desk.serve(&[]);
    let signed_in = server.get(server.sign_in.strip_prefix(&server.address).unwrap());
    let cookie =
        ("cookie", signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap());
    let page = server.request("GET", "/accuracy", &[cookie]);
    let token = &page.text().split("name=\"form_token\" value=\"").nth(1).unwrap()[..64];
    let upload = |token: &str, content: &str, headers: &[(&str, &str)]| {
        let part = |name: &str, value| {
            format!("--edge\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
        };
        let body = part("form_token", token)
            + &part("force", "on")
            + &part(&format!("files; filename=\"{id}.txt\""), content)
            + "--edge--\r\n";
        let kind = ("content-type", "multipart/form-data; boundary=edge");
        server.send("POST", "/accuracy", &[headers, &[kind]].concat(), body.as_bytes())
    };
    assert_eq!(upload(token, "public", &[]).status, 404);
    assert_eq!(upload("guess", "forged", &[cookie]).status, 403);
    assert_eq!(upload(token, "forged", &[cookie, ("sec-fetch-site", "same-site")]).status, 403);
    let large = upload(token, &"a".repeat(20_000_001), &[cookie]);
    assert!(large.status == 413 && large.text().contains("20 MB"));
    let bad = upload(token, "\0", &[cookie]);
    assert!(bad.status == 400 && bad.text().contains("it is not text"));
    assert!(eval(&desk, "transcripts").err.contains("has no references"));

    assert_eq!(upload(token, "say <script>secret now", &[cookie]).status, 303);
    for path in ["/accuracy".into(), format!("/accuracy/{id}"), "/accuracy.csv".into()] {
        let (public, staff) = (server.get(&path), server.request("GET", &path, &[cookie]));
        assert_eq!((public.status, &public.body), (404, &server.get("/nothing").body));
        assert!(staff.status == 200 && staff.text().contains("title"), "{path}");
        assert!(
            path.ends_with("csv")
                || !(staff.text().contains("<script>") || staff.text().contains("<img"))
        );
    }
    assert_eq!(server.request("POST", &format!("/accuracy/{id}/remove"), &[cookie]).status, 403);
    assert_eq!(server.search("secret")["total"], 0);
    assert!(!server.get(&format!("/recordings/{id}")).text().contains("ccuracy"));
}

#[test]
#[ignore = "needs ../shared/data"]
fn without_normalising_the_counts_are_sclites() {
    let folder = project("../shared/data/formats/sclite");
    let desk = Desk::new();
    for (expected, reference, hypothesis, options) in [
        ("test1", "csrnab.ref", "csrnab.hyp", ""),
        ("test3", "lvc_ref.stm", "lvc_hyp.ctm", ""),
        ("test3", "lvc_ref.stm", "lvc_hypc.ctm", ""),
        ("test3a", "lvc_refe.stm", "lvc_hyp.ctm", ""),
        ("test7", "tests.ref", "tests.hyp", "--fragments"),
        ("test15_d", "test.ukranian.ref", "test.ukranian.hyp", ""),
        ("test16_3", "stm2ctm_missing.ref.stm", "stm2ctm_missing.hyp-missfile1.ctm", ""),
        ("test16_9", "stm2ctm_missing.ref.stm", "stm2ctm_missing.hyp.ctm", ""),
    ] {
        let table =
            std::fs::read_to_string(folder.join(format!("expected/{expected}.raw"))).unwrap();
        let sums = table.lines().find(|line| line.contains("| Sum")).unwrap();
        let sums: Vec<u64> = sums.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
        let mut command = desk.command(&["eval", "transcripts", "--json", "--no-normalise"]);
        command.args(options.split_whitespace()).arg("--ref").arg(folder.join(reference));
        let report = Ran::of(command.arg("--hyp").arg(folder.join(hypothesis))).json();
        assert_eq!(edits(&report), [sums[1], sums[3], sums[4], sums[5]], "{expected}");
    }
}
