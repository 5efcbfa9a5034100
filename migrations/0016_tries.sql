-- Every try is kept, and its file is stored once. Which entries a comparison shows is worked out when it is opened.

DROP INDEX entries_by_file;
DROP INDEX entries_by_token;
DROP INDEX entries_by_score;
ALTER TABLE entries RENAME TO latest_tries;

-- Someone who has handed in, or who is on the task's roster.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- The name without regard to case or spacing.
    name_key TEXT NOT NULL,
    -- BLAKE3 of the participant's token, in hexadecimal. The token itself is kept only if the owner is to hand it out.
    token_hash TEXT NOT NULL,
    token TEXT,
    -- How many tries there were, and the id of the one that counts.
    tries INTEGER NOT NULL DEFAULT 0,
    counted INTEGER,
    -- Its number on an anonymous leaderboard.
    number INTEGER,
    -- As a system of the comparison: whether the owner wants it shown, its name and speed, and the file that it follows.
    is_chosen INTEGER NOT NULL DEFAULT 0,
    system TEXT,
    words_per_second REAL,
    place INTEGER,
    UNIQUE (task, name_key),
    UNIQUE (task, token_hash)
) STRICT;

CREATE TABLE tries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    -- Counted from 1 for each entry.
    number INTEGER NOT NULL,
    -- Microseconds since 1970, when its last byte came.
    arrived_at INTEGER NOT NULL,
    -- Whether the owner had given gold away by then.
    is_flagged INTEGER NOT NULL,
    -- The mark as a percentage, the counts behind it, and the percentage on the sentences that are told, if only some are.
    score REAL NOT NULL,
    correct INTEGER NOT NULL,
    total INTEGER NOT NULL,
    part_score REAL,
    -- What it takes of the comparison's limits: its bytes as stored and once unpacked, and the labels that gold lacks.
    stored INTEGER NOT NULL,
    unpacked INTEGER NOT NULL,
    new_labels INTEGER NOT NULL,
    -- These three and `bytes` are as in `files`.
    file_name TEXT NOT NULL,
    layout TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- JSON: the warnings that the participant was given, and their edits if they answered in the editor.
    warnings TEXT NOT NULL,
    work TEXT NOT NULL,
    -- One bit for each gold word, set where it is wrong.
    wrong BLOB NOT NULL,
    bytes BLOB NOT NULL
) STRICT;

CREATE INDEX tries_by_entry ON tries (entry, number, stored);

-- Work in the editor, as it stands. A later change has a higher id.
CREATE TABLE drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    token_hash TEXT NOT NULL,
    -- Counted from 1.
    sentence INTEGER NOT NULL,
    -- The edits, as a query string.
    state TEXT NOT NULL,
    UNIQUE (task, token_hash, sentence)
) STRICT;

-- Tokens that the owner has replaced, under which nothing more is kept.
CREATE TABLE replaced_tokens (
    task TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    token_hash TEXT NOT NULL,
    PRIMARY KEY (task, token_hash)
) STRICT;

-- Whether the owner has given its gold away.
ALTER TABLE tasks ADD COLUMN is_given_away INTEGER NOT NULL DEFAULT 0;
-- A comparison shows the entries of the task for which this is highest. Those that it showed together stay together.
ALTER TABLE tasks ADD COLUMN shown_at INTEGER NOT NULL DEFAULT 0;

INSERT INTO entries (id, task, name, name_key, token_hash, tries, counted, number, is_chosen, system, words_per_second, place)
SELECT l.id, l.task, l.name, l.name_key, l.token_hash, l.tries, l.id, l.number, l.is_chosen,
    coalesce(f.name, l.name), f.words_per_second, coalesce(f.id, (SELECT max(id) FROM files))
FROM latest_tries l LEFT JOIN files f ON f.id = l.file;

INSERT INTO tries (id, entry, number, arrived_at, is_flagged, score, correct, total, part_score,
    stored, unpacked, new_labels, file_name, layout, size, warnings, work, wrong, bytes)
SELECT id, id, tries, handed_in_at * 1000000, 0, score, correct, total, part_score,
    length(bytes), unpacked, new_labels, file_name, layout, size, warnings, work, wrong, bytes
FROM latest_tries;

INSERT INTO drafts (task, token_hash, sentence, state)
SELECT l.task, l.token_hash, CAST(w.key AS INTEGER), w.value FROM latest_tries l, json_each(l.work) w;

-- A role job names the tries that it labels.
UPDATE jobs SET progress = json_set(progress, '$.tries', json((
    SELECT json_group_array(l.id) FROM latest_tries l JOIN files f ON f.id = l.file WHERE f.comparison = jobs.comparison
)))
WHERE kind = 'roles';

DELETE FROM files WHERE id IN (SELECT file FROM latest_tries);
DROP TABLE latest_tries;
