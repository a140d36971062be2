//! The structure of the six hypergraphs (section 3.4.1), from a data set and a sample of learners.

use candle_core::{Device, Result};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::hypergraph::{Hypergraph, Neighbours};
use super::window;
use crate::dataset::{Facts, Step};
use crate::models::Random;
use crate::ops::{Jagged, Matrix, Sparse, map_parts};

/// Courses that join a course's hyperedge in Eq. 10.
const NEAREST_COURSES: usize = 5;
/// Learners that each learner attends to in Eq. 14.
const NEIGHBOUR_DRAWS: usize = 2;

/// A hypergraph, named by what a hyperedge holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Relation {
    /// Eq. 7
    CoursesOfLearner,
    /// Eq. 8
    LearnersOfCourse,
    /// Eq. 9
    LearnersOfTeacher,
    /// Eq. 10
    LearnersOfSimilarCourses,
    /// Eq. 11
    CoursesOfTeacher,
    /// Eq. 11 with topics for teachers.
    CoursesOfTopic,
}

impl Relation {
    pub(super) fn has_learner_vertices(self) -> bool {
        matches!(
            self,
            Self::LearnersOfCourse | Self::LearnersOfTeacher | Self::LearnersOfSimilarCourses
        )
    }
}

/// The parts of the hypergraphs that do not depend on which learners are sampled.
pub struct Relations {
    items: usize,
    /// `[courses, hyperedges]`. Where the vertices are learners, a learner is in a hyperedge once
    /// for each of their courses that leads to it.
    links: Vec<(Relation, Sparse)>,
    device: Device,
}

impl Relations {
    /// Leaves out the hypergraphs for which the data has nothing.
    pub fn new(sequences: &[&[Step]], facts: &Facts, device: &Device) -> Result<Self> {
        use Relation::*;
        let items = facts.items();
        let itself = (0..items as u32).map(|item| [item]).collect();
        let similar = similar_courses(&selections(sequences.iter().copied()), items)?;
        let edges = [
            (LearnersOfCourse, itself),
            (LearnersOfTeacher, facts.teachers.items.clone()),
            (LearnersOfSimilarCourses, similar),
            (CoursesOfTeacher, facts.teachers.items.clone()),
            (CoursesOfTopic, facts.topics.items.clone()),
        ];
        let names = Self::names_for(facts);
        let links = edges.into_iter().filter(|own| names.contains(&own.0));
        let links = links.map(|(relation, edges)| {
            Ok((relation, Sparse::new(edges, items, device)?.transposed()))
        });
        Ok(Self { items, links: links.collect::<Result<_>>()?, device: device.clone() })
    }

    /// Those for which a catalogue has anything.
    pub fn names_for(facts: &Facts) -> Vec<Relation> {
        use Relation::*;
        let [teachers, topics] = [&facts.teachers, &facts.topics].map(|own| own.items.bound() > 0);
        let all = [
            (CoursesOfLearner, true),
            (LearnersOfCourse, true),
            (LearnersOfTeacher, teachers),
            (LearnersOfSimilarCourses, true),
            (CoursesOfTeacher, teachers),
            (CoursesOfTopic, topics),
        ];
        all.into_iter().filter(|own| own.1).map(|own| own.0).collect()
    }

    /// The hypergraphs over these learners, none of whose sequences is empty.
    pub fn over<'a>(
        &self,
        learners: impl Iterator<Item = &'a [Step]>,
        random: &mut Random,
    ) -> Result<Graphs<'_>> {
        let (courses, device) = (selections(learners), &self.device);
        let learners = courses.transposed(self.items);
        let mut neighbour = |courses: &[u32]| {
            let shared = courses.choose(random).map(|&course| learners.row(course as usize));
            shared.and_then(|learners| learners.choose(random)).copied().unwrap_or_default()
        };
        let draws =
            (0..NEIGHBOUR_DRAWS).map(|_| courses.iter().map(&mut neighbour).collect()).collect();
        Ok(Graphs {
            relations: self,
            neighbours: Neighbours::new(&courses, draws, device)?,
            shares: Matrix::from_vec(
                courses.iter().map(|c| 1.0 / c.len() as f32).collect(),
                1,
                device,
            )?,
            enrolments: Sparse::new(courses, self.items, device)?,
        })
    }
}

/// All the hypergraphs over one sample of learners.
pub struct Graphs<'a> {
    relations: &'a Relations,
    /// `[learners, courses]`
    pub(super) enrolments: Sparse,
    /// One over each learner's number of courses.
    pub(super) shares: Matrix,
    pub(super) neighbours: Neighbours,
}

impl Graphs<'_> {
    /// `[courses, hyperedges]`
    pub(super) fn link(&self, relation: Relation) -> Sparse {
        let link = self.relations.links.iter().find(|link| link.0 == relation);
        link.map_or_else(|| self.enrolments.transposed(), |link| link.1.clone())
    }

    pub(super) fn hypergraph(&self, relation: Relation) -> Result<Hypergraph> {
        let learners = relation.has_learner_vertices().then(|| self.enrolments.clone());
        Hypergraph::new(
            learners.into_iter().chain([self.link(relation)]).collect(),
            &self.relations.device,
        )
    }
}

fn selections<'a>(learners: impl Iterator<Item = &'a [Step]>) -> Jagged {
    let distinct = |steps| {
        let mut items: Vec<u32> = window(steps).iter().map(|step| step.item).collect();
        items.sort_unstable();
        items.dedup();
        items
    };
    learners.map(distinct).collect()
}

/// Each course with its nearest ones, by the cosine of their sets of learners.
fn similar_courses(courses: &Jagged, items: usize) -> Result<Jagged> {
    let learners = courses.transposed(items);
    let all: Vec<u32> = (0..items as u32).collect();
    let blocks = map_parts(&all.chunks(256).collect::<Vec<_>>(), |block| {
        let mut shared = vec![0_u32; items];
        let nearest = |&course: &u32| {
            let mut met = Vec::new();
            for &learner in learners.row(course as usize) {
                for &other in courses.row(learner as usize).iter().filter(|&&other| other != course)
                {
                    if shared[other as usize] == 0 {
                        met.push(other);
                    }
                    shared[other as usize] += 1;
                }
            }
            let closeness = |other: u32| {
                let count = std::mem::take(&mut shared[other as usize]) as f32;
                (-count / (learners.row(other as usize).len() as f32).sqrt(), other)
            };
            let mut met: Vec<(f32, u32)> = met.into_iter().map(closeness).collect();
            if met.len() > NEAREST_COURSES {
                met.select_nth_unstable_by(NEAREST_COURSES, |a, b| {
                    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
                });
            }
            met.iter().take(NEAREST_COURSES).map(|near| near.1).chain([course]).collect::<Vec<_>>()
        };
        Ok(block.iter().map(nearest).collect::<Vec<_>>())
    })?;
    Ok(blocks.into_iter().flatten().collect())
}
