//! Real recordings and other people's files, read from `../shared/data`.

use std::path::PathBuf;

use hearken::date::{DateError, DateRange};

use crate::browser::{Browser, heard_at};
use crate::support::*;

pub fn data(path: &str) -> PathBuf {
    project("../shared/data")
        .join(path)
        .canonicalize()
        .expect("the shared data lies beside the project")
}

/// Errors for each hundred words. Only case and punctuation are ignored, not how numbers are written.
fn error_rate(set: &str, files: usize) -> f64 {
    let desk = Desk::new();
    desk.json(&["transcribe", "--plain", "--out", "out", data(set).to_str().unwrap()]);
    let outputs: Vec<_> =
        std::fs::read_dir(desk.path("out")).unwrap().map(Result::unwrap).collect();
    assert_eq!(outputs.len(), files);
    let (mut errors, mut words) = (0, 0);
    for output in outputs {
        let reference =
            std::fs::read_to_string(data("audio/references").join(output.file_name())).unwrap();
        errors += word_errors(&reference, &std::fs::read_to_string(output.path()).unwrap());
        words += hearken::text::tokens(&reference).len();
    }
    100.0 * errors as f64 / words as f64
}

#[test]
#[ignore = "reads ../shared"]
fn real_recordings_are_transcribed_well() {
    let rates = [("audio/historical", 13), ("audio/worn", 13), ("audio/spanish", 10)]
        .map(|(set, files)| error_rate(set, files));
    println!("{rates:?}");
    assert!(rates[0] < 8.5 && rates[1] < 17.0 && rates[2] < 4.0);
}

#[test]
#[ignore = "reads ../shared"]
fn language_models_get_back_terms_of_worn_recordings() {
    let desk = Desk::new();
    desk.json(&["texts", "add", data("text").to_str().unwrap()]);
    let (worn, references) = (data("audio/worn"), data("audio/references"));
    desk.json(&["transcribe", "--plain", "--out", "plain", worn.to_str().unwrap()]);
    desk.json(&["transcribe", "--out", "focused", worn.to_str().unwrap()]);
    let arguments = "eval transcripts --only-matched --hyp plain --hyp focused --ref".split(' ');
    let report = desk.json(&arguments.chain(references.to_str()).collect::<Vec<_>>());
    let ratio =
        |rate: &str| report["second"][rate].as_f64().unwrap() / report[rate].as_f64().unwrap();
    assert!(ratio("ter") < 0.92 && ratio("wer") <= 1.0, "{} {}", ratio("ter"), ratio("wer"));
}

#[test]
#[ignore = "reads ../shared"]
fn a_search_for_infamy_plays_roosevelt_at_that_word() {
    let desk = Desk::new();
    assert_eq!(
        desk.json(&["ingest", data("audio/historical").to_str().unwrap()])["added"]
            .as_array()
            .unwrap()
            .len(),
        13
    );
    assert_eq!(desk.json(&["search", "infamy"])["hits"][0]["speaker"], "Franklin D. Roosevelt");
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.sign_in);
    browser.search("infamy");
    let from = browser.played_from(|| browser.click(".hit mark"));
    let heard = heard_at(&desk, &data("audio/historical/1941-fdr-infamy.mp3"), from, 2.5);
    assert!(heard.to_lowercase().contains("infamy"), "at {from}: {heard}");
}

#[test]
#[ignore = "reads ../shared"]
fn music_and_noise_give_no_words_alone_or_repeated() {
    let desk = Desk::new();
    for file in std::fs::read_dir(data("audio/nonspeech")).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), desk.path("tapes").join(file.file_name())).unwrap();
    }
    let brahms = data("audio/nonspeech/music-brahms-strings.ogg");
    desk.ffmpeg(&[brahms], "-af aloop=loop=2:size=1e7 tapes/encore.wav");
    assert_eq!(desk.transcribe_tapes(), [const { [] }; 13]);
    assert_eq!(desk.run(&["transcribe", "--plain", "tapes/encore.wav"]).out.trim(), "");
}

#[test]
#[ignore = "reads ../shared"]
fn speech_is_kept_beside_music_and_over_it() {
    let desk = Desk::new();
    let inputs = [sample(DROUGHT), data("audio/nonspeech/music-brahms-strings.ogg")];
    let mono = "-filter_complex [0]aformat=r=16000:cl=mono[a];[1]aformat=r=16000:cl=mono[b]";
    desk.ffmpeg(&inputs, &format!("{mono};[b][a]concat=v=0:a=1 tapes/after.wav"));
    desk.ffmpeg(&inputs, &format!("{mono};[a][b]amix=duration=first tapes/over.wav"));
    let heard = desk.transcribe_tapes();
    assert!(heard[0][0].1 > 45.0, "{:?}", heard[0]);
    for words in heard.iter().map(|words| text_of(words)) {
        assert!(word_errors(script(DROUGHT), &words) <= 8, "{words}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn spanish_with_english_loan_words_stays_spanish() {
    let heard = Desk::new()
        .run(&["transcribe", data("audio/spanish/fleurs-es-001.ogg").to_str().unwrap()])
        .out;
    assert!(
        heard.contains("los blogs puede") && heard.contains("contenidos de Internet"),
        "{heard}"
    );
}

fn read_date(text: &str) -> Result<Option<DateRange>, DateError> {
    DateRange::parse_on(text, jiff::civil::date(2026, 1, 1))
}

fn rows(path: &str) -> impl Iterator<Item = std::collections::HashMap<String, String>> {
    csv::ReaderBuilder::new()
        .flexible(true)
        .from_path(data(path))
        .unwrap()
        .into_deserialize()
        .map(Result::unwrap)
}

#[test]
#[ignore = "reads ../shared"]
fn edtf_dates_are_read_unless_no_recording_could_have_them() {
    let examples: Vec<String> =
        rows("formats/dates/edtf_formats.csv").map(|row| row["Example"].clone()).collect();
    let refused: Vec<&str> = examples
        .iter()
        .map(String::as_str)
        .filter(|text| !matches!(read_date(text), Ok(Some(_))))
        .collect();
    assert_eq!(
        refused,
        ["Y170002", "Y-170002", "Y-17E7", "Y171010000S3", "Y3388E2S3", "XXXX-12-XX"]
    );
}

/// Compared by month: Emendate gives some texts several readings, and has its own idea of seasons and of "early".
#[test]
#[ignore = "reads ../shared"]
fn archival_dates_overlap_emendates_reading_or_are_refused_for_a_reason() {
    let mut readings = std::collections::BTreeMap::<String, Vec<(String, String)>>::new();
    for row in rows("formats/dates/emendate_examples.csv")
        .filter(|row| row["date_start_full"].starts_with(['1', '2']))
    {
        readings
            .entry(row["test_string"].clone())
            .or_default()
            .push((row["date_start_full"].clone(), row["date_end_full"].clone()));
    }
    // The list has 2020 for this one.
    readings.remove("2000 June 3-15");
    let mut refused = Vec::new();
    for (text, readings) in &readings {
        match read_date(text) {
            Ok(Some(range)) => {
                let (first, last) = (
                    range.earliest.map(|day| day.to_string()).unwrap_or_default(),
                    range.latest.to_string(),
                );
                assert!(
                    readings.iter().any(|(start, end)| start[..7] <= last[..7]
                        && first <= format!("{}-31", &end[..7])),
                    "{text}: {range:?}"
                );
            }
            Ok(None) => panic!("{text} is a date"),
            Err(DateError::Ambiguous(_)) => {}
            Err(_) => refused.push(text),
        }
    }
    // Two imprints in Roman numerals, the year 170002, and "Spring 20".
    assert!(readings.len() > 200 && refused.len() == 4, "{refused:#?}");
}
