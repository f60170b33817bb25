-- The result is stale only in that it lacks fields that an upgrade added. What it has is up to date.
ALTER TABLE shown ADD COLUMN only_incomplete BOOLEAN;
