//! One task's catalogue as one model sees it. It is flat, so that it can be stored beside the model
//! and loaded at once.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Item;
use super::texts::{Ids, Texts};
use crate::dataset::{CatalogueRows, Facts, ItemName, ItemNumbers, Reader, Task};
use crate::error::Result;
use crate::ops::Jagged;
use crate::store::{ItemRow, Key, Snapshot};

/// One course of a series, or one concept in one course.
#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    pub key: Key,
    /// Its numbers among the catalogue's `ids` and `titles`.
    id: u32,
    pub title: u32,
    /// A concept's course, and its number among the `courses`.
    course: Option<(Key, u32)>,
    pub retired: bool,
    pub opens: Option<i64>,
    pub closes: Option<i64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Catalogue {
    /// The model's items come first, and then those that are newer.
    pub reader: Reader,
    pub facts: Facts,
    /// The facts of the model's items alone, if there are newer ones.
    known_facts: Option<Facts>,
    /// Of each of the model's items.
    pub completable: Vec<bool>,
    /// Of each item, the latest to open first.
    pub runs: Jagged<Run>,
    /// The items that may be closed to a request without any filter.
    pub limited: Vec<u32>,
    pub ids: Ids,
    titles: Texts,
    /// For concepts.
    pub courses: Ids,
    pub resources: Ids,
    /// The `resources` that teach each of the `ids`.
    taught_by: Jagged,
    pub teachers: Texts,
    pub topics: Texts,
    pub courses_of_topics: Jagged<Key>,
}

impl Catalogue {
    pub fn read(cache: &Snapshot, task: Task, known: &[ItemName]) -> Result<Self> {
        let rows = CatalogueRows::read(cache, task)?;
        let numbers = ItemNumbers::new(known, &rows.items, &[]);
        let new: Vec<ItemRow> =
            rows.items.iter().filter(|row| numbers.get(row.key).is_none()).cloned().collect();
        let items = [known, &ItemName::of(&new)].concat();
        let reader = Reader::new(task, &rows, &items);
        let ids_of = |rows: &[ItemRow]| Ids::new(rows.iter().map(|row| (row.key, row.id.as_str())));
        let (ids, courses) = (ids_of(&rows.items), ids_of(&rows.courses));
        let resources = Ids::new(rows.resources.iter().map(|row| (row.0, row.1.as_str())));
        let mut taught_by: HashMap<Key, Vec<u32>> = HashMap::default();
        for (_, resource, concept) in &rows.resources {
            taught_by.entry(*concept).or_default().extend(resources.texts.find(resource));
        }
        let by_id = || rows.items.chunk_by(|a, b| a.key == b.key);
        let names = |owners: &[(String, _)]| owners.iter().map(|owner| owner.0.as_str()).collect();
        let runs = runs(&rows, &reader, &items);
        let is_free = |run: &Run| !run.retired && run.opens.or(run.closes).is_none();
        Ok(Self {
            limited: (0..)
                .zip(runs.iter())
                .filter(|own| !own.1.iter().any(is_free))
                .map(|own| own.0)
                .collect(),
            facts: Facts::new(&rows, &reader, &items),
            known_facts: (!new.is_empty())
                .then(|| Facts::new(&rows, &Reader::new(task, &rows, known), known)),
            completable: known.iter().map(|item| item.completable).collect(),
            runs,
            titles: rows.items.iter().map(|row| row.title.as_deref().unwrap_or_default()).collect(),
            taught_by: by_id()
                .map(|own| taught_by.remove(&own[0].key).unwrap_or_default())
                .collect(),
            teachers: names(&rows.teachers),
            topics: names(&rows.topics),
            courses_of_topics: rows.topics.iter().map(|topic| topic.1.iter().copied()).collect(),
            reader,
            ids,
            courses,
            resources,
        })
    }

    /// How many of the items the model knows.
    pub fn known(&self) -> usize {
        self.completable.len()
    }

    pub fn known_facts(&self) -> &Facts {
        self.known_facts.as_ref().unwrap_or(&self.facts)
    }

    pub fn item(&self, run: &Run) -> Item {
        let resources = self.taught_by.row(run.id as usize).iter();
        Item {
            id: self.ids.texts.get(run.id).into(),
            title: Some(self.titles.get(run.title))
                .filter(|title| !title.is_empty())
                .map(String::from),
            course: run.course.map(|course| self.courses.texts.get(course.1).into()),
            resources: resources
                .map(|&resource| self.resources.texts.get(resource).into())
                .collect(),
        }
    }

    /// The course that a run is, or that it is in.
    pub fn course_of(&self, run: &Run) -> Option<Key> {
        match self.reader.task {
            Task::Course => Some(run.key),
            Task::Concept => run.course.map(|course| course.0),
        }
    }
}

fn runs(rows: &CatalogueRows, reader: &Reader, items: &[ItemName]) -> Jagged<Run> {
    let courses: HashMap<Key, u32> = rows.courses.iter().map(|row| row.key).zip(0..).collect();
    let by_id = rows.items.chunk_by(|a, b| a.key == b.key).zip(0..);
    let numbered = by_id.flat_map(|(own, id)| own.iter().map(move |row| (row, id)));
    let mut runs: Vec<Vec<Run>> = items.iter().map(|_| Vec::new()).collect();
    for ((row, id), title) in numbered.zip(0..) {
        let Some(item) = reader.items.get(row.key).map(|item| item as usize) else { continue };
        let run = |course: Option<Key>, &ItemRow { retired, opens, closes, .. }| Run {
            key: row.key,
            id,
            title,
            course: course.and_then(|key| Some((key, *courses.get(&key)?))),
            retired: retired || row.retired,
            opens,
            closes,
        };
        // A concept that the catalogue puts in no course is in those that its activity named.
        let met_in = items[item].courses.iter().filter(|_| row.course.is_none());
        let met_in: Vec<Run> =
            met_in.filter_map(|id| rows.course(id)).map(|own| run(Some(own.key), own)).collect();
        runs[item].extend(if met_in.is_empty() { vec![run(row.course, row)] } else { met_in });
    }
    for runs in &mut runs {
        runs.sort_by_key(|run| run.opens);
        runs.reverse();
    }
    runs.into_iter().collect()
}
