//! A backup: a copy of the cache, with one more table for the files of the active models.

use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, params, params_from_iter};

use super::erase::{Erased, Erasure};
use super::{Lock, Snapshot, Store};
use crate::error::{Error, Result, Status};
use crate::files::{self, CACHE_FILE};
use crate::progress::{Report, Stage};

/// SQLite limits the size of one value.
const PART_BYTES: usize = 1 << 24;
/// More changes than a cache can see while it is being restored.
const LEAP: i64 = 1 << 24;

/// Without `report`, it is one step, during which no callback can meet the locked destination.
fn copy(from: &Connection, to: &mut Connection, report: Option<Report>) -> Result<()> {
    let backup = Backup::new(from, to)?;
    loop {
        match backup.step(if report.is_some() { 4096 } else { -1 })? {
            StepResult::Done => return Ok(()),
            StepResult::More => {}
            _ => return Err(Status::Busy.error("another writer holds the cache")),
        }
        let pages = backup.progress();
        let progress = Stage::Copying
            .at((pages.pagecount - pages.remaining) as usize, pages.pagecount as usize);
        report.iter().try_for_each(|report| report(progress))?;
    }
}

impl Snapshot<'_> {
    /// Writes this state of the cache, with the files of the models of these versions.
    pub fn back_up(&self, path: &Path, models: &[(i64, Vec<u8>)], report: Report) -> Result<()> {
        let file = files::beside(path)?;
        let write = || {
            let mut backup = Connection::open(file.path())?;
            backup.execute_batch("PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE")?;
            copy(&self.connection, &mut backup, Some(report))?;
            backup.execute_batch(
                "PRAGMA journal_mode = OFF; BEGIN;
                 CREATE TABLE model_files (version INTEGER NOT NULL, part BLOB NOT NULL) STRICT",
            )?;
            for (version, bytes) in models {
                for part in bytes.chunks(PART_BYTES) {
                    backup
                        .execute("INSERT INTO model_files VALUES (?, ?)", params![version, part])?;
                }
            }
            backup.execute_batch("COMMIT")?;
            backup.close().map_err(|failure| Error::from(failure.1))
        };
        write().map_err(|error| error.at(path.display()))?;
        file.as_file().sync_all().map_err(Error::io(path))?;
        files::rename(file, path)
    }
}

impl Store {
    /// Opens a checked copy of a backup in an empty folder.
    pub fn from_backup(path: &Path, folder: &Path, report: Report) -> Result<Self> {
        files::refuse_cache(path)?;
        path.metadata().map_err(Error::io(path))?;
        let open = || {
            let backup = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            match backup.table_exists(None, "model_files") {
                Ok(true) => {}
                Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
                    return Err(error.into());
                }
                _ => return Err(Status::Cache.error("not a backup that lmsrec made")),
            }
            copy(&backup, &mut Connection::open(folder.join(CACHE_FILE))?, Some(report))?;
            let store = Self::open(folder)?;
            store.snapshot()?.check_integrity()?;
            store.tidy().map(|()| store)
        };
        open().map_err(|error| error.at(path.display()))
    }

    /// Replaces this cache's content with that of [`Self::from_backup`], less what has been erased
    /// here since. `place` stores the file of a model under its new version.
    pub fn restore(
        &self,
        _: &Lock,
        backup: &Self,
        place: impl Fn(i64, Vec<u8>) -> Result<()>,
    ) -> Result<Erased> {
        let live = self.snapshot()?;
        let erased = backup.write(|transaction| {
            // No engine may take what comes back for something that it has loaded.
            transaction
                .execute("UPDATE state SET change = max(change, ?) + ?", [live.change, LEAP])?;
            transaction.execute("UPDATE state SET catalogue_change = change", [])?;
            unpack_models(transaction, live.last_version()?, place)?;
            if let Some(days) = live.retention_days()? {
                transaction.execute("UPDATE state SET retention_days = ?", [days])?;
            }
            carry_over(&live.connection, transaction, "secrets")?;
            let mut erasure = Erasure::new(transaction)?;
            erasure.repeat(&live.connection)?;
            carry_over(&live.connection, transaction, "erasures")?;
            carry_over(&live.connection, transaction, "erased_events")?;
            erasure.finish(true)
        })?;
        drop(live);
        backup.scrub()?;
        copy(&*backup.pool.get()?, &mut self.pool.own()?, None)?;
        // The restore stands. A log that a reader keeps holds nothing that was erased.
        _ = super::connections::empty_log(&mut *self.pool.get()?);
        Ok(erased)
    }
}

/// Renumbers the models to follow `last`, and forgets those that have no file.
fn unpack_models(
    backup: &Connection,
    last: i64,
    place: impl Fn(i64, Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut select = backup.prepare("SELECT version, part FROM model_files ORDER BY rowid")?;
    let parts: Vec<(i64, Vec<u8>)> =
        select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for parts in parts.chunk_by(|a, b| a.0 == b.0) {
        place(parts[0].0 + last, Vec::from_iter(parts.iter().map(|part| &part.1[..])).concat())?;
    }
    Ok(backup.execute_batch(&format!(
        "DELETE FROM models WHERE version NOT IN (SELECT version FROM model_files);
         DROP TABLE model_files;
         DELETE FROM activations WHERE task NOT IN (SELECT task FROM models);
         UPDATE models SET version = -version; UPDATE models SET version = {last} - version;
         UPDATE activations SET version = version + {last};
         INSERT INTO sqlite_sequence SELECT 'models', 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence);
         UPDATE sqlite_sequence SET seq = seq + {last}"
    ))?)
}

fn carry_over(from: &Connection, to: &Connection, table: &str) -> Result<()> {
    let mut select = from.prepare(&format!("SELECT * FROM {table}"))?;
    let columns = select.column_count();
    let mut insert =
        to.prepare(&format!("REPLACE INTO {table} VALUES (?{})", ", ?".repeat(columns - 1)))?;
    for row in select.query_map([], |row| (0..columns).map(|place| row.get(place)).collect())? {
        let row: Vec<Value> = row?;
        insert.execute(params_from_iter(row))?;
    }
    Ok(())
}
