-- The text of slides, papers and finding aids, each for one recording or for one collection.
CREATE TABLE documents (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    recording  INTEGER REFERENCES recordings ON DELETE CASCADE,
    collection TEXT,           -- with ASCII letters in lower case
    name       TEXT NOT NULL,
    sha256     TEXT NOT NULL,  -- of its file, and of any file of times
    state      TEXT NOT NULL,  -- see documents.rs
    size       TEXT NOT NULL,
    content    TEXT NOT NULL,  -- JSON: see formats/document/paged.rs
    added_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX documents_by_recording ON documents (recording);
CREATE INDEX documents_by_collection ON documents (collection, state);
CREATE INDEX recordings_by_collection ON recordings (lower(description ->> 'collection'), access);

CREATE TRIGGER document_added AFTER INSERT ON documents
BEGIN
    INSERT INTO to_index (recording) VALUES (new.recording);
    INSERT INTO revisions (recording) VALUES (new.recording);
END;
CREATE TRIGGER document_changed AFTER UPDATE ON documents
BEGIN
    INSERT INTO to_index (recording) VALUES (new.recording);
    INSERT INTO revisions (recording) VALUES (new.recording);
END;

-- A finding aid may tell of the recording, and its removal must not be what opens that.
CREATE TRIGGER documents_outlive_a_recording AFTER DELETE ON recordings
BEGIN
    UPDATE documents SET state = 'staff'
    WHERE collection = lower(old.description ->> 'collection') AND state = 'shown';
END;

-- Nor must its move to another collection.
CREATE TRIGGER documents_outlive_a_move AFTER UPDATE OF description ON recordings
WHEN lower(old.description ->> 'collection') IS NOT lower(new.description ->> 'collection')
    AND (old.access != 'public' OR old.seals != '[]')
BEGIN
    UPDATE documents SET state = 'staff'
    WHERE collection = lower(old.description ->> 'collection') AND state = 'shown';
END;

-- Where topic text comes from. It has no row until someone says.
CREATE TABLE topic_settings (
    key      INTEGER PRIMARY KEY CHECK (key = 1),
    settings TEXT NOT NULL  -- JSON: see topic_settings.rs
) STRICT;

-- What other sites have answered, under a hash of the question.
CREATE TABLE answers (
    question   TEXT PRIMARY KEY,
    texts      TEXT NOT NULL,  -- JSON
    fetched_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
