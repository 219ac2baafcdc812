-- Corrections that visitors have suggested. A settled one stays, without its words, to be counted.
CREATE TABLE suggestions (
    key       INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    passage   INTEGER NOT NULL,
    shown     TEXT NOT NULL,  -- its words then
    text      TEXT NOT NULL,
    note      TEXT NOT NULL,
    author    TEXT NOT NULL,
    sender    TEXT NOT NULL,  -- an account, or a mark that cannot be turned back into an address
    waiting   INTEGER NOT NULL DEFAULT 1,
    made_at   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;
CREATE INDEX suggestions_by_recording ON suggestions (recording, made_at);
CREATE INDEX suggestions_by_time ON suggestions (made_at);
CREATE INDEX suggestions_waiting ON suggestions (key) WHERE waiting;

CREATE TABLE suggestion_box (open INTEGER NOT NULL) STRICT;
INSERT INTO suggestion_box VALUES (0);
