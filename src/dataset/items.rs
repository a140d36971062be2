//! The one place where the host's ids meet a model's item numbers.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::ops::Jagged;
use crate::store::{ItemRow, Key, Sitting};

/// What one item of a model stands for: a course or concept, or all those of a series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemName {
    pub ids: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    /// For a concept that the catalogue puts in no course, the courses that its activity names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub courses: Vec<String>,
    /// Whether anybody has completed it. If not, meeting it is enough.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub completable: bool,
}

impl ItemName {
    pub fn of(rows: &[ItemRow]) -> Vec<Self> {
        let mut items: Vec<Self> = Vec::new();
        let mut of_series = HashMap::default();
        for rows in rows.chunk_by(|a, b| a.key == b.key) {
            let (ItemRow { id, series, .. }, next) = (&rows[0], items.len());
            let item =
                series.as_ref().map_or(next, |series| *of_series.entry(series).or_insert(next));
            if item == next {
                items.push(Self { series: series.clone(), ..Self::default() });
            }
            items[item].ids.push(id.clone());
        }
        items
    }
}

/// The item of each course, or of each concept, that a model knows by its series or by its id.
#[derive(Serialize, Deserialize)]
pub struct ItemNumbers {
    /// Both by key.
    items: Vec<Option<u32>>,
    of_resources: Jagged,
}

impl ItemNumbers {
    /// `resources` are those of [`Snapshot::resources`](crate::store::Snapshot::resources).
    pub fn new(items: &[ItemName], rows: &[ItemRow], resources: &[(Key, String, Key)]) -> Self {
        let (mut of_id, mut of_series) = (HashMap::default(), HashMap::default());
        for (number, item) in (0..).zip(items) {
            of_id.extend(item.ids.iter().map(|id| (id, number)));
            of_series.extend(item.series.as_ref().map(|series| (series, number)));
        }
        // A series declared since training takes the item of its first known member.
        for row in rows {
            if let (Some(series), Some(&number)) = (&row.series, of_id.get(&row.id)) {
                of_series.entry(series).or_insert(number);
            }
        }
        let item = |row: &ItemRow| match &row.series {
            Some(series) => of_series.get(series).copied(),
            None => of_id.get(&row.id).copied(),
        };
        let mut items = vec![None; rows.iter().map(|row| row.key.index() + 1).max().unwrap_or(0)];
        rows.iter().for_each(|row| items[row.key.index()] = item(row));
        let mut numbers = Self { items, of_resources: Jagged::default() };
        let mut taught =
            vec![Vec::new(); resources.iter().map(|row| row.0.index() + 1).max().unwrap_or(0)];
        for rows in resources.chunk_by(|a, b| a.0 == b.0) {
            taught[rows[0].0.index()] = numbers.distinct(rows.iter().map(|row| row.2));
        }
        numbers.of_resources = taught.into_iter().collect();
        numbers
    }

    pub fn get(&self, key: Key) -> Option<u32> {
        *self.items.get(key.index())?
    }

    /// The items of these keys, each once, in order.
    pub fn distinct(&self, keys: impl IntoIterator<Item = Key>) -> Vec<u32> {
        let mut items: Vec<u32> = keys.into_iter().filter_map(|key| self.get(key)).collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    /// The concepts that a sitting counts for.
    pub fn taught_in(&self, sitting: &Sitting) -> impl Iterator<Item = u32> {
        let known = sitting.resource.map(Key::index).filter(|&row| row < self.of_resources.rows());
        let taught = known.map(|row| self.of_resources.row(row));
        sitting
            .concept
            .and_then(|concept| self.get(concept))
            .into_iter()
            .chain(taught.into_iter().flatten().copied())
    }
}
