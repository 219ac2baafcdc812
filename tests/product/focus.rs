//! Decoding with the library and the names.

use serde_json::{Value, json};

use crate::support::*;

/// It shares its subject with the sample about the mill, but no sentence.
const SIXTIES: &str = "Girls started at the cotton mill young. The whistle blew at dawn and again at six. \
    You could hear the looms across the river. Her mother worked the loom all day. \
    When the strike came the town stood together. Farmers brought potatoes and milk to the strikers.";
const THIRTIES: &str = "The drought has lasted all summer. Wells are running dry in the west. \
    The government will send seed by rail. Every household must share its water.";

fn desk_with_library() -> Desk {
    let desk = Desk::new();
    desk.write("texts/1965.txt", SIXTIES);
    desk.write("texts/1935.txt", THIRTIES);
    desk.json(&["texts", "add", "texts"]);
    desk
}

/// The sample about the mill, under so much hiss that greedy search goes wrong.
fn worn(desk: &Desk, target: &str) {
    let hiss = "anoisesrc=r=22050:c=pink:a=0.75:seed=1,volume=1.6[n];[0][n]amix=duration=first,lowpass=2000";
    desk.ffmpeg(&[sample(MILL)], &format!("-filter_complex {hiss} {target}"));
}

fn transcribed(desk: &Desk, arguments: &[&str]) -> Value {
    desk.run(&[&["transcribe", "--format", "json"], arguments].concat()).json()
}

fn words(transcript: &Value) -> impl Iterator<Item = &Value> {
    let segments = transcript["segments"].as_array().unwrap();
    segments.iter().flat_map(|segment| segment["words"].as_array().unwrap())
}

fn text(transcript: &Value) -> String {
    words(transcript).map(|word| word["word"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn weight(transcript: &Value, model: &str) -> f64 {
    let found = transcript["models"].as_array().unwrap().iter().find(|m| m["name"] == model);
    found.map_or(0.0, |model| model["weight"].as_f64().unwrap())
}

#[test]
fn text_of_the_period_gets_words_back_and_an_undated_recording_finds_it() {
    let desk = desk_with_library();
    worn(&desk, "mill.wav");
    let (plain, focused) =
        (transcribed(&desk, &["--plain", "mill.wav"]), transcribed(&desk, &["mill.wav"]));
    let errors = [&plain, &focused].map(|transcript| word_errors(script(MILL), &text(transcript)));
    assert!(errors[1] + 2 <= errors[0], "{errors:?}\n{}\n{}", text(&plain), text(&focused));
    assert_eq!(plain["models"], json!([]));
    assert!(weight(&focused, "1960s") > 2.0 * weight(&focused, "1930s"), "{}", focused["models"]);

    assert!(words(&focused).any(|word| word["alternatives"].is_array()));
    for word in words(&focused) {
        assert!((0.0..=1.0).contains(&word["confidence"].as_f64().unwrap()));
        let others = word["alternatives"].as_array().into_iter().flatten();
        let posteriors = others.map(|other| other["posterior"].as_f64().unwrap());
        assert!(posteriors.clone().sum::<f64>() < 1.0 && posteriors.rev().is_sorted());
    }

    let dated = transcribed(&desk, &["mill.wav", "--date", "ca. 1942"]);
    assert!(weight(&dated, "1930s") > 0.0 && weight(&dated, "1960s") == 0.0, "{}", dated["models"]);
    assert!(
        desk.run(&["transcribe", "mill.wav", "--date", "03/04/52"]).err.contains("is ambiguous")
    );
}

#[test]
fn short_clear_clips_lose_nothing_and_gain_no_name_from_a_long_list() {
    let desk = desk_with_library();
    let syllables = "ba ken dor mi lo sat ter win cot ton har vel mil rock et ly son";
    let syllables: Vec<&str> = syllables.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut word =
        || (0..3).map(|_| syllables[random.usize(..syllables.len())]).collect::<String>();
    desk.write(
        "names.txt",
        (0..5_000).map(|_| format!("{} {}\n", word(), word())).collect::<String>(),
    );
    desk.json(&["names", "add", "names.txt"]);
    for (name, cut) in [(DROUGHT, "1.1"), (SATELLITE, "6.3"), (MILL, "3.4"), (LIBRARY, "30")] {
        desk.ffmpeg(&[sample(name)], &format!("-t {cut} tapes/{name}.wav"));
    }
    let heard = |option: &[&str]| {
        hearken::text::folded(&desk.run(&[&["transcribe", "tapes"], option].concat()).out)
    };
    assert_eq!(heard(&[]), heard(&["--plain"]));
}

#[test]
fn a_name_is_spelled_as_the_list_or_the_catalogue_has_it() {
    let desk = Desk::new();
    desk.ffmpeg(&[sample(SATELLITE)], "-ss 12 tapes/a.wav");
    let heard = || desk.run(&["transcribe", "tapes"]).out.to_lowercase();
    assert!(heard().contains("travelers"));
    desk.write("tapes/catalogue.csv", "file,speaker\na.wav,Moon Travellers\n");
    assert!(heard().contains("travellers"), "{}", heard());
    std::fs::remove_file(desk.path("tapes/catalogue.csv")).unwrap();
    desk.json(&["names", "add", "Moon Travellers"]);
    assert!(heard().contains("travellers"), "{}", heard());
}

#[test]
fn refresh_redoes_what_changed_and_keeps_the_old_transcripts() {
    let desk = Desk::new();
    worn(&desk, "tapes/mill.wav");
    desk.clip(LIBRARY, "tapes/library.wav");
    desk.write(
        "tapes/catalogue.csv",
        "file,date,access\nmill.wav,1968,public\nlibrary.wav,1984,\n",
    );
    desk.json(&["ingest", "tapes", "--plain"]);
    assert_eq!(desk.json(&["status"])["decades_lacking_text"], json!([1960, 1980]));
    assert!(desk.run(&["status"]).out.contains("the library has no text of this decade"));
    let (ids, access) = (desk.listed("recording"), desk.listed("access"));

    desk.write("1965.txt", SIXTIES);
    desk.json(&["texts", "add", "1965.txt"]);
    let refreshed =
        |arguments: &[&str]| desk.json(arguments)["refreshed"].as_array().unwrap().len();
    assert_eq!(refreshed(&["ingest", "tapes"]), 0);
    assert_eq!(refreshed(&["ingest", "--refresh"]), 2);
    assert_eq!(refreshed(&["ingest", "--refresh"]), 0);
    assert_eq!((desk.listed("recording"), desk.listed("access")), (ids, access));
    assert!(weight(&desk.json(&["status"])["recordings"][0]["transcript"], "1960s") > 0.0);
    assert_eq!(desk.json(&["search", "library"])["total"], 1);

    let archive = hearken::archive::Archive::open(&desk.path("index")).unwrap();
    let mill = &archive.recordings(hearken::archive::Viewer::Staff, 0..1).unwrap()[0];
    let stored = archive.passages(mill).unwrap().into_iter().flat_map(|passage| passage.words);
    let stored: Vec<_> =
        stored.flat_map(|word| word.alternatives).map(|other| other.text).collect();
    let heard = transcribed(&desk, &["tapes/mill.wav"]);
    let others = words(&heard).filter_map(|word| word["alternatives"].as_array()).flatten();
    assert!(!stored.is_empty());
    assert_eq!(stored, others.map(|other| other["text"].as_str().unwrap()).collect::<Vec<_>>());

    desk.write("mill.txt", script(MILL));
    desk.json(&["eval", "references", "add", "mill.txt"]);
    let report = desk.json(&["eval", "transcripts", "--against", "previous"]);
    assert!(report["wer"].as_f64() < report["second"]["wer"].as_f64(), "{report}");

    desk.write("tapes/catalogue.csv", "file,date\nmill.wav,1968\nlibrary.wav,1964\n");
    assert_eq!(refreshed(&["ingest", "tapes", "--refresh"]), 1);

    desk.clip(DROUGHT, "tapes/library.wav");
    assert_eq!(refreshed(&["ingest", "--refresh"]), 0);
    let ran = desk.run(&["ingest", "--refresh", "--plain"]);
    assert!(
        ran.err.contains("library.wav: its transcript is out of date, but this"),
        "{}",
        ran.err
    );
    assert!(ran.out.starts_with("Added 0 recordings (0:00), transcribed 1 again"), "{}", ran.out);
}

#[test]
fn a_reference_never_reaches_the_models() {
    let desk = desk_with_library();
    desk.write("1968.txt", format!("Nothing here was said on the tape.\n\n{}\n", script(MILL)));
    desk.json(&["texts", "add", "1968.txt"]);
    desk.clip(MILL, "tapes/mill.wav");
    desk.json(&["ingest", "tapes"]);
    desk.write("mill.txt", script(MILL));
    desk.json(&["eval", "references", "add", "mill.txt", "--force"]);
    let ran = desk.run(&["eval", "transcripts", "--json"]);
    assert!(ran.json()["oov"].as_f64() > Some(15.0), "{}", ran.out);
    assert!(ran.err.contains("ingest --refresh"), "{}", ran.err);
    assert_eq!(desk.json(&["ingest", "--refresh"])["refreshed"][0]["file"], "mill.wav");
    assert!(desk.json(&["eval", "transcripts"])["caution"].is_null());
    assert!(desk.json(&["eval", "transcripts", "--against", "previous"])["caution"].is_string());
}

#[test]
fn a_server_rebuilds_the_models_in_the_background_and_a_damaged_one_is_made_again() {
    let desk = desk_with_library();
    let models = || {
        let files = std::fs::read_dir(desk.path("index/models")).unwrap();
        let paths = files.map(|file| file.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|kind| kind == "lm")).collect::<Vec<_>>()
    };
    let has = |name| models().iter().any(|path| path.to_string_lossy().contains(name));
    let server = desk.serve(&[]);
    desk.write("1985.txt", "The library has a computer.");
    assert!(!desk.run(&["texts", "add", "1985.txt"]).err.contains("Training"));
    desk.json(&["texts", "remove", "--decade", "1930s"]);
    wait_until("the server has rebuilt them", || {
        has("/1980s-") && !has("/1930s-") && models().len() == 3
    });
    drop(server);

    std::fs::write(&models()[0], "half a model").unwrap();
    desk.clip(MILL, "mill.wav");
    let ran = desk.run(&["transcribe", "mill.wav"]);
    assert!(ran.err.matches("Training").count() == 1 && ran.out.contains("cotton"), "{}", ran.err);
}

#[test]
fn comparing_models_on_recordings_gives_error_rates_against_the_weight() {
    let desk = desk_with_library();
    worn(&desk, "tapes/mill.wav");
    desk.write("said/mill.txt", script(MILL));
    let arguments = "lm compare texts/1935.txt texts/1965.txt --test said --audio tapes --ref said --plot p.svg";
    let report = desk.json(&arguments.split(' ').collect::<Vec<_>>());
    let curves = report["curves"].as_array().unwrap();
    for measure in ["WER", "TER"] {
        let points = &curves.iter().find(|curve| curve["measure"] == measure).unwrap()["points"];
        assert!(points[5][1].as_f64() < points[0][1].as_f64(), "{measure}: {points}");
        assert!(std::fs::read_to_string(desk.path("p.svg")).unwrap().contains(measure));
    }
}
