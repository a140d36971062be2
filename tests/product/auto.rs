//! `auto`, the count models and the gate.

use std::fmt::Write;

use lmsrec::ModelChoice::{self, Auto, Ease, Hhaocr, Markov, Popular, Syllabus, Ttrkrec};
use lmsrec::Task::{Concept, Course};
use lmsrec::models::Random;
use lmsrec::{Learners, Request, Status, Task, TrainOptions};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::json;

use crate::paths::{LEARNERS, START, events, site_of, small, train};
use crate::site::Site;

fn list(site: &Site, task: Task, learner: &str, top: usize, courses: &[&str]) -> Vec<String> {
    site.list_for(learner, &Request { task, top, courses, ..Request::default() })
}

/// Gives a learner these items in both tasks, after all that is there.
fn take(site: &Site, learner: &str, items: &[&str]) {
    let rows =
        (0..).zip(items).map(|(n, item)| format!("{learner},{item},{}\n", START + 9_000_000 + n));
    let rows: String = rows.collect();
    for column in ["course", "concept"] {
        site.import(format!("learner,{column},time\n{rows}")).unwrap();
    }
}

#[test]
fn every_run_scores_its_model_and_the_baselines() {
    let site = site_of(&events());
    for (task, model) in [Course, Concept].into_iter().flat_map(|task| {
        [Auto, Hhaocr, Ttrkrec, Popular, Syllabus, Markov, Ease].map(|model| (task, model))
    }) {
        let findings = train(&site, task, model, json!({}));
        let scored: Vec<_> = findings.validation.scores.iter().map(|score| score.model).collect();
        assert!(scored[0] == model && ModelChoice::BASELINES.iter().all(|b| scored.contains(b)));
    }
}

#[test]
fn auto_uses_every_part_and_follows_a_new_learner() {
    let site = site_of(&events());
    for (task, learner) in [(Course, "a"), (Concept, "b")] {
        let findings = train(&site, task, Auto, json!({}));
        assert!(findings.sequence.is_some() && findings.reranker.is_some(), "{findings:?}");
        take(&site, learner, &["i3-04", "i3-05", "i3-06"]);
        assert_eq!(list(&site, task, learner, 2, &[]), ["i3-07", "i3-08"]);
    }
}

#[test]
fn count_models_do_what_their_names_say() {
    let site = site_of(&events());
    take(&site, "new", &["i2-08", "i2-09"]);
    let lists = [Markov, Syllabus, Ease].map(|model| {
        train(&site, Concept, model, json!({}));
        list(&site, Concept, "new", 2, &[])
    });
    assert_eq!(lists[..2], [["i2-10", "i2-11"], ["i2-10", "i2-11"]]);
    assert!(lists[2].iter().all(|item| item.starts_with("i2-")));

    site.import("course,requires\nadvanced,i2-09").unwrap();
    train(&site, Course, Syllabus, json!({}));
    assert_eq!(list(&site, Course, "new", 1, &[]), ["advanced"]);
}

#[test]
fn popularity_decays_on_the_datas_clock_and_ignores_outliers() {
    let site = Site::new();
    let mut rows = "learner,course,time,origin\nl0,typo,2099-01-01,\n".to_string();
    for n in 0..300 {
        writeln!(rows, "l{n},classic,2001-01-01,\nl{n},timetabled,2003-01-01,assigned").unwrap();
        writeln!(
            rows,
            "l{n},{},2003-01-01,",
            if n < 30 { "new".into() } else { format!("own{n}") }
        )
        .unwrap();
    }
    for (crawler, course) in (0..5).flat_map(|crawler| (0..2000).map(move |n| (crawler, n))) {
        writeln!(rows, "crawler{crawler},other{course},2003-01-01,").unwrap();
    }
    site.import(rows).unwrap();
    train(&site, Course, Popular, json!({}));
    let best = site.list("nobody", 200);
    assert_eq!(best[..2], ["new", "classic"]);
    assert!(!best.iter().any(|course| course.starts_with("other") || course == "timetabled"));
    train(&site, Course, Popular, json!({"half_life": 100_000}));
    assert_eq!(site.list("nobody", 2), ["classic", "new"]);
}

#[test]
fn a_request_for_a_course_reads_the_sequence_in_that_course() {
    let site = site_of(&events());
    train(&site, Concept, Auto, json!({}));
    take(&site, "new", &["i1-03", "i4-07", "i1-04", "i1-04", "i4-08", "i0-02", "i4-09", "i0-03"]);
    for (course, next) in [("p1", "i1-05"), ("p4", "i4-10"), ("p0", "i0-04")] {
        assert_eq!(list(&site, Concept, "new", 1, &[course]), [next]);
    }
}

#[test]
fn a_group_and_a_timetable_tell_what_a_newcomer_will_choose() {
    for header in ["learner,group", "learner,course,origin"] {
        let (site, mut rows) = (site_of(&events()), format!("{header}\n"));
        let origin = if header.ends_with("origin") { ",assigned" } else { "" };
        for (learner, n) in (0..LEARNERS)
            .map(|n| (format!("l{n}"), n))
            .chain((0..5).map(|n| (format!("new{n}"), n)))
        {
            writeln!(rows, "{learner},programme{}{origin}", n % 5).unwrap();
        }
        site.import(rows).unwrap();
        train(&site, Course, Auto, json!({}));
        for n in 0..5 {
            let best = site.list(&format!("new{n}"), 3);
            assert!(
                best.iter().all(|course| course.starts_with(&format!("i{n}-"))),
                "{header}: {best:?}"
            );
        }
    }
}

#[test]
fn with_items_shuffled_across_learners_nothing_beats_popularity() {
    let mut events = events();
    let mut items: Vec<String> = events.iter().map(|event| event.1.clone()).collect();
    items.shuffle(&mut Random::seed_from_u64(2));
    events.iter_mut().zip(items).for_each(|(event, item)| event.1 = item);
    let site = site_of(&events);
    // A case that is limited to a course is easier for every model alike.
    for task in [Course, Concept] {
        let scores = train(&site, task, Auto, json!({"max_epochs": 6})).validation.scores;
        let popular = scores.iter().find(|score| score.model == Popular).unwrap();
        assert!(popular.lead.mean > -popular.lead.margin.unwrap(), "{scores:?}");
    }
}

#[test]
fn the_gate_serves_a_baseline_that_does_better_and_says_so() {
    let site = site_of(&events());
    // The re-ranker keeps its random start.
    let findings = train(&site, Concept, Auto, json!({"reranker_rate": 0}));
    assert!(
        [Markov, Syllabus].contains(&findings.serves) && findings.notes[0].contains("serves alone")
    );
    let stored = &site.other(1).status().unwrap().models[0].training.findings;
    assert_eq!(stored.validation.scores[0].ndcg, findings.validation.scores[0].ndcg);
    take(&site, "new", &["i2-08", "i2-09"]);
    assert_eq!(list(&site, Concept, "new", 1, &[]), ["i2-10"]);
    assert_eq!(train(&site, Concept, Popular, json!({})).serves, Popular);
}

#[test]
fn the_active_model_is_scored_only_on_events_that_it_has_not_seen() {
    let (early, late): (Vec<_>, Vec<_>) =
        events().into_iter().partition(|e| e.2 < START + 12 * 86_400);
    let site = site_of(&early);
    train(&site, Course, Markov, json!({}));
    assert!(train(&site, Course, Markov, json!({})).validation.active.is_none());
    let rows: String =
        late.iter().map(|(learner, item, time)| format!("{learner},{item},{time}\n")).collect();
    // A new course moves the numbers of all the others.
    site.import(format!("learner,course,time\nl0,a-first,{START}\n{rows}")).unwrap();
    let validation = train(&site, Course, Popular, json!({})).validation;
    let active = validation.active.unwrap();
    assert!(
        active.version == 2 && active.ndcg.mean > 0.7 && active.lead.is_positive(),
        "{active:?}"
    );
}

#[test]
fn a_class_of_twenty_is_served_by_the_counts() {
    let class: Vec<_> =
        events().into_iter().filter(|e| e.0[1..].parse::<usize>().unwrap() < 20).collect();
    let site = site_of(&class);
    let findings = site.engine.train(&TrainOptions { task: Concept, ..TrainOptions::default() });
    let findings = findings.unwrap().training.findings;
    assert!(findings.sequence.is_none() && findings.reranker.is_none());
    take(&site, "new", &["i2-05", "i2-06"]);
    assert_eq!(list(&site, Concept, "new", 1, &[]), ["i2-07"]);
}

#[test]
fn a_spent_budget_leaves_the_networks_out_and_still_gives_a_model() {
    let site = site_of(&events());
    let within = |budget| {
        site.engine.train(&TrainOptions { budget: Some(budget), ..small(Course, Auto, json!({})) })
    };
    let findings = within(1e-6).unwrap().training.findings;
    assert!(findings.sequence.is_none() && findings.reranker.is_none(), "{findings:?}");
    assert!(
        findings.notes[0].contains("too little time") && site.list("l0", 1)[0].starts_with("i0-")
    );
    for budget in [0.0, -1.0, f64::NAN, 1e300] {
        assert_eq!(within(budget).unwrap_err().status, Status::InvalidArgument);
    }
}

#[test]
fn one_seed_gives_one_file_without_learners_on_any_number_of_threads() {
    let site = site_of(&events());
    let file = |threads| {
        let model = site.other(threads).train(&small(Concept, Auto, json!({}))).unwrap();
        std::fs::read(model.path).unwrap()
    };
    let first = file(1);
    assert!(first == file(3) && !String::from_utf8_lossy(&first).contains("l599"));
}

#[test]
fn tiny_and_odd_sites_give_finite_scores() {
    let alone: String = (0..10).map(|n| format!("l{n},own{n},1\n")).collect();
    let tied: String = (0..4000).map(|n| format!("l{},k{},5\n", n % 2, n / 2)).collect();
    for rows in ["a,x,\n".to_string(), alone, tied + "b,k1,\nb,k2,"] {
        let site = Site::new();
        for (task, column) in [(Course, "course"), (Concept, "concept")] {
            site.import(format!("learner,{column},time\n{rows}")).unwrap();
            for model in [Auto, Ttrkrec, Popular, Syllabus, Markov, Ease] {
                train(&site, task, model, json!({}));
                let request = Request { task, ..Request::default() };
                for list in
                    site.engine.recommend(Learners::Listed(&["b", "?"]), &request).unwrap().lists
                {
                    assert!(
                        !list.entries.is_empty()
                            && list.entries.iter().all(|e| e.score.is_finite())
                    );
                }
            }
        }
    }
}
