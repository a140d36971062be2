//! The models, and the files that hold them.

mod file;
pub mod hhaocr;
mod layers;
pub mod reranker;
pub mod ttrkrec;
pub mod tucker;
mod weights;

use serde::{Deserialize, Serialize};

pub use file::{MODEL_VERSION, Model, ModelFile, Network};
pub use weights::{Named, Random, Weights};

/// What is recommended.
#[repr(u32)]
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::FromRepr,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Task {
    /// The courses to take next
    #[default]
    Course = 1,
    /// The concepts to study next
    Concept = 2,
}
