//! Measuring models on a site's own data, and searching for better settings.

mod evaluate;
mod report;
mod split;
mod tune;

pub use evaluate::EvaluateOptions;
pub(crate) use evaluate::evaluate;
pub use report::{Band, Evaluation, Metrics, ModelEvaluation, ScoredList};
pub use split::Split;
pub(crate) use tune::tune;
pub use tune::{Trial, TuneOptions, Tuning};
