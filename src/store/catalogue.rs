//! Writing the catalogue: the rows of each owner that a batch names replace the stored ones.

use std::collections::BTreeMap;

use rusqlite::types::Value as Stored;
use rusqlite::{Connection, params_from_iter};

use super::ids::quoted;
use crate::error::Result;
use crate::record::Column::{self, *};
use crate::record::{Kind, Record, Value};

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

type Rows = BTreeMap<Option<i64>, Vec<Stored>>;

/// The rows that a batch has named so far, by table, owner and second column.
#[derive(Default)]
pub(super) struct Replacements(BTreeMap<(usize, i64), Rows>);

impl Replacements {
    /// Takes a row with keys in place of ids. Of two for the same place, the later one counts.
    pub fn add(&mut self, table: usize, owner: i64, values: &[Value]) {
        let rows = self.0.entry((table, owner)).or_default();
        if matches!(values, [_, Value::Unknown]) {
            return;
        }
        let owned = values.iter().map(|value| match *value {
            Value::Unknown => Stored::Null,
            Value::Text(text) => Stored::Text(text.into()),
            Value::Integer(number) => Stored::Integer(number),
            Value::Real(number) => Stored::Real(number),
        });
        let place = match values[1] {
            Value::Integer(key) if TABLES[table].several => Some(key),
            _ => None,
        };
        rows.insert(place, owned.collect());
    }

    /// Writes the rows, and gives the column and key of each owner whose rows were different.
    pub fn apply(&self, connection: &Connection) -> Result<Vec<(Column, i64)>> {
        let statements = TABLES.map(|Table { name, columns, .. }| {
            let (owner, all, places) =
                (columns[0], quoted(columns), ", ?".repeat(columns.len() - 1));
            [
                format!("SELECT {all} FROM {name} WHERE {owner} = ? ORDER BY 2"),
                format!("DELETE FROM {name} WHERE {owner} = ?"),
                format!("INSERT INTO {name} ({all}) VALUES (?{places})"),
            ]
        });
        let mut changed = Vec::new();
        for (&(table, owner), rows) in &self.0 {
            let ([select, delete, insert], columns) = (&statements[table], TABLES[table].columns);
            let stored: Vec<Vec<Stored>> = connection
                .prepare_cached(select)?
                .query_map([owner], |row| (0..columns.len()).map(|i| row.get(i)).collect())?
                .collect::<Result<_, _>>()?;
            if stored.iter().eq(rows.values()) {
                continue;
            }
            connection.prepare_cached(delete)?.execute([owner])?;
            for row in rows.values() {
                connection.prepare_cached(insert)?.execute(params_from_iter(row))?;
            }
            changed.push((columns[0], owner));
        }
        Ok(changed)
    }
}
