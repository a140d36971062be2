//! Where work runs: the device, and the threads.

mod limits;
mod threads;

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use candle_core::Device;
use serde::{Deserialize, Serialize};

pub(crate) use limits::Admission;
pub use limits::Limits;
pub(crate) use threads::abandon_inherited;

use self::threads::Threads;
use crate::error::{Result, Status};
use crate::ops::gpu;

/// The device that a host asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DeviceChoice {
    /// The GPU for training and large batches, where the build and the machine have one
    #[default]
    Auto,
    /// The CPU for everything
    Cpu,
    /// The GPU for everything, or an error
    Cuda,
}

/// The device that computed a result.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeviceKind {
    Cpu = 1,
    Cuda = 2,
}

impl DeviceKind {
    pub(crate) fn of(device: &Device) -> Self {
        if device.is_cuda() { Self::Cuda } else { Self::Cpu }
    }
}

/// An engine's device and threads. Neither is touched until work needs it.
pub(crate) struct Compute {
    pub choice: DeviceChoice,
    threads: Threads,
    /// Why there is no GPU, once that is known.
    no_gpu: OnceLock<String>,
}

impl Compute {
    pub fn new(choice: DeviceChoice, threads: Option<NonZeroUsize>) -> Result<Self> {
        let compute = Self { choice, threads: Threads::new(threads)?, no_gpu: OnceLock::new() };
        if !gpu::BUILT {
            compute.device(false)?;
        }
        Ok(compute)
    }

    /// The device for some work. Starting a GPU costs far more than a few lists, so `auto` takes it
    /// only for work that is `large`.
    pub fn device(&self, large: bool) -> Result<Device> {
        let gpu = || match self.no_gpu.get() {
            Some(why) => Err(why),
            None => gpu::device().map_err(|why| self.no_gpu.get_or_init(|| why)),
        };
        match self.choice {
            DeviceChoice::Cuda => gpu()
                .map_err(|why| Status::Device.error(format!("device `cuda` cannot run: {why}"))),
            DeviceChoice::Auto if large => Ok(gpu().unwrap_or(Device::Cpu)),
            _ => Ok(Device::Cpu),
        }
    }

    /// Runs `work` where ops can use the engine's threads.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> candle_core::Result<T> + Send) -> Result<T> {
        Ok(self.threads.pool()?.install(work)?)
    }

    /// As [`Self::run`], while this thread does `other` work.
    pub fn run_beside<T: Send, U>(
        &self,
        work: impl FnOnce() -> candle_core::Result<T> + Send,
        other: impl FnOnce() -> Result<U>,
    ) -> Result<(T, U)> {
        let mut result = None;
        let other = self.threads.pool()?.in_place_scope(|scope| {
            scope.spawn(|_| result = Some(work()));
            other()
        });
        Ok((result.expect("a scope waits for its work")?, other?))
    }

    /// Its hold on its threads.
    pub fn take_threads(&mut self) -> impl Sized + use<> {
        self.threads.pool.get_mut().take()
    }

    pub fn threads(&self) -> usize {
        self.threads.count()
    }
}
