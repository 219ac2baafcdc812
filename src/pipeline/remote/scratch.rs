//! A worker's or a cluster node's own folder, for audio and models that may be restricted.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use regex::Regex;
use tempfile::TempDir;

use crate::files::{lock, own_entries, private_temporary_folder};

const PREFIX: &str = "hearken-worker-";
const LOCK: &str = "in-use";

pub struct Scratch {
    folder: TempDir,
    _in_use: File,
    /// When each model in the folder was last needed.
    pub models: Mutex<HashMap<PathBuf, Instant>>,
}

impl Scratch {
    /// It also deletes what killed workers have left.
    pub fn new() -> io::Result<Self> {
        let name = Regex::new(&format!("^{PREFIX}[0-9A-Za-z]{{6}}$")).expect("a valid pattern");
        for folder in own_entries(&std::env::temp_dir(), |own| name.is_match(own))? {
            if File::open(folder.join(LOCK)).is_ok_and(|mark| mark.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(folder);
            }
        }
        let folder = private_temporary_folder(PREFIX)?;
        // Locked before it has its name, or another worker might find it free.
        let (unnamed, mark) = (folder.path().join("new"), folder.path().join(LOCK));
        let _in_use = lock(&unnamed)?;
        fs::rename(unnamed, mark)?;
        Ok(Self { folder, _in_use, models: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Systems clear out their temporary folders.
    pub fn is_there(&self) -> bool {
        self.path().join(LOCK).exists()
    }
}
