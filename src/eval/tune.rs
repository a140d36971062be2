//! A seeded search of `auto`'s main settings, on the items that training holds out anyway.

use std::time::Instant;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::dataset::{Dataset, Task};
use crate::error::{Result, Status};
use crate::metrics::Estimate;
use crate::models::Random;
use crate::train::{Changes, Run, Settings, trial};

const MOST_TRIALS: usize = 1000;
/// Each setting with the values that are tried.
const SPACE: [(&str, &[f64]); 11] = [
    ("learning_rate", &[0.0005, 0.001, 0.002, 0.004, 0.008]),
    ("dropout", &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]),
    ("width", &[32.0, 64.0, 128.0, 192.0]),
    ("l2", &[0.0, 0.01, 0.1, 0.3]),
    ("horizon", &[1.0, 2.0, 4.0, 10.0, 16.0]),
    ("horizon_decay", &[0.3, 0.5, 0.7, 0.85]),
    ("half_life", &[7.0, 30.0, 120.0, 365.0]),
    ("window_decay", &[0.5, 0.8, 0.95]),
    ("ease_l2", &[20.0, 60.0, 200.0, 600.0, 2000.0]),
    ("candidates", &[24.0, 40.0, 64.0]),
    ("reranker_rate", &[0.001, 0.003, 0.01]),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TuneOptions {
    pub task: Task,
    pub seed: u64,
    /// The most trials. The first has the defaults, so 1 goes back to those.
    pub trials: usize,
    /// No trial starts that would probably end after these seconds.
    pub budget: Option<f64>,
}

impl Default for TuneOptions {
    fn default() -> Self {
        Self { task: Task::default(), seed: 0, trials: 20, budget: None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub task: Task,
    /// What later training runs change of the defaults: nothing, unless the best trial beat them
    /// by more than noise.
    pub settings: Changes,
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    pub settings: Changes,
    /// NDCG@10 on the validation learners, and how much higher it is than that of the defaults.
    pub ndcg: Estimate,
    pub gain: Estimate,
    pub seconds: f64,
}

pub(crate) fn tune(data: &Dataset, options: &TuneOptions, run: &Run) -> Result<Tuning> {
    if !(1..=MOST_TRIALS).contains(&options.trials) {
        return Err(
            Status::InvalidArgument.error(format!("`trials` must be from 1 to {MOST_TRIALS}"))
        );
    }
    let (random, defaults) =
        (&mut Random::seed_from_u64(options.seed), json!(Settings::of(data.task)));
    // A trial that was cut short would not show what its settings can do.
    let unhurried = Run { deadline: None, ..run.clone() };
    let (start, mut first, mut trials) = (Instant::now(), None, Vec::<Trial>::new());
    while trials.len() < options.trials {
        let mut settings = Changes::new();
        if let Some(best) = best(&trials) {
            let next_end = Instant::now() + start.elapsed() / trials.len() as u32;
            if run.deadline.is_some_and(|deadline| next_end > deadline) {
                break;
            }
            settings = best.settings.clone();
            while trials.iter().any(|tried| tried.settings == settings) {
                vary(&mut settings, &defaults, random);
            }
        }
        let began = Instant::now();
        let scores = trial(data, &settings, options.seed, &unhurried)?;
        let gain = Estimate::of_gain(&scores, first.get_or_insert_with(|| scores.clone()));
        let seconds = began.elapsed().as_secs_f64();
        trials.push(Trial { settings, ndcg: Estimate::of(scores), gain, seconds });
    }
    let best = best(&trials).filter(|best| best.gain.is_positive());
    Ok(Tuning {
        task: data.task,
        settings: best.map(|best| best.settings.clone()).unwrap_or_default(),
        trials,
    })
}

/// The earliest of equals.
fn best(trials: &[Trial]) -> Option<&Trial> {
    trials.iter().rev().max_by(|a, b| a.ndcg.mean.total_cmp(&b.ndcg.mean))
}

/// Draws about three of the settings anew.
fn vary(settings: &mut Changes, defaults: &Value, random: &mut Random) {
    for (name, values) in SPACE {
        let drawn = values.choose(random).filter(|_| random.random_ratio(3, SPACE.len() as u32));
        let Some(&value) = drawn else { continue };
        if defaults[name].as_f64().is_some_and(|default| default as f32 == value as f32) {
            settings.shift_remove(name);
        } else {
            let whole = defaults[name].is_u64();
            settings.insert(name.into(), if whole { json!(value as u64) } else { json!(value) });
        }
    }
}
