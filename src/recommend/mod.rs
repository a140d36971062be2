//! From a model, the catalogue and learners' current records to their lists.

mod call;
mod catalogue;
mod lists;
mod naming;
mod next;
mod offers;
mod path;
mod people;
mod reasons;
mod request;
mod review;
mod saved;
mod stopgap;
mod texts;
mod variety;

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use candle_core::Device;
use parking_lot::Mutex;

pub use lists::{Basis, Entry, Item, List, Lists, Reason, ReasonCode};
pub use request::{Filter, Learner, Learners, ListKind, Request};
pub(crate) use saved::CATALOGUE;

use self::call::Call;
use self::catalogue::Catalogue;
use self::naming::Naming;
use self::offers::Keys;
use self::reasons::Pick;
use self::saved::Saved;
use crate::compute::{Compute, DeviceKind};
use crate::dataset::{Records, Task};
use crate::error::{Result, Status};
use crate::models::{Model, ModelFile};
use crate::progress::{Report, Stage};
use crate::store::Snapshot;

/// Learners whose histories are in memory at once.
const CHUNK: usize = 8192;
/// Fewer learners than these are not worth the GPU, or other threads.
const FEWEST_FOR_GPU: usize = 256;
const FEWEST_FOR_THREADS: usize = 32;

/// Some learners' places among the lists and their records, with what was picked for each.
type Picked = ((Vec<usize>, Vec<(Records, Keys)>), Vec<Vec<Pick>>);
type Resident = Mutex<Option<Arc<Model>>>;
/// The models that have been put on the GPU, by any engine.
static ON_GPU: Mutex<Vec<Weak<Resident>>> = Mutex::new(Vec::new());

/// Drops their copies there, until a call needs them again.
pub(crate) fn leave_gpu() {
    let all = std::mem::take(&mut *ON_GPU.lock());
    all.iter().filter_map(Weak::upgrade).for_each(|model| *model.lock() = None);
}

/// Where a model came from.
#[derive(Clone, PartialEq)]
pub(crate) enum Provenance {
    /// A home's model, with the path at which its catalogue is saved.
    Home {
        version: i64,
        catalogue: PathBuf,
    },
    Path,
    /// Counted from the cache at this change, for want of a model.
    Stopgap {
        change: i64,
        basis: Basis,
    },
}

/// One model, with what it keeps between calls.
pub(crate) struct Recommender {
    pub file: ModelFile,
    pub provenance: Provenance,
    cpu: Arc<Model>,
    cuda: Arc<Resident>,
    /// With the change that it reflects, if it came from a cache.
    catalogue: Mutex<Option<(Option<i64>, Arc<Catalogue>)>>,
}

impl Recommender {
    pub fn new(file: ModelFile, provenance: Provenance) -> Result<Self> {
        let cpu = Arc::new(file.on_device(&Device::Cpu)?);
        Ok(Self { file, provenance, cpu, cuda: Arc::default(), catalogue: Mutex::default() })
    }

    pub fn stopgap(cache: &Snapshot, task: Task) -> Result<Self> {
        let (file, basis) = stopgap::model(cache, task)?;
        Self::new(file, Provenance::Stopgap { change: cache.change, basis })
    }

    fn model(&self, device: &Device) -> Result<Arc<Model>> {
        if device.is_cpu() {
            return Ok(self.cpu.clone());
        }
        Ok(match &mut *self.cuda.lock() {
            Some(model) => model.clone(),
            empty => {
                let (model, mut all) = (self.file.on_device(device)?, ON_GPU.lock());
                all.retain(|model| model.strong_count() > 0);
                all.push(Arc::downgrade(&self.cuda));
                empty.insert(model.into()).clone()
            }
        })
    }

    fn catalogue(&self, cache: Option<&Snapshot>) -> Result<Arc<Catalogue>> {
        let now = cache.map(|cache| cache.catalogue_change);
        Ok(match &mut *self.catalogue.lock() {
            Some((change, catalogue)) if *change == now => catalogue.clone(),
            stale => stale.insert((now, self.read_catalogue(cache)?.into())).1.clone(),
        })
    }

    fn read_catalogue(&self, cache: Option<&Snapshot>) -> Result<Catalogue> {
        let Some(cache) = cache else {
            let lacking =
                "this engine has no home, and its model file no catalogue; use an exported model";
            return Catalogue::inside(&self.file)?
                .ok_or_else(|| Status::InvalidModel.error(lacking));
        };
        let read = || Catalogue::read(cache, self.file.description.task, &self.file.items()?);
        let Provenance::Home { catalogue: path, .. } = &self.provenance else { return read() };
        let saved = Saved { path, model: &self.file, change: cache.catalogue_change };
        let anew = || self.file.verify().and_then(|()| read()).inspect(|own| _ = saved.write(own));
        saved.read().map_or_else(anew, Ok)
    }

    /// Reads the catalogue now, so that no list has to wait for it. Fails where a list would.
    pub fn prepare(&self, cache: Option<&Snapshot>) -> Result<()> {
        self.catalogue(cache).map(drop)
    }

    /// The model with the cache's current catalogue inside it.
    pub fn with_catalogue(&self, cache: &Snapshot) -> Result<ModelFile> {
        let mut file = self.file.clone();
        file.parts.insert_bytes(CATALOGUE, self.catalogue(Some(cache))?.to_bytes()?);
        Ok(file)
    }

    pub fn recommend(
        &self,
        cache: Option<&Snapshot>,
        learners: Learners,
        request: &Request,
        compute: &Compute,
        report: Report,
    ) -> Result<Lists> {
        request.check()?;
        let catalogue = self.catalogue(cache)?;
        let mut people = people::find(learners, cache, &catalogue)?;
        let total = people.len();
        let device = compute.device(total >= FEWEST_FOR_GPU)?;
        let model = self.model(&device)?;
        let call = Call::new(request, (&model, self.file.description.all_chosen), &catalogue)?;
        let (mut naming, mut lists) = (Naming::new(&call), Vec::with_capacity(total));
        // An allow list of a learner's own takes memory for each item that it leaves out.
        let is_described = matches!(learners, Learners::Described(_));
        let mut chunks = people.chunks_mut(if is_described { CHUNK / 16 } else { CHUNK });
        let mut read = |lists: &mut Vec<List>| -> Result<_> {
            let Some(chunk) = chunks.next() else { return Ok(None) };
            let (mut places, mut served) = (Vec::new(), Vec::new());
            for person in chunk {
                if let Some(learner) = person.read(cache, &catalogue)? {
                    served.push(learner);
                    places.push(lists.len());
                }
                lists.push(List { learner: std::mem::take(&mut person.id), entries: Vec::new() });
            }
            Ok(Some((places, served)))
        };
        let mut name = |lists: &mut [List], done: Option<Picked>| {
            let Some(((places, served), picks)) = done else { return };
            for ((place, picks), learner) in places.into_iter().zip(picks).zip(&served) {
                lists[place].entries = naming.entries(&picks, learner);
            }
        };
        // While the threads work on one chunk, this one names the last and reads the next.
        let (mut next, mut done) = (read(&mut lists)?, None);
        while let Some(chunk) = next {
            if total > CHUNK {
                report(Stage::Recommending.at(lists.len() - chunk.0.len(), total))?;
            }
            let pick = || call.picks(&chunk.1);
            let mut meanwhile = || {
                name(&mut lists, done.take());
                read(&mut lists)
            };
            let picks;
            (picks, next) = match total >= FEWEST_FOR_THREADS {
                true => compute.run_beside(pick, meanwhile)?,
                false => (pick()?, meanwhile()?),
            };
            done = Some((chunk, picks));
        }
        name(&mut lists, done);
        let (basis, model_version) = match self.provenance {
            Provenance::Home { version, .. } => (Basis::Model, Some(version)),
            Provenance::Path => (Basis::Model, None),
            Provenance::Stopgap { basis, .. } => (basis, None),
        };
        Ok(Lists { device: DeviceKind::of(&device), basis, model_version, lists })
    }
}
