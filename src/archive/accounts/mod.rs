//! The people who may sign in, and what each may do.

pub(super) mod log;
pub(super) mod passwords;
pub(super) mod sign_in;

use std::str::FromStr;

use anyhow::{Result, ensure};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use super::{Archive, Refusal, Viewer};

const LONGEST_NAME: usize = 100;

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Editor,
    Administrator,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Reader, Self::Editor, Self::Administrator];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reader => "reader",
            Self::Editor => "editor",
            Self::Administrator => "administrator",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Reader => "Hears what is for readers only, as well as what is public.",
            Self::Editor => "Hears everything, and looks after recordings, transcripts and access.",
            Self::Administrator => "Also manages accounts, reads the log and removes recordings.",
        }
    }

    pub fn viewer(self) -> Viewer {
        if self == Self::Reader { Viewer::Reader } else { Viewer::Staff }
    }
}

impl FromStr for Role {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let known = Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name));
        known.ok_or(Refusal::new("a role is reader, editor or administrator"))
    }
}

impl FromSql for Role {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|error| FromSqlError::Other(Box::new(error)))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Account {
    #[serde(skip)]
    pub(super) key: i64,
    pub name: String,
    pub role: Role,
    pub added: String,
}

impl Account {
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (key, name) = (row.get("key")?, row.get("name")?);
        Ok(Self { key, name, role: row.get("role")?, added: row.get("added_at")? })
    }
}

pub(super) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Archive {
    pub fn accounts(&self) -> Result<Vec<Account>> {
        let mut select = self.db.prepare("SELECT * FROM accounts ORDER BY folded")?;
        Ok(select.query_map([], Account::from_row)?.collect::<Result<_, _>>()?)
    }

    pub fn account(&self, name: &str) -> Result<Account> {
        let sql = "SELECT * FROM accounts WHERE folded = ?";
        let found = self.db.query_row(sql, [folded(name)], Account::from_row).optional()?;
        Ok(found.ok_or_else(|| Refusal::new(format!("there is no account called \"{name}\"")))?)
    }

    pub fn has_administrator(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM accounts WHERE role = 'administrator'";
        Ok(self.db.prepare_cached(sql)?.exists([])?)
    }

    pub fn add_account(&self, name: &str, role: Role, password: &str) -> Result<Account> {
        let name = name.trim();
        // With no spaces, nobody can pass in the log for the "command line".
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || ".-_@+'".contains(c));
        ensure!(
            is_plain && (1..=LONGEST_NAME).contains(&name.chars().count()),
            Refusal::new(format!(
                "a name is 1 to {LONGEST_NAME} letters, digits or the signs . - _ @ + ' with no spaces, and starts with a letter or a digit"
            ))
        );
        let hash = passwords::hash(password, name)?;
        self.write(|db| {
            let added = db.execute(
                "INSERT OR IGNORE INTO accounts (name, folded, role, password) VALUES (?, ?, ?, ?)",
                params![name, folded(name), role.name(), hash],
            )?;
            ensure!(added > 0, Refusal::new(format!("there is already an account \"{name}\"")));
            self.log(db, "added an account", None, &format!("{name}, {}", role.name()))?;
            self.forget_attempts(name)?;
            self.account(name)
        })
    }

    pub fn set_role(&self, account: &Account, role: Role) -> Result<()> {
        self.keeping_an_administrator(|db| {
            db.execute("UPDATE accounts SET role = ? WHERE key = ?", (role.name(), account.key))?;
            self.log(db, "changed a role", None, &format!("{}, {}", account.name, role.name()))
        })
    }

    /// Also signs the account out everywhere. Its API tokens go on working.
    pub fn set_password(&self, account: &Account, password: &str) -> Result<()> {
        let hash = passwords::hash(password, &account.name)?;
        self.write(|db| {
            db.execute("UPDATE accounts SET password = ? WHERE key = ?", (hash, account.key))?;
            db.execute("DELETE FROM secrets WHERE kind != 'token' AND account = ?", [account.key])?;
            self.forget_attempts(&account.name)?;
            self.log(db, "changed a password", None, &account.name)
        })
    }

    pub fn remove_account(&self, account: &Account) -> Result<()> {
        self.keeping_an_administrator(|db| {
            db.execute("DELETE FROM accounts WHERE key = ?", [account.key])?;
            self.log(db, "removed an account", None, &account.name)
        })
    }

    fn keeping_an_administrator(&self, change: impl Fn(&Connection) -> Result<()>) -> Result<()> {
        self.write(|db| {
            let had_one = self.has_administrator()?;
            change(db)?;
            ensure!(
                !had_one || self.has_administrator()?,
                Refusal::new("that would leave no administrator; make another one first")
            );
            Ok(())
        })
    }
}
