-- JSON: see holds.rs. While there is one, only staff get the recording.
ALTER TABLE recordings ADD COLUMN holds TEXT NOT NULL DEFAULT '[]';
-- JSON: the causes of those that staff have lifted.
ALTER TABLE recordings ADD COLUMN lifted_holds TEXT NOT NULL DEFAULT '[]';
-- For a recording that is private only because nobody has released it: the access that publishing gives.
ALTER TABLE recordings ADD COLUMN once_published TEXT;
ALTER TABLE recordings ADD COLUMN file_name_released INTEGER NOT NULL DEFAULT 0;
-- JSON: the headings of those of its other columns that visitors see.
ALTER TABLE recordings ADD COLUMN public_columns TEXT NOT NULL DEFAULT '[]';

DROP INDEX recordings_restricted;
CREATE INDEX recordings_restricted ON recordings (key)
WHERE (seals != '[]' OR access NOT IN ('public', 'unpublished') OR holds != '[]');

CREATE TRIGGER adapter_source_held AFTER UPDATE OF holds ON recordings
WHEN json_array_length(new.holds) > json_array_length(old.holds)
BEGIN DELETE FROM adapters WHERE key IN (SELECT adapter FROM adapter_sources WHERE recording = old.key); END;

-- What staff have said that a catalogue's column means.
CREATE TABLE columns (
    key     TEXT PRIMARY KEY,  -- the heading, without case, spaces or punctuation
    heading TEXT NOT NULL,
    meaning TEXT NOT NULL      -- JSON: see formats/catalogue/meanings.rs
) STRICT;

-- What visitors got before an upgrade, and the newer rules would have kept for staff.
CREATE TABLE notices (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    text      TEXT NOT NULL,
    printed   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX notices_by_recording ON notices (recording, text);

-- Recordings that came in under format 1's rules, until upgrade.rs has looked at them.
CREATE TABLE to_upgrade (recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE) STRICT;
INSERT INTO to_upgrade SELECT key FROM recordings;
UPDATE recordings SET file_name_released = 1 WHERE access NOT IN ('private', 'unpublished');
INSERT INTO to_index (recording)
SELECT key FROM recordings WHERE NOT file_name_released AND coalesce(description ->> 'title', '') = '';

CREATE TRIGGER file_name_released AFTER UPDATE OF file_name_released ON recordings
BEGIN
    INSERT INTO to_index (recording) VALUES (new.key);
    UPDATE datestamps SET changed_at = unixepoch()
    WHERE id = new.id AND (new.access = 'public' OR new.access GLOB 'closed until *');
END;
