use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::archive::{Access, Selection};
use crate::formats::catalogue::Description;
use crate::transcript::{Alternative, Word, spoken};

struct Shelf {
    archive: Archive,
    index: Index,
    _folder: TempDir,
}

impl Shelf {
    /// A recording is `title, speaker, date: words`. `leet/leap` is a doubtful word with its
    /// alternative, and `|` is a silence that ends a passage.
    fn of(recordings: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let archive = Archive::scratch(folder.path()).unwrap();
        for recording in recordings {
            let (entry, text) = recording.split_once(": ").unwrap();
            let mut cells = entry.split(", ").map(String::from);
            let [title, speaker, date] = [(); 3].map(|()| cells.next().unwrap_or_default());
            let passages = text.split(" | ").zip((0..).step_by(60_000));
            let words =
                passages.flat_map(|(text, start)| spoken(text, start)).map(doubted).collect();
            archive
                .add_soundless(
                    &Description { title, speaker, date, ..Description::default() },
                    words,
                )
                .unwrap();
        }
        Self { index: Index::open(&archive).unwrap(), archive, _folder: folder }
    }

    fn ask(&self, request: &Request) -> Results {
        self.index.search(&self.archive, Viewer::Public, request).unwrap()
    }

    fn titles(&self, request: &Request) -> String {
        let results = self.ask(request);
        results.groups.iter().map(|group| group.recording.title()).collect::<Vec<_>>().join(" ")
    }

    /// Each hit, with sure words in capitals, others in brackets, and `>` where it starts to play.
    fn shown(&self, query: &str) -> Vec<String> {
        let show = |hit: &Hit| {
            let words = hit.marked_words().map(|(word, kind)| {
                let start = if word == hit.word() { ">" } else { "" };
                match kind {
                    Some(Match::Exact) => format!("{start}{}", word.text.to_uppercase()),
                    Some(_) => format!("{start}[{}]", word.text),
                    None => word.text.clone(),
                }
            });
            words.collect::<Vec<_>>().join(" ")
        };
        self.ask(&Request::new(query)).hits.iter().map(show).collect()
    }

    fn recording(&self, title: &str) -> Recording {
        let all = self.archive.recordings(Viewer::Staff, 0..100).unwrap();
        all.into_iter().find(|recording| recording.title() == title).unwrap()
    }
}

fn doubted(word: Word) -> Word {
    let Some((text, other)) = word.text.split_once('/') else {
        return Word { confidence: 1.0, ..word };
    };
    let alternatives = Vec::from_iter(
        (!other.is_empty()).then(|| Alternative { text: other.into(), posterior: 0.3 }),
    );
    Word { text: text.into(), confidence: 0.6, alternatives, ..word }
}

fn farms() -> Shelf {
    Shelf::of(&[
        "A, Ann Gray, 1936: the drought ruined the wheat | farmers left for the coast",
        "B, Ann Gray; Tom Reed, 1944: wheat ships reached the harbor and after many long weeks of waiting for it came the drought",
        "C, Tom Reed, 1950s: a drought of ideas on the coast",
        "Harvest: to be or not to be a farmhand",
    ])
}

#[test]
fn a_short_passage_is_found_by_its_stems_whichever_language_comes_before_it() {
    let english =
        "We left the valley after the war, and my mother took in washing for all of the houses.";
    let spanish =
        "Mi padre trabajaba en las minas y los domingos tocaba canciones con sus hermanos.";
    let afrikaans = "My oupa het op die plaas gewerk en ons het elke naweek vir hom gaan kuier.";
    let shelf = Shelf::of(&[
        &format!("A: {english} | {spanish} | Copper smelters? | Caballos. | {english} | {english}"),
        &format!("B: {english} | {afrikaans} | My uncle was in shipping. | {english} | {english}"),
    ]);
    for (query, expected) in [("smelter", "A"), ("caballo", "A"), ("ships", "B")] {
        assert_eq!(shelf.titles(&Request { possible: false, ..Request::new(query) }), expected);
    }
}

#[test]
fn counts_and_pages_are_right_over_many_recordings_with_uneven_passages() {
    let mut random = fastrand::Rng::with_seed(8);
    let mut recording = |number: usize| {
        // Short passages first and long ones last put a guess at a word's passage far out.
        let count = [1, 20, 150][number % 3];
        let passage = |at: usize| {
            let length = if 2 * at < count { 1 } else { random.usize(1..20) };
            let word = |_| *["wheat", "coast", "ship"].get(random.usize(..30)).unwrap_or(&"road");
            Vec::from_iter((0..length).map(word)).join(" ")
        };
        Vec::from_iter((0..count).map(passage))
    };
    let all = Vec::from_iter((0..140).map(&mut recording));
    let entry = |(n, passages): (usize, &Vec<String>)| {
        format!("{n}, , {}: {}", 1900 + n % 70, passages.join(" | "))
    };
    let entries = Vec::from_iter(all.iter().enumerate().map(entry));
    let shelf = Shelf::of(&Vec::from_iter(entries.iter().map(String::as_str)));
    let has = |passages: &[String], word: &str| passages.iter().any(|one| one.contains(word));
    for (query, words, barred) in [
        ("wheat", &["wheat"][..], "none"),
        ("wheat coast", &["wheat", "coast"], "none"),
        ("wheat -ship", &["wheat"], "ship"),
    ] {
        let hits = |passages: &Vec<String>| {
            let is_hit = |one: &&String| words.iter().any(|word| one.contains(word));
            passages.iter().filter(is_hit).count() * usize::from(!has(passages, barred))
        };
        for sort in [Sort::Relevance, Sort::Newest] {
            let request =
                Request { sort, possible: false, limit: MAX_LIMIT, ..Request::new(query) };
            let whole = shelf.ask(&request);
            assert_eq!(whole.total, all.iter().map(hits).sum::<usize>(), "{query}");
            assert_eq!(whole.facets.years.iter().map(|year| year.hits).sum::<usize>(), whole.total);
            for group in &whole.groups {
                assert_eq!(
                    group.total,
                    hits(&all[group.recording.title().parse::<usize>().unwrap()])
                );
            }
            let page = shelf.ask(&Request { offset: 2, limit: 3, ..request });
            let cut = (&whole.hits[2..5], &whole.groups[2..5]);
            assert_eq!(serde_json::json!((&page.hits, &page.groups)), serde_json::json!(cut));
        }
    }
}

#[test]
fn operators_choose_recordings() {
    let shelf = farms();
    for (query, expected) in [
        ("wheat AND coast", "A"),
        ("wheat OR ideas", "A B C"),
        ("drought NOT wheat", "C"),
        ("drought AND NOT (ships OR ideas)", "A"),
        ("drought -coast", "B"),
        ("(ships OR ideas) coast", "B C"),
        ("ships (coast)", "A B C"),
        ("farm*", "A Harvest"),
        ("wheat NEAR drought", "A"),
        ("drought NEAR/20 wheat", "A B"),
        ("\"wheat drought\"~2", "A"),
        ("\"wheat drought\"~1", ""),
        ("ruined NEAR/2 farmer", "A"),
        ("wheat NEAR wheat", ""),
        ("\"ruin the wheat\"", ""),
        ("TO BE OR NOT TO BE", "Harvest"),
        ("IT IS NOT A DROUGHT", "A B C"),
        ("THE DROUGHT NOT WHEAT", "C"),
        ("\"OF IDEAS ON THE\" OR SHIPS", "B C"),
        ("harvests", "Harvest"),
        ("speaker:reed drought", "B C"),
        ("speaker:\"ann gray\" NOT ships", "A"),
        ("title:reed", ""),
        ("AND ) ideas OR ( NOT", "C"),
        ("?", ""),
        ("", "A B C Harvest"),
    ] {
        let request = Request { sort: Sort::Oldest, ..Request::new(query) };
        assert_eq!(shelf.titles(&request), expected, "{query}");
    }
}

#[test]
fn hits_mark_and_start_at_what_was_asked_for() {
    for (query, text, expected) in [
        ("farming", "the farms, a farm", "the >FARMS, a FARM"),
        ("\"new deal\"", "a new day, a new deal", "a new day, a >NEW DEAL"),
        ("new deal", "a new day, a new deal", "a NEW day, a >NEW DEAL"),
        ("day \"new deal\"", "a day | a day, a new deal", "a DAY, a >NEW DEAL"),
        ("\"new deal\"", "a new | deal for all", "a >NEW DEAL for all"),
        ("mr bungle", "ask Mr. Bungle", "ask >MR. BUNGLE"),
        ("to be or not", "to me, to be, or not", "to me, >TO BE, OR NOT"),
        ("\"BBC at ten a m\"", "a B B C at 10:00 AM", "a >B B C AT 10:00 AM"),
        ("forty", "in forty-one days", "in >FORTY-ONE days"),
        ("21", "on March 21 last", "on March >21 last"),
        ("leap", "one giant step/leap", "one giant >[step]"),
        ("leap", "one giant leet", "one giant >[leet]"),
        ("Gorbachov", "Mr. Gorbachev, tear", "Mr. >[Gorbachev,] tear"),
        ("Gorbachev", "Mr. gorba/ chef, tear", "Mr. >[gorba] [chef,] tear"),
        ("afc", "the a f c c champion", "the >[a] [f] [c] [c] champion"),
        ("superbowl", "the super bowl game", "the >[super] [bowl] game"),
        ("super bowl", "the Superbowl game", "the >[Superbowl] game"),
    ] {
        assert_eq!(Shelf::of(&[&format!("T: {text}")]).shown(query), [expected], "{query}");
    }
}

#[test]
fn possible_hits_come_last_and_only_where_they_are_plausible() {
    let shelf = Shelf::of(&[
        "A: step/leap step/leap step/leap",
        "B: a leap of very many other words",
        "C: a leet",
    ]);
    let results = shelf.ask(&Request::new("Leaps"));
    assert_eq!(
        results.hits.iter().map(|hit| hit.kind).collect::<Vec<_>>(),
        [Match::Exact, Match::Possible]
    );
    let guess = results.hits[1].guess().unwrap();
    assert_eq!((&*guess.asked, &*guess.heard), ("Leaps", "step"));
    assert_eq!(shelf.titles(&Request { possible: false, ..Request::new("leap") }), "B");
    assert_eq!(shelf.titles(&Request::new("\"leap\"")), "B");
    assert_eq!(shelf.titles(&Request::new("step NOT leap")), "A");
}

#[test]
fn a_slur_is_found_where_it_was_said_and_never_offered() {
    let shelf = Shelf::of(&[
        "A: the wetback came by the road | a wetback on the road",
        "B: a setback/wetback",
        "C: wetbacks",
    ]);
    assert_eq!(shelf.ask(&Request::new("wetback")).recordings, 2);
    let mistyped = shelf.ask(&Request::new("wetbach"));
    assert!(mistyped.hits.iter().all(|hit| hit.recording.title() == "B"));
    assert_eq!(mistyped.suggestion.as_deref(), Some("setback"));
    assert!(shelf.ask(&Request { related: true, ..Request::new("road") }).added_terms.is_empty());
}

#[test]
fn filters_narrow_and_facets_show_the_other_choices() {
    let shelf = farms();
    let with = |filters, sort| Request { filters, sort, ..Request::new("drought harvest") };
    assert_eq!(shelf.titles(&with(Filters::default(), Sort::Newest)), "C B A Harvest");
    let between = Filters { from: Some(1940), to: Some(1951), ..Filters::default() };
    assert_eq!(shelf.titles(&with(between, Sort::Oldest)), "B C");
    let filters =
        Filters { speakers: vec!["tom reed".into()], decades: vec![1940], ..Filters::default() };
    let Results { total, recordings, facets, .. } = shelf.ask(&with(filters, Sort::Relevance));
    assert_eq!((total, recordings), (1, 1));
    assert_eq!(facets.decades.iter().map(|facet| facet.value).collect::<Vec<_>>(), [1940, 1950]);
    assert_eq!(
        facets.speakers.iter().map(|facet| &*facet.value).collect::<Vec<_>>(),
        ["Ann Gray", "Tom Reed"]
    );
}

#[test]
fn suggestions_related_words_and_likeness_come_from_what_may_be_seen() {
    let shelf = Shelf::of(&[
        "A: a rocket to the moon | the rocket and the moon",
        "B: the moon is bright",
        "Secret, Agent, 1960: the rocket zeppelin/airship went to the moon",
        "D: bread and butter",
    ]);
    let related = shelf.ask(&Request { related: true, ..Request::new("rocket") });
    assert_eq!(related.added_terms, ["moon"]);
    assert_eq!(
        related.hits.last().map(|hit| (hit.recording.title(), hit.kind)),
        Some(("B", Match::Related))
    );
    let similar = || {
        let all =
            shelf.index.similar(&shelf.archive, Viewer::Public, &shelf.recording("A"), 5).unwrap();
        all.iter().map(|one| one.title().to_owned()).collect::<Vec<_>>()
    };
    let suggestion = |query| shelf.ask(&Request::new(query)).suggestion;
    assert_eq!(similar(), ["Secret", "B"]);
    assert_eq!(
        suggestion("\"Rokcet zepelin\" AND moons").as_deref(),
        Some("\"Rocket zeppelin\" AND moons")
    );

    shelf
        .archive
        .set_access(&[Selection::Named(shelf.recording("Secret").id)], Access::Private)
        .unwrap();
    assert_eq!(similar(), ["B"]);
    for query in ["zeppelin", "zepelin", "airship", "zep*", "agent", "secrt"] {
        let Results { total, recordings, facets, suggestion, .. } = shelf.ask(&Request::new(query));
        assert_eq!((total, recordings, facets.years.len(), suggestion), (0, 0, 0, None), "{query}");
    }
}

#[test]
fn only_likely_misspellings_are_respelt() {
    let shelf = Shelf::of(&["A: Kennedy sent aid to the war | we can find a way past this wall"]);
    for (query, expected) in [
        ("Kenedy", Some("Kennedy")),
        ("wapl", Some("wall")),
        ("what did Kennedy say", None),
        ("who said war", None),
        ("cat", None),
        ("senate", None),
        ("\"Kenedy wall\"", None),
    ] {
        assert_eq!(shelf.ask(&Request::new(query)).suggestion.as_deref(), expected, "{query}");
    }
}

#[test]
fn any_query_is_answered_and_its_counts_agree() {
    let shelf = farms();
    let pieces = "(wheat|drout|the|coast|farm\\*|AND|OR|NOT|NEAR|NEAR/2|title:|[-()\"~*:]|é|21| | | | ){0,14}";
    proptest!(crate::seeded(200), |(query in proptest::string::string_regex(pieces).unwrap(), related: bool)| {
        let request = Request { related, ..Request::new(&query) };
        let results = shelf.ask(&request);
        prop_assert_eq!(results.total, results.hits.len());
        for Group { recording, total, .. } in &results.groups {
            let hits = shelf.index.hits_in(&shelf.archive, Viewer::Public, recording, &request).unwrap();
            prop_assert_eq!(hits.len(), *total);
        }
    });
    for query in ["(".repeat(990) + "wheat", "-(".repeat(490) + "wheat", "z".repeat(1000)] {
        shelf.ask(&Request::new(&query));
    }
}

#[test]
fn adding_recordings_one_by_one_rewrites_only_segments_of_their_own_size() {
    let shelf = Shelf::of(&["old: the mill"; 40]);
    let sizes = || {
        let searcher = shelf.index.searcher().unwrap();
        let mut sizes = Vec::from_iter(searcher.segment_readers().iter().map(|one| one.num_docs()));
        sizes.sort_unstable();
        sizes
    };
    let add = || shelf.archive.add_soundless(&Description::default(), spoken("a mill", 0)).unwrap();
    for _ in 0..9 {
        add();
        shelf.index.catch_up(&shelf.archive).unwrap();
    }
    assert_eq!(sizes(), [1, 8, 40]);

    // Eight large segments are due to be merged, but not while someone waits for an answer.
    for _ in 0..7 {
        (0..40).for_each(|_| drop(add()));
        shelf.index.catch_up_for_search(&shelf.archive).unwrap();
    }
    assert_eq!(sizes().len(), 10);
    add();
    shelf.index.catch_up(&shelf.archive).unwrap();
    assert_eq!(sizes(), [1, 1, 8, 320]);
    assert_eq!(shelf.ask(&Request::new("mill")).total, 330);
}

#[test]
fn a_prefix_finds_words_that_are_indexed_in_another_spelling() {
    let shelf = Shelf::of(&["a: harbours", "b: organising", "c: fourteen", "d: catalogue"]);
    for (query, title) in [
        ("harbour*", "a"),
        ("harbou*", "a"),
        ("harbor*", "a"),
        ("organis*", "b"),
        ("fourteen*", "c"),
        ("catalogue*", "d"),
    ] {
        assert_eq!(shelf.titles(&Request::new(query)), title, "{query}");
    }
}

#[test]
fn two_words_find_the_compound_that_they_spell() {
    let shelf = Shelf::of(&["a: the blackout", "b: a lighthouse"]);
    assert_eq!(shelf.shown("black-out"), ["the >[blackout]"]);
    assert_eq!(shelf.shown("light house"), ["a >[lighthouse]"]);
}
