//! Why each item is in a list: the strongest piece of evidence for it, of the kinds that the list
//! was made from.
//!
//! A piece's strength is roughly the chance that it gives the item, times the weight of its voice.
//! A network has no pieces, so the counts of what it was trained on speak for it.

use foldhash::HashMap;

use super::ReasonCode::{self, *};
use super::call::Call;
use crate::dataset::{Links, Task, Trail};
use crate::models::counts::Cell;
use crate::models::ensemble::Voice;
use crate::models::{Query, Ranking};

/// A reason that rests on fewer other learners would say too much about them.
const FEWEST_LEARNERS: u32 = 5;
const LISTED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Why {
    pub code: ReasonCode,
    pub item: Option<u32>,
    /// The number of a teacher or a topic.
    pub subject: Option<u32>,
}

impl Why {
    pub fn plain(code: ReasonCode) -> Self {
        Self { code, item: None, subject: None }
    }

    pub fn of(code: ReasonCode, item: u32) -> Self {
        Self { code, item: Some(item), subject: None }
    }
}

/// One place in a list.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub item: u32,
    pub score: f32,
    pub why: Why,
}

struct Search<'a> {
    call: &'a Call<'a>,
    query: &'a Query<'a>,
    trail: &'a Trail,
    voices: &'a [(Voice, f32)],
    recent: Vec<(u32, f32)>,
    /// Latest first, with weights that fall slowly.
    whole: Vec<(u32, f32)>,
    picks: Vec<Pick>,
    /// The place of each item in `picks`, and the strength of its reason.
    places: HashMap<u32, usize>,
    strengths: Vec<f32>,
    /// A bit that is set for each item of `picks`, and for few others. It spares most look-ups.
    listed: [u64; LISTED],
}

pub(super) fn explain(
    list: &Ranking,
    query: &Query,
    trail: &Trail,
    voices: &[(Voice, f32)],
    call: &Call,
) -> Vec<Pick> {
    let slowly = |((item, _), back): ((u32, f32), u16)| (item, 0.5 + 1.0 / f32::from(back + 2));
    let mut search = Search {
        call,
        query,
        trail,
        voices,
        recent: trail.recent(),
        whole: trail.whole().into_iter().zip(0..).map(slowly).collect(),
        picks: list
            .iter()
            .map(|&(item, score)| Pick { item, score, why: Why::plain(Available) })
            .collect(),
        places: list.iter().map(|entry| entry.0).zip(0..).collect(),
        strengths: vec![0.0; list.len()],
        listed: [0; LISTED],
    };
    list.iter().for_each(|own| search.listed[own.0 as usize / 64 % LISTED] |= 1 << (own.0 % 64));
    search.other_learners();
    search.syllabus();
    search.content();
    search.own_history();
    search.picks
}

impl Search<'_> {
    /// The weight of the strongest of these voices that the list was made from.
    fn weight(&self, speakers: &[Voice]) -> f32 {
        let speaking = self.voices.iter().filter(|voice| speakers.contains(&voice.0));
        speaking.fold(0.0, |most, voice| voice.1.max(most))
    }

    /// As [`Self::weight`]. The catalogue alone places an item that the model has not met.
    fn weight_for(&self, item: u32, speakers: &[Voice]) -> f32 {
        if item as usize >= self.call.catalogue.known() { 1.0 } else { self.weight(speakers) }
    }

    fn offer(&mut self, place: usize, strength: f32, why: Why) {
        if strength > self.strengths[place] && why.item != Some(self.picks[place].item) {
            (self.strengths[place], self.picks[place].why) = (strength, why);
        }
    }

    fn offer_row(&mut self, cells: impl Iterator<Item = Cell>, weight: f32, why: Why) {
        for Cell { item, weight: rate, learners } in cells.take_while(|_| weight > 0.0) {
            if self.listed[item as usize / 64 % LISTED] >> (item % 64) & 1 == 0 {
                continue;
            }
            let Some(&place) = self.places.get(&item) else { continue };
            // The learner may be one of them.
            let own = || self.query.study.contacts.iter().any(|contact| contact.item == item);
            if learners > FEWEST_LEARNERS || learners == FEWEST_LEARNERS && !own() {
                self.offer(place, weight * rate, why);
            }
        }
    }

    fn other_learners(&mut self) {
        let (counts, trail) = (&self.call.model.sources().counts, self.trail);
        let markov = self.weight(&[Voice::Next, Voice::Soon, Voice::Sequence]);
        let elsewhere =
            trail.open_courses().skip(1).map(|step| (step.item, self.weight(&[Voice::Elsewhere])));
        let followed = self.recent.iter().map(|&(item, weight)| (item, markov * weight));
        for (item, weight) in Vec::from_iter(followed.chain(elsewhere)) {
            self.offer_row(counts.soon.row(item as usize), weight, Why::of(Follows, item));
        }
        let ease = self.weight(&[Voice::Ease, Voice::EaseRecent, Voice::Sequence, Voice::Tensor]);
        for (item, weight) in self.whole.clone() {
            self.offer_row(counts.ease.row(item as usize), ease * weight, Why::of(AlsoTook, item));
        }
        let assigned = self.weight(&[Voice::Assigned]) / trail.assigned.len() as f32;
        for &item in &trail.assigned {
            self.offer_row(counts.assigned.row(item as usize), assigned, Why::of(AlsoTook, item));
        }
        if let Some(group) = self.query.study.group {
            self.offer_row(
                counts.of_group(group),
                self.weight(&[Voice::Group]),
                Why::plain(PopularInGroup),
            );
        }
        // Every model falls back on popularity.
        let popular = self.weight(&[Voice::Popular]).max(1e-6);
        let trending = self.picks.iter().filter_map(|&Pick { item, .. }| {
            let own = counts.popularity.get(item as usize)?;
            Some(Cell { item, weight: own.trend, learners: own.learners as u32 })
        });
        self.offer_row(Vec::from_iter(trending).into_iter(), popular, Why::plain(Trending));
    }

    fn syllabus(&mut self) {
        let (facts, trail) = (&self.call.catalogue.facts, self.trail);
        let passed = std::cell::LazyCell::new(|| self.call.passed(self.query));
        let mut found = Vec::new();
        for (place, &Pick { item, .. }) in self.picks.iter().enumerate() {
            let weight = self.weight_for(item, &[Voice::Syllabus]);
            for (step, back) in trail.open_courses().zip(1_u16..) {
                let ahead = || facts.place(item, step.course?)?.rank?.checked_sub(step.rank?);
                let strength = |ahead: u32| weight * 1.5 / ahead.max(1) as f32 / f32::from(back);
                found.extend(
                    ahead().map(|ahead| (place, strength(ahead), Why::of(NextInCourse, step.item))),
                );
            }
            for own in facts.places.row(item as usize) {
                let begun = trail.steps.iter().any(|step| step.course == Some(own.course));
                let rank = own.rank.filter(|&rank| !begun && rank < 10);
                found.extend(rank.map(|rank| {
                    (place, weight * 0.05 / (rank + 1) as f32, Why::plain(StartOfCourse))
                }));
            }
            let required = facts.prerequisites.owners.row(item as usize);
            let latest = self.whole.iter().find(|own| required.contains(&own.0));
            let latest =
                latest.filter(|_| required.iter().all(|first| passed.binary_search(first).is_ok()));
            found.extend(latest.map(|&(first, recency)| {
                (place, weight * 0.2 * recency, Why::of(PrerequisitesMet, first))
            }));
        }
        found.into_iter().for_each(|(place, strength, why)| self.offer(place, strength, why));
    }

    fn content(&mut self) {
        let facts = &self.call.catalogue.facts;
        let same_topic =
            if self.call.request.task == Task::Course { SameTopic } else { SameCourse };
        for (links, code) in [(&facts.teachers, SameTeacher), (&facts.topics, same_topic)] {
            let Links { items, owners } = links;
            // The latest item of the history that has each teacher or topic.
            let mut latest: HashMap<u32, (u32, f32)> = HashMap::default();
            for &own in self.whole.iter().rev() {
                latest.extend(owners.row(own.0 as usize).iter().map(|&owner| (owner, own)));
            }
            for place in 0..self.picks.len() {
                let item = self.picks[place].item;
                let weight = self
                    .weight_for(item, &[Voice::Content])
                    .max(0.01 * self.weight(&[Voice::Sequence]));
                for &owner in owners.row(item as usize) {
                    let Some(&(met, recency)) = latest.get(&owner) else { continue };
                    let subject = (code != SameCourse).then_some(owner);
                    let strength = weight * recency / items.row(owner as usize).len() as f32;
                    self.offer(place, strength, Why { code, item: Some(met), subject });
                }
            }
        }
    }

    fn own_history(&mut self) {
        let unfinished = 0.5 * self.weight(&[Voice::Unfinished]);
        for step in &self.trail.steps {
            match self.places.get(&step.item) {
                Some(&place) if self.query.has_done(step.item) => {
                    self.offer(place, 1e-3, Why::plain(Retake))
                }
                Some(&place) => self.offer(place, unfinished, Why::plain(Unfinished)),
                None => {}
            }
        }
    }
}
