//! The command line: parse a command, call the library, print the result.

mod access;
mod align;
mod catalogue;
mod columns;
mod combine;
mod console;
mod correct;
mod daemon;
mod documents;
mod eval;
mod export;
mod harvest;
mod import;
mod ingest;
mod lm;
mod meaning;
mod names;
mod originals;
mod queue;
mod release;
mod restore;
mod seals;
mod search;
mod serve;
mod settings;
mod status;
mod texts;
mod transcribe;
mod upkeep;
mod user;
mod worker;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::FalseyValueParser;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::archive::Archive;
use crate::asr::RecognizerKind;
use crate::asr::whisper::Size;
use crate::nn::ModelSource;
use crate::pipeline::{AsrOptions, Engine};
use crate::search::Index;
use crate::service::Operation;
use crate::text::Language;

/// Transcribes recordings, and serves a search that plays the moment a word was said.
#[derive(Parser)]
#[command(name = "hearken", version)]
struct Cli {
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
struct Common {
    /// The folder that holds the archive
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        env = "HEARKEN_ARCHIVE",
        default_value = "index"
    )]
    archive: PathBuf,
    /// A TOML file of settings [default: hearken.toml, if the working folder has one]
    #[arg(long, global = true, value_name = "FILE", env = "HEARKEN_CONFIG")]
    config: Option<PathBuf>,
    /// A folder with the speech model's files, to use instead of downloading them
    #[arg(long, global = true, value_name = "DIR", env = "HEARKEN_MODEL")]
    model: Option<PathBuf>,
    /// The same for the model that searches by meaning
    #[arg(long, global = true, value_name = "DIR", env = "HEARKEN_MEANING_MODEL")]
    meaning_model: Option<PathBuf>,
    /// The same for the neural language model, which chooses among doubtful words
    #[arg(long, global = true, value_name = "DIR", env = "HEARKEN_LANGUAGE_MODEL")]
    language_model: Option<PathBuf>,
    /// The Whisper model: tiny, base, small, large-v3-turbo or a folder
    #[arg(
        long,
        global = true,
        value_name = "MODEL",
        env = "HEARKEN_WHISPER",
        default_value = "large-v3-turbo"
    )]
    whisper: Size,
    /// Do not fetch the model that searches by meaning, nor embed or search with it
    #[arg(long, global = true, env = "HEARKEN_NO_MEANING", value_parser = FalseyValueParser::new())]
    no_meaning: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    #[arg(skip)]
    operation: Operation,
}

#[derive(Args, Clone, Copy, Default)]
struct AsrArgs {
    /// The language that is spoken, by name or code. Otherwise the catalogue or the sound tells
    #[arg(long, value_name = "LANGUAGE")]
    language: Option<Language>,
    /// The recogniser to use, whatever the language
    #[arg(long, alias = "recognizer", value_enum, ignore_case = true, value_name = "NAME")]
    recogniser: Option<RecognizerKind>,
    /// Every pass, and both recognisers. It takes about ten times as long
    #[arg(long)]
    thorough: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the archive as a web site, adding any recordings given meanwhile
    Serve(serve::Serve),
    /// Add recordings to the archive
    Ingest(ingest::Ingest),
    /// Queue folders for `serve`, and follow its jobs
    #[command(subcommand)]
    Queue(queue::Queue),
    /// List and show records, and update them from a changed catalogue
    #[command(subcommand)]
    Catalogue(catalogue::Catalogue),
    /// Edit records, or make recordings the parts of one interview
    Edit(catalogue::Editing),
    /// List missing originals, and find moved ones again
    #[command(subcommand)]
    Originals(originals::Originals),
    /// Transcribe recordings without storing them
    Transcribe(transcribe::Transcribe),
    /// Give recordings the transcripts that you already have
    Import(import::Import),
    /// Find when each word of a text was said, without storing anything
    Align(align::Align),
    /// Make one transcript of several, by voting word by word
    Combine(combine::Combine),
    /// Find where something was said
    Search(search::Search),
    /// Let the public find and hear recordings
    Publish(access::Publish),
    /// Show a recording as a visitor will get it once it is published
    Preview {
        /// Its ID, identifier or file
        recording: String,
    },
    /// Let visitors have the file names or the tags of recordings
    Release(release::Release),
    /// Narrow recordings to staff, to readers, or to a listing until a date
    Restrict(access::Restrict),
    /// Keep a passage of a recording from everyone but staff
    Seal(seals::Seal),
    /// Lift a seal
    Unseal(seals::Unseal),
    /// List the sealed passages
    Seals,
    /// Erase recordings from the archive for good, leaving their original files alone
    Remove(access::Remove),
    /// Let removed recordings be ingested again
    Admit(access::Admit),
    /// Keep the accounts of staff and readers
    #[command(subcommand)]
    User(user::User),
    /// Show who changed what
    Log(user::Log),
    /// Write out transcripts, the catalogue or the whole archive
    #[command(subcommand)]
    Export(export::Export),
    /// Correct transcripts, and see or undo what has been changed
    #[command(subcommand)]
    Correct(correct::Correct),
    /// Keep the library of dated text that language models learn from
    #[command(subcommand)]
    Texts(texts::Texts),
    /// Keep the list of names that the recogniser listens out for
    #[command(subcommand)]
    Names(names::Names),
    /// Attach slides, papers and finding aids, which are searched and guide the recogniser
    #[command(subcommand)]
    Documents(documents::Documents),
    /// Cut clips whose words are known out of recordings with rough transcripts
    Harvest(harvest::Harvest),
    /// Suit the recogniser to one speaker or collection, and keep that if it helps
    Adapt(harvest::Adapt),
    /// Train, mix and compare n-gram language models
    #[command(subcommand)]
    Lm(lm::Lm),
    /// Measure how good transcripts are
    #[command(subcommand)]
    Eval(eval::Eval),
    /// List what the archive holds
    Status,
    /// Verify the originals, the database and the index, and make again what can be
    Check(upkeep::Check),
    /// Build the search index anew, while searches go on
    Reindex,
    /// Copy the archive, also while it is served. The copy is itself an archive
    Backup {
        /// An empty folder, or an earlier backup to bring up to date
        #[arg(value_name = "DIR")]
        target: PathBuf,
    },
    /// Put a backup in the archive's place, keeping whatever has been closed since
    Restore(restore::Restore),
    /// Transcribe for a server, from its NATS queue
    Worker(worker::Worker),
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Manual {
        /// Write one for every command into this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

/// How a command that ran to its end went.
enum Outcome {
    Clean,
    /// It reported bad input and carried on.
    WithProblems,
}

fn run() -> Result<Outcome> {
    let matches = settings::applied(Cli::command())?.get_matches();
    let Cli { common, command } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if !matches!(command, Command::Serve(_) | Command::Worker(_)) {
        console::show_warnings();
    }
    let outcome = match command {
        Command::Serve(serve) => serve.run(&common),
        Command::Ingest(ingest) => ingest.run(&common),
        Command::Queue(queue) => queue.run(&common),
        Command::Catalogue(catalogue) => catalogue.run(&common),
        Command::Edit(editing) => editing.run(&common),
        Command::Originals(originals) => originals.run(&common),
        Command::Transcribe(transcribe) => transcribe.run(&common),
        Command::Import(import) => import.run(&common),
        Command::Align(align) => align.run(&common),
        Command::Combine(combine) => combine.run(&common),
        Command::Search(search) => search.run(&common),
        Command::Publish(publish) => publish.run(&common),
        Command::Preview { recording } => release::preview(&recording, &common),
        Command::Release(release) => release.run(&common),
        Command::Restrict(restrict) => restrict.run(&common),
        Command::Seal(seal) => seal.run(&common),
        Command::Unseal(unseal) => unseal.run(&common),
        Command::Remove(remove) => remove.run(&common),
        Command::Admit(admit) => admit.run(&common),
        Command::User(user) => user.run(&common),
        Command::Log(log) => log.run(&common),
        Command::Seals => seals::list(&common),
        Command::Export(export) => export.run(&common),
        Command::Correct(correct) => correct.run(&common),
        Command::Texts(texts) => texts.run(&common),
        Command::Names(names) => names.run(&common),
        Command::Lm(lm) => lm.run(&common),
        Command::Eval(eval) => eval.run(&common),
        Command::Status => status::run(&common),
        Command::Documents(documents) => documents.run(&common),
        Command::Harvest(harvest) => harvest.run(&common),
        Command::Adapt(adapt) => adapt.run(&common),
        Command::Check(check) => check.run(&common),
        Command::Reindex => upkeep::reindex(&common),
        Command::Backup { target } => upkeep::backup(&target, &common),
        Command::Restore(restore) => restore.run(&common),
        Command::Worker(worker) => worker.run(&common),
        Command::Completions { shell } => upkeep::completions(shell, &common),
        Command::Manual { out } => upkeep::manual(out, &common),
    };
    let finished = common.operation.finish_in(&common.archive);
    outcome.and_then(|outcome| finished.map(|()| outcome))
}

pub fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::WithProblems) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("hearken: {}", console::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

impl Common {
    fn open_archive(&self) -> Result<Archive> {
        let archive = Archive::open(&self.archive).and_then(status::tell_of_upgrade)?;
        Ok(self.operation.watching(archive))
    }

    fn open_or_create_archive(&self) -> Result<Archive> {
        Ok(self.operation.watching(Archive::open_or_create(&self.archive)?))
    }

    fn open_index(&self, archive: &Archive) -> Result<Index> {
        let (index, folder) = (Index::open(archive)?, self.meaning_model.clone());
        Ok(if self.no_meaning {
            index
        } else {
            index.with_meaning(ModelSource::from_environment(folder)?)
        })
    }

    /// Makes new words searchable by meaning.
    fn embed(&self, archive: &Archive) -> Result<()> {
        meaning::embed_or_explain(&self.open_index(archive)?, archive);
        Ok(())
    }

    fn engine(
        &self,
        &AsrArgs { language, recogniser: recognizer, thorough }: &AsrArgs,
    ) -> Result<Engine> {
        let source = ModelSource::from_environment(self.model.clone())?;
        let options = AsrOptions { recognizer, language, thorough };
        Ok(Engine::new(source, self.whisper.clone(), options)
            .with_neural_lm_in(self.language_model.clone()))
    }

    /// Prints a command's result in the form that was asked for.
    fn print(&self, json: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let output = if self.json { serde_json::to_string(json)? + "\n" } else { text() };
        match std::io::stdout().write_all(output.as_bytes()) {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => Ok(other?),
        }
    }
}

impl Outcome {
    fn of<T>(problems: &[T]) -> Self {
        if problems.is_empty() { Self::Clean } else { Self::WithProblems }
    }
}
