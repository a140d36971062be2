//! Concept lists: what they hold, what reaches them, and training them.

use std::fmt::Write;

use lmsrec::{Learners, ModelChoice, ModelInfo, Request, Status, Task, TrainOptions};
use serde_json::{Value, json};

use crate::site::{Site, output_of, quick_with};

fn request<'a>(top: usize, courses: &'a [&'a str]) -> Request<'a> {
    Request { task: Task::Concept, top, courses, ..Request::default() }
}

fn options(mut settings: Value) -> TrainOptions {
    settings["iterations"] = json!(10);
    TrainOptions { task: Task::Concept, model: ModelChoice::Ttrkrec, ..quick_with(settings) }
}

fn train(site: &Site, settings: Value) -> ModelInfo {
    site.engine.train(&options(settings)).unwrap()
}

/// Courses a and b have the concepts a0..a9 and b0..b9, each taught by a video. Each learner
/// follows one of them for a while.
fn school() -> Site {
    let site = Site::new();
    let mut files =
        ["learner,resource\n", "concept,course,position\n", "resource,concept\n"].map(String::from);
    for learner in 0..200 {
        for place in 0..2 + learner / 2 % 9 {
            writeln!(files[0], "l{learner},video-{}{place}", ["a", "b"][learner % 2]).unwrap();
        }
    }
    for (course, place) in (0..20).map(|n| (["a", "b"][n / 10], n % 10)) {
        writeln!(files[1], "{course}{place},{course},{place}").unwrap();
        writeln!(files[2], "video-{course}{place},{course}{place}").unwrap();
    }
    for file in files {
        site.import(file).unwrap();
    }
    train(&site, json!({"candidates": 8, "max_epochs": 10}));
    site
}

#[test]
fn a_list_follows_new_activity_and_leaves_out_what_is_done_or_dismissed() {
    let site = school();
    assert_eq!(site.list_for("new", &request(1, &["b"])), ["b0"]);
    site.import("learner,resource\nnew,video-a0\nnew,video-a1\nnew,video-a2").unwrap();
    assert_eq!(site.list_for("new", &request(1, &[])), ["a3"]);
    site.import("learner,concept,response\nnew,a3,dismissed").unwrap();
    let list = site.list_for("new", &request(100, &[]));
    assert_eq!(list.len(), 16);
    assert!(list[0].starts_with('a') && list.iter().all(|concept| concept.as_str() > "a3"));
}

#[test]
fn a_request_for_courses_follows_the_current_catalogue() {
    let site = school();
    let within = |courses| site.list_for("l0", &request(100, courses));
    assert_eq!(
        [within(&["a"]).len(), within(&["b"]).len(), within(&["a", "b"]).len()],
        [8, 10, 18]
    );
    site.import("concept,course,status\na5,b,\na6,a,retired\na7,a,\na7,c,").unwrap();
    assert!(within(&["b"]).contains(&"a5".into()) && within(&["a"]).len() == 6);
    site.import("course,closes\nb,2020-01-01").unwrap();
    assert_eq!([within(&["b"]), within(&["c"])], [vec![], vec!["a7"]]);
    let error = site.engine.recommend(Learners::All, &request(1, &["x"])).unwrap_err();
    assert_eq!(
        (error.status, &*error.message),
        (Status::InvalidArgument, "there is no course `x`")
    );
}

#[test]
fn an_item_carries_the_learners_own_course_and_its_resources() {
    let site = school();
    site.import("concept,title,course\na2,Loops,a\na2,,z").unwrap();
    site.import("resource,concept\nquiz,a2\nquiz,a3").unwrap();
    site.import("learner,course\nl0,a").unwrap();
    let best = |more: &str| {
        let arguments =
            format!("recommend --task concept --learner l0 --top 1 --format json{more}");
        output_of(&mut site.command(&arguments)).parse::<Value>().unwrap()["lists"][0]["items"][0]
            .take()
    };
    let (own, asked) = (best(""), best(" --course z"));
    assert_eq!(
        [&own["item"], &own["course"], &asked["course"], &asked["title"]],
        ["a2", "a", "z", "Loops"]
    );
    assert_eq!(own["resources"], json!(["quiz", "video-a2"]));
}

#[test]
fn activity_alone_gives_concepts_their_courses() {
    let site = Site::new();
    site.import("learner,concept,course\na,k1,maths\na,k2,maths\nb,k1,maths\nb,k3,art").unwrap();
    train(&site, json!({}));
    assert_eq!(site.list_for("b", &request(10, &["maths"])), ["k2"]);
}

#[test]
fn viewing_finishes_only_a_concept_that_nobody_completes() {
    let site = Site::new();
    site.import(
        "learner,concept,outcome\na,quiz,completed\na,page,\nb,quiz,viewed\nb,page,\nc,quiz,failed",
    )
    .unwrap();
    train(&site, json!({}));
    let lists = ["a", "b", "c"].map(|learner| site.list_for(learner, &request(10, &[])).len());
    assert_eq!(lists, [0, 1, 2]);
}

/// Everyone studies the same four concepts, and then one of three paths that only a signal tells
/// apart. Gives how many of 30 new learners are shown their own path first.
fn paths_found(by_level: bool, signals: Value) -> usize {
    let site = Site::new();
    let (mut activity, mut assessments) =
        ("learner,concept,score\n".to_string(), "learner,course,score\n".to_string());
    for learner in 0..330 {
        let (path, ability) = (learner % 3, [0.2, 0.5, 0.9][learner % 3]);
        let later = (0..if learner < 300 { 4 } else { 0 }).map(|step| format!("path{path}-{step}"));
        for concept in (0..4).map(|step| format!("start{step}")).chain(later) {
            writeln!(activity, "l{learner},{concept},{}", if by_level { 1.0 } else { ability })
                .unwrap();
        }
        writeln!(assessments, "l{learner},c,{}", if by_level { ability } else { 1.0 }).unwrap();
    }
    site.import(activity).unwrap();
    site.import(assessments).unwrap();
    train(&site, json!({"signals": signals}));
    (300..330)
        .filter(|l| {
            site.list_for(&format!("l{l}"), &request(1, &[]))[0]
                .starts_with(&format!("path{}", l % 3))
        })
        .count()
}

#[test]
fn scores_and_levels_reach_the_lists() {
    for by_level in [false, true] {
        let (five_modes, two_modes) = (
            paths_found(by_level, json!(["level", "score", "system"])),
            paths_found(by_level, json!([])),
        );
        assert_eq!((five_modes, two_modes), (30, 10), "by level: {by_level}");
    }
}

#[test]
fn each_task_has_its_own_model_and_both_ablations_serve() {
    let site = school();
    assert_eq!(
        site.engine.recommend(Learners::All, &Request::default()).unwrap().model_version,
        None
    );
    site.import("learner,course\nl0,a\nl0,b").unwrap();
    site.train();
    for settings in
        [json!({"rerank": false}), json!({"order": false}), json!({"signals": ["time", "teacher"]})]
    {
        assert!(train(&site, settings).training.findings.notes[0].contains("modes were dropped"));
        assert!(site.list_for("l0", &request(1, &[]))[0].starts_with('a'));
    }
    assert_eq!((site.engine.status().unwrap().models.len(), site.list("l1", 5).len()), (2, 2));
}

#[test]
fn tiny_and_odd_sites_give_finite_scores_or_a_clear_error() {
    let alone: Vec<String> = (0..40).map(|n| format!("l{n},own{n},1\n")).collect();
    let crawler: Vec<String> = (0..6000).map(|n| format!("crawler,k{},{n}\n", n % 3000)).collect();
    for rows in ["a,x,\n".to_string(), alone.concat(), crawler.concat() + "b,k1,1"] {
        let site = Site::new();
        site.import(format!("learner,concept,time\n{rows}")).unwrap();
        train(&site, json!({}));
        let lists = site
            .engine
            .recommend(Learners::Listed(&["b", "unknown"]), &request(10, &[]))
            .unwrap()
            .lists;
        assert!(lists.iter().all(
            |list| !list.entries.is_empty() && list.entries.iter().all(|e| e.score.is_finite())
        ));
    }
    let site = Site::new();
    for file in ["learner,course\na,x", "concept\nk", "learner,resource\na,video"] {
        site.import(file).unwrap();
        assert_eq!(
            site.engine.train(&options(json!({}))).unwrap_err().status,
            Status::NotEnoughData
        );
    }
}
