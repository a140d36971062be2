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
        self.add_all([(number, value)]);
    }

    /// A sum of zero stands for "not touched", so none that has been is left at that.
    #[inline]
    pub fn add_all(
        &mut self,
        values: impl IntoIterator<Item = (u32, f32), IntoIter: ExactSizeIterator>,
    ) {
        // Whether a number is new cannot be predicted, so there is no branch on it.
        let values = values.into_iter();
        let mut count = self.touched.len();
        self.touched.resize(count + values.len(), 0);
        let (sums, touched) = (&mut self.values[..], &mut self.touched[..]);
        for (number, value) in values {
            let sum = &mut sums[number as usize];
            touched[count] = number;
            count += usize::from(*sum == 0.0);
            *sum = if *sum + value == 0.0 { f32::MIN_POSITIVE } else { *sum + value };
        }
        self.touched.truncate(count);
    }

    pub fn get(&self, number: u32) -> f32 {
        self.values[number as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f32)> {
        self.touched.iter().map(|&number| (number, self.get(number)))
    }

    /// The `count` largest sums of those that are `wanted`. Equal ones go by number.
    pub fn best(&self, count: usize, wanted: impl Fn(u32, f32) -> bool) -> Ranking {
        let (mut keys, mut kept) = (vec![0; self.touched.len()], 0);
        for (number, sum) in self.iter() {
            keys[kept] = key((number, sum));
            kept += usize::from(wanted(number, sum));
        }
        keys.truncate(kept);
        first(keys, count)
    }

    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|number| self.values[number as usize] = 0.0);
    }
}

/// The `count` entries with the largest values, none of which is negative. Equal ones go by number.
pub fn best(entries: impl Iterator<Item = (u32, f32)>, count: usize) -> Ranking {
    first(entries.map(key).collect(), count)
}

/// Floats that are not negative are ordered as their bits are, and one integer compares faster
/// than a pair.
fn key((number, value): (u32, f32)) -> u64 {
    u64::from(!value.to_bits()) << 32 | u64::from(number)
}

fn first(mut keys: Vec<u64>, count: usize) -> Ranking {
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| (key as u32, f32::from_bits(!(key >> 32) as u32))).collect()
}
