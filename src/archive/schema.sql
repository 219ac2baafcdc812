CREATE TABLE recordings (
    key              INTEGER PRIMARY KEY AUTOINCREMENT,
    id               TEXT NOT NULL UNIQUE,   -- permanent, and part of every link
    sound_hash       TEXT NOT NULL UNIQUE,
    file_name        TEXT NOT NULL,
    description      TEXT NOT NULL DEFAULT '{}',  -- JSON: the catalogue's cells as typed
    date_earliest    TEXT,
    date_latest      TEXT,
    date_approximate INTEGER NOT NULL DEFAULT 0,
    access           TEXT NOT NULL DEFAULT 'unpublished',
    seals            TEXT NOT NULL DEFAULT '[]',  -- JSON, so that no row is read without them
    seal_lapses      TEXT,                        -- the first day on which one of them ends
    restricted_as    INTEGER,                     -- its transcript when access or seals last changed
    duration_ms      INTEGER NOT NULL DEFAULT 0,
    damage           TEXT,
    transcript       INTEGER REFERENCES transcripts,  -- the current one; NULL until ingest finishes
    language         TEXT,                            -- the current transcript's
    added_at         TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX recordings_by_access ON recordings (access, transcript);
CREATE INDEX recordings_restricted ON recordings (key) WHERE (seals != '[]' OR access NOT IN ('public', 'unpublished'));
CREATE INDEX recordings_by_lapse ON recordings (seal_lapses) WHERE seal_lapses IS NOT NULL;
CREATE INDEX recordings_by_transcript ON recordings (transcript);
CREATE INDEX recordings_by_date ON recordings (date_latest IS NULL, date_earliest, file_name);
CREATE INDEX recordings_by_file_name ON recordings (file_name);
CREATE INDEX recordings_by_identifier ON recordings (description ->> 'identifier');
CREATE INDEX recordings_by_part_of ON recordings (description ->> 'part_of');

CREATE TRIGGER recording_restricted AFTER UPDATE OF access, seals ON recordings
BEGIN UPDATE recordings SET restricted_as = transcript WHERE key = new.key; END;

-- Originals. Copies and retagged copies of one sound belong to one recording.
CREATE TABLE files (
    key              INTEGER PRIMARY KEY AUTOINCREMENT,
    path             BLOB NOT NULL,
    recording        INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    size             INTEGER NOT NULL,
    modified_ns      INTEGER NOT NULL,
    sha256           TEXT NOT NULL,
    catalogue_access TEXT,  -- what its catalogue row said when it was last read
    superseded       INTEGER NOT NULL DEFAULT 0,  -- other sound has since been put at its path
    UNIQUE (path, recording)
) STRICT;
CREATE INDEX files_by_recording ON files (recording);

-- What has been heard of unfinished recordings, so that a killed ingest carries on from there.
CREATE TABLE windows (
    recording  INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    recipe     TEXT NOT NULL,
    start_ms   INTEGER NOT NULL,
    end_ms     INTEGER NOT NULL,
    text       TEXT NOT NULL,
    timings    BLOB NOT NULL,
    PRIMARY KEY (recording, start_ms)
) STRICT;

CREATE TABLE set_aside (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    reason    TEXT NOT NULL,
    made_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;

-- Recordings whose words the search index does not have yet. NULL stands for the collections' documents.
CREATE TABLE to_index (
    sequence  INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER REFERENCES recordings ON DELETE CASCADE
) STRICT;

-- A row for each time that recordings were made private in bulk. Running ingests look here.
CREATE TABLE closings (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
