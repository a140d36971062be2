//! lmsrec's own CSV format.

use std::path::Path;

use csv::StringRecord;

use super::FileSummary;
use super::header::Header;
use super::rows::{self, Rows};
use crate::error::{Result, Status};
use crate::record::{Kind, Record};

/// Rows for each transaction: few enough that other writers wait only tens of milliseconds.
const CHUNK: usize = 20_000;

/// Gives `sink` the file's checked records, a chunk at a time, with the bytes read so far.
pub(super) fn read(
    path: &Path,
    kind: Option<Kind>,
    mut sink: impl FnMut(&[Record], usize) -> Result<()>,
) -> Result<FileSummary> {
    let mut reader = Rows::open(path)?;
    let place = |row: &StringRecord| rows::place(path, row);

    let mut names = StringRecord::new();
    if !reader.next(&mut names)? {
        return Err(Status::InvalidRecord.error(format!("{}: the file is empty", path.display())));
    }
    let titles: Vec<&str> = names.iter().map(str::trim).collect();
    let header = Header::new(&titles, kind).map_err(|error| error.at(place(&names)))?;

    let (mut rows, mut total) = (Vec::new(), 0);
    loop {
        let mut count = 0;
        while count < CHUNK {
            if count == rows.len() {
                rows.push(StringRecord::new());
            }
            if !reader.next(&mut rows[count])? {
                break;
            }
            count += 1;
        }
        let records =
            rows[..count].iter().map(|row| record(&header, row).map_err(|e| e.at(place(row))));
        sink(&records.collect::<Result<Vec<_>>>()?, reader.bytes_read())?;
        total += count as u64;
        if count < CHUNK {
            break;
        }
    }
    let ignored = titles
        .iter()
        .zip(&header.columns)
        .filter(|(name, column)| column.is_none() && !name.is_empty());
    let ignored_columns = ignored.map(|(name, _)| name.to_string()).collect();
    Ok(FileSummary {
        path: path.display().to_string(),
        kind: header.kind,
        rows: total,
        ignored_columns,
    })
}

fn record<'a>(header: &Header, row: &'a StringRecord) -> Result<Record<'a>> {
    let mut record = Record::new(header.kind);
    let expected = header.columns.len();
    // Fewer cells may be a file cut short, and more may be a comma without quotes.
    if row.len() < expected || row.iter().skip(expected).any(|cell| !cell.trim().is_empty()) {
        return Err(Status::InvalidRecord.error(format!(
            "column {}: the row has {} cells and the header {expected}; text with a comma needs quotes",
            row.len().min(expected) + 1,
            row.len(),
        )));
    }
    for (column, cell) in header.columns.iter().zip(row.iter().map(str::trim)) {
        if let (Some(column), false) = (column, cell.is_empty()) {
            record.parse(*column, cell)?;
        }
    }
    record.check()?;
    Ok(record)
}
