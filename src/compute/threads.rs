//! Pools of threads. Engines that want as many share one, which ends with the last of them.

use std::num::NonZeroUsize;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Limits;
use crate::error::{Result, Status};

const MAX_THREADS: usize = 1024;

static POOLS: Mutex<Vec<Weak<ThreadPool>>> = Mutex::new(Vec::new());

pub(super) fn check_count(threads: Option<NonZeroUsize>) -> Result<()> {
    if threads.is_some_and(|threads| threads.get() > MAX_THREADS) {
        return Err(Status::InvalidArgument.error(format!("`threads` is more than {MAX_THREADS}")));
    }
    Ok(())
}

/// In a forked child, abandons the parent's pools. They have no threads here, and even ending them
/// could wait for a lock that one of those held.
pub fn abandon_inherited() {
    POOLS.lock().drain(..).for_each(|pool| std::mem::forget(pool.upgrade()));
}

/// One engine's threads, which start when work first needs them.
pub(super) struct Threads {
    wanted: usize,
    pub pool: Mutex<Option<Arc<ThreadPool>>>,
}

impl Threads {
    pub fn new(wanted: Option<NonZeroUsize>) -> Result<Self> {
        check_count(wanted)?;
        let wanted = wanted.or_else(|| std::thread::available_parallelism().ok());
        Ok(Self { wanted: wanted.map_or(1, NonZeroUsize::get), pool: Mutex::default() })
    }

    pub fn count(&self) -> usize {
        Limits::current().threads.map_or(self.wanted, NonZeroUsize::get)
    }

    pub fn pool(&self) -> Result<Arc<ThreadPool>> {
        let (count, mut pools) = (self.count(), POOLS.lock());
        pools.retain(|pool| pool.strong_count() > 0);
        let alike =
            pools.iter().filter_map(Weak::upgrade).find(|own| own.current_num_threads() == count);
        let pool = alike
            .map_or_else(|| start(count).inspect(|new| pools.push(Arc::downgrade(new))), Ok)?;
        Ok(self.pool.lock().insert(pool).clone())
    }
}

fn start(count: usize) -> Result<Arc<ThreadPool>> {
    let builder =
        ThreadPoolBuilder::new().num_threads(count).thread_name(|i| format!("lmsrec-{i}"));
    let failed = |why| Status::OutOfMemory.error(format!("{count} threads cannot start: {why}"));
    builder.build().map(Arc::new).map_err(failed)
}
