//! The models, and the files that hold them.

pub mod counts;
pub mod ensemble;
mod file;
pub mod hhaocr;
mod layers;
mod model;
mod parts;
mod query;
pub mod reranker;
pub mod ttrkrec;
pub mod tucker;
mod weights;

pub(crate) use file::invalid;
pub use file::{Description, MODEL_VERSION, ModelFile};
pub use model::{Model, Network};
pub use parts::{Array, Parts, RESUME};
pub use query::{Proposal, Query, Ranking, Renumbered, Scope, Scorer, continue_with};
pub use weights::{Named, Random, Weights};
