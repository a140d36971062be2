//! One model file gives the same lists on every device, whichever device trained it.

use std::path::Path;

use lmsrec::ModelChoice::{Auto, Hhaocr, Ttrkrec};
use lmsrec::models::Random;
use lmsrec::{
    Batch, DeviceChoice, DeviceKind, Engine, EngineOptions, Kind, Learners, Record, Request, Task,
    TrainOptions,
};
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::formula::devices;

fn open(home: &Path, device: DeviceChoice) -> Engine {
    Engine::open(&EngineOptions { home: home.into(), device, ..EngineOptions::default() }).unwrap()
}

#[test]
fn every_device_learns_a_chain_and_serves_every_model_alike() {
    const COURSES: usize = 60;
    let home = tempfile::tempdir().unwrap();
    let names: Vec<String> = (0..600).map(|n| format!("{n:03}")).collect();
    let random = &mut Random::seed_from_u64(1);
    // Each learner takes a run of consecutive courses.
    let (mut records, mut next_courses) = (Vec::new(), Vec::new());
    for learner in &names {
        let (first, count) = (random.random_range(0..COURSES), random.random_range(3..11));
        let course = |step: usize| names[(first + step) % COURSES].as_str();
        let enrolment = Record { learner: Some(learner), ..Record::new(Kind::Enrolments) };
        records.extend((0..count).map(|step| Record { course: Some(course(step)), ..enrolment }));
        next_courses.push(course(count));
    }
    for (n, course) in names[..COURSES].iter().enumerate() {
        records.push(Record {
            course: Some(course),
            teacher: Some(&names[n / 3]),
            ..Record::new(Kind::Teachers)
        });
        records.push(Record {
            course: Some(course),
            topic: Some(&names[n % 7]),
            ..Record::new(Kind::Topics)
        });
    }
    // The same runs, as activity on concepts.
    let activity = records.iter().filter(|record| record.kind == Kind::Enrolments);
    let activity = activity.map(|&run| Record {
        kind: Kind::Activity,
        concept: run.course,
        course: None,
        ..run
    });
    records.extend(activity.collect::<Vec<_>>());
    open(home.path(), DeviceChoice::Cpu).record(Batch { records: &records, cursor: None }).unwrap();

    let choices = [(DeviceChoice::Cpu, DeviceKind::Cpu), (DeviceChoice::Cuda, DeviceKind::Cuda)];
    let choices = &choices[..devices().len()];
    let runs = [
        (Task::Course, Hhaocr, json!({"loss": "softmax", "max_epochs": 8, "negatives": 32})),
        (Task::Course, Hhaocr, json!({"loss": "bpr", "max_epochs": 8})),
        (Task::Concept, Ttrkrec, json!({"loss": "softmax", "max_epochs": 12, "candidates": 12})),
        (Task::Concept, Ttrkrec, json!({"loss": "bce", "max_epochs": 12, "candidates": 12})),
        (Task::Course, Auto, json!({"max_epochs": 4})),
        (Task::Concept, Auto, json!({"max_epochs": 4})),
    ];
    for (&(trainer, kind), (task, model, settings)) in
        choices.iter().flat_map(|choice| runs.clone().map(|run| (choice, run)))
    {
        let settings = serde_json::from_value(settings).unwrap();
        let options = TrainOptions { task, model, settings, ..TrainOptions::default() };
        assert_eq!(open(home.path(), trainer).train(&options).unwrap().training.device, kind);
        let lists_on = |(device, kind)| {
            let request = Request { task, ..Request::default() };
            let made = open(home.path(), device).recommend(Learners::All, &request).unwrap();
            assert_eq!(made.device, kind);
            made.lists
        };
        let reference = lists_on(choices[0]);
        let right = reference
            .iter()
            .zip(&next_courses)
            .filter(|(list, next)| list.entries[0].item.id == **next)
            .count();
        assert!(right > 480, "{options:?} on {kind}: the next item leads {right} of 600 lists");
        for &choice in choices {
            let shared = |(a, b): (&lmsrec::List, &lmsrec::List)| {
                a.entries.iter().filter(|a| b.entries.iter().any(|b| a.item == b.item)).count()
            };
            let same: usize = lists_on(choice).iter().zip(&reference).map(shared).sum();
            assert!(same >= 5994, "{same} of 6000 items agree");
        }
    }
}
