//! Spreading a list over teachers and topics.

use super::reasons::Pick;
use crate::dataset::{Facts, Links};

/// The places that are reordered. It does not depend on the list's length, so a short list is
/// still the start of a long one.
pub(super) const POOL: usize = 50;

/// Fills each place in turn. An item's worth falls with its rank, and by the share `variety` for
/// each item above it that has the same teachers, and again for each that has the same topics.
/// Scores stay with their places.
pub(super) fn spread(list: &mut [Pick], variety: f32, facts: &Facts) {
    if variety == 0.0 {
        return;
    }
    let pool = list.iter().take(POOL).zip(2_u16..);
    let mut pool: Vec<(Pick, f32)> =
        pool.map(|(&pick, rank)| (pick, -f32::from(rank).ln())).collect();
    let cost = (1.0 - 0.99 * variety).ln();
    for place in list {
        let best = (0..pool.len()).rev().max_by(|&a, &b| pool[a].1.total_cmp(&pool[b].1));
        let Some((pick, _)) = best.map(|best| pool.remove(best)) else { break };
        *place = Pick { score: place.score, ..pick };
        for (other, log_worth) in &mut pool {
            let shared = |links| likeness(links, pick.item, other.item);
            *log_worth += cost * (shared(&facts.teachers) + shared(&facts.topics));
        }
    }
}

/// The Jaccard index of two items' teachers, or topics.
fn likeness(links: &Links, a: u32, b: u32) -> f32 {
    let (a, b) = (links.owners.row(a as usize), links.owners.row(b as usize));
    let shared = a.iter().filter(|owner| b.binary_search(owner).is_ok()).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}
