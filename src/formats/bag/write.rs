//! Writing a bag from start to end, with no going back, so that it can be sent as it is made.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::{DECLARATION, INFO, MANIFEST, OXUM, PAYLOAD, Summed};

pub struct BagWriter<'a> {
    place: Place<'a>,
    manifest: String,
    bytes: u64,
}

enum Place<'a> {
    Folder(&'a Path),
    /// With the name of the one folder in it.
    Zip(Box<ZipWriter<StreamWriter<&'a mut dyn Write>>>, &'a str),
}

impl Place<'_> {
    fn create(&mut self, name: &str) -> Result<Box<dyn Write + '_>> {
        match self {
            Self::Folder(folder) => {
                let path = folder.join(name);
                fs::create_dir_all(path.parent().context("a file has a folder")?)?;
                Ok(Box::new(File::create_new(path)?))
            }
            Self::Zip(zip, folder) => {
                // Sound is deflated too: some programs cannot find the end of a streamed file otherwise.
                let options = SimpleFileOptions::default().compression_level(Some(1));
                zip.start_file(format!("{folder}/{name}"), options.large_file(true))?;
                Ok(Box::new(zip))
            }
        }
    }
}

impl<'a> BagWriter<'a> {
    pub fn in_folder(folder: &'a Path) -> Self {
        Self { place: Place::Folder(folder), manifest: String::new(), bytes: 0 }
    }

    pub fn zipped(out: &'a mut dyn Write, name: &'a str) -> Self {
        let place = Place::Zip(Box::new(ZipWriter::new_stream(out)), name);
        Self { place, manifest: String::new(), bytes: 0 }
    }

    /// Adds a file to the payload.
    pub fn add<T>(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let name = format!("{PAYLOAD}{name}");
        let mut file = BufWriter::with_capacity(1 << 16, Summed::new(self.place.create(&name)?));
        let result = write(&mut file).with_context(|| format!("cannot write {name}"))?;
        file.flush()?;
        self.manifest += &format!("{}  {name}\n", file.get_ref().checksum());
        self.bytes += file.get_ref().bytes;
        Ok(result)
    }

    pub fn add_bytes(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        self.add(name, |file| Ok(file.write_all(content.as_ref())?))
    }

    /// Only now is it a bag.
    pub fn finish(mut self) -> Result<()> {
        let (today, files) = (jiff::ZonedDateTime::now().date(), self.manifest.lines().count());
        let info = format!("Bagging-Date: {today}\n{OXUM}{}.{files}\n", self.bytes);
        let declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
        for (name, text) in [(MANIFEST, &*self.manifest), (INFO, &info), (DECLARATION, declaration)]
        {
            self.place.create(name)?.write_all(text.as_bytes())?;
        }
        if let Place::Zip(zip, _) = self.place {
            zip.finish()?.flush()?;
        }
        Ok(())
    }
}
