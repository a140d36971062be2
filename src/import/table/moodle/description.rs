//! What a row's description says. It is English in every interface language, and has the only ids.

use crate::record::{Action, Origin, Outcome};

#[derive(Debug, PartialEq)]
pub(super) enum Deed {
    Activity {
        module: u64,
        outcome: Outcome,
    },
    Enrolment {
        course: u64,
        action: Action,
        origin: Origin,
    },
    EnteredCourse(u64),
    /// Only staff do it.
    Editing,
    Other,
}

#[derive(Debug, PartialEq)]
pub(super) struct Description {
    /// Who did it, and whom it counts for.
    pub actor: u64,
    pub learner: u64,
    pub deed: Deed,
}

/// How the descriptions of learning start, after `The user with id # `. Each is about one course
/// module. A `#` stands for a value in quotes.
const OWN: [(&str, Outcome); 23] = [
    ("viewed the # activity with", Outcome::Viewed),
    ("has viewed the submission status page", Outcome::Viewed),
    ("viewed the chapter with", Outcome::Viewed),
    ("viewed the page with id # for the wiki", Outcome::Viewed),
    ("has viewed the discussion with", Outcome::Viewed),
    ("has created the discussion with", Outcome::Viewed),
    ("has created the post with", Outcome::Viewed),
    ("has created the glossary entry", Outcome::Viewed),
    ("created the data record", Outcome::Viewed),
    ("downloaded a zip archive containing", Outcome::Viewed),
    ("launched the sco with", Outcome::Viewed),
    ("started the lesson with", Outcome::Viewed),
    ("has started the attempt with", Outcome::Viewed),
    ("ended the lesson with", Outcome::Completed),
    ("has submitted the attempt with", Outcome::Completed),
    ("has submitted the submission with", Outcome::Completed),
    ("created the submission with id of # for the workshop", Outcome::Completed),
    ("submitted response for", Outcome::Completed),
    ("submitted a response for", Outcome::Completed),
    ("made the choice with", Outcome::Completed),
    ("has added the option with", Outcome::Completed),
    // The log does not say to which state, and nearly always it is this one.
    ("updated the completion state for", Outcome::Completed),
    ("has graded the submission", Outcome::Completed),
];
const EDITING: [&str; 9] = [
    "created the # activity",
    "updated the # activity",
    "deleted the # activity",
    "updated the course with",
    "created section number",
    "updated section number",
    "manually graded the question",
    "viewed the grading ",
    "viewed the grader report",
];

impl Description {
    /// The `actor` alone, which is quicker to find.
    pub fn actor(text: &str) -> Option<u64> {
        text.strip_prefix("The user with id '")?.split_once('\'')?.0.parse().ok()
    }

    /// `None` unless it starts with a user.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.replace('\u{a0}', " ");
        let pieces: Vec<&str> = text.split('\'').collect();
        let words = Vec::from_iter(pieces.iter().copied().step_by(2)).join("#");
        let rest = words.strip_prefix("The user with id # ")?;
        // The value that follows some words.
        let after = |ending: &str| {
            let pairs = pieces.chunks_exact(2).skip(1);
            pairs.filter(|pair| pair[0].trim_end().ends_with(ending)).map(|pair| pair[1]).next()
        };
        let number = |ending| after(ending)?.parse::<u64>().ok();
        // Scheduled tasks act as -1.
        let actor = pieces.get(1)?.parse().unwrap_or(0);
        let learner = number("the user with id").unwrap_or(actor);
        let module = number("course module id").or_else(|| number("course module with id"));
        let activity = |outcome| Some(Deed::Activity { module: module?, outcome });
        let enrolment = |action, origin| {
            Some(Deed::Enrolment { course: number("course with id")?, action, origin })
        };
        let starts = |start: &str| rest.starts_with(start);
        let deed = if let Some(&(_, outcome)) = OWN.iter().find(|own| starts(own.0)) {
            activity(outcome)
        } else if starts("overrode the completion state to") {
            match after("completion state to") {
                Some("1" | "2") => activity(Outcome::Completed),
                Some("3") => activity(Outcome::Failed),
                _ => None,
            }
        } else if starts("enrolled the user with") {
            let chosen = after("enrolment method") == Some("self");
            enrolment(Action::Enrol, if chosen { Origin::Chosen } else { Origin::Assigned })
        } else if starts("unenrolled the user with") {
            // Feeds and resets unenrol learners when a course is simply over.
            enrolment(if actor == learner { Action::Withdraw } else { Action::End }, Origin::Chosen)
        } else if starts("completed the course with") {
            enrolment(Action::Complete, Origin::Chosen)
        } else if starts("viewed the course with")
            || starts("viewed the section number # of the course")
        {
            number("course with id").map(Deed::EnteredCourse)
        } else {
            EDITING.iter().any(|start| starts(start)).then_some(Deed::Editing)
        };
        Some(Self { actor, learner, deed: deed.unwrap_or(Deed::Other) })
    }
}
