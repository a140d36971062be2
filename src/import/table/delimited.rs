//! The rows of a CSV file, each with the line on which it starts.

use std::cell::Cell;
use std::io::{self, Read};

use csv::ErrorKind;

use super::{Flow, Row, Table};
use crate::error::{Error, Result, Status};
use crate::import::source::{MAX_ROW, Source};

/// Read after the file. It is a blank row, unless an open quote swallows it.
const END: &str = "\n\u{2029}\n";

#[derive(Clone, Copy)]
pub(super) struct Delimited<'a> {
    source: &'a Source,
    delimiter: u8,
}

impl<'a> Delimited<'a> {
    /// The file with the first of the delimiters to which `judge` gives the most weight.
    pub fn best<T>(source: &'a Source, judge: impl Fn(&Self) -> (usize, T)) -> (Self, T) {
        let [first, others @ ..] = b",;\t|".map(|delimiter| Self { source, delimiter });
        let better = |best: (Self, (usize, T)), table: Self| {
            let judged = judge(&table);
            if judged.0 > best.1.0 { (table, judged) } else { best }
        };
        let (table, (_, found)) = others.into_iter().fold((first, judge(&first)), better);
        (table, found)
    }

    fn unreadable(&self, error: &csv::Error, line: u64) -> Error {
        let place = format!("{}, line {line}", self.source.name);
        match error.kind() {
            ErrorKind::Io(error) => self.source.unreadable(error),
            ErrorKind::Utf8 { err, .. } => Status::InvalidRecord.error(format!(
                "{place}: column {}: is not UTF-8 text; name its encoding, such as --encoding \
                 windows-1252, or save it as CSV UTF-8",
                err.field() + 1
            )),
            _ => Error::internal(error).at(place),
        }
    }
}

impl Table for Delimited<'_> {
    fn delimiter(&self) -> Option<u8> {
        Some(self.delimiter)
    }

    fn rows(&self, each: &mut dyn FnMut(&Row) -> Flow) -> Result<()> {
        let (left, mut row) = (Cell::default(), Row::default());
        let text = LineFeeds { text: self.source.rows(&left)?, after_return: false };
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .buffer_capacity(1 << 15)
            .from_reader(text.chain(END.as_bytes()));
        while (reader.read_record(&mut row.cells))
            .map_err(|error| self.unreadable(&error, reader.position().line() - 1))?
        {
            left.set(MAX_ROW);
            if row.cells.as_slice().trim_start().is_empty() {
                continue;
            }
            // The reader's own position for a row lies before any blank lines.
            let text = row.cells.as_slice();
            let unclosed = text.ends_with(END);
            let breaks =
                text.bytes().filter(|&byte| byte == b'\n').count() + usize::from(!unclosed);
            row.line = reader.position().line() - breaks as u64;
            if unclosed {
                let why = format!("{row}: column {}: a quote is never closed", row.cells.len());
                return Err(Status::InvalidRecord.error(format!("{}, {why}", self.source.name)));
            }
            if each(&row)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// Turns CR and CRLF into LF, the only line end that the CSV reader counts.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, mut kept) = (self.text.read(buffer)?, 0);
            if !self.after_return && !buffer[..count].contains(&b'\r') {
                return Ok(count);
            }
            for i in 0..count {
                let byte = buffer[i];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
