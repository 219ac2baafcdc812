-- Acoustic adapters, each for one speaker or one collection.
CREATE TABLE adapters (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,  -- 'speaker' or 'collection'
    name       TEXT NOT NULL,
    folded     TEXT NOT NULL,
    recognizer TEXT NOT NULL,  -- the model that it fits
    wer_before REAL NOT NULL,  -- on the clips that were held out
    wer_after  REAL NOT NULL,
    made_at    TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    weights    BLOB NOT NULL,  -- see asr/parakeet/adapter.rs
    UNIQUE (kind, folded)
) STRICT;

-- What each learned from. It goes when one of those is removed, or restricted more than it was.
CREATE TABLE adapter_sources (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    adapter   INTEGER NOT NULL REFERENCES adapters ON DELETE CASCADE,
    PRIMARY KEY (recording, adapter)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER adapter_source_removed BEFORE DELETE ON recordings
BEGIN DELETE FROM adapters WHERE key IN (SELECT adapter FROM adapter_sources WHERE recording = old.key); END;

CREATE TRIGGER adapter_source_restricted AFTER UPDATE OF access, seals ON recordings
WHEN new.access != old.access AND new.access NOT IN ('public', 'unpublished')
    OR new.seals != old.seals AND json_array_length(new.seals) >= json_array_length(old.seals)
BEGIN DELETE FROM adapters WHERE key IN (SELECT adapter FROM adapter_sources WHERE recording = old.key); END;
