-- A person's answers on disputed words. The latest has the highest id.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    comparison TEXT NOT NULL REFERENCES comparisons ON DELETE CASCADE,
    -- Counted from 1 in gold, or without gold in the first file.
    sentence INTEGER NOT NULL,
    word INTEGER NOT NULL,
    -- The head, the label and any further columns as JSON, or NULL for a word that was skipped.
    amendment TEXT,
    UNIQUE (comparison, sentence, word)
) STRICT;
