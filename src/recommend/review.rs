//! What to revisit: low scores, long ago, and needed by what comes next.

use candle_core::Result;
use foldhash::HashMap;

use super::ReasonCode::{LongAgo, LowScore, NeededNext};
use super::call::Call;
use super::reasons::{Pick, Why};
use crate::dataset::{Contact, DAY};
use crate::models::Query;
use crate::record::Outcome;

/// The next items whose prerequisites count.
const NEXT: usize = 5;
/// After one sitting, half is taken to be forgotten in this many days or, without times, moments.
/// Each further day with a sitting adds as much again.
const HALF_LIFE: f32 = 21.0;
/// The weights of a score of 0, and of being needed by the very next item. Forgetting all is 1.
const WEAK: f32 = 2.0;
const NEEDED: f32 = 1.2;

pub(super) fn lists(queries: &[Query], call: &Call) -> Result<Vec<Vec<Pick>>> {
    // Allow and deny lists say what may be reviewed, and not where the learner is heading.
    let unfiltered =
        queries.iter().map(|query| Query { excluded: query.done.clone(), ..query.clone() });
    let next = call.without_filter().next(&unfiltered.collect::<Vec<_>>(), NEXT)?;
    Ok(queries.iter().zip(next).map(|(query, next)| list(query, &next, call)).collect())
}

fn list(query: &Query, next: &[Pick], call: &Call) -> Vec<Pick> {
    let mut needed: HashMap<u32, f32> = HashMap::default();
    for (place, pick) in next.iter().enumerate().rev() {
        let required = call.catalogue.facts.prerequisites.owners.row(pick.item as usize);
        needed.extend(required.iter().map(|&first| (first, NEEDED * 0.8_f32.powi(place as i32))));
    }
    let qualifies = call.qualifies(query);
    let open = |own: &&Contact| qualifies(own.item);
    let mut contacts: Vec<&Contact> = query.study.contacts.iter().filter(open).collect();
    contacts.sort_by_key(|contact| contact.item);
    let now = query.study.contacts.last().map_or(0, |contact| contact.moment);
    let pick = |own: &[&Contact]| {
        let last = own[own.len() - 1];
        let score = own.iter().rev().find_map(|contact| match contact.outcome {
            Outcome::Failed => contact.score.or(Some(0.0)),
            Outcome::Completed
                if contact.score.is_none() && own.iter().all(|c| c.score.is_none()) =>
            {
                Some(1.0)
            }
            _ => contact.score,
        });
        let days = |time: i64| call.offers.as_of.saturating_sub(time).max(0) as f32 / DAY as f32;
        let since = last.time.map_or((now - last.moment) as f32, days);
        let day = |contact: &Contact| contact.time.map(|time| time.div_euclid(DAY));
        let repeats = own.chunk_by(|a, b| day(a) == day(b)).count();
        let parts = [
            (NeededNext, needed.get(&last.item).copied().unwrap_or(0.0)),
            (LowScore, WEAK * (1.0 - score.unwrap_or(1.0)).powi(2)),
            (LongAgo, 1.0 - (-since / (HALF_LIFE * repeats as f32)).exp2()),
        ];
        let code = parts.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(LongAgo, |part| part.0);
        Pick {
            item: last.item,
            score: parts.iter().map(|part| part.1).sum(),
            why: Why::plain(code),
        }
    };
    let mut picks: Vec<Pick> = contacts.chunk_by(|a, b| a.item == b.item).map(pick).collect();
    picks.sort_by(|a, b| b.score.total_cmp(&a.score));
    picks
}
