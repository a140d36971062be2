//! The rows of a CSV file, each with the line on which it starts.

use std::fs::File;
use std::io::{self, Chain, Read};
use std::path::Path;

use csv::{ErrorKind, Position, StringRecord};

use crate::error::{Error, Result, Status};

/// Read after the file. It is a blank row, unless an open quote swallows it.
const END: &str = "\n\u{2029}\n";

pub(super) struct Rows<'a> {
    path: &'a Path,
    reader: csv::Reader<Chain<LineFeeds, &'static [u8]>>,
}

impl<'a> Rows<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file =
            LineFeeds { file: File::open(path).map_err(Error::io(path))?, after_return: false };
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).from_reader(file.chain(END.as_bytes()));
        Ok(Self { path, reader })
    }

    /// Reads the next row that is not blank, or returns false.
    pub fn next(&mut self, row: &mut StringRecord) -> Result<bool> {
        loop {
            let more = self.reader.read_record(row).map_err(|error| self.unreadable(&error))?;
            if !more {
                return Ok(false);
            }
            if row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            // The reader's own position for a row lies before any blank lines.
            let (text, mut start) = (row.as_slice(), Position::new());
            let unclosed = text.ends_with(END);
            let breaks =
                text.bytes().filter(|&byte| byte == b'\n').count() + usize::from(!unclosed);
            start.set_line(self.reader.position().line() - breaks as u64);
            row.set_position(Some(start));
            if unclosed {
                let why = format!("column {}: a quote is never closed", row.len());
                return Err(Status::InvalidRecord.error(why).at(place(self.path, row)));
            }
            return Ok(true);
        }
    }

    pub fn bytes_read(&self) -> usize {
        self.reader.position().byte() as usize
    }

    fn unreadable(&self, error: &csv::Error) -> Error {
        let ErrorKind::Utf8 { err, .. } = error.kind() else {
            return Status::Io.error(error.to_string()).at(self.path.display());
        };
        Status::InvalidRecord.error(format!(
            "{}, line {}: column {}: is not UTF-8 text; save the file as CSV UTF-8",
            self.path.display(),
            self.reader.position().line() - 1,
            err.field() + 1
        ))
    }
}

/// The file and the line of a row, for a message.
pub(super) fn place(path: &Path, row: &StringRecord) -> String {
    format!("{}, line {}", path.display(), row.position().map_or(1, Position::line))
}

/// Turns CR and CRLF into LF, the only line end that the CSV reader counts.
struct LineFeeds {
    file: File,
    after_return: bool,
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, mut kept) = (self.file.read(buffer)?, 0);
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
