//! Many strings in one allocation, so that a catalogue loads at once.

use serde::{Deserialize, Serialize};

use crate::store::Key;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    pub fn get(&self, number: u32) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.joined[start as usize..self.ends[number as usize] as usize]
    }

    /// The number of one of these texts, which are sorted.
    pub fn find(&self, text: &str) -> Option<u32> {
        let (mut low, mut high) = (0, self.ends.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            match self.get(middle).cmp(text) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<'a> FromIterator<&'a str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a str>>(all: I) -> Self {
        let mut texts = Self::default();
        for text in all {
            texts.joined.push_str(text);
            texts.ends.push(texts.joined.len() as u32);
        }
        texts
    }
}

/// The ids of one kind, sorted, with their keys.
#[derive(Serialize, Deserialize)]
pub(super) struct Ids {
    pub texts: Texts,
    keys: Vec<Key>,
}

impl Ids {
    /// `rows` are in the order of their ids, and may repeat.
    pub fn new<'a>(rows: impl Iterator<Item = (Key, &'a str)>) -> Self {
        let mut rows = Vec::from_iter(rows);
        rows.dedup();
        Self {
            texts: rows.iter().map(|row| row.1).collect(),
            keys: rows.iter().map(|row| row.0).collect(),
        }
    }

    pub fn key(&self, id: &str) -> Option<Key> {
        self.texts.find(id).map(|number| self.keys[number as usize])
    }
}
