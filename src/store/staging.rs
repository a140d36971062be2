//! A large import: short transactions that stay invisible, then one that publishes them all.
//!
//! One import runs at a time, under a file lock that the system frees if its process dies. So
//! whoever holds the lock may roll back what is pending.

use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::batch::{Writer, Written, next_generation};
use super::events::{AT_ONCE, Event, EventTables, identity};
use super::ids::{ENTITIES, Generation};
use super::{Lock, Store};
use crate::error::Result;
use crate::record::{Kind, Record};
use crate::sorter::Sorter;

/// How long an import writes before it lets others in, and for how long it does.
const TURN: Duration = Duration::from_millis(200);
const GAP: Duration = Duration::from_millis(2);
/// From this many events on, they are written many at a time, which may make the lists of a few
/// more learners count as stale.
const LARGE: usize = 10_000;
/// Makes a signed number sort as an unsigned one.
const SIGN: u64 = 1 << 63;

/// An import in progress. Dropping it unpublished leaves the cache as it was. After a failure it
/// can only be dropped.
pub struct Staging<'a> {
    store: &'a Store,
    connection: Connection,
    /// When the open transaction began.
    began: Instant,
    writer: Writer,
    /// This file's events without an id. Sorted, they fill each page once, and repeats lie together.
    waiting: Sorter,
    /// How many there are of each kind.
    counts: [usize; 4],
    lock: Lock,
}

impl Store {
    /// Starts an import. While another one runs, `waiting` is called and can give up.
    pub fn stage(&self, waiting: impl Fn() -> Result<()>) -> Result<Staging<'_>> {
        let (lock, connection) = (self.lock_records(waiting)?, self.pool.own()?);
        // Only the last commit must reach the disk, and it takes the others with it.
        // Each commit writes much of the ids' index again, so the log takes several before it is moved.
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16384; BEGIN IMMEDIATE",
        )?;
        let batch = next_generation(&connection)?.batch;
        connection.execute("UPDATE state SET pending = ?", [batch])?;
        let generation = Generation { batch, pending: batch };
        Ok(Staging {
            store: self,
            writer: Writer::new(&connection, generation, &self.home, 1 << 16)?,
            waiting: Sorter::new(&self.home),
            began: Instant::now(),
            counts: [0; 4],
            connection,
            lock,
        })
    }

    /// Rolls back the pending import, and deletes the events that published ones replaced.
    pub(super) fn tidy(&self) -> Result<()> {
        /// Learners, or replaced events, for each transaction.
        const STEP: i64 = 5000;
        let (pending, last_learner): (i64, i64) = self.pool.get()?.query_one(
            "SELECT pending, (SELECT coalesce(max(key), 0) FROM learner_ids) FROM state",
            [],
            |row| row.try_into(),
        )?;
        let run = |sql: &str, first: i64| {
            self.write(|transaction| Ok(transaction.execute(sql, [first, STEP, pending])?))
        };
        for kind in Kind::EVENTS {
            let some = |condition| {
                format!(
                    "(learner, identity) IN (SELECT learner, identity FROM {kind}
                     WHERE dies > ?1 AND {condition} LIMIT ?2)"
                )
            };
            let dead = format!("SELECT 1 FROM {kind} WHERE dies > 0 AND dies != ?");
            while self.pool.get()?.prepare(&dead)?.exists([pending])? {
                run(&format!("DELETE FROM {kind} WHERE {}", some("dies != ?3")), 0)?;
            }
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
            transaction.execute("DELETE FROM voided WHERE born = ?", [pending])?;
            Ok(transaction.execute_batch("UPDATE state SET pending = 0")?)
        })
    }
}

impl Staging<'_> {
    pub fn written(&self) -> Written {
        self.writer.written
    }

    fn resume(&mut self) -> Result<()> {
        if self.connection.is_autocommit() {
            self.connection.execute_batch("BEGIN IMMEDIATE")?;
            self.began = Instant::now();
        }
        Ok(())
    }

    /// Whether it is time to [`Self::pause`].
    pub fn has_had_its_turn(&self) -> bool {
        self.connection.is_autocommit() || self.began.elapsed() > TURN
    }

    /// Lets other writers in, until the next record.
    pub fn pause(&mut self) -> Result<()> {
        if !self.connection.is_autocommit() {
            commit(&self.connection)?;
            self.store.pool.bound_log(&mut self.connection);
        }
        Ok(())
    }

    /// Takes a checked record, and returns false if it has been voided.
    pub fn add(&mut self, record: &Record) -> Result<bool> {
        self.resume()?;
        let Self { connection, writer, waiting, counts, .. } = self;
        if let Some(id) = record.id
            && connection.prepare_cached("SELECT 1 FROM voided WHERE id = ?")?.exists([id])?
        {
            return Ok(false);
        }
        let mut event = Event::blank();
        match writer.admit(connection, record, &mut event)? {
            // A correction must come after what it corrects.
            true if record.id.is_some() => {
                writer.put(&mut EventTables::new(connection, writer.generation), &event)?;
            }
            true => {
                let owner = (event.kind as u64) << 48 | event.learner() as u64;
                waiting
                    .push_with([owner, event.identity as u64 ^ SIGN], |bytes| event.pack(bytes))?;
                counts[event.kind as usize - 1] += 1;
            }
            false => {}
        }
        Ok(true)
    }

    /// Counts activity with this id as a duplicate if there is any already, and says whether there is.
    pub fn is_duplicate(&mut self, id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM activity WHERE id = ? AND dies IS NULL";
        let found = self.connection.prepare_cached(sql)?.exists([id])?;
        self.writer.written.duplicates += u64::from(found);
        Ok(found)
    }

    /// Takes a checked catalogue row that only fills what is unknown.
    pub fn hint(&mut self, record: &Record) -> Result<()> {
        self.resume()?;
        self.writer.catalogue_row(&self.connection, record, false).map(drop)
    }

    /// Retracts the events with this id, and keeps this import and all later ones from storing any.
    pub fn void(&mut self, id: &str) -> Result<()> {
        self.resume()?;
        for kind in Kind::EVENTS {
            let retraction = Record { retract: true, id: Some(id), ..Record::new(kind) };
            self.writer.admit(&self.connection, &retraction, &mut Event::blank())?;
        }
        let mut insert =
            self.connection.prepare_cached("INSERT OR IGNORE INTO voided VALUES (?, ?)")?;
        Ok(insert.execute((id, self.writer.generation.batch)).map(drop)?)
    }

    /// Writes the file's waiting events, since identical rows are counted within one file. Between
    /// transactions, `report` is told the share that is done.
    pub fn end_file(&mut self, report: impl Fn(f64) -> Result<()>) -> Result<()> {
        self.resume()?;
        let Self { connection, writer, waiting, began, .. } = self;
        let mut tables = EventTables::new(connection, writer.generation);
        let counts = std::mem::take(&mut self.counts);
        let (all, mut done, mut last, mut repeats) = (counts.iter().sum::<usize>(), 0, None, 0);
        let mut to_queue =
            counts.map(|count| if count < LARGE { 0 } else { count - count % AT_ONCE });
        let mut event = Event::blank();
        waiting.drain(|key, sorted| {
            repeats = if last.replace(key) == Some(key) { repeats + 1 } else { 0 };
            let kind = Kind::EVENTS[(key[0] >> 48) as usize - 1];
            let learner = (key[0] % (1 << 48)) as i64;
            event.unpack((kind, learner, identity((key[1] ^ SIGN) as i64, repeats)), sorted.0);
            match &mut to_queue[event.kind as usize - 1] {
                0 => writer.put(&mut tables, &event)?,
                left => writer.queue(&mut tables, &event).map(|()| *left -= 1)?,
            }
            done += 1;
            if done % 1024 == 0 && began.elapsed() > TURN {
                commit(connection)?;
                report(done as f64 / all as f64)?;
                connection.execute_batch("BEGIN IMMEDIATE")?;
                *began = Instant::now();
            }
            Ok(())
        })
    }

    pub fn publish(mut self) -> Result<Written> {
        self.pause()?;
        self.connection.execute_batch(
            "PRAGMA synchronous = FULL; BEGIN IMMEDIATE; UPDATE state SET pending = 0",
        )?;
        let written = self.writer.finish(&self.connection)?;
        self.connection.execute_batch("COMMIT")?;
        Ok(written)
    }
}

fn commit(connection: &Connection) -> Result<()> {
    connection.execute_batch("COMMIT")?;
    std::thread::sleep(GAP);
    Ok(())
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // What is left after a failure here is invisible, and the next import removes it.
        if self.lock.is_ours() {
            _ = self.connection.execute_batch("ROLLBACK");
            _ = self.store.tidy();
        }
    }
}
