//! Course and concept recommendations for learning management systems. [`Engine`] is the Rust
//! interface, and `include/lmsrec.h` the C interface. Hidden modules are public only for the tests
//! and benchmarks.

#![deny(unsafe_code)]

mod compute;
#[doc(hidden)]
pub mod dataset;
mod engine;
mod error;
mod eval;
#[expect(unsafe_code)]
mod ffi;
mod files;
mod import;
#[doc(hidden)]
pub mod metrics;
#[doc(hidden)]
pub mod models;
#[doc(hidden)]
#[expect(unsafe_code)]
pub mod ops;
mod progress;
mod recommend;
mod record;
mod report;
mod sorter;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod train;

pub use compute::{DeviceChoice, DeviceKind, Limits};
pub use dataset::Task;
pub use engine::{
    BackupOptions, BackupSummary, BenchOptions, BuildInfo, Check, DoctorOptions, Engine,
    EngineOptions, EngineStatus, ExportOptions, LogCallback, LogLevel, ModelAction, ModelInfo,
    ProgressCallback, Stale, StaleOptions, Timing, Verdict, build_info, doctor, release_gpu,
    set_limits,
};
pub use error::{Error, Result, Status};
pub use eval::{
    Band, EvaluateOptions, Evaluation, Metrics, ModelEvaluation, ScoredList, Split, Trial,
    TuneOptions, Tuning,
};
pub use import::{
    DateOrder, Decimal, FileSummary, Format, ImportOptions, ImportSummary, OwnFilter, read_filters,
};
pub use metrics::Estimate;
pub use ops::MAX_TOP;
pub use progress::{Progress, Stage};
pub use recommend::{
    Basis, Entry, Filter, Item, Learner, Learners, List, ListKind, Lists, Reason, ReasonCode,
    Request,
};
pub use record::{
    Action, ItemStatus, Kind, Level, MAX_ID_BYTES, MAX_TEXT_BYTES, Origin, Outcome, Record,
    Response, Usage, parse_time,
};
pub use report::{ReportOptions, ReportSummary};
pub use store::{Batch, Counts, Cursor, EraseOptions, Erased, Feedback, MAX_BATCH, Written};
pub use train::{
    ActiveScore, BandScore, Changes, Findings, LearningCurve, ModelChoice, Profile, Score,
    TrainOptions, Training, Update, Validation,
};
