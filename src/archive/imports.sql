-- Each transcript file that was offered to a recording, so that ingest offers none twice.
CREATE TABLE imports (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    file_name TEXT NOT NULL,
    sha256    TEXT NOT NULL,
    refusal   TEXT,              -- why it was not taken; NULL if it was
    report    TEXT NOT NULL,     -- JSON, for staff alone: how it fitted the sound
    flagged   INTEGER NOT NULL,  -- until staff have reviewed it, or another takes its place
    made_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX imports_of_recording ON imports (recording, key);
