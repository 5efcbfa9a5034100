-- What a missing output does, unless a request says otherwise.
ALTER TABLE suites ADD COLUMN missing TEXT NOT NULL DEFAULT 'zero';
-- A suite is stored a treebank at a time, and nothing finds it until it is whole.
ALTER TABLE suites ADD COLUMN is_whole INTEGER NOT NULL DEFAULT 1;
