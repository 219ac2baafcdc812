-- Every version of every transcript. A correction shares the passages that it left alone with the
-- version before it, back to a whole transcript that the machine made or that was imported.
CREATE TABLE transcripts (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    recording  INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    base       INTEGER,        -- that whole transcript; NULL if this is one
    kind       TEXT NOT NULL,  -- these six are described in transcript/origin.rs
    recognizer TEXT NOT NULL,
    system     TEXT NOT NULL,
    recipe     TEXT NOT NULL,
    models     TEXT NOT NULL,  -- JSON
    language   TEXT,           -- a BCP 47 tag
    action     TEXT NOT NULL,  -- what made this version: see versions.rs
    about      INTEGER,        -- the version that it undid or went back to
    author     TEXT NOT NULL,
    made_at    TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX transcripts_of_recording ON transcripts (recording, key);
CREATE INDEX transcripts_by_machine ON transcripts (recording, key) WHERE action = 'transcribe';
CREATE VIEW machine_passes AS SELECT * FROM transcripts WHERE action = 'transcribe';

-- A passage never changes. It is in the versions from `since` up to, but not including, `until`.
CREATE TABLE passages (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    transcript INTEGER NOT NULL REFERENCES transcripts ON DELETE CASCADE,  -- a whole one
    place      TEXT NOT NULL,  -- orders them, and passes to the passage that replaces this one
    since      INTEGER NOT NULL,
    until      INTEGER,
    start_ms   INTEGER NOT NULL,  -- the sound that it stands for, even with its words deleted
    end_ms     INTEGER NOT NULL,
    speaker    TEXT,
    checked    INTEGER NOT NULL,
    words      INTEGER NOT NULL,
    text       TEXT NOT NULL,
    timings    BLOB NOT NULL  -- see words.rs
) STRICT;
CREATE INDEX passages_in_order ON passages (transcript, place, since, until, words);
CREATE UNIQUE INDEX passages_now ON passages (transcript, place) WHERE until IS NULL;
CREATE INDEX passages_added ON passages (since) WHERE since != transcript;
CREATE INDEX passages_retired ON passages (until) WHERE until IS NOT NULL;
CREATE INDEX passages_checked ON passages (transcript) WHERE checked AND until IS NULL;
