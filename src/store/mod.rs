//! The cache: one SQLite file of records, shared between threads and processes.
//!
//! Only SQLite may open that file. Closing it by any other route would drop this process's locks.

mod batch;
mod catalogue;
mod events;
mod feedback;
mod histories;
mod ids;
mod items;
mod models;
mod schema;
mod snapshot;
mod staging;

use std::fs::{File, TryLockError};
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

pub use batch::{Batch, Cursor, Written};
pub use feedback::Feedback;
pub use histories::{Assessment, Enrolment, LearnerRow, Sitting, bounded};
pub use items::{ItemRow, Key};
pub use models::{ModelRow, Seen};
pub use schema::CACHE_VERSION;
pub use snapshot::{Counts, Snapshot};

use crate::error::{Error, Result};

pub const CACHE_FILE: &str = "cache.sqlite";
/// How long a writer waits for others.
const PATIENCE: Duration = Duration::from_mins(1);

// Earlier versions can corrupt a write-ahead log.
const _: () = assert!(rusqlite::ffi::SQLITE_VERSION_NUMBER >= 3_051_003);

pub struct Store {
    home: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl Store {
    /// Opens the cache in an existing folder, creating or migrating it as needed.
    pub fn open(home: &Path) -> Result<Self> {
        let store = Self { home: home.into(), idle: Mutex::default() };
        let prepare = || {
            let mut connection = store.connection()?;
            schema::migrate(&mut connection)?;
            use_wal(&connection)
        };
        prepare().map_err(|error| error.at(home.join(CACHE_FILE).display()))?;
        Ok(store)
    }

    /// Takes the home's lock of this name, unless another thread or process has it. The system
    /// frees it if the process dies.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let path = self.home.join(format!("{name}.lock"));
        // Locking needs no right to write, which another user of the group may lack.
        let lock = File::open(&path).or_else(|_| File::create(&path)).map_err(Error::io(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io(&path)(error)),
        }
    }

    fn connection(&self) -> Result<Pooled<'_>> {
        let idle = self.idle.lock().pop();
        let connection = match idle {
            Some(connection) => connection,
            None => connect(&self.home.join(CACHE_FILE))?,
        };
        Ok(Pooled { connection: Some(connection), store: self })
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.connection()?;
        // A transaction that began as a read would fail at once on a busy cache.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let mut connection = Connection::open(path)?;
    // SQLite's own handler backs off to 100 ms, and would miss the gaps in a long import.
    connection.busy_handler(Some(|attempts| {
        std::thread::sleep(Duration::from_millis(1));
        (attempts as u128) < PATIENCE.as_millis()
    }))?;
    // Otherwise SQLite plans a statement again whenever a bound value changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32768;
         PRAGMA journal_size_limit = 67108864; PRAGMA temp_store = MEMORY;",
    )?;
    Ok(connection)
}

fn use_wal(connection: &Connection) -> Result<()> {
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

/// A connection that goes back to its store when dropped.
struct Pooled<'a> {
    connection: Option<Connection>,
    store: &'a Store,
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
        self.store.idle.lock().extend(self.connection.take().filter(Connection::is_autocommit));
    }
}
