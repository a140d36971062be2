//! Reading the catalogue.

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, params};

use super::Snapshot;
use crate::error::Result;
use crate::record::ItemStatus;

/// Stands for the id of a course, a concept or a resource, within one cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(i64);

impl FromSql for Key {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        i64::column_result(value).map(Self)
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

    pub fn course(&self, id: &str) -> Result<Option<Key>> {
        let mut select = self.prepare("SELECT key FROM course_ids WHERE born != ? AND id = ?")?;
        Ok(select.query_one(params![self.pending, id], |row| row.get(0)).optional()?)
    }

    /// The courses of each teacher, in the order of the teachers' ids.
    pub fn courses_by_teacher(&self) -> Result<Vec<Vec<Key>>> {
        self.grouped(
            "SELECT teacher, course FROM teachers JOIN teacher_ids ON key = teacher ORDER BY id",
        )
    }

    /// The courses of each topic, in the order of the topics' ids.
    pub fn courses_by_topic(&self) -> Result<Vec<Vec<Key>>> {
        self.grouped("SELECT topic, course FROM topics JOIN topic_ids ON key = topic ORDER BY id")
    }

    fn grouped(&self, sql: &str) -> Result<Vec<Vec<Key>>> {
        let pairs: Vec<(Key, Key)> = self.all(sql, [], |row| row.try_into())?;
        let groups = pairs.chunk_by(|a, b| a.0 == b.0);
        Ok(groups.map(|group| group.iter().map(|pair| pair.1).collect()).collect())
    }

    /// Each resource, its id and a concept that it teaches, in the order of the resources' ids.
    pub fn resources(&self) -> Result<Vec<(Key, String, Key)>> {
        let sql = "SELECT key, id, concept FROM resources JOIN resource_ids ON key = resource ORDER BY id";
        self.all(sql, [], |row| row.try_into())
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
