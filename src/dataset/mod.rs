//! What models learn from: the cache's records as dense item numbers, sequences and signals.

mod concepts;
mod courses;
mod history;
mod items;
mod order;
pub mod signals;
mod study;

pub use concepts::ConceptData;
pub use courses::CourseData;
pub use history::{History, Step};
pub use items::{ItemName, ItemNumbers};
pub use study::{Contact, Study, StudySoFar};

use crate::error::Result;
use crate::progress::{Report, Stage};
use crate::record::Usage;
use crate::store::{LearnerRow, Snapshot};

/// What `read` finds for each learner whose records may be trained on.
fn read_learners<T>(
    cache: &Snapshot,
    report: Report,
    mut read: impl FnMut(&LearnerRow) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let (learners, mut found) = (cache.learners()?, Vec::new());
    for (done, learner) in learners.iter().enumerate() {
        if done % 4096 == 0 {
            report(Stage::Reading.at(done, learners.len()))?;
        }
        if learner.usage == Usage::Normal {
            found.extend(read(learner)?);
        }
    }
    Ok(found)
}
