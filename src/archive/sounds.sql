-- What ingest found in each recording's sound. See audio/quality.rs and audio/labels.
CREATE TABLE sounds (
    recording     INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    snr_db        REAL,
    bandwidth_hz  INTEGER,
    clipped       REAL,              -- percent of the samples
    estimated_wer REAL,              -- percent, of the machine's transcript
    words         INTEGER NOT NULL,  -- how many that had
    labels        TEXT NOT NULL      -- JSON: each stretch's label, start and end in milliseconds
) STRICT;

-- The same for each current transcript. Checked passages have no errors, and imported words no estimate.
CREATE VIEW qualities AS
SELECT sounds.recording, snr_db, bandwidth_hz, clipped,
    iif(recognizer = '', NULL, estimated_wer * max(0, 1 - (
        SELECT total(passages.words) FROM passages
        WHERE passages.transcript = coalesce(base, transcripts.key) AND checked AND until IS NULL
    ) / max(1, sounds.words))) AS estimated_wer
FROM sounds JOIN recordings ON recordings.key = sounds.recording
JOIN transcripts ON transcripts.key = recordings.transcript;
