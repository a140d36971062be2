//! Erasing learners' events and teachers, down to the bytes.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::connections::{PATIENCE, empty_log};
use super::events::Touched;
use super::markers::{EVERYONE, Scope, Secrets};
use super::{Lock, Store};
use crate::error::{Result, Status};
use crate::record::{Column, Kind, Usage, check_id, parse_time};

/// What to erase.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct EraseOptions {
    /// A learner's id; may be repeated
    #[arg(long = "learner", value_name = "ID", allow_hyphen_values = true)]
    pub learners: Vec<String>,
    /// A teacher's id; may be repeated
    #[arg(long = "teacher", value_name = "ID", allow_hyphen_values = true)]
    pub teachers: Vec<String>,
    /// The events of all learners, within --course or --before
    #[arg(long)]
    pub everyone: bool,
    /// Only the events in this course and its concepts
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    pub course: Option<String>,
    /// Only the events that are dated before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub before: Option<i64>,
    /// From now on, keep events for this many days; 0 keeps them for good
    #[arg(long, value_name = "DAYS")]
    pub retention_days: Option<u16>,
}

/// What an erasure removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Erased {
    /// Those of whom nothing is left.
    pub learners: u64,
    pub teachers: u64,
    pub events: u64,
    /// Events that a cut-off time could not judge.
    pub untimed_kept: u64,
}

impl EraseOptions {
    /// An empty list of learners must never stand for all of them by accident.
    fn check(&self) -> Result<()> {
        let Self { learners, teachers, everyone, course, before, retention_days } = self;
        for id in learners.iter().chain(teachers).chain(course) {
            check_id(id).map_err(|why| Status::InvalidArgument.error(format!("an id {why}")))?;
        }
        let is_limited = course.is_some() || before.is_some();
        let why = if *everyone && !(learners.is_empty() && is_limited) {
            "`everyone` needs a `course` or a time `before`, and no `learners`"
        } else if !teachers.is_empty() && is_limited {
            "a teacher is erased everywhere; leave out `course` and `before`"
        } else if learners.is_empty() && is_limited && !everyone {
            "name the learners whose events to erase, or say `everyone`"
        } else if learners.len() + teachers.len() == 0 && !is_limited && retention_days.is_none() {
            "name the `learners` or `teachers` to erase, or set `retention_days`"
        } else {
            return Ok(());
        };
        Err(Status::InvalidArgument.error(why))
    }
}

impl Store {
    /// Deletes the rows. Their bytes may linger until [`Self::scrub`].
    pub fn erase(&self, _: &Lock, options: &EraseOptions) -> Result<Erased> {
        options.check()?;
        self.write(|transaction| {
            let mut erasure = Erasure::new(transaction)?;
            let scope = Scope {
                course: options.course.clone().unwrap_or_default(),
                until: options.before.map_or(erasure.now, |before| before.saturating_sub(1)),
                whole: options.before.is_none(),
            };
            for id in &options.learners {
                let learner = erasure.key(Column::Learner, id)?;
                erasure.leave_marker(Some((Column::Learner, id)), &scope, learner)?;
                learner.iter().try_for_each(|&key| erasure.remove(Some(key), &scope))?;
            }
            if options.everyone {
                erasure.leave_marker(None, &scope, None)?;
                erasure.remove(None, &scope)?;
            }
            for id in &options.teachers {
                erasure.leave_marker(Some((Column::Teacher, id)), &scope, None)?;
                erasure.remove_teacher(id)?;
            }
            if let Some(days) = options.retention_days {
                transaction.execute("UPDATE state SET retention_days = nullif(?, 0)", [days])?;
                erasure.expire()?;
            }
            erasure.finish(true)
        })
    }

    /// Deletes the events that have outlived the retention period.
    pub fn expire(&self, _: &Lock) -> Result<Erased> {
        self.write(|transaction| {
            let mut erasure = Erasure::new(transaction)?;
            erasure.expire()?;
            erasure.finish(false)
        })
    }

    /// Writes the cache anew. `secure_delete` does not reach the copies of a row that were left
    /// behind when its page was split.
    pub fn scrub(&self) -> Result<()> {
        self.pool.own()?.execute_batch("PRAGMA temp_store = FILE; VACUUM")?;
        self.drop_log()
    }

    /// Waits for those who read earlier states of the cache, and empties the log that holds them.
    pub(super) fn drop_log(&self) -> Result<()> {
        let start = Instant::now();
        while !empty_log(&mut *self.pool.get()?)? {
            if start.elapsed() > 5 * PATIENCE {
                return Err(Status::Busy.error(
                    "the rows are gone, but a long read keeps their bytes in the cache's log; \
                     repeat this call when it has ended",
                ));
            }
            std::thread::sleep(Duration::from_millis(250));
        }
        Ok(())
    }
}

/// Deletions within one transaction.
pub(super) struct Erasure<'a> {
    connection: &'a Connection,
    secrets: Secrets,
    now: i64,
    touched: Touched,
    erased: Erased,
}

impl<'a> Erasure<'a> {
    pub fn new(connection: &'a Connection) -> Result<Self> {
        let (secrets, now) =
            (Secrets::ensured(connection)?, jiff::Timestamp::now().as_millisecond());
        Ok(Self {
            connection,
            secrets,
            now,
            touched: Touched::default(),
            erased: Erased::default(),
        })
    }

    fn run(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<u64> {
        Ok(self.connection.prepare_cached(sql)?.execute(parameters)? as u64)
    }

    fn key(&self, of: Column, id: &str) -> Result<Option<i64>> {
        let sql = format!("SELECT key FROM {of}_ids WHERE id = ?");
        Ok(self.connection.prepare_cached(&sql)?.query_one([id], |row| row.get(0)).optional()?)
    }

    fn leave_marker(
        &self,
        who: Option<(Column, &str)>,
        scope: &Scope,
        learner: Option<i64>,
    ) -> Result<()> {
        let mark = who.and_then(|(of, id)| self.secrets.marks(of, id.as_bytes()).next());
        let (until, total) = (scope.until.min(self.now), scope.is_total());
        self.run(
            "INSERT INTO erasures VALUES (?1, ?2, ?3, ?4, iif(?5, coalesce(
                 (SELECT use FROM learners WHERE learner = ?6),
                 (SELECT max(use) FROM erasures WHERE mark = ?1), ?7), NULL))
             ON CONFLICT DO UPDATE SET until = max(until, excluded.until), use = excluded.use",
            params![
                mark.unwrap_or(EVERYONE),
                scope.course,
                scope.whole,
                until,
                total,
                learner,
                Usage::Normal as u32
            ],
        )
        .map(drop)
    }

    /// Removes the events of one learner or of all, and the learners of whom that leaves nothing.
    fn remove(&mut self, learner: Option<i64>, scope: &Scope) -> Result<()> {
        let (first, last) = learner.map_or((0, i64::MAX), |key| (key, key));
        let (Scope { course, until, whole }, mut losers) = (scope, HashSet::default());
        for kind in Kind::EVENTS {
            let rows = format!("FROM {kind} WHERE learner BETWEEN ?1 AND ?2 AND {}", within(kind));
            let mut delete = self.connection.prepare_cached(&format!(
                "DELETE {rows} AND coalesce(time <= ?4 OR ?5 AND time > ?6, ?5)
                 RETURNING learner, iif(time <= ?6, NULL, identity)"
            ))?;
            let mut deleted = delete.query(params![first, last, course, until, whole, self.now])?;
            while let Some(row) = deleted.next()? {
                let (learner, undated): (i64, Option<i64>) = row.try_into()?;
                losers.insert(learner);
                self.erased.events += 1;
                // No time marks such an event as old.
                let bytes = undated.map(i64::to_le_bytes);
                if let Some(mark) =
                    bytes.and_then(|own| self.secrets.marks(Column::Id, &own).next())
                {
                    self.run("INSERT OR IGNORE INTO erased_events VALUES (?)", [mark])?;
                }
            }
            if !whole {
                let sql = format!("SELECT count(*) {rows} AND time IS NULL");
                let mut count = self.connection.prepare_cached(&sql)?;
                let kept: i64 = count.query_one(params![first, last, course], |row| row.get(0))?;
                self.erased.untimed_kept += kept as u64;
            }
        }
        losers.extend(learner);
        let unused = |table| format!("NOT EXISTS (SELECT 1 FROM {table} WHERE learner = ?1)");
        let eventless = Kind::EVENTS.map(unused).join(" AND ");
        let forget_row = format!("DELETE FROM learners WHERE learner = ?1 AND {eventless}");
        let forget_id = format!(
            "DELETE FROM learner_ids WHERE key = ?1 AND {eventless} AND {}",
            unused(Kind::Learners)
        );
        for learner in losers {
            self.touched.insert(learner);
            if scope.is_total() {
                self.run(&forget_row, [learner])?;
            }
            self.erased.learners += self.run(&forget_id, [learner])?;
        }
        Ok(())
    }

    fn remove_teacher(&mut self, id: &str) -> Result<()> {
        let key = self.key(Column::Teacher, id)?;
        self.run("DELETE FROM teachers WHERE teacher = ?", [key])?;
        self.erased.teachers += self.run("DELETE FROM teacher_ids WHERE key = ?", [key])?;
        Ok(())
    }

    fn expire(&mut self) -> Result<()> {
        Scope::expired(self.connection)?.iter().try_for_each(|scope| self.remove(None, scope))
    }

    /// Carries out those erasures of the cache `live` that this copy of an earlier state lacks.
    pub fn repeat(&mut self, live: &Connection) -> Result<()> {
        let is_new = |mark: i64, scope: &Scope| -> Result<bool> {
            let own = Scope::of_mark(self.connection, mark)?;
            let has = |own: &Scope| (&own.course, own.whole) == (&scope.course, scope.whole);
            Ok(!own.iter().any(|own| has(own) && own.until >= scope.until))
        };
        let (secrets, mut due) = (Secrets::read(live)?, Vec::new());
        let mut look = |who: Option<(Column, i64, String)>, mark| -> Result<()> {
            for scope in Scope::of_mark(live, mark)? {
                due.extend(is_new(mark, &scope)?.then(|| (who.clone(), scope)));
            }
            Ok(())
        };
        look(None, EVERYONE)?;
        for of in [Column::Learner, Column::Teacher] {
            let mut select = self.connection.prepare(&format!("SELECT key, id FROM {of}_ids"))?;
            for row in select.query_map([], |row| row.try_into())? {
                let (key, id): (i64, String) = row?;
                let mut marks = secrets.marks(of, id.as_bytes());
                marks.try_for_each(|mark| look(Some((of, key, id.clone())), mark))?;
            }
        }
        for (who, scope) in due {
            match who {
                Some((Column::Teacher, _, id)) => self.remove_teacher(&id)?,
                who => self.remove(who.map(|who| who.1), &scope)?,
            }
        }
        self.expire()
    }

    /// If it was `asked` for, the models that have seen what is gone are due to be replaced.
    pub fn finish(self, asked: bool) -> Result<Erased> {
        let Erased { events, teachers, .. } = self.erased;
        self.touched.mark(self.connection, [false, teachers > 0])?;
        if asked && events + teachers > 0 {
            self.run("UPDATE state SET erased_change = change", [])?;
        }
        Ok(self.erased)
    }
}

/// The condition that an event is in the course whose id is `?3`, unless that is empty.
fn within(kind: Kind) -> String {
    let course = "(SELECT key FROM course_ids WHERE id = ?3)";
    let concepts = format!("(SELECT concept FROM concepts WHERE course = {course})");
    let otherwise = match kind {
        Kind::Activity => format!(
            "concept IN {concepts} OR resource IN (SELECT resource FROM resources WHERE concept IN {concepts})"
        ),
        Kind::Feedback => format!("concept IN {concepts}"),
        _ => "0".into(),
    };
    format!("(?3 = '' OR iif(course IS NULL, {otherwise}, course = {course}))")
}
