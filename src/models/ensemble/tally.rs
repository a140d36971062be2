//! One learner's sums over the count models and the catalogue, and the lists that they propose.

use candle_core::Result;
use strum::{EnumCount, VariantArray};

use super::{Sources, Voice};
use crate::dataset::{COURSES_AT_ONCE, Trail};
use crate::models::counts::{Sums, Table, day_row};
use crate::models::{Proposal, Query, Ranking, Scope, continue_with};

/// How far the syllabus is followed each way, in items that qualify.
const SYLLABUS_REACH: usize = 24;
/// A teacher or topic with more items proposes none.
const LARGEST_PROPOSING: usize = 256;
/// The candidates of each voice, and the rank at which one counts half in their fusion.
pub(super) const DEPTH: usize = 40;
const HALF_RANK: f32 = 4.0;
/// The trending items that join a shortlist.
const TRENDING: usize = 64;

/// A sum for each item or, for the last four, for each teacher or topic.
#[derive(Clone, Copy, PartialEq, EnumCount, VariantArray)]
pub(super) enum Sum {
    Next,
    NextBefore,
    Soon,
    SoonRecent,
    Elsewhere,
    Ease,
    EaseRecent,
    Syllabus,
    Content,
    Assigned,
    Group,
    Day,
    Fortnight,
    Unfinished,
    Fused,
    Teachers,
    TeachersRecent,
    Topics,
    TopicsRecent,
}

impl Sum {
    /// The one that a voice ranks by, unless it is a network or popularity.
    fn of(voice: Voice) -> Option<Self> {
        Some(match voice {
            Voice::Sequence | Voice::Tensor | Voice::Popular => return None,
            Voice::Next => Self::Next,
            Voice::Soon => Self::SoonRecent,
            Voice::Elsewhere => Self::Elsewhere,
            Voice::Ease => Self::Ease,
            Voice::EaseRecent => Self::EaseRecent,
            Voice::Syllabus => Self::Syllabus,
            Voice::Content => Self::Content,
            Voice::Assigned => Self::Assigned,
            Voice::Group => Self::Group,
            Voice::Day => Self::Day,
            Voice::Unfinished => Self::Unfinished,
        })
    }
}

/// A tally's memory: its sums, and for each item whether the learner's list leaves it out.
pub(super) type Scratch = (Vec<Sums>, Vec<bool>);

/// One learner, with what the networks found for them.
#[derive(Clone, Copy)]
pub(super) struct Learner<'a> {
    pub query: &'a Query<'a>,
    pub trail: &'a Trail,
    pub sequence: Option<&'a Proposal>,
    pub tensor: Option<&'a Proposal>,
}

/// Serves one learner after another. Unless a network speaks or evidence is wanted, the catalogue
/// may have more items than the counts know.
pub struct Tally<'a> {
    pub(super) sources: &'a Sources,
    pub(super) scope: Scope<'a>,
    pub(super) learner: Learner<'a>,
    /// What the sequence model and the tensor stage make of a shortlist, in place of the learner's.
    shortlists: [Option<Proposal>; 2],
    /// The voice that speaks alone, if one does.
    alone: Option<Voice>,
    sums: Vec<Sums>,
    closed: &'a [bool],
    excluded: Vec<bool>,
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.clear();
            let scratch = (std::mem::take(&mut self.sums), std::mem::take(&mut self.excluded));
            self.sources.spare.lock().push(scratch);
        }
    }
}

impl<'a> Tally<'a> {
    /// `first` is not counted until it is given to `turn_to`.
    pub(super) fn new(
        sources: &'a Sources,
        scope: Scope<'a>,
        closed: &'a [bool],
        first: Learner<'a>,
    ) -> Self {
        let size = |sum| match sum {
            Sum::Teachers | Sum::TeachersRecent => scope.facts.teachers.items.rows(),
            Sum::Topics | Sum::TopicsRecent => scope.facts.topics.items.rows(),
            _ => closed.len(),
        };
        let (mut sums, mut excluded) = sources.spare.lock().pop().unwrap_or_default();
        sums.resize_with(Sum::COUNT, Sums::default);
        sums.iter_mut().zip(Sum::VARIANTS).for_each(|(sums, &sum)| sums.grow_to(size(sum)));
        excluded.resize(closed.len().max(excluded.len()), false);
        let (shortlists, alone) = Default::default();
        Self { sources, scope, learner: first, shortlists, alone, sums, closed, excluded }
    }

    fn clear(&mut self) {
        self.learner.query.excluded.iter().for_each(|&item| self.excluded[item as usize] = false);
        self.sums.iter_mut().for_each(Sums::clear);
        self.shortlists = Default::default();
    }

    pub(super) fn turn_to(&mut self, learner: Learner<'a>) {
        self.clear();
        learner.query.excluded.iter().for_each(|&item| self.excluded[item as usize] = true);
        self.learner = learner;
    }

    /// What the sequence model and the tensor stage propose.
    pub(super) fn proposals(&self) -> [Option<&Proposal>; 2] {
        let [sequence, tensor] = &self.shortlists;
        [sequence.as_ref().or(self.learner.sequence), tensor.as_ref().or(self.learner.tensor)]
    }

    /// Lets the networks rank what has been counted, and what is trending.
    pub(super) fn shortlist(&mut self, depth: usize) -> Result<()> {
        use Sum::*;
        let near = [
            Next, SoonRecent, Elsewhere, EaseRecent, Syllabus, Content, Assigned, Group, Unfinished,
        ];
        let mut items: Vec<u32> = self.trending().take(TRENDING).map(|entry| entry.0).collect();
        items.extend(self.list(Voice::Ease, 4 * DEPTH).iter().map(|entry| entry.0));
        let counted = near.iter().flat_map(|&sum| self.sum(sum).iter());
        items.extend(counted.filter(|own| own.1 > 0.0 && self.qualifies(own.0)).map(|own| own.0));
        items.sort_unstable();
        items.dedup();
        let (Sources { sequence, tensor, .. }, learner) = (self.sources, self.learner);
        let networks = [
            sequence.as_ref().map(|own| &own.scorer).zip(learner.sequence),
            tensor.as_ref().map(|own| &own.scorer).zip(learner.tensor),
        ];
        for (shortlist, network) in self.shortlists.iter_mut().zip(networks) {
            let network = network.filter(|own| !own.1.vector.is_empty());
            *shortlist =
                network.map(|(scorer, own)| scorer.among(own, &items, depth)).transpose()?;
        }
        Ok(())
    }

    pub(super) fn sum(&self, sum: Sum) -> &Sums {
        &self.sums[sum as usize]
    }

    pub fn qualifies(&self, item: u32) -> bool {
        !(self.closed[item as usize] | self.excluded[item as usize])
    }

    fn wants(&self, sum: Sum) -> bool {
        self.alone.is_none_or(|voice| Sum::of(voice) == Some(sum))
    }

    /// Adds up everything that voices and evidence are made of, or what a voice that is `alone` needs.
    pub(super) fn count(&mut self, alone: Option<Voice>) {
        self.alone = alone;
        let (counts, Learner { query, trail, .. }) = (&self.sources.counts, self.learner);
        let (recent, whole) = (trail.recent(), trail.whole());
        let elsewhere = trail.open_courses().skip(1).zip(1..);
        let elsewhere = elsewhere.map(|(step, back)| (step.item, 0.8_f32.powi(back)));
        let share = 1.0 / trail.assigned.len() as f32;
        self.add_rows(Sum::Next, &counts.next, trail.moment(0));
        self.add_rows(Sum::NextBefore, &counts.next, trail.moment(1));
        self.add_rows(Sum::Soon, &counts.soon, trail.moment(0));
        self.add_rows(Sum::SoonRecent, &counts.soon, recent.iter().copied());
        self.add_rows(Sum::Elsewhere, &counts.soon, elsewhere);
        self.add_rows(Sum::Ease, &counts.ease, whole.iter().copied());
        self.add_rows(Sum::EaseRecent, &counts.ease, recent.iter().copied());
        self.add_rows(Sum::Assigned, &counts.assigned, trail.assigned.iter().map(|&i| (i, share)));
        if let Some(group) = query.study.group {
            self.sums[Sum::Group as usize]
                .add_all(counts.of_group(group).map(|cell| (cell.item, cell.weight)));
        }
        // What others chose around the time when this learner was last here.
        if let Some((time, clock)) = query.study.last_time().zip(counts.config.clock) {
            let day = day_row(time, clock).min(1 << 30) as u32;
            let around = |before: u32, after: u32| {
                let days = day.saturating_sub(after)..day + before + 1;
                days.clone().map(move |day| (day, 1.0 / days.len() as f32))
            };
            self.add_rows(Sum::Day, &counts.days, around(0, 1));
            self.add_rows(Sum::Fortnight, &counts.days, around(7, 7));
        }
        for (back, step) in (1_u16..).zip(trail.steps.iter().rev()) {
            if self.qualifies(step.item) {
                self.sums[Sum::Unfinished as usize].add(step.item, f32::from(back).recip());
            }
        }
        if self.wants(Sum::Syllabus) {
            self.count_syllabus(&recent);
        }
        if self.wants(Sum::Content) {
            self.count_content(&whole, &recent);
        }
    }

    fn add_rows(&mut self, sum: Sum, table: &Table, rows: impl Iterator<Item = (u32, f32)>) {
        if !self.wants(sum) {
            return;
        }
        let sums = &mut self.sums[sum as usize];
        for (row, weight) in rows {
            sums.add_all(table.row(row as usize).map(|cell| (cell.item, weight * cell.weight)));
        }
    }

    /// What comes next in each course, then what was skipped, and what the recent items unlock.
    fn count_syllabus(&mut self, recent: &[(u32, f32)]) {
        let (Scope { facts, courses, .. }, Learner { query, trail, .. }) =
            (self.scope, self.learner);
        let mut places: Vec<(u32, u32)> = trail
            .open_courses()
            .filter_map(|step| Some((step.course?, step.rank.unwrap_or(0))))
            .collect();
        for &course in
            if courses.is_empty() { &query.courses } else { courses }.iter().take(COURSES_AT_ONCE)
        {
            if places.iter().all(|place| place.0 != course) {
                places.push((course, 0));
            }
        }
        let mut found = Vec::new();
        for (back, (course, rank)) in (0..).zip(places) {
            let syllabus = facts.syllabi.row(course as usize);
            let (behind, ahead) = syllabus.split_at(syllabus.partition_point(|p| p.0 < rank));
            let mut walk = |entries: &mut dyn Iterator<Item = &(u32, u32)>, weight: f32| {
                let (mut at, mut distance) = (None, 0.0);
                let open = entries.filter(|entry| self.qualifies(entry.1));
                for &(rank, item) in open.take(SYLLABUS_REACH) {
                    distance += f32::from(at.replace(rank) != Some(rank));
                    found.push((item, weight / distance));
                }
            };
            let weight = if back == 0 { 1.0 } else { 0.08 * 0.8_f32.powi(back) };
            walk(&mut ahead.iter(), weight);
            walk(&mut behind.iter().rev(), 0.09 * weight);
        }
        for &(item, weight) in recent {
            let unlocked = facts.prerequisites.items.row(item as usize);
            found.extend(unlocked.iter().map(|&item| (item, 0.01 * weight)));
        }
        self.sums[Sum::Syllabus as usize].add_all(found);
    }

    /// How much of the history has each teacher and topic, weighted by their rarity.
    fn count_content(&mut self, whole: &[(u32, f32)], recent: &[(u32, f32)]) {
        let facts = self.scope.facts;
        let mean = 1.0 / whole.len() as f32;
        for (links, sum, history, scale) in [
            (&facts.teachers, Sum::Teachers, whole, mean),
            (&facts.teachers, Sum::TeachersRecent, recent, 0.4),
            (&facts.topics, Sum::Topics, whole, mean),
            (&facts.topics, Sum::TopicsRecent, recent, 0.4),
        ] {
            let [profile, content] = self
                .sums
                .get_disjoint_mut([sum as usize, Sum::Content as usize])
                .expect("the sums differ");
            let size = |owner: u32| links.items.row(owner as usize).len();
            for &(item, weight) in history {
                for &owner in links.owners.row(item as usize) {
                    let rarity = (1.0 + facts.items() as f32 / size(owner) as f32).ln();
                    profile.add(owner, scale * weight * rarity);
                }
            }
            for (owner, weight) in profile.best(16, |owner, _| size(owner) <= LARGEST_PROPOSING) {
                content.add_all(links.items.row(owner as usize).iter().map(|&item| (item, weight)));
            }
        }
    }

    /// What one voice proposes.
    pub fn list(&self, voice: Voice, depth: usize) -> Ranking {
        let of_network = |proposal: Option<&Proposal>| {
            proposal.iter().flat_map(|proposal| &proposal.list).take(depth).copied().collect()
        };
        match (Sum::of(voice), voice) {
            (Some(sum), _) => {
                self.sum(sum).best(depth, |item, sum| (sum > 0.0) & self.qualifies(item))
            }
            (_, Voice::Sequence) => of_network(self.proposals()[0]),
            (_, Voice::Tensor) => of_network(self.proposals()[1]),
            _ => self.trending().take_while(|entry| entry.1 > 0.0).take(depth).collect(),
        }
    }

    fn trending(&self) -> impl Iterator<Item = (u32, f32)> {
        let counts = &self.sources.counts;
        let (popularity, new) =
            (&*counts.popularity, counts.items() as u32..self.closed.len() as u32);
        let items = counts.trending.iter().copied().chain(new).filter(|&item| self.qualifies(item));
        items.map(|item| (item, popularity.get(item as usize).map_or(0.0, |own| own.trend)))
    }

    /// The `top` items by the reciprocal-rank fusion of these voices, or by the scores of a lone
    /// one. Where they run out, the list goes on by the sequence model and then by popularity.
    pub fn fused(&mut self, voices: &[(Voice, f32)], top: usize) -> Ranking {
        self.sums[Sum::Fused as usize].clear();
        let mut list = if let [(voice, _)] = voices {
            let list = self.list(*voice, top);
            self.sums[Sum::Fused as usize].add_all(list.iter().copied());
            list
        } else {
            for &(voice, weight) in voices {
                for (rank, (item, _)) in (0_u16..).zip(self.list(voice, DEPTH)) {
                    let share = weight * HALF_RANK / (HALF_RANK + f32::from(rank));
                    self.sums[Sum::Fused as usize].add(item, share);
                }
            }
            self.sum(Sum::Fused).best(top, |_, _| true)
        };
        if list.len() < top {
            let by_sequence = self.proposals()[0].map_or(&[][..], |proposal| &proposal.list);
            let rest = by_sequence.iter().map(|entry| entry.0);
            let rest = rest.chain(self.trending().map(|entry| entry.0));
            let mut met = foldhash::HashSet::default();
            let rest =
                rest.filter(|&item| self.sum(Sum::Fused).get(item) == 0.0 && met.insert(item));
            continue_with(&mut list, rest, top);
        }
        list
    }
}
