//! xAPI 1.0 and 2.0 statements, with the video profile.

use serde_json::Value;

use super::playback::{Control, Cue};
use super::{invalid, last_word, number, seconds, share, time};
use crate::error::Result;
use crate::import::sink::Sink;
use crate::record::{Action, Kind, Origin, Outcome, Record};

const VIDEO: &str = "https://w3id.org/xapi/video/extensions/";
/// The verbs of studying that say nothing of how it ended.
const STUDYING: [&str; 27] = [
    "accessed",
    "answered",
    "attempted",
    "attended",
    "commented",
    "consumed",
    "downloaded",
    "evaluated",
    "experienced",
    "graded",
    "interacted",
    "launched",
    "listened",
    "opened",
    "posted",
    "previewed",
    "progressed",
    "read",
    "replied",
    "responded",
    "resumed",
    "reviewed",
    "scored",
    "start",
    "started",
    "viewed",
    "watched",
];
const FINISHING: [&str; 5] = ["completed", "mastered", "passed", "satisfied", "submitted"];
/// The types of object that are places, and nothing to study.
const PLACES: [&str; 7] =
    ["application", "category", "lms", "section", "site", "source", "user-profile"];

pub(super) fn read(statement: &Value, sink: &mut Sink) -> Result<()> {
    let (verb, object) = (last_word(&statement["verb"]["id"]), &statement["object"]);
    if verb.is_empty() || !object.is_object() {
        return Err(invalid("a statement needs a `verb` with an `id`, and an `object`"));
    }
    if verb == "voided" {
        let id =
            object["id"].as_str().ok_or_else(|| invalid("the voided statement has no `id`"))?;
        sink.void(&id.to_lowercase())?;
        return sink.skip("it voids another statement");
    }
    if statement["actor"]["objectType"] == "Group" {
        return sink.skip("the actor is a group");
    }
    let learner = agent(&statement["actor"])
        .ok_or_else(|| invalid("the `actor` has no account, mbox, mbox_sha1sum or openid"))?;
    if object["objectType"].as_str().is_some_and(|own| own != "Activity") {
        return sink.skip("the object is no activity");
    }
    let object_id = object["id"].as_str().ok_or_else(|| invalid("the `object` has no `id`"))?;
    let id = statement["id"].as_str().map(str::to_lowercase);
    let event = Record {
        learner: Some(&learner),
        id: id.as_deref(),
        time: time(statement, "timestamp", sink)?.or(time(statement, "stored", sink)?),
        score: score(&statement["result"]["score"]),
        ..Record::new(Kind::Activity)
    };
    match last_word(&object["definition"]["type"]).as_str() {
        "course" => of_course(statement, &verb, Record { course: Some(object_id), ..event }, sink),
        place if PLACES.contains(&place) => sink.skip("not learning"),
        _ => of_activity(statement, &verb, Record { concept: Some(object_id), ..event }, sink),
    }
}

/// An account is its name at its home page, since two systems may both have a user 7.
fn agent(agent: &Value) -> Option<String> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(String::from);
    let (name, home) = (&agent["account"]["name"], text(&agent["account"]["homePage"]));
    if let Some((name, home)) =
        text(name).or_else(|| name.as_number().map(|n| n.to_string())).zip(home)
    {
        let home = home.split_once("://").map_or(&*home, |parts| parts.1);
        return Some(format!("{name}@{}", home.trim_end_matches('/')));
    }
    let mailbox = text(&agent["mbox"]).or_else(|| text(&agent["mbox_sha1sum"]));
    mailbox.map(|own| own.to_lowercase()).or_else(|| text(&agent["openid"]))
}

fn score(score: &Value) -> Option<f64> {
    let of = |name| number(&score[name]);
    share(of("scaled"), 0.0, Some(1.0))
        .or_else(|| share(of("raw"), of("min").unwrap_or(0.0), of("max")))
}

fn name(activity: &Value) -> Option<&str> {
    activity["definition"]["name"].as_object()?.values().find_map(Value::as_str)
}

fn of_course(statement: &Value, verb: &str, event: Record, sink: &mut Sink) -> Result<()> {
    let context = &statement["context"];
    let extensions = context["extensions"].as_object().into_iter().flatten();
    let method =
        extensions.filter(|own| own.0.ends_with("/enrolment-type")).find_map(|own| own.1.as_str());
    let by_other = agent(&context["instructor"]).is_some_and(|own| Some(&*own) != event.learner);
    let assigned = method.map_or(by_other, |method| method != "self");
    let (action, origin) = match verb {
        "registered" | "enrolled" => (Some(Action::Enrol), assigned.then_some(Origin::Assigned)),
        "unregistered" | "unenrolled" | "withdrew" | "left" => {
            (Some(if by_other { Action::End } else { Action::Withdraw }), None)
        }
        _ if outcome(statement, verb) == Some(Outcome::Completed) => (Some(Action::Complete), None),
        _ if event.score.is_some() => (None, None),
        _ => return sink.skip("a visit to a course's page"),
    };
    if action.is_some() {
        sink.store(&Record { kind: Kind::Enrolments, action, origin, score: None, ..event })?;
    }
    if event.score.is_some() {
        sink.store(&Record { kind: Kind::Assessments, ..event })?;
    }
    sink.title(Kind::Courses, event.course, name(&statement["object"]))
}

/// `None` for a verb that is not learning.
fn outcome(statement: &Value, verb: &str) -> Option<Outcome> {
    let [success, completion] =
        ["success", "completion"].map(|name| statement["result"][name].as_bool());
    let finishes = FINISHING.contains(&verb);
    (finishes || verb == "failed" || STUDYING.contains(&verb)).then(|| {
        match success.or(completion) {
            _ if verb == "failed" || success == Some(false) => Outcome::Failed,
            done if done.unwrap_or(finishes) => Outcome::Completed,
            _ => Outcome::Viewed,
        }
    })
}

fn of_activity(statement: &Value, verb: &str, event: Record, sink: &mut Sink) -> Result<()> {
    let (result, context) = (&statement["result"], &statement["context"]);
    // Each is an array, or one activity by itself.
    let around = ["parent", "grouping"].map(|name| &context["contextActivities"][name]);
    let mut around = around
        .into_iter()
        .flat_map(|own| own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice));
    let course = around.find(|own| last_word(&own["definition"]["type"]) == "course");
    let event = Record { course: course.and_then(|course| course["id"].as_str()), ..event };
    let position = |name| number(&result["extensions"][format!("{VIDEO}{name}")]);
    let is_media = position("time").is_some()
        || matches!(&*last_word(&statement["object"]["definition"]["type"]), "video" | "audio");
    let control = match verb {
        "played" => Some(Control::Play),
        "paused" if is_media => Some(Control::Pause),
        "seeked" => Some(Control::Seek),
        "completed" if is_media && event.score.is_none() => Some(Control::Complete),
        "terminated" if is_media => Some(Control::Close),
        "interacted" if is_media => return sink.skip("not learning"),
        _ => None,
    };
    let seconds = seconds(result, "duration")?;
    if let Some(control) = control {
        let cue = Cue {
            control,
            id: event.id,
            learner: event.learner.unwrap_or_default(),
            concept: event.concept.unwrap_or_default(),
            course: event.course,
            registration: context["registration"].as_str(),
            time: event.time,
            from: position("time-from").or_else(|| position("time")),
            to: position("time-to").or_else(|| position("time")),
            total: seconds.filter(|_| control == Control::Complete),
        };
        cue.give(sink)?;
    } else if let outcome @ Some(_) = outcome(statement, verb) {
        sink.store(&Record { outcome, seconds, ..event })?;
    } else {
        return sink.skip("not learning");
    }
    sink.title(Kind::Courses, event.course, course.and_then(name))?;
    sink.title(Kind::Concepts, event.concept, name(&statement["object"]))
}
