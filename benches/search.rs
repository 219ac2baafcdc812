//! Search at scale: `cargo bench --bench search -- HOURS` (1,000 by default).
//!
//! The shared text is cut into half-hour recordings, and repeated if there is too little. An eighth of
//! the words are doubtful and have an alternative, as on damaged sound. Queries are drawn from the
//! text, so common words are asked for as often as they are said. `SEARCH_BENCH` names a folder in
//! which to keep the archive between runs. GNU `time` measures the indexing.
//!
//! Only the first passages are embedded. The rest get those vectors again with a few values turned
//! round, which costs a search the same.

mod common;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hearken::archive::Archive;
use hearken::formats::catalogue::Description;
use hearken::formats::document;
use hearken::nn::ModelSource;
use hearken::search::Index;
use hearken::search::semantic::meaning::{Embedder, Purpose, Vector, WIDTH};
use hearken::text::{is_stop_word, tokens};
use hearken::transcript::{Alternative, Word};
use serde_json::Value;

const HEARKEN: &str = env!("CARGO_BIN_EXE_hearken");
const WORDS_EACH: usize = 4_500;
const EMBEDDED_PASSAGES: usize = 5_000;
const QUERIES: usize = 200;
const KEYWORDS: &str = "possible=false&meaning=false";
const CLIENTS: u32 = 50;
const LOAD_SECONDS: u32 = 8;

fn main() -> Result<()> {
    let hours = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(1_000);
    let scratch = tempfile::tempdir()?;
    let folder: PathBuf =
        std::env::var_os("SEARCH_BENCH").map_or(scratch.path().into(), Into::into);
    let text = shared_text()?;
    let words: Vec<&str> = text.split_whitespace().collect();
    if !Archive::exists(&folder) {
        fill(&folder, &words, hours)?;
        index(&folder)?;
        embed(&folder)?;
    }
    let mut server = Command::new(HEARKEN)
        .args(["serve", "--json", "--listen", "127.0.0.1:0", "--log-level", "warn", "--archive"])
        .arg(&folder)
        .stdout(Stdio::piped())
        .spawn()?;
    let started = BufReader::new(server.stdout.take().context("no output")?).lines().next();
    let timed = started.context("the server did not start").and_then(|line| {
        let started: Value = serde_json::from_str(&line?)?;
        let address = started["address"].as_str().context("no address")?;
        time_queries(address, &words)?;
        under_load(address, &words, &folder)
    });
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
    status
        .lines()
        .filter(|line| line.starts_with("Rss"))
        .for_each(|line| println!("Server {line}"));
    server.kill()?;
    server.wait()?;
    timed
}

fn shared_text() -> Result<String> {
    let mut text = String::new();
    for file in common::texts()? {
        for document in document::read(&file)? {
            text.extend([&document?.text, " "]);
        }
    }
    Ok(text)
}

fn fill(folder: &Path, words: &[&str], hours: usize) -> Result<()> {
    let (archive, mut random) = (Archive::scratch(folder)?, fastrand::Rng::with_seed(1));
    let pieces = words.len() / WORDS_EACH;
    for number in 0..2 * hours {
        // A stride that is prime spreads a small archive over all the text.
        let piece = &words[number * 7_919 % pieces * WORDS_EACH..][..WORDS_EACH];
        let word = |(text, start_ms): (&&str, u32)| {
            let mut word = Word {
                text: (*text).into(),
                start_ms,
                end_ms: start_ms + 350,
                confidence: 1.0,
                ..Word::default()
            };
            if random.u8(..8) == 0 {
                word.confidence = 0.7;
                word.alternatives.push(Alternative {
                    text: words[random.usize(..words.len())].into(),
                    posterior: 0.2,
                });
            }
            word
        };
        let description = Description {
            title: piece[..6].join(" "),
            speaker: format!("Speaker {}", number % 500),
            collection: format!("Collection {}", number % 40),
            date: (1900 + number % 120).to_string(),
            language: "en".into(),
            ..Description::default()
        };
        archive.add_soundless(
            &description,
            piece.iter().zip((0..).step_by(400)).map(word).collect(),
        )?;
    }
    Ok(())
}

fn index(folder: &Path) -> Result<()> {
    let mut command = Command::new("time");
    command.args([
        "-f",
        "Indexing: %e s, %U s of CPU, peak %M KB",
        HEARKEN,
        "search",
        "hearken",
        "--no-meaning",
        "--archive",
    ]);
    ensure!(command.arg(folder).stdout(Stdio::null()).status()?.success(), "indexing failed");
    let (mut database, mut index) = (0, 0);
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        *if entry.depth() > 1 { &mut index } else { &mut database } += entry.metadata()?.len();
    }
    println!("Database {} MB, index {} MB", database / 1_000_000, index / 1_000_000);
    Ok(())
}

fn embed(folder: &Path) -> Result<()> {
    let model: Embedder = ModelSource::from_environment(None)?.load(&mut |_| ())?;
    let (archive, start) = (Archive::open(folder)?, Instant::now());
    let (real, words, took) = (RwLock::new(Vec::new()), AtomicUsize::new(0), OnceLock::new());
    let embed = |texts: &[&[String]]| {
        if real.read().unwrap().len() < EMBEDDED_PASSAGES {
            let vectors = model.embed(Purpose::Passage, texts);
            words.fetch_add(texts.iter().map(|text| text.len()).sum(), Ordering::Relaxed);
            real.write().unwrap().extend_from_slice(&vectors);
            return vectors;
        }
        took.get_or_init(|| start.elapsed());
        let again = |_| {
            let mut vector: Vector = real.read().unwrap()[fastrand::usize(..EMBEDDED_PASSAGES)];
            (0..WIDTH / 8).for_each(|_| vector[fastrand::usize(..WIDTH)] *= -1);
            vector
        };
        texts.iter().map(again).collect()
    };
    Index::open(&archive)?.embed_with(&archive, model.maker(), &embed, &mut |_| ())?;
    let seconds = took.get_or_init(|| start.elapsed()).as_secs_f64();
    println!("Embedding: {:.0} words a second", words.into_inner() as f64 / seconds);
    let bytes = |entry: std::fs::DirEntry| {
        entry.file_name().to_str()?.starts_with("related").then_some(entry.metadata().ok()?.len())
    };
    println!(
        "Vectors: {} MB",
        folder.read_dir()?.flatten().filter_map(bytes).sum::<u64>() / 1_000_000
    );
    Ok(())
}

/// The milliseconds that a search takes.
fn ask(agent: &ureq::Agent, address: &str, query: &str, settings: &str) -> Result<f64> {
    let (query, start) =
        (String::from_iter(form_urlencoded::byte_serialize(query.as_bytes())), Instant::now());
    agent
        .get(format!("{address}/api/search?q={query}&{settings}"))
        .call()?
        .body_mut()
        .read_to_vec()?;
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().new_agent()
}

fn query(words: &[&str], random: &mut fastrand::Rng, number: usize, quoted: bool) -> String {
    let from = random.usize(..words.len() - 50);
    let mut near = tokens(&words[from..from + 50].join(" "));
    near.retain(|token| quoted || !is_stop_word(token));
    near.truncate(1 + number % 3 + usize::from(quoted));
    let quote = if quoted { "\"" } else { "" };
    format!("{quote}{}{quote}", near.join(" "))
}

fn spread(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    [50, 95, 100]
        .map(|percent| format!("{:.1}", times[(times.len() * percent / 100).max(1) - 1]))
        .join(" | ")
}

fn time_queries(address: &str, words: &[&str]) -> Result<()> {
    let agent = client();
    ask(&agent, address, "hearken", "")?;
    println!("| Queries | Median ms | 95% ms | Slowest ms |\n|---|---|---|---|");
    for (name, quoted, settings) in [
        ("One to three keywords, sure hits only", false, KEYWORDS),
        ("The same with possible hits", false, "meaning=false"),
        ("With meaning too, as by default", false, ""),
        ("With related words too", false, "related=true"),
        ("Quoted phrases of two to four words", true, ""),
    ] {
        let mut random = fastrand::Rng::with_seed(2);
        let times = (0..QUERIES).map(|number| {
            ask(&agent, address, &query(words, &mut random, number, quoted), settings)
        });
        println!("| {name} | {} |", spread(times.collect::<Result<_>>()?));
    }
    Ok(())
}

/// Each client keeps to its share of the rate, or goes as fast as it is answered.
fn under_load(address: &str, words: &[&str], folder: &Path) -> Result<()> {
    println!(
        "\n| {CLIENTS} clients | Asked a second | Answered | Errors | Median ms | 95% ms | Slowest ms |\n|---|---|---|---|---|---|---|"
    );
    for (name, settings, rate, ingests) in [
        ("Keywords", KEYWORDS, 200, false),
        ("Keywords, flat out", KEYWORDS, 5_000, false),
        ("With possible hits", "meaning=false", 200, false),
        ("As by default", "", 200, false),
        ("Keywords, during an ingest", KEYWORDS, 50, true),
    ] {
        let mut ingest = ingests.then(|| start_ingest(folder)).transpose()?;
        let (start, gap) = (Instant::now(), Duration::from_secs(CLIENTS.into()) / rate);
        let one_client = |seed: u32| {
            let (agent, mut random) = (client(), fastrand::Rng::with_seed(u64::from(seed + rate)));
            let turns = (0..).take_while(|_| {
                start.elapsed().as_secs() < (LOAD_SECONDS * (1 + u32::from(ingests))).into()
            });
            Vec::from_iter(turns.map(|number: u32| {
                std::thread::sleep(
                    (gap * number + gap * seed / CLIENTS).saturating_sub(start.elapsed()),
                );
                ask(&agent, address, &query(words, &mut random, number as usize, false), settings)
            }))
        };
        let answers: Vec<Result<f64>> = std::thread::scope(|scope| {
            let clients =
                Vec::from_iter((0..CLIENTS).map(|seed| scope.spawn(move || one_client(seed))));
            clients
                .into_iter()
                .flat_map(|client| client.join().expect("asking does not panic"))
                .collect()
        });
        let (seconds, asked, times) = (
            start.elapsed().as_secs_f64(),
            answers.len(),
            Vec::from_iter(answers.into_iter().flatten()),
        );
        if let Some(ingest) = &mut ingest {
            ensure!(ingest.try_wait()?.is_none(), "the ingest ended before the searches did");
            ensure!(ingest.wait()?.success(), "the ingest failed");
        }
        println!(
            "| {name} | {rate} | {:.0} | {} | {} |",
            times.len() as f64 / seconds,
            asked - times.len(),
            spread(times)
        );
    }
    Ok(())
}

/// Each recording loses a random moment at its start, so that a kept archive has not met it.
fn start_ingest(folder: &Path) -> Result<Child> {
    let tapes = folder.with_extension("tapes");
    std::fs::create_dir_all(&tapes)?;
    for (number, file) in common::recordings("historical")?.into_iter().enumerate() {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-y", "-i"]).arg(file).args(["-ss", &format!("{:.4}", fastrand::f32())]);
        common::result_of(ffmpeg.arg(tapes.join(format!("{number}.flac"))))?;
    }
    let mut ingest = Command::new(HEARKEN);
    ingest.args(["ingest", "--publish", "--no-meaning", "--archive"]).args([folder, &tapes]);
    Ok(ingest.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?)
}
