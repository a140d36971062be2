//! Sorting more values than memory should hold: sorted runs in nameless files, and their merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The memory that one run takes.
const RUN_BYTES: usize = if cfg!(test) { 1 << 10 } else { 44 << 20 };

pub type SortKey = [u64; 2];

pub struct Sorter {
    /// Where the runs go.
    folder: PathBuf,
    /// Each with the span of its value in `bytes`.
    keys: Vec<(SortKey, u32, u32)>,
    bytes: Vec<u8>,
    runs: Vec<File>,
}

/// A value on its way out of a sorter.
pub struct Sorted<'a>(pub &'a [u8]);

impl<'a> Sorted<'a> {
    pub fn value<T: Deserialize<'a>>(&self) -> Result<T> {
        postcard::from_bytes(self.0).map_err(Error::internal)
    }
}

impl Sorter {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), keys: Vec::new(), bytes: Vec::new(), runs: Vec::new() }
    }

    /// Leaves an empty one in its place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(&self.folder))
    }

    pub fn push(&mut self, key: SortKey, value: &impl Serialize) -> Result<()> {
        let start = self.bytes.len() as u32;
        let bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes));
        self.bytes = bytes.map_err(Error::internal)?;
        self.pushed(key, start)
    }

    /// For a value that `write` appends in an encoding of its own.
    pub fn push_with(&mut self, key: SortKey, write: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.bytes.len() as u32;
        write(&mut self.bytes);
        self.pushed(key, start)
    }

    fn pushed(&mut self, key: SortKey, start: u32) -> Result<()> {
        self.keys.push((key, start, self.bytes.len() as u32));
        if self.bytes.len() + size_of_val(&self.keys[..]) > RUN_BYTES {
            self.spill().map_err(Error::io(&self.folder))?;
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut run = BufWriter::with_capacity(1 << 16, tempfile::tempfile_in(&self.folder)?);
        self.keys.sort_unstable();
        for ([first, second], start, end) in self.keys.drain(..) {
            run.write_all(bytemuck::bytes_of(&[first, second, (end - start).into()]))?;
            run.write_all(&self.bytes[start as usize..end as usize])?;
        }
        self.bytes.clear();
        let mut run = run.into_inner()?;
        run.rewind()?;
        self.runs.push(run);
        Ok(())
    }

    /// Empties the sorter, by key and then in the order of pushing.
    pub fn drain(&mut self, mut each: impl FnMut(SortKey, Sorted) -> Result<()>) -> Result<()> {
        if !self.runs.is_empty() {
            self.spill().map_err(Error::io(&self.folder))?;
        }
        let Self { mut keys, bytes, runs, folder } = self.take();
        keys.sort_unstable();
        for (key, start, end) in keys {
            each(key, Sorted(&bytes[start as usize..end as usize]))?;
        }
        drop(bytes);
        let mut runs = Vec::from_iter(runs.into_iter().map(Run::new));
        let mut heads = BinaryHeap::new();
        for (number, run) in runs.iter_mut().enumerate() {
            heads.extend(run.next().map_err(Error::io(&folder))?.map(|key| Reverse((key, number))));
        }
        while let Some(Reverse((key, number))) = heads.pop() {
            each(key, Sorted(&runs[number].value))?;
            let next = runs[number].next().map_err(Error::io(&folder))?;
            heads.extend(next.map(|key| Reverse((key, number))));
        }
        Ok(())
    }
}

struct Run {
    file: BufReader<File>,
    value: Vec<u8>,
}

impl Run {
    fn new(file: File) -> Self {
        Self { file: BufReader::with_capacity(1 << 16, file), value: Vec::new() }
    }

    /// Reads the next value, and gives its key.
    fn next(&mut self) -> io::Result<Option<SortKey>> {
        if self.file.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut head = [0_u64; 3];
        self.file.read_exact(bytemuck::bytes_of_mut(&mut head))?;
        self.value.resize(head[2] as usize, 0);
        self.file.read_exact(&mut self.value)?;
        Ok(Some([head[0], head[1]]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_by_key_and_then_in_order_however_many_runs_they_fill() {
        for count in [0, 10, 1000_u64] {
            let (mut sorter, mut sorted) = (Sorter::new(&std::env::temp_dir()), Vec::new());
            let mut pushed = Vec::from_iter((0..count).map(|n| ([n * 7 % 13, n % 2], n)));
            pushed.iter().for_each(|(key, value)| sorter.push(*key, value).unwrap());
            assert_eq!(sorter.runs.len() > 1, count == 1000);
            let keep = |key, own: Sorted| own.value().map(|value| sorted.push((key, value)));
            sorter.drain(keep).unwrap();
            pushed.sort_unstable();
            assert_eq!(sorted, pushed);
        }
    }
}
