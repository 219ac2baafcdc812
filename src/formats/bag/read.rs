//! Reading a bag that may be damaged or hostile. Nothing is ever written under a name that it gives.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::{DECLARATION, INFO, MANIFEST, OXUM, PAYLOAD, Summed};

/// A zip file may unpack to this many times its size, or to [`ALWAYS_ALLOWED`] bytes.
const MOST_EXPANSION: u64 = 200;
const ALWAYS_ALLOWED: u64 = 256 << 20;
/// Room for the checksums of four million files.
const LONGEST_MANIFEST: u64 = 512 << 20;

pub struct BagReader {
    place: Place,
    /// The checksum of each file of the payload that has not been read yet.
    unread: BTreeMap<String, String>,
}

enum Place {
    Folder(PathBuf),
    /// With what the names of the bag's files begin with.
    Zip(ZipArchive<BufReader<File>>, String),
}

impl Place {
    fn of(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.canonicalize()?));
        }
        let zip = ZipArchive::new(BufReader::new(File::open(path)?));
        let mut zip = zip.ok().context("it is cut short, or is not a zip file")?;
        let (mut unpacked, mut prefix) = (0_u64, String::new());
        for number in 0..zip.len() {
            let entry = zip.by_index_raw(number)?;
            unpacked = unpacked.saturating_add(entry.size());
            let name = String::from_utf8_lossy(entry.name_raw());
            if let Some((folder, DECLARATION)) = name.split_once('/') {
                prefix = format!("{folder}/");
            }
        }
        ensure!(
            unpacked <= ALWAYS_ALLOWED.max(path.metadata()?.len().saturating_mul(MOST_EXPANSION)),
            "it would unpack to more than {MOST_EXPANSION} times its size"
        );
        Ok(Self::Zip(zip, prefix))
    }

    /// Its limit is the file's size, which a zip file may have lied about.
    fn open(&mut self, name: &str) -> Result<io::Take<Box<dyn Read + '_>>> {
        let missing = || format!("{name} is missing");
        let (size, file): (_, Box<dyn Read>) = match self {
            Self::Folder(folder) => {
                let path = folder.join(name).canonicalize().ok().with_context(missing)?;
                ensure!(
                    path.starts_with(folder) && path.is_file(),
                    "{name} is not a plain file within it"
                );
                (path.metadata()?.len(), Box::new(File::open(path)?))
            }
            Self::Zip(zip, prefix) => {
                let entry = zip.by_name(&format!("{prefix}{name}")).ok().with_context(missing)?;
                (entry.size(), Box::new(entry))
            }
        };
        Ok(file.take(size))
    }

    fn text(&mut self, name: &str) -> Result<String> {
        let file = self.open(name)?;
        ensure!(file.limit() <= LONGEST_MANIFEST, "{name} is over {} MB", LONGEST_MANIFEST >> 20);
        io::read_to_string(file).with_context(|| format!("{name} is damaged"))
    }
}

impl BagReader {
    /// Checks that it is complete. Each file's checksum is checked as it is read.
    pub fn open(path: &Path) -> Result<Self> {
        let mut place = Place::of(path)?;
        place.open(DECLARATION).context("it is not a finished export")?;
        let (mut unread, mut bytes) = (BTreeMap::new(), 0_u64);
        for (number, line) in (1..).zip(place.text(MANIFEST)?.lines()) {
            let (checksum, name) = line.split_once([' ', '\t']).unwrap_or_default();
            let name = name.trim_start();
            let within = name
                .strip_prefix(PAYLOAD)
                .filter(|_| !name.split(['/', '\\']).any(|part| part == ".."));
            let within = within.with_context(|| {
                format!("line {number} of {MANIFEST} names no file under {PAYLOAD}")
            })?;
            bytes = bytes.saturating_add(place.open(name)?.limit());
            unread.insert(within.to_owned(), checksum.to_lowercase());
        }
        let oxum = format!("{OXUM}{bytes}.{}", unread.len());
        ensure!(
            place.text(INFO)?.lines().any(|line| line == oxum),
            "it is damaged: the number or size of its files is not what {INFO} says"
        );
        Ok(Self { place, unread })
    }

    pub fn has(&self, name: &str) -> bool {
        self.unread.contains_key(name)
    }

    /// Reads a file of the payload, once. What `read` was given can be trusted only if this succeeds.
    pub fn read<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
    ) -> Result<T> {
        let path = format!("{PAYLOAD}{name}");
        let checksum = self.unread.remove(name).with_context(|| format!("{path} is missing"))?;
        let mut file = BufReader::with_capacity(1 << 16, Summed::new(self.place.open(&path)?));
        let result = read(&mut file);
        let whole = io::copy(&mut file, &mut io::sink()).is_ok();
        ensure!(
            whole && file.get_ref().checksum() == checksum,
            "{path} is damaged: its checksum is wrong"
        );
        result.context(path)
    }

    /// Checks the files that were not read.
    pub fn finish(mut self) -> Result<()> {
        while let Some(name) = self.unread.keys().next().cloned() {
            self.read(&name, |_| Ok(()))?;
        }
        Ok(())
    }
}
