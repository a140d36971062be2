//! What the catalogue says of the items, in a model's numbers. It is read anew when it changes, so
//! a model follows a concept that has moved.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Contact, ItemName, Reader, Task};
use crate::error::Result;
use crate::ops::Jagged;
use crate::store::{ItemRow, Key, Snapshot};

/// One task's part of the catalogue, as the cache holds it.
#[derive(Default)]
pub struct CatalogueRows {
    pub items: Vec<ItemRow>,
    /// For concepts: every course, and [`Snapshot::resources`].
    pub courses: Vec<ItemRow>,
    pub resources: Vec<(Key, String, Key)>,
    /// The id and the courses of each. A concept has no teacher.
    pub teachers: Vec<(String, Vec<Key>)>,
    pub topics: Vec<(String, Vec<Key>)>,
    prerequisites: Vec<(Key, Key)>,
}

impl CatalogueRows {
    pub fn read(cache: &Snapshot, task: Task) -> Result<Self> {
        Ok(match task {
            Task::Course => Self {
                items: cache.courses()?,
                teachers: cache.courses_by_teacher()?,
                topics: cache.courses_by_topic()?,
                prerequisites: cache.course_prerequisites()?,
                ..Self::default()
            },
            Task::Concept => Self {
                items: cache.concepts()?,
                courses: cache.courses()?,
                resources: cache.resources()?,
                topics: cache.courses_by_topic()?,
                prerequisites: cache.concept_prerequisites()?,
                ..Self::default()
            },
        })
    }

    pub fn course(&self, id: &str) -> Option<&ItemRow> {
        let found = self.courses.binary_search_by(|course| course.id.as_str().cmp(id));
        found.ok().map(|at| &self.courses[at])
    }
}

/// Which items belong to which owners, both ways.
#[derive(Clone, Serialize, Deserialize)]
pub struct Links {
    /// Of each owner.
    pub items: Jagged,
    /// Of each item.
    pub owners: Jagged,
}

impl Links {
    fn new(items: Jagged, count: usize) -> Self {
        Self { owners: items.transposed(count), items }
    }
}

/// Where a concept is taught.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place {
    pub course: u32,
    /// Counts the distinct positions of the course's syllabus, from 0.
    pub rank: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Facts {
    pub teachers: Links,
    /// A concept's topics are its courses.
    pub topics: Links,
    /// An item owns those that require it.
    pub prerequisites: Links,
    /// Of each item, by course.
    pub places: Jagged<Place>,
    /// Of each course: the rank and the item of its concepts that have a position, in order.
    pub syllabi: Jagged<(u32, u32)>,
}

impl Facts {
    pub fn new(rows: &CatalogueRows, reader: &Reader, items: &[ItemName]) -> Self {
        let (numbers, count) = (&reader.items, items.len());
        let distinct = |keys: &Vec<Key>| numbers.distinct(keys.iter().copied());
        let of_owners =
            |owners: &[(String, _)]| owners.iter().map(|own| distinct(&own.1)).collect();
        let mut unlocked = vec![Vec::new(); count];
        for &(item, first) in &rows.prerequisites {
            if let Some(first) = numbers.get(first).filter(|&n| Some(n) != numbers.get(item)) {
                unlocked[first as usize].push(item);
            }
        }
        let courses = course_members(rows, reader, items);
        let (mut places, mut syllabi) = (vec![Vec::new(); count], Jagged::default());
        for (course, members) in (0..).zip(&courses) {
            let mut syllabus = Vec::new();
            for (rank, tied) in (0..).zip(members.chunk_by(|a, b| a.0 == b.0)) {
                for &(position, item) in tied {
                    places[item as usize].push(Place { course, rank: position.and(Some(rank)) });
                    syllabus.extend(position.and(Some((rank, item))));
                }
            }
            syllabi.push(syllabus);
        }
        let courses = courses.iter().map(|members| members.iter().map(|m| m.1).collect::<Vec<_>>());
        let topics =
            if reader.task == Task::Course { of_owners(&rows.topics) } else { courses.collect() };
        Self {
            teachers: Links::new(of_owners(&rows.teachers), count),
            topics: Links::new(topics, count),
            prerequisites: Links::new(unlocked.iter().map(distinct).collect(), count),
            places: places.into_iter().collect(),
            syllabi,
        }
    }

    pub fn items(&self) -> usize {
        self.places.rows()
    }

    pub fn place(&self, item: u32, course: u32) -> Option<Place> {
        let places = self.places.row(item as usize);
        places.binary_search_by_key(&course, |place| place.course).ok().map(|at| places[at])
    }

    /// The course that a contact names, or else those of its concept.
    pub fn courses_of(&self, contact: &Contact) -> impl Iterator<Item = u32> + use<'_> {
        let places =
            if contact.course.is_none() { self.places.row(contact.item as usize) } else { &[] };
        contact.course.into_iter().chain(places.iter().map(|place| place.course))
    }

    /// The items that are in none of these courses.
    pub fn outside(&self, courses: &[u32]) -> Vec<u32> {
        let mut outside = vec![true; self.items()];
        let members = courses.iter().flat_map(|&course| self.topics.items.row(course as usize));
        members.for_each(|&item| outside[item as usize] = false);
        (0..).zip(outside).filter(|own| own.1).map(|own| own.0).collect()
    }
}

/// The position and the item of each course's concepts, in order. Those without a position are last.
fn course_members(
    rows: &CatalogueRows,
    reader: &Reader,
    items: &[ItemName],
) -> Vec<Vec<(Option<u32>, u32)>> {
    // Of the runs of a series, the latest one says where a concept stands.
    let mut listed: Vec<&ItemRow> = rows.items.iter().filter(|row| row.course.is_some()).collect();
    listed.sort_by_key(|row| (row.retired, Reverse(row.opens), row.position.is_none()));
    let listed = listed.into_iter().filter_map(|row| {
        Some((reader.courses.get(row.course?)?, reader.items.get(row.key)?, row.position))
    });
    let (mut members, mut placed) = (Vec::from_iter(listed), vec![false; items.len()]);
    members.iter().for_each(|member| placed[member.1 as usize] = true);
    for (item, name) in (0..).zip(items).filter(|(item, _)| !placed[*item as usize]) {
        let met_in = name.courses.iter().filter_map(|id| reader.courses.get(rows.course(id)?.key));
        members.extend(met_in.map(|course| (course, item, None)));
    }
    members.sort_by_key(|member| (member.0, member.1));
    members.dedup_by_key(|member| (member.0, member.1));
    let mut courses = vec![Vec::new(); rows.courses.len()];
    for (course, item, position) in members {
        courses[course as usize].push((position, item));
    }
    for members in &mut courses {
        members.sort_by_key(|member| (member.0.is_none(), member.0));
    }
    courses
}
