//! The records that a host gives to lmsrec, whether through files or calls.

mod choices;
mod kind;
mod time;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr, VariantNames};

pub use choices::{Action, ItemStatus, Level, Origin, Outcome, Response, Usage};
pub use kind::Kind;
pub use time::{DAY, parse as parse_time};
pub(crate) use time::{SPREADSHEET_DAYS, from_iso, from_number};

use crate::error::{Error, Result, Status};

/// The longest id, in bytes.
pub const MAX_ID_BYTES: usize = 1024;
/// The longest title or cursor, in bytes.
pub const MAX_TEXT_BYTES: usize = 4096;

/// The content of one column of a record.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Value<'a> {
    Unknown,
    Text(&'a str),
    Integer(i64),
    Real(f64),
}

impl Value<'_> {
    pub fn integer(self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(number) } else { None }
    }
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Text,
    Time,
    Count,
    Number,
    /// The number of one of these words, from 1.
    Choice(&'static [&'static str]),
}

/// A type that a column can have.
trait Field<'a>: Copy {
    const SHAPE: Shape;
    fn value(self) -> Value<'a>;
    fn of(value: Value<'a>) -> Option<Self>;
}

fn shape_of<'a, T: Field<'a>>(_: Option<T>) -> Shape {
    T::SHAPE
}

impl<'a> Field<'a> for &'a str {
    const SHAPE: Shape = Shape::Text;
    fn value(self) -> Value<'a> {
        Value::Text(self)
    }
    fn of(value: Value<'a>) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

/// Milliseconds since 1970 UTC.
impl<'a> Field<'a> for i64 {
    const SHAPE: Shape = Shape::Time;
    fn value(self) -> Value<'a> {
        Value::Integer(self)
    }
    fn of(value: Value) -> Option<Self> {
        value.integer()
    }
}

impl<'a> Field<'a> for u32 {
    const SHAPE: Shape = Shape::Count;
    fn value(self) -> Value<'a> {
        Value::Integer(self.into())
    }
    fn of(value: Value) -> Option<Self> {
        value.integer()?.try_into().ok()
    }
}

impl<'a> Field<'a> for f64 {
    const SHAPE: Shape = Shape::Number;
    fn value(self) -> Value<'a> {
        // Adding zero makes -0 the same record as 0.
        Value::Real(self + 0.0)
    }
    fn of(value: Value) -> Option<Self> {
        if let Value::Real(number) = value { Some(number) } else { None }
    }
}

macro_rules! choices {
    ($($choice:ty),*) => {$(
        impl<'a> Field<'a> for $choice {
            const SHAPE: Shape = Shape::Choice(Self::VARIANTS);
            fn value(self) -> Value<'a> {
                Value::Integer(self as i64)
            }
            fn of(value: Value) -> Option<Self> {
                Self::from_repr(u32::of(value)?)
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

        #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr, strum::Display)]
        #[strum(serialize_all = "snake_case")]
        pub(crate) enum Column {
            $($column,)*
        }

        impl Column {
            pub fn shape(self) -> Shape {
                match self {
                    $(Self::$column => shape_of(Record::new(Kind::Learners).$field),)*
                }
            }
        }

        impl<'a> Record<'a> {
            /// A record with every field unknown.
            pub const fn new(kind: Kind) -> Self {
                Self { kind, retract: false, $($field: None,)* }
            }

            #[inline(always)]
            fn given(&self, column: Column) -> Value<'a> {
                match column {
                    $(Column::$column => self.$field.map_or(Value::Unknown, Field::value),)*
                }
            }

            /// A bit for each column that it has.
            fn given_bits(&self) -> u32 {
                0 $(| u32::from(self.$field.is_some()) << Column::$column as u32)*
            }

            /// What is stored for a column: its value, or else its default.
            #[inline(always)]
            pub(crate) fn value(&self, column: Column) -> Value<'a> {
                match (column, self.given(column)) {
                    $($((Column::$column, Value::Unknown) => $default.value(),)?)*
                    (_, value) => value,
                }
            }

            /// `value` has the column's [`Shape`].
            pub(crate) fn set(&mut self, column: Column, value: Value<'a>) {
                match column {
                    $(Column::$column => self.$field = Field::of(value),)*
                }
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
    /// The word that a number stands for, if this column is a choice.
    pub fn choice(self, number: i64) -> Option<&'static str> {
        let Shape::Choice(words) = self.shape() else { return None };
        words.get(usize::try_from(number - 1).ok()?).copied()
    }

    pub fn error(self, why: impl std::fmt::Display) -> Error {
        Status::InvalidRecord.error(format!("column `{self}`: {why}"))
    }

    fn check(self, value: Value) -> Result<(), String> {
        match (self, value) {
            (Self::Title, Value::Text(text)) => check_text(text),
            (_, Value::Text(id)) => check_id(id),
            (Self::Time, Value::Integer(time)) => time::check(time),
            (Self::Opens | Self::Closes, Value::Integer(time)) => time::check_date(time),
            (Self::Score, Value::Real(score)) if !(0.0..=1.0).contains(&score) => {
                Err(format!("{score} is not between 0 and 1; a percentage needs its sign, %"))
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
        let (has, bit) = (self.given_bits(), |column: Column| 1 << column as u32);
        let foreign = has & !allowed.iter().fold(0, |bits, &column| bits | bit(column));
        if let Some(column) =
            (foreign != 0).then(|| Column::iter().find(|&own| foreign & bit(own) != 0)).flatten()
        {
            return Err(match self.retract {
                true => column.error("a retraction has only a kind and an id"),
                false => column.error(format!("is not a column of {kind}")),
            });
        }
        for &column in allowed.iter().filter(|&&column| has & bit(column) != 0) {
            column.check(self.given(column)).map_err(|why| column.error(why))?;
        }
        for either in needed {
            let given = either.iter().filter(|&&column| has & bit(column) != 0).count();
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
