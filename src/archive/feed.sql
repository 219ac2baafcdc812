-- What the archive calls itself in feeds and exports. It has no row until someone says.
CREATE TABLE repository (
    key     INTEGER PRIMARY KEY CHECK (key = 1),
    name    TEXT NOT NULL,
    email   TEXT NOT NULL,
    country TEXT NOT NULL   -- ISO 3166 alpha-2
) STRICT;

-- When each record changed, for harvesters, in seconds since 1970. A recording gets its row when
-- it is first listed. The row outlives it, and tells of nothing that has happened since it last was.
CREATE TABLE datestamps (
    id             TEXT PRIMARY KEY,
    changed_at     INTEGER NOT NULL,
    withdrawn_at   INTEGER,  -- when it last stopped being listed
    withdrawn_from TEXT      -- its collection then
) STRICT, WITHOUT ROWID;

CREATE TRIGGER stamp_changed AFTER UPDATE ON recordings
WHEN (new.access = 'public' OR new.access GLOB 'closed until *') AND new.transcript IS NOT NULL
    AND (old.description, old.file_name, old.access, old.duration_ms, old.transcript IS NULL)
    IS NOT (new.description, new.file_name, new.access, new.duration_ms, new.transcript IS NULL)
BEGIN
    INSERT INTO datestamps (id, changed_at) VALUES (new.id, unixepoch())
    ON CONFLICT DO UPDATE SET changed_at = unixepoch();
END;

CREATE TRIGGER stamp_withdrawn AFTER UPDATE ON recordings
WHEN (old.access = 'public' OR old.access GLOB 'closed until *') AND old.transcript IS NOT NULL
    AND (new.access != 'public' AND new.access NOT GLOB 'closed until *' OR new.transcript IS NULL)
BEGIN
    UPDATE datestamps SET (withdrawn_at, withdrawn_from) = (unixepoch(), old.description ->> 'collection')
    WHERE id = old.id;
END;

CREATE TRIGGER stamp_removed AFTER DELETE ON recordings
WHEN (old.access = 'public' OR old.access GLOB 'closed until *') AND old.transcript IS NOT NULL
BEGIN
    UPDATE datestamps SET (withdrawn_at, withdrawn_from) = (unixepoch(), old.description ->> 'collection')
    WHERE id = old.id;
END;
