//! Writing events: their identity, corrections and retractions.

use std::sync::LazyLock;

use arrayvec::ArrayVec;
use foldhash::HashSet;
use rusqlite::{CachedStatement, Connection, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ids::{Generation, quoted};
use crate::error::Result;
use crate::record::{Kind, Record, Value};

/// As many as the kind with the most columns has.
pub(super) type Values<'a> = ArrayVec<Value<'a>, 12>;
/// In the tag of a packed value.
const REAL: u8 = 16;
/// The events of one statement in a large import.
pub(super) const AT_ONCE: usize = 64;

/// A hash of an event's kind and known columns, which is part of the cache's format. `bytes` is
/// working space.
pub(super) fn content(record: &Record, bytes: &mut Vec<u8>) -> i64 {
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
    xxh3_64(bytes) as i64
}

/// The identity of an event that follows this many identical ones in its file or batch.
pub(super) fn identity(content: i64, repeats: u64) -> i64 {
    if repeats == 0 { content } else { xxh3_64_with_seed(&content.to_le_bytes(), repeats) as i64 }
}

/// An event with keys in place of ids.
pub(super) struct Event<'a> {
    pub kind: Kind,
    pub identity: i64,
    pub arrival: i64,
    /// Whether it can change the learner's lists.
    pub matters: bool,
    /// Its kind's columns, in order: the learner, the id and the others.
    pub values: Values<'a>,
}

impl Event<'_> {
    /// To be filled. Events are large enough that moving them shows in an import's time.
    pub fn blank() -> Self {
        Self { kind: Kind::Activity, identity: 0, arrival: 0, matters: true, values: Values::new() }
    }

    pub fn learner(&self) -> i64 {
        self.values[0].integer().unwrap_or_default()
    }

    /// Appends its arrival and each value but the learner: a tag with the value's place and length,
    /// and then its low bytes. It has no text. This is several times as fast as serde, and a large
    /// import does little else.
    pub fn pack(&self, bytes: &mut Vec<u8>) {
        let mut put = |tag: u8, word: u64| {
            let (start, last) = (bytes.len(), (word | 1).ilog2() as usize / 8);
            bytes.push(tag | (last as u8) << 5);
            bytes.extend(word.to_le_bytes());
            bytes.truncate(start + 2 + last);
        };
        put(self.matters.into(), self.arrival as u64);
        for (place, value) in (1..).zip(&self.values[1..]) {
            match *value {
                Value::Integer(number) => put(place, number as u64),
                Value::Real(number) => put(place | REAL, number.to_bits().swap_bytes()),
                Value::Unknown | Value::Text(_) => {}
            }
        }
    }

    /// Becomes the event that was packed.
    pub fn unpack(&mut self, (kind, learner, identity): (Kind, i64, i64), mut bytes: &[u8]) {
        let mut words = std::iter::from_fn(|| {
            let tag = *bytes.split_off_first()?;
            let word = bytes.split_off(..usize::from(tag >> 5) + 1)?;
            Some((tag % 32, word.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))))
        });
        let (matters, arrival) = words.next().unwrap_or_default();
        (self.kind, self.identity, self.matters, self.arrival) =
            (kind, identity, matters != 0, arrival as i64);
        self.values.clear();
        self.values.extend(kind.columns().iter().map(|_| Value::Unknown));
        self.values[0] = Value::Integer(learner);
        for (tag, word) in words {
            self.values[usize::from(tag & !REAL)] = match tag & REAL {
                0 => Value::Integer(word as i64),
                _ => Value::Real(f64::from_bits(word.swap_bytes())),
            };
        }
    }
}

/// The learners whose records have changed, until they are too many to mark one by one.
#[derive(Default)]
pub(super) struct Touched {
    learners: HashSet<i64>,
}

impl Touched {
    const MOST: usize = 20_000;

    pub fn insert(&mut self, learner: i64) {
        if self.learners.len() <= Self::MOST {
            self.learners.insert(learner);
        }
    }

    /// Moves the change counters, unless nothing has changed, and gives the main one.
    pub fn mark(&self, connection: &Connection, [other, catalogue]: [bool; 2]) -> Result<i64> {
        // A change to the catalogue makes every list stale.
        let everyone = self.learners.len() > Self::MOST;
        let changed = other || catalogue || !self.learners.is_empty();
        let change = connection
            .prepare_cached(
                "UPDATE state SET change = change + ?1,
                 catalogue_change = iif(?2, change + 1, catalogue_change) RETURNING change",
            )?
            .query_one([changed, catalogue || everyone], |row| row.get(0))?;
        let mut learners = Vec::from_iter(self.learners.iter().filter(|_| !everyone));
        learners.sort_unstable();
        let mut mark =
            connection.prepare_cached("UPDATE learner_ids SET change = ? WHERE key = ?")?;
        for &learner in learners {
            mark.execute([change, learner])?;
        }
        Ok(change)
    }
}

struct Statements {
    /// Of one event, and of [`AT_ONCE`]. Each has its batch first.
    inserts: [String; 2],
    find: String,
    delete: String,
    set_death: String,
}

static STATEMENTS: LazyLock<[Statements; 4]> = LazyLock::new(|| {
    Kind::EVENTS.map(|kind| {
        let (columns, places) = (quoted(kind.columns()), ", ?".repeat(kind.columns().len()));
        let row = "WHERE learner = ?1 AND identity = ?2";
        // A row that is there already stays, unless an import that may fail put it there.
        let insert = |count| {
            format!(
                "INSERT OR FAIL INTO {kind} (born, identity, arrival, {columns}) VALUES {}
                 ON CONFLICT DO UPDATE SET born = excluded.born
                 WHERE born != excluded.born AND born = (SELECT pending FROM state)",
                vec![format!("(?1, ?, ?{places})"); count].join(", ")
            )
        };
        Statements {
            inserts: [1, AT_ONCE].map(insert),
            find: format!("SELECT learner, identity, born, dies, arrival FROM {kind} WHERE id = ?"),
            delete: format!("DELETE FROM {kind} {row}"),
            set_death: format!("UPDATE {kind} SET dies = ?3 {row}"),
        }
    })
});

/// The tables of events, as one batch writes them.
pub(super) struct EventTables<'a> {
    connection: &'a Connection,
    generation: Generation,
    inserts: [[Option<CachedStatement<'a>>; 2]; 4],
    /// The learners of the events that are bound to a statement for many.
    queued: Vec<i64>,
}

impl<'a> EventTables<'a> {
    pub fn new(connection: &'a Connection, generation: Generation) -> Self {
        Self { connection, generation, inserts: Default::default(), queued: Vec::new() }
    }

    /// Stores an event unless it is there already, and says whether it did.
    pub fn put(&mut self, event: &Event, touched: &mut Touched) -> Result<bool> {
        let mut arrival = event.arrival;
        if let Value::Text(id) = event.values[1] {
            // A correction keeps the place of what it corrects.
            let keep = Some((event.learner(), event.identity));
            arrival = self.remove(event.kind, id, keep, touched)?.unwrap_or(arrival);
        }
        let stored = self.bind(event, arrival, false)?.raw_execute()? > 0;
        if stored && event.matters {
            touched.insert(event.learner());
        }
        Ok(stored)
    }

    /// Takes an event without an id. With every [`AT_ONCE`]th of one kind it stores them all, and
    /// gives how many were new.
    pub fn queue(&mut self, event: &Event, touched: &mut Touched) -> Result<Option<usize>> {
        let is_last = self.queued.len() + 1 == AT_ONCE;
        let insert = self.bind(event, event.arrival, true)?;
        let stored = is_last.then(|| insert.raw_execute()).transpose()?;
        self.queued.push(event.learner());
        if let Some(stored) = stored {
            self.queued.dedup();
            self.queued.drain(..).filter(|_| stored > 0).for_each(|own| touched.insert(own));
        }
        Ok(stored)
    }

    fn bind(
        &mut self,
        event: &Event,
        arrival: i64,
        queues: bool,
    ) -> Result<&mut CachedStatement<'a>> {
        let (table, size) = (event.kind as usize - 1, usize::from(queues));
        let insert = match &mut self.inserts[table][size] {
            Some(insert) => insert,
            none => none.insert(self.connection.prepare_cached(&STATEMENTS[table].inserts[size])?),
        };
        let row = if queues { self.queued.len() } else { 0 };
        if row == 0 {
            insert.clear_bindings();
            insert.raw_bind_parameter(1, self.generation.batch)?;
        }
        let fixed = [event.identity, arrival].map(Value::Integer);
        let places = 2 + row * (fixed.len() + event.values.len())..;
        for (place, value) in places.zip(fixed.iter().chain(&event.values)) {
            if !matches!(value, Value::Unknown) {
                insert.raw_bind_parameter(place, value)?;
            }
        }
        Ok(insert)
    }

    /// Removes the events with this id, but for the one to `keep`, and gives the arrival of one
    /// that was visible. An import only marks them, since it may still be rolled back.
    pub fn remove(
        &self,
        kind: Kind,
        id: &str,
        keep: Option<(i64, i64)>,
        touched: &mut Touched,
    ) -> Result<Option<i64>> {
        let Generation { batch, pending } = self.generation;
        let Statements { find, delete, set_death, .. } = &STATEMENTS[kind as usize - 1];
        let prepare = |sql| self.connection.prepare_cached(sql);
        let rows: Vec<(i64, i64, i64, Option<i64>, i64)> =
            prepare(find)?.query_map([id], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let mut removed = None;
        for (learner, identity, born, dies, arrival) in rows {
            let alive = dies.is_none_or(|dies| dies == pending);
            if alive && keep == Some((learner, identity)) {
                if dies.is_some() {
                    prepare(set_death)?.execute(params![learner, identity, None::<i64>])?;
                }
                continue;
            }
            if alive && self.generation.is_staged() && born != batch {
                prepare(set_death)?.execute([learner, identity, batch])?;
            } else {
                prepare(delete)?.execute([learner, identity])?;
            }
            if alive && !self.generation.is_foreign(born) {
                touched.insert(learner);
                removed = Some(arrival);
            }
        }
        Ok(removed)
    }
}
