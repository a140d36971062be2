//! A site whose learners follow paths, large enough for every part of `auto`.

use std::fmt::Write;

use lmsrec::models::Random;
use lmsrec::{Findings, ModelChoice, Task, TrainOptions};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::site::{Site, options};

pub const LEARNERS: usize = 600;
pub const START: i64 = 1_700_000_000;

/// Learner n takes 6 to 9 consecutive items `i<path>-<place>` of path n % 5, one a day, and skips a
/// few. Gives each event's learner, item and time.
pub fn events() -> Vec<(String, String, i64)> {
    let (random, mut events) = (&mut Random::seed_from_u64(1), Vec::new());
    for learner in 0..LEARNERS {
        let (mut place, day) = (random.random_range(0..6), random.random_range(0..20));
        for step in 0..random.random_range(6..10) {
            let time = START + (day + step) * 86_400 + learner as i64;
            events.push((format!("l{learner}"), format!("i{}-{place:02}", learner % 5), time));
            place += 1 + usize::from(place < 10 && random.random_bool(0.1));
        }
    }
    events
}

/// The events as enrolments and as activity. Each path is a course of 20 concepts.
pub fn site_of(events: &[(String, String, i64)]) -> Site {
    let (site, mut rows, mut concepts) = (Site::new(), String::new(), String::new());
    for (learner, item, time) in events {
        writeln!(rows, "{learner},{item},{time}").unwrap();
    }
    for (path, place) in (0..100).map(|n| (n / 20, n % 20)) {
        writeln!(concepts, "i{path}-{place:02},p{path},{place}").unwrap();
    }
    site.import(format!("learner,course,time\n{rows}")).unwrap();
    site.import(format!("learner,concept,time\n{rows}")).unwrap();
    site.import(format!("concept,course,position\n{concepts}")).unwrap();
    site
}

/// With small networks.
pub fn small(task: Task, model: ModelChoice, mut settings: Value) -> TrainOptions {
    for (name, value) in [("width", 16), ("max_epochs", 2)] {
        settings.as_object_mut().unwrap().entry(name).or_insert(json!(value));
    }
    options(task, model, settings)
}

pub fn train(site: &Site, task: Task, model: ModelChoice, settings: Value) -> Findings {
    site.engine.train(&small(task, model, settings)).unwrap().training.findings
}
