//! What can go wrong, and the number that each kind of failure has in the C interface.

use std::path::Path;

/// The outcome of a call. The numbers never change; later versions may add more.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
pub enum Status {
    /// The call did its work.
    Ok = 0,
    /// A pointer, size, string or option is wrong, or past a stated limit.
    InvalidArgument = 1,
    /// A record, or a row of a file, is wrong. Nothing of its batch or import was stored.
    InvalidRecord = 2,
    /// A file or folder could not be read or written.
    Io = 3,
    /// The cache is damaged, or SQLite failed.
    Cache = 4,
    /// Another writer held the cache for longer than a minute, or another call is in the way, such as
    /// a training run of the same task.
    Busy = 5,
    /// There is no such model.
    NoModel = 6,
    /// A model file is damaged, or is not one.
    InvalidModel = 7,
    /// A newer version of lmsrec wrote this cache or model.
    NewerFormat = 8,
    /// The cache holds too little to train on.
    NotEnoughData = 9,
    /// CUDA was asked for and cannot run, or the device failed.
    Device = 10,
    /// The call was cancelled, and changed nothing.
    Cancelled = 11,
    /// A fault in lmsrec itself. The engine can still be used.
    Internal = 12,
    /// Training would need more memory than the machine has free, or than the host allows; or
    /// threads cannot start.
    OutOfMemory = 13,
    /// This process was forked while a call was running, so it cannot use the library.
    Forked = 14,
}

/// A failure, with a message that names its cause.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub status: Status,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Status {
    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error { status: self, message: message.into() }
    }
}

impl Error {
    /// Puts the place of the failure before its message.
    pub(crate) fn at(self, place: impl std::fmt::Display) -> Self {
        self.status.error(format!("{place}: {}", self.message))
    }

    /// For `map_err` on what cannot fail unless lmsrec is at fault.
    pub(crate) fn internal(error: impl std::fmt::Display) -> Self {
        Status::Internal.error(error.to_string())
    }

    /// For `map_err` on a file operation.
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Status::Io.error(format!("{}: {error}", path.display()))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly, SystemIoFailure};
        let (status, advice) = match error.sqlite_error_code() {
            Some(DatabaseBusy) => (Status::Busy, ""),
            Some(CannotOpen | ReadOnly) => {
                (Status::Io, "; this user must be able to write the home and its files")
            }
            Some(DiskFull | SystemIoFailure) => (Status::Io, "; check the disk and its free space"),
            _ => (Status::Cache, ""),
        };
        status.error(format!("the cache: {error}{advice}"))
    }
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        match error {
            candle_core::Error::WithBacktrace { inner, .. } => Self::from(*inner),
            candle_core::Error::Cuda(error) if error.to_string().contains("OUT_OF_MEMORY") => {
                Status::Device.error("the GPU is out of memory; free some, or use the device `cpu`")
            }
            candle_core::Error::Cuda(error) => Status::Device.error(format!("CUDA: {error}")),
            error => Status::Internal.error(error.to_string()),
        }
    }
}
