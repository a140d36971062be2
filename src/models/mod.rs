//! The models, and the files that hold them.

pub mod counts;
pub mod ensemble;
mod file;
pub mod hhaocr;
mod layers;
mod query;
pub mod reranker;
pub mod ttrkrec;
pub mod tucker;
mod weights;

pub use file::{MODEL_VERSION, Model, ModelFile, Network};
pub use query::{Proposal, Query, Ranking, Scope, Scorer};
pub use weights::{Named, Random, Weights};
