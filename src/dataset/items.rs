//! The one place where the host's ids meet a model's item numbers.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::store::{CourseKey, CourseRow};

/// What one item of a model stands for: a course, or all the courses of a series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemName {
    pub ids: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
}

impl ItemName {
    pub(super) fn of_courses(courses: &[CourseRow]) -> Vec<Self> {
        let mut items: Vec<Self> = Vec::new();
        let mut of_series = HashMap::default();
        for CourseRow { id, series, .. } in courses {
            let next = items.len();
            let item =
                series.as_ref().map_or(next, |series| *of_series.entry(series).or_insert(next));
            if item == next {
                items.push(Self { ids: Vec::new(), series: series.clone() });
            }
            items[item].ids.push(id.clone());
        }
        items
    }
}

/// The item of each course in the catalogue that a model knows, by its series or by its id.
pub struct CourseItems(HashMap<CourseKey, u32>);

impl CourseItems {
    pub fn new(items: &[ItemName], courses: &[CourseRow]) -> Self {
        let (mut of_id, mut of_series) = (HashMap::default(), HashMap::default());
        for (number, item) in (0..).zip(items) {
            of_id.extend(item.ids.iter().map(|id| (id, number)));
            of_series.extend(item.series.as_ref().map(|series| (series, number)));
        }
        // A series declared since training takes the item of its first known course.
        for course in courses {
            if let (Some(series), Some(&number)) = (&course.series, of_id.get(&course.id)) {
                of_series.entry(series).or_insert(number);
            }
        }
        let item = |course: &CourseRow| match &course.series {
            Some(series) => of_series.get(series).copied(),
            None => of_id.get(&course.id).copied(),
        };
        Self(courses.iter().filter_map(|course| Some((course.key, item(course)?))).collect())
    }

    pub fn get(&self, course: CourseKey) -> Option<u32> {
        self.0.get(&course).copied()
    }
}
