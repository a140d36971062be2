//! The sheets of an xlsx file, as rows of text.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{Flow, Row, Table};
use crate::error::{Error, Result};
use crate::import::source::{MAX_ROW, Source, max_unpacked};

/// The most that is held in memory: the shared strings, the styles and so on.
const MAX_HELD: u64 = 256 << 20;
const MAX_COLUMNS: u32 = 16_384;

pub(super) struct Workbook<'a> {
    source: &'a Source,
    reader: RefCell<Xlsx<BufReader<&'a File>>>,
}

pub(super) struct Sheet<'a> {
    workbook: &'a Workbook<'a>,
    pub name: String,
}

fn damaged(source: &Source, error: impl std::fmt::Display) -> Error {
    source
        .invalid(format!("is no xlsx workbook, or a damaged one ({error}); save it as xlsx or CSV"))
}

impl<'a> Workbook<'a> {
    pub fn open(source: &'a Source) -> Result<Self> {
        check_sizes(source)?;
        let reader = Xlsx::new(BufReader::new(&source.file)).map_err(|e| damaged(source, e))?;
        Ok(Self { source, reader: reader.into() })
    }

    /// Those that are visible.
    pub fn sheets(&'a self) -> Vec<Sheet<'a>> {
        let reader = self.reader.borrow();
        let shown = (reader.sheets_metadata().iter()).filter(|sheet| {
            (sheet.typ, sheet.visible) == (SheetType::WorkSheet, SheetVisible::Visible)
        });
        shown.map(|sheet| Sheet { workbook: self, name: sheet.name.clone() }).collect()
    }
}

/// Unpacks every part once, since the sizes that an archive states may be lies, and the XML reader
/// holds each text whole.
fn check_sizes(source: &Source) -> Result<()> {
    let mut archive =
        ZipArchive::new(BufReader::new(&source.file)).map_err(|e| damaged(source, e))?;
    let (mut left, mut held) = (max_unpacked(source.size), 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|e| damaged(source, e))?;
        let (size, name) = (part.size(), String::from_utf8_lossy(part.name_raw()).to_lowercase());
        if !name.ends_with(".xml") && !name.ends_with(".rels") {
            continue;
        }
        held += if name.contains("worksheets/") { 0 } else { size.min(u64::MAX / 2) };
        if size > left || held > MAX_HELD {
            return Err(source.invalid(
                "it unpacks to more than 200 times its size, or has over 256 MB of texts; save it as CSV",
            ));
        }
        left -= size;
        match measure(part.take(size + 1)).map_err(|e| damaged(source, e))? {
            (found, _) if found != size => return Err(damaged(source, "a part's size is wrong")),
            (_, longest) if longest > MAX_ROW => {
                return Err(source.invalid("a cell is longer than 2 MB"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// The size of some XML, and about the length of its longest text or tag.
fn measure(xml: impl Read) -> io::Result<(u64, u64)> {
    let (mut xml, mut size, mut run) = (BufReader::with_capacity(1 << 16, xml), 0, 0);
    let mut longest = 0;
    while let block @ [_, ..] = xml.fill_buf()? {
        let count = block.len();
        run = if block.contains(&b'<') { 0 } else { run + count as u64 };
        (size, longest) = (size + count as u64, run.max(longest));
        xml.consume(count);
    }
    Ok((size, longest))
}

impl Table for Sheet<'_> {
    fn delimiter(&self) -> Option<u8> {
        None
    }

    fn rows(&self, each: &mut dyn FnMut(&Row) -> Flow) -> Result<()> {
        let (source, mut reader) = (self.workbook.source, self.workbook.reader.borrow_mut());
        let mut cells =
            reader.worksheet_cells_reader(&self.name).map_err(|e| damaged(source, e))?;
        let mut row = Row::default();
        loop {
            let cell = cells.next_cell().map_err(|e| damaged(source, e))?;
            let line = cell.as_ref().map(|cell| u64::from(cell.get_position().0) + 1);
            if line != Some(row.line) {
                if !row.cells.as_slice().trim_start().is_empty() && each(&row)?.is_break() {
                    return Ok(());
                }
                row.cells.clear();
            }
            let (Some(cell), Some(line)) = (cell, line) else { return Ok(()) };
            let column = cell.get_position().1;
            if column >= MAX_COLUMNS || (column as usize) < row.cells.len() {
                return Err(damaged(source, format_args!("a cell of row {line} is out of place")));
            }
            if row.cells.as_slice().len() as u64 > MAX_ROW {
                return Err(source.invalid(format!("row {line} is longer than 2 MB")));
            }
            row.line = line;
            (row.cells.len()..column as usize).for_each(|_| row.cells.push_field(""));
            row.cells.push_field(&text(cell.get_value()));
        }
    }
}

/// A cell as a clean CSV file would have it.
fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => number.to_string(),
        // A spreadsheet keeps 15 digits, so this is no id any more.
        DataRef::Float(number) if number.abs() >= 1e15 => {
            format!("{number:.14E}").replace('E', "E+")
        }
        // What a formula adds beyond those digits is noise.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as u64;
            format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, milli) => {
                format!(
                    "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}"
                )
            }
        },
    }
}
