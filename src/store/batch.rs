//! Writing a batch of records as one change.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::HashSet;
use rusqlite::Connection;
use serde::Serialize;

use super::Store;
use super::catalogue::{Replacements, TABLES, table_of};
use super::events::{Event, EventTable, Identities};
use super::ids::{Generation, Keys};
use crate::error::{Result, Status};
use crate::record::{Column, Record, Response, Value, check_id, check_text};

/// Records that are stored together or not at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    pub records: &'a [Record<'a>],
    pub cursor: Option<Cursor<'a>>,
}

/// How far the host has read one of its own sources, stored with the records read from it.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// What a batch or an import did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Written {
    /// New and corrected events.
    pub events: u64,
    /// Events that the cache had already.
    pub duplicates: u64,
    pub retracted: u64,
    pub catalogue_rows: u64,
    /// The cache's change counter afterwards.
    pub change: u64,
}

impl Store {
    pub fn record(&self, batch: Batch) -> Result<Written> {
        for (index, record) in batch.records.iter().enumerate() {
            record.check().map_err(|error| error.at(format_args!("record {index}")))?;
        }
        if let Some(Cursor { name, value }) = batch.cursor {
            let invalid = |why| Status::InvalidArgument.error(format!("the cursor: {why}"));
            check_id(name).and_then(|()| check_text(value)).map_err(invalid)?;
        }
        self.write(|transaction| {
            let mut writer = Writer::new(next_generation(transaction)?);
            writer.add(transaction, batch.records)?;
            if let Some(Cursor { name, value }) = batch.cursor {
                transaction
                    .prepare_cached("REPLACE INTO cursors VALUES (?, ?)")?
                    .execute([name, value])?;
            }
            writer.finish(transaction)
        })
    }
}

pub(super) fn next_generation(connection: &Connection) -> Result<Generation> {
    let (batch, pending) = connection
        .prepare_cached("UPDATE state SET batch = batch + 1 RETURNING batch, pending")?
        .query_one([], |row| row.try_into())?;
    Ok(Generation { batch, pending })
}

/// One batch on its way into the cache, in one transaction or several.
pub(super) struct Writer {
    generation: Generation,
    pub identities: Identities,
    keys: Keys,
    replacements: Replacements,
    /// Learners whose records changed.
    touched: HashSet<i64>,
    written: Written,
}

impl Writer {
    pub fn new(generation: Generation) -> Self {
        let (identities, keys, replacements, touched, written) = Default::default();
        Self { generation, identities, keys, replacements, touched, written }
    }

    /// Writes the events among checked records, and keeps the catalogue rows for [`Self::finish`].
    pub fn add(&mut self, connection: &Connection, records: &[Record]) -> Result<()> {
        let Self { generation, identities, keys, replacements, touched, written } = self;
        let count = records.len() as i64;
        let last_arrival: i64 = connection
            .prepare_cached("UPDATE state SET arrival = arrival + ? RETURNING arrival")?
            .query_one([count], |row| row.get(0))?;
        let mut tables = BTreeMap::new();
        let (mut values, mut unmoved) = (Vec::new(), HashSet::default());
        for (record, arrival) in records.iter().zip(last_arrival - count + 1..) {
            let kind = record.kind;
            let columns =
                if kind.is_event() { kind.columns() } else { TABLES[table_of(record)].columns };
            values.clear();
            for &column in columns {
                let entity = if column == Column::Requires { columns[0] } else { column };
                values.push(keys.stored(connection, *generation, entity, record.value(column))?);
            }
            let owner = if let Value::Integer(key) = values[0] { key } else { 0 };
            if !kind.is_event() {
                replacements.add(table_of(record), owner, &values);
                written.catalogue_rows += 1;
                continue;
            }
            let table = match tables.entry(kind) {
                Entry::Occupied(table) => table.into_mut(),
                Entry::Vacant(place) => {
                    place.insert(EventTable::new(connection, kind, *generation)?)
                }
            };
            if let (true, Some(id)) = (record.retract, record.id) {
                written.retracted += u64::from(table.remove(id, None, touched)?.is_some());
                continue;
            }
            let identity = identities.next(record);
            let event = Event { learner: owner, identity, arrival, id: record.id, values: &values };
            // Showing a list must not make it stale. With an id, this may correct a dismissal.
            let idle =
                record.id.is_none() && record.response.is_some_and(|r| r != Response::Dismissed);
            let stored = table.put(&event, if idle { &mut unmoved } else { &mut *touched })?;
            *if stored { &mut written.events } else { &mut written.duplicates } += 1;
        }
        Ok(())
    }

    /// Replaces the catalogue rows and, if anything has changed, moves the change counters.
    pub fn finish(&mut self, connection: &Connection) -> Result<Written> {
        let mut catalogue_changed = self.keys.catalogue_grew;
        for (column, owner) in self.replacements.apply(connection)? {
            if column == Column::Learner {
                self.touched.insert(owner);
            } else {
                catalogue_changed = true;
            }
        }
        let changed = catalogue_changed
            || self.keys.grew
            || !self.touched.is_empty()
            || self.written.events > 0;
        let change: i64 = connection
            .prepare_cached(
                "UPDATE state SET change = change + ?1,
                 catalogue_change = iif(?2, change + 1, catalogue_change) RETURNING change",
            )?
            .query_one([changed, catalogue_changed], |row| row.get(0))?;
        let mut learners: Vec<i64> = self.touched.drain().collect();
        learners.sort_unstable();
        let mut mark =
            connection.prepare_cached("UPDATE learner_ids SET change = ? WHERE key = ?")?;
        for learner in learners {
            mark.execute([change, learner])?;
        }
        Ok(Written { change: change as u64, ..self.written })
    }
}
