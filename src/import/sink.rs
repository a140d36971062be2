//! Where every reader's records go, and the counting of what became of them.

use std::fmt::Display;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::Seek;
use std::path::Path;

use foldhash::HashSet;

use super::events::Playbacks;
use super::options::Settings;
use super::source::Source;
use super::{FileSummary, Format};
use crate::error::{Error, Result, Status};
use crate::record::{Kind, Record};
use crate::store::{Staging, Written};

const BAD_ROWS_SHOWN: usize = 5;

pub(super) enum Destination<'a, 'b> {
    Cache(&'a mut Staging<'b>),
    Caller(&'a mut dyn FnMut(&Record) -> Result<()>),
}

/// Counts the bytes of all files. Half of a file's stand for reading it, and half for writing it.
struct Meter<'a> {
    report: &'a dyn Fn(usize) -> Result<()>,
    /// It shares the position of the file that is being read.
    file: Option<File>,
    start: usize,
    size: usize,
    reached: usize,
}

pub(super) struct Sink<'a, 'b> {
    pub settings: &'a Settings<'a>,
    destination: Destination<'a, 'b>,
    meter: Meter<'a>,
    files: Vec<FileSummary>,
    /// The one that counts go to, and the cache's counts when they last did.
    pub current: usize,
    counted: Written,
    pub playbacks: Playbacks,
    /// Hashes of the owners that have had a hint.
    hinted: HashSet<u64>,
}

impl<'a, 'b> Sink<'a, 'b> {
    /// `folder` takes nameless files, and `report` the bytes that are done.
    pub fn new(
        destination: Destination<'a, 'b>,
        settings: &'a Settings,
        folder: &Path,
        report: &'a dyn Fn(usize) -> Result<()>,
    ) -> Self {
        Self {
            settings,
            destination,
            meter: Meter { report, file: None, start: 0, size: 0, reached: 0 },
            files: Vec::new(),
            current: 0,
            counted: Written::default(),
            playbacks: Playbacks::new(folder),
            hinted: HashSet::default(),
        }
    }

    pub fn start_source(&mut self, source: &Source) -> Result<()> {
        let file = source.file.try_clone().map_err(|error| source.unreadable(&error))?;
        let start = self.meter.start + self.meter.size;
        self.meter = Meter { file: Some(file), start, size: source.size, ..self.meter };
        self.breathe()
    }

    /// Starts the summary of a file or a sheet.
    pub fn start_file(&mut self, name: String, format: Format) {
        self.current = self.files.len();
        self.files.push(FileSummary::new(name, format));
    }

    pub fn summary(&mut self) -> &mut FileSummary {
        &mut self.files[self.current]
    }

    /// Lets other writers in, before long work that stores nothing.
    pub fn pause(&mut self) -> Result<()> {
        let Destination::Cache(staging) = &mut self.destination else { return Ok(()) };
        staging.pause()
    }

    /// Lets other writers in, and reports, if it is time to.
    pub fn breathe(&mut self) -> Result<()> {
        let Destination::Cache(staging) = &mut self.destination else { return Ok(()) };
        if !staging.has_had_its_turn() {
            return Ok(());
        }
        staging.pause()?;
        let Meter { report, file, start, reached, .. } = &mut self.meter;
        let position = file.as_mut().and_then(|file| file.stream_position().ok()).unwrap_or(0);
        *reached = (*start + position as usize / 2).max(*reached);
        report(*reached)
    }

    /// Counts a row, and runs `read` on it. A fault of the row's is put at its `place`.
    pub fn row(
        &mut self,
        place: impl Display,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.summary().rows += 1;
        if self.summary().rows.is_multiple_of(256) {
            self.breathe()?;
        }
        match read(self) {
            Err(error) if error.status == Status::InvalidRecord => {
                let error = error.at(format_args!("{}, {place}", self.summary().path));
                self.bad_row(error)
            }
            result => result,
        }
    }

    fn bad_row(&mut self, error: Error) -> Result<()> {
        if !self.settings.options.skip_bad_rows {
            return Err(error);
        }
        let shown = &mut self.summary().bad_rows;
        shown.extend((shown.len() < BAD_ROWS_SHOWN).then_some(error.message));
        self.skip("bad row")
    }

    pub fn skip(&mut self, reason: &'static str) -> Result<()> {
        *self.summary().skipped.entry(reason).or_default() += 1;
        Ok(())
    }

    pub fn store(&mut self, record: &Record) -> Result<()> {
        record.check()?;
        match &mut self.destination {
            Destination::Cache(staging) => {
                if staging.add(record)? {
                    Ok(())
                } else {
                    self.skip("voided")
                }
            }
            Destination::Caller(each) => each(record),
        }
    }

    /// Stores activity unless its id is there already, perhaps with more known about it.
    pub fn store_if_new(&mut self, record: &Record) -> Result<()> {
        let is_duplicate = match (&mut self.destination, record.id) {
            (Destination::Cache(staging), Some(id)) => staging.is_duplicate(id)?,
            _ => false,
        };
        if is_duplicate { Ok(()) } else { self.store(record) }
    }

    /// Fills what the catalogue leaves unknown. A faulty hint is no reason to lose its row.
    pub fn hint(&mut self, record: &Record) -> Result<()> {
        let Record { kind, learner, course, concept, title, .. } = *record;
        let hash =
            self.hinted.hasher().hash_one((kind as u32, learner, course, concept, title.is_some()));
        match &mut self.destination {
            Destination::Cache(staging) if self.hinted.insert(hash) && record.check().is_ok() => {
                staging.hint(record)
            }
            _ => Ok(()),
        }
    }

    /// Hints at the title of a course or a concept.
    pub fn title(&mut self, kind: Kind, id: Option<&str>, title: Option<&str>) -> Result<()> {
        let (course, concept) = if kind == Kind::Courses { (id, None) } else { (None, id) };
        match title.map(str::trim).filter(|title| !title.is_empty()) {
            None => Ok(()),
            title => self.hint(&Record { course, concept, title, ..Record::new(kind) }),
        }
    }

    pub fn void(&mut self, id: &str) -> Result<()> {
        match &mut self.destination {
            Destination::Cache(staging) => staging.void(id),
            Destination::Caller(_) => Ok(()),
        }
    }

    pub fn end_file(&mut self) -> Result<()> {
        if let Destination::Cache(staging) = &mut self.destination {
            let Meter { report, start, size, reached, .. } = self.meter;
            let done = |share: f64| start + (size as f64 * (0.5 + share / 2.0)) as usize;
            let reached = std::cell::Cell::new(reached);
            staging.end_file(|share| {
                reached.set(done(share).max(reached.get()));
                report(reached.get())
            })?;
            self.meter.reached = reached.get();
        }
        self.count();
        Ok(())
    }

    /// Credits the current file with what the cache has done since the last call.
    pub fn count(&mut self) {
        let Destination::Cache(staging) = &self.destination else { return };
        let (now, then) =
            (staging.written(), std::mem::replace(&mut self.counted, staging.written()));
        let summary = self.summary();
        summary.stored += now.events + now.catalogue_rows - then.events - then.catalogue_rows;
        summary.duplicates += now.duplicates - then.duplicates;
        if now.erased > then.erased {
            *summary.skipped.entry("erased, or past the retention period").or_default() +=
                now.erased - then.erased;
        }
    }

    pub fn finish(mut self) -> Result<Vec<FileSummary>> {
        self.playbacks.take().store(&mut self)?;
        Ok(self.files)
    }
}
