//! Hashing passwords, and limiting how fast they can be guessed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::{Result, ensure};
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use rusqlite::OptionalExtension;
use unicode_normalization::UnicodeNormalization;

use super::folded;
use crate::archive::{Archive, Refusal};
use crate::files::fingerprint;

pub const SHORTEST_PASSWORD: usize = 10;
const LONGEST_PASSWORD: usize = 1_000;
const FREE_TRIES: i64 = 5;
const FIRST_WAIT_SECONDS: i64 = 30;
const LONGEST_WAIT_SECONDS: i64 = 15 * 60;
const FORGET_AFTER_SECONDS: i64 = 60 * 60;
const MOST_WAITING: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error("there have been too many tries; wait {seconds} seconds")]
pub struct Throttled {
    pub seconds: i64,
}

/// A hash takes 19 MiB and a whole core. One is made at a time, and a long queue is turned away.
fn in_turn<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static WAITING: AtomicUsize = AtomicUsize::new(0);
    static TURN: Mutex<()> = Mutex::new(());
    let result = if WAITING.fetch_add(1, Ordering::SeqCst) < MOST_WAITING {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    } else {
        Err(Throttled { seconds: 2 }.into())
    };
    WAITING.fetch_sub(1, Ordering::SeqCst);
    result
}

/// Keyboards differ in how they encode an accent.
fn normalised(password: &str) -> Vec<u8> {
    password.nfkc().take(LONGEST_PASSWORD * 4).collect::<String>().into_bytes()
}

fn argon2id(password: &str) -> Result<String> {
    Ok(Argon2::default().hash_password(&normalised(password))?.to_string())
}

pub(in crate::archive) fn hash(password: &str, name: &str) -> Result<String> {
    ensure!(
        (SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()),
        Refusal::new(format!(
            "a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
        ))
    );
    ensure!(folded(password) != folded(name), Refusal::new("a password must differ from the name"));
    in_turn(|| argon2id(password))
}

/// How long a name is shut out after its last try.
fn wait_seconds(tries: i64) -> i64 {
    match tries - FREE_TRIES {
        ..0 => 0,
        extra => (FIRST_WAIT_SECONDS << extra.min(16)).min(LONGEST_WAIT_SECONDS),
    }
}

impl Archive {
    /// The account's stored hash, if `password` is its own. A name that has no account takes as
    /// long and is throttled alike.
    ///
    /// A `browser` that has signed in to the account has a count of its own, so that nobody else's
    /// guesses keep it out.
    pub(super) fn check_password(
        &self,
        name: &str,
        password: &str,
        browser: &str,
    ) -> Result<Option<String>> {
        static DECOY: LazyLock<String> = LazyLock::new(|| argon2id("").unwrap_or_default());
        in_turn(|| {
            let decoy = &*DECOY;
            let counted = self.known_browser(name, browser)?.unwrap_or(name.into());
            self.count_attempt(&counted)?;
            let sql = "SELECT password FROM accounts WHERE folded = ?";
            let stored: Option<String> =
                self.db.query_row(sql, [folded(name)], |row| row.get(0)).optional()?;
            let hash = PasswordHash::new(stored.as_ref().unwrap_or(decoy))?;
            let fits = Argon2::default().verify_password(&normalised(password), &hash).is_ok();
            let right = stored.filter(|_| fits);
            if right.is_some() {
                self.forget_attempts(&counted)?;
            }
            Ok(right)
        })
    }

    fn count_attempt(&self, name: &str) -> Result<()> {
        let name = fingerprint(&[folded(name)]);
        self.write(|db| {
            db.execute(
                "DELETE FROM attempts WHERE last_at < unixepoch() - ?",
                [FORGET_AFTER_SECONDS],
            )?;
            let sql = "SELECT tries, unixepoch() - last_at FROM attempts WHERE name_sha256 = ?";
            let (tries, since): (i64, i64) =
                db.query_row(sql, [&name], |row| row.try_into()).optional()?.unwrap_or_default();
            let seconds = wait_seconds(tries) - since.max(0);
            ensure!(seconds <= 0, Throttled { seconds });
            db.execute("REPLACE INTO attempts VALUES (?, ?, unixepoch())", (&name, tries + 1))?;
            Ok(())
        })
    }

    pub(super) fn forget_attempts(&self, name: &str) -> Result<()> {
        let name = fingerprint(&[folded(name)]);
        self.db.execute("DELETE FROM attempts WHERE name_sha256 = ?", [name])?;
        Ok(())
    }
}

#[test]
fn the_wait_doubles_up_to_a_limit() {
    assert_eq!([0, 4, 5, 6, 9, 10, 1_000].map(wait_seconds), [0, 0, 30, 60, 480, 900, 900]);
}
