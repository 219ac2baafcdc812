-- What recognises a recording in another file. It stays when the recording is removed.
CREATE TABLE fingerprints (
    key          INTEGER PRIMARY KEY AUTOINCREMENT,
    sound_hash   TEXT NOT NULL UNIQUE,
    due          INTEGER NOT NULL DEFAULT 0,  -- from format 1, and yet to compare: 2 by words and sound, 1 by sound
    older_access TEXT,                        -- these two as they were in format 1
    older_seals  TEXT,
    words        BLOB,                        -- these two are described in copies/marks.rs
    peaks        BLOB
) STRICT;
CREATE INDEX fingerprints_due ON fingerprints (due) WHERE due > 0;

INSERT INTO fingerprints (sound_hash, due, older_access, older_seals)
SELECT sound_hash, 2, access, seals FROM recordings WHERE transcript IS NOT NULL ORDER BY key;

-- Where each hash of a few peaks or words occurs.
CREATE TABLE fingerprint_hashes (
    hash        INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    ms          INTEGER NOT NULL,
    PRIMARY KEY (hash, fingerprint, ms)
) STRICT, WITHOUT ROWID;

-- What two recordings share. Each pair has a row in each direction.
CREATE TABLE overlaps (
    source  INTEGER NOT NULL REFERENCES fingerprints,
    target  INTEGER NOT NULL REFERENCES fingerprints,
    shared  TEXT NOT NULL,              -- JSON: see copies/overlap.rs
    imposed TEXT NOT NULL DEFAULT '{}', -- JSON: what has passed from source to target; see copies/spread.rs
    PRIMARY KEY (source, target)
) STRICT;

-- The fingerprints whose recordings have changed in this transaction. It is emptied before each commit.
CREATE TABLE to_spread (fingerprint INTEGER NOT NULL) STRICT;

CREATE TRIGGER spread_restriction AFTER UPDATE OF access, seals, holds, once_published ON recordings
BEGIN INSERT INTO to_spread SELECT key FROM fingerprints WHERE sound_hash = new.sound_hash; END;

CREATE TRIGGER spread_to_finished AFTER UPDATE OF transcript ON recordings WHEN old.transcript IS NULL
BEGIN INSERT INTO to_spread SELECT key FROM fingerprints WHERE sound_hash = new.sound_hash; END;

CREATE TRIGGER spread_removal AFTER INSERT ON removed
BEGIN INSERT INTO to_spread SELECT key FROM fingerprints WHERE sound_hash = new.sound_hash; END;
