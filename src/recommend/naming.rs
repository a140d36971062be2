//! From item numbers back to the host's ids. Equal items and reasons of one call are shared.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::call::Call;
use super::catalogue::Run;
use super::offers::Keys;
use super::reasons::{Pick, Why};
use super::{Entry, Item, Reason, ReasonCode};
use crate::dataset::{Records, Task};
use crate::store::Key;

pub(super) struct Naming<'a> {
    call: &'a Call<'a>,
    /// Both by the address of a run.
    items: HashMap<usize, Arc<Item>>,
    reasons: HashMap<(Why, Option<usize>), Arc<Reason>>,
}

fn address(run: &Run) -> usize {
    std::ptr::from_ref(run).addr()
}

impl<'a> Naming<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self { call, items: HashMap::default(), reasons: HashMap::default() }
    }

    pub fn entries(&mut self, picks: &[Pick], (records, keys): &(Records, Keys)) -> Vec<Entry> {
        let Call { catalogue, offers, request, .. } = self.call;
        let courses = LazyCell::new(|| -> HashSet<Key> {
            let enrolled = records.enrolments.iter().map(|event| event.course);
            enrolled.chain(records.activity.iter().filter_map(|sitting| sitting.course)).collect()
        });
        let concepts = LazyCell::new(|| -> HashSet<Key> {
            records.activity.iter().filter_map(|sitting| sitting.concept).collect()
        });
        let target = request.target.and_then(|id| catalogue.ids.key(id));
        let in_own_course =
            |run: &&Run| catalogue.course_of(run).is_some_and(|key| courses.contains(&key));
        let entry = |&Pick { item, score, why }: &Pick| {
            // A concept is offered in one of the learner's own courses, if it can be.
            let mut open = offers.runs(item, keys);
            let several = request.task == Task::Concept && open.clone().nth(1).is_some();
            let offered = several
                .then(|| open.clone().find(in_own_course))
                .flatten()
                .or_else(|| open.next())?;
            // A reason names the very copy that the learner met.
            let met = why.item.and_then(|item| match catalogue.runs.row(item as usize) {
                [only] => Some(only),
                runs => (runs.iter().find(|run| Some(run.key) == target))
                    .or_else(|| runs.iter().find(|run| concepts.contains(&run.key)))
                    .or_else(|| runs.iter().find(in_own_course))
                    .or(runs.first()),
            });
            Some(Entry { item: self.item(offered), score, reason: self.reason(why, met, records) })
        };
        picks.iter().filter_map(entry).collect()
    }

    fn item(&mut self, run: &Run) -> Arc<Item> {
        self.items
            .entry(address(run))
            .or_insert_with(|| self.call.catalogue.item(run).into())
            .clone()
    }

    fn reason(&mut self, why: Why, met: Option<&Run>, records: &Records) -> Arc<Reason> {
        let (key, catalogue) = ((why, met.map(address)), self.call.catalogue);
        if why.code == ReasonCode::PopularInGroup {
            return Reason { code: why.code, item: None, subject: records.group.clone() }.into();
        }
        if let Some(reason) = self.reasons.get(&key) {
            return reason.clone();
        }
        let names = if why.code == ReasonCode::SameTeacher {
            &catalogue.teachers
        } else {
            &catalogue.topics
        };
        let subject = why.subject.map(|number| names.get(number).into());
        let reason = Reason { code: why.code, item: met.map(|run| self.item(run)), subject };
        self.reasons.entry(key).or_insert(reason.into()).clone()
    }
}
