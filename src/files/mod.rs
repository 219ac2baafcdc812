//! Finding files, telling them apart, fetching and mapping them, writing them whole, and taking turns at them.

mod atomic;
mod bounds;
pub mod download;
mod mapped;
mod own;
mod walk;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

use crossbeam_channel::{Receiver, Sender, bounded};
use sha2::{Digest, Sha256};

pub use atomic::{IfExists, commit, write_atomically};
pub use bounds::Bounds;
pub use mapped::Mapped;
pub use own::{delete_file, keep_aside, own_entries, write_keeping};
pub use walk::{Unwalkable, Walked, walk};

/// Enough to see, without reading it, that a file is as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub size: i64,
    pub modified_ns: i64,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Self { size: metadata.len() as i64, modified_ns: modified.as_nanos() as i64 })
    }
}

pub fn sha256(mut content: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// A short name for a list of texts, which changes when any of them does.
pub fn fingerprint(texts: &[impl AsRef<str>]) -> String {
    let mut hasher = Sha256::new();
    for text in texts {
        hasher.update((text.as_ref().len() as u64).to_le_bytes());
        hasher.update(text.as_ref());
    }
    hex::encode(&hasher.finalize()[..8])
}

/// One that other users of the machine cannot look into.
pub fn private_temporary_folder(prefix: &str) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir()
}

/// Lets only so many threads do something at once.
pub struct Semaphore(Sender<()>, Receiver<()>);

impl Semaphore {
    pub fn new(at_once: usize) -> Self {
        let (taken, given_back) = bounded(at_once);
        Self(taken, given_back)
    }

    /// A rayon thread takes no turn. Whenever it waits for its pool it runs other jobs, so it could
    /// come to wait for a turn that it holds itself. The pool's size is its limit.
    pub fn take<T>(&self, work: impl FnOnce() -> T) -> T {
        if rayon::current_thread_index().is_some() {
            return work();
        }
        struct Turn<'a>(&'a Receiver<()>);
        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                let _ = self.0.recv();
            }
        }
        let _turn = self.0.send(()).map(|()| Turn(&self.1));
        work()
    }
}

/// Waits until no other process or thread holds the lock. It lasts until the result is dropped,
/// and a kill releases it.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_lock(path)?;
    file.lock()?;
    Ok(file)
}

/// Makes a file to lock, or opens the one that is there and leaves what it holds.
pub fn open_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

pub fn random_hex<const BYTES: usize>() -> anyhow::Result<String> {
    let mut bytes = [0; BYTES];
    anyhow::Context::context(getrandom::fill(&mut bytes), "the system gives no random numbers")?;
    Ok(hex::encode(bytes))
}
