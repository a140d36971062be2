//! Reading files into the cache, all of them or none.

mod filters;
mod header;
mod native;
mod rows;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use filters::{OwnFilter, read_filters};

use crate::error::{Error, Result, Status};
use crate::progress::{Report, Stage};
use crate::record::{Kind, Record};
use crate::store::{Store, Written};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportOptions {
    /// Files, and folders whose `.csv` files are read.
    pub paths: Vec<PathBuf>,
    /// The kind of every file, where the header does not settle it.
    pub kind: Option<Kind>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ImportSummary {
    pub files: Vec<FileSummary>,
    #[serde(flatten)]
    pub written: Written,
}

#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub path: String,
    pub kind: Kind,
    pub rows: u64,
    /// Headers that are no column of this kind.
    pub ignored_columns: Vec<String>,
}

pub(crate) fn import(
    store: &Store,
    options: &ImportOptions,
    report: Report,
) -> Result<ImportSummary> {
    if options.paths.is_empty() {
        return Err(Status::InvalidArgument.error("`paths` names no file"));
    }
    let mut files = Vec::new();
    for path in
        options.paths.iter().map(|path| files_at(path)).collect::<Result<Vec<_>>>()?.concat()
    {
        files.push((path.metadata().map_err(Error::io(&path))?.len() as usize, path));
    }
    let total = files.iter().map(|file| file.0).sum();
    let mut staging = store.stage(|| report(Stage::Importing.at(0, total)))?;
    let (mut summaries, mut done) = (Vec::new(), 0);
    for (size, path) in files {
        staging.start_file();
        let summary = native::read(&path, options.kind, |records, bytes| {
            staging.add(records)?;
            report(Stage::Importing.at((done + bytes).min(total), total))
        });
        summaries.push(summary?);
        done += size;
    }
    Ok(ImportSummary { files: summaries, written: staging.publish()? })
}

/// Gives `sink` the checked records of files that are not to be stored, a chunk at a time.
pub(crate) fn read_records(
    paths: &[PathBuf],
    mut sink: impl FnMut(&[Record]) -> Result<()>,
) -> Result<()> {
    paths.iter().try_for_each(|path| native::read(path, None, |records, _| sink(records)).map(drop))
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(Error::io(path))? {
        let entry = entry.map_err(Error::io(path))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // Hidden files and Excel's owner files lie beside the real ones.
        if Path::new(&name).extension().is_some_and(|end| end == "csv")
            && !name.starts_with(['.', '~'])
        {
            files.push(entry.path());
        }
    }
    if files.is_empty() {
        return Err(
            Status::InvalidArgument.error(format!("{}: holds no .csv file", path.display()))
        );
    }
    files.sort();
    Ok(files)
}
