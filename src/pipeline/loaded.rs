//! A model that is loaded when it is first needed.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

/// A run must not wait on a failed download for every file, nor a worker remember one for life.
const FAILURE_STANDS: Duration = Duration::from_secs(60);

pub struct Loaded<T> {
    model: OnceLock<T>,
    /// The last failure's message, and until when it stands. Whoever is loading holds the lock.
    failure: Mutex<Option<(String, Instant)>>,
}

impl<T> Default for Loaded<T> {
    fn default() -> Self {
        Self { model: OnceLock::new(), failure: Mutex::default() }
    }
}

impl<T> From<T> for Loaded<T> {
    fn from(model: T) -> Self {
        Self { model: model.into(), ..Self::default() }
    }
}

impl<T> Loaded<T> {
    pub fn get_or_load(&self, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        match (self.model.get(), &*failure) {
            (Some(model), _) => Ok(model),
            (None, Some((cause, until))) if Instant::now() < *until => bail!("{cause}"),
            _ => {
                let model = load().inspect_err(|cause| {
                    *failure = Some((format!("{cause:#}"), Instant::now() + FAILURE_STANDS));
                })?;
                Ok(self.model.get_or_init(|| model))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_stands_for_a_while_and_a_model_for_good() {
        let loaded = Loaded::default();
        let get = |load: fn() -> Result<u8>| loaded.get_or_load(load).map_err(|e| e.to_string());
        assert_eq!(get(|| bail!("no network")), Err("no network".into()));
        assert_eq!(get(|| Ok(1)), Err("no network".into()));
        loaded.failure.lock().unwrap().as_mut().unwrap().1 = Instant::now();
        assert_eq!([get(|| Ok(2)), get(|| Ok(3))], [Ok(&2), Ok(&2)]);
    }
}
