-- What is kept of a removed recording, so that no ingest brings it back.
CREATE TABLE removed (
    sound_hash TEXT PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    former_key INTEGER,        -- NULL once no file holds a trace of it
    seals      TEXT NOT NULL,  -- without their notes; they return with it, if it is admitted again
    admitted   INTEGER NOT NULL DEFAULT 0,
    removed_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX removed_with_traces ON removed (former_key) WHERE former_key IS NOT NULL;

-- Where removed recordings came from, less the extension. Other sound that is found there starts out private.
CREATE TABLE removed_paths (sha256 TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The sentences of the text library that quoted a removed recording. No model learns from them.
CREATE TABLE removed_quotations (fingerprint TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
