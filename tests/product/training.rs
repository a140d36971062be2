//! Training: its result, its seed, odd data and stopping it.

use std::fmt::Write;
use std::sync::{Arc, mpsc};

use lmsrec::models::ModelFile;
use lmsrec::{Learners, Request, Stage, Status, TrainOptions};
use serde_json::json;

use crate::site::{Site, campus, quick, quick_with};

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads() {
    let site = Site::with_campus();
    // Long histories, so that batches are cut into shards.
    let long = (0..600 * 30).fold("learner,course\n".to_string(), |mut text, n: u64| {
        writeln!(text, "long{},x{}", n / 30, n * n / 7 % 1009).unwrap();
        text
    });
    site.import(long).unwrap();
    let options = quick_with(json!({"max_epochs": 1, "negatives": 100}));
    let file = |threads, seed| {
        let model = site.other(threads).train(&TrainOptions { seed, ..options.clone() }).unwrap();
        std::fs::read(model.path).unwrap()
    };
    let first = file(1, 7);
    assert!(first == file(2, 7) && first == file(5, 7));
    assert!(first != file(2, 8));
}

#[test]
fn training_moves_every_stored_matrix() {
    let site = Site::with_campus();
    let matrices = |learning_rate| {
        let options = quick_with(json!({"learning_rate": learning_rate, "l2": 0, "max_epochs": 1}));
        let file = ModelFile::read(site.engine.train(&options).unwrap().path.as_ref()).unwrap();
        file.parts.matrices().unwrap().into_iter().collect::<std::collections::BTreeMap<_, _>>()
    };
    let (start, trained) = (matrices(0.0), matrices(0.01));
    assert_eq!(start.len(), 16);
    for (name, matrix) in start.iter().filter(|(name, _)| *name != "pool.degrees") {
        let pairs = matrix.to_vec().unwrap().into_iter().zip(trained[name].to_vec().unwrap());
        let moved = pairs.filter(|(before, after)| (before - after).abs() > 1e-6).count();
        assert!(
            moved * 10 > matrix.rows() * matrix.columns() * 9,
            "{name}: {moved} elements moved"
        );
    }
}

#[test]
fn hypergraphs_place_courses_that_nobody_has_taken() {
    for links in ["course,teacher\n", "course,topic\n"] {
        let site = Site::new();
        let [(_, enrolments), (_, teachers), _] = campus();
        site.import(enrolments).unwrap();
        let new: Vec<String> = (0..8).map(|subject| format!("new{subject},t{subject}\n")).collect();
        site.import(teachers.replace("course,teacher\n", links) + &new.concat()).unwrap();
        let right = |hypergraphs| {
            site.engine.train(&quick_with(json!({"hypergraphs": hypergraphs}))).unwrap();
            let best_new = |learner| {
                site.list(&format!("l{learner}"), 60).into_iter().find(|id| id.starts_with("new"))
            };
            (0..80)
                .filter(|learner| best_new(*learner) == Some(format!("new{}", learner % 8)))
                .count()
        };
        let (with_graphs, without) = (right(true), right(false));
        assert!(with_graphs >= 76 && without <= 10, "{links}: {with_graphs} and {without} of 80");
    }
}

#[test]
fn tiny_and_odd_sites_give_finite_scores() {
    let alone: Vec<String> = (0..10).map(|n| format!("l{n},own{n}\n")).collect();
    let crawler: Vec<String> = (0..3000).map(|n| format!("crawler,c{n}\n")).collect();
    for rows in [
        "a,x\na,y\nb,x\n".to_string(),
        alone.concat() + "b,own1\nb,own2",
        crawler.concat() + "b,c1",
    ] {
        let site = Site::new();
        site.import(format!("learner,course\n{rows}")).unwrap();
        assert!(site.train().training.findings.notes[0].contains("too few learners"));
        let lists = site
            .engine
            .recommend(Learners::Listed(&["b", "unknown"]), &Request::default())
            .unwrap()
            .lists;
        assert!(lists.iter().all(
            |list| !list.entries.is_empty() && list.entries.iter().all(|e| e.score.is_finite())
        ));
    }
}

#[test]
fn a_site_with_nothing_to_predict_says_so() {
    let site = Site::new();
    for file in ["course\nx", "learner,course\na,x\nb,y"] {
        site.import(file).unwrap();
        assert_eq!(site.engine.train(&quick()).unwrap_err().status, Status::NotEnoughData);
    }
}

#[test]
fn assigned_enrolments_are_no_target_unless_there_are_no_others() {
    let timetable: Vec<String> = (0..400).map(|n| format!("l{n},induction,assigned\n")).collect();
    let site = Site::with_campus();
    site.import(format!(
        "learner,course,origin\n{}new,c03,\nnew,c04,\nnew,c05,",
        timetable.concat()
    ))
    .unwrap();
    assert!(site.train().training.findings.notes.is_empty());
    assert!(!site.list("new", 10).contains(&"induction".into()));

    let site = Site::new();
    site.import("learner,course,origin\na,x,assigned\na,y,assigned").unwrap();
    assert!(site.train().training.findings.notes[0].contains("assigned"));
}

#[test]
fn early_stopping_ends_a_run() {
    let site = Site::with_campus();
    let run = site
        .engine
        .train(&quick_with(json!({"max_epochs": 100})))
        .unwrap()
        .training
        .findings
        .sequence
        .unwrap();
    assert!(run.epochs < 20 && run.validation_ndcg[run.best_epoch as usize - 1] > 0.9, "{run:?}");
}

#[test]
fn cancelling_or_closing_from_another_thread_keeps_the_old_model() {
    let site = Site::trained();
    for stop in [lmsrec::Engine::cancel, lmsrec::Engine::close] {
        let (started, training) = mpsc::channel();
        site.engine.set_progress(Some(Arc::new(move |progress| {
            if progress.stage == Stage::Training {
                let _ = started.send(());
                // Slows the run, so that the other thread acts long before its end.
                std::thread::sleep(std::time::Duration::from_millis(500));
            }
            true
        })));
        std::thread::scope(|scope| {
            let run = scope.spawn(|| site.engine.train(&quick()));
            training.recv().unwrap();
            stop(&site.engine);
            assert_eq!(run.join().unwrap().unwrap_err().status, Status::Cancelled);
        });
    }
    assert_eq!(site.engine.status().unwrap_err().message, "the engine is closed");
    assert_eq!(site.other(1).status().unwrap().models[0].version, 1);
    assert_eq!(site.folder.path().join("home/models").read_dir().unwrap().count(), 2);
}
