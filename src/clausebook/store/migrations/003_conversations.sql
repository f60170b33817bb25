-- Named conversations of `ask`. They hold no tool result, and memory's sentences only as references.
CREATE TABLE conversations (
    name VARCHAR NOT NULL, state VARCHAR NOT NULL, sifted INTEGER NOT NULL, updated_at TIMESTAMP NOT NULL
);
CREATE TABLE conversation_turns (
    conversation VARCHAR NOT NULL, number INTEGER NOT NULL, question VARCHAR NOT NULL, answer VARCHAR NOT NULL,
    calls INTEGER NOT NULL, prompt_tokens BIGINT, completion_tokens BIGINT, cost DOUBLE,
    answered_at TIMESTAMP NOT NULL
);
