-- JSON: see holds.rs. While one stands, only staff get the recording.
ALTER TABLE recordings ADD COLUMN holds TEXT NOT NULL DEFAULT '[]';
-- For a private recording that was never released: the restriction under which publishing puts it.
ALTER TABLE recordings ADD COLUMN once_published TEXT;
CREATE INDEX recordings_with_holds ON recordings (key) WHERE holds != '[]';
