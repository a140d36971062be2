//! Writing events: their identity, corrections and retractions.

use foldhash::{HashMap, HashSet};
use rusqlite::{CachedStatement, Connection, params, params_from_iter};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ids::{Generation, quoted};
use crate::error::Result;
use crate::record::{Kind, Record, Value};

/// Gives each event of one file or batch its identity: a hash of its content and, where it has no
/// id, of its count among identical rows. The hash is part of the cache's format.
#[derive(Default)]
pub(super) struct Identities {
    met: HashSet<u64>,
    repeats: HashMap<u64, u64>,
    bytes: Vec<u8>,
}

impl Identities {
    pub fn next(&mut self, record: &Record) -> i64 {
        let bytes = &mut self.bytes;
        bytes.clear();
        bytes.push(record.kind as u8);
        // An unknown adds nothing, so a column added later leaves stored identities valid.
        for (place, &column) in (0_u8..).zip(record.kind.columns()) {
            let (word, text) = match record.value(column) {
                Value::Unknown => continue,
                Value::Text(text) => (text.len() as u64, text),
                Value::Integer(number) => (number as u64, ""),
                Value::Real(number) => (number.to_bits(), ""),
            };
            bytes.push(place);
            bytes.extend(word.to_le_bytes());
            bytes.extend(text.as_bytes());
        }
        let content = xxh3_64(bytes);
        if record.id.is_some() || self.met.insert(content) {
            return content as i64;
        }
        let count = self.repeats.entry(content).or_default();
        *count += 1;
        xxh3_64_with_seed(bytes, *count) as i64
    }
}

/// An event with keys in place of ids.
pub(super) struct Event<'a> {
    pub learner: i64,
    pub identity: i64,
    pub arrival: i64,
    pub id: Option<&'a str>,
    /// Its kind's columns, in order.
    pub values: &'a [Value<'a>],
}

/// The table of one kind of event, within one transaction.
pub(super) struct EventTable<'a> {
    generation: Generation,
    insert: CachedStatement<'a>,
    find: CachedStatement<'a>,
    delete: CachedStatement<'a>,
    set_death: CachedStatement<'a>,
}

impl<'a> EventTable<'a> {
    pub fn new(connection: &'a Connection, kind: Kind, generation: Generation) -> Result<Self> {
        let (columns, places) = (quoted(kind.columns()), ", ?".repeat(kind.columns().len()));
        let row = "WHERE learner = ?1 AND identity = ?2";
        Ok(Self {
            generation,
            // A row that is there already stays, unless an import that may fail put it there.
            insert: connection.prepare_cached(&format!(
                "INSERT INTO {kind} (identity, born, arrival, {columns}) VALUES (?, ?, ?{places})
                 ON CONFLICT DO UPDATE SET born = excluded.born
                 WHERE born != excluded.born AND born = (SELECT pending FROM state)"
            ))?,
            find: connection.prepare_cached(&format!(
                "SELECT learner, identity, born, dies, arrival FROM {kind} WHERE id = ?"
            ))?,
            delete: connection.prepare_cached(&format!("DELETE FROM {kind} {row}"))?,
            set_death: connection.prepare_cached(&format!("UPDATE {kind} SET dies = ?3 {row}"))?,
        })
    }

    /// Stores an event unless it is there already, and says whether it did.
    pub fn put(&mut self, event: &Event, touched: &mut HashSet<i64>) -> Result<bool> {
        let mut arrival = event.arrival;
        if let Some(id) = event.id {
            // A correction keeps the place of what it corrects.
            let replaced = self.remove(id, Some((event.learner, event.identity)), touched)?;
            arrival = replaced.unwrap_or(arrival);
        }
        let fixed = [event.identity, self.generation.batch, arrival].map(Value::Integer);
        let stored = self.insert.execute(params_from_iter(fixed.iter().chain(event.values)))? > 0;
        if stored {
            touched.insert(event.learner);
        }
        Ok(stored)
    }

    /// Removes the events with this id, but for the one to `keep`, and gives the arrival of one
    /// that was visible. An import only marks them, since it may still be rolled back.
    pub fn remove(
        &mut self,
        id: &str,
        keep: Option<(i64, i64)>,
        touched: &mut HashSet<i64>,
    ) -> Result<Option<i64>> {
        let Generation { batch, pending } = self.generation;
        let rows: Vec<(i64, i64, i64, Option<i64>, i64)> =
            self.find.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let mut removed = None;
        for (learner, identity, born, dies, arrival) in rows {
            let alive = dies.is_none_or(|dies| dies == pending);
            if alive && keep == Some((learner, identity)) {
                if dies.is_some() {
                    self.set_death.execute(params![learner, identity, None::<i64>])?;
                }
                continue;
            }
            if alive && self.generation.is_staged() && born != batch {
                self.set_death.execute([learner, identity, batch])?;
            } else {
                self.delete.execute([learner, identity])?;
            }
            if alive && !self.generation.is_foreign(born) {
                touched.insert(learner);
                removed = Some(arrival);
            }
        }
        Ok(removed)
    }
}
