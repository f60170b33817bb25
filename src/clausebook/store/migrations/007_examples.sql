-- A correction is also an example: the places that its person pointed at, and whether it was forgotten as one.
ALTER TABLE corrections ADD COLUMN pointed_at INTEGER[][];
ALTER TABLE corrections ADD COLUMN forgotten BOOLEAN DEFAULT false;
-- JSON. For each field that was read again because its examples had changed, how many it now has.
ALTER TABLE results ADD COLUMN relearned VARCHAR;
