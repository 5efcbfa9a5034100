-- What a user has added for breakdowns of their own: named queries as a JSON object, and how often each form occurs in
-- a training file, as JSON in one zstd frame.
CREATE TABLE aids (
    comparison TEXT PRIMARY KEY REFERENCES comparisons ON DELETE CASCADE,
    constructions TEXT NOT NULL DEFAULT '{}',
    frequencies BLOB
) STRICT;
