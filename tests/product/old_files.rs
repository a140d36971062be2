//! What earlier versions stored must open whole, and give the lists that it gave then.
//!
//! Each folder of `fixtures` holds a cache, an exported model of each kind, a backup, and the lists.
//! `LMSREC_NEW_FIXTURE=NAME` writes one for this version. A folder that has been released never changes.

use std::path::Path;

use lmsrec::{
    BackupOptions, Engine, EngineOptions, EraseOptions, Learners, ModelAction, ModelChoice,
    Request, Task,
};
use serde_json::{Value, json};

use crate::site::{Site, options};

const KINDS: [(Task, ModelChoice); 8] = [
    (Task::Course, ModelChoice::Popular),
    (Task::Course, ModelChoice::Markov),
    (Task::Course, ModelChoice::Ease),
    (Task::Course, ModelChoice::Hhaocr),
    (Task::Course, ModelChoice::Auto),
    (Task::Concept, ModelChoice::Syllabus),
    (Task::Concept, ModelChoice::Ttrkrec),
    (Task::Concept, ModelChoice::Auto),
];

fn name((task, model): (Task, ModelChoice)) -> String {
    format!("{}-{model}.model", <&str>::from(task))
}

/// Items and reasons, which do not depend on the CPU as the last digits of scores do.
fn lists(engine: &Engine, task: Task) -> Value {
    let request = Request { task, top: 3, ..Request::default() };
    let lists =
        engine.recommend(Learners::Listed(&["l0", "l1", "l2", "new"]), &request).unwrap().lists;
    let entries = lists.iter().flat_map(|list| &list.entries);
    entries.map(|entry| format!("{}: {}", entry.item.id, entry.reason)).collect()
}

fn fill(site: &Site, learners: std::ops::Range<usize>) {
    let mut files =
        [String::from("learner,course,time\n"), "learner,concept,course,seconds,score\n".into()];
    for (n, step) in learners.flat_map(|n| (0..3 + n % 5).map(move |step| (n, step))) {
        let item = (n * 5 + step + usize::from((n + step) % 4 == 0 && step > 1) * 7) % 24;
        files[0] += &format!("l{n},c{item},{}\n", 1_700_000_000 + n * 1000 + step * 400_000);
        files[1] += &format!("l{n},k{item},c{},{},0.{}\n", item / 12, 10 + n % 90, n % 10);
    }
    files.iter().for_each(|file| _ = site.import(file).unwrap());
    let rows = |row: fn(usize) -> String| String::from_iter((0..24).map(row));
    site.import(
        "concept,course,position\n".to_string() + &rows(|n| format!("k{n},c{},{n}\n", n / 12)),
    )
    .unwrap();
    site.import("course,teacher\n".to_string() + &rows(|n| format!("c{n},t{}\n", n / 4))).unwrap();
}

fn write_fixture(folder: &Path) {
    let (large, small, mut expected) = (Site::new(), Site::new(), json!({}));
    std::fs::create_dir(folder).unwrap();
    fill(&large, 0..1200);
    fill(&small, 0..6);
    small
        .engine
        .erase(&EraseOptions { learners: vec!["l5".into()], ..Default::default() })
        .unwrap();
    for kind @ (task, model) in KINDS {
        let findings = large
            .engine
            .train(&options(task, model, json!({"width": 8, "max_epochs": 8})))
            .unwrap()
            .training
            .findings;
        assert_eq!(findings.serves, model);
        let path = folder.join(name(kind));
        large.engine.models(&ModelAction::Export { path: path.clone(), task }).unwrap();
        small.engine.models(&ModelAction::Import { path }).unwrap();
        expected[name(kind)] = lists(&small.engine, task);
    }
    expected["counts"] = json!(small.engine.status().unwrap().counts);
    small.engine.models(&ModelAction::Prune { keep: 0 }).unwrap();
    small.engine.backup(&BackupOptions { path: folder.join("backup") }).unwrap();
    let small = small.closed();
    std::fs::create_dir_all(folder.join("home/models")).unwrap();
    for path in small
        .files()
        .iter()
        .filter(|path| path.extension().is_some_and(|end| end == "sqlite" || end == "safetensors"))
    {
        std::fs::copy(path, folder.join(path.strip_prefix(small.folder.path()).unwrap())).unwrap();
    }
    std::fs::write(folder.join("expected.json"), format!("{expected:#}\n")).unwrap();
}

#[test]
fn every_fixture_opens_and_gives_its_lists() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/product/fixtures");
    if let Ok(name) = std::env::var("LMSREC_NEW_FIXTURE") {
        write_fixture(&fixtures.join(name));
    }
    let folders: Vec<_> = fixtures.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let expected: Value =
            std::fs::read_to_string(folder.join("expected.json")).unwrap().parse().unwrap();
        let restored = Site::new();
        let copy = restored.folder.path().join("copy");
        crate::site::output_of(
            std::process::Command::new("cp").arg("-r").arg(folder.join("home")).arg(&copy),
        );
        restored.engine.restore(&BackupOptions { path: folder.join("backup") }).unwrap();
        let opened =
            Engine::open(&EngineOptions { home: copy, ..EngineOptions::default() }).unwrap();
        for engine in [&opened, &restored.engine] {
            assert_eq!(json!(engine.status().unwrap().counts), expected["counts"]);
            for task in [Task::Course, Task::Concept] {
                assert_eq!(lists(engine, task), expected[name((task, ModelChoice::Auto))]);
            }
        }
        // Events keep their identities, and erasures their marks.
        fill(&restored, 0..6);
        assert_eq!(json!(restored.engine.status().unwrap().counts), expected["counts"]);
        for kind in KINDS {
            opened.models(&ModelAction::Import { path: folder.join(name(kind)) }).unwrap();
            assert_eq!(lists(&opened, kind.0), expected[name(kind)], "{kind:?}");
        }
    }
}
