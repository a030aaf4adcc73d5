-- Format 2. SQLite 3.37 must be able to read all of it.
-- Every row ends in the CRC-32 of its other values, as store/checksum.rs spells them.

CREATE TABLE IF NOT EXISTS records (
    row INTEGER PRIMARY KEY, -- counted from 0, in the order of the files
    cells TEXT NOT NULL,     -- a JSON array of strings; the newest import event names the columns
    checksum INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS vectors (
    first_row INTEGER PRIMARY KEY,
    npy BLOB NOT NULL,       -- a NumPy file with the vectors of that record and the next few
    checksum INTEGER NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS log (
    id INTEGER PRIMARY KEY,  -- counted from 1, without a gap
    at TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    request TEXT,            -- chosen by the sender, so that a request counts once
    event TEXT NOT NULL,     -- a JSON object, whose key "event" names its kind
    previous INTEGER NOT NULL, -- the checksum of the entry before, or 0
    checksum INTEGER NOT NULL
) STRICT;

-- One row, which says where the log ends, so that a lost end shows.
CREATE TABLE log_end (
    id INTEGER PRIMARY KEY,
    last_id INTEGER NOT NULL,
    last_checksum INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;

-- Copies of the entries without which no decision could be rescued: the first, and the imports.
CREATE TABLE log_spares (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    request TEXT,
    event TEXT NOT NULL,
    previous INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;

CREATE INDEX IF NOT EXISTS requests ON log (request) WHERE request IS NOT NULL;

CREATE TRIGGER log_is_never_changed BEFORE UPDATE ON log
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;

CREATE TRIGGER log_is_never_cut BEFORE DELETE ON log
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;

-- For people who read the file with other tools.
CREATE VIEW decisions AS
SELECT id, at, reviewer,
    json_extract(event, '$.row') AS row,
    json_extract(event, '$.choice') AS choice,
    json_extract(event, '$.origin') AS origin,
    json_extract(event, '$.strategy') AS strategy,
    id IN (
        SELECT json_extract(event, '$.decision') FROM log
        WHERE json_extract(event, '$.event') = 'undo'
    ) AS undone
FROM log WHERE json_extract(event, '$.event') = 'decision';
