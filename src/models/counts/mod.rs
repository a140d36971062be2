//! The models that are counted and not trained. All are sparse and pruned: none needs memory of
//! items squared.

mod ease;
mod popularity;
mod rates;
mod table;

use std::collections::BTreeMap;

use candle_core::{Device, Result};
use serde::{Deserialize, Serialize};

pub use popularity::Popularity;
pub use rates::day_row;
pub use table::{Sums, Table, best};

use self::rates::Steps;
use super::ensemble::Source;
use super::{Named, Weights};
use crate::dataset::{StudySoFar, Trails, clock};
use crate::ops::{Jagged, Matrix};

const POPULARITY: &str = "counts.popularity";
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
    pub ease_l2: f32,
}

/// The table of a source that is left out is empty.
pub struct Counts {
    pub config: Config,
    pub popularity: Vec<Popularity>,
    /// Every item, by [`Popularity::trend`].
    pub trending: Vec<(u32, f32)>,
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
        sources: &[Source],
        settings: Settings,
    ) -> Result<Self> {
        let mut members: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        for (learner, group) in (0..).zip(learners).filter_map(|(n, own)| Some((n, own.group?))) {
            members.entry(group).or_default().push(learner);
        }
        members.retain(|_, all| all.len() >= FEWEST_IN_GROUP && sources.contains(&Source::Group));
        let groups = members.keys().map(|&group| group.into()).collect();
        let (steps, clock) = (Steps::new(trails, items), clock(learners));
        let assigned = || {
            let assigned = trails.all.iter().map(|trail| trail.assigned.iter().copied());
            steps.among(&assigned.collect::<Jagged>().transposed(items))
        };
        let of = |source, fit: &dyn Fn() -> Result<Table>| {
            if sources.contains(&source) { fit() } else { Ok(Table::default()) }
        };
        let tables = [
            of(Source::Markov, &|| steps.following(1, 1.0))?,
            of(Source::Markov, &|| steps.following(WINDOW, settings.window_decay))?,
            of(Source::Ease, &|| ease::fit(trails, items, settings.ease_l2))?,
            of(Source::Group, &assigned)?,
            steps.among(&members.into_values().collect())?,
            of(Source::Time, &|| {
                clock.map_or_else(|| Ok(Table::default()), |now| steps.by_day(now))
            })?,
        ];
        let popularity = Popularity::of(trails, items, clock, settings.half_life);
        Ok(Self::new(Config { clock, groups }, popularity, tables))
    }

    fn new(config: Config, popularity: Vec<Popularity>, tables: [Table; 6]) -> Self {
        let trending = best((0..).zip(popularity.iter().map(|own| own.trend)), usize::MAX);
        let [next, soon, ease, assigned, groups, days] = tables;
        Self { config, popularity, trending, next, soon, ease, assigned, groups, days }
    }

    pub fn stored(config: &Config, items: usize, matrices: &Named) -> Result<Self> {
        let mut weights = Weights::stored(matrices, &Device::Cpu);
        let popularity = weights.filled(POPULARITY, (items, Popularity::COLUMNS), 0.0)?.to_vec()?;
        let mut tables: [Table; 6] = Default::default();
        for (table, name) in tables.iter_mut().zip(TABLES) {
            *table = Table::stored(name, items, matrices)?;
        }
        Ok(Self::new(config.clone(), bytemuck::cast_slice(&popularity).into(), tables))
    }

    pub fn to_named(&self) -> Result<Named> {
        let Self { popularity, next, soon, ease, assigned, groups, days, .. } = self;
        let popularity = bytemuck::cast_slice(popularity).into();
        let popularity = Matrix::from_vec(popularity, Popularity::COLUMNS, &Device::Cpu)?;
        let mut named = vec![(POPULARITY.into(), popularity)];
        for (table, name) in [next, soon, ease, assigned, groups, days].into_iter().zip(TABLES) {
            named.extend(table.to_named(name)?);
        }
        Ok(named)
    }

    pub fn of_group(&self, group: &str) -> &[(u32, f32)] {
        let row = self.config.groups.binary_search_by(|other| other.as_str().cmp(group));
        row.map_or(&[], |row| self.groups.row(row))
    }
}
