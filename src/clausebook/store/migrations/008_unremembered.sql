-- The subjects of corrections that were made or undone, until memory's examples for a model are in step with them.
CREATE TABLE unremembered (id BIGINT NOT NULL, subject VARCHAR NOT NULL);
