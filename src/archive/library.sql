-- The text library and the name list.
CREATE TABLE texts (
    key      INTEGER PRIMARY KEY,
    sha256   TEXT NOT NULL UNIQUE,  -- of the cleaned text
    checksum INTEGER NOT NULL,      -- its first 60 bits
    title    TEXT NOT NULL,
    source   TEXT NOT NULL,         -- the file or starter collection that it first came from
    date     TEXT,                  -- as typed
    decade   INTEGER NOT NULL,      -- 0 for none
    words    INTEGER NOT NULL,
    language TEXT NOT NULL          -- a BCP 47 tag
) STRICT;
CREATE INDEX texts_by_decade ON texts (language, decade, sha256);

-- Apart, so that listing and re-dating texts does not touch them.
CREATE TABLE text_bodies (
    key  INTEGER PRIMARY KEY REFERENCES texts ON DELETE CASCADE,
    body TEXT NOT NULL
) STRICT;

-- Running totals of each decade in each language. A sum of checksums does not depend on the order of adding.
CREATE TABLE shelves (
    language TEXT NOT NULL,
    decade   INTEGER NOT NULL,
    texts    INTEGER NOT NULL,
    words    INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (language, decade)
) STRICT;

CREATE TABLE names (
    folded TEXT PRIMARY KEY,  -- in lower case, with straight apostrophes
    name   TEXT NOT NULL,
    sounds TEXT               -- how it is said, in ordinary spelling
) STRICT, WITHOUT ROWID;
CREATE INDEX names_with_sounds ON names (folded) WHERE sounds IS NOT NULL;

CREATE TRIGGER name_sounded AFTER UPDATE OF sounds ON names
BEGIN INSERT INTO revisions (recording) VALUES (NULL); END;
CREATE TRIGGER name_removed AFTER DELETE ON names WHEN old.sounds IS NOT NULL
BEGIN INSERT INTO revisions (recording) VALUES (NULL); END;

-- The starter collections that have been added in full.
CREATE TABLE fetched (
    collection TEXT PRIMARY KEY,
    revision   TEXT NOT NULL
) STRICT;
