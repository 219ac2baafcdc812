//! Showing and editing passages.

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::{Value, json};

use super::Named;
use crate::archive::{Archive, Passage, Recording};
use crate::cli::Common;
use crate::cli::console::printable;
use crate::correct::{Edit, Outcome, add_passage, save};
use crate::transcript::{Word, clock, moment_ms, seconds};

#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    named: Named,
    /// Only passages that end after this time, in seconds or like 1:23.5
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<u32>,
    /// Only passages that start before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<u32>,
    /// Only passages with doubtful words
    #[arg(long)]
    doubtful: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("change").required(true).multiple(true)))]
pub struct Editing {
    #[command(flatten)]
    named: Named,
    /// Its number from `correct show`. If someone has changed the same words since, nothing is saved
    passage: i64,
    /// All of its words as they should be. A line break splits the passage
    #[arg(long, group = "change", allow_hyphen_values = true)]
    text: Option<String>,
    /// Its speaker, or "" for none
    #[arg(long, group = "change", value_name = "NAME")]
    speaker: Option<String>,
    /// Mark it as checked too
    #[arg(long, group = "change")]
    checked: bool,
}

#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    named: Named,
    /// When the words begin, in seconds or like 1:23.5
    #[arg(value_parser = time)]
    time: u32,
    text: String,
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true)]
    speaker: String,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    named: Named,
    /// Their numbers from `correct show`
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    passages: Vec<i64>,
    /// Every passage of the recording
    #[arg(long)]
    all: bool,
    /// Take the mark off instead
    #[arg(long)]
    off: bool,
}

fn time(text: &str) -> Result<u32> {
    moment_ms(text).context("give it in seconds, or like 1:23.5")
}

impl Show {
    pub fn run(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        let mut passages = archive.passages_to_edit(&recording)?;
        passages.retain(|Passage { span_ms, words, .. }| {
            self.from.is_none_or(|from| span_ms.end > from)
                && self.to.is_none_or(|to| span_ms.start < to)
                && (!self.doubtful || words.iter().any(Word::is_doubtful))
        });
        print(common, &passages)
    }
}

impl Editing {
    pub fn run(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        let Self { passage, text, speaker, checked, .. } = self;
        let edit = Edit { passage, text, speaker, checked: checked.then_some(true) };
        save_and_print(common, &archive, &recording, &[edit])
    }
}

impl Add {
    pub fn run(self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        print(common, &add_passage(&archive, &recording, self.time, &self.text, &self.speaker)?)
    }
}

impl Check {
    pub fn run(mut self, common: &Common) -> Result<()> {
        let (archive, recording) = self.named.open(common)?;
        if self.all {
            self.passages.extend(archive.passages_to_edit(&recording)?.iter().map(|one| one.key));
        }
        let edit = |&passage| Edit { passage, checked: Some(!self.off), ..Edit::default() };
        save_and_print(
            common,
            &archive,
            &recording,
            &self.passages.iter().map(edit).collect::<Vec<_>>(),
        )
    }
}

fn save_and_print(
    common: &Common,
    archive: &Archive,
    recording: &Recording,
    edits: &[Edit],
) -> Result<()> {
    let (mut saved, mut clashes) = (Vec::new(), Vec::new());
    for outcome in save(archive, recording, edits)? {
        match outcome {
            Outcome::Saved(passages) => saved.extend(passages),
            Outcome::Clash { mine, theirs } => {
                let now = |one: &Passage| format!("passage {} says \"{}\"", one.key, one.text());
                let Some(theirs) = theirs.iter().map(now).reduce(|a, b| format!("{a}, and {b}"))
                else {
                    bail!("passage {} was not saved, because it has been taken away", mine.passage);
                };
                clashes.push(format!(
                    "passage {} was not saved, because it has changed: now {theirs}",
                    mine.passage
                ));
            }
        }
    }
    print(common, &saved)?;
    ensure!(clashes.is_empty(), "{}", clashes.join("; "));
    Ok(())
}

pub fn fields(passage: &Passage) -> Value {
    let doubt = |word: &Word| {
        let others: Vec<_> = word.alternatives.iter().map(|other| &other.text).collect();
        json!({"word": word.text, "start": word.start(), "alternatives": others})
    };
    json!({
        "passage": passage.key,
        "start": seconds(passage.span_ms.start),
        "end": seconds(passage.span_ms.end),
        "speaker": passage.speaker(),
        "checked": passage.checked,
        "text": passage.text(),
        "doubtful": passage.words.iter().filter(|word| word.is_doubtful()).map(doubt).collect::<Vec<_>>(),
    })
}

fn print(common: &Common, passages: &[Passage]) -> Result<()> {
    let line = |passage: &Passage| {
        let (time, mark) = (clock(passage.span_ms.start), if passage.checked { '✓' } else { ' ' });
        let speaker = passage.speaker().map(|name| format!("{name}: ")).unwrap_or_default();
        format!("{:>6} {time:>8} {mark} {}\n", passage.key, printable(&(speaker + &passage.text())))
    };
    let json = json!({"passages": passages.iter().map(fields).collect::<Vec<_>>()});
    common.print(&json, || passages.iter().map(line).collect())
}
