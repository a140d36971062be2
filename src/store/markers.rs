//! What erasures leave behind, so that old events cannot come back: keyed hashes, and no id.

use std::hash::Hasher;

use rusqlite::{Connection, Row, params};
use siphasher::sip::SipHasher24;

use crate::error::Result;
use crate::record::{Column, DAY, Record};

/// The mark of an erasure that is for all learners.
pub(super) const EVERYONE: i64 = 0;

/// The keys of the marks. A cache has none before its first erasure, and may gain one in a restore.
pub(super) struct Secrets(Vec<[u8; 16]>);

impl Secrets {
    pub fn read(connection: &Connection) -> Result<Self> {
        let mut select = connection.prepare_cached("SELECT secret FROM secrets ORDER BY 1")?;
        Ok(Self(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?))
    }

    /// Gives the cache a secret unless it has one.
    pub fn ensured(connection: &Connection) -> Result<Self> {
        let sql =
            "INSERT INTO secrets SELECT randomblob(16) WHERE NOT EXISTS (SELECT 1 FROM secrets)";
        connection.execute(sql, [])?;
        Self::read(connection)
    }

    /// The marks that a learner's or a teacher's id may have, or with `Id` an event's identity. A
    /// new one is the first.
    pub fn marks(&self, of: Column, bytes: &[u8]) -> impl Iterator<Item = i64> {
        self.0.iter().map(move |secret| {
            let mut hash = SipHasher24::new_with_key(secret);
            hash.write(<&str>::from(of).as_bytes());
            hash.write(bytes);
            hash.finish() as i64 | 1
        })
    }
}

/// Which of somebody's events an erasure is for.
#[derive(Clone)]
pub(super) struct Scope {
    /// Empty for all courses.
    pub course: String,
    /// The last time that it covers.
    pub until: i64,
    /// Whether it had no cut-off time, and so took untimed events too.
    pub whole: bool,
}

impl Scope {
    /// Whether it leaves nothing of a learner.
    pub fn is_total(&self) -> bool {
        self.whole && self.course.is_empty()
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (course, until, whole) = row.try_into()?;
        Ok(Self { course, until, whole })
    }

    pub fn of_mark(connection: &Connection, mark: i64) -> Result<Vec<Self>> {
        let sql = "SELECT course, until, whole FROM erasures WHERE mark = ?";
        let mut select = connection.prepare_cached(sql)?;
        Ok(select.query_map([mark], Self::from_row)?.collect::<Result<_, _>>()?)
    }

    /// That of the retention period, if there is one.
    pub fn expired(connection: &Connection) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached("SELECT retention_days FROM state")?;
        let days: Option<i64> = select.query_one([], |row| row.get(0))?;
        let until = |days| jiff::Timestamp::now().as_millisecond() - days * DAY;
        Ok(days.map(|days| Self { course: String::new(), until: until(days), whole: false }))
    }

    fn has_course_of(&self, connection: &Connection, event: &Record) -> Result<bool> {
        if self.course.is_empty() || event.course.is_some() {
            return Ok(self.course.is_empty() || event.course == Some(&self.course));
        }
        let mut select = connection.prepare_cached(
            "SELECT EXISTS (SELECT 1 FROM concepts
             WHERE course = (SELECT key FROM course_ids WHERE id = ?1) AND concept IN (
                 SELECT key FROM concept_ids WHERE id = ?2 UNION ALL
                 SELECT concept FROM resources JOIN resource_ids ON key = resource WHERE id = ?3))",
        )?;
        Ok(select
            .query_one(params![self.course, event.concept, event.resource], |row| row.get(0))?)
    }
}

/// The erasures that a batch must respect.
pub(super) struct Markers {
    secrets: Secrets,
    for_everyone: Vec<Scope>,
    /// A file's untimed events may be of any age, while a host records them as they happen.
    is_import: bool,
}

impl Markers {
    pub fn read(connection: &Connection, is_import: bool) -> Result<Self> {
        let any = connection.prepare_cached("SELECT 1 FROM erasures")?.exists([])?;
        let (secrets, mut for_everyone) = match any {
            true => (Secrets::read(connection)?, Scope::of_mark(connection, EVERYONE)?),
            false => (Secrets(Vec::new()), Vec::new()),
        };
        for_everyone.extend(Scope::expired(connection)?);
        Ok(Self { secrets, for_everyone, is_import })
    }

    fn scopes(&self, connection: &Connection, of: Column, id: &str) -> Result<Vec<Scope>> {
        let marks = self.secrets.marks(of, id.as_bytes());
        Ok(marks.map(|mark| Scope::of_mark(connection, mark)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Whether an event with this content has been erased, or would have been.
    pub fn cover(&self, connection: &Connection, event: &Record, content: i64) -> Result<bool> {
        if self.secrets.0.is_empty() && self.for_everyone.is_empty() {
            return Ok(false);
        }
        let own = self.scopes(connection, Column::Learner, event.learner.unwrap_or_default())?;
        let mut scopes = own.iter().chain(&self.for_everyone).peekable();
        if scopes.peek().is_none() {
            return Ok(false);
        }
        for scope in scopes {
            let is_old = event.time.map_or(scope.whole && self.is_import, |at| at <= scope.until);
            if is_old && scope.has_course_of(connection, event)? {
                return Ok(true);
            }
        }
        let mut known = connection.prepare_cached("SELECT 1 FROM erased_events WHERE mark = ?")?;
        for mark in self.secrets.marks(Column::Id, &content.to_le_bytes()) {
            if known.exists([mark])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn has_teacher(&self, connection: &Connection, id: &str) -> Result<bool> {
        Ok(!self.scopes(connection, Column::Teacher, id)?.is_empty())
    }

    /// If a row of `learners` is for somebody who was erased and has not come back, keeps its `use`
    /// for the day when they do, and returns true.
    pub fn hold(&self, connection: &Connection, learner: &Record) -> Result<bool> {
        let (id, mut held) = (learner.learner.unwrap_or_default(), 0);
        for mark in self.secrets.marks(Column::Learner, id.as_bytes()) {
            // An import may yet fail, so it must not undo an opting out.
            held += connection
                .prepare_cached(
                    "UPDATE erasures SET use = iif(?4, max(use, ?1), ?1) WHERE mark = ?2
                     AND use IS NOT NULL AND NOT EXISTS (SELECT 1 FROM learner_ids WHERE id = ?3)",
                )?
                .execute(params![learner.value(Column::Use), mark, id, self.is_import])?;
        }
        Ok(held > 0)
    }

    /// The `use` that a learner had when they were erased.
    pub fn held_use(&self, connection: &Connection, id: &str) -> Result<Option<u32>> {
        let mut held = None;
        for mark in self.secrets.marks(Column::Learner, id.as_bytes()) {
            let sql = "SELECT max(use) FROM erasures WHERE mark = ?";
            held = held.max(connection.prepare_cached(sql)?.query_one([mark], |row| row.get(0))?);
        }
        Ok(held)
    }
}
