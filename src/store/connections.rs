//! Connections to a cache: their settings, their pool, and the size of their log.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use crate::error::Result;

/// How long a writer waits for others.
pub(super) const PATIENCE: Duration = Duration::from_mins(1);
/// Readers who overlap keep the write-ahead log from starting again. Past this size a writer waits
/// a moment for them, but no more often than this.
const LONG_LOG: u64 = 32 << 20;
const MOMENT: Duration = Duration::from_millis(250);
const BETWEEN_WAITS: Duration = Duration::from_secs(2);

// Earlier versions can corrupt a write-ahead log.
const _: () = assert!(rusqlite::ffi::SQLITE_VERSION_NUMBER >= 3_051_003);

static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

pub(super) struct Pool {
    path: PathBuf,
    log: PathBuf,
    idle: Mutex<Vec<Connection>>,
    last_wait: Mutex<Option<Instant>>,
}

/// In a forked child, closes the parent's idle connections. SQLite would otherwise believe that
/// this process holds their locks, and take none for new ones.
pub fn close_inherited() {
    for pool in POOLS.lock().iter().filter_map(Weak::upgrade) {
        for connection in pool.idle.lock().drain(..) {
            _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

impl Pool {
    pub fn new(path: PathBuf) -> Arc<Self> {
        let (log, idle, last_wait) =
            (path.with_extension("sqlite-wal"), Mutex::default(), Mutex::default());
        let (pool, mut all) = (Arc::new(Self { path, log, idle, last_wait }), POOLS.lock());
        all.retain(|pool| pool.strong_count() > 0);
        all.push(Arc::downgrade(&pool));
        pool
    }

    pub fn get(&self) -> Result<Pooled<'_>> {
        let idle = self.idle.lock().pop();
        Ok(Pooled { connection: Some(idle.map_or_else(|| self.own(), Ok)?), pool: self })
    }

    /// A connection whose settings its user may change.
    pub fn own(&self) -> Result<Connection> {
        connect(&self.path)
    }

    /// To be called after a commit.
    pub fn bound_log(&self, connection: &mut Connection) {
        let is_long = self.log.metadata().is_ok_and(|log| log.len() > LONG_LOG);
        let is_turn = || {
            let mut last = self.last_wait.lock();
            let is_turn = last.is_none_or(|last| last.elapsed() > BETWEEN_WAITS);
            is_turn.then(|| *last = Some(Instant::now())).is_some()
        };
        if is_long && is_turn() {
            // The commit stands, whatever becomes of this.
            _ = empty_log(connection);
        }
    }
}

/// Moves the log into the cache and cuts it to nothing, unless others keep it for over a moment.
pub(super) fn empty_log(connection: &mut Connection) -> Result<bool> {
    connection.busy_handler(Some(|attempts| wait(attempts, MOMENT)))?;
    let busy = connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    connection.busy_handler(Some(|attempts| wait(attempts, PATIENCE)))?;
    Ok(busy.map(|busy: bool| !busy)?)
}

/// SQLite's own handler backs off to 100 ms, and would miss the gaps in a long import.
fn wait(attempts: i32, most: Duration) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    (attempts as u128) < most.as_millis()
}

fn connect(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_handler(Some(|attempts| wait(attempts, PATIENCE)))?;
    // Otherwise SQLite plans a statement again whenever a bound value changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768;
         PRAGMA journal_size_limit = 16777216; PRAGMA temp_store = MEMORY;",
    )?;
    Ok(connection)
}

pub(super) fn use_wal(connection: &Connection) -> Result<()> {
    let start = Instant::now();
    loop {
        // The switch skips the busy handler, so two processes that create a cache at once retry.
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && start.elapsed() < PATIENCE =>
            {
                std::thread::sleep(Duration::from_millis(1));
            }
            result => return Ok(result?),
        }
    }
}

/// A connection that goes back to its pool when dropped.
pub(super) struct Pooled<'a> {
    connection: Option<Connection>,
    pool: &'a Pool,
}

impl Deref for Pooled<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("present until dropped")
    }
}

impl DerefMut for Pooled<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("present until dropped")
    }
}

impl Drop for Pooled<'_> {
    fn drop(&mut self) {
        // One that is stuck in a transaction is closed instead, which ends it.
        self.pool.idle.lock().extend(self.connection.take().filter(Connection::is_autocommit));
    }
}
