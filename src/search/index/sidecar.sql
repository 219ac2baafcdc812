PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;

CREATE TABLE IF NOT EXISTS embedded (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    digest    TEXT NOT NULL UNIQUE,
    recording TEXT NOT NULL,
    maker     TEXT NOT NULL,
    signs     BLOB NOT NULL  -- of each passage's vector, a bit for each value
) STRICT;
CREATE INDEX IF NOT EXISTS embedded_by_recording ON embedded (recording, maker);

CREATE TABLE IF NOT EXISTS vectors (
    document    INTEGER NOT NULL REFERENCES embedded ON DELETE CASCADE,
    passage     INTEGER NOT NULL,
    text_hash   TEXT NOT NULL,     -- so that a correction embeds only what it changed
    may_be_hit  INTEGER NOT NULL,
    vector      BLOB NOT NULL,
    PRIMARY KEY (document, passage)
) STRICT;

CREATE TABLE IF NOT EXISTS expanded (
    key    INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    maker  TEXT NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS expansions (
    term     TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES expanded ON DELETE CASCADE,
    passage  INTEGER NOT NULL,
    weight   REAL NOT NULL,
    PRIMARY KEY (term, document, passage)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS expansions_by_document ON expansions (document);

CREATE TABLE IF NOT EXISTS reached (
    key      INTEGER PRIMARY KEY CHECK (key = 1),
    run      TEXT NOT NULL,
    revision INTEGER NOT NULL
) STRICT;
