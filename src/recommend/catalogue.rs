//! The catalogue as a model sees it: which course, if any, a list names for each item.

use std::sync::Arc;

use crate::dataset::{CourseItems, ItemName};
use crate::record::ItemStatus;
use crate::store::CourseRow;

/// A course as a list shows it.
#[derive(Debug, PartialEq, Eq)]
pub struct Item {
    pub id: String,
    pub title: Option<String>,
}

struct Run {
    item: Arc<Item>,
    opens: Option<i64>,
    closes: Option<i64>,
}

pub(crate) struct Catalogue {
    pub numbers: CourseItems,
    /// Each item's courses that are not retired, the latest to open first.
    runs: Vec<Vec<Run>>,
}

impl Catalogue {
    pub fn new(items: &[ItemName], mut courses: Vec<CourseRow>) -> Self {
        let numbers = CourseItems::new(items, &courses);
        let mut runs: Vec<Vec<Run>> = items.iter().map(|_| Vec::new()).collect();
        courses.sort_by_key(|course| course.opens);
        for CourseRow { key, id, title, status, opens, closes, .. } in courses.into_iter().rev() {
            if let (Some(number), ItemStatus::Active) = (numbers.get(key), status) {
                runs[number as usize].push(Run {
                    item: Arc::new(Item { id, title }),
                    opens,
                    closes,
                });
            }
        }
        Self { numbers, runs }
    }

    /// The course that is offered for an item at a time.
    pub fn open_run(&self, item: u32, as_of: i64) -> Option<&Arc<Item>> {
        let open = |run: &&Run| {
            run.opens.is_none_or(|t| t <= as_of) && run.closes.is_none_or(|t| as_of < t)
        };
        self.runs[item as usize].iter().find(open).map(|run| &run.item)
    }

    /// The items that have no such course.
    pub fn closed(&self, as_of: i64) -> Vec<u32> {
        (0..self.runs.len() as u32).filter(|&item| self.open_run(item, as_of).is_none()).collect()
    }
}
