//! Managing models, and what `status` and `stale` say of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lmsrec::ModelAction::{self, *};
use lmsrec::ModelChoice::{Ease, Markov, Popular};
use lmsrec::{
    Engine, EngineOptions, Feedback, Learner, Learners, Request, Stage, StaleOptions, Status, Task,
};
use serde_json::json;

use crate::paths::train;
use crate::site::{Site, quick};

/// The versions afterwards, the active one negative.
fn versions(site: &Site, action: ModelAction) -> Result<Vec<i64>, Status> {
    let models = site.engine.models(&action).map_err(|error| error.status)?;
    Ok(models
        .iter()
        .map(|model| if model.active { -model.version } else { model.version })
        .collect())
}

fn with_three_models() -> Site {
    let site = Site::with_campus();
    [Popular, Markov, Ease]
        .into_iter()
        .for_each(|model| _ = train(&site, Task::Course, model, json!({})));
    site
}

#[test]
fn models_are_activated_rolled_back_and_pruned() {
    let (site, back) = (with_three_models(), || Rollback { task: Task::Course });
    let host = site.other(1);
    let serving =
        || host.recommend(Learners::Listed(&["l0"]), &Request::default()).unwrap().model_version;
    assert_eq!((versions(&site, List {}), serving()), (Ok(vec![1, 2, -3]), Some(3)));
    assert_eq!((versions(&site, back()), serving()), (Ok(vec![1, -2, 3]), Some(2)));
    assert_eq!(versions(&site, back()), Ok(vec![-1, 2, 3]));
    for action in [back(), Activate { version: 9 }, Rollback { task: Task::Concept }] {
        assert_eq!(versions(&site, action), Err(Status::NoModel));
    }
    assert_eq!(versions(&site, Prune { keep: 1 }), Ok(vec![-1, 3]));
    assert_eq!(site.folder.path().join("home/models").read_dir().unwrap().count(), 4);

    let path = site.folder.path().join("home/models/course-3.safetensors");
    let mut damaged = std::fs::read(&path).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    std::fs::write(path, damaged).unwrap();
    assert_eq!(
        (versions(&site, Activate { version: 3 }), serving()),
        (Err(Status::InvalidModel), Some(1))
    );
}

#[test]
fn an_exported_model_serves_another_home_and_a_node_without_one() {
    let (site, other) = (with_three_models(), Site::with_campus());
    let (path, task) = (site.folder.path().join("exported"), Task::Course);
    versions(&site, Export { path: path.clone(), task }).unwrap();
    assert_eq!(versions(&other, Import { path: path.clone() }), Ok(vec![-1]));
    assert_eq!(other.list("l0", 20), site.list("l0", 20));
    assert_eq!(other.engine.status().unwrap().models[0].training.model, Ease);

    let raw = site.folder.path().join("home/models/course-3.safetensors");
    assert_eq!(versions(&other, Import { path: raw.clone() }), Err(Status::InvalidModel));
    let cache = site.folder.path().join("home/cache.sqlite");
    assert_eq!(versions(&site, Export { path: cache, task }), Err(Status::InvalidArgument));
    let open =
        |path| Engine::open(&EngineOptions { model_files: vec![path], ..EngineOptions::default() });
    assert_eq!(open(raw).err().unwrap().status, Status::InvalidModel);
    let node = open(path).unwrap();
    let guest = node.recommend(Learners::Described(&[Learner::default()]), &Request::default());
    assert_eq!(guest.unwrap().lists[0].entries.len(), 10);
    assert!(
        node.recommend(Learners::Listed(&["l0"]), &Request::default())
            .unwrap_err()
            .message
            .contains("needs a history")
    );
    assert!(node.status().unwrap_err().message.contains("`home`"));
}

#[test]
fn no_request_fails_while_models_are_swapped_and_pruned() {
    let (site, done) = (with_three_models(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    let lists =
                        site.other(1).recommend(Learners::Listed(&["l0"]), &Request::default());
                    assert_eq!(lists.unwrap().lists[0].entries.len(), 10);
                }
            });
        }
        for _ in 0..15 {
            train(&site, Task::Course, Markov, json!({}));
            site.engine.models(&Prune { keep: 0 }).unwrap();
        }
        done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn a_saved_catalogue_that_is_stale_or_damaged_is_not_used() {
    let site = with_three_models();
    let fresh =
        || site.other(1).recommend(Learners::Listed(&["l0"]), &Request::default()).unwrap().lists;
    let best = fresh()[0].entries[0].item.id.clone();
    site.import(format!("course,title\n{best},Renamed")).unwrap();
    let renamed = fresh();
    assert_eq!(renamed[0].entries[0].item.title.as_deref(), Some("Renamed"));
    site.file("home/models/course-3.catalogue", "neither this nor that");
    assert_eq!(fresh(), renamed);
}

#[test]
fn a_task_has_one_training_run_at_a_time() {
    let site = Site::with_campus();
    let (other, refused) = (site.other(1), Arc::new(AtomicBool::new(false)));
    let seen = refused.clone();
    site.engine.set_progress(Some(Arc::new(move |progress| {
        if progress.stage == Stage::Reading {
            seen.store(
                other.train(&quick()).unwrap_err().status == Status::Busy,
                Ordering::Relaxed,
            );
        }
        true
    })));
    site.train();
    assert!(refused.load(Ordering::Relaxed) && site.other(1).train(&quick()).is_ok());
}

#[test]
fn training_is_due_without_a_model_after_many_events_or_after_a_week() {
    let site = Site::with_campus();
    let due = || Vec::from_iter(site.engine.status().unwrap().training_due.into_keys());
    assert_eq!(due(), ["course"]);
    train(&site, Task::Course, Markov, json!({}));
    site.import("learner,course\nnew,c00").unwrap();
    assert!(due().is_empty());
    site.query("UPDATE models SET trained_at = trained_at - 8 * 86400000");
    assert_eq!(due(), ["course"]);
    train(&site, Task::Course, Markov, json!({}));
    site.import(format!(
        "learner,course\n{}",
        String::from_iter((0..140).map(|n| format!("new{n},c00\n")))
    ))
    .unwrap();
    assert_eq!(due(), ["course"]);
}

#[test]
fn a_host_can_ask_whose_lists_are_stale() {
    let (site, mut last) = (with_three_models(), StaleOptions::default());
    let mut stale = |change: &dyn Fn()| {
        change();
        let stale = site.engine.stale(&last).unwrap();
        (last.change, last.time) = (Some(stale.change), Some(stale.time - 60_000));
        if stale.all { "all".into() } else { stale.learners.join(" ") }
    };
    assert_eq!(stale(&|| {}), "all");
    assert_eq!(stale(&|| {}), "");
    assert_eq!(stale(&|| _ = site.import("learner,course\nl7,c00\nl1,c20").unwrap()), "l1 l7");
    assert_eq!(
        stale(
            &|| _ = site.import("learner,course,response\nl2,c00,shown\nl3,c00,dismissed").unwrap()
        ),
        "l3"
    );
    assert_eq!(stale(&|| _ = versions(&site, Activate { version: 1 })), "all");
    let just_now = jiff::Timestamp::now().as_millisecond() - 1000;
    assert_eq!(
        stale(&|| _ = site.import(format!("course,closes\nc00,{just_now}")).unwrap()),
        "all"
    );
    // The last answer's time lies before that closing.
    assert_eq!(stale(&|| {}), "all");
}

#[test]
fn feedback_is_counted_for_the_model_that_was_active() {
    let site = Site::with_campus();
    let import = |file: &str| _ = site.import(file).unwrap();
    train(&site, Task::Course, Popular, json!({}));
    import(
        "learner,course,response\na,c00,shown\na,c00,shown\na,c01,shown\nb,c00,shown\nl0,c00,shown\na,c00,opened",
    );
    train(&site, Task::Course, Markov, json!({}));
    import("learner,course,response\nc,c00,shown\nc,c01,shown\nc,c01,dismissed\nb,c00,opened");
    import("learner,course,origin\na,c00,chosen\nb,c00,assigned\nc,c00,chosen");
    import("resource,concept\nvideo,k");
    import("learner,concept,response,time\na,k,shown,5\nb,k,shown,5");
    import("learner,resource,time\na,video,6\nb,video,4");
    let row =
        |task, version, (shown, learners), [open_rate, dismiss_rate, enrol_rate]: [f64; 3]| {
            Feedback { task, version, shown, learners, open_rate, dismiss_rate, enrol_rate }
        };
    let expected = [
        row("course", Some(1), (4, 3), [0.5, 0.0, 0.25]),
        row("course", Some(2), (2, 1), [0.0, 0.5, 0.5]),
        row("concept", None, (2, 2), [0.0, 0.0, 0.5]),
    ];
    assert_eq!(site.engine.status().unwrap().feedback, expected);
}
