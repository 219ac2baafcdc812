-- Hearken deletes a file only if a record names it. These are fingerprints of paths within the
-- archive's folder, so that the name of a removed recording is nowhere in the database.
CREATE TABLE uploaded_files (fingerprint TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Files under `uploads` that were deleted, or that came with a removed recording. No backup keeps them.
CREATE TABLE removed_uploads (
    fingerprint TEXT PRIMARY KEY,
    is_own      INTEGER NOT NULL  -- it is known to have been uploaded, so Hearken may delete it
) STRICT, WITHOUT ROWID;

-- What recordings were known by before a good transfer replaced a damaged one. It names their old media.
CREATE TABLE former_sounds (sound_hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TRIGGER sound_replaced AFTER UPDATE OF sound_hash ON recordings
WHEN old.sound_hash != new.sound_hash
BEGIN REPLACE INTO former_sounds VALUES (old.sound_hash); END;

-- A folder that was queued from the site follows no link out of itself.
UPDATE jobs SET task = json_set(task, '$.bounds', json_array(task ->> 'path', coalesce(task ->> 'catalogue', task ->> 'path')))
WHERE task ->> 'work' IN ('folder', 'relink') AND queued_by != 'command line';
