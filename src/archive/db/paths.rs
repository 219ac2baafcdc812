//! Paths as the database holds them: bytes, since they need not be UTF-8.

use std::path::{Path, PathBuf};

pub(in crate::archive) fn stored(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(in crate::archive) fn restored(stored: Vec<u8>) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(stored).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(&stored).into_owned().into()
}
