//! Reading what each model needs of some learners, and asking it for their items.

use crate::compute::Compute;
use crate::dataset::{History, ItemNumbers, Study};
use crate::error::Result;
use crate::models::Model;
use crate::models::ttrkrec::Query;
use crate::store::{Key, LearnerRow, Snapshot};

/// A learner's best items with their scores, and the courses that they are known to be in.
pub(super) type Ranking = (Vec<(u32, f32)>, Vec<Key>);

/// What all the learners of one call share.
pub(super) struct Ranker<'a> {
    pub model: &'a Model,
    pub numbers: &'a ItemNumbers,
    pub closed: &'a [u32],
    pub top: usize,
    /// `None` computes on the calling thread.
    pub threads: Option<&'a Compute>,
}

impl Ranker<'_> {
    /// `None` is a learner without records.
    pub fn rank(&self, cache: &Snapshot, learners: &[Option<&LearnerRow>]) -> Result<Vec<Ranking>> {
        let Self { numbers, closed, top, .. } = *self;
        match self.model {
            Model::Hhaocr(model) => {
                let histories = read_each(learners, |learner| {
                    Ok(History::new(
                        &cache.enrolments(learner)?,
                        &cache.dismissed(learner)?.0,
                        numbers,
                    ))
                })?;
                let lists = self.compute(|| model.top_n(&histories, closed, top))?;
                Ok(lists.into_iter().map(|list| (list, Vec::new())).collect())
            }
            Model::Ttrkrec(model) => {
                let read = read_each(learners, |learner| {
                    let activity = cache.activity(learner)?;
                    let enrolled =
                        cache.enrolments(learner)?.into_iter().map(|enrolment| enrolment.course);
                    let own: foldhash::HashSet<Key> = activity
                        .iter()
                        .filter_map(|sitting| sitting.course)
                        .chain(enrolled)
                        .collect();
                    let study = Study::new(&activity, cache.assessments(learner)?, numbers);
                    Ok((study, numbers.distinct(cache.dismissed(learner)?.1), Vec::from_iter(own)))
                })?;
                let queries = read.iter().map(|(study, dismissed, _)| {
                    let excluded = [&study.now().done(&model.completable)[..], dismissed].concat();
                    Query { study: study.now(), excluded }
                });
                let queries: Vec<Query> = queries.collect();
                let lists = self.compute(|| model.top_n(&queries, closed, top))?;
                Ok(lists.into_iter().zip(read.into_iter().map(|read| read.2)).collect())
            }
        }
    }

    fn compute<T: Send>(&self, work: impl FnOnce() -> candle_core::Result<T> + Send) -> Result<T> {
        match self.threads {
            Some(compute) => compute.run(work),
            None => Ok(work()?),
        }
    }
}

fn read_each<T: Default>(
    learners: &[Option<&LearnerRow>],
    read: impl Fn(&LearnerRow) -> Result<T>,
) -> Result<Vec<T>> {
    learners.iter().map(|learner| learner.map_or_else(|| Ok(T::default()), &read)).collect()
}
