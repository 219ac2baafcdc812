-- It has a row in a copy of an archive, until staff confirm that it lacks no later restriction.
-- A backup of format 1 gets it before it is migrated.
CREATE TABLE IF NOT EXISTS unconfirmed (
    key     INTEGER PRIMARY KEY CHECK (key = 1),
    made_at TEXT NOT NULL  -- when the copy was made
) STRICT;
