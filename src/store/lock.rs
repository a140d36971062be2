//! Locks on a home's long jobs, among threads and processes. The system frees one if its process dies.

use std::fs::{File, TryLockError};
use std::time::Duration;

use super::Store;
use crate::error::{Error, Result};
use crate::files;

pub struct Lock {
    file: File,
    process: u32,
}

impl Lock {
    /// False in a child that was forked since it was taken.
    pub fn is_ours(&self) -> bool {
        self.process == std::process::id()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing it would not be enough while a forked child has the descriptor too.
        if self.is_ours() {
            _ = self.file.unlock();
        }
    }
}

impl Store {
    /// Takes the lock of this name, unless somebody has it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let path = self.home.join(format!("{name}.lock"));
        files::create_empty(&path)?;
        let file = File::open(&path).map_err(Error::io(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { file, process: std::process::id() })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::io(&path)(error)),
        }
    }

    /// Waits until no import, erasure or restore runs, and clears up after one that was killed.
    /// `waiting` can give up.
    pub fn lock_records(&self, waiting: impl Fn() -> Result<()>) -> Result<Lock> {
        loop {
            if let Some(lock) = self.try_lock("import")? {
                return self.tidy().map(|()| lock);
            }
            waiting()?;
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
