//! `hearken lm`

use serde_json::{Value, json};

use crate::support::*;

const NEWS: &str = "The council met on Monday. The council raised the rates. \
    Rain is expected on Monday. The mayor opened the library.";
const SPACE: &str = "The satellite circles the earth. A rocket carried the satellite. \
    The rocket rose on Monday. Signals came from the satellite.";
const TALK: &str = "The satellite rose. A rocket circles the moon. The council met.";

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, text) in [("news.txt", NEWS), ("space.txt", SPACE), ("talk.txt", TALK)] {
        desk.write(name, text);
    }
    desk
}

/// The result of `hearken lm` with arguments that are split at spaces.
fn lm(desk: &Desk, arguments: &str) -> Value {
    desk.json(&["lm"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn assert_close(found: &Value, expected: f64, tolerance: f64) {
    assert!((number(found) / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn a_model_scores_the_same_in_every_format() {
    let desk = desk();
    let trained = lm(&desk, "train news.txt space.txt --order 3 --out a.lm");
    assert_eq!([&trained["words"], &trained["sentences"], &trained["order"]], [40, 8, 3]);
    let expected = lm(&desk, "perplexity a.lm talk.txt");
    assert_eq!([&expected["oov"], &expected["tokens"]], [1, 14]);
    for (from, to) in [("a.lm", "b.arpa"), ("b.arpa", "c.ARPA.gz"), ("c.ARPA.gz", "d.lm")] {
        assert_eq!(lm(&desk, &format!("convert {from} --out {to}"))["ngrams"], trained["ngrams"]);
        let scored = lm(&desk, &format!("perplexity {to} talk.txt"));
        assert_close(&scored["perplexity"], number(&expected["perplexity"]), 1e-5);
    }
    assert!(std::fs::read(desk.path("b.arpa")).unwrap().starts_with(b"\\data\\\nngram 1="));
}

#[test]
fn tokenized_text_is_only_split() {
    let desk = desk();
    desk.write("lines", "\u{feff}<s> Mr. X-ray </s>\r\n\r\nmr.\tX-ray. ok\r\n");
    let trained = lm(&desk, "train lines --tokenized --out a.lm");
    assert_eq!([&trained["words"], &trained["sentences"], &trained["vocabulary"]], [5, 2, 5]);
    assert_eq!(lm(&desk, "perplexity a.lm lines --tokenized")["oov"], 0);
}

#[test]
fn a_limited_vocabulary_keeps_room_for_the_period() {
    let desk = desk();
    desk.write("word.txt", "satellite");
    for (options, oov) in [("", 1), (" --period space.txt", 0)] {
        let trained = lm(&desk, &format!("train news.txt --vocabulary 5 --out a.lm{options}"));
        assert_eq!(trained["vocabulary"], 5);
        assert_eq!(lm(&desk, "perplexity a.lm word.txt")["oov"], oov);
    }
    // Only "<s> the", "the council", "on monday" and "monday </s>" occur twice.
    assert_eq!(lm(&desk, "train news.txt --order 2 --prune 0,1 --out a.lm")["ngrams"][1], 4);
}

#[test]
fn tuned_weights_beat_equal_and_given_ones() {
    let desk = desk();
    lm(&desk, "train news.txt --out news.lm");
    lm(&desk, "train space.txt --order 2 --out space.arpa");
    let [equal, given, tuned] = ["", " --weights 3,1", " --tune talk.txt"].map(|options| {
        let mixed = lm(&desk, &format!("mix news.lm space.arpa --out mixed.lm{options}"));
        let scored = lm(&desk, "perplexity mixed.lm talk.txt");
        assert_eq!(scored["oov"], 1);
        (number(&mixed["weights"][1]), number(&scored["perplexity_without_oov"]))
    });
    assert!(equal.0 == 0.5 && given.0 == 0.25 && tuned.0 > 0.5, "{tuned:?}");
    assert!(tuned.1 < equal.1 && equal.1 < given.1, "{tuned:?} {equal:?} {given:?}");
}

#[test]
fn sources_are_compared_alone_merged_and_interpolated() {
    let desk = desk();
    let result = lm(
        &desk,
        "compare news.txt space.txt --test talk.txt news.txt --tune talk.txt --plot p.svg",
    );
    let systems = result["systems"].as_array().unwrap();
    let each = |pointer| json!(systems.iter().map(|s| s.pointer(pointer)).collect::<Vec<_>>());
    let names = ["news.txt", "space.txt", "merged", "interpolated", "merged and interpolated"];
    assert_eq!(each("/name"), json!(names));
    assert_eq!(each("/scores/0/oov"), json!([6, 3, 1, 1, 1]));

    let (perplexities, curve) = (each("/scores/0/perplexity"), &result["curves"][0]["points"]);
    assert_eq!([&curve[0][1], &curve[20][1]], [&perplexities[0], &perplexities[1]]);
    let lowest = curve.as_array().unwrap().iter().map(|point| number(&point[1])).reduce(f64::min);
    assert_close(&perplexities[3], lowest.unwrap(), 0.01);
    lm(&desk, "train news.txt space.txt --out merged.lm");
    let merged = lm(&desk, "perplexity merged.lm talk.txt");
    assert_close(&perplexities[2], number(&merged["perplexity_without_oov"]), 1e-6);
    let plot = std::fs::read_to_string(desk.path("p.svg")).unwrap();
    assert_eq!(plot.matches("<circle").count(), 4 * 21);

    let with_a_model = lm(&desk, "compare merged.lm space.txt --test talk.txt");
    assert_eq!(with_a_model["systems"][2]["weights"], json!([0.5, 0.5]));
}

#[test]
fn a_bad_text_is_reported_and_the_rest_are_used() {
    let desk = desk();
    desk.write("texts/.hidden.txt", "Not read.");
    desk.write("texts/bad.jsonl", "{\"text\": \"Two words.\"}\n{\"text\": ");
    let ran =
        desk.run(&["lm", "train", "missing.txt", "texts", "news.txt", "--out", "a.lm", "--json"]);
    assert_eq!((ran.code, &ran.json()["words"]), (1, &json!(22)));
    assert!(ran.err.contains("error: missing.txt: ") && ran.err.contains("bad.jsonl: line 2"));
}

#[test]
fn what_cannot_work_is_refused_with_the_cause() {
    let desk = desk();
    desk.write("empty.txt", " \n");
    lm(&desk, "train news.txt --out a.lm");
    desk.write("cut.lm", &std::fs::read(desk.path("a.lm")).unwrap()[..500]);
    for (arguments, cause) in [
        ("train news.txt --order 7 --out b.lm", "from 1 to 6"),
        ("train news.txt --prune 0,2,1 --out b.lm", "never fall"),
        ("train empty.txt --out b.lm", "no words were read from empty.txt"),
        ("train news.txt --out ./news.txt", "would be overwritten"),
        ("train news.txt --out no/b.lm", "its folder does not exist"),
        ("perplexity news.txt talk.txt", "neither a Hearken language model nor an ARPA file"),
        ("perplexity cut.lm talk.txt", "cut.lm: the model is damaged or cut short"),
        ("mix a.lm a.lm --weights 1 --out b.lm", "one weight for each model"),
        ("mix a.lm a.lm --weights -1,2 --out b.lm", "from 0 up"),
        ("mix a.lm a.lm --weights 0,0 --out b.lm", "all zero"),
    ] {
        let ran = Ran::of(desk.command(&["lm"]).args(arguments.split(' ')));
        assert!(ran.code == 1 && ran.err.contains(cause), "{arguments}: {}", ran.err);
    }
    assert!(!desk.path("b.lm").exists());
}

fn desk_with_shared(folder: &str) -> Desk {
    let desk = Desk::new();
    for entry in std::fs::read_dir(project("../shared/data").join(folder)).unwrap() {
        let entry = entry.unwrap();
        desk.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    desk
}

#[test]
#[ignore = "reads ../shared"]
fn perplexity_is_kenlms_at_every_order() {
    let desk = desk_with_shared("kneser-ney");
    let expected = std::fs::read_to_string(desk.path("expected.tsv")).unwrap();
    assert_eq!(expected.lines().count(), 6);
    for row in expected.lines().skip(1) {
        let row: Vec<f64> = row.split('\t').map(|field| field.parse().unwrap()).collect();
        lm(&desk, &format!("train train.txt --tokenized --order {} --out a.lm", row[0]));
        for model in ["a.lm"].into_iter().chain((row[0] == 3.0).then_some("order3.arpa.gz")) {
            let scored = lm(&desk, &format!("perplexity {model} test.txt --tokenized"));
            let fields = ["perplexity", "perplexity_without_oov", "oov", "tokens"];
            for (field, &expected) in fields.iter().zip(&row[1..]) {
                assert_close(&scored[field], expected, 1e-5);
            }
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn other_toolkits_arpa_files_are_read() {
    let desk = desk_with_shared("formats/arpa");
    // The perplexities are from KenLM's `query`, or worked out from the file.
    for (model, text, expected) in [
        ("bugs_bunny_kenlm.arpa", "bunny bugs", 10f64.powf(20.0 / 3.0)),
        ("turtle.ug.arpa", "GO HOME", 10f64.powf((1.7 + 2.9042 + 0.9128) / 3.0)),
        ("turtle.arpa", "GO FORWARD TEN METERS", 5.00334),
        ("100.arpa.gz", "this is also a go", 56.68916),
    ] {
        desk.write("text", text);
        assert_close(
            &lm(&desk, &format!("perplexity {model} text --tokenized"))["perplexity"],
            expected,
            1e-4,
        );
    }
}
