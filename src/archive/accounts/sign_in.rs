//! Sessions, API tokens and the one-time link. Only hashes of these secrets are stored.

use anyhow::{Result, ensure};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use super::folded;
use crate::archive::{Account, Archive, Refusal, Role};
use crate::files::{fingerprint, random_hex, sha256};

const LINK_DAYS: u32 = 1;
pub const SESSION_DAYS: u32 = 14;
pub const BROWSER_DAYS: u32 = 365;
pub const TOKEN_DAYS: u32 = 365;
const LONGEST_LABEL: usize = 200;
/// The link is for making the first administrator. Once there is one, it and its sessions are void.
const VALID: &str = "sha256 = ? AND kind = ? AND expires_at > unixepoch()
    AND (account IS NOT NULL OR NOT EXISTS (SELECT 1 FROM accounts WHERE role = 'administrator'))";

#[derive(Clone)]
pub enum Credential {
    Session(String),
    Token(String),
}

/// Someone who has signed in.
#[derive(Clone)]
pub struct Member {
    /// None for whoever opened the one-time link.
    pub account: Option<Account>,
}

impl Member {
    pub fn name(&self) -> &str {
        self.account.as_ref().map_or("one-time link", |account| &account.name)
    }

    pub fn role(&self) -> Role {
        self.account.as_ref().map_or(Role::Administrator, |account| account.role)
    }
}

#[derive(Serialize)]
pub struct Token {
    pub number: i64,
    pub account: String,
    pub label: String,
    pub made: String,
    pub expires: String,
}

fn browser_secret(name: &str, browser: &str) -> String {
    fingerprint(&[&folded(name), browser])
}

impl Archive {
    /// The secret of a link that signs one browser in, while the archive has no administrator.
    pub fn new_link(&self) -> Result<Option<String>> {
        (!self.has_administrator()?)
            .then(|| self.new_secret("link", None, "", LINK_DAYS))
            .transpose()
    }

    /// Spends a link on a session. `None` if it is wrong, used or too old.
    pub fn sign_in_by_link(&self, link: &str) -> Result<Option<String>> {
        let session = || self.new_secret("session", None, "", SESSION_DAYS);
        self.forget(link, "link")?.then(session).transpose()
    }

    /// A new session, or `None` if the name or the password is wrong. `browser` is a secret that
    /// the browser keeps, or empty.
    pub fn sign_in(&self, name: &str, password: &str, browser: &str) -> Result<Option<String>> {
        let Some(hash) = self.check_password(name, password, browser)? else { return Ok(None) };
        self.write(|db| {
            // By its hash, so that a password which was changed meanwhile starts nothing.
            let sql = "SELECT * FROM accounts WHERE password = ?";
            let account = db.query_row(sql, [hash], Account::from_row).optional()?;
            account.map(|account| self.session_in(browser, &account)).transpose()
        })
    }

    pub fn new_session(&self, account: &Account) -> Result<String> {
        self.new_secret("session", Some(account), "", SESSION_DAYS)
    }

    fn session_in(&self, browser: &str, account: &Account) -> Result<String> {
        if !browser.is_empty() {
            let secret = browser_secret(&account.name, browser);
            self.store_secret(&secret, "browser", Some(account), "", BROWSER_DAYS)?;
        }
        self.new_session(account)
    }

    /// What to count a browser's tries under, if it has signed in with this name's present password.
    pub(super) fn known_browser(&self, name: &str, browser: &str) -> Result<Option<String>> {
        let secret = browser_secret(name, browser);
        let mut select = self.db.prepare_cached(&format!("SELECT 1 FROM secrets WHERE {VALID}"))?;
        Ok(select.exists([&sha256(secret.as_bytes())?, "browser"])?.then_some(secret))
    }

    /// Ends all the account's sessions, and gives a new one.
    pub fn change_password(
        &self,
        account: &Account,
        old: &str,
        new: &str,
        browser: &str,
    ) -> Result<String> {
        let is_right = self.check_password(&account.name, old, browser)?.is_some();
        ensure!(is_right, Refusal::new("that is not your present password"));
        self.set_password(account, new)?;
        self.session_in(browser, account)
    }

    pub fn sign_out(&self, session: &str) -> Result<()> {
        self.forget(session, "session").map(drop)
    }

    pub fn member(&self, credential: &Credential) -> Result<Option<Member>> {
        let (secret, kind) = match credential {
            Credential::Session(secret) => (secret, "session"),
            Credential::Token(secret) => (secret, "token"),
        };
        let mut select = self.db.prepare_cached(&format!(
            "SELECT account, accounts.* FROM secrets LEFT JOIN accounts ON accounts.key = account WHERE {VALID}"
        ))?;
        let member = select.query_row([&sha256(secret.as_bytes())?, kind], |row| {
            let account = row.get::<_, Option<i64>>(0)?.map(|_| Account::from_row(row));
            Ok(Member { account: account.transpose()? })
        });
        Ok(member.optional()?)
    }

    /// A secret that acts as the account. It cannot be read again.
    pub fn new_token(&self, account: &Account, label: &str, days: u32) -> Result<String> {
        ensure!((1..=36_500).contains(&days), Refusal::new("a token lasts 1 to 36,500 days"));
        ensure!(
            label.chars().count() <= LONGEST_LABEL,
            Refusal::new(format!("a label has at most {LONGEST_LABEL} characters"))
        );
        self.write(|db| {
            let token = self.new_secret("token", Some(account), label.trim(), days)?;
            let detail = format!("number {}, for {}", db.last_insert_rowid(), account.name);
            self.log(db, "made an API token", None, &detail)?;
            Ok(token)
        })
    }

    /// Those of one account, or everyone's.
    pub fn tokens(&self, of: Option<&Account>) -> Result<Vec<Token>> {
        let mut select = self.db.prepare(
            "SELECT secrets.key, name, label, date(made_at), date(expires_at, 'unixepoch')
             FROM secrets JOIN accounts ON accounts.key = account
             WHERE kind = 'token' AND expires_at > unixepoch() AND account = coalesce(?, account) ORDER BY 1",
        )?;
        let tokens = select.query_map([of.map(|account| account.key)], |row| {
            let (number, account, label, made, expires) = row.try_into()?;
            Ok(Token { number, account, label, made, expires })
        })?;
        Ok(tokens.collect::<Result<_, _>>()?)
    }

    /// With `of`, only if the token is that account's.
    pub fn revoke_token(&self, number: i64, of: Option<&Account>) -> Result<()> {
        self.write(|db| {
            let revoked = db.execute(
                "DELETE FROM secrets WHERE kind = 'token' AND key = ? AND account = coalesce(?, account)",
                (number, of.map(|account| account.key)),
            )?;
            ensure!(revoked > 0, Refusal::new(format!("there is no token number {number}")));
            self.log(db, "revoked an API token", None, &format!("number {number}"))
        })
    }

    fn new_secret(
        &self,
        kind: &str,
        of: Option<&Account>,
        label: &str,
        days: u32,
    ) -> Result<String> {
        let secret = random_hex::<24>()?;
        self.store_secret(&secret, kind, of, label, days).map(|()| secret)
    }

    fn store_secret(
        &self,
        secret: &str,
        kind: &str,
        of: Option<&Account>,
        label: &str,
        days: u32,
    ) -> Result<()> {
        self.db.execute("DELETE FROM secrets WHERE expires_at <= unixepoch()", [])?;
        self.db.execute(
            "REPLACE INTO secrets (sha256, kind, account, label, expires_at)
             VALUES (?, ?, ?, ?, unixepoch() + ? * 86400)",
            params![sha256(secret.as_bytes())?, kind, of.map(|account| account.key), label, days],
        )?;
        Ok(())
    }

    fn forget(&self, secret: &str, kind: &str) -> Result<bool> {
        Ok(self.db.execute(
            &format!("DELETE FROM secrets WHERE {VALID}"),
            [&sha256(secret.as_bytes())?, kind],
        )? > 0)
    }
}
