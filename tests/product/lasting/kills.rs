//! Commands that are killed at random moments, and a disk that fills.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hearken::transcript::text_of;

use super::*;

const KILLS: usize = 200;
/// One command of a kind in so many runs to its end, so that there are promises to keep and the
/// moments of the kills follow the machine's speed.
const SPARED_ONE_IN: usize = 10;

/// What commands have said that they did.
#[derive(Default)]
struct Promises {
    tapes: Vec<String>,
    /// Each tape's last correction.
    words: Vec<(String, String)>,
    sealed: Vec<String>,
}

impl Promises {
    /// The next command of a kind, and what to note if it succeeds.
    fn next(&self, desk: &Desk, kind: usize, turn: usize) -> (Vec<String>, Self) {
        let (name, old) = (
            format!("tape{turn}x"),
            self.tapes.get(turn / 4 % self.tapes.len().max(1)).cloned().unwrap_or_default(),
        );
        let (file, mut promise) = (format!("{old}.wav"), Self::default());
        let command = match kind {
            0 => {
                promise.tapes.push(name.clone());
                format!("ingest --publish {}", tape(desk, &name))
            }
            1 => {
                let archive = Archive::open(&desk.path("index")).unwrap();
                let passage =
                    archive.passages(&archive.named(&file).unwrap()).unwrap().pop().unwrap();
                promise.words.push((file.clone(), name.clone()));
                let text = format!("{} {name}", passage.text());
                return (
                    ["correct", "edit", &file, &passage.key.to_string(), "--text", &text]
                        .map(String::from)
                        .into(),
                    promise,
                );
            }
            2 => {
                promise.sealed.push(file.clone());
                format!("seal {file} 1.5 1.9")
            }
            _ => "reindex".into(),
        };
        (command.split(' ').map(String::from).collect(), promise)
    }

    fn add(&mut self, more: Self) {
        self.tapes.extend(more.tapes);
        self.words.extend(more.words);
        self.sealed.extend(more.sealed);
    }

    fn are_kept(&self, desk: &Desk) {
        let archive = Archive::open(&desk.path("index")).unwrap();
        assert_eq!(archive.faults(), [""; 0]);
        Index::verify(&archive).unwrap();
        let text = |viewer, file: &str| {
            text_of(
                &archive
                    .words(
                        &archive
                            .recording(viewer, &archive.named(file).unwrap().id)
                            .unwrap()
                            .unwrap(),
                    )
                    .unwrap(),
            )
        };
        for name in &self.tapes {
            assert!(text(Viewer::Staff, &format!("{name}.wav")).starts_with(name));
        }
        for (file, word) in &self.words {
            assert!(text(Viewer::Staff, file).contains(word), "{word} is lost from {file}");
        }
        for file in &self.sealed {
            assert!(!text(Viewer::Public, file).contains(SECRET), "the seal on {file} has lifted");
        }
        let all = recordings(&archive);
        assert!(all.iter().all(|one| archive.media_of(one).are_whole(one.duration_ms)));
        let unsealed = all.iter().filter(|one| one.seals.is_empty()).count();
        assert_eq!(
            [Viewer::Public, Viewer::Staff].map(|viewer| having(&archive, viewer, SECRET)),
            [unsealed, all.len()]
        );
        if let Some((_, word)) = self.words.last() {
            assert_eq!(having(&archive, Viewer::Staff, word), 1);
        }
    }
}

#[test]
fn two_hundred_kills_lose_nothing_that_was_acknowledged() {
    let (desk, mut promises, mut random) =
        (Desk::without_model(), Promises::default(), fastrand::Rng::with_seed(8));
    let (mut usual, mut runs, mut kills) = ([Duration::ZERO; 4], [0; 4], [0; 4]);
    for turn in 0.. {
        let Some(kind) =
            (turn..turn + 4).map(|kind| kind % 4).find(|&kind| kills[kind] < KILLS / 4)
        else {
            break;
        };
        let (arguments, promise) = promises.next(&desk, kind, turn);
        let mut command = desk.command(&Vec::from_iter(arguments.iter().map(String::as_str)));
        let mut running =
            Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let start = Instant::now();
        let moment = match runs[kind] % SPARED_ONE_IN {
            0 => Duration::MAX,
            _ => usual[kind].mul_f64(1.2 * random.f64()),
        };
        runs[kind] += 1;
        while start.elapsed() < moment && running.0.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        let _ = running.0.kill();
        match running.0.wait().unwrap().code() {
            None => kills[kind] += 1,
            Some(0) => {
                usual[kind] = start.elapsed();
                promises.add(promise);
            }
            Some(_) => panic!(
                "{arguments:?}: {}",
                std::io::read_to_string(running.0.stderr.take().unwrap()).unwrap()
            ),
        }
        promises.are_kept(&desk);
    }
    assert!(promises.tapes.len() > 1 && promises.words.len() > 1 && promises.sealed.len() > 1);
    desk.json(&["ingest", "tapes"]);
    assert_eq!(
        recordings(&Archive::open(&desk.path("index")).unwrap()).len(),
        desk.path("tapes").read_dir().unwrap().count() / 2
    );
    assert_eq!(desk.json(&["check"])["repaired"], json!([]));
}

#[test]
fn ingests_that_are_killed_in_recognition_end_with_the_same_words() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(3));
    desk.ffmpeg(
        &[sample(DROUGHT), sample(MILL), sample(LIBRARY)],
        "-filter_complex concat=3:0:1 tapes/long.flac",
    );
    let start = Instant::now();
    desk.json(&["ingest", "tapes", "--archive", "calm"]);
    let usual = start.elapsed();
    for _ in 0..5 {
        let _killed = Running(
            desk.command(&["ingest", "tapes"])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        std::thread::sleep(usual.mul_f64(0.3 + 0.6 * random.f64()));
    }
    desk.json(&["ingest", "tapes"]);
    let [calm, killed] = ["calm", "index"].map(|folder| {
        let archive = Archive::open(&desk.path(folder)).unwrap();
        Vec::from_iter(recordings(&archive).iter().map(|one| text_of(&archive.words(one).unwrap())))
    });
    assert_eq!(calm, killed);
}

/// It runs again where it may mount a small disk of its own.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_nothing_that_was_acknowledged() {
    const INSIDE: &str = "HEARKEN_TEST_HAS_MOUNTS";
    if std::env::var_os(INSIDE).is_none() {
        let mut again = Command::new("unshare");
        again
            .args(["--map-root-user", "--mount"])
            .arg(std::env::current_exe().unwrap())
            .env(INSIDE, "1");
        let ran =
            Ran::of(again.args([
                "--exact",
                "lasting::kills::a_full_disk_loses_nothing_that_was_acknowledged",
            ]));
        return assert!(ran.code == 0 && ran.out.contains("1 passed"), "{}{}", ran.out, ran.err);
    }
    let (desk, mut promises, mut random) =
        (Desk::without_model(), Promises::default(), fastrand::Rng::with_seed(5));
    std::fs::create_dir(desk.path("index")).unwrap();
    assert_eq!(
        Ran::of(
            Command::new("mount")
                .args(["-t", "tmpfs", "-o", "size=8m", "small"])
                .arg(desk.path("index"))
        )
        .code,
        0
    );
    let (filler, mut failures) = (desk.path("index/filler"), [0; 4]);
    for turn in 0..64 {
        let (arguments, promise) = promises.next(&desk, turn % 4, turn);
        if turn >= 4 {
            assert!(std::fs::write(&filler, vec![0; 8 << 20]).is_err());
            let file = std::fs::File::options().write(true).open(&filler).unwrap();
            file.set_len(file.metadata().unwrap().len() - 4096 * random.u64(..6).pow(3)).unwrap();
        }
        let ran = desk.run(&Vec::from_iter(arguments.iter().map(String::as_str)));
        match ran.code {
            0 => promises.add(promise),
            code => {
                assert!(
                    code == 1 && (ran.err.contains("space") || ran.err.contains("disk")),
                    "{arguments:?}: {}",
                    ran.err
                );
                failures[turn % 4] += 1;
            }
        }
        let _ = std::fs::remove_file(&filler);
        promises.are_kept(&desk);
    }
    assert!(failures.iter().all(|count| (1..15).contains(count)), "{failures:?}");
    desk.json(&["ingest", "tapes"]);
    assert_eq!(desk.json(&["check"])["recordings"], 16);
    Ran::of(Command::new("umount").arg(desk.path("index")));
}
