//! Training and querying beside KenLM, in turns on the same tokenised text.
//!
//! KenLM's `lmplz`, `build_binary` and `query` are in the folder that `KENLM` names, or on the
//! path. GNU `time` measures each whole command. Name `train` or `query` to run only that part;
//! `LM_BENCH` names a folder in which to keep the texts and models between runs.

mod common;

use std::fs::File;
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use hearken::formats::document;
use hearken::lm::{Model, SENTENCE_END, UNKNOWN};
use hearken::text::{folded, sentences::sentences};

const HEARKEN: &str = env!("CARGO_BIN_EXE_hearken");
const QUERY_ROUNDS: usize = 5;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    std::env::set_current_dir(std::env::var_os("LM_BENCH").unwrap_or(scratch.path().into()))?;
    if !Path::new("kenlm.probing").exists() {
        prepare()?;
    }
    println!("| Command | Seconds | Ratio | Peak MB |\n|---|---|---|---|");
    if wanted("train") {
        train()?;
    }
    if wanted("query") {
        query()?;
        in_process()?;
    }
    Ok(())
}

fn kenlm(program: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("KENLM").unwrap_or_default()).join(program)
}

/// Writes all the text, and models of it without every tenth document, on which they are queried.
fn prepare() -> Result<()> {
    let create = |name| File::create(name).map(BufWriter::new);
    let (mut all, mut most, mut held) = (create("all")?, create("most")?, create("held-out")?);
    for file in &common::texts()? {
        for (index, document) in document::read(file)?.enumerate() {
            for line in sentences(&document?.text).map(folded).filter(|line| !line.is_empty()) {
                writeln!(all, "{line}")?;
                writeln!(if index % 10 == 9 { &mut held } else { &mut most }, "{line}")?;
            }
        }
    }
    [all, most, held].iter_mut().try_for_each(Write::flush)?;
    run(HEARKEN, "lm train most --tokenized --order 4 --out most.lm")?;
    run(kenlm("lmplz"), "-o 4 -S 2G -T . --text most --arpa most.arpa")?;
    run(kenlm("build_binary"), "trie most.arpa kenlm.trie")?;
    run(kenlm("build_binary"), "probing most.arpa kenlm.probing")?;
    Ok(())
}

fn train() -> Result<()> {
    let theirs = run(kenlm("lmplz"), "-o 4 -S 2G -T . --text all --arpa all.arpa")?;
    theirs.print("`lmplz`, to ARPA", &theirs);
    for (name, arguments) in [
        ("`lm train`, to binary", "all --tokenized --out all.lm"),
        ("`lm train`, to ARPA", "all --tokenized --out all.arpa"),
    ] {
        run(HEARKEN, &format!("lm train --order 4 {arguments}"))?.print(name, &theirs);
    }
    let mut command = timed(HEARKEN, "lm train --order 4 --out all.lm");
    Run::of(command.arg(common::project("../shared/data/text")))?
        .print("`lm train`, from the gzipped JSON Lines to binary", &theirs);
    Ok(())
}

fn query() -> Result<()> {
    let mut runs = [const { Vec::new() }; 3];
    for _ in 0..QUERY_ROUNDS {
        for (runs, model) in runs.iter_mut().zip(["kenlm.probing", "kenlm.trie"]) {
            let mut command = timed(kenlm("query"), &format!("-v summary {model}"));
            runs.push(Run::of(command.stdin(File::open("held-out")?))?);
        }
        let mut command = timed(HEARKEN, "lm perplexity most.lm held-out --tokenized");
        runs[2].push(Run::of(command.env("RAYON_NUM_THREADS", "1"))?);
    }
    let medians = runs.map(|mut runs| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs.swap_remove(QUERY_ROUNDS / 2)
    });
    let names = ["`query`, probing", "`query`, trie", "`lm perplexity`, one thread"];
    names.iter().zip(&medians).for_each(|(name, run)| run.print(name, &medians[0]));
    println!("\n{}\n{}", medians[0].output, medians[2].output);
    for file in ["kenlm.probing", "kenlm.trie", "most.lm"] {
        println!("{file}: {} MB", std::fs::metadata(file)?.len() / 1_000_000);
    }
    Ok(())
}

/// The calls that a decoder makes, one after another.
fn in_process() -> Result<()> {
    let start = Instant::now();
    let model = Model::open(Path::new("most.lm"))?;
    println!("open: {:.1?}", start.elapsed());
    let (vocabulary, text) = (model.vocabulary(), std::fs::read_to_string("held-out")?);
    let mut queries = Vec::new();
    for line in text.lines() {
        let mut state = model.sentence_start();
        for word in line.split(' ') {
            let prefix = &word.as_bytes()[..word.len().min(2)];
            let id = vocabulary.id(word).unwrap_or(UNKNOWN);
            queries.push((state, id, prefix, vocabulary.narrow(vocabulary.words(), 0, prefix)));
            state = model.next(&state, id).1;
        }
        black_box(model.next(&state, SENTENCE_END));
    }
    let each = |name: &str, call: &dyn Fn(usize) -> f32| {
        let start = Instant::now();
        black_box((0..queries.len()).map(call).sum::<f32>());
        println!("{name}: {:?} a call", start.elapsed() / queries.len() as u32);
    };
    each("next", &|at| model.next(&queries[at].0, queries[at].1).0);
    each("mass", &|at| model.mass(&queries[at].0, queries[at].3.clone()));
    each("narrow", &|at| vocabulary.narrow(vocabulary.words(), 0, queries[at].2).len() as f32);
    Ok(())
}

struct Run {
    seconds: f64,
    megabytes: f64,
    output: String,
}

fn timed(program: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new("time");
    command.args(["-f", "%M"]).arg(program.as_ref()).args(arguments.split(' '));
    command
}

fn run(program: impl AsRef<Path>, arguments: &str) -> Result<Run> {
    Run::of(&mut timed(program, arguments))
}

impl Run {
    fn of(command: &mut Command) -> Result<Self> {
        let start = Instant::now();
        let output = command.output().context("cannot run GNU time")?;
        let (seconds, log) = (start.elapsed().as_secs_f64(), String::from_utf8(output.stderr)?);
        ensure!(output.status.success(), "{command:?} failed: {log}");
        let kibibytes: f64 = log.lines().last().unwrap_or_default().parse()?;
        Ok(Self {
            seconds,
            megabytes: kibibytes * 1024e-6,
            output: String::from_utf8(output.stdout)?,
        })
    }

    fn print(&self, name: &str, peer: &Self) {
        let Self { seconds, megabytes, .. } = self;
        println!("| {name} | {seconds:.2} | {:.2} | {megabytes:.0} |", seconds / peer.seconds);
    }
}
