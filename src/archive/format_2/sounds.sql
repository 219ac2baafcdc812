-- Format 1 hashed and heard only a file's first sound track, as far as its header said, and mistimed
-- what followed a change of format. A row goes once the original proves to have had none of that.
-- It outlasts its recording, so that a removed one is still known by either hash. See sounds/partial.rs.
CREATE TABLE partial_sounds (
    sound_hash TEXT PRIMARY KEY,           -- as in `recordings` or `removed`
    whole_hash TEXT,                       -- NULL until its original has been read again
    is_heard   INTEGER NOT NULL DEFAULT 0  -- all of it has been transcribed since
) STRICT;
CREATE INDEX partial_sounds_by_whole ON partial_sounds (whole_hash) WHERE whole_hash IS NOT NULL;
INSERT INTO partial_sounds (sound_hash) SELECT sound_hash FROM recordings UNION SELECT sound_hash FROM removed;
