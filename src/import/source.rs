//! The files of an import: finding them, unpacking and decoding them, and telling what they hold.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result, Status};
use crate::files;

/// The longest row of a table, and the longest statement or event, in bytes.
pub(super) const MAX_ROW: u64 = 2 << 20;
/// The endings of a folder's files that are read, with or without `.gz` after them.
const ENDINGS: [&str; 6] = ["csv", "tsv", "xlsx", "json", "jsonl", "ndjson"];

/// The most that a packed file of this size may unpack to.
pub(super) fn max_unpacked(size: usize) -> u64 {
    (64 << 20) + 200 * size as u64
}

/// A file that has not been opened yet.
pub(super) struct Input {
    path: PathBuf,
    /// What came from a pipe, which could not be read twice.
    copy: Option<File>,
    pub size: usize,
    /// False for one that only lay in a folder.
    was_named: bool,
}

impl Input {
    /// Pipes are copied to nameless files in `folder`.
    pub fn all(paths: &[PathBuf], folder: &Path) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            if path.is_dir() {
                for file in files_in(path)? {
                    inputs.push(Self { was_named: false, ..Self::new(file, folder)? });
                }
            } else {
                inputs.push(Self::new(path.clone(), folder)?);
            }
        }
        Ok(inputs)
    }

    pub fn new(path: PathBuf, folder: &Path) -> Result<Self> {
        let (path, mut pipe): (_, Box<dyn Read>) = if path == Path::new("-") {
            ("standard input".into(), Box::new(io::stdin()))
        } else {
            let metadata = path.metadata().map_err(Error::io(&path))?;
            if metadata.is_file() {
                return Ok(Self {
                    path,
                    copy: None,
                    size: metadata.len() as usize,
                    was_named: true,
                });
            }
            if !std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) {
                let why = "is neither a file nor a pipe";
                return Err(Status::InvalidArgument.error(why).at(path.display()));
            }
            (path.clone(), Box::new(files::open(&path)?))
        };
        let mut copy = tempfile::tempfile_in(folder).map_err(Error::io(folder))?;
        let size = io::copy(&mut pipe, &mut copy).map_err(Error::io(&path))? as usize;
        Ok(Self { path, copy: Some(copy), size, was_named: true })
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let entry = entry.map_err(Error::io(folder))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let ending = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |parts| parts.1);
        // Hidden files and Excel's owner files lie beside the real ones.
        if ENDINGS.contains(&ending) && !name.starts_with(['.', '~']) && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    if files.is_empty() {
        let why = format!("holds no file that ends in .{}", ENDINGS.join(", ."));
        return Err(Status::InvalidArgument.error(why).at(folder.display()));
    }
    files.sort();
    Ok(files)
}

pub(super) enum Content {
    Delimited,
    Json,
    Workbook,
}

/// An open file, which can be read from its start any number of times.
pub(super) struct Source {
    pub name: String,
    pub file: File,
    pub size: usize,
    pub was_named: bool,
    encoding: Option<&'static Encoding>,
    is_gzip: bool,
}

impl Source {
    pub fn open(input: Input, encoding: Option<&'static Encoding>) -> Result<Self> {
        let Input { path, copy, size, was_named } = input;
        let (file, mut magic) = (copy.map_or_else(|| files::open(&path), Ok)?, [0; 2]);
        file.read_at(&mut magic, 0).map_err(Error::io(&path))?;
        let (name, is_gzip) = (path.display().to_string(), magic == [0x1f, 0x8b]);
        Ok(Self { name, file, size, was_named, encoding, is_gzip })
    }

    /// An error about the whole file.
    pub fn invalid(&self, why: impl Into<String>) -> Error {
        Status::InvalidRecord.error(why).at(&self.name)
    }

    /// For a failure while it is read, which is its own fault unless the system reported it.
    pub fn unreadable(&self, error: &io::Error) -> Error {
        let status = error.raw_os_error().map_or(Status::InvalidRecord, |_| Status::Io);
        let cut = self.is_gzip && error.kind() == io::ErrorKind::UnexpectedEof;
        let why = if cut { "the gzip file is cut short".into() } else { error.to_string() };
        status.error(why).at(&self.name)
    }

    fn bytes(&self) -> Result<Box<dyn Read + '_>> {
        (&self.file).rewind().map_err(|error| self.unreadable(&error))?;
        Ok(if self.is_gzip {
            let left = Cell::new(max_unpacked(self.size));
            let why =
                "it unpacks to more than 200 times its size; unpack it first if that is right";
            Box::new(Limited { inner: MultiGzDecoder::new(&self.file), left, why })
        } else {
            Box::new(&self.file)
        })
    }

    /// The content as UTF-8, unless it is UTF-8 already and has faults.
    pub fn text(&self) -> Result<impl Read + '_> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Ok(decoder.build(self.bytes()?))
    }

    pub fn content(&self) -> Result<Content> {
        let start = |reader: &mut dyn Read| {
            let mut start = Vec::new();
            reader.take(512).read_to_end(&mut start).map_err(|error| self.unreadable(&error))?;
            Ok::<_, Error>(start)
        };
        match start(&mut self.bytes()?)?[..] {
            [b'P', b'K', 3, 4, ..] if self.is_gzip => {
                return Err(self.invalid("unpack this workbook first"));
            }
            [b'P', b'K', 3, 4, ..] => return Ok(Content::Workbook),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(self.invalid(
                    "is an .xls file, or has a password; save it as plain xlsx or as CSV",
                ));
            }
            _ => {}
        }
        let text = start(&mut self.text()?)?;
        let mut marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        Ok(match (marks.next(), marks.next()) {
            _ if text.contains(&0) => {
                return Err(self.invalid("is not text; if it is UTF-16 without a byte order mark, say --encoding utf-16le"));
            }
            (Some(b'{'), Some(b'"' | b'}') | None)
            | (Some(b'['), Some(b'{' | b'[' | b']') | None) => Content::Json,
            _ => Content::Delimited,
        })
    }

    /// Reads the text through a buffer. The reader must top up `left` after each row.
    pub fn rows<'a>(&'a self, left: &'a Cell<u64>) -> Result<impl BufRead + 'a> {
        left.set(MAX_ROW);
        let why = "a row or a statement is longer than 2 MB; is a quote never closed?";
        Ok(BufReader::with_capacity(1 << 15, Limited { inner: self.text()?, left, why }))
    }
}

/// Fails once it has given more bytes than are `left`.
struct Limited<R, C> {
    inner: R,
    left: C,
    why: &'static str,
}

impl<R: Read, C: std::borrow::Borrow<Cell<u64>>> Read for Limited<R, C> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, left) = (self.inner.read(buffer)?, self.left.borrow());
        left.set(left.get().checked_sub(count as u64).ok_or_else(|| io::Error::other(self.why))?);
        Ok(count)
    }
}
