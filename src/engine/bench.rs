//! Timing each feature on a copy of a home.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use super::{BackupOptions, Engine, EngineOptions, ExportOptions};
use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::files;
use crate::import::ImportOptions;
use crate::recommend::{Filter, Learners, ListKind, Request};
use crate::record::{Kind, Record};
use crate::report::ReportOptions;
use crate::store::{Batch, EraseOptions};
use crate::train::TrainOptions;

/// The calls over which a quick feature is timed, and the records or lists of a batch.
const CALLS: usize = 200;
const BATCH: usize = 256;

#[derive(Clone, Debug, Default)]
pub struct BenchOptions {
    pub task: Task,
    /// Files that are imported into the copy first.
    pub paths: Vec<PathBuf>,
    /// Whether to train even if there is a model.
    pub train: bool,
}

/// How long one feature took.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    pub feature: String,
    pub calls: usize,
    /// The median, and the 99th percentile.
    pub seconds: f64,
    pub slowest_seconds: f64,
}

struct Timings(Vec<Timing>);

impl Timings {
    /// Gives what the last call gave. `call` is told its number.
    fn time<T>(
        &mut self,
        feature: impl ToString,
        calls: usize,
        mut call: impl FnMut(usize) -> Result<T>,
    ) -> Result<T> {
        let mut seconds = Vec::new();
        let result = loop {
            let (start, result) = (Instant::now(), call(seconds.len())?);
            seconds.push(start.elapsed().as_secs_f64());
            if seconds.len() >= calls {
                break result;
            }
        };
        seconds.sort_by(f64::total_cmp);
        let [seconds, slowest_seconds] = [50, 99].map(|percent| seconds[calls * percent / 100]);
        self.0.push(Timing { feature: feature.to_string(), calls, seconds, slowest_seconds });
        Ok(result)
    }
}

impl Engine {
    /// The home does not change. The copy lies within it, so that it is on the same disk.
    pub fn bench(&self, options: &BenchOptions) -> Result<Vec<Timing>> {
        let (progress, home) = (self.calls.enter()?.progress(), self.home()?);
        let busy = || Status::Busy.error("this home is being timed already");
        let (_lock, folder) =
            (home.store.try_lock("bench")?.ok_or_else(busy)?, home.copies().join("bench"));
        files::remove(&folder)?;
        files::create_folder(&home.copies()).and_then(|()| files::create_folder(&folder))?;
        let timings = self.bench_in(&folder, options, progress);
        files::remove(&folder).and(timings)
    }

    fn bench_in(
        &self,
        folder: &Path,
        options: &BenchOptions,
        progress: Option<super::ProgressCallback>,
    ) -> Result<Vec<Timing>> {
        let (mut timings, task) = (Timings(Vec::new()), options.task);
        let opening = EngineOptions {
            home: folder.join("home"),
            device: self.compute.choice,
            threads: self.compute.threads().try_into().ok(),
            ..EngineOptions::default()
        };
        let (copy, backup) =
            (Engine::open(&opening)?, BackupOptions { path: folder.join("backup") });
        copy.set_progress(progress);
        self.backup(&backup).and_then(|_| copy.restore(&backup))?;
        if !options.paths.is_empty() {
            let import = ImportOptions { paths: options.paths.clone(), ..ImportOptions::default() };
            timings.time("import", 1, |_| copy.import(&import))?;
        }
        if options.train || copy.status()?.models.iter().all(|model| model.task != task) {
            let training = TrainOptions { task, fresh: true, ..TrainOptions::default() };
            timings.time("train", 1, |_| copy.train(&training))?;
        }
        let learner = copy.bench_lists(&mut timings, &opening, task)?;
        let event =
            |kind, id| Record { learner: Some(&learner), course: Some(id), ..Record::new(kind) };
        for count in [1, BATCH] {
            timings.time(format_args!("record {count}"), CALLS / 4, |call| {
                let time = |n| Some((count * CALLS * BATCH + call * BATCH + n) as i64);
                let records = (0..count)
                    .map(|n| Record { time: time(n), ..event(Kind::Enrolments, "bench") });
                copy.record(Batch { records: &Vec::from_iter(records), cursor: None })
            })?;
        }
        timings.time("status", 3, |_| copy.status())?;
        let report = ReportOptions { output: folder.join("report.html"), course: None };
        timings.time("report", 1, |_| copy.report(&report))?;
        timings.time("backup", 1, |_| copy.backup(&backup))?;
        timings.time("restore", 1, |_| copy.restore(&backup))?;
        let erasure = EraseOptions { learners: vec![learner.clone()], ..EraseOptions::default() };
        timings.time("erase", 1, |_| copy.erase(&erasure))?;
        Ok(timings.0)
    }

    /// Gives the id of some learner.
    fn bench_lists(
        &self,
        timings: &mut Timings,
        opening: &EngineOptions,
        task: Task,
    ) -> Result<String> {
        let plain = Request { task, ..Request::default() };
        let all = timings.time("all lists", 1, |_| self.recommend(Learners::All, &plain))?.lists;
        let lists: Vec<_> = all.iter().filter(|list| !list.entries.is_empty()).collect();
        if lists.is_empty() {
            return Err(
                Status::NotEnoughData.error("no learner has a list, so there is nothing to time")
            );
        }
        // A prime stride visits them in no order that the cache favours.
        let list = |n: usize| lists[n * 7919 % lists.len()];
        let items: Vec<&str> =
            (0..BATCH).flat_map(|n| &list(n).entries).map(|own| &*own.item.id).collect();
        let one = |engine: &Self, n, request: &Request| {
            engine.recommend(Learners::Listed(&[&list(n).learner]), request)
        };
        timings
            .time("open, and one list", CALLS / 10, |n| one(&Engine::open(opening)?, n, &plain))?;
        let allowed = Request { filter: Filter { allow: Some(&items), deny: &[] }, ..plain };
        let review = Request { kind: ListKind::Review, ..plain };
        let features =
            [("one list", plain), ("one list, of allowed items", allowed), ("review", review)];
        for (first, (feature, request)) in (0..).step_by(CALLS).zip(features) {
            timings.time(feature, CALLS, |n| one(self, first + n, &request))?;
        }
        timings.time("similar", CALLS, |n| {
            let target = Some(items[n % items.len()]);
            one(self, n, &Request { kind: ListKind::Similar, target, ..plain })
        })?;
        timings.time(format_args!("{BATCH} lists"), CALLS / 10, |call| {
            let learners = (0..BATCH).map(|n| &*list(call * BATCH + n).learner);
            self.recommend(Learners::Listed(&Vec::from_iter(learners)), &plain)
        })?;
        timings.time("export a learner", CALLS, |n| {
            self.export_learner(&ExportOptions { learner: list(n).learner.clone() })
        })?;
        Ok(list(0).learner.clone())
    }
}
