//! Writing the catalogue: the rows of each owner that a batch names replace the stored ones.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use rusqlite::types::Value as Stored;
use rusqlite::{Connection, params_from_iter};

use super::events::Touched;
use super::ids::quoted;
use crate::error::Result;
use crate::record::Column::{self, *};
use crate::record::{Kind, Record, Value};
use crate::sorter::Sorter;

/// A table of the catalogue. Its first column is the owner.
pub(super) struct Table {
    name: &'static str,
    pub columns: &'static [Column],
    /// Whether the second column tells an owner's rows apart. If not, an owner has one row.
    several: bool,
}

pub(super) const TABLES: [Table; 8] = [
    Table {
        name: "courses",
        columns: &[Course, Title, Series, Status, Opens, Closes],
        several: false,
    },
    Table {
        name: "concepts",
        columns: &[Concept, Course, Title, Position, Series, Status],
        several: true,
    },
    Table { name: "teachers", columns: &[Course, Teacher], several: true },
    Table { name: "topics", columns: &[Course, Topic], several: true },
    Table { name: "resources", columns: &[Resource, Concept], several: true },
    Table { name: "course_prerequisites", columns: &[Course, Requires], several: true },
    Table { name: "concept_prerequisites", columns: &[Concept, Requires], several: true },
    Table { name: "learners", columns: &[Learner, Group, Use], several: false },
];

/// The place in [`TABLES`] of a catalogue record's table.
pub(super) fn table_of(record: &Record) -> usize {
    match record.kind {
        Kind::Courses => 0,
        Kind::Concepts => 1,
        Kind::Teachers => 2,
        Kind::Topics => 3,
        Kind::Resources => 4,
        Kind::Prerequisites if record.course.is_some() => 5,
        Kind::Prerequisites => 6,
        Kind::Learners => 7,
        event => unreachable!("{event} are events"),
    }
}

/// For each table: selecting an owner's rows, deleting them, and inserting one.
static STATEMENTS: LazyLock<[[String; 3]; 8]> = LazyLock::new(|| {
    TABLES.map(|Table { name, columns, .. }| {
        let (owner, all, places) = (columns[0], quoted(columns), ", ?".repeat(columns.len() - 1));
        [
            format!("SELECT {all} FROM {name} WHERE {owner} = ? ORDER BY 2"),
            format!("DELETE FROM {name} WHERE {owner} = ?"),
            format!("INSERT INTO {name} ({all}) VALUES (?{places})"),
        ]
    })
});

type Row = Vec<Stored>;

/// The rows that a batch has named so far, by table and owner.
pub(super) struct Replacements(Sorter);

impl Replacements {
    pub fn new(home: &Path) -> Self {
        Self(Sorter::new(home))
    }

    /// Takes a row with keys in place of ids. Of two for the same place, the later one counts. One
    /// that `replaces` nothing only fills unknown cells.
    pub fn add(&mut self, table: usize, values: &[Value], replaces: bool) -> Result<()> {
        let owner = values[0].integer().unwrap_or_default();
        self.0.push([table as u64, owner as u64], &(replaces, values))
    }

    /// Writes the rows that differ from the stored ones, and says whether any but learners' did.
    pub fn apply(&mut self, connection: &Connection, touched: &mut Touched) -> Result<bool> {
        let (mut owner, mut changed) = (None, false);
        let mut write = |owner: Option<Owner>| -> Result<()> {
            match owner {
                Some(own) if !own.write(connection)? => {}
                Some(own) if TABLES[own.table].columns[0] == Learner => touched.insert(own.key),
                owner => changed |= owner.is_some(),
            }
            Ok(())
        };
        self.0.drain(|[table, key], row| {
            let (table, key) = (table as usize, key as i64);
            write(owner.take_if(|own: &mut Owner| (own.table, own.key) != (table, key)))?;
            let (replaces, values): (bool, Vec<Value>) = row.value()?;
            let own = owner.get_or_insert(Owner { table, key, rows: None, hints: Vec::new() });
            own.add(&values, replaces);
            Ok(())
        })?;
        write(owner)?;
        Ok(changed)
    }
}

struct Owner {
    table: usize,
    key: i64,
    /// By their second column, if they replace the stored ones.
    rows: Option<BTreeMap<Option<i64>, Row>>,
    hints: Vec<Row>,
}

impl Owner {
    fn add(&mut self, values: &[Value], replaces: bool) {
        let row = values.iter().map(|value| match *value {
            Value::Unknown => Stored::Null,
            Value::Text(text) => Stored::Text(text.into()),
            Value::Integer(number) => Stored::Integer(number),
            Value::Real(number) => Stored::Real(number),
        });
        if !replaces {
            return self.hints.push(row.collect());
        }
        let rows = self.rows.get_or_insert_default();
        if !matches!(values, [_, Value::Unknown]) {
            rows.insert(values[1].integer().filter(|_| TABLES[self.table].several), row.collect());
        }
    }

    /// Says whether that changed anything.
    fn write(&self, connection: &Connection) -> Result<bool> {
        let [select, delete, insert] = &STATEMENTS[self.table];
        let columns = TABLES[self.table].columns.len();
        let stored: Vec<Row> = connection
            .prepare_cached(select)?
            .query_map([self.key], |row| (0..columns).map(|i| row.get(i)).collect())?
            .collect::<Result<_, _>>()?;
        let given = self.rows.as_ref().map(|rows| rows.values().cloned().collect());
        let mut rows: Vec<Row> = given.unwrap_or_else(|| stored.clone());
        for hint in &self.hints {
            match &mut rows[..] {
                [] => rows.push(hint.clone()),
                [only] => (only.iter_mut().zip(hint))
                    .filter(|(cell, _)| **cell == Stored::Null)
                    .for_each(|(cell, hinted)| cell.clone_from(hinted)),
                _ => {}
            }
        }
        if rows == stored {
            return Ok(false);
        }
        if !stored.is_empty() {
            connection.prepare_cached(delete)?.execute([self.key])?;
        }
        for row in rows {
            connection.prepare_cached(insert)?.execute(params_from_iter(row))?;
        }
        Ok(true)
    }
}
