-- Work in the background, of every kind. A restart loses at most one turn of it.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- 'roles', 'parse' or 'download'.
    kind TEXT NOT NULL,
    -- A download has none.
    comparison TEXT REFERENCES comparisons ON DELETE CASCADE,
    -- Tells a comparison's jobs of one kind apart.
    subject TEXT NOT NULL,
    -- 'running', 'cancelled', 'failed' or 'done'.
    state TEXT NOT NULL,
    -- What is to be done and how far it has come, as JSON.
    progress TEXT NOT NULL,
    -- Why it failed.
    error TEXT,
    -- Its latest batch. Running jobs of one kind take turns by it.
    last_batch INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE UNIQUE INDEX jobs_by_subject ON jobs (kind, coalesce(comparison, ''), subject);
CREATE INDEX jobs_by_comparison ON jobs (comparison);

CREATE TABLE job_batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    -- The results of one turn, as JSON in one zstd frame.
    bytes BLOB NOT NULL
) STRICT;

CREATE INDEX job_batches_by_job ON job_batches (job);

INSERT INTO jobs (id, kind, comparison, subject, state, progress, last_batch)
SELECT id, 'roles', comparison, trust || ':' || model, state,
    json_object('model', model, 'trust', trust, 'basis', basis, 'labelled', labelled, 'analysed', analysed, 'seconds', seconds),
    last_batch
FROM role_jobs;

INSERT INTO job_batches (id, job, bytes) SELECT id, job, bytes FROM role_batches;

DROP TABLE role_batches;
DROP TABLE role_jobs;
