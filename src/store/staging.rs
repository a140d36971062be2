//! A large import: short transactions that stay invisible, then one that publishes them all.
//!
//! One import runs at a time, under a file lock that the system frees if its process dies. So
//! whoever holds the lock may roll back what is pending.

use std::fs::File;
use std::time::Duration;

use strum::IntoEnumIterator;

use super::Store;
use super::batch::{Writer, Written, next_generation};
use super::events::Identities;
use super::ids::{ENTITIES, Generation};
use crate::error::Result;
use crate::record::{Kind, Record};

/// An import in progress. Dropping it unpublished leaves the cache as it was.
pub struct Staging<'a> {
    store: &'a Store,
    writer: Writer,
    _lock: File,
}

impl Store {
    /// Starts an import. While another one runs, `waiting` is called and can give up.
    pub fn stage(&self, waiting: impl Fn() -> Result<()>) -> Result<Staging<'_>> {
        let lock = loop {
            if let Some(lock) = self.try_lock("import")? {
                break lock;
            }
            waiting()?;
            std::thread::sleep(Duration::from_millis(20));
        };
        self.tidy()?;
        let batch = self.write(|transaction| {
            let batch = next_generation(transaction)?.batch;
            transaction.execute("UPDATE state SET pending = ?", [batch])?;
            Ok(batch)
        })?;
        Ok(Staging {
            store: self,
            writer: Writer::new(Generation { batch, pending: batch }),
            _lock: lock,
        })
    }

    /// Rolls back the pending import, and deletes the events that published ones replaced.
    fn tidy(&self) -> Result<()> {
        /// Learners, or replaced events, for each transaction.
        const STEP: i64 = 5000;
        let (pending, last_learner): (i64, i64) = self.connection()?.query_one(
            "SELECT pending, (SELECT coalesce(max(key), 0) FROM learner_ids) FROM state",
            [],
            |row| row.try_into(),
        )?;
        let run = |sql: &str, first: i64| {
            self.write(|transaction| Ok(transaction.execute(sql, [first, STEP, pending])?))
        };
        for kind in Kind::iter().filter(|kind| kind.is_event()) {
            let some = |condition| {
                format!(
                    "(learner, identity) IN (SELECT learner, identity FROM {kind}
                     WHERE dies > ?1 AND {condition} LIMIT ?2)"
                )
            };
            while run(&format!("DELETE FROM {kind} WHERE {}", some("dies != ?3")), 0)? > 0 {}
            if pending == 0 {
                continue;
            }
            while run(&format!("UPDATE {kind} SET dies = NULL WHERE {}", some("dies = ?3")), 0)? > 0
            {
            }
            let unborn = format!(
                "DELETE FROM {kind} WHERE learner >= ?1 AND learner < ?1 + ?2 AND born = ?3"
            );
            for first in (0..=last_learner).step_by(STEP as usize) {
                run(&unborn, first)?;
            }
        }
        if pending == 0 {
            return Ok(());
        }
        self.write(|transaction| {
            for entity in ENTITIES {
                transaction
                    .execute(&format!("DELETE FROM {entity}_ids WHERE born = ?"), [pending])?;
            }
            Ok(transaction.execute_batch("UPDATE state SET pending = 0")?)
        })
    }
}

impl Staging<'_> {
    /// Identical rows are counted within one file.
    pub fn start_file(&mut self) {
        self.writer.identities = Identities::default();
    }

    /// Writes checked records in one transaction. After a failure the import can only be dropped.
    pub fn add(&mut self, records: &[Record]) -> Result<()> {
        self.store.write(|transaction| self.writer.add(transaction, records))
    }

    pub fn publish(mut self) -> Result<Written> {
        self.store.write(|transaction| {
            transaction.execute("UPDATE state SET pending = 0", [])?;
            self.writer.finish(transaction)
        })
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // What is left after a failure here is invisible, and the next import removes it.
        let _ = self.store.tidy();
    }
}
