CREATE TABLE marks (
    archive TEXT NOT NULL,  -- tells this archive, and its copies, from all others
    indexed TEXT NOT NULL,  -- the index's newest commit has the same, unless the two have parted
    home    BLOB            -- the archive's folder, so that its uploads can follow it when it moves
) STRICT;
INSERT INTO marks VALUES (hex(randomblob(8)), hex(randomblob(8)), NULL);

-- The last change to each recording, so that whatever follows the archive reads only what is new.
-- NULL stands for the collections' documents and the name list.
CREATE TABLE revisions (
    sequence  INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER
) STRICT;
CREATE INDEX revisions_by_recording ON revisions (recording);

CREATE TRIGGER revised_again AFTER INSERT ON revisions
BEGIN DELETE FROM revisions WHERE recording IS new.recording AND sequence < new.sequence; END;

CREATE TRIGGER recording_changed AFTER UPDATE ON recordings
BEGIN INSERT INTO revisions (recording) VALUES (new.key); END;

CREATE TRIGGER recording_removed AFTER DELETE ON recordings
BEGIN INSERT INTO revisions (recording) VALUES (old.key); END;

CREATE TRIGGER recording_described AFTER UPDATE OF description ON recordings
WHEN new.transcript IS NOT NULL
BEGIN INSERT INTO to_index (recording) VALUES (new.key); END;

-- What all but staff get of it has changed.
CREATE TRIGGER recording_hidden AFTER UPDATE OF seals, access ON recordings
WHEN new.transcript IS NOT NULL
    AND (old.seals != new.seals OR (old.access GLOB 'closed*') != (new.access GLOB 'closed*'))
BEGIN INSERT INTO to_index (recording) VALUES (new.key); END;
