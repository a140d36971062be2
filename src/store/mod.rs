//! The cache: one SQLite file of records, shared between threads and processes.
//!
//! Only SQLite may open that file. Closing it by any other route would drop this process's locks.

mod backup;
mod batch;
mod catalogue;
mod connections;
mod disk;
mod dossier;
mod erase;
mod events;
mod feedback;
mod histories;
mod ids;
mod items;
mod lock;
mod markers;
mod models;
mod schema;
mod snapshot;
mod staging;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Transaction, TransactionBehavior};

pub use batch::{Batch, Cursor, MAX_BATCH, Written};
pub use connections::close_inherited;
pub use disk::Disk;
pub use erase::{EraseOptions, Erased};
pub use feedback::Feedback;
pub use histories::{Assessment, Enrolment, LearnerRow, Sitting, bounded};
pub use items::{ItemRow, Key};
pub use lock::Lock;
pub use models::{ModelRow, Seen};
pub use schema::CACHE_VERSION;
pub use snapshot::{Counts, Snapshot};
pub use staging::Staging;

use self::connections::Pool;
use crate::error::Result;
use crate::files::{self, CACHE_FILE};

pub struct Store {
    home: PathBuf,
    pool: Arc<Pool>,
}

impl Store {
    /// Opens the cache in an existing folder, creating or migrating it as needed.
    pub fn open(home: &Path) -> Result<Self> {
        Disk::of(home)?;
        let path = home.join(CACHE_FILE);
        // SQLite would let everybody read it. Its other files take this one's mode.
        files::create_empty(&path)?;
        let store = Self { home: home.into(), pool: Pool::new(path.clone()) };
        let prepare = || {
            let mut connection = store.pool.get()?;
            schema::migrate(&mut connection)?;
            connections::use_wal(&connection)
        };
        prepare().map_err(|error| error.at(path.display()))?;
        Ok(store)
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Runs `work` in one transaction, which is on disk when this returns.
    fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut connection = self.pool.get()?;
        // A transaction that began as a read would fail at once on a busy cache.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        self.pool.bound_log(&mut connection);
        Ok(result)
    }
}
