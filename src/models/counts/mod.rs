//! The models that are counted and not trained. All are sparse and pruned: none needs memory of
//! items squared.

mod ease;
mod popularity;
mod rates;
mod sums;
mod table;

use std::collections::BTreeMap;

use candle_core::Result;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

pub use popularity::Popularity;
pub use rates::day_row;
pub use sums::{Sums, best};
pub use table::{Cell, Table};

use self::rates::Steps;
use super::{Array, Parts};
use crate::dataset::{StudySoFar, Trails, clock};
use crate::ops::Jagged;

const POPULARITY: &str = "counts.popularity";
const TRENDING: &str = "counts.trending";
const TABLES: [&str; 6] = [
    "counts.next",
    "counts.soon",
    "counts.ease",
    "counts.assigned",
    "counts.groups",
    "counts.days",
];
/// The moments in the window of [`Counts::soon`].
const WINDOW: usize = 10;
/// A smaller group has no row, which would say too much of its members.
const FEWEST_IN_GROUP: usize = 5;

/// What a model file holds of the counts besides their matrices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// See [`clock`].
    pub clock: Option<i64>,
    /// The group of each row of [`Counts::groups`], sorted.
    pub groups: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// In days.
    pub half_life: f32,
    pub window_decay: f32,
    /// `None` leaves EASE out, which takes most of the time.
    pub ease_l2: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { half_life: 30.0, window_decay: 0.8, ease_l2: None }
    }
}

pub struct Counts {
    pub config: Config,
    pub popularity: Array<Popularity>,
    /// Every item, by [`Popularity::trend`].
    pub trending: Array<u32>,
    /// For each item: what is chosen next, and within a window.
    pub next: Table,
    pub soon: Table,
    pub ease: Table,
    /// What is chosen by the learners who were assigned each item, and by those of each group.
    pub assigned: Table,
    pub groups: Table,
    /// What was chosen on each day; see [`day_row`].
    pub days: Table,
}

impl Counts {
    /// `trails` are those of `learners`. Uses the threads of the current rayon pool, if any.
    pub fn fit(
        learners: &[StudySoFar],
        trails: &Trails,
        items: usize,
        settings: Settings,
    ) -> Result<Self> {
        let mut members: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for (learner, group) in (0..).zip(learners).filter_map(|(n, own)| Some((n, own.group?))) {
            members.entry(group).or_default().push(learner);
        }
        members.retain(|_, all| all.len() >= FEWEST_IN_GROUP);
        let groups = members.keys().map(|&group| group.into()).collect();
        let (steps, clock) = (Steps::new(trails, items), clock(learners));
        let assigned: Jagged = trails.all.iter().map(|own| own.assigned.iter().copied()).collect();
        let none = || Ok(Table::new(&[]));
        let popularity = Popularity::of(trails, items, clock, settings.half_life);
        let trending = best((0..).zip(popularity.iter().map(|own| own.trend)), items);
        Ok(Self {
            config: Config { clock, groups },
            popularity: popularity.into_iter().collect(),
            trending: trending.into_iter().map(|entry| entry.0).collect(),
            next: steps.following(1, 1.0)?,
            soon: steps.following(WINDOW, settings.window_decay)?,
            ease: settings.ease_l2.map_or_else(none, |l2| ease::fit(trails, items, l2))?,
            assigned: steps.among(&assigned.transposed(items))?,
            groups: steps.among(&members.into_values().collect())?,
            days: clock.map_or_else(none, |clock| steps.by_day(clock))?,
        })
    }

    pub fn stored(config: &Config, parts: &Parts) -> Result<Self> {
        let [next, soon, ease, assigned, groups, days] =
            TABLES.map(|name| Table::stored(name, parts));
        Ok(Self {
            config: config.clone(),
            popularity: parts.array(POPULARITY)?,
            trending: parts.array(TRENDING)?,
            next: next?,
            soon: soon?,
            ease: ease?,
            assigned: assigned?,
            groups: groups?,
            days: days?,
        })
    }

    pub fn store(&self, parts: &mut Parts) {
        parts.insert(POPULARITY, Dtype::F32, &self.popularity);
        parts.insert(TRENDING, Dtype::U32, &self.trending);
        self.tables().into_iter().zip(TABLES).for_each(|(table, name)| table.store(name, parts));
    }

    fn tables(&self) -> [&Table; 6] {
        [&self.next, &self.soon, &self.ease, &self.assigned, &self.groups, &self.days]
    }

    pub fn items(&self) -> usize {
        self.popularity.len()
    }

    /// Whether every item number in it is one of its items.
    pub fn is_consistent(&self) -> bool {
        self.trending.iter().all(|&item| (item as usize) < self.items())
            && self.tables().iter().all(|table| table.is_consistent(self.items()))
    }

    pub fn of_group(&self, group: &str) -> impl ExactSizeIterator<Item = Cell> {
        let row = self.config.groups.binary_search_by(|other| other.as_str().cmp(group));
        self.groups.row(row.unwrap_or(usize::MAX))
    }
}
