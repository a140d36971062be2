//! Where work runs: the device, and the threads.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use candle_core::Device;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};

use crate::error::{Result, Status};
use crate::ops::gpu;

/// The most threads that an engine may be given.
const MAX_THREADS: usize = 1024;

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
    pub threads: usize,
    pool: OnceLock<Result<ThreadPool, String>>,
    gpu: OnceLock<Result<Device, String>>,
}

impl Compute {
    pub fn new(choice: DeviceChoice, threads: Option<NonZeroUsize>) -> Result<Self> {
        if threads.is_some_and(|threads| threads.get() > MAX_THREADS) {
            return Err(
                Status::InvalidArgument.error(format!("`threads` is more than {MAX_THREADS}"))
            );
        }
        let threads = threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get);
        let compute = Self { choice, threads, pool: OnceLock::new(), gpu: OnceLock::new() };
        if !gpu::BUILT {
            compute.device(false)?;
        }
        Ok(compute)
    }

    /// The device for some work. Starting a GPU costs far more than a few lists, so `auto` takes it
    /// only for work that is `large`.
    pub fn device(&self, large: bool) -> Result<Device> {
        let gpu = || self.gpu.get_or_init(gpu::device).clone();
        match self.choice {
            DeviceChoice::Cuda => gpu()
                .map_err(|why| Status::Device.error(format!("device `cuda` cannot run: {why}"))),
            DeviceChoice::Auto if large => Ok(gpu().unwrap_or(Device::Cpu)),
            _ => Ok(Device::Cpu),
        }
    }

    /// Runs `work` where ops can use the engine's threads.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> candle_core::Result<T> + Send) -> Result<T> {
        let pool = self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads);
            builder
                .thread_name(|i| format!("lmsrec-{i}"))
                .build()
                .map_err(|error| error.to_string())
        });
        let pool =
            pool.as_ref().map_err(|why| Status::Internal.error(format!("no threads: {why}")))?;
        Ok(pool.install(work)?)
    }
}
