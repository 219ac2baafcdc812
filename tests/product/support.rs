use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use hearken::archive::{Archive, Entry, Original};
use hearken::asr::parakeet::Parakeet;
use hearken::audio::{Decoder, SAMPLE_RATE};
use hearken::date::DateRange;
use hearken::files::{Stamp, sha256};
use hearken::formats::catalogue::Description;
use hearken::lm::NeuralLm;
use hearken::nn::ModelSource;
use hearken::transcript::{Transcript, Word};
use serde_json::Value;
use tempfile::TempDir;

pub const DROUGHT: &str = "1936-drought-report.mp3";
pub const SATELLITE: &str = "1957-satellite-talk.mp3";
pub const MILL: &str = "1968-mill-interview.mp3";
pub const LIBRARY: &str = "1984-library-opening.mp3";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> PathBuf {
    project("samples").join(name)
}

/// The text from which a sample was synthesised.
pub fn script(name: &str) -> &'static str {
    include_str!("../data/sample-texts.tsv")
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .unwrap()
        .trim()
}

pub fn model_source() -> ModelSource {
    ModelSource::from_environment(std::env::var_os("HEARKEN_MODEL").map(PathBuf::from)).unwrap()
}

pub fn meaning_source() -> ModelSource {
    ModelSource::from_environment(std::env::var_os("HEARKEN_MEANING_MODEL").map(PathBuf::from))
        .unwrap()
}

pub fn neural_lm() -> &'static NeuralLm {
    static MODEL: LazyLock<NeuralLm> = LazyLock::new(|| {
        let folder = std::env::var_os("HEARKEN_LANGUAGE_MODEL").map(PathBuf::from);
        ModelSource::from_environment(folder).unwrap().load(&mut |_| ()).unwrap()
    });
    &MODEL
}

pub fn model() -> Arc<Parakeet> {
    static MODEL: LazyLock<Arc<Parakeet>> =
        LazyLock::new(|| Arc::new(model_source().load(&mut |_| ()).unwrap()));
    MODEL.clone()
}

pub fn samples_of(path: &Path) -> Vec<f32> {
    let mut decoder = Decoder::open(path, SAMPLE_RATE).unwrap();
    let mut channels = vec![Vec::new(); decoder.channels()];
    while decoder.read(SAMPLE_RATE, &mut channels).unwrap() > 0 {}
    channels.swap_remove(0)
}

/// espeak-ng says `text` into a file of the desk.
pub fn say(desk: &Desk, voice: &str, text: &str, file: &str) {
    let mut command = Command::new("espeak-ng");
    let ran =
        Ran::of(command.args(["-v", voice, "-s", "145", "-w"]).arg(desk.path(file)).arg(text));
    assert_eq!(ran.code, 0, "{}", ran.err);
}

/// The fewest insertions, deletions and substitutions of tokens between two texts.
pub fn word_errors(reference: &str, heard: &str) -> usize {
    let heard = hearken::text::tokens(heard);
    let mut costs: Vec<usize> = (0..=heard.len()).collect();
    for said in hearken::text::tokens(reference) {
        let before = costs.clone();
        costs[0] += 1;
        for (i, word) in heard.iter().enumerate() {
            costs[i + 1] =
                (before[i] + usize::from(*word != said)).min(before[i + 1] + 1).min(costs[i] + 1);
        }
    }
    costs[heard.len()]
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("not JSON: {}{}", self.out, self.err))
    }
}

/// A scratch folder to run commands in. Its archive is the default, `index`.
pub struct Desk {
    folder: TempDir,
    has_meaning: bool,
}

impl Desk {
    pub fn new() -> Self {
        // Downloads the models on a new machine, so that no command under test has to.
        model();
        neural_lm();
        Self::without_model()
    }

    pub fn without_model() -> Self {
        let desk = Self { folder: tempfile::tempdir().unwrap(), has_meaning: false };
        std::fs::create_dir(desk.path("tapes")).unwrap();
        desk
    }

    /// Elsewhere it is off: a server embeds in the background, so counts of hits would depend on timing.
    pub fn with_meaning(self) -> Self {
        Self { has_meaning: true, ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Runs ffmpeg on `inputs` with `rest`, which is split at spaces and ends with the output's name.
    pub fn ffmpeg(&self, inputs: &[PathBuf], rest: &str) {
        let mut command = Command::new("ffmpeg");
        command.current_dir(self.path("")).args(["-v", "error", "-y"]);
        for input in inputs {
            command.arg("-i").arg(input);
        }
        let ran = Ran::of(command.args(rest.split(' ')));
        assert_eq!(ran.code, 0, "ffmpeg {rest}: {}", ran.err);
    }

    /// The first seconds of a sample, which are quicker to transcribe.
    pub fn clip(&self, name: &str, target: &str) {
        self.ffmpeg(&[sample(name)], &format!("-t 5 {target}"));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hearken"));
        command.current_dir(self.path("")).args(arguments);
        command.env("HEARKEN_NO_MEANING", (!self.has_meaning).to_string());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn refuses(&self, command: &[&str], cause: &str) {
        let ran = self.run(command);
        assert!(ran.code == 1 && ran.err.contains(cause), "{command:?}: {}", ran.err);
    }

    /// The JSON result of a command that must succeed.
    pub fn json(&self, arguments: &[&str]) -> Value {
        let ran = Ran::of(self.command(arguments).arg("--json"));
        assert_eq!(ran.code, 0, "{arguments:?}: {}", ran.err);
        ran.json()
    }

    /// One field of every recording, by file name.
    pub fn listed(&self, field: &str) -> Vec<(String, String)> {
        let status = self.json(&["status"]);
        let pair =
            |r: &Value| (r["file"].as_str().unwrap().into(), r[field].as_str().unwrap().into());
        let mut pairs: Vec<_> = status["recordings"].as_array().unwrap().iter().map(pair).collect();
        pairs.sort();
        pairs
    }

    /// The timed words of each file in `tapes`, in order of name.
    pub fn transcribe_tapes(&self) -> Vec<Vec<(String, f64)>> {
        let ran = self.run(&["transcribe", "--format", "json", "tapes"]);
        assert_eq!(ran.code, 0, "{}", ran.err);
        let words = |line: &str| {
            let transcript: Value = serde_json::from_str(line).unwrap();
            let segments = transcript["segments"].as_array().unwrap().iter();
            let words = segments.flat_map(|segment| segment["words"].as_array().unwrap());
            words
                .map(|word| {
                    (word["word"].as_str().unwrap().into(), word["start"].as_f64().unwrap())
                })
                .collect()
        };
        ran.out.lines().map(words).collect()
    }

    /// Stores a recording with a given transcript, a word every half second, and returns its ID.
    pub fn plant(&self, title: &str, text: &str, publish: bool) -> String {
        let about = Description { title: title.into(), ..Description::default() };
        self.plant_words(&about, None, timed(text), publish)
    }

    pub fn plant_words(
        &self,
        about: &Description,
        dates: Option<DateRange>,
        words: Vec<Word>,
        publish: bool,
    ) -> String {
        let archive = Archive::open_or_create(&self.path("index")).unwrap();
        let hash = sha256(about.title.as_bytes()).unwrap();
        let stamp = Stamp { size: 1, modified_ns: 1 };
        let original =
            Original { path: self.path(&hash), stamp, sha256: hash.clone(), sound_hash: hash };
        let intake = archive.register(&original, &Entry { publish, ..Entry::default() }).unwrap();
        intake.describe(about, dates).unwrap();
        intake
            .finish(
                &Transcript {
                    origin: hearken::transcript::Origin::plain("test"),
                    duration_ms: 500 * words.len() as u32,
                    words,
                },
                None,
            )
            .unwrap();
        intake.finished().unwrap().unwrap().id
    }

    pub fn serve(&self, paths: &[&str]) -> Server {
        let mut command = self.command(&["serve", "--json", "--listen", "127.0.0.1:0"]);
        let log = std::fs::File::options()
            .create(true)
            .append(true)
            .open(self.path("serve.log"))
            .unwrap();
        let mut child = command.args(paths).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let started: Value = serde_json::from_str(&line).unwrap();
        let text = |name: &str| started[name].as_str().unwrap().to_owned();
        Server {
            address: text("address"),
            sign_in: text("sign_in"),
            archive: self.path("index"),
            process: Running(child),
        }
    }
}

pub fn timed(text: &str) -> Vec<Word> {
    let word = |(text, start_ms): (&str, u32)| Word {
        text: text.into(),
        start_ms,
        end_ms: start_ms + 400,
        confidence: 1.0,
        ..Word::default()
    };
    text.split(' ').zip((0..).step_by(500)).map(word).collect()
}

pub fn text_of(words: &[(String, f64)]) -> String {
    words.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" ")
}

/// A process that is killed when the test is done with it.
pub struct Running(pub Child);

impl Running {
    pub fn signal(&self, signal: &str) {
        let send = format!("kill -{signal} {}", self.0.id());
        assert_eq!(Ran::of(Command::new("sh").args(["-c", &send])).code, 0);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server {
    pub address: String,
    pub sign_in: String,
    pub archive: PathBuf,
    pub process: Running,
}

pub struct Answer {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }
}

impl Server {
    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> Answer {
        self.send(method, path, headers, &[])
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            .build()
            .new_agent();
        let mut request =
            ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.address));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let (parts, mut body) = agent.run(request.body(body).unwrap()).unwrap().into_parts();
        Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: body.read_to_vec().unwrap(),
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.request("GET", path, &[])
    }

    /// What the public finds.
    pub fn search(&self, query: &str) -> Value {
        let query: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
        serde_json::from_slice(&self.get(&format!("/api/search?q={query}")).body).unwrap()
    }
}
