//! From a model, the catalogue and learners' current records to their lists.

mod catalogue;

use std::sync::Arc;

use candle_core::Device;
use parking_lot::Mutex;

pub use catalogue::Item;

use self::catalogue::Catalogue;
use crate::compute::{Compute, DeviceKind};
use crate::dataset::History;
use crate::error::{Result, Status};
use crate::models::hhaocr::Hhaocr;
use crate::models::{ModelFile, Task};
use crate::ops::MAX_TOP;
use crate::progress::{Report, Stage};
use crate::record::{Usage, check_id};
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
pub struct Request {
    pub task: Task,
    /// The length of each list, from 1 to [`MAX_TOP`]. A list is shorter only if fewer items qualify.
    pub top: usize,
    /// The time at which courses must be open, in milliseconds since 1970. By default, now.
    pub as_of: Option<i64>,
}

impl Default for Request {
    fn default() -> Self {
        Self { task: Task::Course, top: 10, as_of: None }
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
    cpu: Arc<Hhaocr>,
    cuda: Mutex<Option<Arc<Hhaocr>>>,
    /// With the change that it reflects.
    catalogue: Mutex<Option<(i64, Arc<Catalogue>)>>,
}

impl Recommender {
    pub fn new(file: ModelFile, version: Option<i64>) -> Result<Self> {
        let cpu = Arc::new(file.on_device(&Device::Cpu)?);
        Ok(Self { file, version, cpu, cuda: Mutex::default(), catalogue: Mutex::default() })
    }

    fn model(&self, device: &Device) -> Result<Arc<Hhaocr>> {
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
                let catalogue = Arc::new(Catalogue::new(&self.file.items, cache.courses()?));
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
        let as_of = request.as_of.unwrap_or_else(|| jiff::Timestamp::now().as_millisecond());
        let closed = catalogue.closed(as_of);
        let mut lists = Vec::with_capacity(total);
        for chunk in learners.chunks(CHUNK) {
            if total > CHUNK {
                report(Stage::Recommending.at(lists.len(), total))?;
            }
            let history = |(_, row): &(String, Option<LearnerRow>)| match row {
                Some(LearnerRow { key, usage, .. }) if *usage != Usage::None => Ok(History::new(
                    &cache.enrolments(*key)?,
                    &cache.dismissed_courses(*key)?,
                    &catalogue.numbers,
                )),
                _ => Ok(History::default()),
            };
            let histories = chunk.iter().map(history).collect::<Result<Vec<_>>>()?;
            let rank = || model.top_n(&histories, &closed, request.top);
            let threaded = device.is_cpu() && chunk.len() >= FEWEST_FOR_THREADS;
            for ((learner, row), mut ranked) in
                chunk.iter().zip(if threaded { compute.run(rank)? } else { rank()? })
            {
                if row.as_ref().is_some_and(|row| row.usage == Usage::None) {
                    ranked.clear();
                }
                let entry = |(item, score)| {
                    Some(Entry { item: catalogue.open_run(item, as_of)?.clone(), score })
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
