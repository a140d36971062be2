//! What is stored: corrections, replacement, atomic batches and the change counter.

use std::fmt::Write;
use std::sync::Arc;

use lmsrec::{Batch, Cursor, ImportOptions, Kind, Record, Stage, Status};

use crate::site::Site;

fn enrolment<'a>(learner: &'a str, course: &'a str) -> Record<'a> {
    Record { learner: Some(learner), course: Some(course), ..Record::new(Kind::Enrolments) }
}

fn grade(id: &str, score: f64) -> Record<'_> {
    Record {
        kind: Kind::Assessments,
        id: Some(id),
        score: Some(score),
        ..enrolment("ann", "maths")
    }
}

fn retraction(kind: Kind, id: &str) -> Record<'_> {
    Record { retract: true, id: Some(id), ..Record::new(kind) }
}

/// More rows than one of an import's transactions takes.
fn many_enrolments(count: usize) -> String {
    (0..count).fold("learner,course,id\n".into(), |mut text, n| {
        writeln!(text, "l{},c{},e{n}", n / 5, n % 100).unwrap();
        text
    })
}

#[test]
fn every_column_of_every_kind_is_stored() {
    let site = Site::new();
    for (file, table, columns, expected) in [
        (
            "learner,course,action,origin,time,id\na,c,withdraw,assigned,1700000000,e",
            "enrolments",
            "action, origin, time, id",
            "4 2 1700000000000 e",
        ),
        (
            "learner,resource,course,outcome,seconds,pauses,seeks,score,teacher_seconds\na,r,c,failed,1.5,2,3,0.25,4",
            "activity",
            "concept, resource, course, outcome, seconds, pauses, seeks, score, teacher_seconds",
            "- 1 1 3 1.5 2 3 0.25 4",
        ),
        (
            "learner,course,score,level\na,c,0,high",
            "assessments",
            "course, score, level, time",
            "1 0 3 -",
        ),
        ("learner,concept,response\na,k,opened", "feedback", "course, concept, response", "- 1 2"),
        (
            "course,title,series,status,opens,closes\nc,T,s,retired,1,2",
            "courses",
            "*",
            "1 T s 2 1000 2000",
        ),
        ("concept,title,course,position,series,status\nk,T,c,7,s,", "concepts", "*", "1 1 T 7 s 1"),
        ("course,teacher\nc,t", "teachers", "*", "1 1"),
        ("course,topic\nc,t", "topics", "*", "1 1"),
        ("resource,concept\nr,k2", "resources", "*", "1 2"),
        ("concept,requires\nk,k3", "concept_prerequisites", "*", "1 3"),
        ("course,requires\nc,c2", "course_prerequisites", "*", "1 2"),
        ("learner,group,use\na,law,serve-only", "learners", "*", "1 law 2"),
    ] {
        site.import(file).unwrap();
        assert_eq!(site.query(&format!("SELECT {columns} FROM {table}")), [expected], "{table}");
    }
    assert_eq!(site.query("PRAGMA journal_mode"), ["wal"]);
}

#[test]
fn the_identity_of_an_event_is_part_of_the_format() {
    let site = Site::new();
    site.import("learner,course,time\nann,maths,5\nann,maths,5").unwrap();
    assert_eq!(
        site.query("SELECT identity FROM enrolments ORDER BY arrival"),
        ["-2869966603298511446", "-1119441325469734590"]
    );
}

#[test]
fn an_event_is_its_content_and_its_count() {
    let site = Site::new();
    let twice = "learner,concept\nann,k\nann,k\n";
    let first = site.import(twice).unwrap().written;
    assert_eq!((first.events, first.change), (2, 1));
    let again = site.import("concept,learner,outcome\nk,ann,viewed\nk,ann,\n").unwrap().written;
    assert_eq!((again.events, again.duplicates, again.change), (0, 2, 1));
    let thrice = site.import(format!("{twice}ann,k")).unwrap().written;
    assert_eq!((thrice.events, thrice.change), (1, 2));
}

#[test]
fn an_id_replaces_and_retracts_within_its_kind() {
    let site = Site::new();
    site.record(&[
        grade("1", 0.2),
        grade("2", 0.3),
        Record { id: Some("1"), ..enrolment("ann", "maths") },
    ])
    .unwrap();
    let regraded = site.record(&[grade("1", 0.8), grade("1", 0.9)]).unwrap();
    assert_eq!(
        site.query("SELECT id, score FROM assessments ORDER BY arrival"),
        ["1 0.9", "2 0.3"]
    );
    assert_eq!(site.record(&[grade("1", 0.9)]).unwrap().change, regraded.change);

    site.import("id,learner,course,score\n1,bob,maths,0.5").unwrap();
    assert_eq!(
        site.query("SELECT learner, score FROM assessments ORDER BY arrival"),
        ["2 0.5", "1 0.3"]
    );
    assert_eq!(site.query("SELECT id, change FROM learner_ids"), ["ann 3", "bob 3"]);

    let retracted = site
        .record(&[retraction(Kind::Assessments, "1"), retraction(Kind::Assessments, "9")])
        .unwrap();
    assert_eq!(retracted.retracted, 1);
    let counts = site.engine.status().unwrap().counts;
    assert_eq!((counts.assessments, counts.enrolments), (1, 1));
    assert_eq!(site.query("SELECT id, change FROM learner_ids"), ["ann 3", "bob 4"]);
}

#[test]
fn a_catalogue_import_replaces_the_rows_of_the_owners_that_it_names() {
    let site = Site::new();
    let teachers = "SELECT c.id, t.id FROM teachers, course_ids c ON c.key = course, teacher_ids t ON t.key = teacher ORDER BY 1, 2";
    let file = "course,teacher\na,x\nb,x\nc,x\na,y\na,x\n";
    assert_eq!([1, 2].map(|_| site.import(file).unwrap().written.change), [1, 1]);
    assert_eq!(site.query(teachers), ["a x", "a y", "b x", "c x"]);
    site.import("course,teacher\na,z\nb,\n").unwrap();
    assert_eq!(site.query(teachers), ["a z", "c x"]);

    site.import("concept,course,position\nk,a,1\nk,b,2").unwrap();
    site.import("concept,course,position\nk,c,5").unwrap();
    assert_eq!(site.query("SELECT course, position FROM concepts"), ["3 5"]);
}

#[test]
fn a_batch_and_its_cursor_are_stored_together_or_not_at_all() {
    let site = Site::new();
    let cursor = |value| Some(Cursor { name: "log", value });
    site.engine
        .record(Batch { records: &[enrolment("ann", "maths")], cursor: cursor("1") })
        .unwrap();
    let records = &[enrolment("bob", "art"), grade("1", 1.5)];
    let error = site.engine.record(Batch { records, cursor: cursor("2") }).unwrap_err();
    assert_eq!(
        (error.status, &*error.message),
        (
            Status::InvalidRecord,
            "record 1: column `score`: 1.5 is not between 0 and 1; a percentage needs its sign, %"
        )
    );
    let status = site.engine.status().unwrap();
    assert_eq!((status.counts.learners, status.change, &*status.cursors["log"]), (1, 1, "1"));
}

#[test]
fn a_late_bad_row_leaves_the_cache_as_it_was() {
    let site = Site::new();
    site.import("learner,course,id\nann,maths,e7").unwrap();
    let tables = ["enrolments", "learner_ids", "course_ids", "teachers", "teacher_ids"];
    let everything = || tables.map(|table| site.query(&format!("SELECT * FROM {table}")));
    let before = everything();
    site.file("in/a.csv", "course,teacher\nmaths,x");
    site.file("in/b.csv", many_enrolments(45_000) + "bob,,e\n");
    let error = site
        .engine
        .import(&ImportOptions { paths: vec![site.folder.path().join("in")], ..Default::default() })
        .unwrap_err();
    assert!(error.message.ends_with("b.csv, line 45002: column `course`: is empty"), "{error}");
    assert_eq!(everything(), before);
    assert_eq!(site.engine.status().unwrap().change, 1);
}

#[test]
fn others_write_during_an_import_and_see_none_of_it() {
    for succeeds in [true, false] {
        let site = Site::new();
        site.import("learner,course,id\nann,maths,e7\nann,art,e8").unwrap();
        let other = site.other(1);
        site.engine.set_progress(Some(Arc::new(move |progress| {
            assert_eq!(progress.stage, Stage::Importing);
            // The same as a pending row, and a correction of another.
            let records = &[
                Record { id: Some("e0"), ..enrolment("l0", "c0") },
                Record { id: Some("e8"), ..enrolment("ann", "law") },
            ];
            other.record(Batch { records, cursor: None }).unwrap();
            let counts = other.status().unwrap().counts;
            assert_eq!((counts.enrolments, counts.learners, counts.courses), (3, 2, 4));
            succeeds
        })));
        let result = site.import(many_enrolments(25_000));
        assert_eq!(
            result.err().map(|error| error.status),
            (!succeeds).then_some(Status::Cancelled)
        );
        let owners = site.query(
            "SELECT e.id, l.id, c.id FROM enrolments e, learner_ids l ON l.key = learner, course_ids c ON c.key = course
             WHERE e.id IN ('e0', 'e7', 'e8') ORDER BY 1",
        );
        assert_eq!(
            owners,
            ["e0 l0 c0", if succeeds { "e7 l1 c7" } else { "e7 ann maths" }, "e8 ann law"]
        );
        assert_eq!(
            site.engine.status().unwrap().counts.enrolments,
            if succeeds { 25_000 } else { 3 }
        );
    }
}

#[test]
fn a_killed_import_is_invisible_and_then_removed() {
    let site = Site::new();
    site.import("learner,course,id\nann,maths,e7").unwrap();
    site.file("many.csv", many_enrolments(9000));
    let import = || site.command("import many.csv");
    // It is killed ever later, until a first part has been written.
    for at in (1..).step_by(20) {
        assert!(!site.with_fault(import(), "kill", at).output().unwrap().status.success());
        if site.query("SELECT count(*) > 1 FROM enrolments") == ["1"] {
            break;
        }
    }
    let counts = site.engine.status().unwrap().counts;
    assert_eq!((counts.enrolments, counts.learners), (1, 1));
    site.import("learner,course\nbob,art").unwrap();
    assert_eq!(site.query("SELECT id, dies FROM enrolments"), ["e7 -", "- -"]);
}

#[test]
fn engines_that_create_a_home_at_once_lose_nothing() {
    let home = tempfile::tempdir().unwrap();
    let options = lmsrec::EngineOptions { home: home.path().into(), ..Default::default() };
    std::thread::scope(|scope| {
        for learner in ["a", "b", "c", "d", "e", "f"] {
            let options = &options;
            scope.spawn(move || {
                let engine = lmsrec::Engine::open(options).unwrap();
                for course in 0..10 {
                    let course = course.to_string();
                    engine
                        .record(Batch { records: &[enrolment(learner, &course)], cursor: None })
                        .unwrap();
                }
            });
        }
    });
    let status = lmsrec::Engine::open(&options).unwrap().status().unwrap();
    assert_eq!((status.counts.enrolments, status.change), (60, 60));
}
