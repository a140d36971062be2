//! Reading the cache as it was at one moment.

use std::collections::BTreeMap;

use rusqlite::{CachedStatement, Params, Row};
use serde::Serialize;

use super::Store;
use super::connections::Pooled;
use crate::error::{Result, Status};
use crate::record::Kind;

/// The condition on an event that readers may see; `?1` is the pending import.
macro_rules! visible {
    () => {
        "born != ?1 AND (dies IS NULL OR dies = ?1)"
    };
}
pub(super) use visible;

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
    pub(super) connection: Pooled<'a>,
    pub(super) pending: i64,
    /// The change counter, and its value at the last change to the catalogue.
    pub change: i64,
    pub catalogue_change: i64,
    /// The number of the last event to arrive.
    pub arrival: i64,
}

impl Store {
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let connection = self.pool.get()?;
        connection.prepare_cached("BEGIN")?.execute([])?;
        let (pending, change, catalogue_change, arrival) = connection
            .prepare_cached("SELECT pending, change, catalogue_change, arrival FROM state")?
            .query_one([], |row| row.try_into())?;
        Ok(Snapshot { connection, pending, change, catalogue_change, arrival })
    }
}

impl Drop for Snapshot<'_> {
    fn drop(&mut self) {
        // If this fails, the pool closes the connection.
        let _ = self.connection.prepare_cached("ROLLBACK").and_then(|mut end| end.execute([]));
    }
}

impl Snapshot<'_> {
    pub(super) fn prepare(&self, sql: &str) -> Result<CachedStatement<'_>> {
        Ok(self.connection.prepare_cached(sql)?)
    }

    pub(super) fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self.prepare(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }

    /// Reads the whole cache.
    pub fn check_integrity(&self) -> Result<()> {
        let found: String =
            self.prepare("PRAGMA integrity_check(1)")?.query_one([], |row| row.get(0))?;
        if found == "ok" {
            Ok(())
        } else {
            Err(Status::Cache.error(format!("the cache is damaged: {found}")))
        }
    }

    /// The change that last erased anything that a model may have learned from, or 0.
    pub fn erased_change(&self) -> Result<i64> {
        Ok(self.prepare("SELECT erased_change FROM state")?.query_one([], |row| row.get(0))?)
    }

    pub fn retention_days(&self) -> Result<Option<u32>> {
        Ok(self.prepare("SELECT retention_days FROM state")?.query_one([], |row| row.get(0))?)
    }

    pub fn cursors(&self) -> Result<BTreeMap<String, String>> {
        self.all("SELECT name, value FROM cursors", [], |row| row.try_into())
    }

    /// How many events of a kind have arrived since `arrival`, and how many there are in all.
    pub fn events_since(&self, kind: Kind, arrival: i64) -> Result<(i64, i64)> {
        let sql = format!(
            "SELECT count(*) FILTER (WHERE arrival > ?2), count(*) FROM {kind} WHERE {}",
            visible!()
        );
        Ok(self.prepare(&sql)?.query_one([self.pending, arrival], |row| row.try_into())?)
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
