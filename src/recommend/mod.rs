//! From a model, the catalogue and learners' current records to their lists.

mod catalogue;

use std::sync::Arc;

use candle_core::Device;
use parking_lot::Mutex;

pub use catalogue::Item;

use self::catalogue::{Catalogue, Window};
use crate::compute::{Compute, DeviceKind};
use crate::dataset::{Study, Task};
use crate::error::{Result, Status};
use crate::models::{Model, ModelFile, Query, Scope};
use crate::ops::MAX_TOP;
use crate::progress::{Report, Stage};
use crate::record::{Usage, check_id, excerpt};
use crate::store::{LearnerRow, Snapshot};

/// Learners whose histories are in memory at once.
const CHUNK: usize = 8192;
/// Fewer learners than these are not worth the GPU, or other threads.
const FEWEST_FOR_GPU: usize = 256;
const FEWEST_FOR_THREADS: usize = 32;

/// Whose lists are wanted.
#[derive(Clone, Copy, Debug)]
pub enum Learners<'a> {
    /// These, in this order. An id that the cache has not met has an empty history.
    Listed(&'a [&'a str]),
    /// Everyone in the cache, in the order of their ids.
    All,
}

/// What kind of list is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub task: Task,
    /// The length of each list, from 1 to [`MAX_TOP`]. A list is shorter only if fewer items qualify.
    pub top: usize,
    /// The time at which courses must be open, in milliseconds since 1970. By default, now.
    pub as_of: Option<i64>,
    /// If there are any, a list of concepts is limited to these courses.
    pub courses: &'a [&'a str],
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self { task: Task::Course, top: 10, as_of: None, courses: &[] }
    }
}

#[derive(Debug)]
pub struct Lists {
    pub device: DeviceKind,
    /// The model's version, unless it was loaded by path.
    pub model_version: Option<i64>,
    pub lists: Vec<List>,
}

#[derive(Debug, PartialEq)]
pub struct List {
    pub learner: String,
    /// Best first.
    pub entries: Vec<Entry>,
}

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub item: Arc<Item>,
    /// Higher is better. Scores compare within one list only.
    pub score: f32,
}

/// One model, with what it keeps between calls.
pub(crate) struct Recommender {
    pub file: ModelFile,
    pub version: Option<i64>,
    cpu: Arc<Model>,
    cuda: Mutex<Option<Arc<Model>>>,
    /// With the change that it reflects.
    catalogue: Mutex<Option<(i64, Arc<Catalogue>)>>,
}

impl Recommender {
    pub fn new(file: ModelFile, version: Option<i64>) -> Result<Self> {
        let cpu = Arc::new(file.on_device(&Device::Cpu)?);
        Ok(Self { file, version, cpu, cuda: Mutex::default(), catalogue: Mutex::default() })
    }

    fn model(&self, device: &Device) -> Result<Arc<Model>> {
        if device.is_cpu() {
            return Ok(self.cpu.clone());
        }
        Ok(match &mut *self.cuda.lock() {
            Some(model) => model.clone(),
            empty => empty.insert(Arc::new(self.file.on_device(device)?)).clone(),
        })
    }

    fn catalogue(&self, cache: &Snapshot) -> Result<Arc<Catalogue>> {
        Ok(match &mut *self.catalogue.lock() {
            Some((change, catalogue)) if *change == cache.catalogue_change => catalogue.clone(),
            stale => {
                let catalogue = Arc::new(Catalogue::read(cache, self.file.task, &self.file.items)?);
                stale.insert((cache.catalogue_change, catalogue)).1.clone()
            }
        })
    }

    pub fn recommend(
        &self,
        cache: &Snapshot,
        learners: Learners,
        request: &Request,
        compute: &Compute,
        report: Report,
    ) -> Result<Lists> {
        if !(1..=MAX_TOP).contains(&request.top) {
            return Err(Status::InvalidArgument.error(format!("`top` must be from 1 to {MAX_TOP}")));
        }
        let learners = find(cache, learners)?;
        let total = learners.len();
        let device = compute.device(total >= FEWEST_FOR_GPU)?;
        let (model, catalogue) = (self.model(&device)?, self.catalogue(cache)?);
        let window = window(cache, request)?;
        let courses = catalogue.reader.courses.distinct(window.courses.iter().copied());
        let closed = catalogue.closed(&window);
        let scope = Scope { facts: &catalogue.facts, closed: &closed, courses: &courses };
        let opted_out = |row: &LearnerRow| row.usage == Usage::None;
        let read = |(_, row): &(String, Option<LearnerRow>)| {
            let row = row.as_ref().filter(|row| !opted_out(row));
            let read = row.map(|row| catalogue.reader.study_to_serve(cache, row));
            let mut study = read.transpose()?.unwrap_or_default();
            if self.file.all_chosen {
                study.choose_all();
            }
            Ok(study)
        };
        let mut lists = Vec::with_capacity(total);
        for chunk in learners.chunks(CHUNK) {
            if total > CHUNK {
                report(Stage::Recommending.at(lists.len(), total))?;
            }
            let studies: Vec<Study> = chunk.iter().map(read).collect::<Result<_>>()?;
            let queries = studies.iter().map(|study| Query {
                study: study.now(),
                excluded: [&study.now().done(&self.file.items)[..], &study.refused].concat(),
            });
            let queries: Vec<Query> = queries.collect();
            let rank = || model.top_n(&queries, scope, request.top);
            let ranked = if total >= FEWEST_FOR_THREADS { compute.run(rank)? } else { rank()? };
            for (((learner, row), study), mut ranked) in chunk.iter().zip(&studies).zip(ranked) {
                if row.as_ref().is_some_and(opted_out) {
                    ranked.clear();
                }
                let entry = |(item, score)| {
                    let item = catalogue.offer(item, &window, &study.courses)?.clone();
                    Some(Entry { item, score })
                };
                lists.push(List {
                    learner: learner.clone(),
                    entries: ranked.into_iter().filter_map(entry).collect(),
                });
            }
        }
        Ok(Lists { device: DeviceKind::of(&device), model_version: self.version, lists })
    }
}

fn window(cache: &Snapshot, request: &Request) -> Result<Window> {
    if request.task == Task::Course && !request.courses.is_empty() {
        return Err(
            Status::InvalidArgument.error("only the task `concept` can be limited to courses")
        );
    }
    let unknown =
        |id| Status::InvalidArgument.error(format!("there is no course `{}`", excerpt(id)));
    let courses = request.courses.iter().map(|id| cache.course(id)?.ok_or_else(|| unknown(id)));
    let as_of = request.as_of.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond());
    Ok(Window { as_of, courses: courses.collect::<Result<_>>()? })
}

/// Each learner's id, with their row if the cache has one.
fn find(cache: &Snapshot, learners: Learners) -> Result<Vec<(String, Option<LearnerRow>)>> {
    let Learners::Listed(ids) = learners else {
        return Ok(cache.learners()?.into_iter().map(|row| (row.id.clone(), Some(row))).collect());
    };
    let found = ids.iter().enumerate().map(|(index, &id)| {
        check_id(id).map_err(|why| {
            Status::InvalidArgument.error(format!("the id of learner {index} {why}"))
        })?;
        Ok((id.into(), cache.learner(id)?))
    });
    found.collect()
}
