//! Turning the host's ids into integer keys while writing.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::HashMap;
use rusqlite::types::{Assign, Null};
use rusqlite::{Connection, OptionalExtension, ToSql, params};
use xxhash_rust::xxh3::xxh3_128_with_seed;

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

/// For each entity: finding an id, and adding one.
static STATEMENTS: LazyLock<[[String; 2]; ENTITIES.len()]> = LazyLock::new(|| {
    ENTITIES.map(|column| {
        [
            format!("SELECT key, born FROM {column}_ids WHERE id = ?"),
            format!("INSERT OR FAIL INTO {column}_ids (id, born) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET born = ?2
                     WHERE born != ?2 AND born = (SELECT pending FROM state)"),
        ]
    })
});

/// The most keys that are remembered. A table of twice the size would take 80 MB.
const MOST_KNOWN: usize = 1_800_000;

/// The keys that one batch has met.
#[derive(Default)]
pub(super) struct Keys {
    /// By a 128-bit hash of the entity and the id, which takes less memory than the id.
    known: HashMap<[u32; 4], u32>,
    /// How many learners were new, and whether any other id was.
    pub new_learners: u64,
    pub catalogue_grew: bool,
    last_was_new: bool,
}

impl Keys {
    /// A text as it is stored: an id of `column`'s entity becomes its key, and joins the cache.
    #[inline]
    pub fn stored<'a>(
        &mut self,
        connection: &Connection,
        generation: Generation,
        column: Column,
        text: &'a str,
    ) -> Result<Value<'a>> {
        let Some(entity) = ENTITIES.iter().position(|&own| own == column) else {
            return Ok(Value::Text(text));
        };
        let seed = self.known.hasher().hash_one(entity);
        let hash = bytemuck::cast(xxh3_128_with_seed(text.as_bytes(), seed));
        Ok(Value::Integer(match self.known.get(&hash) {
            Some(&key) => key.into(),
            None => self.look_up(connection, generation, (entity, hash), text)?,
        }))
    }

    fn look_up(
        &mut self,
        connection: &Connection,
        generation: Generation,
        (entity, hash): (usize, [u32; 4]),
        id: &str,
    ) -> Result<i64> {
        let column = ENTITIES[entity];
        let [find, add] = &STATEMENTS[entity];
        let mut add = connection.prepare_cached(add)?;
        // In a new cache nearly every id is new, and in an old one nearly none is.
        let added = self.last_was_new
            && generation.is_staged()
            && add.execute(params![id, generation.batch])? > 0;
        let found: Option<(i64, i64)> = match added {
            true => None,
            false => {
                connection.prepare_cached(find)?.query_one([id], |row| row.try_into()).optional()?
            }
        };
        self.last_was_new = found.is_none_or(|(_, born)| generation.is_foreign(born));
        if self.last_was_new {
            self.new_learners += u64::from(column == Column::Learner);
            self.catalogue_grew |= column != Column::Learner;
            if !added {
                add.execute(params![id, generation.batch])?;
            }
        }
        let key = found.map_or(connection.last_insert_rowid(), |(key, _)| key);
        if self.known.len() == MOST_KNOWN {
            self.known.clear();
        }
        self.known.extend(u32::try_from(key).ok().map(|key| (hash, key)));
        Ok(key)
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
