//! Sums over few of many items, and picking the largest.

use crate::models::Ranking;

/// A sum for each of many numbers, of which few are touched between two calls of `clear`.
#[derive(Default)]
pub struct Sums {
    values: Vec<f32>,
    touched: Vec<u32>,
}

impl Sums {
    pub fn new(size: usize) -> Self {
        Self { values: vec![0.0; size], touched: Vec::new() }
    }

    /// It has been cleared.
    pub fn grow_to(&mut self, size: usize) {
        if self.values.len() < size {
            *self = Self::new(size);
        }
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

    pub fn add_all(&mut self, values: impl IntoIterator<Item = (u32, f32)>) {
        values.into_iter().for_each(|(number, value)| self.add(number, value));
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
