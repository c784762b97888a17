-- +goose Up

-- The hash covers seq and body. The other columns repeat parts of the body, for queries.
CREATE TABLE records (
    seq      INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL, -- microseconds since 1970
    kind     TEXT NOT NULL,
    caller   TEXT NOT NULL,
    host     TEXT NOT NULL,
    session  TEXT NOT NULL,
    agent    TEXT NOT NULL,
    event    TEXT NOT NULL,
    tool     TEXT NOT NULL,
    decision TEXT NOT NULL,
    hash     TEXT NOT NULL,
    body     TEXT NOT NULL
) STRICT;

-- The end of the chain, without which nobody would miss the last record.
CREATE TABLE head (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    seq  INTEGER NOT NULL,
    hash TEXT NOT NULL
) STRICT;
INSERT INTO head VALUES (1, 0, '');

-- How many bytes of each journal are in records.
CREATE TABLE journals (
    name    TEXT PRIMARY KEY,
    drained INTEGER NOT NULL
) STRICT;
