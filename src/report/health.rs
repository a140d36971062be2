//! "Is the data healthy?": what is there, what is missing, and what would help most.

use foldhash::{HashMap, HashSet};
use jiff::civil::{Date, date};
use jiff::{ToSpan, Unit};
use serde::Serialize;

use super::FEWEST;
use super::census::Census;
use super::charts::{self, Axis};
use crate::dataset::after_prerequisites;
use crate::error::Result;
use crate::store::{Counts, ItemRow, Key, Snapshot};

/// The names that stand for a longer list.
const EXAMPLES: usize = 4;

#[derive(Serialize)]
pub(super) struct Health {
    counts: Counts,
    learners: usize,
    without_history: usize,
    events: u64,
    untimed: u64,
    over_time: Option<OverTime>,
    without_teacher: Gap,
    without_topic: Gap,
    without_order: Gap,
    /// Each is a requirement that closes a circle.
    cycles: Gap,
    due: Vec<String>,
}

#[derive(Serialize)]
struct OverTime {
    period: &'static str,
    chart: String,
}

/// Those among `all` that lack something.
#[derive(Serialize)]
struct Gap {
    count: usize,
    all: usize,
    examples: Vec<String>,
}

impl Gap {
    fn new(all: usize, names: impl Iterator<Item = String>) -> Self {
        let mut examples: Vec<String> = names.collect();
        let count = examples.len();
        examples.truncate(EXAMPLES);
        Self { count, all, examples }
    }

    /// Of the items that can be offered. An item may have several rows.
    fn among(rows: &[ItemRow], lacks: impl Fn(&ItemRow) -> bool) -> Self {
        let items = || {
            rows.chunk_by(|a, b| a.key == b.key).filter(|own| own.iter().any(|row| !row.retired))
        };
        Self::new(
            items().count(),
            items().filter(|own| own.iter().all(&lacks)).map(|own| own[0].name()),
        )
    }
}

impl Health {
    pub fn new(cache: &Snapshot, census: &Census, due: Vec<String>) -> Result<Self> {
        let (courses, concepts) = (&census.rows.courses, &census.rows.items);
        let without = |owners: &[(String, Vec<Key>)]| {
            let owned: HashSet<&Key> = owners.iter().flat_map(|owner| &owner.1).collect();
            Gap::among(courses, |course| !owned.contains(&course.key))
        };
        let (of_courses, of_concepts) =
            (cache.course_prerequisites()?, cache.concept_prerequisites()?);
        let circles =
            cycles(courses, &of_courses).into_iter().chain(cycles(concepts, &of_concepts));
        Ok(Self {
            counts: cache.counts()?,
            learners: census.learners.len(),
            without_history: census.without_history,
            events: census.untimed + census.days.values().map(|day| day.events).sum::<u64>(),
            untimed: census.untimed,
            over_time: over_time(census)?,
            without_teacher: without(&cache.courses_by_teacher()?),
            without_topic: without(&census.rows.topics),
            without_order: Gap::among(concepts, |row| {
                row.position.is_none() || row.course.is_none()
            }),
            cycles: Gap::new(of_courses.len() + of_concepts.len(), circles),
            due,
        })
    }
}

/// The requirements that no order can meet, one for each circle.
fn cycles(rows: &[ItemRow], pairs: &[(Key, Key)]) -> Vec<String> {
    let numbers: HashMap<Key, u32> = rows.iter().map(|row| row.key).zip(0..).collect();
    let pairs =
        pairs.iter().filter_map(|(item, first)| Some((*numbers.get(item)?, *numbers.get(first)?)));
    let (pairs, mut places) = (Vec::from_iter(pairs), vec![0; rows.len()]);
    for (place, item) in after_prerequisites(&pairs, &vec![0.0; rows.len()]).into_iter().enumerate()
    {
        places[item] = place;
    }
    let pairs = pairs.into_iter().map(|(item, first)| (item as usize, first as usize));
    let closing = pairs.filter(|&(item, first)| places[first] >= places[item]);
    closing
        .map(|(item, first)| format!("{} requires {}", rows[item].name(), rows[first].name()))
        .collect()
}

/// By day, week, month or year, whichever gives at most about a hundred columns.
fn over_time(census: &Census) -> Result<Option<OverTime>> {
    let dated = census
        .days
        .iter()
        .filter_map(|(&day, own)| Some((date(1970, 1, 1).checked_add(day.days()).ok()?, own)));
    let mut days: Vec<_> = dated.collect();
    // A few wrong dates must not squeeze the others into one column.
    let strays = days.iter().map(|day| day.1.events).sum::<u64>() / 200;
    for _ in 0..2 {
        let sums = days
            .iter()
            .rev()
            .scan(0, |sum, day| Some(std::mem::replace(sum, *sum + day.1.events) + day.1.events));
        days.truncate(days.len() - sums.take_while(|&sum| sum <= strays).count());
        days.reverse();
    }
    let Some(((first, _), (last, _))) = days.first().zip(days.last()) else { return Ok(None) };
    let (period, unit, first, format) = match first.duration_until(*last).as_hours() / 24 {
        ..=90 => ("day", Unit::Day, *first, "%-d %b %y"),
        91..=600 => ("week", Unit::Week, *first, "%-d %b %y"),
        601..=3600 => ("month", Unit::Month, first.first_of_month(), "%b %Y"),
        _ => ("year", Unit::Year, first.first_of_year(), "%Y"),
    };
    let step = match unit {
        Unit::Day => 1.day(),
        Unit::Week => 1.week(),
        Unit::Month => 1.month(),
        _ => 1.year(),
    };
    let starts: Vec<Date> = first.series(step).take_while(|start| start <= last).collect();
    let mut periods = vec![(0, HashSet::<usize>::default()); starts.len()];
    for (day, own) in &days {
        let (events, learners) = &mut periods[starts.partition_point(|start| start <= day) - 1];
        *events += own.events;
        learners.extend(&own.learners);
    }
    let counts = Vec::from_iter(periods.iter().map(|own| (own.1.len() >= FEWEST).then_some(own.0)));
    let x = Axis::of_places(
        starts.iter().map(|start| start.strftime(format).to_string()).collect(),
        4,
        "",
    );
    let chart = counts.iter().any(Option::is_some).then(|| charts::columns(x, "Events", &counts));
    Ok(chart.transpose()?.map(|chart| OverTime { period, chart }))
}
