//! Turning the host's ids into integer keys while writing.

use foldhash::HashMap;
use rusqlite::types::{Assign, Null};
use rusqlite::{Connection, OptionalExtension, ToSql, params};

use crate::error::Result;
use crate::record::{Column, Value};

/// The columns whose ids have a table `<column>_ids`.
pub(super) const ENTITIES: [Column; 6] = [
    Column::Learner,
    Column::Course,
    Column::Concept,
    Column::Resource,
    Column::Teacher,
    Column::Topic,
];

/// The batch that is being written, and the import that is pending. For an import they are equal.
#[derive(Clone, Copy)]
pub(super) struct Generation {
    pub batch: i64,
    pub pending: i64,
}

impl Generation {
    pub fn is_staged(self) -> bool {
        self.batch == self.pending
    }

    /// Whether a row born then belongs to somebody else's import, which may yet be rolled back.
    /// A batch that needs such a row takes it over.
    pub fn is_foreign(self, born: i64) -> bool {
        born == self.pending && !self.is_staged()
    }
}

/// The keys that one batch has met.
#[derive(Default)]
pub(super) struct Keys {
    known: [HashMap<Box<str>, i64>; ENTITIES.len()],
    /// Whether any id was new, and whether any but a learner's was.
    pub grew: bool,
    pub catalogue_grew: bool,
}

impl Keys {
    /// `value` as it is stored: an id of `column`'s entity becomes its key, and joins the cache.
    pub fn stored<'a>(
        &mut self,
        connection: &Connection,
        generation: Generation,
        column: Column,
        value: Value<'a>,
    ) -> Result<Value<'a>> {
        let (Value::Text(id), Some(entity)) = (value, ENTITIES.iter().position(|&e| e == column))
        else {
            return Ok(value);
        };
        if let Some(&key) = self.known[entity].get(id) {
            return Ok(Value::Integer(key));
        }
        let found: Option<(i64, i64)> = connection
            .prepare_cached(&format!("SELECT key, born FROM {column}_ids WHERE id = ?"))?
            .query_one([id], |row| row.try_into())
            .optional()?;
        let key = match found {
            Some((key, born)) if !generation.is_foreign(born) => key,
            _ => {
                self.grew = true;
                self.catalogue_grew |= column != Column::Learner;
                connection
                    .prepare_cached(&format!(
                        "INSERT INTO {column}_ids (id, born) VALUES (?1, ?2)
                         ON CONFLICT DO UPDATE SET born = ?2"
                    ))?
                    .execute(params![id, generation.batch])?;
                found.map_or(connection.last_insert_rowid(), |(key, _)| key)
            }
        };
        self.known[entity].insert(id.into(), key);
        Ok(Value::Integer(key))
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match self {
            Value::Unknown => Null.to_sql(place),
            Value::Text(text) => text.to_sql(place),
            Value::Integer(number) => number.to_sql(place),
            Value::Real(number) => number.to_sql(place),
        }
    }
}

/// Column names for a statement. `group` is a keyword, so all are quoted.
pub(super) fn quoted(columns: &[Column]) -> String {
    columns.iter().map(|column| format!("\"{column}\"")).collect::<Vec<_>>().join(", ")
}
