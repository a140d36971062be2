//! The list of trained models, and which one serves each task.

use rusqlite::{OptionalExtension, params};

use super::{Snapshot, Store};
use crate::error::Result;

pub struct ModelRow {
    pub version: i64,
    /// Milliseconds since 1970.
    pub trained_at: i64,
    /// The cache's change counter when training read it.
    pub change: i64,
    /// JSON.
    pub summary: String,
}

impl Store {
    /// Makes a new model the active one. `publish` is given its version, and puts its file in place
    /// before any reader can learn of it.
    pub fn activate(
        &self,
        task: &str,
        change: i64,
        summary: String,
        publish: impl FnOnce(i64) -> Result<()>,
    ) -> Result<ModelRow> {
        let trained_at = jiff::Timestamp::now().as_millisecond();
        self.write(|transaction| {
            transaction.execute(
                "INSERT INTO models (task, trained_at, change, summary) VALUES (?, ?, ?, ?)",
                params![task, trained_at, change, summary],
            )?;
            let version = transaction.last_insert_rowid();
            transaction
                .execute("REPLACE INTO active_models VALUES (?, ?)", params![task, version])?;
            publish(version)?;
            Ok(ModelRow { version, trained_at, change, summary })
        })
    }
}

impl Snapshot<'_> {
    pub fn active_model(&self, task: &str) -> Result<Option<ModelRow>> {
        let mut select = self.prepare(
            "SELECT version, trained_at, change, summary
             FROM active_models JOIN models USING (version) WHERE active_models.task = ?",
        )?;
        let row = select.query_one([task], |row| row.try_into()).optional()?;
        Ok(row.map(|(version, trained_at, change, summary)| ModelRow {
            version,
            trained_at,
            change,
            summary,
        }))
    }
}
