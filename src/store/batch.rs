//! Writing a batch of records as one change.

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use rusqlite::Connection;
use serde::Serialize;

use super::Store;
use super::catalogue::{Replacements, TABLES, table_of};
use super::events::{AT_ONCE, Event, EventTables, Touched, Values, content, identity};
use super::ids::{Generation, Keys};
use super::markers::Markers;
use crate::error::{Result, Status};
use crate::record::{Column, Kind, Record, Response, Value, check_id, check_text};

/// The most records of a batch. Other writers wait while it is written.
pub const MAX_BATCH: usize = 1_000_000;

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
    /// Records that were dropped, since they have been erased or are past the retention period.
    pub erased: u64,
    /// The cache's change counter afterwards.
    pub change: u64,
}

impl Store {
    pub fn record(&self, batch: Batch) -> Result<Written> {
        if batch.records.len() > MAX_BATCH {
            let why = format!("a batch has at most {MAX_BATCH} records; send several");
            return Err(Status::InvalidArgument.error(why));
        }
        for (index, record) in batch.records.iter().enumerate() {
            record.check().map_err(|error| error.at(format_args!("record {index}")))?;
        }
        if let Some(Cursor { name, value }) = batch.cursor {
            let invalid = |why| Status::InvalidArgument.error(format!("the cursor: {why}"));
            check_id(name).and_then(|()| check_text(value)).map_err(invalid)?;
        }
        self.write(|transaction| {
            let generation = next_generation(transaction)?;
            let mut writer = Writer::new(transaction, generation, &self.home, batch.records.len())?;
            let mut tables = EventTables::new(transaction, generation);
            let mut met: HashMap<i64, u64> = HashMap::default();
            for record in batch.records {
                let mut event = Event::blank();
                if !writer.admit(transaction, record, &mut event)? {
                    continue;
                }
                if record.id.is_none() {
                    let repeats = met.entry(event.identity).and_modify(|n| *n += 1).or_default();
                    event.identity = identity(event.identity, *repeats);
                }
                writer.put(&mut tables, &event)?;
            }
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
    pub generation: Generation,
    markers: Markers,
    keys: Keys,
    replacements: Replacements,
    touched: Touched,
    /// The numbers of arrival that are left, and how many are taken at a time.
    arrivals: Range<i64>,
    block: i64,
    bytes: Vec<u8>,
    pub written: Written,
}

impl Writer {
    /// `block` is about the number of events that are expected.
    pub fn new(
        connection: &Connection,
        generation: Generation,
        home: &Path,
        block: usize,
    ) -> Result<Self> {
        Ok(Self {
            generation,
            markers: Markers::read(connection, generation.is_staged())?,
            keys: Keys::default(),
            replacements: Replacements::new(home),
            touched: Touched::default(),
            arrivals: 0..0,
            block: block as i64,
            bytes: Vec::new(),
            written: Written::default(),
        })
    }

    /// Takes a checked record, and says whether it has filled a blank `event` for [`Self::put`],
    /// with its content as its identity. A catalogue row is kept for [`Self::finish`].
    #[inline(always)]
    pub fn admit<'a>(
        &mut self,
        connection: &Connection,
        record: &Record<'a>,
        event: &mut Event<'a>,
    ) -> Result<bool> {
        let kind = record.kind;
        if !kind.is_event() {
            let kept = self.catalogue_row(connection, record, true)?;
            *if kept { &mut self.written.catalogue_rows } else { &mut self.written.erased } += 1;
            return Ok(false);
        }
        if let (true, Some(id)) = (record.retract, record.id) {
            let tables = EventTables::new(connection, self.generation);
            let removed = tables.remove(kind, id, None, &mut self.touched)?;
            self.written.retracted += u64::from(removed.is_some());
            return Ok(false);
        }
        let identity = content(record, &mut self.bytes);
        if self.markers.cover(connection, record, identity)? {
            self.written.erased += 1;
            return Ok(false);
        }
        let new_learners = self.keys.new_learners;
        self.fill(connection, record, kind.columns(), &mut event.values)?;
        if self.keys.new_learners > new_learners
            && let Some(held) =
                self.markers.held_use(connection, record.learner.unwrap_or_default())?
        {
            let row = [event.values[0], Value::Unknown, Value::Integer(held.into())];
            self.replacements.add(table_of(&Record::new(Kind::Learners)), &row, false)?;
        }
        // Showing a list must not make it stale. With an id, this may correct a dismissal.
        event.matters =
            record.id.is_some() || record.response.is_none_or(|r| r == Response::Dismissed);
        (event.kind, event.identity, event.arrival) = (kind, identity, self.arrival(connection)?);
        Ok(true)
    }

    /// Unless it `replaces` its owner's rows, it only fills what they leave unknown. Returns false
    /// if it names somebody who has been erased.
    pub fn catalogue_row(
        &mut self,
        connection: &Connection,
        record: &Record,
        replaces: bool,
    ) -> Result<bool> {
        if record.kind == Kind::Learners && self.markers.hold(connection, record)? {
            return Ok(false);
        }
        let erased = record.teacher.map(|id| self.markers.has_teacher(connection, id));
        let erased = erased.transpose()?.unwrap_or(false);
        let record = Record { teacher: record.teacher.filter(|_| !erased), ..*record };
        let (table, columns) = (table_of(&record), TABLES[table_of(&record)].columns);
        let mut values = Values::new();
        self.fill(connection, &record, columns, &mut values)?;
        self.replacements.add(table, &values, replaces)?;
        Ok(!erased)
    }

    #[inline(always)]
    fn fill<'a>(
        &mut self,
        connection: &Connection,
        record: &Record<'a>,
        columns: &[Column],
        values: &mut Values<'a>,
    ) -> Result<()> {
        for &column in columns {
            let entity = if column == Column::Requires { columns[0] } else { column };
            values.push(match record.value(column) {
                Value::Text(id) => self.keys.stored(connection, self.generation, entity, id)?,
                value => value,
            });
        }
        Ok(())
    }

    fn arrival(&mut self, connection: &Connection) -> Result<i64> {
        if self.arrivals.is_empty() {
            let last: i64 = connection
                .prepare_cached("UPDATE state SET arrival = arrival + ? RETURNING arrival")?
                .query_one([self.block], |row| row.get(0))?;
            self.arrivals = last - self.block + 1..last + 1;
        }
        Ok(self.arrivals.next().unwrap_or_default())
    }

    pub fn put(&mut self, tables: &mut EventTables, event: &Event) -> Result<()> {
        let stored = tables.put(event, &mut self.touched)?;
        *if stored { &mut self.written.events } else { &mut self.written.duplicates } += 1;
        Ok(())
    }

    /// See [`EventTables::queue`].
    pub fn queue(&mut self, tables: &mut EventTables, event: &Event) -> Result<()> {
        if let Some(stored) = tables.queue(event, &mut self.touched)? {
            self.written.events += stored as u64;
            self.written.duplicates += (AT_ONCE - stored) as u64;
        }
        Ok(())
    }

    /// Replaces the catalogue rows and, if anything has changed, moves the change counters.
    pub fn finish(&mut self, connection: &Connection) -> Result<Written> {
        let catalogue = self.replacements.apply(connection, &mut self.touched)?;
        let other = self.keys.new_learners > 0 || self.written.events > 0;
        let change =
            self.touched.mark(connection, [other, catalogue || self.keys.catalogue_grew])?;
        Ok(Written { change: change as u64, ..self.written })
    }
}
