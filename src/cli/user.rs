//! `hearken user` and `hearken log`

use std::io::{BufRead, IsTerminal, Read, stdin};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{self, Account, Archive, Logged, Role, TOKEN_DAYS};

#[derive(Subcommand)]
pub enum User {
    /// Make an account. Its password is asked for, or read from a pipe
    Add {
        name: String,
        /// reader, editor or administrator
        #[arg(long, default_value = "reader")]
        role: Role,
    },
    /// List the accounts
    List,
    /// Remove an account, with its sign-ins and its tokens
    Remove { name: String },
    /// Give an account a new password, and sign it out everywhere
    Password { name: String },
    /// Make an account a reader, an editor or an administrator
    Role { name: String, role: Role },
    /// Keep the tokens with which programs act as an account
    #[command(subcommand)]
    Token(Token),
}

#[derive(Subcommand)]
pub enum Token {
    /// Make a token and print it, this once
    Add {
        name: String,
        /// What it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
        /// How long it works
        #[arg(long, default_value_t = TOKEN_DAYS)]
        days: u32,
    },
    /// List the tokens that work
    List,
    /// Make a token stop working
    Revoke { number: i64 },
}

/// Never an argument, which other users and the shell's history would see.
fn read_password() -> Result<String> {
    if !stdin().is_terminal() {
        let line = stdin().lock().take(100_000).lines().next();
        return Ok(line.context("give the password on standard input")??);
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Again: ")?, "the two passwords differ");
    Ok(password)
}

impl User {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = match self {
            Self::Add { .. } => common.open_or_create_archive()?,
            _ => common.open_archive()?,
        };
        let (account, done) = match self {
            Self::Token(token) => return token.run(&archive, common),
            Self::List => {
                let accounts = archive.accounts()?;
                let line = |one: &Account| format!("{:<14} {}\n", one.role.name(), one.name);
                common.print(&json!({"accounts": accounts}), || {
                    accounts.iter().map(line).collect()
                })?;
                return Ok(Outcome::Clean);
            }
            Self::Add { name, role } => {
                (archive.add_account(&name, role, &read_password()?)?, "Added")
            }
            Self::Remove { name } => {
                let account = archive.account(&name)?;
                archive.remove_account(&account)?;
                (account, "Removed")
            }
            Self::Password { name } => {
                let account = archive.account(&name)?;
                archive.set_password(&account, &read_password()?)?;
                (account, "Changed the password of")
            }
            Self::Role { name, role } => {
                archive.set_role(&archive.account(&name)?, role)?;
                (archive.account(&name)?, "Changed the role of")
            }
        };
        common
            .print(&account, || format!("{done} {} ({}).\n", account.name, account.role.name()))?;
        Ok(Outcome::Clean)
    }
}

impl Token {
    fn run(self, archive: &Archive, common: &Common) -> Result<Outcome> {
        match self {
            Self::Add { name, label, days } => {
                let token = archive.new_token(&archive.account(&name)?, &label, days)?;
                eprintln!(
                    "Keep it now: it is not shown again. Send it as `Authorization: Bearer TOKEN`."
                );
                common.print(&json!({"token": token}), || format!("{token}\n"))?;
            }
            Self::List => {
                let tokens = archive.tokens(None)?;
                let line = |archive::Token { number, account, label, expires, .. }: &_| {
                    format!("{number:>4}  until {expires}  {account}  {}\n", printable(label))
                };
                common.print(&json!({"tokens": tokens}), || tokens.iter().map(line).collect())?;
            }
            Self::Revoke { number } => {
                archive.revoke_token(number, None)?;
                common
                    .print(&json!({"revoked": number}), || format!("Revoked token {number}.\n"))?;
            }
        }
        Ok(Outcome::Clean)
    }
}

#[derive(Args)]
pub struct Log {
    /// Only what was done to this recording
    recording: Option<String>,
    /// How many entries to show, newest first
    #[arg(long, default_value_t = 100)]
    limit: u32,
}

impl Log {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let removed = archive.removed()?;
        let id = |name: String| match removed.iter().any(|one| one.id == name) {
            true => Ok(name),
            false => archive.named(&name).map(|recording| recording.id),
        };
        let about = self.recording.map(id).transpose()?;
        let (total, entries) = archive.logged(about.as_deref(), 0..self.limit)?;
        let line = |Logged { time, actor, action, recording, file, detail }: &_| {
            let what = file.as_ref().or(recording.as_ref()).map(|what| format!(" [{what}]"));
            let detail = if detail.is_empty() { String::new() } else { format!(": {detail}") };
            printable(&format!("{time} UTC  {actor}  {action}{}{detail}", what.unwrap_or_default()))
                + "\n"
        };
        let json = json!({"total": total, "entries": entries});
        common.print(&json, || entries.iter().map(line).collect())?;
        Ok(Outcome::Clean)
    }
}
