//! A recording's access as two things apart: how far it may go, and whether anyone has released it.

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::archive::{Access, Recording};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::archive) struct Terms {
    /// Never [`Access::Unpublished`].
    pub limit: Access,
    pub is_released: bool,
}

impl From<Access> for Terms {
    fn from(access: Access) -> Self {
        match access {
            Access::Unpublished => Self { limit: Access::Public, is_released: false },
            limit => Self { limit, is_released: limit != Access::Private },
        }
    }
}

impl Terms {
    pub fn of(access: Access, once_published: Option<Access>) -> Self {
        match once_published.filter(|_| access == Access::Private) {
            Some(limit) => Self { limit: limit.today(), is_released: false },
            None => access.into(),
        }
    }

    pub fn read(db: &Connection, key: i64) -> Result<Self> {
        let sql = "SELECT access, once_published FROM recordings WHERE key = ?";
        let (access, once_published) =
            db.prepare_cached(sql)?.query_row([key], |row| row.try_into())?;
        Ok(Self::of(access, once_published))
    }

    /// Allows nothing that either forbids, now or once it is published.
    pub fn narrowest(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let limit = self.limit.narrowest(other.limit);
        Self {
            limit,
            is_released: self.is_released && other.is_released && limit != Access::Private,
        }
    }

    /// Who gets it now.
    pub fn access(self) -> Access {
        if self.is_released { self.limit } else { self.limit.narrowest(Access::Unpublished) }
    }

    /// The restriction that waits for it to be published.
    pub fn once_published(self) -> Option<Access> {
        let waits = !self.is_released && !matches!(self.limit, Access::Public | Access::Private);
        waits.then_some(self.limit)
    }
}

/// Every change of access comes through here, so none releases what is held. Says whether it was one.
pub(in crate::archive) fn set(
    db: &Connection,
    recording: i64,
    terms: impl Into<Terms>,
) -> Result<bool> {
    let is_held = db
        .prepare_cached("SELECT 1 FROM recordings WHERE key = ? AND holds != '[]'")?
        .exists([recording])?;
    let terms = terms.into().narrowest(if is_held { Access::Unpublished } else { Access::Public });
    let mut update = db.prepare_cached(
        "UPDATE recordings SET (access, once_published) = (?1, ?2)
         WHERE key = ?3 AND (access, once_published) IS NOT (?1, ?2)",
    )?;
    Ok(update.execute(params![terms.access(), terms.once_published(), recording])? > 0)
}

/// [`Recording::is_restricted`], or sealed. An index has this very condition.
pub(in crate::archive) const RESTRICTED: &str =
    "(seals != '[]' OR access NOT IN ('public', 'unpublished') OR holds != '[]')";

impl Recording {
    pub(in crate::archive) fn terms(&self) -> Terms {
        Terms::of(self.access, self.once_published)
    }

    /// Someone has limited it, or it is held.
    pub fn is_restricted(&self) -> bool {
        self.access.is_restriction() || !self.holds.is_empty()
    }

    /// For staff.
    pub fn access_in_words(&self) -> String {
        let held = if self.holds.is_empty() { "" } else { ", held" };
        match self.once_published {
            Some(later) => format!("private{held} ({} once published)", later.name()),
            None => self.access.name() + held,
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::Access::*;
    use super::*;

    #[test]
    fn narrowing_gives_nobody_more_and_is_stored_whole() {
        let levels = [
            Private,
            Unpublished,
            Readers,
            Closed(date(2900, 1, 1)),
            Closed(date(2950, 1, 1)),
            Public,
        ];
        for (one, other) in levels.iter().flat_map(|one| levels.map(|other| (*one, other))) {
            let both = Terms::from(one).narrowest(other);
            assert_eq!(both.access(), one.narrowest(other));
            assert_eq!(Terms::of(both.access(), both.once_published()), both);
        }
        assert_eq!(Terms::from(Unpublished).narrowest(Readers).once_published(), Some(Readers));
    }
}
