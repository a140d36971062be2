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
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod train;

pub use compute::{DeviceChoice, DeviceKind};
pub use dataset::Task;
pub use engine::{
    BuildInfo, Check, DoctorOptions, Engine, EngineOptions, EngineStatus, ModelAction, ModelInfo,
    ProgressCallback, Stale, StaleOptions, Verdict, build_info, doctor,
};
pub use error::{Error, Result, Status};
pub use eval::{
    Band, EvaluateOptions, Evaluation, Metrics, ModelEvaluation, ScoredList, Split, Trial,
    TuneOptions, Tuning,
};
pub use import::{FileSummary, ImportOptions, ImportSummary, OwnFilter, read_filters};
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
pub use store::{Batch, Counts, Cursor, Feedback, Written};
pub use train::{
    ActiveScore, Changes, Findings, LearningCurve, ModelChoice, Score, TrainOptions, Training,
    Validation,
};
