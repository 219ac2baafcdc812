//! Workers, through a real NATS server on loopback.

mod nodes;
mod secured;
mod turns;

use std::fs::{self, File};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use hearken::archive::{Archive, Viewer};
use hearken::transcript::{Origin, Word};
use serde_json::Value;

use crate::support::*;

pub struct Nats {
    port: u16,
    monitor: u16,
    _process: Running,
}

impl Nats {
    pub fn start(desk: &Desk, port: u16, more: &[&str]) -> Self {
        let (mut command, monitor) = (Command::new("nats-server"), free_port());
        command.current_dir(desk.path("")).args([
            "--jetstream",
            "--store_dir",
            "nats",
            "--addr",
            "127.0.0.1",
        ]);
        command.args(["--port", &port.to_string(), "--http_port", &monitor.to_string()]).args(more);
        let process = Running(command.stderr(Stdio::null()).spawn().unwrap());
        wait_until("NATS listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { port, monitor, _process: process }
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// The bytes in the streams whose names end so.
    fn held(&self, ending: &str) -> u64 {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let mut answer = agent
            .get(format!("http://127.0.0.1:{}/jsz?streams=true", self.monitor))
            .call()
            .unwrap();
        let answer: Value =
            serde_json::from_slice(&answer.body_mut().read_to_vec().unwrap()).unwrap();
        let streams =
            answer["account_details"][0]["stream_detail"].as_array().into_iter().flatten();
        streams
            .filter(|one| one["name"].as_str().unwrap().ends_with(ending))
            .map(|one| one["state"]["bytes"].as_u64().unwrap())
            .sum()
    }
}

/// It runs in a folder of its own, and has no archive.
struct Worker {
    process: Running,
    desk: Desk,
}

impl Worker {
    fn start(arguments: &[&str]) -> Self {
        let desk = Desk::without_model();
        let mut command =
            desk.command(&[&["worker", "--jobs", "1", "--log-format", "json"], arguments].concat());
        command.env("TMPDIR", desk.path("tapes")).stderr(File::create(desk.path("log")).unwrap());
        Self { process: Running(command.spawn().unwrap()), desk }
    }

    fn logged(&self, message: &str) -> usize {
        fs::read_to_string(self.desk.path("log"))
            .unwrap()
            .matches(&format!("\"message\":\"{message}\""))
            .count()
    }

    fn signal(&self, signal: &str) {
        self.process.signal(signal);
    }
}

fn transcripts(desk: &Desk, archive: &str) -> Vec<(String, Origin, Vec<Word>, usize)> {
    let archive = Archive::open(&desk.path(archive)).unwrap();
    let db = rusqlite::Connection::open(Archive::database_in(archive.folder())).unwrap();
    let read = |one: hearken::archive::Recording| {
        let versions = db.query_row(
            "SELECT count(*) FROM transcripts WHERE recording = ?",
            [one.key()],
            |row| row.get::<_, u32>(0),
        );
        (
            one.file_name.clone(),
            archive.origin(&one).unwrap(),
            archive.words(&one).unwrap(),
            versions.unwrap() as usize,
        )
    };
    archive.recordings(Viewer::Staff, 0..99).unwrap().into_iter().map(read).collect()
}

#[test]
fn killing_workers_the_broker_and_the_server_changes_no_transcript() {
    let desk = Desk::new();
    let names = [DROUGHT, SATELLITE, MILL, LIBRARY];
    for (number, name) in names.iter().cycle().take(6).enumerate() {
        desk.ffmpeg(&[sample(name)], &format!("-ss {number} -ar 16000 tapes/{number}.wav"));
    }
    desk.write("tapes/catalogue.csv", "file,date,title\n0,1936,Drought\n2,1968,The mill\n");
    desk.write("tapes/1.pptx", crate::learning::pptx(&["Satellites|Orbit"]));
    desk.write(
        "1936-news.txt",
        "The wheat failed in the drought, and the farmers asked for relief. ".repeat(3),
    );
    for archive in ["index", "local"] {
        desk.json(&["texts", "add", "1936-news.txt", "--archive", archive]);
        desk.json(&["names", "add", "Nguyen", "--sounds", "win", "--archive", archive]);
    }
    desk.json(&["ingest", "tapes", "--archive", "local"]);

    let nats = Nats::start(&desk, free_port(), &[]);
    let (url, port) = (nats.url(), nats.port);
    let serve =
        || desk.serve(&["tapes", "--queue", &url, "--queue-claim", "3", "--queue-megabytes", "2"]);
    let done = || transcripts(&desk, "index").len();
    let server = serve();
    wait_until("audio is queued", || nats.held("-jobs") > 500_000);
    let lost = Worker::start(&["--queue", &url]);
    wait_until("a job starts", || lost.logged("started") > 0);
    drop(lost);
    assert!(nats.held("-jobs") < 2_100_000, "the queue is bounded");

    // One that stalls past its claim, and wakes to finish a job that another has done.
    let stalled = Worker::start(&["--queue", &url]);
    wait_until("a job starts", || stalled.logged("started") > 0);
    stalled.signal("STOP");
    let steady = Worker::start(&["--queue", &url]);
    wait_until("some are done", || done() >= 2);
    drop(server);
    let _server = serve();
    wait_until("more are done", || done() >= 3);
    drop(nats);
    let nats = Nats::start(&desk, port, &[]);
    wait_until("all are done", || done() == 6);
    stalled.signal("CONT");
    wait_until("the stalled job ends", || stalled.logged("finished") > 0);
    assert_eq!(transcripts(&desk, "index"), transcripts(&desk, "local"));
    wait_until("the audio is deleted", || nats.held("-jobs") + nats.held("hearken-1") == 0);

    let Worker { mut process, desk: own } = steady;
    process.signal("TERM");
    assert!(process.0.wait().unwrap().success());
    assert_eq!(own.path("tapes").read_dir().unwrap().count(), 0);
}

#[test]
fn a_long_job_keeps_its_claim_and_a_file_that_keeps_failing_is_set_aside() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, free_port(), &[]);
    let url = nats.url();
    desk.ffmpeg(&[sample(MILL)], "-af aloop=9:1e9 tapes/long.flac");
    desk.clip(DROUGHT, "tapes/bad.wav");
    let workers = [(); 2].map(|()| Worker::start(&["--queue", &url, "--whisper", "tapes"]));
    let ingest = |file: &str, more: &[&str]| {
        desk.run(&[&["ingest", file, "--queue", &url, "--queue-claim", "3"], more].concat())
    };
    assert_eq!(ingest("tapes/long.flac", &[]).code, 0);
    assert_eq!(workers.iter().map(|worker| worker.logged("started")).sum::<usize>(), 1);

    // These workers' folder for Whisper has no model.
    let ran = ingest("tapes/bad.wav", &["--recogniser", "whisper"]);
    assert!(
        ran.code == 1 && ran.err.contains("set aside after 3 tries") && ran.err.contains("tapes"),
        "{}",
        ran.err
    );
    assert!(desk.json(&["status"])["set_aside"][0]["reason"].as_str().unwrap().contains("3 tries"));
    assert_eq!(ingest("tapes/bad.wav", &[]).code, 0);
    assert_eq!(desk.json(&["status"])["set_aside"], serde_json::json!([]));
}

#[test]
fn an_ingest_says_when_it_waits_for_a_worker() {
    let desk = Desk::new();
    let nats = Nats::start(&desk, free_port(), &[]);
    desk.clip(MILL, "tapes/a.wav");
    let mut ingest = desk.command(&["ingest", "tapes", "--queue", &nats.url()]);
    let _ingest = Running(ingest.stderr(File::create(desk.path("said")).unwrap()).spawn().unwrap());
    wait_until("it says so", || {
        let said = fs::read_to_string(desk.path("said")).unwrap();
        said.lines().any(|line| line.starts_with("waiting for a worker; start one"))
    });
}

#[test]
fn transcripts_made_elsewhere_as_json_come_in_without_a_model() {
    let desk = Desk::new();
    fs::copy(sample(MILL), desk.path("tapes/mill.mp3")).unwrap();
    desk.json(&["transcribe", "tapes/mill.mp3", "--format", "json", "--out", "tapes"]);
    let ran = Ran::of(
        desk.command(&["ingest", "tapes", "--model", "nowhere"]).env("HF_HUB_OFFLINE", "1"),
    );
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(desk.json(&["search", "mill"])["total"].as_u64() > Some(0));
    desk.json(&["transcribe", "tapes/mill.mp3", "--plain", "--format", "json", "--out", "later"]);
    assert_eq!(desk.json(&["import", "later"])["imported"].as_array().unwrap().len(), 1);
}
