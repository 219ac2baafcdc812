-- Where a recording's description came from. Whatever differs from these, staff have edited.
CREATE TABLE records (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    sources   TEXT NOT NULL DEFAULT '{}',  -- JSON: see records.rs
    words     TEXT NOT NULL DEFAULT ''     -- the description, folded, for filtering the staff's list
) STRICT;

CREATE INDEX recordings_by_interview ON recordings (
    description ->> 'collection', coalesce(description ->> 'part_of', description ->> 'identifier')
);

-- Uploads and folders for `serve` to work through.
CREATE TABLE jobs (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    task      TEXT NOT NULL,  -- JSON: see jobs.rs
    state     TEXT NOT NULL,
    standing  TEXT NOT NULL DEFAULT '{}',  -- JSON: progress, results and failures
    attempts  INTEGER NOT NULL DEFAULT 0,
    queued_by TEXT NOT NULL,
    queued_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state);
