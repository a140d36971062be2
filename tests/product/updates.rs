//! Bringing a model up to date instead of training anew, and serving a large catalogue.

use lmsrec::{EraseOptions, Filter, ModelChoice, Request, Task, TrainOptions};
use serde_json::json;

use crate::site::{Site, options};

/// Learners who each take six courses of a ring of 200, in order.
fn ring(learners: std::ops::Range<usize>, name: &str, courses: usize) -> String {
    let rows = learners
        .flat_map(|n| (0..6).map(move |step| format!("l{n},{name}{}\n", (n * 7 + step) % courses)));
    format!("learner,course\n{}", String::from_iter(rows))
}

#[test]
fn few_new_events_update_the_model_unless_somebody_is_to_be_forgotten() {
    let site = Site::new();
    site.import(ring(0..9000, "c", 200)).unwrap();
    let settings = json!({"width": 8, "max_epochs": 1, "candidates": 12, "shortlist_above": 100});
    let usual = options(Task::Course, ModelChoice::Auto, settings);
    let train = |options: &TrainOptions| site.engine.train(options).unwrap().training.findings;
    let full = train(&usual);
    assert!(full.update.is_none() && full.sequence.is_some());

    // Courses that are new, and whose ids sort before all others.
    site.import(ring(9000..9200, "a", 20)).unwrap();
    assert_eq!(train(&usual).update.map(|update| (update.from, update.count)), Some((1, 1)));
    let rows = (0..5).map(|n| format!("ann,a{n}\nbob,c{n}\n"));
    site.import(format!("learner,course\n{}", String::from_iter(rows))).unwrap();
    assert_eq!([site.list("ann", 1), site.list("bob", 1)], [["a5"], ["c5"]]);
    // The networks see only a shortlist, and lists still keep their promises.
    assert_eq!(site.list("bob", 10), site.list("bob", 300)[..10]);
    assert_eq!(site.list("bob", 300).len(), 215);
    let far = Request {
        filter: Filter { allow: Some(&["c100", "a7"]), deny: &[] },
        ..Request::default()
    };
    assert_eq!(site.list_for("bob", &far).len(), 2);

    site.engine
        .erase(&EraseOptions { learners: vec!["ann".into()], ..Default::default() })
        .unwrap();
    assert!(train(&usual).update.is_none());
    site.import("learner,course\ncy,c1").unwrap();
    site.import("learner,use\nl7,none").unwrap();
    assert!(train(&usual).update.is_none());
}
