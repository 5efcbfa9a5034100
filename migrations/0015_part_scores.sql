-- The percentage on the sentences that are told, where the task marks only the others.
ALTER TABLE entries ADD COLUMN part_score REAL;

-- An entry's number on an anonymous leaderboard, and the last that its task gave out.
ALTER TABLE entries ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN last_number INTEGER NOT NULL DEFAULT 0;
UPDATE entries SET number = (SELECT count(*) FROM entries e WHERE e.task = entries.task AND e.id <= entries.id);
UPDATE tasks SET last_number = (SELECT count(*) FROM entries WHERE task = tasks.id);

DROP INDEX entries_by_score;
-- Has all that a leaderboard needs, so that listing reads no file.
CREATE INDEX entries_by_score ON entries (
    task, score DESC, handed_in_at, name, tries, correct, total, is_chosen, file, unpacked, new_labels, part_score, number
);
