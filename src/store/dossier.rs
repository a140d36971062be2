//! Everything that the cache holds on one learner, in the words of the record format.

use rusqlite::params;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value, json};

use super::Snapshot;
use super::ids::ENTITIES;
use super::snapshot::visible;
use crate::error::Result;
use crate::record::{Column, Kind};

impl Snapshot<'_> {
    /// Events are oldest first. Unknown columns are left out.
    pub fn dossier(&self, id: &str) -> Result<Value> {
        let mut dossier = json!({"learner": id, "known": self.learner(id)?.is_some()});
        let own = "learner = (SELECT key FROM learner_ids WHERE id = ?2 AND born != ?1)";
        for (name, value) in self.rows(Kind::Learners, own, id)?.into_iter().flatten() {
            dossier[name] = value;
        }
        for kind in Kind::EVENTS {
            let events = format!("{own} AND {} ORDER BY time, arrival", visible!());
            dossier[kind.to_string()] = json!(self.rows(kind, &events, id)?);
        }
        Ok(dossier)
    }

    fn rows(&self, kind: Kind, condition: &str, id: &str) -> Result<Vec<Map<String, Value>>> {
        let columns = &kind.columns()[1..];
        let shown = |column: &Column| match ENTITIES.contains(column) {
            true => format!("(SELECT id FROM {column}_ids WHERE key = {column})"),
            false => format!("\"{column}\""),
        };
        let shown = Vec::from_iter(columns.iter().map(shown)).join(", ");
        let sql = format!("SELECT {shown} FROM {kind} WHERE {condition}");
        self.all(&sql, params![self.pending, id], |row| {
            let mut cells = Map::new();
            for (place, column) in columns.iter().enumerate() {
                let value = match row.get_ref(place)? {
                    ValueRef::Null => continue,
                    ValueRef::Integer(n) => column.choice(n).map_or(json!(n), |name| json!(name)),
                    ValueRef::Real(number) => json!(number),
                    _ => json!(row.get::<_, String>(place)?),
                };
                cells.insert(column.to_string(), value);
            }
            Ok(cells)
        })
    }
}
