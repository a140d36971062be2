//! Reading the catalogue.

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::error::Result;
use crate::record::ItemStatus;

/// Stands for the id of a course, a concept or a resource, within one cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(u32);

impl Key {
    /// Keys count up from 1, so they suit an array.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl FromSql for Key {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        u32::column_result(value).map(Self)
    }
}

/// A course, or a concept within one course. A concept is open when that course is.
#[derive(Clone)]
pub struct ItemRow {
    pub key: Key,
    pub id: String,
    pub title: Option<String>,
    pub series: Option<String>,
    pub retired: bool,
    pub opens: Option<i64>,
    pub closes: Option<i64>,
    /// A concept's course, and its place there.
    pub course: Option<Key>,
    pub position: Option<u32>,
}

impl ItemRow {
    /// Its title, or else its id, which is often a bare number and so says that it is one.
    pub fn name(&self) -> String {
        self.title.clone().unwrap_or_else(|| format!("id {}", self.id))
    }
}

impl Snapshot<'_> {
    fn items(&self, sql: &str) -> Result<Vec<ItemRow>> {
        self.all(sql, [self.pending, ItemStatus::Retired as i64], |row| {
            let (key, id, title, series, retired, opens, closes, course, position) =
                row.try_into()?;
            Ok(ItemRow { key, id, title, series, retired, opens, closes, course, position })
        })
    }

    /// Every course, in the order of their ids, so that the order of arrival changes no result.
    pub fn courses(&self) -> Result<Vec<ItemRow>> {
        self.items(
            "SELECT key, id, title, series, status IS ?2, opens, closes, NULL, NULL
             FROM course_ids LEFT JOIN courses ON course = key WHERE born != ?1 ORDER BY id",
        )
    }

    /// A row for each concept and each of its courses, in the order of their ids. A title or series
    /// on any of a concept's rows holds for the others.
    pub fn concepts(&self) -> Result<Vec<ItemRow>> {
        self.items(
            "SELECT i.key, i.id, coalesce(k.title, max(k.title) OVER own), max(k.series) OVER own,
                    k.status IS ?2 OR c.status IS ?2, c.opens, c.closes, k.course, k.position
             FROM concept_ids i LEFT JOIN concepts k ON k.concept = i.key
             LEFT JOIN courses c ON c.course = k.course LEFT JOIN course_ids n ON n.key = k.course
             WHERE i.born != ?1 WINDOW own AS (PARTITION BY i.key) ORDER BY i.id, n.id",
        )
    }

    /// Each teacher with their courses, in the order of their ids.
    pub fn courses_by_teacher(&self) -> Result<Vec<(String, Vec<Key>)>> {
        self.grouped(
            "SELECT id, course FROM teachers JOIN teacher_ids ON key = teacher ORDER BY id",
        )
    }

    /// Each topic with its courses, in the order of their ids.
    pub fn courses_by_topic(&self) -> Result<Vec<(String, Vec<Key>)>> {
        self.grouped("SELECT id, course FROM topics JOIN topic_ids ON key = topic ORDER BY id")
    }

    fn grouped(&self, sql: &str) -> Result<Vec<(String, Vec<Key>)>> {
        let pairs: Vec<(String, Key)> = self.all(sql, [], |row| row.try_into())?;
        let groups = pairs.chunk_by(|a, b| a.0 == b.0);
        Ok(groups
            .map(|group| (group[0].0.clone(), group.iter().map(|pair| pair.1).collect()))
            .collect())
    }

    /// Each resource, its id and a concept that it teaches, in the order of the resources' ids.
    pub fn resources(&self) -> Result<Vec<(Key, String, Key)>> {
        let sql = "SELECT key, id, concept FROM resources JOIN resource_ids ON key = resource ORDER BY id";
        self.all(sql, [], |row| row.try_into())
    }

    /// Whether any course has opened or closed within these times.
    pub fn opens_or_closes(&self, after: i64, until: i64) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM courses
                   WHERE opens > ?1 AND opens <= ?2 OR closes > ?1 AND closes <= ?2)";
        Ok(self.prepare(sql)?.query_one([after, until], |row| row.get(0))?)
    }

    /// Each course with one that it requires.
    pub fn course_prerequisites(&self) -> Result<Vec<(Key, Key)>> {
        self.all("SELECT course, requires FROM course_prerequisites", [], |row| row.try_into())
    }

    /// Each concept with one that it requires.
    pub fn concept_prerequisites(&self) -> Result<Vec<(Key, Key)>> {
        self.all("SELECT concept, requires FROM concept_prerequisites", [], |row| row.try_into())
    }
}
