-- Each OHMS index that a recording was given. The latest is its index, and is for staff alone.
CREATE TABLE ohms_indexes (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    file_name TEXT NOT NULL,
    sha256    TEXT NOT NULL,  -- of the file; empty where format 1 kept only titles and synopses
    content   TEXT NOT NULL,  -- JSON: see formats/ohms_index.rs
    made_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX ohms_indexes_of_recording ON ohms_indexes (recording, key);

INSERT INTO ohms_indexes (recording, file_name, sha256, content, made_at)
SELECT recording, file_name, '', json_object('points', json((
    SELECT json_group_array(json_object(
        'start_ms', value ->> 'start_ms',
        'original', json_object('title', value ->> 'title', 'synopsis', value ->> 'synopsis')
    )) FROM json_each(report, '$.chapters')
))), made_at
FROM imports WHERE json_array_length(report, '$.chapters') > 0 ORDER BY key;
