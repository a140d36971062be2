//! The cache's format version, and bringing an older cache up to it.

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Result, Status};

/// Entry n leads from version n to n + 1. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];
/// The format of the cache that this build writes.
pub const CACHE_VERSION: u32 = MIGRATIONS.len() as u32;
/// "LMSR", in SQLite's header.
const APPLICATION_ID: i32 = 0x4c4d_5352;

pub(super) fn migrate(connection: &mut Connection) -> Result<()> {
    migrate_through(connection, MIGRATIONS)
}

fn migrate_through(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    if version(connection, migrations.len())? == migrations.len() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got there first.
    for migration in &migrations[version(&transaction, migrations.len())?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

fn version(connection: &Connection, newest: usize) -> Result<usize> {
    let (application, version, tables): (i32, u32, u32) = connection.query_one(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    if application != APPLICATION_ID && (tables > 0 || version > 0) {
        return Err(Status::Cache.error("this is another program's database, not an lmsrec cache"));
    }
    if version as usize > newest {
        return Err(Status::NewerFormat.error(format!(
            "the cache has format {version}, and this lmsrec reads up to {newest}; upgrade lmsrec"
        )));
    }
    Ok(version as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_a_cursor() -> Connection {
        let mut connection = Connection::open_in_memory().unwrap();
        migrate(&mut connection).unwrap();
        connection.execute("INSERT INTO cursors VALUES ('log', '7')", []).unwrap();
        connection
    }

    #[test]
    fn a_migration_keeps_the_rows_and_older_builds_then_refuse() {
        let mut connection = with_a_cursor();
        let later =
            [MIGRATIONS, &["ALTER TABLE cursors ADD COLUMN note TEXT DEFAULT 'x'"]].concat();
        migrate_through(&mut connection, &later).unwrap();
        let row = connection.query_one("SELECT value || note FROM cursors", [], |row| row.get(0));
        assert_eq!(row, Ok(String::from("7x")));
        assert_eq!(migrate(&mut connection).unwrap_err().status, Status::NewerFormat);
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let mut connection = with_a_cursor();
        let later = [MIGRATIONS, &["DROP TABLE cursors", "not SQL"]].concat();
        migrate_through(&mut connection, &later).unwrap_err();
        migrate(&mut connection).unwrap();
        assert_eq!(
            connection.query_one("SELECT count(*) FROM cursors", [], |row| row.get(0)),
            Ok(1)
        );
    }

    #[test]
    fn another_programs_database_is_refused() {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.execute("CREATE TABLE accounts (name)", []).unwrap();
        assert_eq!(migrate(&mut connection).unwrap_err().status, Status::Cache);
    }
}
