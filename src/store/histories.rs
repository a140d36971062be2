//! Reading learners and their events.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Row, params};

use super::snapshot::visible;
use super::{Key, Snapshot};
use crate::error::Result;
use crate::record::{Action, Level, Origin, Outcome, Response, Usage};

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
stored_as_numbers!(Action, Level, Origin, Outcome, Usage);

#[derive(Clone)]
pub struct LearnerRow {
    key: i64,
    pub id: String,
    pub usage: Usage,
    pub group: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Enrolment {
    pub course: Key,
    pub action: Action,
    pub origin: Origin,
    pub time: Option<i64>,
    pub arrival: i64,
}

/// One row of activity.
#[derive(Clone, Copy)]
pub struct Sitting {
    pub concept: Option<Key>,
    pub resource: Option<Key>,
    pub course: Option<Key>,
    pub outcome: Outcome,
    pub seconds: Option<f32>,
    /// Pauses and seeks.
    pub interruptions: f32,
    pub score: Option<f32>,
    pub teacher_seconds: Option<f32>,
    pub time: Option<i64>,
    pub arrival: i64,
}

/// A sitting's seconds, such that their sums stay finite.
pub fn bounded(seconds: Option<f64>) -> Option<f32> {
    seconds.map(|seconds| seconds.min(1e9) as f32)
}

#[derive(Clone, Copy, Debug)]
pub struct Assessment {
    pub score: f32,
    pub level: Option<Level>,
    pub time: Option<i64>,
}

macro_rules! learners {
    ($rest:literal) => {
        concat!("SELECT key, id, use, \"group\" FROM learner_ids LEFT JOIN learners ON learner = key WHERE born != ?1 ", $rest)
    };
}

/// Selects a learner's events: their time, their arrival, and then `$columns`.
macro_rules! events {
    ($table:literal, $columns:literal) => {
        concat!(
            "SELECT time, arrival, ",
            $columns,
            " FROM ",
            $table,
            " WHERE learner = ?2 AND ",
            visible!(),
            " ORDER BY identity"
        )
    };
}

fn learner_row(row: &Row) -> rusqlite::Result<LearnerRow> {
    let (key, id, usage, group): (_, _, Option<_>, _) = row.try_into()?;
    Ok(LearnerRow { key, id, usage: usage.unwrap_or(Usage::Normal), group })
}

impl Snapshot<'_> {
    /// Every learner, in the order of their ids, so that the order of arrival changes no result.
    pub fn learners(&self) -> Result<Vec<LearnerRow>> {
        self.all(learners!("ORDER BY id"), [self.pending], learner_row)
    }

    /// The learners who were met last.
    pub fn newest_learners(&self, count: i64) -> Result<Vec<LearnerRow>> {
        self.all(learners!("ORDER BY key DESC LIMIT ?2"), [self.pending, count], learner_row)
    }

    /// The learners whose records have changed since the change counter stood at `change`.
    pub fn learners_changed(&self, change: i64) -> Result<Vec<LearnerRow>> {
        self.all(learners!("AND change > ?2 ORDER BY id"), [self.pending, change], learner_row)
    }

    pub fn learner(&self, id: &str) -> Result<Option<LearnerRow>> {
        let mut select = self.prepare(learners!("AND id = ?2"))?;
        Ok(select.query_one(params![self.pending, id], learner_row).optional()?)
    }

    /// Events oldest first. Untimed ones lead, in their order of arrival. Those of one time go by
    /// `among_ties` and then by identity, a hash, and so by neither file order nor id.
    fn events<T: Copy>(
        &self,
        sql: &str,
        learner: &LearnerRow,
        among_ties: impl Fn(&T) -> i64,
        read: impl Fn(&Row, Option<i64>, i64) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        // One number compares much faster than a tuple. Times take fewer than 50 bits.
        let mut keys = Vec::new();
        let events: Vec<T> = self.all(sql, [self.pending, learner.key], |row| {
            let (time, arrival) = (row.get(0)?, row.get(1)?);
            let event = read(row, time, arrival)?;
            keys.push(time.map_or(i64::MIN + arrival, |time| (time << 8) + among_ties(&event)));
            Ok(event)
        })?;
        let mut order: Vec<(i64, usize)> = keys.into_iter().zip(0..).collect();
        order.sort_by_key(|own| own.0);
        Ok(order.into_iter().map(|own| events[own.1]).collect())
    }

    /// At one time, an enrolment comes before its end.
    pub fn enrolments(&self, learner: &LearnerRow) -> Result<Vec<Enrolment>> {
        let (sql, action) =
            (events!("enrolments", "course, action, origin"), |own: &Enrolment| own.action as i64);
        self.events(sql, learner, action, |row, time, arrival| {
            Ok(Enrolment {
                course: row.get(2)?,
                action: row.get(3)?,
                origin: row.get(4)?,
                time,
                arrival,
            })
        })
    }

    pub fn activity(&self, learner: &LearnerRow) -> Result<Vec<Sitting>> {
        let sql = events!(
            "activity",
            "concept, resource, course, outcome, seconds, coalesce(pauses, 0) + coalesce(seeks, 0),
             score, teacher_seconds"
        );
        let sitting = |row: &Row, time, arrival| {
            Ok(Sitting {
                concept: row.get(2)?,
                resource: row.get(3)?,
                course: row.get(4)?,
                outcome: row.get(5)?,
                seconds: bounded(row.get(6)?),
                interruptions: row.get(7)?,
                score: row.get(8)?,
                teacher_seconds: bounded(row.get(9)?),
                time,
                arrival,
            })
        };
        self.events(sql, learner, |_| 0, sitting)
    }

    pub fn assessments(&self, learner: &LearnerRow) -> Result<Vec<Assessment>> {
        let assessment =
            |row: &Row, time, _| Ok(Assessment { score: row.get(2)?, level: row.get(3)?, time });
        self.events(events!("assessments", "score, level"), learner, |_| 0, assessment)
    }

    /// The courses, and the concepts, that a learner has dismissed.
    pub fn dismissed(&self, learner: &LearnerRow) -> Result<(Vec<Key>, Vec<Key>)> {
        let sql = concat!(
            "SELECT course, concept FROM feedback WHERE learner = ?2 AND response = ?3 AND ",
            visible!()
        );
        let parameters = [self.pending, learner.key, Response::Dismissed as i64];
        let rows: Vec<(Option<Key>, Option<Key>)> =
            self.all(sql, parameters, |row| row.try_into())?;
        Ok((
            rows.iter().filter_map(|row| row.0).collect(),
            rows.iter().filter_map(|row| row.1).collect(),
        ))
    }
}
