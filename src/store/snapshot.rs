//! Reading the cache as it was at one moment.

use std::collections::BTreeMap;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{CachedStatement, OptionalExtension, Params, Row, params};
use serde::Serialize;

use super::{Pooled, Store};
use crate::error::Result;
use crate::record::{Action, ItemStatus, Origin, Response, Usage};

/// The condition on an event that readers may see; `?1` is the pending import.
macro_rules! visible {
    () => {
        "born != ?1 AND (dies IS NULL OR dies = ?1)"
    };
}

macro_rules! stored_as_numbers {
    ($($choice:ty),*) => {$(
        impl FromSql for $choice {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                let number = u32::column_result(value)?;
                Self::from_repr(number).ok_or(FromSqlError::OutOfRange(number.into()))
            }
        }
    )*};
}
stored_as_numbers!(Action, ItemStatus, Origin, Usage);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LearnerKey(i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CourseKey(i64);

pub struct LearnerRow {
    pub key: LearnerKey,
    pub id: String,
    pub usage: Usage,
}

pub struct CourseRow {
    pub key: CourseKey,
    pub id: String,
    pub title: Option<String>,
    pub series: Option<String>,
    pub status: ItemStatus,
    pub opens: Option<i64>,
    pub closes: Option<i64>,
}

pub struct Enrolment {
    pub course: CourseKey,
    pub action: Action,
    pub origin: Origin,
    pub time: Option<i64>,
}

/// How many ids and events the cache holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub learners: u64,
    pub courses: u64,
    pub concepts: u64,
    pub resources: u64,
    pub teachers: u64,
    pub topics: u64,
    pub enrolments: u64,
    pub activity: u64,
    pub assessments: u64,
    pub feedback: u64,
}

/// An open read transaction. It blocks no writer.
pub struct Snapshot<'a> {
    connection: Pooled<'a>,
    pending: i64,
    /// The change counter, and its value at the last change to the catalogue.
    pub change: i64,
    pub catalogue_change: i64,
}

impl Store {
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let connection = self.connection()?;
        connection.prepare_cached("BEGIN")?.execute([])?;
        let (pending, change, catalogue_change) = connection
            .prepare_cached("SELECT pending, change, catalogue_change FROM state")?
            .query_one([], |row| row.try_into())?;
        Ok(Snapshot { connection, pending, change, catalogue_change })
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // If this fails, the pool closes the connection.
        let _ = self.connection.prepare_cached("ROLLBACK").and_then(|mut end| end.execute([]));
    }
}

macro_rules! learners {
    ($rest:literal) => {
        concat!(
            "SELECT key, id, use FROM learner_ids LEFT JOIN learners ON learner = key WHERE born != ?1 ",
            $rest
        )
    };
}

fn learner_row(row: &Row) -> rusqlite::Result<LearnerRow> {
    let (key, id, usage): (_, _, Option<_>) = row.try_into()?;
    Ok(LearnerRow { key: LearnerKey(key), id, usage: usage.unwrap_or(Usage::Normal) })
}

impl Snapshot<'_> {
    pub(super) fn prepare(&self, sql: &str) -> Result<CachedStatement<'_>> {
        Ok(self.connection.prepare_cached(sql)?)
    }

    fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self.prepare(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }

    /// Every learner, in the order of their ids, so that the order of arrival changes no result.
    pub fn learners(&self) -> Result<Vec<LearnerRow>> {
        self.all(learners!("ORDER BY id"), [self.pending], learner_row)
    }

    pub fn learner(&self, id: &str) -> Result<Option<LearnerRow>> {
        let mut select = self.prepare(learners!("AND id = ?2"))?;
        Ok(select.query_one(params![self.pending, id], learner_row).optional()?)
    }

    /// Every course, in the order of their ids.
    pub fn courses(&self) -> Result<Vec<CourseRow>> {
        let sql = "SELECT key, id, title, series, status, opens, closes
                   FROM course_ids LEFT JOIN courses ON course = key WHERE born != ? ORDER BY id";
        self.all(sql, [self.pending], |row| {
            let (key, id, title, series, status, opens, closes): (_, _, _, _, Option<_>, _, _) =
                row.try_into()?;
            let status = status.unwrap_or(ItemStatus::Active);
            Ok(CourseRow { key: CourseKey(key), id, title, series, status, opens, closes })
        })
    }

    /// The courses of each teacher, in the order of the teachers' ids.
    pub fn courses_by_teacher(&self) -> Result<Vec<Vec<CourseKey>>> {
        self.courses_by(
            "SELECT teacher, course FROM teachers JOIN teacher_ids ON key = teacher ORDER BY id",
        )
    }

    /// The courses of each topic, in the order of the topics' ids.
    pub fn courses_by_topic(&self) -> Result<Vec<Vec<CourseKey>>> {
        self.courses_by(
            "SELECT topic, course FROM topics JOIN topic_ids ON key = topic ORDER BY id",
        )
    }

    fn courses_by(&self, sql: &str) -> Result<Vec<Vec<CourseKey>>> {
        let pairs: Vec<(i64, i64)> = self.all(sql, [], |row| row.try_into())?;
        let groups = pairs.chunk_by(|a, b| a.0 == b.0);
        Ok(groups.map(|group| group.iter().map(|pair| CourseKey(pair.1)).collect()).collect())
    }

    /// A learner's enrolment events, oldest first. Untimed ones lead, in their order of arrival.
    /// Equal times go by action and then by identity, a hash, and so by neither file order nor id.
    pub fn enrolments(&self, learner: LearnerKey) -> Result<Vec<Enrolment>> {
        let sql = concat!(
            "SELECT course, action, origin, time, iif(time IS NULL, arrival, action)
             FROM enrolments WHERE learner = ?2 AND ",
            visible!(),
            " ORDER BY identity"
        );
        let mut rows: Vec<(i64, Enrolment)> = self.all(sql, [self.pending, learner.0], |row| {
            let (course, action, origin, time, place) = row.try_into()?;
            Ok((place, Enrolment { course: CourseKey(course), action, origin, time }))
        })?;
        rows.sort_by_key(|(place, enrolment)| (enrolment.time, *place));
        Ok(rows.into_iter().map(|row| row.1).collect())
    }

    pub fn dismissed_courses(&self, learner: LearnerKey) -> Result<Vec<CourseKey>> {
        let sql = concat!(
            "SELECT course FROM feedback WHERE learner = ?2 AND response = ?3 AND course NOT NULL AND ",
            visible!()
        );
        self.all(sql, [self.pending, learner.0, Response::Dismissed as i64], |row| {
            row.get(0).map(CourseKey)
        })
    }

    pub fn cursors(&self) -> Result<BTreeMap<String, String>> {
        self.all("SELECT name, value FROM cursors", [], |row| row.try_into())
    }

    pub fn counts(&self) -> Result<Counts> {
        let count = |table: &str, condition: &str| -> Result<u64> {
            let mut select =
                self.prepare(&format!("SELECT count(*) FROM {table} WHERE {condition}"))?;
            Ok(select.query_one([self.pending], |row| row.get::<_, i64>(0))? as u64)
        };
        let ids = |table| count(table, "born != ?1");
        let events = |table| count(table, visible!());
        Ok(Counts {
            learners: ids("learner_ids")?,
            courses: ids("course_ids")?,
            concepts: ids("concept_ids")?,
            resources: ids("resource_ids")?,
            teachers: ids("teacher_ids")?,
            topics: ids("topic_ids")?,
            enrolments: events("enrolments")?,
            activity: events("activity")?,
            assessments: events("assessments")?,
            feedback: events("feedback")?,
        })
    }
}
