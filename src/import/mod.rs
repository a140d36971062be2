//! Reading files into the cache, all of them or none.

mod events;
mod options;
mod sink;
mod source;
mod summary;
mod table;

use std::path::PathBuf;

pub use options::{DateOrder, Decimal, ImportOptions};
pub use summary::{FileSummary, Format, ImportSummary};
pub use table::{OwnFilter, read_filters};

use self::options::Settings;
use self::sink::{Destination, Sink};
use self::source::{Content, Input, Source};
use crate::error::{Result, Status};
use crate::progress::{Report, Stage};
use crate::record::Record;
use crate::store::Store;

pub(crate) fn import(
    store: &Store,
    options: &ImportOptions,
    report: Report,
) -> Result<ImportSummary> {
    if options.paths.is_empty() {
        return Err(Status::InvalidArgument.error("`paths` names no file"));
    }
    let (settings, inputs) = (Settings::new(options)?, Input::all(&options.paths, store.home())?);
    let total = inputs.iter().map(|input| input.size).sum();
    let mut staging = store.stage(|| report(Stage::Waiting.at(0, 0)))?;
    let report = |done: usize| report(Stage::Importing.at(done.min(total), total));
    let sink = Sink::new(Destination::Cache(&mut staging), &settings, store.home(), &report);
    let files = read(inputs, sink)?;
    settings.check_map_was_used()?;
    staging.pause()?;
    report(total)?;
    let written = if options.dry_run { staging.written() } else { staging.publish()? };
    Ok(ImportSummary { files, written, dry_run: options.dry_run })
}

/// Gives `each` the checked records of files that are not to be stored.
pub(crate) fn read_records(
    paths: &[PathBuf],
    each: &mut dyn FnMut(&Record) -> Result<()>,
) -> Result<()> {
    let (options, folder) = (ImportOptions::default(), std::env::temp_dir());
    let settings = Settings::new(&options)?;
    let sink = Sink::new(Destination::Caller(each), &settings, &folder, &|_| Ok(()));
    read(Input::all(paths, &folder)?, sink).map(drop)
}

fn read(inputs: Vec<Input>, mut sink: Sink) -> Result<Vec<FileSummary>> {
    for input in inputs {
        let source = Source::open(input, sink.settings.encoding)?;
        sink.start_source(&source)?;
        match source.content()? {
            Content::Json => events::read(&source, &mut sink)?,
            Content::Delimited => table::read_delimited(&source, &mut sink)?,
            Content::Workbook => table::read_workbook(&source, &mut sink)?,
        }
    }
    sink.finish()
}
