-- One row of counters.
CREATE TABLE state (
    -- Rises with each batch or import that changes anything, and with each activation.
    change INTEGER NOT NULL,
    -- The change that last touched the courses, the concepts or their links.
    catalogue_change INTEGER NOT NULL,
    -- The last numbers given to a batch and to an event.
    batch INTEGER NOT NULL,
    arrival INTEGER NOT NULL,
    -- The batch of the import that is being written, or 0. Rows `born` in it are not visible yet.
    pending INTEGER NOT NULL,
    -- The change that last erased anything on request, and how long events are kept.
    erased_change INTEGER NOT NULL,
    retention_days INTEGER
) STRICT;
INSERT INTO state VALUES (0, 0, 0, 0, 0, 0, NULL);

-- The host's ids, and the integer keys that stand for them everywhere else.
CREATE TABLE learner_ids (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL,
    -- The change that last touched this learner's records.
    change INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE course_ids (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL) STRICT;
CREATE TABLE concept_ids (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL) STRICT;
CREATE TABLE resource_ids (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL) STRICT;
CREATE TABLE teacher_ids (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL) STRICT;
CREATE TABLE topic_ids (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, born INTEGER NOT NULL) STRICT;

-- Events, clustered by learner. `identity` is a hash of the content and its count among identical
-- rows. `arrival` orders untimed rows. `dies` is the import that replaces the row: the row stays
-- visible while that import is pending. Times are milliseconds; choices have their C numbers.
CREATE TABLE enrolments (
    learner INTEGER NOT NULL, identity INTEGER NOT NULL,
    born INTEGER NOT NULL, dies INTEGER, arrival INTEGER NOT NULL, id TEXT, time INTEGER,
    course INTEGER NOT NULL, action INTEGER NOT NULL, origin INTEGER NOT NULL,
    PRIMARY KEY (learner, identity)
) STRICT, WITHOUT ROWID;
CREATE INDEX enrolments_by_id ON enrolments (id) WHERE id IS NOT NULL;
CREATE INDEX enrolments_dying ON enrolments (dies) WHERE dies IS NOT NULL;

CREATE TABLE activity (
    learner INTEGER NOT NULL, identity INTEGER NOT NULL,
    born INTEGER NOT NULL, dies INTEGER, arrival INTEGER NOT NULL, id TEXT, time INTEGER,
    concept INTEGER, resource INTEGER, course INTEGER, outcome INTEGER NOT NULL,
    seconds REAL, pauses INTEGER, seeks INTEGER, score REAL, teacher_seconds REAL,
    PRIMARY KEY (learner, identity)
) STRICT, WITHOUT ROWID;
CREATE INDEX activity_by_id ON activity (id) WHERE id IS NOT NULL;
CREATE INDEX activity_dying ON activity (dies) WHERE dies IS NOT NULL;

CREATE TABLE assessments (
    learner INTEGER NOT NULL, identity INTEGER NOT NULL,
    born INTEGER NOT NULL, dies INTEGER, arrival INTEGER NOT NULL, id TEXT, time INTEGER,
    course INTEGER NOT NULL, score REAL NOT NULL, level INTEGER,
    PRIMARY KEY (learner, identity)
) STRICT, WITHOUT ROWID;
CREATE INDEX assessments_by_id ON assessments (id) WHERE id IS NOT NULL;
CREATE INDEX assessments_dying ON assessments (dies) WHERE dies IS NOT NULL;

CREATE TABLE feedback (
    learner INTEGER NOT NULL, identity INTEGER NOT NULL,
    born INTEGER NOT NULL, dies INTEGER, arrival INTEGER NOT NULL, id TEXT, time INTEGER,
    course INTEGER, concept INTEGER, response INTEGER NOT NULL,
    PRIMARY KEY (learner, identity)
) STRICT, WITHOUT ROWID;
CREATE INDEX feedback_by_id ON feedback (id) WHERE id IS NOT NULL;
CREATE INDEX feedback_dying ON feedback (dies) WHERE dies IS NOT NULL;

-- The catalogue. The first column is the owner, whose rows are replaced together.
CREATE TABLE courses (
    course INTEGER PRIMARY KEY, title TEXT, series TEXT, status INTEGER NOT NULL,
    opens INTEGER, closes INTEGER
) STRICT;
CREATE TABLE concepts (
    concept INTEGER NOT NULL, course INTEGER, title TEXT, position INTEGER, series TEXT,
    status INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX concepts_by_owner ON concepts (concept, course);
CREATE TABLE learners (learner INTEGER PRIMARY KEY, "group" TEXT, use INTEGER NOT NULL) STRICT;
CREATE TABLE teachers (course INTEGER, teacher INTEGER, PRIMARY KEY (course, teacher)) STRICT, WITHOUT ROWID;
CREATE TABLE topics (course INTEGER, topic INTEGER, PRIMARY KEY (course, topic)) STRICT, WITHOUT ROWID;
CREATE TABLE resources (resource INTEGER, concept INTEGER, PRIMARY KEY (resource, concept)) STRICT, WITHOUT ROWID;
CREATE TABLE course_prerequisites (course INTEGER, requires INTEGER, PRIMARY KEY (course, requires)) STRICT, WITHOUT ROWID;
CREATE TABLE concept_prerequisites (concept INTEGER, requires INTEGER, PRIMARY KEY (concept, requires)) STRICT, WITHOUT ROWID;

-- The ids of xAPI statements that have been voided.
CREATE TABLE voided (id TEXT PRIMARY KEY, born INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- Erasures. A mark is a SipHash, under one of the secrets, of a learner's or a teacher's id; 0 is
-- for all learners. `course` is an id, or empty for all. `whole` says that there was no cut-off time.
-- `use` is that of a learner of whom nothing was left.
CREATE TABLE secrets (secret BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE erasures (
    mark INTEGER NOT NULL, course TEXT NOT NULL, whole INTEGER NOT NULL, until INTEGER NOT NULL,
    use INTEGER, PRIMARY KEY (mark, course, whole)
) STRICT, WITHOUT ROWID;
-- The marks of the identities of erased events that were untimed, or dated in the future.
CREATE TABLE erased_events (mark INTEGER PRIMARY KEY) STRICT;

-- How far the host has read its own sources.
CREATE TABLE cursors (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Trained models. `change` and `arrival` are the counters when one was trained; `summary` is JSON.
CREATE TABLE models (
    version INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT NOT NULL, trained_at INTEGER NOT NULL,
    change INTEGER NOT NULL, arrival INTEGER NOT NULL, summary TEXT NOT NULL
) STRICT;
-- Each time that a model began to serve, with the counters then. A task's last row is its active one.
CREATE TABLE activations (
    change INTEGER PRIMARY KEY, task TEXT NOT NULL, version INTEGER NOT NULL,
    time INTEGER NOT NULL, arrival INTEGER NOT NULL
) STRICT;
-- The settings that `tune` found, as a JSON object.
CREATE TABLE tunings (task TEXT PRIMARY KEY, settings TEXT NOT NULL) STRICT, WITHOUT ROWID;
