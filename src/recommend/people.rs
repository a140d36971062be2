//! Who a call is for, and their records: from the cache, or from the call itself.

use std::collections::BTreeMap;

use super::catalogue::Catalogue;
use super::offers::Keys;
use super::{Learner, Learners};
use crate::dataset::{Records, Task};
use crate::error::{Result, Status};
use crate::import::read_records;
use crate::record::{Action, Kind, Origin, Outcome, Record, Response, Usage, check_id};
use crate::store::{Assessment, Enrolment, LearnerRow, Sitting, Snapshot, bounded};

/// The most events of a history in a call.
const MAX_HISTORY: usize = 1_000_000;

/// A learner whose records in the cache have not been read yet.
#[derive(Default)]
pub(super) struct Person<'a> {
    pub id: String,
    row: Option<LearnerRow>,
    given: Option<Box<Records>>,
    own: Option<&'a Learner<'a>>,
}

pub(super) fn find<'a>(
    learners: Learners<'a>,
    cache: Option<&Snapshot>,
    catalogue: &Catalogue,
) -> Result<Vec<Person<'a>>> {
    let no_cache = || {
        Status::InvalidArgument
            .error("this engine has no home, so a learner needs a history in the call")
    };
    let person = |index: usize, id: Option<&str>, given: Option<Records>| {
        let invalid =
            |why| Status::InvalidArgument.error(format!("the id of learner {index} {why}"));
        id.map(check_id).transpose().map_err(invalid)?;
        let row = match (id, cache) {
            (Some(id), Some(cache)) => cache.learner(id)?,
            (Some(_), None) if given.is_none() => return Err(no_cache()),
            _ => None,
        };
        Ok(Person { id: id.unwrap_or_default().into(), row, given: given.map(in_order), own: None })
    };
    match learners {
        Learners::Listed(ids) => {
            ids.iter().enumerate().map(|(n, id)| person(n, Some(id), None)).collect()
        }
        Learners::Described(learners) => {
            let described = |(n, own): (usize, &'a Learner)| {
                let given = own.history.map(|events| history(events, catalogue)).transpose();
                let given =
                    given.map_err(|error| error.at(format_args!("the history of learner {n}")))?;
                Ok(Person { own: Some(own), ..person(n, own.id, given)? })
            };
            learners.iter().enumerate().map(described).collect()
        }
        Learners::InFiles(paths) => {
            let mut found: BTreeMap<String, Records> = BTreeMap::new();
            read_records(paths, &mut |event| {
                let own = found.entry(event.learner.unwrap_or_default().into()).or_default();
                add(own, event, catalogue)
            })?;
            found
                .into_iter()
                .enumerate()
                .map(|(n, (id, given))| person(n, Some(&id), Some(given)))
                .collect()
        }
        Learners::All => {
            let person = |row: LearnerRow| Person {
                id: row.id.clone(),
                row: Some(row),
                ..Person::default()
            };
            Ok(cache.ok_or_else(no_cache)?.learners()?.into_iter().map(person).collect())
        }
    }
}

impl Person<'_> {
    /// Their records and their own filter, unless they have opted out.
    pub fn read(
        &mut self,
        cache: Option<&Snapshot>,
        catalogue: &Catalogue,
    ) -> Result<Option<(Records, Keys)>> {
        if self.row.as_ref().is_some_and(|row| row.usage == Usage::None) {
            return Ok(None);
        }
        let mut records = match (self.given.take(), cache.zip(self.row.as_ref())) {
            (Some(given), _) => *given,
            (_, Some((cache, row))) => Records::to_serve(cache, catalogue.reader.task, row)?,
            _ => Records::default(),
        };
        let stored = self.row.as_ref().and_then(|row| row.group.as_deref());
        records.group = self.own.and_then(|own| own.group).or(stored).map(String::from);
        Ok(Some((
            records,
            self.own.map(|own| Keys::new(&own.filter, catalogue)).unwrap_or_default(),
        )))
    }
}

fn history(events: &[Record], catalogue: &Catalogue) -> Result<Records> {
    if events.len() > MAX_HISTORY {
        return Err(Status::InvalidArgument.error(format!("has more than {MAX_HISTORY} events")));
    }
    let mut records = Records::default();
    for (index, event) in events.iter().enumerate() {
        let event = Record { learner: Some("-"), ..*event };
        let added = event.check().and_then(|()| add(&mut records, &event, catalogue));
        added.map_err(|error| error.at(format_args!("record {index}")))?;
    }
    Ok(records)
}

/// Adds a checked event as the cache would give it. An id that the catalogue lacks says nothing.
fn add(records: &mut Records, event: &Record, catalogue: &Catalogue) -> Result<()> {
    let Catalogue { ids, courses, resources, reader, .. } = catalogue;
    let (task, time) = (reader.task, event.time);
    let course =
        event.course.and_then(|id| if task == Task::Course { ids } else { courses }.key(id));
    let concept = event.concept.filter(|_| task == Task::Concept).and_then(|id| ids.key(id));
    match event.kind {
        Kind::Enrolments => records.enrolments.extend(course.map(|course| Enrolment {
            course,
            action: event.action.unwrap_or(Action::Enrol),
            origin: event.origin.unwrap_or(Origin::Chosen),
            time,
            arrival: 0,
        })),
        Kind::Activity | Kind::Assessments if task == Task::Course => {}
        Kind::Activity => records.activity.push(Sitting {
            concept,
            resource: event.resource.and_then(|id| resources.key(id)),
            course,
            outcome: event.outcome.unwrap_or(Outcome::Viewed),
            seconds: bounded(event.seconds),
            interruptions: event.pauses.unwrap_or(0) as f32 + event.seeks.unwrap_or(0) as f32,
            score: event.score.map(|score| score as f32),
            teacher_seconds: bounded(event.teacher_seconds),
            time,
            arrival: 0,
        }),
        Kind::Assessments => {
            let assessment = |score| Assessment { score: score as f32, level: event.level, time };
            records.assessments.extend(event.score.map(assessment));
        }
        Kind::Feedback => {
            let item = if task == Task::Course { course } else { concept };
            records.dismissed.extend(item.filter(|_| event.response == Some(Response::Dismissed)));
        }
        other => {
            return Err(Status::InvalidRecord.error(format!("a history holds events, not {other}")));
        }
    }
    Ok(())
}

/// As the cache orders events: untimed ones first, and at one time an enrolment before its end.
fn in_order(mut records: Records) -> Box<Records> {
    records.enrolments.sort_by_key(|event| event.time.map(|time| (time, event.action)));
    records.activity.sort_by_key(|event| event.time);
    records.assessments.sort_by_key(|event| event.time);
    records.into()
}
