//! The figures of docs/method/copies.md, from real recordings that are not part of the project.

use std::time::Instant;

use hearken::audio::ms_of;
use rusqlite::Connection;

use super::*;

fn recordings(sets: &[&str]) -> Vec<PathBuf> {
    let files = |set: &&str| std::fs::read_dir(project("../shared/data/audio").join(set)).unwrap();
    let mut files: Vec<_> = sets.iter().flat_map(files).map(|file| file.unwrap().path()).collect();
    files.retain(|file| {
        !["csv", "pdf", "rttm"].iter().any(|kind| file.extension().unwrap() == *kind)
    });
    files.sort();
    files
}

/// With the model's words if `HEARKEN_MEASURE_WORDS` is set, and then with no sound. Gives its length.
fn add(desk: &Desk, name: &str, file: PathBuf) -> u32 {
    let duration_ms = ms_of(samples_of(&file).len());
    if std::env::var_os("HEARKEN_MEASURE_WORDS").is_none() {
        take_in(desk, name, (file, duration_ms), Vec::new());
        return duration_ms;
    }
    let heard =
        desk.run(&["transcribe", "--plain", "--format", "json", file.to_str().unwrap()]).json();
    let segments = heard["segments"].as_array().unwrap().iter();
    let word = |word: &serde_json::Value| {
        let [start_ms, end_ms] =
            ["start", "end"].map(|at| (word[at].as_f64().unwrap() * 1e3) as u32);
        Word { text: word["word"].as_str().unwrap().into(), start_ms, end_ms, ..Word::default() }
    };
    let words = segments.flat_map(|segment| segment["words"].as_array().unwrap()).map(word);
    desk.ffmpeg(&[], "-f lavfi -i anullsrc=r=8000:cl=mono -t 0.2 silence.wav");
    take_in(desk, name, (desk.path("silence.wav"), duration_ms), words.collect());
    duration_ms
}

fn number(desk: &Desk, sql: &str) -> i64 {
    let database = Connection::open(desk.path("index/archive.sqlite")).unwrap();
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
#[ignore = "needs ../shared/data"]
fn recall_and_the_placing_of_seals() {
    let (clean, worn) = (recordings(&["historical"]), recordings(&["worn"]));
    let fast = "aresample=16000,asetrate=16320";
    // Each with its source, its filter, its speed, and the length of an excerpt from the middle.
    let kinds = [
        ("worn", &worn, "anull", 1.0, None),
        ("worn, 2% fast", &worn, fast, 1.02, None),
        ("24 kbit/s MP3", &clean, "anull", 1.0, None),
        ("2% fast", &clean, fast, 1.02, None),
        ("5% slow", &clean, "aresample=16000,asetrate=15200", 0.95, None),
        ("8 s", &clean, "anull", 1.0, Some(8_000)),
        ("3 s", &clean, "anull", 1.0, Some(3_000)),
        ("worn, 8 s", &worn, "anull", 1.0, Some(8_000)),
    ];
    let by_words = std::env::var_os("HEARKEN_MEASURE_WORDS").is_some();
    let kinds = if by_words { &kinds[1..2] } else { &kinds[..] };
    let mut results = vec![(0, 0, 0); kinds.len()];
    for (at, original) in clean.iter().enumerate() {
        let desk = Desk::without_model();
        let middle = add(&desk, "original", original.clone()) / 2;
        let sealed = middle - 1_000..middle + 1_000;
        archive(&desk).seal(&named(&desk, "original"), sealed.clone(), None, "").unwrap();
        for ((name, files, filter, speed, length), (held, covered, worst)) in
            kinds.iter().zip(&mut results)
        {
            let start = length.map_or(0, |length: u32| middle.saturating_sub(length / 2));
            let cut =
                length.map_or(String::new(), |length| format!("-ss {start}ms -t {length}ms "));
            let rate = if name.contains("MP3") { 24 } else { 64 };
            desk.ffmpeg(
                &files[at..=at],
                &format!("{cut}-af {filter} -ar 16000 -ac 1 -b:a {rate}k copy.mp3"),
            );
            add(&desk, &name.replace('/', " "), desk.path("copy.mp3"));
            let copy = named(&desk, &name.replace('/', " "));
            let [from, to] =
                [sealed.start, sealed.end].map(|ms| (f64::from(ms - start) / speed) as u32);
            *held += u32::from(copy.access != Access::Public);
            let covering = |seal: &&hearken::archive::Seal| {
                seal.span_ms.start <= from && to <= seal.span_ms.end
            };
            match copy.seals.iter().find(covering).map(|seal| &seal.span_ms) {
                Some(span) => {
                    *covered += 1;
                    *worst = (*worst)
                        .max((from - span.start).abs_diff(300).max((span.end - to).abs_diff(300)));
                }
                None => println!(
                    "{name} of {}: {}, {:?}",
                    original.display(),
                    copy.access.name(),
                    copy.seals
                ),
            }
        }
    }
    for ((name, ..), (held, covered, worst)) in kinds.iter().zip(&results) {
        println!("| {name} | {held} of {} | {covered} | {worst} ms |", clean.len());
    }
    assert!(results.iter().all(|(held, ..)| 2 * *held as usize > clean.len()));
}

#[test]
#[ignore = "needs ../shared/data"]
fn false_matches_size_and_cost() {
    let desk = Desk::without_model();
    let files =
        recordings(&["historical", "lecture", "unreferenced", "nonspeech", "spanish", "speakers"]);
    let added =
        |file: &PathBuf| add(&desk, file.file_name().unwrap().to_str().unwrap(), file.clone());
    let hours = f64::from(files.iter().map(added).sum::<u32>()) / 3.6e6;
    let overlaps = number(&desk, "SELECT count(*) / 2 FROM overlaps");
    println!("{} recordings, {hours:.2} hours, {overlaps} overlaps", files.len());

    let long = recordings(&["historical", "lecture", "unreferenced"])
        .into_iter()
        .map(|file| (file, 0.0..1e4));
    splice(&desk, &long.collect::<Vec<_>>(), "long.wav");
    for planted in [0_i64, 10_000_000] {
        let other = Desk::without_model();
        let archive = archive(&other);
        let database = Connection::open(other.path("index/archive.sqlite")).unwrap();
        let plant = "WITH RECURSIVE n(i) AS (SELECT 1 WHERE ?1 > 0 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
            INSERT INTO fingerprint_hashes SELECT i * (19000000000 / ?1), 2 + i % 1400, i % 3600000 FROM n";
        database.execute(plant, [planted]).unwrap();
        let hash = sha256(&b"long"[..]).unwrap();
        let intake =
            archive.register(&forged(&other, "long", hash.clone()), &Entry::default()).unwrap();
        intake.media().complete(&desk.path("long.wav")).unwrap();
        let size = || {
            number(&other, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        };
        let (before, start) = (size(), Instant::now());
        archive.take_fingerprint(&hash).unwrap();
        let (seconds, bytes) = (start.elapsed().as_secs_f64(), (size() - before) as f64);
        let hours = f64::from(ms_of(samples_of(&desk.path("long.wav")).len())) / 3.6e6;
        let rows = (number(&other, "SELECT count(*) FROM fingerprint_hashes") - planted) as f64;
        let [seconds, bytes, rows] = [seconds, bytes, rows].map(|amount| amount / hours);
        println!(
            "beside {planted} rows, each of {hours:.2} hours: {seconds:.1} s, {bytes:.0} bytes, {rows:.0} rows"
        );
    }
    assert_eq!(overlaps, 0);
}
