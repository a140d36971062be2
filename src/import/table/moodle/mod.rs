//! A download of Moodle's Logs report, in any interface language.

mod courses;
mod description;

use foldhash::HashMap;

use self::courses::Courses;
use self::description::{Deed, Description};
use super::cells::{Fault, Style, Survey};
use super::{GO_ON, Row, Table, simplified};
use crate::error::{Result, Status};
use crate::import::sink::Sink;
use crate::record::{Column, Kind, Record, Usage, excerpt};

/// The guest account. Nobody at all is 0.
const GUEST: u64 = 1;

/// The places of a log's columns. People often delete those of names and addresses.
pub(super) struct Layout {
    /// Or 0, without one.
    header_line: u64,
    time: usize,
    name: Option<usize>,
    context: Option<usize>,
    description: usize,
}

impl Layout {
    pub fn find(head: &[Row]) -> Option<Self> {
        let english = head.iter().find_map(|row| {
            let place = |name| row.cells.iter().position(|own| simplified(own) == name);
            let (time, description) = (place("time")?, place("description")?);
            let (name, context) = (place("userfullname"), Some(place("eventcontext")?));
            Some(Self { header_line: row.line, time, name, context, description })
        });
        english.or_else(|| {
            let in_row =
                |row: &Row| row.cells.iter().position(|cell| Description::new(cell).is_some());
            let description = head.iter().find_map(in_row).filter(|&place| place > 0)?;
            let is_dated = |row: &&Row| row.cell(0).starts_with(|c: char| c.is_ascii_digit());
            Some(Self {
                header_line: head
                    .iter()
                    .take_while(|row| !is_dated(row))
                    .last()
                    .map_or(0, |row| row.line),
                time: 0,
                name: (description == 6).then_some(1),
                context: description.checked_sub(3).filter(|&place| place > 0),
                description,
            })
        })
    }

    fn name<'a>(&self, row: &'a Row) -> &'a str {
        self.name.map_or("", |place| row.cell(place))
    }
}

struct Log<'a> {
    layout: &'a Layout,
    style: Style<'a>,
    /// The shortest name under which each user acts. It is never stored.
    names: HashMap<u64, String>,
    courses: Courses,
}

pub(super) fn read(table: &dyn Table, layout: &Layout, sink: &mut Sink) -> Result<()> {
    let (mut survey, mut names) = (Survey::default(), HashMap::<u64, String>::default());
    let mut last_day = String::new();
    sink.pause()?;
    table.rows(&mut |row| {
        if row.line % 256 == 0 {
            sink.breathe()?;
        }
        // The rows of one day say the same of the order.
        let (time, name) = (row.cell(layout.time), layout.name(row));
        if row.line > layout.header_line && (last_day.is_empty() || !time.starts_with(&last_day)) {
            survey.add(Column::Time, time);
            last_day =
                time.find([',', ' ']).filter(|&end| end > 5).map_or("", |end| &time[..=end]).into();
        }
        if let Some(actor) = Description::actor(row.cell(layout.description)) {
            let shortest = names.entry(actor).or_insert_with(|| name.into());
            if name.len() < shortest.len() {
                *shortest = name.into();
            }
        }
        GO_ON
    })?;
    let mut log =
        Log { layout, style: Style::new(sink.settings), names, courses: Courses::default() };
    log.style.learn(survey, table.delimiter(), true);
    table.rows(&mut |row| {
        if row.line > layout.header_line {
            sink.row(row, |sink| log.read(row, sink))?;
        }
        GO_ON
    })?;
    for (module, course) in log.courses.of_modules() {
        let (concept, course) = (module.to_string(), course.to_string());
        sink.hint(&Record {
            concept: Some(&concept),
            course: Some(&course),
            ..Record::new(Kind::Concepts)
        })?;
    }
    Ok(())
}

impl Log<'_> {
    fn read(&mut self, row: &Row, sink: &mut Sink) -> Result<()> {
        let layout = self.layout;
        if row.cell(layout.description).is_empty() {
            return Err(Status::InvalidRecord.error("has no description, which holds the only ids"));
        }
        let Some(Description { actor, learner, deed }) =
            Description::new(row.cell(layout.description))
        else {
            return sink.skip("not learning");
        };
        // Such a row names both people, with a word of the interface's language between them.
        let (name, own) = (layout.name(row), self.names.get(&actor).map_or("", String::as_str));
        if own.len() > 2 && name.len() > own.len() && name.contains(own) {
            return sink.skip("done while logged in as somebody else");
        }
        let is_grading = actor != learner && matches!(deed, Deed::Activity { .. });
        if actor > GUEST && (deed == Deed::Editing || is_grading) {
            let (id, usage) = (actor.to_string(), Some(Usage::ServeOnly));
            sink.hint(&Record { learner: Some(&id), usage, ..Record::new(Kind::Learners) })?;
        }
        if matches!(deed, Deed::Editing | Deed::Other) {
            return sink.skip("not learning");
        }
        if learner <= GUEST {
            return sink.skip("a guest");
        }
        let (time, learner_id) = (self.time(row)?, learner.to_string());
        let event =
            |kind| Record { learner: Some(&learner_id), time: Some(time), ..Record::new(kind) };
        // Such as `Page: Sorting`. That of something deleted is one word.
        let context = layout.context.map_or("", |place| row.cell(place));
        let title = context.split_once([':', '：']).map(|parts| parts.1);
        match deed {
            Deed::Activity { module, outcome } => {
                let concept = module.to_string();
                self.courses.activity(learner, time, module);
                sink.title(Kind::Concepts, Some(&concept), title)?;
                sink.store(&Record {
                    concept: Some(&concept),
                    outcome: Some(outcome),
                    ..event(Kind::Activity)
                })
            }
            Deed::Enrolment { course, action, origin } => {
                let (id, action, origin) = (course.to_string(), Some(action), Some(origin));
                self.courses.name(learner, course);
                sink.title(Kind::Courses, Some(&id), title)?;
                sink.store(&Record { course: Some(&id), action, origin, ..event(Kind::Enrolments) })
            }
            Deed::EnteredCourse(course) => {
                self.courses.enter(learner, time, course);
                sink.title(Kind::Courses, Some(&course.to_string()), title.filter(|_| course > 1))?;
                sink.skip("a visit to a course's page")
            }
            Deed::Editing | Deed::Other => Ok(()),
        }
    }

    fn time(&self, row: &Row) -> Result<i64> {
        let text = row.cell(self.layout.time);
        let why = match self.style.value(Column::Time, text).map(|time| time.integer()) {
            Ok(Some(time)) => return Ok(time),
            Err(Fault::Invalid(why)) => why,
            _ => "is not a time".into(),
        };
        Err(Column::Time.error(format!("`{}` {why}", excerpt(text))))
    }
}
