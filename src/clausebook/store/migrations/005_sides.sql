-- The organisations that the user accepted as their own. They join the setting `own_parties`.
CREATE TABLE own_parties (name VARCHAR NOT NULL);
-- For each linked amendment, the party B of its base, which its record is made with.
CREATE TABLE inherited (path VARCHAR NOT NULL, party_b VARCHAR NOT NULL, confidence DOUBLE, base VARCHAR NOT NULL);
