//! What the archive calls itself to others. Nothing is assumed until someone says.

use anyhow::{Result, ensure};
use rusqlite::OptionalExtension;
use serde::Serialize;

use crate::archive::{Archive, Refusal};

const LONGEST: usize = 300;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Repository {
    pub name: String,
    /// Of someone whom harvesters can write to.
    pub email: String,
    /// ISO 3166 alpha-2.
    pub country: String,
}

impl Repository {
    pub fn can_be_harvested(&self) -> bool {
        !self.name.is_empty() && !self.email.is_empty()
    }

    /// Such as "GB, Town Archive".
    pub fn with_country(&self) -> String {
        match self.name.is_empty() || self.country.is_empty() {
            true => self.name.clone(),
            false => format!("{}, {}", self.country, self.name),
        }
    }
}

fn is_email(text: &str) -> bool {
    !text.contains(char::is_whitespace)
        && text.split_once('@').is_some_and(|(user, host)| {
            !user.is_empty() && host.contains('.') && !host.split('.').any(str::is_empty)
        })
}

impl Archive {
    pub fn repository(&self) -> Result<Repository> {
        let mut select = self.db.prepare_cached("SELECT name, email, country FROM repository")?;
        let (name, email, country) =
            select.query_row([], |row| row.try_into()).optional()?.unwrap_or_default();
        Ok(Repository { name, email, country })
    }

    pub fn set_repository(&self, Repository { name, email, country }: &Repository) -> Result<()> {
        let (name, email, country) = (name.trim(), email.trim(), country.trim().to_uppercase());
        let is_line =
            |text: &str| text.chars().count() <= LONGEST && !text.contains(char::is_control);
        ensure!(
            is_line(name) && is_line(email),
            Refusal::new(format!(
                "a name or an address is one line of at most {LONGEST} characters"
            ))
        );
        ensure!(
            email.is_empty() || is_email(email),
            Refusal::new(format!("\"{email}\" is not an email address"))
        );
        ensure!(
            matches!(country.as_bytes(), [] | [b'A'..=b'Z', b'A'..=b'Z']),
            Refusal::new("a country is two letters, such as US or ZA")
        );
        self.write(|db| {
            // The name is in every harvested record.
            if name != self.repository()?.name {
                db.execute("UPDATE datestamps SET changed_at = unixepoch()", [])?;
            }
            db.execute("REPLACE INTO repository VALUES (1, ?, ?, ?)", (name, email, &country))?;
            self.log(db, "changed the feeds' settings", None, &format!("{name} {email} {country}"))
        })
    }
}
