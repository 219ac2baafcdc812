use crate::support::*;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.plant("farms", "The farmers were farming near the river.", true);
    desk.plant("hamlet", "He said to them: to be, or not to be.", true);
    desk.plant("deal", "A new day brings a New Deal for Mr. Bungle's café.", true);
    desk.plant("river", "No deal is new on the river, the long river.", true);
    desk
}

fn titles(desk: &Desk, query: &str) -> String {
    let results = desk.json(&["search", query]);
    results["hits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| hit["title"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn queries_find_and_rank_passages() {
    let desk = desk();
    for (query, expected) in [
        ("FARMED", "farms"),
        ("river", "river farms"),
        ("the farm by the river", "farms river"),
        ("new deal", "deal river"),
        ("“new deal”", "deal"),
        ("\"deal new\"", ""),
        ("to be or not to be", "hamlet"),
        ("mr bungle cafe", "deal"),
        ("? --River. ? AND (", "river farms"),
        ("\"unclosed farm", "farms"),
        ("*", ""),
    ] {
        assert_eq!(titles(&desk, query), expected, "{query}");
    }
    let hit = &desk.json(&["search", "\"new deal\""])["hits"][0];
    assert_eq!(
        (hit["start"].as_f64(), hit["end"].as_f64(), hit["match"].as_str()),
        (Some(2.5), Some(3.4), Some("exact"))
    );
}

#[test]
fn numbers_letters_and_spellings_are_found_however_they_are_written() {
    let desk = Desk::new();
    desk.plant(
        "typed",
        "On the 21st at 10:00 AM the BBC paid $5 for 3% of the harbour in 1941.",
        true,
    );
    let said = "On the twenty-first at ten a m the B B C paid five dollars for three per cent of the harbor in nineteen forty-one.";
    desk.plant("said", said, true);
    desk.plant("other", "Twenty were first at one, nineteen or forty.", true);
    let queries = "21st|twenty first|\"10:00 AM\"|\"ten a m\"|bbc|B B C|\"$5\"|\"3 percent\"|harbour|1941|nineteen forty one";
    for query in queries.split('|') {
        let found = titles(&desk, query);
        assert!(["typed said", "said typed"].contains(&found.as_str()), "{query}: {found}");
    }
}

#[test]
fn the_api_answers_as_the_command_line_does_and_states_its_limits() {
    let desk = desk();
    desk.json(&["release", "--all", "--file-names"]);
    let server = desk.serve(&[]);
    assert_eq!(server.search("river"), desk.json(&["search", "river"]));
    let second = desk.json(&["search", "river", "--limit", "1", "--offset", "1"]);
    assert_eq!(
        (second["total"].as_u64(), second["hits"][0]["title"].as_str()),
        (Some(2), Some("farms"))
    );
    for (path, cause) in [
        (format!("/api/search?q={}", "a".repeat(1001)), "1000 characters"),
        (format!("/search?q={}", "a+".repeat(101)), "100 words"),
        ("/search?q=river&page=501".into(), "first 10000 results"),
        ("/api/search?q=river&limit=many".into(), "limit"),
    ] {
        let answer = server.get(&path);
        assert!(answer.status == 400 && answer.text().contains(cause), "{path}: {}", answer.text());
    }
    assert_eq!(server.get("/?page=4294967295").status, 200);
}

#[test]
fn a_lost_index_is_rebuilt_from_the_database() {
    let desk = desk();
    assert_eq!(titles(&desk, "river"), "river farms");
    let folders = std::fs::read_dir(desk.path("index")).unwrap().map(|entry| entry.unwrap().path());
    let index = folders.into_iter().find(|folder| folder.join("meta.json").exists()).unwrap();
    std::fs::write(index.join("meta.json"), "damaged").unwrap();
    assert!(desk.run(&["search", "river"]).err.contains("`hearken reindex` makes it again"));
    std::fs::remove_dir_all(index).unwrap();
    assert_eq!(titles(&desk, "river"), "river farms");
}

#[test]
fn users_text_stays_text() {
    let desk = Desk::new();
    let id = desk.plant("\"><script>title</script>\x1b[2J", "say <img/src=x> now", true);
    let server = desk.serve(&[]);
    let query = "q=say+%22%3E%3Cscript%3E";
    for path in
        ["/".into(), format!("/search?{query}"), format!("/recordings/{id}?t=%22%3E&{query}")]
    {
        let page = server.get(&path);
        assert!(page.text().contains("&#60;script&#62;title"), "{path}");
        assert!(!page.text().contains("<script>") && !page.text().contains("<img"), "{path}");
        assert!(
            page.headers["content-security-policy"]
                .to_str()
                .unwrap()
                .starts_with("default-src 'self'")
        );
    }
    assert!(!desk.run(&["search", "say"]).out.contains('\x1b'));
}

#[test]
fn a_restored_or_swapped_database_gets_a_new_index() {
    let (desk, other) = (desk(), Desk::new());
    let copy = |from: &std::path::Path, to: &str| std::fs::copy(from, desk.path(to)).unwrap();
    assert_eq!(titles(&desk, "river"), "river farms");
    copy(&desk.path("index/archive.sqlite"), "backup");
    desk.plant("later", "A zebra.", true);
    assert_eq!(titles(&desk, "zebra"), "later");

    // The next recording gets the keys that "later" had.
    copy(&desk.path("backup"), "index/archive.sqlite");
    desk.plant("instead", "A camel.", true);
    assert_eq!([titles(&desk, "zebra"), titles(&desk, "camel")], ["", "instead"]);

    other.plant("other", "A walrus.", true);
    assert_eq!(titles(&other, "walrus"), "other");
    copy(&other.path("index/archive.sqlite"), "index/archive.sqlite");
    assert_eq!([titles(&desk, "farmers"), titles(&desk, "walrus")], ["", "other"]);
}

#[test]
fn a_test_collection_is_scored_and_its_run_written() {
    let desk = Desk::new();
    let corpus = r#"{"_id": "d1", "title": "", "text": "wheat and barley"}
        {"_id": "d2", "text": "wheat wheat"}

        {"_id": 3, "title": "Ships", "text": "at sea"}"#;
    desk.write("corpus", format!("\u{feff}{}", corpus.replace('\n', "\r\n")));
    desk.write(
        "queries",
        "{\"_id\": \"q1\", \"text\": \"wheat?\"}\n{\"_id\": \"q2\", \"text\": \"ship\"}",
    );
    desk.write("qrels", "query-id\tcorpus-id\tscore\nq1\td1\t1\nq2\t3\t1\n");
    let command: Vec<_> = "eval search --corpus corpus --queries queries --qrels qrels --run run"
        .split(' ')
        .collect();
    let scores = desk.json(&command);
    assert_eq!((scores["map"].as_f64(), scores["recall@10"].as_f64()), (Some(0.75), Some(1.0)));
    let run = std::fs::read_to_string(desk.path("run")).unwrap();
    assert_eq!(run, "q1 Q0 d2 1 1000 hearken\nq1 Q0 d1 2 999 hearken\nq2 Q0 3 1 1000 hearken\n");

    desk.write("qrels", "q1\td1\t1\nq2 3\n");
    assert!(desk.run(&command).err.contains("qrels, line 2"));
}
