//! The list of trained models, which one serves each task, and the tuned settings.

use rusqlite::{OptionalExtension, params};

use super::{Snapshot, Store};
use crate::error::Result;

/// The cache's counters when training read it.
#[derive(Clone, Copy)]
pub struct Seen {
    pub change: i64,
    pub arrival: i64,
}

pub struct ModelRow {
    pub version: i64,
    /// Milliseconds since 1970.
    pub trained_at: i64,
    pub seen: Seen,
    /// JSON.
    pub summary: String,
}

impl Store {
    /// Makes a new model the active one. `publish` is given its version, and puts its file in place
    /// before any reader can learn of it.
    pub fn activate(
        &self,
        task: &str,
        seen: Seen,
        summary: String,
        publish: impl FnOnce(i64) -> Result<()>,
    ) -> Result<ModelRow> {
        let trained_at = jiff::Timestamp::now().as_millisecond();
        self.write(|transaction| {
            transaction.execute(
                "INSERT INTO models (task, trained_at, change, arrival, summary) VALUES (?, ?, ?, ?, ?)",
                params![task, trained_at, seen.change, seen.arrival, summary],
            )?;
            let version = transaction.last_insert_rowid();
            transaction
                .execute("REPLACE INTO active_models VALUES (?, ?)", params![task, version])?;
            publish(version)?;
            Ok(ModelRow { version, trained_at, seen, summary })
        })
    }

    /// Stores the JSON settings that later training runs start from.
    pub fn set_tuning(&self, task: &str, settings: &str) -> Result<()> {
        self.write(|transaction| {
            transaction.execute("REPLACE INTO tunings VALUES (?, ?)", [task, settings])?;
            Ok(())
        })
    }
}

impl Snapshot<'_> {
    pub fn tuning(&self, task: &str) -> Result<Option<String>> {
        let mut select = self.prepare("SELECT settings FROM tunings WHERE task = ?")?;
        Ok(select.query_one([task], |row| row.get(0)).optional()?)
    }

    pub fn active_model(&self, task: &str) -> Result<Option<ModelRow>> {
        let mut select = self.prepare(
            "SELECT version, trained_at, change, arrival, summary
             FROM active_models JOIN models USING (version) WHERE active_models.task = ?",
        )?;
        let row = select.query_one([task], |row| row.try_into()).optional()?;
        Ok(row.map(|(version, trained_at, change, arrival, summary)| ModelRow {
            version,
            trained_at,
            seen: Seen { change, arrival },
            summary,
        }))
    }
}
