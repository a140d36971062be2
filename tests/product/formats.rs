//! Moodle's logs, xAPI and Caliper.

use lmsrec::{ExportOptions, Format};
use serde_json::{Value, json};

use crate::site::Site;

/// Each of a learner's events of one kind, as the values of these columns.
fn events(site: &Site, learner: &str, kind: &str, columns: &[&str]) -> Value {
    let all = site.engine.export_learner(&ExportOptions { learner: learner.into() }).unwrap();
    let row = |event: &Value| Value::from_iter(columns.iter().map(|&column| event[column].clone()));
    all[kind].as_array().unwrap().iter().map(row).collect()
}

const ENGLISH: &str = "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP address";
/// Newest first: the time on 15 March 2024, the actor's name, the context and the description.
const LOG: [(&str, &str, &str, &str); 13] = [
    (
        "12:00",
        "Admin User as Name Five",
        "Page: Heaps",
        "'5' viewed the 'page' activity with course module id '14'",
    ),
    (
        "11:50",
        "Name Three",
        "Course: Algorithms",
        "'3' unenrolled the user with id '6' using the enrolment method 'cohort' from the course with id '2'",
    ),
    (
        "11:40",
        "Name Three",
        "Assignment: Essay",
        "'3' has graded the submission '9' for the user with id '5' for the assignment with course module id '13'",
    ),
    (
        "11:30",
        "Name Three",
        "Course: Algorithms",
        "'3' viewed the log report for the course with id '2'",
    ),
    (
        "11:20",
        "Guest user",
        "Page: Sorting: basics",
        "'1' viewed the 'page' activity with course module id '12'",
    ),
    (
        "11:10",
        "-",
        "Page: Sorting: basics",
        "'-1' updated the completion state for the course module with id '12' for the user with id '5'",
    ),
    (
        "11:00",
        "Name Five",
        "Page: Sorting: basics",
        "'5' viewed the 'page' activity with course module id '12'",
    ),
    (
        "11:00",
        "Name Five",
        "Page: Sorting: basics",
        "'5' viewed the 'page' activity with course module id '12'",
    ),
    ("10:50", "Name Five", "Course: Algorithms", "'5' viewed the course with id '2'"),
    (
        "10:40",
        "Name Five",
        "Course: Algorithms",
        "'5' enrolled the user with id '5' using the enrolment method 'self' in the course with id '2'",
    ),
    (
        "10:30",
        "Name Three",
        "Course: Algorithms",
        "'3' enrolled the user with id '6' using the enrolment method 'cohort' in the course with id '2'",
    ),
    (
        "10:20",
        "Name Three",
        "Page: Sorting: basics",
        "'3' updated the 'page' activity with course module id '12'",
    ),
    ("10:10", "Name Five", "System", "'5' has logged in"),
];

fn log(header: &str, day: &str, rows: &[(&str, &str, &str, &str)]) -> String {
    let rows = rows.iter().map(|(time, name, context, description)| {
        format!(
            "\"{day}{time}\",{name},-,{context},x,x,The user with id {description}.,web,192.0.2.7\n"
        )
    });
    format!("\u{feff}{header}\n{}", String::from_iter(rows))
}

#[test]
fn a_moodle_log_credits_the_right_learner_and_keeps_no_name() {
    let site = Site::new();
    let summary = site.import(log(ENGLISH, "15/03/24, ", &LOG)).unwrap().files.remove(0);
    assert_eq!(
        (summary.format, summary.rows, summary.stored, summary.skipped.values().sum()),
        (Format::MoodleLog, 13, 7, 6)
    );
    let expected =
        json!([["12", "viewed"], ["12", "viewed"], ["12", "completed"], ["13", "completed"]]);
    assert_eq!(events(&site, "5", "activity", &["concept", "outcome"]), expected);
    assert_eq!(
        events(&site, "5", "enrolments", &["origin", "time"]),
        json!([["chosen", 1_710_499_200_000_i64]])
    );
    assert_eq!(
        events(&site, "6", "enrolments", &["action", "origin"]),
        json!([["enrol", "assigned"], ["end", "chosen"]])
    );
    assert_eq!(site.query("SELECT id, use FROM learners, learner_ids ON key = learner"), ["3 2"]);
    let concepts = "SELECT k.title, c.title FROM concepts k, courses c USING (course) ORDER BY 1";
    assert_eq!(site.query(concepts), ["Essay Algorithms", "Sorting: basics Algorithms"]);
    assert!(!site.holds("Name F") && !site.holds("192.0.2"));

    // Other languages, and a download that overlaps, add nothing.
    let german = "Zeit,Vollständiger Name,Betroffene Person,Ereigniskontext,Komponente,Ereignisname,Beschreibung,Herkunft,IP-Adresse";
    for (header, day) in
        [(german, "15.03.24, "), (ENGLISH, "03/15/24, "), (german, "2024年03月15日 ")]
    {
        let written = site.import(log(header, day, &LOG[..7])).unwrap().written;
        assert_eq!((written.events, written.duplicates, written.change), (0, 4, 1), "{day}");
    }
    assert!(
        site.import(log(ENGLISH, "2/03/24, ", &LOG)).unwrap_err().message.contains("--date-order")
    );
    // What a file of the catalogue says is never overruled.
    site.import("concept,title,course,position\n12,Own title,9,1").unwrap();
    assert_eq!(site.import(log(ENGLISH, "15/03/24, ", &LOG)).unwrap().written.change, 2);
}

const ANN: &str = "ann@lms.example";

fn statement(number: u32, verb: &str, kind: &str, result: Value) -> Value {
    let activity = |kind: &str| {
        let definition = json!({"type": format!("http://adlnet.gov/expapi/activities/{kind}"), "name": {"en": format!("The {kind}")}});
        json!({"id": format!("https://lms.example/{kind}"), "definition": definition})
    };
    json!({
        "id": format!("00000000-0000-4000-8000-{number:012}"),
        "actor": {"name": "Not Stored", "account": {"homePage": "https://lms.example/", "name": "ann"}},
        "verb": {"id": format!("http://adlnet.gov/expapi/verbs/{verb}")},
        "object": activity(kind),
        "context": {"contextActivities": {"grouping": activity("course")}},
        "timestamp": format!("2025-01-31T10:{number:02}:00+01:00"),
        "result": result,
    })
}

/// Oldest first.
fn statements() -> Vec<Value> {
    let video = |number, verb, positions: &[(&str, f64)]| {
        let positions = positions.iter().map(|(name, at)| {
            (format!("https://w3id.org/xapi/video/extensions/{name}"), json!(at))
        });
        statement(
            number,
            verb,
            "video",
            json!({"extensions": serde_json::Map::from_iter(positions), "duration": "PT9M"}),
        )
    };
    vec![
        statement(0, "registered", "course", json!({})),
        video(1, "played", &[("time", 0.0)]),
        video(2, "paused", &[("time", 60.0)]),
        video(3, "played", &[("time", 60.0)]),
        video(4, "seeked", &[("time-from", 110.0), ("time-to", 300.0)]),
        video(5, "completed", &[("time", 345.5)]),
        statement(
            6,
            "answered",
            "question",
            json!({"score": {"raw": 3, "min": 2, "max": 6}, "success": false}),
        ),
        statement(7, "passed", "course", json!({"score": {"scaled": 0.9}})),
        statement(8, "logged-in", "page", json!({})),
    ]
}

fn lines(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

#[test]
fn xapi_in_every_shape_and_in_overlapping_pages_gives_the_same_records() {
    let all = statements();
    let newest_first = Value::from_iter(all.iter().rev().cloned());
    let result = format!("{:#}", json!({"statements": newest_first, "more": ""}));
    let pages = [lines(&all[..5]), lines(&all[2..])];
    for files in [
        vec![lines(&all)],
        vec![json!(all).to_string()],
        vec![result; 2],
        pages.to_vec(),
        pages.into_iter().rev().collect(),
    ] {
        let site = Site::new();
        assert!(
            files.iter().all(|file| site.import(file).unwrap().files[0].format == Format::Xapi)
        );
        let expected = json!([
            ["viewed", null, null, null, null],
            ["viewed", 60.0, 1, null, null],
            ["viewed", null, null, null, null],
            ["viewed", 50.0, null, 1, null],
            ["completed", 45.5, null, null, null],
            ["failed", null, null, null, 0.25],
        ]);
        assert_eq!(
            events(&site, ANN, "activity", &["outcome", "seconds", "pauses", "seeks", "score"]),
            expected
        );
        assert_eq!(
            events(&site, ANN, "enrolments", &["action", "time"]),
            json!([["enrol", 1_738_314_000_000_i64], ["complete", 1_738_314_420_000_i64]])
        );
        assert_eq!(
            events(&site, ANN, "assessments", &["course", "score"]),
            json!([["https://lms.example/course", 0.9]])
        );
        assert_eq!(
            site.query("SELECT title FROM concepts ORDER BY 1"),
            ["The question", "The video"]
        );
        assert!(!site.holds("Not Stored"));
    }
}

#[test]
fn a_voided_statement_stays_out_whichever_comes_first() {
    let all = statements();
    let voids = [2, 7].map(|n| {
        let mut void = statement(20 + n as u32, "voided", "x", json!({}));
        void["object"] = json!({"objectType": "StatementRef", "id": all[n]["id"]});
        void
    });
    let (all, voids) = (lines(&all), lines(&voids));
    for files in [
        vec![all.clone() + &voids],
        vec![voids.clone(), all.clone()],
        vec![all.clone(), voids, all],
    ] {
        let site = Site::new();
        files.iter().for_each(|file| _ = site.import(file).unwrap());
        let counts = site.engine.status().unwrap().counts;
        assert_eq!((counts.activity, counts.enrolments, counts.assessments), (5, 1, 0));
    }
}

fn envelope() -> Value {
    let event = |minute: u32, kind: &str, action: &str, object: Value, rest: Value| {
        let mut event = json!({
            "@context": "http://purl.imsglobal.org/ctx/caliper/v1p2", "id": format!("urn:uuid:{minute}"), "type": kind,
            "actor": "urn:ann", "action": action, "object": object, "group": "urn:course",
            "eventTime": format!("2025-01-31T09:{minute:02}:00.000Z"),
        });
        event.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        event
    };
    let (video, at) = (
        json!({"id": "urn:video", "type": "VideoObject"}),
        |time| json!({"target": {"currentTime": time}}),
    );
    let grader = json!({"actor": {"id": "urn:grader", "type": "SoftwareApplication"}, "generated": {"scoreGiven": 3, "maxScore": 4}});
    json!({"sensor": "urn:sensor", "data": [
        {"@context": "http://purl.imsglobal.org/ctx/caliper/v1p2", "id": "urn:quiz", "type": "Assessment", "name": "Quiz"},
        event(0, "Event", "Activated", json!({"id": "urn:course", "type": "CourseSection"}), json!({})),
        event(1, "MediaEvent", "Started", video.clone(), at("PT10S")),
        event(3, "MediaEvent", "Paused", video, at("PT1M40S")),
        event(4, "GradeEvent", "Graded", json!({"id": "urn:try", "type": "Attempt", "assignee": "urn:ann", "assignable": "urn:quiz"}), grader),
        event(5, "ViewEvent", "Viewed", json!("urn:page"), json!({"membership": {"roles": ["Instructor"]}})),
        event(6, "SessionEvent", "LoggedIn", json!({"id": "urn:lms", "type": "SoftwareApplication"}), json!({})),
    ]})
}

#[test]
fn a_caliper_envelope_gives_what_its_events_mean() {
    let site = Site::new();
    let summary = site.import(format!("{:#}", envelope())).unwrap().files.remove(0);
    assert_eq!(
        (summary.format, summary.rows, summary.stored, summary.skipped.len()),
        (Format::Caliper, 7, 4, 3)
    );
    let expected = json!([
        ["urn:video", "urn:course", null, null, null],
        ["urn:video", "urn:course", 90.0, 1, null],
        ["urn:quiz", "urn:course", null, null, 0.75],
    ]);
    assert_eq!(
        events(&site, "urn:ann", "activity", &["concept", "course", "seconds", "pauses", "score"]),
        expected
    );
    assert_eq!(site.query("SELECT title FROM concepts"), ["Quiz"]);
    assert_eq!(
        site.import(lines(envelope()["data"].as_array().unwrap())).unwrap().written.duplicates,
        4
    );
}

#[test]
fn a_bad_row_fails_the_import_unless_it_is_to_be_skipped_and_a_dry_run_stores_nothing() {
    let (site, all) = (Site::new(), statements());
    let file = format!("{}\n{{\"cut\n{{\"verb\": {{}}}}\n{}\n", all[0], all[6]);
    assert!(site.import(&file).unwrap_err().message.contains("rows.csv, line 2: is not JSON"));
    for dry_run in [true, false] {
        let summary = site
            .import_with(&file, json!({"skip_bad_rows": true, "dry_run": dry_run}))
            .unwrap()
            .files
            .remove(0);
        assert_eq!((summary.stored, summary.skipped["bad row"], summary.bad_rows.len()), (2, 2, 2));
        assert_eq!(
            site.query("SELECT count(*) FROM learner_ids"),
            [if dry_run { "0" } else { "1" }]
        );
    }
}

/// One file of each format.
pub fn samples() -> [String; 4] {
    [
        log(ENGLISH, "15/03/24, ", &LOG),
        lines(&statements()),
        json!(statements()).to_string(),
        envelope().to_string(),
    ]
}
