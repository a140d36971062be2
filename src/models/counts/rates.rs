//! Tables of how often learners choose an item: after another one, in a group, on a day.

use candle_core::Result;

use super::Table;
use crate::dataset::{DAY, Step, Trails};
use crate::ops::Jagged;

/// The items that a row keeps.
const KEEP: usize = 64;
/// Added to what a count is divided by, so that a rare row says less.
const DOUBT: f32 = 2.0;
/// The most steps in a window, however many are tied.
const WINDOW_STEPS: usize = 48;
/// The days before the clock that have a row.
const DAYS: i64 = 1500;

/// The row of a time in [`Steps::by_day`]: the days before the clock.
pub fn day_row(time: i64, clock: i64) -> usize {
    (clock.div_euclid(DAY) - time.min(clock).div_euclid(DAY)) as usize
}

/// Every learner's steps, end to end.
pub(super) struct Steps<'a> {
    trails: &'a Trails,
    items: usize,
    /// Each step's learner, and its place in their trail.
    places: Vec<(u32, u32)>,
    of_items: Jagged,
}

impl<'a> Steps<'a> {
    pub fn new(trails: &'a Trails, items: usize) -> Self {
        let places = (0..).zip(&trails.all).flat_map(|(learner, trail)| {
            (0..trail.steps.len() as u32).map(move |place| (learner, place))
        });
        let mut steps =
            Self { trails, items, places: places.collect(), of_items: Jagged::default() };
        steps.of_items = steps.sorted_into(items, |step| Some(step.item));
        steps
    }

    /// The numbers of the steps in each row.
    fn sorted_into(&self, rows: usize, row: impl Fn(&Step) -> Option<u32>) -> Jagged {
        self.trails
            .all
            .iter()
            .flat_map(|trail| &trail.steps)
            .map(row)
            .collect::<Jagged>()
            .transposed(rows)
    }

    /// A step with those that follow it, and its learner with their weight.
    fn from(&self, step: u32) -> (&[Step], u32, f32) {
        let (learner, place) = self.places[step as usize];
        let Trails { all, weights } = self.trails;
        (&all[learner as usize].steps[place as usize..], learner, weights[learner as usize])
    }

    /// For each item, how often each other one is chosen within `window` moments after it. Each
    /// moment counts `decay` times as much as the one before.
    pub fn following(&self, window: usize, decay: f32) -> Result<Table> {
        let weights: Vec<f32> = (0..=window as i32).map(|n| decay.powi((n - 1).max(0))).collect();
        Table::of_rates((self.items, self.items), KEEP, |item, sums| {
            let mut total = DOUBT;
            for (steps, learner, weight) in
                self.of_items.row(item).iter().map(|&step| self.from(step))
            {
                total += if steps.len() > 1 { weight } else { 0.0 };
                for later in steps[1..].iter().take(WINDOW_STEPS) {
                    let distance = (later.moment - steps[0].moment) as usize;
                    let Some(share) = weights.get(distance) else { break };
                    if later.target {
                        sums.add(later.item, weight * share, learner);
                    }
                }
            }
            total
        })
    }

    /// For each day, each item's share of the choices.
    pub fn by_day(&self, clock: i64) -> Result<Table> {
        let row = |step: &Step| {
            let row = day_row(step.time.filter(|_| step.target)?, clock);
            (row < DAYS as usize).then_some(row as u32)
        };
        let days = self.sorted_into(DAYS as usize, row);
        Table::of_rates((days.rows(), self.items), 2 * KEEP, |day, sums| {
            let choices = days.row(day).iter().map(|&step| self.from(step));
            choices.fold(5.0 * DOUBT, |total, (steps, learner, weight)| {
                sums.add(steps[0].item, weight, learner);
                total + weight
            })
        })
    }

    /// For each set of learners, the share of them who chose each item.
    pub fn among(&self, sets: &Jagged) -> Result<Table> {
        Table::of_rates((sets.rows(), self.items), 2 * KEEP, |set, sums| {
            sets.row(set).iter().fold(DOUBT, |total, &learner| {
                let weight = self.trails.weights[learner as usize];
                let steps = self.trails.all[learner as usize].steps.iter();
                steps
                    .filter(|step| step.target)
                    .for_each(|step| sums.add(step.item, weight, learner));
                total + weight
            })
        })
    }
}
