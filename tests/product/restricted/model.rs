//! Random ingests, catalogues, copies, edits, seals, removals and restores. After each, no route gives
//! a visitor or a reader a secret that a simple model denies them.

use std::collections::BTreeSet;

use fastrand::Rng;
use hearken::archive::{Role, Viewer};
use hearken::formats::transcript::Format;

use super::proof::readable;
use super::routes::{Gives, ROUTES, turn_everything_on};
use super::*;
use crate::intake::transcript_beside;

const STEPS: usize = 24;
const WORDS: usize = 36;
/// Which of an interview's words is sealed, if any is.
const SEALED: usize = 20;
const READERS: Option<Role> = Some(Role::Reader);
const STAFF: Option<Role> = Some(Role::Editor);
/// What came with a file, and is never released here.
const FOR_STAFF: [&str; 4] = ["name", "tag", "note", "paper"];
/// A heading, a cell, and the least role that the cell lets in.
const CELLS: [(&str, &str, Option<Role>); 7] = [
    ("access", "private", STAFF),
    ("access", "readers only", READERS),
    ("access", "closed until 2990", STAFF),
    ("Public access", "No", STAFF),
    ("Zugang", "gesperrt", STAFF),
    ("Review on", "2990-01-01", STAFF),
    ("Remarks", "Please ask the family first", STAFF),
];

/// What was said, in however many files. Each of its secrets is its stem and one more word.
#[derive(Default)]
struct Interview {
    stem: String,
    words: Vec<String>,
    /// The name of each file, and how many words it lacks at its start.
    files: Vec<(String, usize)>,
    is_released: bool,
    least: Option<Role>,
    is_sealed: bool,
}

impl Interview {
    fn allows(&self, role: Option<Role>) -> bool {
        self.is_released && role >= self.least
    }

    fn denied(&self, role: Option<Role>) -> impl Iterator<Item = String> {
        let said = [("body", !self.allows(role)), ("seal", !self.allows(role) || self.is_sealed)];
        let said = said.into_iter().filter(|(_, is_denied)| *is_denied).map(|(word, _)| word);
        said.chain(FOR_STAFF).map(|word| format!("{}{word}", self.stem))
    }

    fn narrow(&mut self, least: Option<Role>) {
        self.least = self.least.max(least);
    }
}

struct World {
    desk: Desk,
    server: Option<Server>,
    random: Rng,
    interviews: Vec<Interview>,
    /// The commands so far, to show when a check fails.
    story: String,
}

impl World {
    fn run(&mut self, command: &str) -> Value {
        self.story += &format!("hearken {command}\n");
        let ran = self.desk.run(&[&Vec::from_iter(command.split(' '))[..], &["--json"]].concat());
        assert!(ran.out.starts_with('{'), "{}{}", self.story, ran.err);
        ran.json()
    }

    fn archive(&self) -> Archive {
        Archive::open(&self.desk.path("index")).unwrap()
    }

    fn serve(&mut self) {
        self.server = Some(self.desk.serve(&["--requests-per-minute", "0"]));
    }

    /// Those of an interview's files that are in the archive now.
    fn present(&self, at: usize) -> Vec<(String, usize)> {
        let (archive, files) = (self.archive(), self.interviews[at].files.iter());
        files.filter(|(name, _)| archive.named(name).is_ok()).cloned().collect()
    }

    fn word(&mut self) -> String {
        std::iter::repeat_with(|| self.random.lowercase()).take(7).collect()
    }

    fn new_interview(&mut self) -> usize {
        let (stem, mut words) = (self.word(), Vec::from_iter((0..WORDS).map(|_| self.word())));
        let planted = [format!("{stem}body"), "mill".into(), format!("{stem}seal")];
        words[SEALED - 2..=SEALED].clone_from_slice(&planted);
        self.interviews.push(Interview { stem, words, ..Interview::default() });
        self.interviews.len() - 1
    }

    /// Another tape of an interview, in a box of its own, with a secret in everything that comes with it.
    fn add_file(&mut self, at: usize, cell: Option<(&str, &str, Option<Role>)>) {
        let (lacks, pitch) = (self.random.usize(..6), self.random.u32(200..3_000));
        let Interview { stem, words, files, .. } = &mut self.interviews[at];
        let name = format!("{stem}name{}", files.len());
        let (path, seconds) = (format!("tapes/{name}/{name}"), 0.3 * (WORDS - lacks) as f64);
        let (heading, value, least) = cell.unwrap_or(("Box", "12", None));
        self.desk.write(&format!("{path}.txt"), format!("Signed by Mrs {stem}paper of the mill."));
        self.desk.write(
            &format!("tapes/{name}/catalogue.csv"),
            format!("file,title,Shelf,{heading}\n{name}.wav,Mill talk,{stem}note,{value}\n"),
        );
        let tone = format!("-f lavfi -i sine={pitch}:r=8000 -t {seconds}");
        self.desk.ffmpeg(&[], &format!("{tone} -metadata artist={stem}tag {path}.wav"));
        transcript_beside(&self.desk, &format!("{path}.wav"), &words[lacks..].join(" "));
        files.push((format!("{name}.wav"), lacks));
        self.interviews[at].narrow(least);
        self.ingest(at, &name);
    }

    fn ingest(&mut self, at: usize, name: &str) {
        let publishes = self.random.u8(..4) > 0;
        let option = if publishes { " --publish" } else { "" };
        // A row that says who may hear it releases it to them.
        self.interviews[at].is_released |= publishes || self.interviews[at].least.is_some();
        self.run(&format!("ingest tapes/{} --plain{option}", name.trim_end_matches(".wav")));
    }

    fn some_cell(&mut self) -> Option<(&'static str, &'static str, Option<Role>)> {
        self.random.choice(CELLS).filter(|_| self.random.u8(..3) == 0)
    }

    fn step(&mut self) {
        let at = self.random.usize(..self.interviews.len());
        let (present, stem) = (self.present(at), self.interviews[at].stem.clone());
        let (cell, kind) = (self.some_cell(), self.random.u8(..14));
        let Some((file, lacks)) = self.random.choice(present.clone()).filter(|_| kind > 0) else {
            let (file, _) = self.random.choice(self.interviews[at].files.clone()).unwrap();
            self.ingest(at, &file);
            let new = self.new_interview();
            return self.add_file(new, cell);
        };
        match kind {
            1 | 2 => self.add_file(at, cell),
            3 => {
                let (heading, value, least) = self.random.choice(CELLS).unwrap();
                self.desk.write("later.csv", format!("file,{heading}\n{file},{value}\n"));
                self.run("catalogue import later.csv");
                self.interviews[at].narrow(least);
            }
            4 => {
                let ways = [("", STAFF), (" --readers", READERS), (" --until 2990", STAFF)];
                let (option, least) = self.random.choice(ways).unwrap();
                self.run(&format!("restrict {file}{option}"));
                self.interviews[at].narrow(least);
            }
            5 | 6 => {
                let start = 0.3 * (SEALED - lacks) as f64;
                self.run(&format!("seal {file} {:.2} {:.2}", start + 0.01, start + 0.29));
                self.interviews[at].is_sealed = true;
            }
            7 if self.interviews[at].is_sealed => self.move_sealed_word(&file, &stem),
            7 => drop(self.run(&format!("edit {file} --set place=Leeds"))),
            8 => {
                self.run(&format!("remove {file}"));
                self.interviews[at].narrow(STAFF);
            }
            9 => {
                self.run("publish --all");
                self.interviews.iter_mut().for_each(|interview| interview.is_released = true);
            }
            10 | 11 => self.publish_by_name(at, &present),
            12 => drop(self.run("backup safe")),
            _ => {
                self.server = None;
                self.run("restore safe");
                self.serve();
            }
        }
    }

    fn move_sealed_word(&mut self, file: &str, stem: &str) {
        let (archive, secret) = (self.archive(), format!("{stem}seal"));
        for passage in archive.passages(&archive.named(file).unwrap()).unwrap() {
            let mut words = Vec::from_iter(passage.words.iter().map(|word| word.text.as_str()));
            let Some(from) = words.iter().position(|word| *word == secret) else { continue };
            words.remove(from);
            words.insert(0, &secret);
            self.story += &format!("# {secret} goes to the start of its passage in {file}\n");
            let (key, text) = (passage.key.to_string(), words.join(" "));
            self.desk.json(&["correct", "edit", file, &key, "--text", &text]);
        }
    }

    fn publish_by_name(&mut self, at: usize, present: &[(String, usize)]) {
        let names = Vec::from_iter(present.iter().map(|(name, _)| name.as_str()));
        self.run(&format!("publish {}", names.join(" ")));
        let interview = &mut self.interviews[at];
        (interview.is_released, interview.least) = (true, None);
        let found = self.server.as_ref().unwrap().search(&format!("{}body", interview.stem));
        assert_ne!(found["total"], 0, "what staff name is published:\n{}", self.story);
    }

    /// Gives the routes by which an interview's words came.
    fn check(&self) -> BTreeSet<&'static str> {
        let server = self.server.as_ref().unwrap();
        let recordings = self.archive().recordings(Viewer::Staff, 0..u32::MAX).unwrap();
        let viewers = [
            (server.with_header("x-forwarded-for", "127.0.0.1".into()), None),
            (server.with_token(Role::Reader), READERS),
        ];
        let mut gave_words = BTreeSet::new();
        for (member, role) in viewers {
            let denied = Vec::from_iter(self.interviews.iter().flat_map(|one| one.denied(role)));
            for (route, request, about) in requests(&recordings) {
                let answer = member.get(&request);
                let text = readable(&answer);
                let leak = denied.iter().find(|secret| text.contains(*secret));
                assert!(leak.is_none(), "{request} gave {role:?} {leak:?}:\n{}", self.story);
                let is_its = |one: &&Interview| about.starts_with(&one.stem);
                let is_allowed = self.interviews.iter().find(is_its).is_none_or(|i| i.allows(role));
                let is_sound = answer.status == 200 && request.contains(".mp3");
                assert!(is_allowed || !is_sound, "{request} played to {role:?}:\n{}", self.story);
                let has_words = |one: &Interview| text.contains(&format!("{}body", one.stem));
                gave_words.extend(self.interviews.iter().any(has_words).then_some(route));
            }
            for secret in &denied {
                let found = member.get(&format!("/api/search?q=%22{secret}%22&possible=false"));
                let is_found = found.status == 200 && json(found)["total"] != 0;
                assert!(!is_found, "{role:?} finds {secret}:\n{}", self.story);
            }
        }
        gave_words
    }
}

/// Each with its route, and the file name of the recording that it is about.
fn requests(recordings: &[Recording]) -> Vec<(&'static str, String, &str)> {
    let mut all = Vec::new();
    for &(route, gives, requests) in ROUTES {
        let requests = if requests.is_empty() { vec![route] } else { requests.to_vec() };
        for request in requests.iter().filter(|_| !matches!(gives, Gives::ToStaff(_))) {
            let mut filled = BTreeSet::new();
            for (recording, format) in recordings.iter().flat_map(|one| {
                Format::all()
                    .iter()
                    .map(move |format| (one, format.extension()))
                    .collect::<Vec<_>>()
            }) {
                let about = if request.contains("{id}") { &*recording.file_name } else { "" };
                let request = request.replace("{id}", &recording.id).replace("{format}", format);
                filled.insert((
                    route,
                    request.replace("{q}", "mill").replace("#ar", "mill"),
                    about,
                ));
            }
            all.extend(filled);
        }
    }
    all
}

fn play(seed: u64) {
    let (desk, random) = (Desk::without_model(), Rng::with_seed(seed));
    let story = format!("# seed {seed}\n");
    let mut world = World { desk, server: None, random, interviews: Vec::new(), story };
    for _ in 0..2 {
        let new = world.new_interview();
        world.add_file(new, None);
    }
    turn_everything_on(&world.archive());
    world.serve();
    world.publish_by_name(0, &world.present(0));
    // Otherwise the test could pass by looking in the wrong way.
    let gave_words = world.check();
    for route in ["/search", "/recordings/{id}", "/iiif/recordings/{id}/transcript.{format}"] {
        assert!(gave_words.contains(route), "{route} gave no words");
    }
    world.run("backup safe");
    for _ in 0..STEPS {
        world.step();
        world.check();
    }

    world.server = None;
    std::fs::remove_dir_all(world.desk.path("index")).unwrap();
    world.run("restore safe");
    world.serve();
    world.interviews.iter_mut().for_each(|interview| interview.narrow(STAFF));
    world.check();
}

/// `HEARKEN_MODEL_SEEDS` asks for a longer run.
#[test]
fn no_viewer_gets_a_secret_that_the_model_denies_them() {
    let seeds = std::env::var("HEARKEN_MODEL_SEEDS").map_or(3, |count| count.parse().unwrap());
    (1..=seeds).for_each(play);
}
