//! What the choices say of each item by itself.

use bytemuck::{Pod, Zeroable};

use crate::dataset::{DAY, Trails};

/// Days after which a choice counts half towards [`Popularity::rising`].
const SHORT_HALF_LIFE: f32 = 4.0;
/// The part of [`Popularity::trend`] that does not decay, and so orders what is long past.
const LASTING: f32 = 0.02;

/// The first five are the item's share of all choices, counted in different ways.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Popularity {
    pub overall: f32,
    /// Decayed on the data's clock, slowly and fast.
    pub trend: f32,
    pub rising: f32,
    /// Among each learner's latest choices, which needs no times.
    pub lately: f32,
    /// Among each learner's first choices in a course, or at all.
    pub first: f32,
    /// The days from its first choice to the clock.
    pub age: f32,
    /// One minus its mean score, drawn towards 0.
    pub difficulty: f32,
    /// How many chose it.
    pub learners: f32,
}

impl Popularity {
    /// `half_life` is in days.
    pub(super) fn of(
        trails: &Trails,
        items: usize,
        clock: Option<i64>,
        half_life: f32,
    ) -> Vec<Self> {
        let (mut all, mut scored) = (vec![Self::default(); items], vec![2.0_f32; items]);
        for (trail, &weight) in trails.all.iter().zip(&trails.weights) {
            let last = trail.steps.last().map_or(0, |step| step.moment);
            for steps in trail.latest_courses() {
                let chosen = steps.iter().filter(|step| step.target);
                for (place, step) in chosen.enumerate() {
                    let own = &mut all[step.item as usize];
                    own.overall += weight;
                    own.learners += weight;
                    own.lately += weight * halved((last - step.moment) as f32);
                    own.first += weight * halved(place as f32);
                    if let Some(score) = step.score {
                        own.difficulty += 1.0 - score;
                        scored[step.item as usize] += 1.0;
                    }
                    let Some((time, clock)) = step.time.zip(clock) else { continue };
                    let days = (clock - time.min(clock)) as f32 / DAY as f32;
                    own.trend += weight * halved(days / half_life);
                    own.rising += weight * halved(days / SHORT_HALF_LIFE);
                    own.age = own.age.max(days);
                }
            }
        }
        let shares: [fn(&mut Self) -> &mut f32; 5] = [
            |p| &mut p.overall,
            |p| &mut p.trend,
            |p| &mut p.rising,
            |p| &mut p.lately,
            |p| &mut p.first,
        ];
        for share in shares {
            let total = all.iter_mut().map(|own| *share(own)).sum::<f32>().max(1e-6);
            all.iter_mut().for_each(|own| *share(own) /= total);
        }
        for (own, scored) in all.iter_mut().zip(scored) {
            own.trend += LASTING * own.overall;
            own.difficulty /= scored;
        }
        all
    }
}

/// Stops short of the subnormal range, which is slow.
fn halved(times: f32) -> f32 {
    (-times.min(60.0)).exp2()
}
