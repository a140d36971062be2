//! Reasons, variety, reviews, paths and similar items.

use lmsrec::ModelChoice::{Auto, Markov};
use lmsrec::ReasonCode::{self, *};
use lmsrec::{Entry, Filter, Kind, Learner, Learners, ListKind, Record, Request, Status, Task};
use serde_json::json;

use crate::paths::{START, events, site_of, train};
use crate::site::Site;

fn entries(site: &Site, learner: Learner, request: &Request) -> Vec<Entry> {
    site.engine.recommend(Learners::Described(&[learner]), request).unwrap().lists.remove(0).entries
}

fn named(id: &str) -> Learner<'_> {
    Learner { id: Some(id), ..Learner::default() }
}

fn codes(entries: &[Entry]) -> Vec<(&str, ReasonCode)> {
    entries.iter().map(|entry| (entry.item.id.as_str(), entry.reason.code)).collect()
}

#[test]
fn without_the_item_that_a_reason_names_the_score_falls() {
    let (events, mut outcomes) = (events(), Vec::new());
    let site = site_of(&events);
    train(&site, Task::Course, Auto, json!({}));
    for own in events.chunk_by(|a, b| a.0 == b.0).take(60) {
        let enrolment = |id| Record { course: Some(id), ..Record::new(Kind::Enrolments) };
        let list = |without: &str, top| {
            let history: Vec<_> =
                own.iter().filter(|e| e.1 != without).map(|e| enrolment(&*e.1)).collect();
            let filter = Filter { allow: None, deny: &[without] };
            entries(
                &site,
                Learner { history: Some(&history), filter, ..Learner::default() },
                &Request { top, ..Request::default() },
            )
        };
        let best = list("", 1).remove(0);
        let Some(cause) = &best.reason.item else { continue };
        outcomes.push(
            list(&cause.id, 200)
                .iter()
                .any(|entry| entry.item == best.item && entry.score < best.score),
        );
    }
    let lower = outcomes.iter().filter(|&&lower| lower).count();
    assert!(
        outcomes.len() > 50 && lower * 10 >= outcomes.len() * 8,
        "{lower} of {}",
        outcomes.len()
    );
}

#[test]
fn a_reason_needs_five_other_learners_and_names_the_copy_that_was_taken() {
    let site = Site::new();
    site.import("course,title,series\nold,Algebra 2020,algebra\nnew,Algebra 2021,algebra").unwrap();
    site.import("learner,course\nann,old").unwrap();
    for n in 1..=5 {
        site.import(format!("learner,course\nl{n},new\nl{n},calculus")).unwrap();
        train(&site, Task::Course, Markov, json!({}));
        let reason = entries(&site, named("ann"), &Request::default()).remove(0).reason;
        assert_eq!(
            reason.to_string(),
            if n < 5 { "Available to you" } else { "Often follows Algebra 2020" }
        );
    }
    // Each of the five has only four others.
    let request = Request {
        include_done: true,
        filter: Filter { allow: Some(&["calculus"]), deny: &[] },
        ..Request::default()
    };
    assert_eq!(codes(&entries(&site, named("l1"), &request)), [("calculus", Retake)]);
}

#[test]
fn a_filter_names_one_copy_of_a_series() {
    let site = Site::new();
    site.import("course,series,opens\nspring,s,2020-01-01\nautumn,s,2020-09-01").unwrap();
    let with = |allow, deny| {
        site.list_for("a", &Request { filter: Filter { allow, deny }, ..Request::default() })
    };
    assert_eq!(
        [with(None, &[]), with(Some(&["spring"]), &[]), with(None, &["autumn"])],
        [["autumn"], ["spring"], ["spring"]]
    );
}

#[test]
fn a_newcomer_gets_what_their_group_takes_and_the_start_of_their_own_course() {
    let site = site_of(&events());
    site.import(String::from_iter(
        std::iter::once("learner,group\n".into())
            .chain((0..600).map(|n| format!("l{n},g{}\n", n % 5))),
    ))
    .unwrap();
    site.import("learner,course\nnew,p3").unwrap();
    train(&site, Task::Course, Markov, json!({}));
    for entry in entries(
        &site,
        Learner { group: Some("g2"), ..Learner::default() },
        &Request { top: 5, ..Request::default() },
    ) {
        assert!(entry.item.id.starts_with("i2") && entry.reason.to_string() == "Popular in g2");
    }
    assert_eq!(entries(&site, Learner::default(), &Request::default())[0].reason.code, Trending);
    assert_eq!(
        site.list_for("new", &Request { task: Task::Concept, top: 2, ..Request::default() }),
        ["i3-00", "i3-01"]
    );
}

#[test]
fn the_concepts_of_a_withdrawn_course_are_offered_only_on_request() {
    let site = site_of(&events());
    train(&site, Task::Concept, Markov, json!({}));
    site.import("learner,concept\nann,i2-04\nann,i1-07").unwrap();
    let list = |courses, top| {
        site.list_for("ann", &Request { task: Task::Concept, courses, top, ..Request::default() })
    };
    assert_eq!(list(&[], 1), ["i1-08"]);
    site.import("learner,course,action\nann,p1,withdraw").unwrap();
    assert_eq!([list(&[], 1), list(&["p1"], 1)], [["i2-05"], ["i1-08"]]);
    assert_eq!(list(&[], 100).len(), 79);
}

#[test]
fn variety_spreads_a_list_over_topics() {
    let site = Site::trained();
    let subjects = |variety| {
        let list = site.list_for("l0", &Request { top: 3, variety, ..Request::default() });
        assert_eq!(list[0], "c03");
        std::collections::HashSet::<u8>::from_iter(list.iter().map(|id| id.as_bytes()[1])).len()
    };
    assert!(subjects(0.0) < 3 && subjects(0.8) == 3);
}

#[test]
fn a_review_puts_low_scores_then_needed_then_old_concepts_first() {
    let site = Site::new();
    site.import("concept,course,position\nold,c,1\nweak,c,2\nneeded,c,3\nfresh,c,4\nnext,c,5")
        .unwrap();
    site.import("concept,requires\nnext,needed").unwrap();
    let rows = [
        ("old", -200, 1.0),
        ("weak", -3, 0.1),
        ("needed", -2, 0.9),
        ("fresh", -2, 0.1),
        ("fresh", -1, 1.0),
    ];
    let rows = rows
        .map(|(concept, days, score)| format!("ann,{concept},{},{score}\n", START + days * 86_400));
    site.import(format!("learner,concept,time,score\n{}", rows.concat())).unwrap();
    let request = Request {
        task: Task::Concept,
        kind: ListKind::Review,
        as_of: Some(START * 1000),
        ..Request::default()
    };
    let expected =
        [("weak", LowScore), ("needed", NeededNext), ("old", LongAgo), ("fresh", LongAgo)];
    assert_eq!(codes(&entries(&site, named("ann"), &request)), expected);
    let filter = Filter { allow: Some(&["needed", "old"]), deny: &[] };
    assert_eq!(
        codes(&entries(&site, named("ann"), &Request { filter, ..request })),
        expected[1..3]
    );
}

#[test]
fn a_path_lists_unmet_prerequisites_in_a_workable_order() {
    for task in [Task::Course, Task::Concept] {
        let (site, column): (_, &str) = (Site::new(), task.into());
        // `a` and `goal` are on a cycle.
        site.import(format!(
            "{column},requires\ngoal,b\ngoal,a\na,goal\nb,c\nb,a\nc,a\nc,met\nmet,before"
        ))
        .unwrap();
        site.import(format!("learner,{column}\nann,met")).unwrap();
        let request =
            Request { task, kind: ListKind::Path, target: Some("goal"), ..Request::default() };
        assert_eq!(site.list_for("ann", &request), ["a", "c", "b"]);
        assert_eq!(
            site.list_for(
                "ann",
                &Request { filter: Filter { allow: None, deny: &["c"] }, ..request }
            ),
            ["a", "b"]
        );
        assert_eq!(entries(&site, Learner::default(), &request).len(), 5);
        assert_eq!(entries(&site, named("ann"), &request)[0].reason.to_string(), "Needed for goal");
        for target in [None, Some("nothing")] {
            let error =
                site.engine.recommend(Learners::All, &Request { target, ..request }).unwrap_err();
            assert_eq!(error.status, Status::InvalidArgument);
        }
    }
}

#[test]
fn a_course_that_others_complete_is_a_met_prerequisite_only_once_completed() {
    let site = Site::new();
    site.import("course,requires\nsecond,first").unwrap();
    site.import("learner,course,action\nann,first,enrol\nbob,first,enrol\nbob,first,complete")
        .unwrap();
    let hard = Request { require_prerequisites: true, ..Request::default() };
    assert_eq!(
        [
            site.list("ann", 5).len(),
            site.list_for("ann", &hard).len(),
            site.list_for("bob", &hard).len()
        ],
        [1, 0, 1]
    );
}

#[test]
fn similar_courses_share_a_subject_even_with_a_course_that_is_new() {
    let site = Site::trained();
    site.import("course,teacher\nnew,t5").unwrap();
    for target in ["c52", "new"] {
        let request =
            Request { kind: ListKind::Similar, target: Some(target), top: 4, ..Request::default() };
        let similar = entries(&site, Learner::default(), &request);
        assert!(
            similar.iter().all(|entry| entry.item.id.starts_with("c5") && entry.item.id != target),
            "{similar:?}"
        );
    }
}
