//! What all engines of a process may use together.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Resource, getrlimit};
use serde::Deserialize;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::threads::check_count;
use crate::error::Result;

/// The share of the machine's free memory that training may take.
const SHARE_OF_FREE: f64 = 0.9;

/// `None` is no limit.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// With this, all engines share one pool of that many threads.
    pub threads: Option<NonZeroUsize>,
    /// Of all training runs together, in MiB.
    pub memory_mb: Option<NonZeroU32>,
    /// The runs of training, evaluating or tuning at one time. Further ones wait.
    pub trainings: Option<NonZeroUsize>,
}

struct Budget {
    limits: Limits,
    runs: usize,
    reserved: u64,
}

static BUDGET: Mutex<Budget> = Mutex::new(Budget {
    limits: Limits { threads: None, memory_mb: None, trainings: None },
    runs: 0,
    reserved: 0,
});

impl Limits {
    /// Replaces those of the process, for work that starts from now on.
    pub(crate) fn apply(self) -> Result<()> {
        check_count(self.threads)?;
        BUDGET.lock().limits = self;
        Ok(())
    }

    pub(super) fn current() -> Self {
        BUDGET.lock().limits
    }
}

/// One training run's place in the budget.
pub(crate) struct Admission {
    reserved: u64,
    /// The most bytes that the run may take, which may be more or fewer than it wanted.
    pub allowed: u64,
}

impl Admission {
    /// Waits while other runs leave no room for one that wants this many bytes. `waiting` can give up.
    pub fn new(wanted: u64, waiting: impl Fn() -> Result<()>) -> Result<Self> {
        loop {
            let free = (free_memory().unwrap_or(u64::MAX) as f64 * SHARE_OF_FREE) as u64;
            let mut budget = BUDGET.lock();
            let Limits { memory_mb, trainings, .. } = budget.limits;
            let cap = memory_mb.map_or(u64::MAX, |mb| u64::from(mb.get()) << 20);
            let allowed = cap.min(free).saturating_sub(budget.reserved);
            let fits = wanted <= allowed && trainings.is_none_or(|most| budget.runs < most.get());
            if fits || budget.runs == 0 {
                let reserved = wanted.min(allowed);
                (budget.runs, budget.reserved) = (budget.runs + 1, budget.reserved + reserved);
                return Ok(Self { reserved, allowed });
            }
            drop(budget);
            waiting()?;
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        let mut budget = BUDGET.lock();
        (budget.runs, budget.reserved) = (budget.runs - 1, budget.reserved - self.reserved);
    }
}

/// What the machine, the process's control group and its address space have left.
fn free_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    let process = system.process(own)?;
    // A group's own figure for what is free counts the file cache as taken.
    let group = process.cgroup_limits().map(|own| own.total_memory.saturating_sub(own.rss));
    let space =
        getrlimit(Resource::As).current.map(|own| own.saturating_sub(process.virtual_memory()));
    [Some(system.available_memory()), group, space].into_iter().flatten().min()
}
