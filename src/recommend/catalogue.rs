//! The catalogue as a model sees it: what, if anything, a list names for each item.

use std::sync::Arc;

use foldhash::HashMap;

use crate::dataset::{CatalogueRows, Facts, ItemName, Reader, Task};
use crate::error::Result;
use crate::store::{ItemRow, Key, Snapshot};

/// A course or concept as a list shows it.
#[derive(Debug, PartialEq, Eq)]
pub struct Item {
    pub id: String,
    pub title: Option<String>,
    /// For a concept: its course, and the resources that teach it.
    pub course: Option<String>,
    pub resources: Vec<String>,
}

/// One course of a series, or one concept in one course.
struct Run {
    item: Arc<Item>,
    course: Option<Key>,
    opens: Option<i64>,
    closes: Option<i64>,
}

/// What a request may be offered.
pub(super) struct Window {
    pub as_of: i64,
    /// If there are any, only the concepts of these.
    pub courses: Vec<Key>,
}

pub(super) struct Catalogue {
    pub reader: Reader,
    pub facts: Facts,
    /// Each item's runs that are not retired, the latest to open first.
    runs: Vec<Vec<Run>>,
}

impl Catalogue {
    pub fn read(cache: &Snapshot, task: Task, items: &[ItemName]) -> Result<Self> {
        let all = CatalogueRows::read(cache, task)?;
        let reader = Reader::new(task, &all, items);
        let (facts, numbers) = (Facts::new(&all, &reader, items), &reader.items);
        let course_ids: HashMap<Key, &String> =
            all.courses.iter().map(|row| (row.key, &row.id)).collect();
        let mut taught_by: HashMap<Key, Vec<String>> = HashMap::default();
        for (_, resource, concept) in &all.resources {
            taught_by.entry(*concept).or_default().push(resource.clone());
        }
        let met_in = |row: ItemRow| {
            let names = numbers
                .get(row.key)
                .filter(|_| row.course.is_none())
                .map(|item| &items[item as usize].courses);
            let within = |&ItemRow { key, retired, opens, closes, .. }| ItemRow {
                course: Some(key),
                retired: retired || row.retired,
                opens,
                closes,
                ..row.clone()
            };
            let found: Vec<ItemRow> =
                names.into_iter().flatten().filter_map(|id| all.course(id)).map(within).collect();
            if found.is_empty() { vec![row] } else { found }
        };
        let rows = all.items.iter().cloned().flat_map(met_in);
        let mut rows: Vec<ItemRow> = rows.filter(|row| !row.retired).collect();
        rows.sort_by_key(|row| row.opens);

        let mut runs: Vec<Vec<Run>> = items.iter().map(|_| Vec::new()).collect();
        for ItemRow { key, id, title, opens, closes, course, .. } in rows.into_iter().rev() {
            let Some(number) = numbers.get(key) else { continue };
            let course_id = course.and_then(|key| course_ids.get(&key)).map(|&id| id.clone());
            let item = Item {
                id,
                title,
                course: course_id,
                resources: taught_by.get(&key).cloned().unwrap_or_default(),
            };
            runs[number as usize].push(Run { item: Arc::new(item), course, opens, closes });
        }
        Ok(Self { reader, facts, runs })
    }

    /// What is offered for an item: if possible, within one of the learner's `own` courses.
    pub fn offer(&self, item: u32, window: &Window, own: &[Key]) -> Option<&Arc<Item>> {
        let within =
            |run: &Run, courses: &[Key]| run.course.is_some_and(|course| courses.contains(&course));
        let mut open = self.runs[item as usize].iter().filter(|run| {
            run.opens.is_none_or(|time| time <= window.as_of)
                && run.closes.is_none_or(|time| window.as_of < time)
                && (window.courses.is_empty() || within(run, &window.courses))
        });
        open.clone().find(|run| within(run, own)).or_else(|| open.next()).map(|run| &run.item)
    }

    /// The items for which nothing is offered.
    pub fn closed(&self, window: &Window) -> Vec<u32> {
        (0..self.runs.len() as u32)
            .filter(|&item| self.offer(item, window, &[]).is_none())
            .collect()
    }
}
