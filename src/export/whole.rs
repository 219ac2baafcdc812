//! The whole archive as a bag. `README.txt`, which goes into each one, describes the format.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{CatalogueFormat, Choice, Contents, transcript_file};
use crate::archive::{Archive, Viewer};
use crate::formats::bag::BagWriter;
use crate::formats::transcript::Format;

pub(super) const LABEL: &str = "hearken.json";
pub(super) const FORMAT: &str = "hearken-archive";
const PIECE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub format: String,
    /// That of the database whose tables it has.
    pub version: u32,
    /// It has the tables and all that is restricted, and so can be imported.
    #[serde(default)]
    pub whole: bool,
    #[serde(default)]
    made_by: String,
    #[serde(default)]
    pub made_at: String,
}

pub(super) fn table_name(table: &str) -> String {
    format!("tables/{table}.jsonl")
}

pub(super) fn file_name(id: &str, name: &str) -> String {
    format!("recordings/{id}/{name}")
}

#[derive(Serialize)]
pub struct Written {
    #[serde(flatten)]
    pub contents: Contents,
    /// The files that the archive should have had, by their names in the export.
    pub missing: Vec<String>,
}

impl Choice<'_> {
    /// Writes a zip file if `target` is named as one, and else a folder. It appears only when whole.
    pub fn save_archive(&self, target: &Path) -> Result<Written> {
        let is_free =
            !target.exists() || target.read_dir().is_ok_and(|mut files| files.next().is_none());
        ensure!(is_free, "{} is already there; name a new folder or zip file", target.display());
        let save = || {
            let target = std::path::absolute(target)?;
            let beside = target.parent().context("it is in no folder")?;
            fs::create_dir_all(beside)?;
            let scratch =
                tempfile::Builder::new().prefix("unfinished-export-").tempdir_in(beside)?;
            let partial = scratch.path().join("export");
            let written = if target.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("zip"))
            {
                let mut file = BufWriter::new(File::create(&partial)?);
                let name = target.file_stem().unwrap_or_default().to_string_lossy();
                let written = self.write_archive(BagWriter::zipped(&mut file, &name))?;
                file.into_inner()?.sync_all()?;
                written
            } else {
                self.write_archive(BagWriter::in_folder(&partial))?
            };
            fs::rename(partial, target)?;
            anyhow::Ok(written)
        };
        save().with_context(|| format!("cannot export to {}", target.display()))
    }

    /// The archive at one moment, whatever is changed meanwhile.
    pub fn write_archive(&self, mut bag: BagWriter) -> Result<Written> {
        let whole = self.viewer == Viewer::Staff;
        if whole {
            self.archive.log_export("the whole archive")?;
        }
        let written = self.archive.unchanging(|| {
            let label = Label {
                format: FORMAT.into(),
                version: Archive::FORMAT,
                whole,
                made_by: concat!("Hearken ", env!("CARGO_PKG_VERSION")).into(),
                made_at: format!("{:.0}", jiff::Timestamp::now()),
            };
            bag.add_bytes(LABEL, serde_json::to_string_pretty(&label)? + "\n")?;
            bag.add_bytes("README.txt", include_str!("README.txt"))?;
            let contents = self.contents()?;
            // PBCore has no empty collection.
            if contents.recordings > 0 {
                self.add_readable(&mut bag)?;
            }
            let missing =
                if whole { self.add_stored(&mut bag)? } else { self.add_public_sound(&mut bag)? };
            Ok(Written { contents, missing })
        })?;
        bag.finish()?;
        Ok(written)
    }

    fn add_readable(&self, bag: &mut BagWriter) -> Result<()> {
        for format in [CatalogueFormat::Csv, CatalogueFormat::Pbcore] {
            bag.add(&format!("catalogue.{}", format.extension()), |out| {
                self.catalogue(format, out)
            })?;
        }
        self.each(|recording| {
            [Format::Vtt, Format::Txt].into_iter().try_for_each(|format| {
                let name = file_name(&recording.id, &format!("transcript.{}", format.extension()));
                bag.add_bytes(
                    &name,
                    transcript_file(self.archive, self.viewer, &recording, format)?,
                )
            })
        })
    }

    fn add_stored(&self, bag: &mut BagWriter) -> Result<Vec<String>> {
        bag.add_bytes("schema.sql", self.archive.table_definitions()?)?;
        for table in self.archive.lasting_tables()? {
            bag.add(&table_name(&table), |out| self.archive.dump_table(&table, out))?;
        }
        let mut missing = Vec::new();
        let mut add = |id: &str, name: &str, path| {
            let name = file_name(id, name);
            match File::open(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => missing.push(name),
                file => _ = bag.add(&name, |out| Ok(io::copy(&mut file?, out)?))?,
            }
            Ok(())
        };
        self.archive.each_media_file(&mut add)?;
        // Staff may have moved an upload to where they keep their originals.
        self.archive.each_upload(
            |id, name, path| if path.exists() { add(id, name, path) } else { Ok(()) },
        )?;
        Ok(missing)
    }

    /// It is silent where it is sealed.
    fn add_public_sound(&self, bag: &mut BagWriter) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        self.each(|recording| {
            let (name, sound) =
                (file_name(&recording.id, "audio.mp3"), self.archive.sound(&recording));
            let Ok(length) = sound.length() else {
                missing.push(name);
                return Ok(());
            };
            bag.add(&name, |out| {
                let mut starts = (0..length).step_by(PIECE_BYTES as usize);
                starts.try_for_each(|start| {
                    Ok(out.write_all(&sound.read(start..start + PIECE_BYTES)?)?)
                })
            })
        })?;
        Ok(missing)
    }
}
