//! How fast one server hands out jobs: 100 workers, each with its own connection to a `nats-server`
//! on loopback, and a stand-in for the recogniser that only waits.

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hearken::audio::Survey;
use hearken::pipeline::remote::{Broker, Connection, Dispatcher, Limits, Worker};
use hearken::pipeline::{JobSpec, Recognised};
use hearken::transcript::{Origin, Transcript, Word};

const WORKERS: usize = 100;
/// Those of a half-hour recording.
const WORDS: u32 = 4_500;

fn main() -> Result<()> {
    let (folder, port) =
        (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?.port());
    let mut nats = Command::new("nats-server");
    nats.args(["--jetstream", "--addr", "127.0.0.1", "--port", &port.to_string(), "--store_dir"])
        .arg(folder.path());
    let mut nats = nats.stderr(Stdio::null()).spawn()?;
    std::thread::sleep(Duration::from_secs(1));
    let measured = measure(
        &Connection { servers: format!("127.0.0.1:{port}"), ..Connection::default() },
        folder.path(),
    );
    nats.kill()?;
    nats.wait()?;
    measured
}

fn measure(connection: &Connection, folder: &std::path::Path) -> Result<()> {
    let limits =
        Limits { recordings: 3 * WORKERS, megabytes: 20_000, claim: Duration::from_secs(60) };
    let dispatcher = Dispatcher::new(Broker::connect(connection)?, folder, limits)?;
    let (heard, wait_ms) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    for _ in 0..WORKERS {
        let (heard, wait_ms) = (heard.clone(), wait_ms.clone());
        let stand_in = move |_: &JobSpec, _: &std::path::Path| {
            heard.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(wait_ms.load(Ordering::Relaxed) as u64));
            let word = |at: u32| Word {
                text: "harbour".into(),
                start_ms: 400 * at,
                end_ms: 400 * at + 300,
                ..Word::default()
            };
            let transcript = Transcript {
                origin: Origin::plain("stand-in"),
                duration_ms: 400 * WORDS,
                words: (0..WORDS).map(word).collect(),
            };
            Ok(Recognised {
                transcript,
                damage: None,
                notes: Vec::new(),
                findings: Survey::new(Vec::new(), 0).findings(&[]),
            })
        };
        let worker = Worker::new(Broker::connect(connection)?, Box::new(stand_in))?;
        std::thread::spawn(move || worker.work());
    }
    println!(
        "| Jobs | MB each | The stand-in waits | Jobs a second | MB a second | Workers busy | Heard twice |\n|---|---|---|---|---|---|---|"
    );
    for (jobs, megabytes, wait) in [(1_000, 0.1, 0), (200, 14.4, 0), (500, 1.0, 4_000)] {
        let audio = folder.join("audio");
        std::fs::write(
            &audio,
            Vec::from_iter((0..(megabytes * 1e6) as usize).map(|_| fastrand::u8(..))),
        )?;
        wait_ms.store(wait, Ordering::Relaxed);
        let (next, start) = (AtomicUsize::new(0), Instant::now());
        let send = || {
            for job in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&job| job < jobs)
            {
                let words = dispatcher.transcribe(
                    &JobSpec::default(),
                    &audio,
                    &job.to_string(),
                    |result| result.map(|one| one.transcript.words.len()),
                )??;
                ensure!(words == WORDS as usize, "a transcript came back short");
            }
            Ok(())
        };
        dispatcher.during(|| {
            std::thread::scope(|scope| {
                let senders = Vec::from_iter((0..limits.recordings).map(|_| scope.spawn(send)));
                senders
                    .into_iter()
                    .try_for_each(|sender| sender.join().expect("sending does not panic"))
            })
        })?;
        let (rate, twice) =
            (jobs as f64 / start.elapsed().as_secs_f64(), heard.swap(0, Ordering::Relaxed) - jobs);
        let busy = rate * wait as f64 / 10.0 / WORKERS as f64;
        println!(
            "| {jobs} | {megabytes} | {} s | {rate:.0} | {:.0} | {busy:.0}% | {twice} |",
            wait / 1000,
            rate * megabytes
        );
    }
    Ok(())
}
