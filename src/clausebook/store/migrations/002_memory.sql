-- A cache of how each text is cut for search: packed arrays of offsets and hashes, and no text.
CREATE TABLE text_slices (text_sha VARCHAR NOT NULL, version INTEGER NOT NULL, slices BLOB NOT NULL, words BLOB NOT NULL);

-- Long-term memory. A forgotten entry keeps an empty row, so that its id is never given out again.
CREATE TABLE memories (
    id BIGINT NOT NULL, text VARCHAR NOT NULL, collection VARCHAR NOT NULL, source VARCHAR NOT NULL,
    author VARCHAR NOT NULL, subject VARCHAR, scope VARCHAR, data VARCHAR, run_id BIGINT,
    confidence DOUBLE NOT NULL, importance DOUBLE NOT NULL, created_at TIMESTAMP NOT NULL,
    affirmed_at TIMESTAMP NOT NULL, expires_at TIMESTAMP, used_at TIMESTAMP, status VARCHAR NOT NULL,
    replaced_by BIGINT, party VARCHAR NOT NULL, topics VARCHAR[] NOT NULL, units VARCHAR[] NOT NULL,
    event BOOLEAN NOT NULL
);
CREATE TABLE memory_conflicts (older BIGINT NOT NULL, newer BIGINT NOT NULL);
-- Rises with each change that recall must see, so that a process knows when to load again.
CREATE TABLE memory_revision (number BIGINT NOT NULL);
INSERT INTO memory_revision VALUES (0);
