//! Turning learners' sequences into what one forward pass needs: histories, targets and negatives.

use candle_core::{Device, Result};
use foldhash::HashMap;
use rand::RngExt;

use crate::dataset::Step;
use crate::models::Random;
use crate::models::hhaocr::{Histories, Tables, window};
use crate::ops::Function::Softplus;
use crate::ops::{Indices, Jagged, Mask, Matrix, add, blend, gather, log_sum_exp, map, row_dot};
use crate::train::settings::{Loss, Settings};

/// The steps in which the targets of one are looked for. Some steps only repeat an item.
const LOOKAHEAD: usize = 64;
/// A learner's latest steps are the most like their future. The last one has this much more
/// weight, and each earlier one that share of it.
const LATEST_BONUS: f32 = 3.0;
const LATEST_DECAY: f32 = 0.7;

/// The steps of a sequence after which an item is predicted.
pub(super) fn inputs(sequence: &[Step]) -> &[Step] {
    window(&sequence[..sequence.len().saturating_sub(1)])
}

/// Draws the courses that stand in for the catalogue.
pub(super) struct Sampler {
    /// Each course that somebody took, and its chance of being drawn. A course without enrolments
    /// may simply be new, so it is no negative.
    chances: Vec<(u32, f32)>,
}

impl Sampler {
    /// Favours popular courses, which carry most of the softmax, and draws `size` on average.
    pub fn new(counts: &[u32], size: usize) -> Self {
        let taken = (0..).zip(counts).filter(|(_, count)| **count > 0);
        let mut chances: Vec<(u32, f32)> =
            taken.map(|(item, &count)| (item, (count as f32).powf(0.75))).collect();
        let mut weights: Vec<f64> = chances.iter().map(|chance| chance.1.into()).collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        // Courses whose share would pass 1 are certain, and the others divide what is left.
        let (mut rest, mut scale) = (weights.iter().sum::<f64>(), f64::INFINITY);
        for (certain, weight) in weights.iter().enumerate().take(size) {
            if weight * ((size - certain) as f64) < rest {
                scale = (size - certain) as f64 / rest;
                break;
            }
            rest -= weight;
        }
        for (_, chance) in &mut chances {
            *chance = (*chance * scale as f32).min(1.0);
        }
        Self { chances }
    }

    fn draw(&self, random: &mut Random) -> Vec<(u32, f32)> {
        loop {
            let drawn: Vec<_> =
                self.chances.iter().filter(|c| random.random::<f32>() < c.1).copied().collect();
            if !drawn.is_empty() {
                return drawn;
            }
        }
    }

    /// A uniform course outside `known`, or `None` if a few tries find none.
    fn unseen(&self, known: &[Step], random: &mut Random) -> Option<u32> {
        let draws = (0..16).map(|_| self.chances[random.random_range(0..self.chances.len())].0);
        draws.into_iter().find(|&item| known.iter().all(|step| step.item != item))
    }
}

enum Negatives {
    /// Shared by all steps. Subtracting the log of each one's chance makes their sum an unbiased
    /// estimate of the sum over the catalogue.
    Shared { items: Indices, log_chances: Matrix, skipped: Mask },
    /// One for each target.
    Paired(Indices),
}

pub struct Examples {
    pub histories: Histories,
    /// For each target: the step that predicts it, its course and its weight in the loss.
    steps: Indices,
    targets: Indices,
    pub weights: Matrix,
    negatives: Negatives,
}

impl Examples {
    /// `sequences` come longest first, and each has at least two steps.
    pub(super) fn new(
        sequences: &[&[Step]],
        Settings { loss, horizon, horizon_decay, .. }: &Settings,
        sampler: &Sampler,
        random: &mut Random,
        device: &Device,
    ) -> Result<Self> {
        let windows: Vec<&[Step]> = sequences.iter().map(|sequence| inputs(sequence)).collect();
        let histories = Histories::at_every_step(&windows, device)?;
        // The place in its sequence of the course that follows each row.
        let next = |(step, s): (usize, usize)| (s, sequences[s].len() - windows[s].len() + step);
        let (mut steps, mut targets, mut weights, mut paired) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // For each row, the steps up to its last target.
        let mut ends = Vec::new();
        for (row, (s, next)) in (0..).zip(histories.packed.places().map(next)) {
            let ahead = (next..sequences[s].len()).take(LOOKAHEAD);
            let ahead = ahead.filter(|&place| sequences[s][place].target).take(*horizon);
            let known = &sequences[s][..ahead.clone().last().map_or(next, |last| last + 1)];
            ends.push(known.len());
            let first =
                1.0 + LATEST_BONUS * LATEST_DECAY.powi((sequences[s].len() - 1 - next) as i32);
            let decayed = std::iter::successors(Some(first), |weight| Some(weight * horizon_decay));
            for (target, weight) in ahead.map(|place| &sequences[s][place]).zip(decayed) {
                if *loss == Loss::Bpr {
                    let Some(negative) = sampler.unseen(known, random) else { continue };
                    paired.push(negative);
                }
                steps.push(row);
                targets.push(target.item);
                weights.push(weight);
            }
        }
        let negatives = if *loss == Loss::Bpr {
            Negatives::Paired(Indices::new(paired, device)?)
        } else {
            let drawn = sampler.draw(random);
            let columns: HashMap<u32, u32> = drawn.iter().map(|drawn| drawn.0).zip(0..).collect();
            let among_drawn = |sequence: &&[Step]| -> Vec<(usize, u32)> {
                sequence
                    .iter()
                    .enumerate()
                    .filter_map(|(i, step)| Some((i, *columns.get(&step.item)?)))
                    .collect()
            };
            let met: Vec<_> = sequences.iter().map(among_drawn).collect();
            // Neither what came before nor the targets themselves count against a target.
            let skipped = histories.packed.places().zip(ends).map(|((_, s), end)| {
                met[s].iter().take_while(move |met| met.0 < end).map(|met| met.1)
            });
            Negatives::Shared {
                skipped: Mask::new(skipped.collect::<Jagged>(), device)?,
                log_chances: Matrix::from_vec(
                    drawn.iter().map(|drawn| drawn.1.ln()).collect(),
                    1,
                    device,
                )?,
                items: Indices::new(drawn.iter().map(|drawn| drawn.0).collect(), device)?,
            }
        };
        Ok(Self {
            steps: Indices::new(steps, device)?,
            targets: Indices::new(targets, device)?,
            weights: Matrix::from_vec(weights, 1, device)?,
            histories,
            negatives,
        })
    }

    /// The loss of each target, `-ln σ(its score - the opposing score)`. Against one negative that
    /// is Eq. 16; against the log of the negatives' summed exponentials it is the softmax loss.
    pub fn losses(&self, learners: &Matrix, tables: &Tables) -> Result<Matrix> {
        let Tables { vectors, bias, .. } = tables;
        let predictors = gather(learners, &self.steps)?;
        let scores =
            |items| add(&row_dot(&predictors, &gather(vectors, items)?)?, &gather(bias, items)?);
        let opposing = match &self.negatives {
            Negatives::Paired(items) => scores(items)?,
            Negatives::Shared { items, log_chances, skipped } => {
                let bias = blend(1.0, &gather(bias, items)?, -1.0, log_chances)?;
                gather(
                    &log_sum_exp(learners, &gather(vectors, items)?, &bias, skipped)?,
                    &self.steps,
                )?
            }
        };
        map(&blend(1.0, &opposing, -1.0, &scores(&self.targets)?)?, Softplus)
    }
}
