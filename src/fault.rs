//! Whose fault an error is: the request's, a file's or the machine's.

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};

/// Why something that was asked for cannot be done, in words for whoever asked.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// A file's own fault, which stops nothing else.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct BadFile(pub anyhow::Error);

/// The disk or a program failed. It says nothing of the file in hand, and the next would fare no better.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct MachineFailure(anyhow::Error);

impl MachineFailure {
    pub fn new(cause: impl Into<anyhow::Error>) -> Self {
        Self(cause.into())
    }

    /// The database's errors and a full disk count without being marked.
    pub fn is_behind(error: &anyhow::Error) -> bool {
        let is_full = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
        };
        error.chain().any(|cause| {
            cause.is::<Self>()
                || cause.is::<rusqlite::Error>()
                || cause.downcast_ref().is_some_and(is_full)
        })
    }
}

/// Parts the outcome of work on one file. The outer error is the machine's, so `?` stops the run.
pub fn blame<T>(outcome: Result<T>) -> Result<Result<T, BadFile>> {
    match outcome {
        Err(error) if MachineFailure::is_behind(&error) => Err(error),
        other => Ok(other.map_err(BadFile)),
    }
}

/// For work on what someone has sent: whatever is wrong with it is theirs to mend.
pub fn refuse_bad_input<T>(outcome: Result<T>) -> Result<T> {
    Ok(blame(outcome)?.map_err(|bad| Refusal::new(format!("{:#}", bad.0)))?)
}

/// Makes an error of a panic, so that one piece of work cannot end a server or a worker.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("Hearken failed; its log says where")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machine_s_failures_stop_a_run_and_every_message_is_kept() {
        let io = |kind: ErrorKind| anyhow::Error::from(io::Error::from(kind));
        for (error, stops) in [
            (anyhow!("it has no sound"), false),
            (io(ErrorKind::PermissionDenied), false),
            (Refusal::new("it is too long").into(), false),
            (io(ErrorKind::StorageFull), true),
            (rusqlite::Error::InvalidQuery.into(), true),
            (MachineFailure::new(io(ErrorKind::PermissionDenied).context("a copy")).into(), true),
        ] {
            let error = error.context("while reading");
            let message = format!("{error:#}");
            let (stopped, error) = match blame::<()>(Err(error)) {
                Ok(outcome) => (false, outcome.unwrap_err().0),
                Err(error) => (true, error),
            };
            assert_eq!((stopped, format!("{error:#}")), (stops, message));
        }
    }
}
