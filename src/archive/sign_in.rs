//! One-time sign-in links, and the sessions that they start. Only hashes of the secrets are stored.

use anyhow::Result;
use rusqlite::params;

use super::{Archive, Viewer, random_hex};
use crate::files::sha256;

const LINK_DAYS: i64 = 1;
pub const SESSION_DAYS: i64 = 30;
const VALID: &str = "sha256 = ? AND kind = ? AND expires_at > unixepoch()";

impl Archive {
    pub fn new_sign_in_token(&self) -> Result<String> {
        self.new_secret("link", LINK_DAYS)
    }

    /// Spends a token on a session. `None` if it is wrong, used or too old.
    pub fn sign_in(&self, token: &str) -> Result<Option<String>> {
        self.forget(token, "link")?.then(|| self.new_secret("session", SESSION_DAYS)).transpose()
    }

    pub fn sign_out(&self, session: &str) -> Result<()> {
        self.forget(session, "session").map(drop)
    }

    pub fn viewer(&self, session: Option<&str>) -> Result<Viewer> {
        let Some(session) = session else { return Ok(Viewer::Public) };
        let mut select = self.db.prepare_cached(&format!("SELECT 1 FROM secrets WHERE {VALID}"))?;
        Ok(if select.exists([&sha256(session.as_bytes())?, "session"])? {
            Viewer::Staff
        } else {
            Viewer::Public
        })
    }

    fn new_secret(&self, kind: &str, days: i64) -> Result<String> {
        let secret = random_hex::<24>()?;
        self.db.execute("DELETE FROM secrets WHERE expires_at <= unixepoch()", [])?;
        self.db.execute(
            "INSERT INTO secrets VALUES (?, ?, unixepoch() + ? * 86400)",
            params![sha256(secret.as_bytes())?, kind, days],
        )?;
        Ok(secret)
    }

    fn forget(&self, secret: &str, kind: &str) -> Result<bool> {
        Ok(self.db.execute(
            &format!("DELETE FROM secrets WHERE {VALID}"),
            [&sha256(secret.as_bytes())?, kind],
        )? > 0)
    }
}
