//! `hearken export`

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Archive, Repository};
use crate::export::{self, CatalogueFormat, Choice, Contents};
use crate::formats::transcript::Format;
use crate::text::counted;

#[derive(Subcommand)]
pub enum Export {
    /// Write transcripts as captions, text, timed words or Word documents
    Transcripts {
        #[command(flatten)]
        chosen: Chosen,
        /// One format, or several with commas between them
        #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', default_value = "vtt")]
        format: Vec<Format>,
        /// Write each transcript to DIR/NAME.FORMAT instead of printing it
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Write the catalogue as CSV or PBCore
    Catalogue {
        #[command(flatten)]
        chosen: Chosen,
        /// By default pbcore for a file that ends in .xml, and else csv
        #[arg(long, value_enum, ignore_case = true)]
        format: Option<CatalogueFormat>,
        /// Write it to this file instead of printing it
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Write the whole archive in open formats, which `hearken import` reads again
    Archive {
        /// A new folder, or a file that ends in .zip
        path: PathBuf,
        /// Only what the public may see. That cannot be imported
        #[arg(long)]
        public: bool,
    },
    /// Show or change what feeds and exports call the archive. OAI-PMH needs a name and an address
    Settings {
        /// The archive's or the institution's name
        #[arg(long)]
        name: Option<String>,
        /// An administrator's address, which harvesters are given
        #[arg(long, value_name = "ADDRESS")]
        email: Option<String>,
        /// The institution's country, such as US or ZA
        #[arg(long, value_name = "CODE")]
        country: Option<String>,
    },
}

#[derive(Args)]
pub struct Chosen {
    /// A recording's ID, identifier or file, or a folder that was ingested. By default, all
    #[arg(value_name = "RECORDING")]
    names: Vec<String>,
    /// Every recording of this collection
    #[arg(long, value_name = "NAME")]
    collection: Vec<String>,
    /// Only what the public may see
    #[arg(long)]
    public: bool,
    /// Replace files that are already there
    #[arg(long)]
    overwrite: bool,
}

impl Chosen {
    fn choose<'a>(&self, archive: &'a Archive) -> Result<(Choice<'a>, Contents)> {
        let selections = super::access::selections(&self.names, &self.collection);
        let choice = Choice::new(archive, &selections, self.public)?;
        let contents = choice.some_contents()?;
        Ok((choice, contents))
    }

    fn save(&self, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let save = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let file = if self.overwrite { File::create(path) } else { File::create_new(path) };
            let mut file = BufWriter::new(file.map_err(|error| match error.kind() {
                ErrorKind::AlreadyExists => anyhow!("it is already there; --overwrite replaces it"),
                _ => error.into(),
            })?);
            write(&mut file)?;
            anyhow::Ok(file.flush()?)
        };
        save().with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Export {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        match self {
            Self::Transcripts { chosen, format, out } => archive
                .unchanging(|| transcripts(&archive, &chosen, &format, out.as_deref(), common)),
            Self::Catalogue { chosen, format, out } => {
                archive.unchanging(|| catalogue(&archive, &chosen, format, out.as_deref(), common))
            }
            Self::Archive { path, public } => {
                let written = Choice::new(&archive, &[], public)?.save_archive(&path)?;
                for name in &written.missing {
                    eprintln!(
                        "error: {name}: the archive lacks it; `hearken check` makes it again"
                    );
                }
                let mut restricted = written.contents.restrictions();
                restricted
                    .extend((!public).then(|| "any accounts' password hashes, and the log".into()));
                warn(&written.contents, &restricted);
                common.print(&written, || summary(&written.contents, &path))?;
                Ok(Outcome::of(&written.missing))
            }
            Self::Settings { name, email, country } => {
                settings(&archive, [name, email, country], common)
            }
        }
    }
}

fn transcripts(
    archive: &Archive,
    chosen: &Chosen,
    formats: &[Format],
    out: Option<&Path>,
    common: &Common,
) -> Result<Outcome> {
    let (choice, contents) = chosen.choose(archive)?;
    let contents = Contents { with_staff_fields: 0, ..contents };
    ensure!(
        out.is_some() || contents.recordings * formats.len() == 1 && formats != [Format::Docx],
        "only one transcript can be printed, and no Word document; name a folder with --out"
    );
    let (mut files, mut problems, mut printed) = (Vec::new(), Vec::new(), None);
    choice.transcripts(formats, |name, content| {
        match out.map(|out| out.join(name)) {
            None => printed = Some(String::from_utf8(content)?),
            Some(path) => match chosen.save(&path, |file| Ok(file.write_all(&content)?)) {
                Ok(()) => files.push(path.display().to_string()),
                Err(error) => problems.push(format!("{error:#}")),
            },
        }
        Ok(())
    })?;
    problems.iter().for_each(|problem| eprintln!("error: {}", printable(problem)));
    warn(&contents, &contents.restrictions());
    let mut result = json!(contents);
    (result["files"], result["problems"], result["transcript"]) =
        (json!(files), json!(problems), json!(printed));
    common.print(&result, || {
        printed.unwrap_or_else(|| files.iter().map(|file| printable(file) + "\n").collect())
    })?;
    Ok(Outcome::of(&problems))
}

fn catalogue(
    archive: &Archive,
    chosen: &Chosen,
    format: Option<CatalogueFormat>,
    out: Option<&Path>,
    common: &Common,
) -> Result<Outcome> {
    let (choice, contents) = chosen.choose(archive)?;
    let contents = Contents { sealed: 0, ..contents };
    let is_xml = out.and_then(Path::extension).is_some_and(|kind| kind.eq_ignore_ascii_case("xml"));
    let format =
        format.unwrap_or(if is_xml { CatalogueFormat::Pbcore } else { CatalogueFormat::Csv });
    let mut result = json!(contents);
    let text = if let Some(out) = out {
        chosen.save(out, |file| choice.catalogue(format, file))?;
        summary(&contents, out)
    } else {
        let mut printed = Vec::new();
        choice.catalogue(format, &mut printed)?;
        let printed = String::from_utf8(printed)?;
        result["catalogue"] = json!(printed);
        printed
    };
    warn(&contents, &contents.restrictions());
    common.print(&result, || text)?;
    Ok(Outcome::Clean)
}

fn summary(contents: &Contents, path: &Path) -> String {
    printable(&format!(
        "Exported {} to {}",
        counted(contents.recordings, "recording"),
        path.display()
    )) + "\n"
}

fn warn(contents: &Contents, restricted: &[String]) {
    if contents.left_out > 0 {
        eprintln!(
            "Left out {} that the public may not hear.",
            counted(contents.left_out, "recording")
        );
    }
    if !restricted.is_empty() {
        eprintln!(
            "Not for the public: this export holds {}. With --public, it would not.",
            restricted.join("; ")
        );
    }
}

fn settings(archive: &Archive, changes: [Option<String>; 3], common: &Common) -> Result<Outcome> {
    if changes.iter().any(Option::is_some) {
        let ([name, email, country], old) = (changes, archive.repository()?);
        archive.set_repository(&Repository {
            name: name.unwrap_or(old.name),
            email: email.unwrap_or(old.email),
            country: country.unwrap_or(old.country),
        })?;
    }
    let repository = archive.repository()?;
    common.print(&repository, || {
        let Repository { name, email, country } = &repository;
        let oai = if repository.can_be_harvested() {
            "served at /oai"
        } else {
            "off until there is a --name and an --email"
        };
        format!("Name:    {name}\nEmail:   {email}\nCountry: {country}\nOAI-PMH is {oai}.\n")
    })?;
    Ok(Outcome::Clean)
}

/// `hearken import`, given a whole archive.
pub(super) fn import_archive(path: &Path, common: &Common) -> Result<Outcome> {
    let recordings = export::restore(path, &common.archive)?.recordings;
    common.print(&json!({"recordings": recordings}), || {
        format!("Imported an archive of {}.\n", counted(recordings, "recording"))
    })?;
    Ok(Outcome::Clean)
}
