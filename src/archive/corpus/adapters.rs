//! The acoustic adapters, and which recordings each is for.

use anyhow::{Result, ensure};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;

use crate::archive::{Archive, Recording, Refusal, Viewer};
use crate::formats::catalogue::{Description, listed};
use crate::text::folded;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdapterScope {
    Speaker(String),
    Collection(String),
}

impl AdapterScope {
    fn columns(&self) -> (&'static str, &str) {
        match self {
            Self::Speaker(name) => ("speaker", name),
            Self::Collection(name) => ("collection", name),
        }
    }

    /// Those that a recording would take, the best first.
    pub fn all_of(description: &Description) -> impl Iterator<Item = Self> {
        let speakers = listed(&description.speaker).map(|name| Self::Speaker(name.into()));
        speakers.chain([Self::Collection(description.collection.clone())])
    }

    pub fn covers(&self, description: &Description) -> bool {
        let key = |one: &Self| (one.columns().0, folded(one.columns().1));
        Self::all_of(description).any(|other| key(&other) == key(self))
    }
}

impl std::fmt::Display for AdapterScope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "the {} \"{}\"", self.columns().0, self.columns().1)
    }
}

#[derive(Debug, Serialize)]
pub struct Installed {
    #[serde(flatten)]
    pub scope: AdapterScope,
    pub recognizer: String,
    pub wer_before: f64,
    pub wer_after: f64,
}

impl Archive {
    /// `sources` are as they were when it began to learn from them.
    pub fn install_adapter(
        &self,
        about: &Installed,
        weights: &[u8],
        sources: &[Recording],
    ) -> Result<()> {
        let (kind, name) = about.scope.columns();
        self.write(|db| {
            db.execute("DELETE FROM adapters WHERE kind = ? AND folded = ?", [kind, &folded(name)])?;
            db.execute(
                "INSERT INTO adapters (kind, name, folded, recognizer, wer_before, wer_after, weights) VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![kind, name, folded(name), about.recognizer, about.wer_before, about.wer_after, weights],
            )?;
            let adapter = db.last_insert_rowid();
            for then in sources {
                let now = self.recording(Viewer::Staff, &then.id)?;
                ensure!(
                    now.is_some_and(|now| now.sealed_ms() == then.sealed_ms() && ((now.access, now.holds.len()) == (then.access, then.holds.len()) || !now.is_restricted())),
                    Refusal::new(format!("{} was restricted meanwhile, so the adapter is not kept", then.file_name))
                );
                db.execute("REPLACE INTO adapter_sources VALUES (?, ?)", [then.key, adapter])?;
            }
            self.log(db, "installed an adapter", None, kind)
        })
    }

    pub fn remove_adapter(&self, scope: &AdapterScope) -> Result<()> {
        let (kind, name) = scope.columns();
        self.write(|db| {
            let removed = db.execute(
                "DELETE FROM adapters WHERE kind = ? AND folded = ?",
                [kind, &folded(name)],
            )?;
            ensure!(removed > 0, Refusal::new(format!("{scope} has no adapter")));
            self.log(db, "removed an adapter", None, kind)
        })
    }

    pub fn adapters(&self) -> Result<Vec<Installed>> {
        let mut select = self.db.prepare("SELECT kind = 'speaker', name, recognizer, wer_before, wer_after FROM adapters ORDER BY kind, folded")?;
        let all = select.query_map([], |row| {
            let (is_speaker, name, recognizer, wer_before, wer_after) = row.try_into()?;
            let scope = if is_speaker {
                AdapterScope::Speaker(name)
            } else {
                AdapterScope::Collection(name)
            };
            Ok(Installed { scope, recognizer, wer_before, wer_after })
        })?;
        Ok(all.collect::<Result<_, _>>()?)
    }

    /// The model and the weights of the first of these that has an adapter.
    pub fn adapter_for(
        &self,
        wanted: impl IntoIterator<Item = AdapterScope>,
    ) -> Result<Option<(String, Vec<u8>)>> {
        let mut select = self.db.prepare_cached(
            "SELECT recognizer, weights FROM adapters WHERE kind = ? AND folded = ?",
        )?;
        let mut find = |(kind, name): (&str, &str)| {
            select.query_row([kind, &folded(name)], |row| row.try_into()).optional()
        };
        Ok(wanted.into_iter().find_map(|scope| find(scope.columns()).transpose()).transpose()?)
    }
}
