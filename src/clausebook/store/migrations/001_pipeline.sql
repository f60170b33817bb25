CREATE SEQUENCE ids;

-- Every file ever seen. `text_sha` and `reader` name its reading, once it has one.
CREATE TABLE files (
    path VARCHAR NOT NULL, name VARCHAR NOT NULL, sha256 VARCHAR, reader VARCHAR, text_sha VARCHAR,
    status VARCHAR NOT NULL, reason VARCHAR
);
CREATE TABLE readings (
    sha256 VARCHAR NOT NULL, reader VARCHAR NOT NULL, text_sha VARCHAR NOT NULL,
    pages INTEGER, notes VARCHAR, layout VARCHAR NOT NULL
);
CREATE TABLE texts (text_sha VARCHAR NOT NULL, text VARCHAR NOT NULL);

-- Checkpoints: what an engine made of one field of one text. Rows are only ever added.
CREATE TABLE findings (
    id BIGINT NOT NULL, text_sha VARCHAR NOT NULL, field VARCHAR NOT NULL, definition VARCHAR NOT NULL,
    engine VARCHAR NOT NULL, context VARCHAR NOT NULL, inputs VARCHAR NOT NULL, built_in BOOLEAN NOT NULL,
    origin VARCHAR NOT NULL, failed BOOLEAN NOT NULL, finding VARCHAR NOT NULL, run_id BIGINT NOT NULL,
    focused BOOLEAN NOT NULL, taught BIGINT[] NOT NULL
);
-- Replies for documents that are not finished.
CREATE TABLE replies (
    text_sha VARCHAR NOT NULL, engine VARCHAR NOT NULL, key VARCHAR NOT NULL, text VARCHAR NOT NULL,
    cut_off BOOLEAN NOT NULL, rejected BOOLEAN NOT NULL, run_id BIGINT NOT NULL
);

-- A file's record under a schema, with its facts. Rows are only ever added; `shown` picks the current one.
CREATE TABLE results (
    id BIGINT NOT NULL, path VARCHAR NOT NULL, schema VARCHAR NOT NULL, shape VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL, text_sha VARCHAR NOT NULL, digest VARCHAR NOT NULL, status VARCHAR NOT NULL,
    reason VARCHAR, record VARCHAR, field_values VARCHAR NOT NULL, unresolved_fields VARCHAR[] NOT NULL,
    run_id BIGINT, created_at TIMESTAMP NOT NULL
);
CREATE TABLE facts (
    result_id BIGINT NOT NULL, position INTEGER NOT NULL, field VARCHAR NOT NULL, pointer VARCHAR NOT NULL,
    value VARCHAR, state VARCHAR NOT NULL, quote VARCHAR, page INTEGER, clause VARCHAR,
    char_start INTEGER, char_end INTEGER, confidence DOUBLE, origin VARCHAR NOT NULL, reason VARCHAR
);
CREATE TABLE shown (
    path VARCHAR NOT NULL, schema VARCHAR NOT NULL, result_id BIGINT, finding_ids BIGINT[],
    fingerprint VARCHAR, stale BOOLEAN NOT NULL, note VARCHAR
);
CREATE TABLE schemas (
    name VARCHAR NOT NULL, definition VARCHAR NOT NULL, shape VARCHAR NOT NULL, columns VARCHAR NOT NULL,
    settings VARCHAR NOT NULL
);

-- The state block: what is pinned, how far each run is, and the documents in flight.
CREATE TABLE conventions (
    id INTEGER NOT NULL, text VARCHAR NOT NULL, schema VARCHAR, field VARCHAR,
    pinned_at TIMESTAMP NOT NULL, unpinned_at TIMESTAMP
);
CREATE TABLE runs (
    id BIGINT NOT NULL, folder VARCHAR NOT NULL, schema VARCHAR NOT NULL, model VARCHAR NOT NULL,
    redo_since BIGINT, started_at TIMESTAMP NOT NULL, finished_at TIMESTAMP, outcome VARCHAR NOT NULL,
    reason VARCHAR, documents INTEGER NOT NULL, done INTEGER NOT NULL, needs_review INTEGER NOT NULL,
    failed INTEGER NOT NULL, reused INTEGER NOT NULL, stale INTEGER NOT NULL
);
CREATE TABLE in_flight (run_id BIGINT NOT NULL, path VARCHAR NOT NULL, working VARCHAR NOT NULL);
CREATE TABLE calls (
    id BIGINT NOT NULL, run_id BIGINT NOT NULL, path VARCHAR NOT NULL, step VARCHAR NOT NULL,
    request_chars INTEGER NOT NULL, started_at TIMESTAMP NOT NULL, finished_at TIMESTAMP,
    outcome VARCHAR NOT NULL, prompt_tokens BIGINT, completion_tokens BIGINT, cost DOUBLE,
    recalled VARCHAR[] NOT NULL
);

-- What people said. It lives apart from engine output, and attaches to a file's hash.
CREATE TABLE corrections (
    id BIGINT NOT NULL, path VARCHAR NOT NULL, sha256 VARCHAR NOT NULL, text_sha VARCHAR NOT NULL,
    schema VARCHAR NOT NULL, field VARCHAR NOT NULL, definition VARCHAR NOT NULL, kind VARCHAR NOT NULL,
    finding VARCHAR NOT NULL, was VARCHAR, misread VARCHAR[] NOT NULL, overlooked VARCHAR[] NOT NULL,
    who VARCHAR NOT NULL, why VARCHAR, made_at TIMESTAMP NOT NULL, undone_at TIMESTAMP
);
