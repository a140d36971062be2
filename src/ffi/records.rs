//! Recording a batch.

use bytemuck::Zeroable;
use libc::c_char;

use super::engine::{lmsrec_engine, with_engine};
use super::guard::{invalid, optional_text, read_struct, stated_size, structs, text, write_struct};
use super::handles::lmsrec_error;
use crate::error::{Result, Status};
use crate::{
    Action, Batch, Cursor, ItemStatus, Kind, Level, MAX_BATCH, Origin, Outcome, Record, Response,
    Usage, Written,
};

/// The bits of a `known` field: each says that the number of its name is given.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Known {
    Time = 1,
    Seconds = 2,
    Pauses = 4,
    Seeks = 8,
    Score = 16,
    TeacherSeconds = 32,
    Opens = 64,
    Closes = 128,
    Position = 256,
    AsOf = 512,
    /// These two say that an array is given even if it is empty, and so may be NULL.
    Allow = 1024,
    History = 2048,
}

impl Known {
    /// A number if its bit is set. One without its bit is refused, since it would be lost.
    pub(super) fn number<T: Default + PartialEq>(
        self,
        known: u32,
        value: T,
        name: &str,
    ) -> Result<Option<T>> {
        match known & self as u32 {
            0 if value == T::default() => Ok(None),
            0 => Err(invalid(format!(
                "`{name}` is set, but `known` lacks LMSREC_KNOWN_{}",
                name.to_uppercase()
            ))),
            _ => Ok(Some(value)),
        }
    }
}

/// The constant that a field holds, unless it is 0.
pub(super) fn choice<T>(
    number: u32,
    from_number: fn(u32) -> Option<T>,
    name: &str,
) -> Result<Option<T>> {
    let unknown = || invalid(format!("`{name}` is {number}, which is none of its constants"));
    (number != 0).then(|| from_number(number).ok_or_else(unknown)).transpose()
}

/// One event or catalogue row, with the meanings of docs/records.md. Set the fields that its kind
/// takes and leave the rest zero. A NULL or empty string is unknown, a zero constant is the default,
/// and a number counts only if its bit is in `known`.
#[repr(C)]
#[derive(Zeroable)]
pub struct lmsrec_record {
    /// An `lmsrec_kind`.
    pub kind: u32,
    /// `lmsrec_known` bits.
    pub known: u32,
    /// Ids: up to 1024 bytes, without control characters.
    pub learner: *const c_char,
    pub course: *const c_char,
    pub concept_id: *const c_char,
    pub resource: *const c_char,
    pub teacher: *const c_char,
    pub topic: *const c_char,
    /// The column `requires`: the course or concept that comes first.
    pub prerequisite: *const c_char,
    /// Names an event, so that a later one of its kind can replace or retract it.
    pub id: *const c_char,
    pub series: *const c_char,
    pub group: *const c_char,
    /// Up to 4096 bytes.
    pub title: *const c_char,
    pub time: i64,
    pub opens: i64,
    pub closes: i64,
    pub seconds: f64,
    /// From 0 to 1.
    pub score: f64,
    pub teacher_seconds: f64,
    pub pauses: u32,
    pub seeks: u32,
    pub position: u32,
    /// An `lmsrec_action`.
    pub action: u32,
    /// An `lmsrec_origin`.
    pub origin: u32,
    /// An `lmsrec_outcome`.
    pub outcome: u32,
    /// An `lmsrec_level`.
    pub level: u32,
    /// An `lmsrec_response`.
    pub response: u32,
    /// An `lmsrec_item_status`.
    pub status: u32,
    /// The column `use`: an `lmsrec_usage`.
    pub usage: u32,
    /// Not zero: removes the event of this `kind` and `id`. No other field is set.
    pub retract: u64,
}

/// Records that are stored together or not at all.
#[repr(C)]
#[derive(Zeroable)]
pub struct lmsrec_batch {
    /// sizeof(lmsrec_batch)
    pub size: usize,
    /// May be NULL if `record_count` is 0.
    pub records: *const lmsrec_record,
    /// At most 1,000,000. The cache is locked while they are written, so thousands suit best.
    pub record_count: usize,
    /// sizeof(lmsrec_record)
    pub record_stride: usize,
    /// Both NULL, or how far the host has read one of its own sources. The cursor is stored with
    /// the records, and `lmsrec_engine_status` gives it back.
    pub cursor_name: *const c_char,
    pub cursor_value: *const c_char,
}

/// What a batch did.
#[repr(C)]
pub struct lmsrec_written {
    /// sizeof(lmsrec_written), set by the caller.
    pub size: usize,
    /// New and corrected events.
    pub events: u64,
    /// Events that the cache had already.
    pub duplicates: u64,
    pub retracted: u64,
    pub catalogue_rows: u64,
    /// The cache's change counter afterwards.
    pub change: u64,
    /// Records that were dropped, since they have been erased or are past the retention period.
    pub erased: u64,
}

impl lmsrec_record {
    /// # Safety
    /// Its strings are NULL or outlive `'a`.
    unsafe fn to_record<'a>(&self) -> Result<Record<'a>> {
        let text = |text, name| -> Result<Option<&'a str>> {
            // SAFETY: the caller's promise.
            Ok(unsafe { optional_text(text, name) }?.filter(|text| !text.is_empty()))
        };
        let known = self.known;
        Ok(Record {
            kind: choice(self.kind, Kind::from_repr, "kind")?
                .ok_or_else(|| invalid("`kind` is not set".into()))?,
            retract: self.retract != 0,
            learner: text(self.learner, "learner")?,
            course: text(self.course, "course")?,
            concept: text(self.concept_id, "concept_id")?,
            resource: text(self.resource, "resource")?,
            teacher: text(self.teacher, "teacher")?,
            topic: text(self.topic, "topic")?,
            requires: text(self.prerequisite, "prerequisite")?,
            id: text(self.id, "id")?,
            series: text(self.series, "series")?,
            group: text(self.group, "group")?,
            title: text(self.title, "title")?,
            time: Known::Time.number(known, self.time, "time")?,
            opens: Known::Opens.number(known, self.opens, "opens")?,
            closes: Known::Closes.number(known, self.closes, "closes")?,
            seconds: Known::Seconds.number(known, self.seconds, "seconds")?,
            score: Known::Score.number(known, self.score, "score")?,
            teacher_seconds: Known::TeacherSeconds.number(
                known,
                self.teacher_seconds,
                "teacher_seconds",
            )?,
            pauses: Known::Pauses.number(known, self.pauses, "pauses")?,
            seeks: Known::Seeks.number(known, self.seeks, "seeks")?,
            position: Known::Position.number(known, self.position, "position")?,
            action: choice(self.action, Action::from_repr, "action")?,
            origin: choice(self.origin, Origin::from_repr, "origin")?,
            outcome: choice(self.outcome, Outcome::from_repr, "outcome")?,
            level: choice(self.level, Level::from_repr, "level")?,
            response: choice(self.response, Response::from_repr, "response")?,
            status: choice(self.status, ItemStatus::from_repr, "status")?,
            usage: choice(self.usage, Usage::from_repr, "usage")?,
        })
    }
}

/// # Safety
/// `first` is NULL or points to `count` records that are `stride` apart, whose strings outlive `'a`.
pub(super) unsafe fn records<'a>(
    first: *const lmsrec_record,
    count: usize,
    stride: usize,
) -> Result<Vec<Record<'a>>> {
    if count > MAX_BATCH {
        return Err(invalid(format!("`records` has {count} elements; the limit is {MAX_BATCH}")));
    }
    // SAFETY: the caller's promise.
    unsafe {
        let records = structs(first, count, stride, ["records", "record_stride"])?.enumerate();
        let record = |(index, record): (usize, Result<lmsrec_record>)| {
            record?
                .to_record()
                .map_err(|e| Status::InvalidRecord.error(format!("record {index}: {e}")))
        };
        records.map(record).collect()
    }
}

/// Stores a batch whole or not at all; it is on disk when this returns. Sending a batch again
/// changes nothing. `written` may be NULL.
///
/// Errors: INVALID_RECORD, naming the record's index and its column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lmsrec_engine_record(
    engine: *const lmsrec_engine,
    batch: *const lmsrec_batch,
    written: *mut lmsrec_written,
    error: *mut *mut lmsrec_error,
) -> Status {
    // SAFETY: the header asks for NULL or valid pointers, with the sizes that they state.
    unsafe {
        with_engine(engine, error, |engine| {
            let batch = read_struct(batch, stated_size(batch, "batch")?, "batch")?;
            let size = (!written.is_null()).then(|| stated_size(written, "written")).transpose()?;
            let records = records(batch.records, batch.record_count, batch.record_stride)?;
            let cursor = if batch.cursor_name.is_null() && batch.cursor_value.is_null() {
                None
            } else {
                let name = text(batch.cursor_name, "cursor_name")?;
                Some(Cursor { name, value: text(batch.cursor_value, "cursor_value")? })
            };
            let Written { events, duplicates, retracted, catalogue_rows, change, erased } =
                engine.record(Batch { records: &records, cursor })?;
            if let Some(size) = size {
                let counts = lmsrec_written {
                    size,
                    events,
                    duplicates,
                    retracted,
                    catalogue_rows,
                    change,
                    erased,
                };
                write_struct(written, size, &counts);
            }
            Ok(())
        })
    }
}
