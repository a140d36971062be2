//! "What is happening in my course?" (TTRKRec, section 5.7).

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use super::census::Census;
use super::charts::{self, Axis};
use super::{FEWEST, Recommend};
use crate::dataset::{Contact, DAY, Dataset, Task};
use crate::error::{Result, Status};
use crate::progress::Report;
use crate::record::excerpt;
use crate::store::{ItemRow, Snapshot};

/// The most contacts that are read, the most learners whose lists are made, and the rows of a table.
const MOST_CONTACTS: usize = 3_000_000;
const MOST_LISTS: usize = 2000;
const ROWS: usize = 5;
/// A learner who has been away for this long has stopped.
const AWAY: i64 = 14 * DAY;
/// Coming back to a concept after this long is a new visit.
const BREAK: i64 = 30 * 60 * 1000;

#[derive(Default, Serialize)]
pub(super) struct Course {
    pub id: String,
    name: String,
    /// The rest is empty if they are too few.
    learners: usize,
    concepts: usize,
    has_positions: bool,
    /// The share of the concepts that the middle learner has met.
    median_share: f64,
    reach: Option<String>,
    stops: Vec<Row>,
    detours: Vec<Row>,
    low_scores: Vec<Row>,
    returns: Vec<Row>,
    pointed_to: Vec<Row>,
}

/// One concept in one table.
#[derive(Serialize)]
struct Row {
    /// From 1.
    place: usize,
    name: String,
    learners: usize,
    /// Their share of those who met it or, for scores, their mean.
    value: f64,
    /// For a detour, where most went.
    to: Option<String>,
}

/// The learners who did each thing with one concept.
#[derive(Clone, Default)]
struct Tally {
    met: usize,
    stopped: usize,
    returned: usize,
    scores: Vec<f32>,
    /// By the place of the next new concept, where that is not the planned one.
    detours: HashMap<usize, usize>,
    pointed: usize,
}

/// A course's concepts in order.
struct Syllabus {
    /// Each with its rank. Concepts of one rank can be taken in any order.
    items: Vec<(u32, u32)>,
    places: HashMap<u32, usize>,
    names: Vec<String>,
}

impl Syllabus {
    fn new(data: &Dataset, course: u32, rows: &[ItemRow]) -> Self {
        let usual = data.order();
        let rank = |item| data.facts.place(item, course).and_then(|place| place.rank);
        let key =
            |&item: &u32| (rank(item).map_or((1, usual[item as usize]), |rank| (0, rank)), item);
        let mut keys: Vec<_> =
            data.facts.topics.items.row(course as usize).iter().map(key).collect();
        keys.sort_unstable();
        let ranked = (0..).zip(keys.chunk_by(|a, b| a.0 == b.0));
        let items: Vec<_> =
            ranked.flat_map(|(rank, tied)| tied.iter().map(move |own| (rank, own.1))).collect();
        let name = |(place, &(_, item)): (usize, &(u32, u32))| {
            let id = &data.items[item as usize].ids[0];
            format!("{}. {}", place + 1, rows[rows.partition_point(|row| row.id < *id)].name())
        };
        let (places, names) = (
            items.iter().map(|own| own.1).zip(0..).collect(),
            items.iter().enumerate().map(name).collect(),
        );
        Self { items, places, names }
    }

    /// Adds one learner's contacts in the course, and gives how many concepts they have met.
    fn count(&self, contacts: &[&Contact], now: Option<i64>, tallies: &mut [Tally]) -> usize {
        let mut met: HashMap<usize, (bool, Option<f32>)> = HashMap::default();
        let (mut last, mut newest): (Option<&Contact>, Option<usize>) = (None, None);
        for contact in contacts {
            let place = self.places[&contact.item];
            let is_visit = last.is_some_and(|last| {
                let gap = contact.time.zip(last.time).map_or(0, |(now, then)| now - then);
                last.moment != contact.moment && (last.item != contact.item || gap > BREAK)
            });
            if let Some(own) = met.get_mut(&place) {
                *own = (own.0 || is_visit, contact.score.or(own.1));
            } else {
                let strays = |from: &usize| {
                    !(0..=1).contains(
                        &(i64::from(self.items[place].0) - i64::from(self.items[*from].0)),
                    )
                };
                if let Some(from) = newest.replace(place).filter(|from| is_visit && strays(from)) {
                    *tallies[from].detours.entry(place).or_default() += 1;
                }
                met.insert(place, (false, contact.score));
            }
            last = Some(contact);
        }
        for (&place, &(returned, score)) in &met {
            let tally = &mut tallies[place];
            (tally.met, tally.returned) = (tally.met + 1, tally.returned + usize::from(returned));
            tally.scores.extend(score);
        }
        let is_away =
            last.and_then(|last| last.time).zip(now).is_none_or(|(then, now)| now - then > AWAY);
        let furthest = met
            .keys()
            .copied()
            .max()
            .filter(|&own| self.items[own].0 < self.items[self.items.len() - 1].0);
        furthest.iter().filter(|_| is_away).for_each(|&place| tallies[place].stopped += 1);
        met.len()
    }
}

impl Course {
    pub fn new(
        cache: &Snapshot,
        census: &Census,
        wanted: Option<&str>,
        recommend: Recommend,
        report: Report,
    ) -> Result<Option<Self>> {
        let Census { rows, reader, students, .. } = census;
        let students_of =
            |row: &ItemRow| reader.courses.get(row.key).map_or(&[][..], |n| &students[n as usize]);
        let unknown =
            |id| Status::InvalidArgument.error(format!("there is no course `{}`", excerpt(id)));
        let busiest = || {
            rows.courses
                .iter()
                .filter(|row| students_of(row).len() >= FEWEST)
                .max_by_key(|row| (students_of(row).len(), row.opens))
        };
        let wanted = wanted.map(|id| rows.course(id).ok_or_else(|| unknown(id))).transpose()?;
        let Some(row) = wanted.or_else(busiest) else { return Ok(None) };
        let named = Self { id: row.id.clone(), name: row.name(), ..Self::default() };
        let (Some(course), FEWEST..) = (reader.courses.get(row.key), students_of(row).len()) else {
            return Ok(Some(named));
        };
        let learners: Vec<_> =
            students_of(row).iter().map(|&place| census.learners[place].clone()).collect();
        let data = Dataset::of_learners(cache, (&learners, MOST_CONTACTS), Task::Concept, report)?;
        let syllabus = Syllabus::new(&data, course, &rows.items);
        let now =
            crate::dataset::clock(&Vec::from_iter(data.studies.iter().map(|study| study.now())));
        let mut tallies = vec![Tally::default(); syllabus.items.len()];
        let within = |own: &&Contact| {
            syllabus.places.contains_key(&own.item) && own.course.is_none_or(|own| own == course)
        };
        let counts = data.studies.iter().map(|study| {
            syllabus.count(&Vec::from_iter(study.contacts.iter().filter(within)), now, &mut tallies)
        });
        let mut counts: Vec<usize> = counts.filter(|&count| count > 0).collect();
        if counts.len() < FEWEST {
            return Ok(Some(named));
        }
        counts.sort_unstable();

        let asked = data.studies.iter().step_by(data.studies.len().div_ceil(MOST_LISTS));
        let lists = recommend(&Vec::from_iter(asked.map(|study| &*study.id)), &row.id)?.lists;
        let ids = syllabus.items.iter().zip(0..).flat_map(|(own, place)| {
            data.items[own.1 as usize].ids.iter().map(move |id| (id, place))
        });
        let places: HashMap<&String, usize> = ids.collect();
        let firsts = lists.iter().filter_map(|list| places.get(&list.entries.first()?.item.id));
        firsts.for_each(|&place| tallies[place].pointed += 1);

        let share = |count: usize, of: usize| (count, count as f64 / of as f64);
        let table = |figures: &dyn Fn(&Tally) -> (usize, f64), order: fn(&Row) -> f64| {
            let row = |(place, tally): (usize, &Tally)| {
                let (learners, value) = figures(tally);
                let to = tally
                    .detours
                    .iter()
                    .filter(|own| *own.1 >= FEWEST)
                    .max_by_key(|own| (own.1, Reverse(own.0)));
                let (name, to) =
                    (syllabus.names[place].clone(), to.map(|own| syllabus.names[*own.0].clone()));
                (learners >= FEWEST).then_some(Row { place: place + 1, name, learners, value, to })
            };
            let mut rows: Vec<Row> = tallies.iter().enumerate().filter_map(row).collect();
            rows.sort_by(|a, b| order(b).total_cmp(&order(a)));
            rows.truncate(ROWS);
            rows
        };
        let by_learners: fn(&Row) -> f64 = |row| row.learners as f64;
        let mean = |scores: &[f32]| {
            (scores.len(), f64::from(scores.iter().sum::<f32>()) / scores.len() as f64)
        };
        let reach =
            Vec::from_iter(tallies.iter().map(|own| (own.met >= FEWEST).then_some(own.met as u64)));
        let x = Axis::of_places(
            (1..=reach.len()).map(|n| n.to_string()).collect(),
            10,
            "Place in the syllabus",
        );
        Ok(Some(Self {
            learners: counts.len(),
            concepts: tallies.len(),
            has_positions: !data.facts.syllabi.row(course as usize).is_empty(),
            median_share: share(counts[counts.len() / 2], tallies.len()).1,
            reach: Some(charts::columns(x, "Learners", &reach)?),
            stops: table(&|own| share(own.stopped, own.met), by_learners),
            detours: table(&|own| share(own.detours.values().sum(), own.met), by_learners),
            low_scores: table(&|own| mean(&own.scores), |row| -row.value),
            returns: table(&|own| share(own.returned, own.met), |row| row.value),
            pointed_to: table(&|own| share(own.pointed, lists.len()), by_learners),
            ..named
        }))
    }
}
