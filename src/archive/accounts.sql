CREATE TABLE accounts (
    key      INTEGER PRIMARY KEY AUTOINCREMENT,
    name     TEXT NOT NULL,
    folded   TEXT NOT NULL UNIQUE,  -- in lower case
    role     TEXT NOT NULL,
    password TEXT NOT NULL,         -- an Argon2id hash, with its salt and costs
    added_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;

-- One-time links, sessions, API tokens, and browsers that have signed in.
-- A link, and the session that it starts, have no account.
CREATE TABLE secrets (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256     TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    account    INTEGER REFERENCES accounts ON DELETE CASCADE,
    label      TEXT NOT NULL,
    made_at    TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    expires_at INTEGER NOT NULL
) STRICT;

-- Recent tries at a password. A name is hashed, since people type passwords into the wrong box.
CREATE TABLE attempts (
    name_sha256 TEXT PRIMARY KEY,
    tries       INTEGER NOT NULL,
    last_at     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX attempts_by_time ON attempts (last_at);

CREATE TABLE log (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL,
    recording TEXT,  -- its ID, which outlives it here
    detail    TEXT NOT NULL
) STRICT;
CREATE INDEX log_by_recording ON log (recording);
