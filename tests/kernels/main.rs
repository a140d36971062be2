//! The ops and the model against independent formulas, on the CPU and on a GPU where there is one.
//! With `LMSREC_REQUIRE_CUDA` set, a missing GPU is a failure.

mod agreement;
mod counts;
mod dense;
mod equations;
mod formula;
mod groups;
mod metrics;
mod sequences;
mod signals;
mod top_n;
mod tucker;
