//! The records that a host gives to lmsrec, whether through files or calls.

mod kind;
mod time;

use std::str::FromStr;

use strum::{EnumIter, EnumString, FromRepr, IntoEnumIterator, IntoStaticStr, VariantNames};

pub use kind::Kind;
pub use time::parse as parse_time;

use crate::error::{Error, Result, Status};

/// The longest id, in bytes.
pub const MAX_ID_BYTES: usize = 1024;
/// The longest title or cursor, in bytes.
pub const MAX_TEXT_BYTES: usize = 4096;

/// What happened to an enrolment.
#[repr(u32)]
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, FromRepr, VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Action {
    /// The default. It cancels an earlier end or withdrawal.
    Enrol = 1,
    /// The learner finished the course.
    Complete = 2,
    /// The enrolment is over, and stays in the learner's history.
    End = 3,
    /// The course is no longer an interest, and is not offered again.
    Withdraw = 4,
}

/// Who decided on an enrolment.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Origin {
    /// The learner; the default.
    Chosen = 1,
    /// A timetable or an administrator. It is history, but no model learns to predict it.
    Assigned = 2,
}

/// How a sitting ended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Outcome {
    /// The default.
    Viewed = 1,
    Completed = 2,
    Failed = 3,
}

/// A learner's cognitive level at an assessment.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Level {
    Low = 1,
    Medium = 2,
    High = 3,
}

/// What became of a recommendation.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Response {
    Shown = 1,
    Opened = 2,
    /// It is not offered to this learner again.
    Dismissed = 3,
}

/// Whether a course or concept may be offered.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum ItemStatus {
    /// The default.
    Active = 1,
    /// Learned from, but never offered.
    Retired = 2,
}

/// What a learner's records may be used for.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Usage {
    /// Training and their own lists; the default.
    Normal = 1,
    /// Their own lists alone: staff and test accounts.
    ServeOnly = 2,
    /// Nothing. The learner has opted out, and their list is empty.
    None = 3,
}

/// The content of one column of a record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<'a> {
    Unknown,
    Text(&'a str),
    Integer(i64),
    Real(f64),
}

/// A type that a column can have.
trait Field<'a>: Copy {
    fn parse(text: &'a str) -> Result<Self, String>;
    fn value(self) -> Value<'a>;
}

impl<'a> Field<'a> for &'a str {
    fn parse(text: &'a str) -> Result<Self, String> {
        Ok(text)
    }
    fn value(self) -> Value<'a> {
        Value::Text(self)
    }
}

/// Milliseconds since 1970 UTC.
impl<'a> Field<'a> for i64 {
    fn parse(text: &str) -> Result<Self, String> {
        time::parse(text)
    }
    fn value(self) -> Value<'a> {
        Value::Integer(self)
    }
}

impl<'a> Field<'a> for u32 {
    fn parse(text: &str) -> Result<Self, String> {
        // Spreadsheets and pandas write 3 as 3.0.
        let number = text.parse::<f64>().ok().filter(|&number| f64::from(number as u32) == number);
        number.map(|number| number as u32).ok_or("is not a whole number of 0 or more".into())
    }
    fn value(self) -> Value<'a> {
        Value::Integer(self.into())
    }
}

impl<'a> Field<'a> for f64 {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse().map_err(|_| "is not a number such as 0.75".into())
    }
    fn value(self) -> Value<'a> {
        // Adding zero makes -0 the same record as 0.
        Value::Real(self + 0.0)
    }
}

macro_rules! choices {
    ($($choice:ty),*) => {$(
        impl<'a> Field<'a> for $choice {
            fn parse(text: &str) -> Result<Self, String> {
                Self::from_str(text).map_err(|_| format!("is not one of {}", Self::VARIANTS.join(", ")))
            }
            fn value(self) -> Value<'a> {
                Value::Integer(self as i64)
            }
        }
    )*};
}
choices!(Action, Origin, Outcome, Level, Response, ItemStatus, Usage);

/// Declares each column once: its name in files and the cache, its field and its type.
macro_rules! columns {
    ($($(#[$doc:meta])* $column:ident $field:ident: $type:ty $(= $default:expr)?,)*) => {
        /// One event or catalogue row. Its [`Kind`] says which fields it takes; `None` is unknown.
        /// Times are milliseconds since 1970 UTC.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Record<'a> {
            pub kind: Kind,
            /// Removes the event of this kind and `id`. No other field is given.
            pub retract: bool,
            $($(#[$doc])* pub $field: Option<$type>,)*
        }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr, strum::Display)]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub(crate) enum Column {
            $($column,)*
        }

        impl<'a> Record<'a> {
            /// A record with every field unknown.
            pub const fn new(kind: Kind) -> Self {
                Self { kind, retract: false, $($field: None,)* }
            }

            fn given(&self, column: Column) -> Value<'a> {
                match column {
                    $(Column::$column => self.$field.map_or(Value::Unknown, Field::value),)*
                }
            }

            /// What is stored for a column: its value, or else its default.
            pub(crate) fn value(&self, column: Column) -> Value<'a> {
                match (column, self.given(column)) {
                    $($((Column::$column, Value::Unknown) => $default.value(),)?)*
                    (_, value) => value,
                }
            }

            /// Sets a column from its text in a file.
            pub(crate) fn parse(&mut self, column: Column, text: &'a str) -> Result<()> {
                let invalid = |why| column.error(format!("`{}` {why}", excerpt(text)));
                match column {
                    $(Column::$column => self.$field = Some(Field::parse(text).map_err(invalid)?),)*
                }
                Ok(())
            }
        }
    };
}

columns! {
    Learner learner: &'a str,
    Course course: &'a str,
    Concept concept: &'a str,
    Resource resource: &'a str,
    Teacher teacher: &'a str,
    Topic topic: &'a str,
    /// The course or concept that comes first.
    Requires requires: &'a str,
    /// Names an event, so that a later one of its kind can replace or retract it.
    Id id: &'a str,
    Time time: i64,
    Action action: Action = Action::Enrol,
    Origin origin: Origin = Origin::Chosen,
    Outcome outcome: Outcome = Outcome::Viewed,
    Seconds seconds: f64,
    Pauses pauses: u32,
    Seeks seeks: u32,
    /// From 0 to 1.
    Score score: f64,
    /// The length of an exchange with a teacher.
    TeacherSeconds teacher_seconds: f64,
    Level level: Level,
    Response response: Response,
    Title title: &'a str,
    /// Shared by the copies of one course or concept, which are then one item.
    Series series: &'a str,
    Status status: ItemStatus = ItemStatus::Active,
    Opens opens: i64,
    Closes closes: i64,
    /// The place of a concept in its course's syllabus.
    Position position: u32,
    /// A programme or department.
    Group group: &'a str,
    Use usage: Usage = Usage::Normal,
}

impl Column {
    fn error(self, why: impl std::fmt::Display) -> Error {
        Status::InvalidRecord.error(format!("column `{self}`: {why}"))
    }

    fn check(self, value: Value) -> Result<(), String> {
        match (self, value) {
            (Self::Title, Value::Text(text)) => check_text(text),
            (_, Value::Text(id)) => check_id(id),
            (Self::Time, Value::Integer(time)) => time::check(time),
            (Self::Opens | Self::Closes, Value::Integer(time)) => time::check_date(time),
            (Self::Score, Value::Real(score)) if !(0.0..=1.0).contains(&score) => {
                Err(format!("{score} is not between 0 and 1"))
            }
            (_, Value::Real(number)) if !(number.is_finite() && number >= 0.0) => {
                Err(format!("{number} is not a number of 0 or more"))
            }
            _ => Ok(()),
        }
    }
}

impl Record<'_> {
    /// Fails, naming the column, unless the fields suit the kind.
    pub(crate) fn check(&self) -> Result<()> {
        let kind = self.kind;
        if self.retract && !kind.is_event() {
            return Err(
                Status::InvalidRecord.error(format!("only events can be retracted, not {kind}"))
            );
        }
        let (allowed, needed): (&[Column], &[&[Column]]) = if self.retract {
            (&[Column::Id], &[&[Column::Id]])
        } else {
            (kind.columns(), kind.needs())
        };
        for column in Column::iter() {
            match self.given(column) {
                Value::Unknown => {}
                value if allowed.contains(&column) => {
                    column.check(value).map_err(|why| column.error(why))?
                }
                _ if self.retract => {
                    return Err(column.error("a retraction has only a kind and an id"));
                }
                _ => return Err(column.error(format!("is not a column of {kind}"))),
            }
        }
        for either in needed {
            let given =
                either.iter().filter(|&&column| self.given(column) != Value::Unknown).count();
            match (given, either) {
                (1, _) => {}
                (_, [first, second]) => {
                    return Err(
                        first.error(format!("give either this or `{second}`, and only one"))
                    );
                }
                _ => return Err(either[0].error("is empty")),
            }
        }
        Ok(())
    }
}

/// Fails unless `id` can be an id.
pub(crate) fn check_id(id: &str) -> Result<(), String> {
    if id.is_empty() {
        Err("is empty".into())
    } else if id.len() > MAX_ID_BYTES {
        Err(format!("`{}` is longer than {MAX_ID_BYTES} bytes", excerpt(id)))
    } else if id.bytes().any(|byte| byte.is_ascii_control()) {
        Err(format!("`{}` holds a line break or another control character", excerpt(id)))
    } else {
        Ok(())
    }
}

/// Fails unless `text` can be a title or a cursor.
pub(crate) fn check_text(text: &str) -> Result<(), String> {
    if text.len() > MAX_TEXT_BYTES {
        Err(format!("`{}` is longer than {MAX_TEXT_BYTES} bytes", excerpt(text)))
    } else if text.contains('\0') {
        Err("holds a NUL character".into())
    } else {
        Ok(())
    }
}

/// The start of a user's text, fit for a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("{}{more}", start.replace(char::is_control, "\u{fffd}"))
}
