CREATE TABLE marks (
    indexed  TEXT NOT NULL,  -- the index's newest commit has the same, unless the two have parted
    revision TEXT NOT NULL   -- changes with any recording, so that searches know when to read them again
) STRICT;
INSERT INTO marks VALUES (hex(randomblob(8)), hex(randomblob(8)));

CREATE TRIGGER recording_changed AFTER UPDATE ON recordings
WHEN old.transcript IS NOT NULL OR new.transcript IS NOT NULL
BEGIN UPDATE marks SET revision = hex(randomblob(8)); END;

CREATE TRIGGER recording_removed AFTER DELETE ON recordings
BEGIN UPDATE marks SET revision = hex(randomblob(8)); END;

CREATE TRIGGER recording_described AFTER UPDATE OF description ON recordings
WHEN new.transcript IS NOT NULL
BEGIN INSERT INTO to_index (recording) VALUES (new.key); END;

-- What all but staff get of it has changed.
CREATE TRIGGER recording_hidden AFTER UPDATE OF seals, access ON recordings
WHEN new.transcript IS NOT NULL
    AND (old.seals != new.seals OR (old.access GLOB 'closed*') != (new.access GLOB 'closed*'))
BEGIN INSERT INTO to_index (recording) VALUES (new.key); END;
