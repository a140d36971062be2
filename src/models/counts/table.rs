//! Sparse, pruned tables of weights, and the sums that are made of their rows.

use candle_core::{Device, Result, bail};

use crate::models::{Named, Ranking};
use crate::ops::{Matrix, map_parts};

/// A sum for each of many numbers, of which few are touched between two calls of `clear`.
pub struct Sums {
    values: Vec<f32>,
    touched: Vec<u32>,
}

impl Sums {
    pub fn new(size: usize) -> Self {
        Self { values: vec![0.0; size], touched: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, number: u32, value: f32) {
        let sum = &mut self.values[number as usize];
        if *sum == 0.0 {
            self.touched.push(number);
        }
        *sum += value;
        // Zero stands for "not touched".
        if *sum == 0.0 {
            *sum = f32::MIN_POSITIVE;
        }
    }

    pub fn add_row(&mut self, row: &[(u32, f32)], factor: f32) {
        row.iter().for_each(|&(number, value)| self.add(number, factor * value));
    }

    pub fn get(&self, number: u32) -> f32 {
        self.values[number as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.touched.iter().map(|&number| (number, self.get(number)))
    }

    /// The `count` largest sums of those that are `wanted`. Equal ones go by number.
    pub fn best(&self, count: usize, wanted: impl Fn(u32, f32) -> bool) -> Ranking {
        best(self.iter().filter(|&(number, sum)| wanted(number, sum)), count)
    }

    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|number| self.values[number as usize] = 0.0);
    }
}

/// The `count` entries with the largest values, none of which is negative. Equal ones go by number.
pub fn best(entries: impl Iterator<Item = (u32, f32)>, count: usize) -> Ranking {
    // Such floats are ordered as their bits are, and one integer compares faster than a pair.
    let key = |(number, value): (u32, f32)| u64::from(!value.to_bits()) << 32 | u64::from(number);
    let mut keys: Vec<u64> = entries.map(key).collect();
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| (key as u32, f32::from_bits(!(key >> 32) as u32))).collect()
}

/// For each row, a few items with their weights.
#[derive(Default)]
pub struct Table {
    ends: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Table {
    /// Keeps the `keep` largest rates of each row. `count` adds up a row's items, and gives what
    /// they are to be divided by. Uses the threads of the current rayon pool, if any.
    pub(super) fn of_rates(
        (rows, items): (usize, usize),
        keep: usize,
        count: impl Fn(usize, &mut Sums) -> f32 + Sync,
    ) -> Result<Self> {
        let all: Vec<usize> = (0..rows).collect();
        let blocks =
            map_parts(&all.chunks(rows.div_ceil(64).max(1)).collect::<Vec<_>>(), |block| {
                let mut sums = Sums::new(items);
                let rates = |&row: &usize| {
                    sums.clear();
                    let total = count(row, &mut sums);
                    best(sums.iter().map(|(item, sum)| (item, sum / total)), keep)
                };
                Ok(block.iter().map(rates).collect::<Vec<_>>())
            })?;
        Ok(blocks.into_iter().flatten().collect())
    }

    /// Empty past the last row.
    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        let Some(&end) = self.ends.get(row) else { return &[] };
        &self.entries[row.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    /// The matrices of a model file: each row's length, and each entry's item and weight.
    pub(super) fn to_named(&self, name: &str) -> Result<Named> {
        if self.entries.is_empty() {
            return Ok(Named::new());
        }
        let lengths = (0..self.ends.len()).map(|row| self.row(row).len() as f32);
        let entries = self.entries.iter().flat_map(|&(item, weight)| [item as f32, weight]);
        Ok(vec![
            (format!("{name}.lengths"), Matrix::from_vec(lengths.collect(), 1, &Device::Cpu)?),
            (format!("{name}.entries"), Matrix::from_vec(entries.collect(), 2, &Device::Cpu)?),
        ])
    }

    pub(super) fn stored(name: &str, items: usize, matrices: &Named) -> Result<Self> {
        let values = |part| {
            let found = matrices.iter().find(|named| named.0 == format!("{name}.{part}"));
            found.map_or_else(|| Ok(Vec::new()), |named| named.1.to_vec())
        };
        let ends = values("lengths")?.into_iter().scan(0_usize, |end, length| {
            *end = end.saturating_add(length as usize);
            Some(*end)
        });
        let entries = values("entries")?;
        let entries = entries.as_chunks().0.iter().map(|&[item, weight]| (item as u32, weight));
        let table = Self { ends: ends.collect(), entries: entries.collect() };
        if table.ends.last().unwrap_or(&0) != &table.entries.len()
            || table.entries.iter().any(|entry| entry.0 as usize >= items)
        {
            bail!("the table `{name}` does not fit its items");
        }
        Ok(table)
    }
}

impl FromIterator<Ranking> for Table {
    fn from_iter<I: IntoIterator<Item = Ranking>>(rows: I) -> Self {
        let mut table = Self::default();
        for row in rows {
            table.entries.extend(row);
            table.ends.push(table.entries.len());
        }
        table
    }
}
