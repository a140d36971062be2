//! The list of trained models, which one serves each task, and the tuned settings.

use rusqlite::{Connection, OptionalExtension, params};

use super::{Snapshot, Store};
use crate::error::{Result, Status};
use crate::record::DAY;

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

impl ModelRow {
    pub fn days_old(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond().saturating_sub(self.trained_at) / DAY
    }
}

/// The version of the active model of the task `?1`, and the change that activated it.
macro_rules! activation {
    ($columns:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM activations WHERE task = ?1 ORDER BY change DESC LIMIT 1"
        )
    };
}

fn activate(connection: &Connection, version: i64) -> Result<()> {
    connection.execute("UPDATE state SET change = change + 1", [])?;
    let added = connection.execute(
        "INSERT INTO activations SELECT state.change, task, version, ?, state.arrival
         FROM state, models WHERE version = ?",
        [jiff::Timestamp::now().as_millisecond(), version],
    )?;
    if added == 0 {
        return Err(Status::NoModel.error(format!("model {version} has just been pruned")));
    }
    Ok(())
}

impl Store {
    /// Lists a new model, whatever the `version` of its row, and makes it the active one. `publish`
    /// is given its version, and puts its file in place before any reader can learn of it.
    pub fn add_model(
        &self,
        task: &str,
        row: ModelRow,
        publish: impl FnOnce(i64) -> Result<()>,
    ) -> Result<ModelRow> {
        self.write(|transaction| {
            transaction.execute(
                "INSERT INTO models (task, trained_at, change, arrival, summary) VALUES (?, ?, ?, ?, ?)",
                params![task, row.trained_at, row.seen.change, row.seen.arrival, row.summary],
            )?;
            let version = transaction.last_insert_rowid();
            activate(transaction, version)?;
            publish(version)?;
            Ok(ModelRow { version, ..row })
        })
    }

    pub fn activate(&self, version: i64) -> Result<()> {
        self.write(|transaction| activate(transaction, version))
    }

    /// Forgets all of a task's models but the active one and the `keep` newest others. Those that
    /// have seen erased records are not kept.
    pub fn prune_models(&self, task: &str, keep: u32) -> Result<()> {
        let sql = concat!(
            "DELETE FROM models WHERE task = ?1 AND version != (",
            activation!("version"),
            ") AND version NOT IN (SELECT version FROM models WHERE task = ?1 AND version != (",
            activation!("version"),
            ") AND change >= (SELECT erased_change FROM state) ORDER BY version DESC LIMIT ?2)"
        );
        self.write(|transaction| Ok(transaction.execute(sql, params![task, keep]).map(drop)?))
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
    pub fn seen(&self) -> Seen {
        Seen { change: self.change, arrival: self.arrival }
    }

    /// The highest version that any model has had, or 0.
    pub fn last_version(&self) -> Result<i64> {
        let mut select = self.prepare("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")?;
        Ok(select.query_one([], |row| row.get(0))?)
    }

    pub fn tuning(&self, task: &str) -> Result<Option<String>> {
        let mut select = self.prepare("SELECT settings FROM tunings WHERE task = ?")?;
        Ok(select.query_one([task], |row| row.get(0)).optional()?)
    }

    /// The version of a task's active model, and the change that activated it.
    pub fn activation(&self, task: &str) -> Result<Option<(i64, i64)>> {
        let mut select = self.prepare(activation!("version, change"))?;
        Ok(select.query_one([task], |row| row.try_into()).optional()?)
    }

    /// Oldest first.
    pub fn models(&self, task: &str) -> Result<Vec<ModelRow>> {
        let sql = "SELECT version, trained_at, change, arrival, summary FROM models WHERE task = ? ORDER BY 1";
        self.all(sql, [task], |row| {
            let (version, trained_at, change, arrival, summary) = row.try_into()?;
            Ok(ModelRow { version, trained_at, seen: Seen { change, arrival }, summary })
        })
    }

    pub fn active_model(&self, task: &str) -> Result<Option<ModelRow>> {
        let active = self.activation(task)?.map(|activation| activation.0);
        Ok(self.models(task)?.into_iter().find(|row| Some(row.version) == active))
    }
}
