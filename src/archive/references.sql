-- Reference transcripts: what was really said, to measure the machine's transcripts against.
CREATE TABLE reference_transcripts (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    file_name TEXT NOT NULL,
    version   TEXT NOT NULL,  -- a hash of the script
    script    TEXT NOT NULL,  -- JSON: see formats/segments
    snr_db    REAL,           -- estimated once, since that means decoding the sound
    added_at  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
