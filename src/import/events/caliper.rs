//! Caliper 1.1 and 1.2 events. Any entity may be written out, or be only its IRI.

use foldhash::HashMap;
use serde_json::Value;

use super::playback::{Control, Cue};
use super::{invalid, last_word, number, seconds, share, time};
use crate::error::Result;
use crate::import::sink::Sink;
use crate::record::{Action, Kind, MAX_ID_BYTES, Outcome, Record};

const STUDYING: [&str; 15] = [
    "bookmarked",
    "commented",
    "downloaded",
    "graded",
    "highlighted",
    "launched",
    "markedasread",
    "navigatedto",
    "posted",
    "restarted",
    "resumed",
    "reviewed",
    "started",
    "tagged",
    "viewed",
];
const MOST_NAMES: usize = 50_000;

/// The names of the entities that a file has described apart from its events.
#[derive(Default)]
pub(super) struct Caliper {
    names: HashMap<String, String>,
}

fn iri(entity: &Value) -> Option<&str> {
    entity.as_str().or(entity["id"].as_str())
}

fn is_course(entity: &Value) -> bool {
    matches!(&*last_word(&entity["type"]), "courseoffering" | "coursesection")
}

/// An entity, and then what it is part of, and so on.
fn outwards(entity: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(Some(entity), |own| {
        let wholes = [&own["isPartOf"], &own["extensions"]["isPartOf"], &own["subOrganizationOf"]];
        wholes.into_iter().find(|whole| !whole.is_null())
    })
}

impl Caliper {
    pub fn read(&mut self, event: &Value, sink: &mut Sink) -> Result<()> {
        if event.get("action").is_none() && !last_word(&event["type"]).ends_with("event") {
            let named = iri(event)
                .zip(event["name"].as_str())
                .filter(|own| own.0.len() + own.1.len() < MAX_ID_BYTES);
            let named =
                named.filter(|_| self.names.len() < MOST_NAMES && event["type"] != "Person");
            self.names.extend(named.map(|(id, name)| (id.into(), name.into())));
            return sink.skip("an entity, not an event");
        }
        let (action, object) = (last_word(&event["action"]), &event["object"]);
        let time = time(event, "eventTime", sink)?;
        if action.is_empty()
            || time.is_none()
            || iri(object).is_none()
            || iri(&event["actor"]).is_none()
        {
            return Err(invalid(
                "an event needs an `actor`, an `action`, an `object` and an `eventTime`",
            ));
        }
        // The actor of a grade is whoever gave it.
        let learner = if action == "graded" { &object["assignee"] } else { &event["actor"] };
        let roles = event["membership"]["roles"].as_array().filter(|_| action != "graded");
        let is_learner = |role: &Value| role.as_str().is_some_and(|role| role.contains("Learner"));
        if iri(learner).is_none() || learner.is_object() && last_word(&learner["type"]) != "person"
        {
            return sink.skip("it names no learner");
        }
        if roles.is_some_and(|roles| !roles.is_empty() && !roles.iter().any(is_learner)) {
            return sink.skip("the actor is not a learner in that course");
        }
        // Some sensors give one id to an enrolment and to its end.
        let id = event["id"].as_str().map(|id| format!("{id} {action}"));
        let record = Record {
            learner: iri(learner),
            id: id.as_deref(),
            time,
            ..Record::new(Kind::Activity)
        };
        if !is_course(object) {
            return self.of_activity(event, &action, record, sink);
        }
        let action = Some(match &*action {
            "activated" | "enrolled" => Action::Enrol,
            "deactivated" | "unenrolled" => Action::Withdraw,
            "completed" => Action::Complete,
            _ => return sink.skip("a visit to a course's page"),
        });
        sink.store(&Record { kind: Kind::Enrolments, course: iri(object), action, ..record })?;
        self.title(Kind::Courses, object, sink)
    }

    fn of_activity(
        &self,
        event: &Value,
        action: &str,
        record: Record,
        sink: &mut Sink,
    ) -> Result<()> {
        let (object, generated, target) = (&event["object"], &event["generated"], &event["target"]);
        let concept = match &*last_word(&object["type"]) {
            "attempt" => &object["assignable"],
            // A message is no concept, but its forum is.
            "message" | "thread" => {
                outwards(object).find(|own| own["type"] == "Forum").unwrap_or(&Value::Null)
            }
            "softwareapplication" | "session" | "person" => &Value::Null,
            _ => object,
        };
        let group = Some(&event["group"]).filter(|group| group.is_string());
        let course =
            outwards(&event["group"]).chain(outwards(object)).find(|own| is_course(own)).or(group);
        let record = Record { concept: iri(concept), course: course.and_then(iri), ..record };
        let control = match action {
            _ if last_word(&event["type"]) != "mediaevent" => None,
            "started" | "resumed" | "restarted" => Some(Control::Play),
            "paused" => Some(Control::Pause),
            "jumpedto" | "forwardedto" | "rewound" => Some(Control::Seek),
            "ended" => Some(Control::Complete),
            _ => None,
        };
        let finishes = matches!(action, "completed" | "submitted");
        if record.concept.is_none()
            || !(control.is_some() || finishes || STUDYING.contains(&action))
        {
            return sink.skip("not learning");
        }
        if let Some(control) = control {
            let length = seconds(object, "duration")?.filter(|_| control == Control::Complete);
            let position = seconds(target, "currentTime")?.or(length);
            // The position is where a jump ended, unless the sensor adds a new one.
            let new = seconds(&target["extensions"], "newTime")?;
            let cue = Cue {
                control,
                id: record.id,
                learner: record.learner.unwrap_or_default(),
                concept: record.concept.unwrap_or_default(),
                course: record.course,
                registration: None,
                time: record.time,
                from: position.filter(|_| control != Control::Seek || new.is_some()),
                to: new.or(position),
                total: None,
            };
            cue.give(sink)?;
        } else {
            sink.store(&Record {
                outcome: finishes.then_some(Outcome::Completed),
                seconds: seconds(generated, "duration")?.filter(|_| finishes),
                score: share(number(&generated["scoreGiven"]), 0.0, number(&generated["maxScore"])),
                ..record
            })?;
        }
        course.iter().try_for_each(|course| self.title(Kind::Courses, course, sink))?;
        self.title(Kind::Concepts, concept, sink)
    }

    fn title(&self, kind: Kind, entity: &Value, sink: &mut Sink) -> Result<()> {
        let described = || self.names.get(iri(entity)?).map(String::as_str);
        sink.title(kind, iri(entity), entity["name"].as_str().or_else(described))
    }
}
