//! A recording's access as two things apart: how far it may go, and whether anyone has released it.

use anyhow::Result;
use rusqlite::Connection;

use crate::archive::Access;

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
