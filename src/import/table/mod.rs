//! Tables, whether delimited text or a workbook's sheets: finding the header, and reading the rows.

mod cells;
mod dates;
mod delimited;
mod filters;
mod header;
mod moodle;
mod names;
mod native;
mod numbers;
mod workbook;

use std::fmt;
use std::ops::ControlFlow;

use csv::StringRecord;

pub use filters::{OwnFilter, read_filters};
pub(super) use names::{column_named, simplified};

use self::delimited::Delimited;
use self::header::Header;
use self::moodle::Layout;
use self::workbook::Workbook;
use super::sink::Sink;
use super::source::Source;
use super::{Format, Settings};
use crate::error::{Error, Result, Status};

/// The rows that are searched for the header.
const HEAD: usize = 50;

type Flow = Result<ControlFlow<()>>;
const GO_ON: Flow = Ok(ControlFlow::Continue(()));

/// A row that is not blank.
#[derive(Clone, Default)]
struct Row {
    cells: StringRecord,
    /// Where it starts, from 1.
    line: u64,
}

impl Row {
    /// Without spaces around it. Empty past the row's end.
    fn cell(&self, place: usize) -> &str {
        self.cells.get(place).unwrap_or_default().trim()
    }

    /// Fewer cells may be a file cut short, and more may be a delimiter without quotes.
    fn check_width(&self, header: &Self) -> Result<()> {
        let (found, expected) = (self.cells.len(), header.cells.len());
        let is_blank =
            |row: &Self, from| row.cells.iter().skip(from).all(|cell| cell.trim().is_empty());
        if found == expected || is_blank(self, expected) && is_blank(header, found) {
            return Ok(());
        }
        Err(Status::InvalidRecord.error(format!(
            "column {}: the row has {found} cells and the header {expected}; text with a comma needs quotes",
            found.min(expected) + 1,
        )))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}", self.line)
    }
}

trait Table {
    /// `None` for a sheet.
    fn delimiter(&self) -> Option<u8>;

    /// Reads the rows from the start.
    fn rows(&self, each: &mut dyn FnMut(&Row) -> Flow) -> Result<()>;

    /// The first rows, and the fault that ended them early.
    fn head(&self) -> (Vec<Row>, Option<Error>) {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let fault = self.rows(&mut |row| {
            rows.push(row.clone());
            bytes += row.cells.as_slice().len() + 8 * row.cells.len();
            Ok(if rows.len() < HEAD && bytes < 1 << 22 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        });
        (rows, fault.err())
    }
}

enum Found {
    Native(Header),
    Moodle(Layout),
}

/// What a table holds, or why that is unknown, and how much speaks for that reading of it.
fn recognise(table: &dyn Table, name: &str, settings: &Settings) -> (usize, Result<Found>) {
    let (head, fault) = table.head();
    let known = |row: &&Row| names::columns(row, &settings.map).iter().flatten().count();
    // A title above the header names fewer columns than it does.
    let Some(best) = head.iter().rev().max_by_key(|row| (known(row), row.cells.len().min(2)))
    else {
        let empty = || Status::InvalidRecord.error(format!("{name}: the file is empty"));
        return (0, Err(fault.unwrap_or_else(empty)));
    };
    let weight = 2 * known(&best) + usize::from(best.cells.len() > 1);
    match (Header::new(best, settings), Layout::find(&head)) {
        (Ok(header), _) => (weight, Ok(Found::Native(header))),
        (_, Some(layout)) => (usize::MAX, Ok(Found::Moodle(layout))),
        (Err(error), _) => {
            let fault = fault.filter(|_| weight < 4);
            (weight, Err(fault.unwrap_or_else(|| error.at(format_args!("{name}, {best}")))))
        }
    }
}

fn read(table: &dyn Table, found: &Found, name: String, sink: &mut Sink) -> Result<()> {
    match found {
        Found::Native(header) => {
            sink.start_file(name, table.delimiter().map_or(Format::Xlsx, |_| Format::Csv));
            native::read(table, header, sink)?;
        }
        Found::Moodle(layout) => {
            sink.start_file(name, Format::MoodleLog);
            moodle::read(table, layout, sink)?;
        }
    }
    sink.end_file()
}

pub(super) fn read_delimited(source: &Source, sink: &mut Sink) -> Result<()> {
    let (table, found) =
        Delimited::best(source, |table| recognise(table, &source.name, sink.settings));
    read(&table, &found?, source.name.clone(), sink)
}

/// A sheet that names no two columns, such as one of notes, is skipped if another can be read.
pub(super) fn read_workbook(source: &Source, sink: &mut Sink) -> Result<()> {
    sink.pause()?;
    let (workbook, mut unknown, mut any) = (Workbook::open(source)?, None, false);
    for sheet in workbook.sheets() {
        let name = format!("{}, sheet {}", source.name, crate::record::excerpt(&sheet.name));
        match recognise(&sheet, &name, sink.settings) {
            (_, Ok(found)) => any = read(&sheet, &found, name, sink).map(|()| true)?,
            (4.., Err(error)) => return Err(error),
            (_, Err(error)) => {
                unknown = unknown.or(Some(error));
                sink.start_file(name, Format::Xlsx);
                sink.skip("a sheet without a known header")?;
            }
        }
    }
    if any {
        Ok(())
    } else {
        Err(unknown.unwrap_or_else(|| source.invalid("has no visible sheet")))
    }
}
