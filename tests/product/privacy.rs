//! Exporting and erasing learners, and backups that respect that.

use std::sync::Arc;

use lmsrec::{
    BackupOptions, EraseOptions, Erased, ExportOptions, Kind, ModelAction, Record, Status, Usage,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::site::{Site, output_of};

const SECRET: &str = "a-long-and-unique-id-9c41e07b";

fn erase(site: &Site, options: Value) -> Erased {
    site.engine.erase(&serde_json::from_value::<EraseOptions>(options).unwrap()).unwrap()
}

fn export(site: &Site, learner: &str) -> Value {
    site.engine.export_learner(&ExportOptions { learner: learner.into() }).unwrap()
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn enrolment<'a>(learner: &'a str, course: &'a str, time: Option<i64>) -> Record<'a> {
    Record { learner: Some(learner), course: Some(course), time, ..Record::new(Kind::Enrolments) }
}

fn files_of(learner: &str) -> [String; 6] {
    [
        format!(
            "learner,course,time,id\n{learner},c00,1700000000,{learner}-1\n{learner},c01,,\n{learner},c02,2099-01-01,"
        ),
        format!("learner,concept,seconds,outcome,time\n{learner},k,1.5,failed,1700000001"),
        format!("learner,course,score\n{learner},c00,0.5"),
        format!("learner,course,response\n{learner},c03,dismissed"),
        format!("learner,group\n{learner},law"),
        format!("course,teacher\nc00,{learner}\nc00,t0"),
    ]
}

fn with_secret() -> Site {
    let site = Site::with_campus();
    files_of(SECRET).iter().for_each(|file| _ = site.import(file).unwrap());
    site
}

#[test]
fn an_export_has_everything_in_the_words_of_the_record_format() {
    let site = with_secret();
    let enrolled = |course| json!({"course": course, "action": "enrol", "origin": "chosen"});
    let mut enrolments = ["c01", "c00", "c02"].map(enrolled);
    (enrolments[1]["id"], enrolments[1]["time"]) =
        (json!(format!("{SECRET}-1")), json!(1_700_000_000_000_i64));
    enrolments[2]["time"] = json!(4_070_908_800_000_i64);
    let expected = json!({
        "learner": SECRET, "known": true, "group": "law", "use": "normal", "enrolments": enrolments,
        "activity": [{"time": 1_700_000_001_000_i64, "concept": "k", "outcome": "failed", "seconds": 1.5}],
        "assessments": [{"course": "c00", "score": 0.5}],
        "feedback": [{"course": "c03", "response": "dismissed"}],
    });
    assert_eq!(export(&site, SECRET), expected);
    let printed = output_of(&mut site.command(&format!("export --learner {SECRET}")));
    assert_eq!(printed.parse::<Value>().unwrap(), expected);
    assert_eq!(export(&site, "nobody")["known"], false);
}

#[test]
fn an_erasure_leaves_no_byte_and_nothing_brings_it_back() {
    let site = with_secret();
    // Pages split around the learner's rows, and so leave copies of them.
    for n in 0..40 {
        let rows = (0..50).map(|m| format!("a-long-and-{n}-{m},c00,a-long-and-{m}-{n}\n"));
        site.import(format!("learner,course,id\n{}", String::from_iter(rows))).unwrap();
    }
    let (log, path) = (Arc::new(Mutex::new(String::new())), site.folder.path().join("saved"));
    let lines = log.clone();
    site.engine.set_log(Some(Arc::new(move |_, line| *lines.lock() += line)));
    site.train();
    site.engine.backup(&BackupOptions { path: path.clone() }).unwrap();
    let reader = site.other(1);
    reader.status().unwrap();
    assert!(site.holds(SECRET));

    let erased = erase(&site, json!({"learners": [SECRET, "l0", "nobody"], "teachers": [SECRET]}));
    assert_eq!(erased, Erased { learners: 2, teachers: 1, events: 6 + 3, untimed_kept: 0 });
    assert!(!site.holds(SECRET));
    assert!(reader.status().unwrap().training_due["course"].contains("erased"));

    for file in files_of(SECRET) {
        let summary = site.import(file).unwrap();
        assert!(summary.written.events == 0 && summary.written.erased > 0, "{summary:?}");
    }
    let backfill =
        [enrolment(SECRET, "c05", Some(1_600_000_000_000)), enrolment(SECRET, "c01", None)];
    assert_eq!(site.record(&backfill).unwrap().erased, 2);
    assert!(!site.holds(SECRET));
    assert_eq!(site.engine.restore(&BackupOptions { path }).unwrap().erased, Some(erased));
    assert!(
        !site.holds(SECRET) && site.engine.status().unwrap().training_due.contains_key("course")
    );

    // The models that have seen them go with the next training.
    site.train();
    assert_eq!(site.engine.models(&ModelAction::List {}).unwrap().len(), 1);
    assert_eq!(
        site.files()
            .iter()
            .filter(|path| path.extension().is_some_and(|end| end == "safetensors"))
            .count(),
        1
    );
    assert!(!site.engine.status().unwrap().training_due.contains_key("course"));
    let log = log.lock();
    assert!(log.contains("erased 9 events") && !log.contains(SECRET), "{log}");
}

#[test]
fn a_learner_can_come_back_and_is_still_opted_out() {
    let site = Site::with_campus();
    site.import("learner,use\nl1,none").unwrap();
    erase(&site, json!({"learners": ["l0", "l1", "l2"]}));
    site.record(&[Record {
        learner: Some("l2"),
        usage: Some(Usage::ServeOnly),
        ..Record::new(Kind::Learners)
    }])
    .unwrap();
    assert_eq!(export(&site, "l2")["known"], false);
    let later = ["l0", "l1", "l2"].map(|learner| enrolment(learner, "c70", Some(now() + 1000)));
    assert_eq!(
        site.record(&[&later[..], &[enrolment("l0", "c71", None)]].concat()).unwrap().events,
        4
    );
    assert_eq!(
        ["l0", "l1", "l2"].map(|learner| export(&site, learner)["use"].clone()),
        ["normal", "none", "serve-only"]
    );
}

#[test]
fn an_erasure_can_be_limited_to_a_course_or_a_time() {
    let site = Site::new();
    site.import("concept,course\nk,a\nm,b").unwrap();
    site.import("resource,concept\nr,k").unwrap();
    let file = "learner,concept,resource,course,time\nann,k,,,10\nann,,r,,20\nann,m,,a,30\nann,m,,,40\nann,m,,,\nbob,k,,,50\nbob,m,,,60\ncy,m,,,35";
    site.import(file).unwrap();
    let left = || site.query("SELECT time / 1000 FROM activity ORDER BY 1");
    assert_eq!(erase(&site, json!({"learners": ["ann"], "course": "a"})).events, 3);
    assert_eq!(left(), ["-", "35", "40", "50", "60"]);
    assert_eq!(
        erase(&site, json!({"everyone": true, "before": 40_000})),
        Erased { learners: 1, teachers: 0, events: 1, untimed_kept: 1 }
    );
    assert_eq!(erase(&site, json!({"everyone": true, "course": "a"})).events, 1);
    assert_eq!(site.import(file).unwrap().written.erased, 5);
    assert_eq!(left(), ["-", "40", "60"]);
    for vague in [
        json!({}),
        json!({"learners": [], "course": "b"}),
        json!({"learners": [], "before": 50_000}),
        json!({"everyone": true}),
    ] {
        let error = site.engine.erase(&serde_json::from_value(vague).unwrap()).unwrap_err();
        assert_eq!(error.status, Status::InvalidArgument);
    }
    output_of(&mut site.command("erase --before 1970-01-01T00:00:50Z"));
    assert_eq!(left(), ["-", "60"]);
}

#[test]
fn a_retention_period_is_kept_at_once_and_at_each_training() {
    let site = Site::with_campus();
    let aged = |learner, days: i64| enrolment(learner, "c00", Some(now() - days * 86_400_000));
    site.record(&[aged(SECRET, 40), aged("recent", 20)]).unwrap();
    assert_eq!(erase(&site, json!({"retention_days": 30})).learners, 1);
    assert_eq!(site.record(&[aged(SECRET, 31)]).unwrap().erased, 1);
    assert!(!site.holds(SECRET) && site.holds("recent"));
    // As if 20 days had passed.
    site.query("UPDATE enrolments SET time = time - 20 * 86400000");
    site.train();
    assert!(!site.holds("recent"));
    let status = site.engine.status().unwrap();
    assert_eq!(
        (status.retention_days, status.counts.enrolments, status.training_due.len()),
        (Some(30), 1200, 0)
    );
}

#[test]
fn a_backup_is_of_one_moment_and_a_restore_reaches_open_engines() {
    let (site, new) = (Site::trained(), Site::new());
    let (backup, list) =
        (BackupOptions { path: site.folder.path().join("saved") }, site.list("l0", 10));
    let rows = (0..90_000).map(|n| format!("big,k,{n}{}\n", "0".repeat(80)));
    site.import(format!("learner,concept,id\n{}", String::from_iter(rows))).unwrap();
    let other = site.other(1);
    site.engine.set_progress(Some(Arc::new(move |_| {
        other
            .record(lmsrec::Batch { records: &[enrolment("l0", "c03", None)], cursor: None })
            .is_ok()
    })));
    let summary = site.engine.backup(&backup).unwrap();
    site.engine.set_progress(None);
    assert_eq!((summary.counts.enrolments, summary.models), (1200, 1));
    assert_ne!(site.list("l0", 10), list);

    let change = site.engine.status().unwrap().change;
    output_of(&mut site.command("train --model popular"));
    output_of(&mut site.command("restore saved"));
    assert_eq!(site.list("l0", 10), list);
    assert!(
        site.engine
            .stale(&lmsrec::StaleOptions { change: Some(change), ..Default::default() })
            .unwrap()
            .all
    );
    assert_eq!(new.engine.restore(&backup).unwrap().counts, summary.counts);
    assert_eq!(new.list("l0", 10), list);

    let bytes = std::fs::read(&backup.path).unwrap();
    for path in [
        site.file("cut", &bytes[..bytes.len() / 2]),
        site.file("text", "hello"),
        site.home().join("cache.sqlite"),
    ] {
        let error = new.engine.restore(&BackupOptions { path: path.clone() }).unwrap_err();
        assert!(error.message.contains(path.to_str().unwrap()), "{error}");
    }
    assert_eq!(new.list("l0", 10), list);
}
