//! A large file that is read piece by piece without staying in memory.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;

pub struct Mapped(Mmap);

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl Mapped {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: model files are replaced by renaming, and never changed in place.
        unsafe { Mmap::map(&File::open(path)?) }.map(Self)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Lends out a piece and then gives its pages back. `None` if the file ends before it does.
    pub fn read<T>(&self, piece: Range<usize>, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let result = read(self.0.get(piece.clone())?);
        // SAFETY: the map is read-only, so a dropped page comes back from the file unchanged.
        #[cfg(unix)]
        let _ = unsafe {
            self.0.unchecked_advise_range(
                memmap2::UncheckedAdvice::DontNeed,
                piece.start,
                piece.len(),
            )
        };
        Some(result)
    }
}
