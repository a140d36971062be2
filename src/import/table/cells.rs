//! The value of one cell. Some cells can be read only once the whole table has been surveyed.

use jiff::tz::TimeZone;

use super::dates::{self, Orders, Written};
use super::{names, numbers};
use crate::import::options::Settings;
use crate::import::{DateOrder, Decimal};
use crate::record::{Column, SPREADSHEET_DAYS, Shape, Value, from_iso, from_number};

/// What database and statistics programs write for an unknown. The first two also stand for ids.
const UNKNOWN: [&str; 7] = ["NULL", "\\N", "null", "NA", "N/A", "n/a", "-"];
const FORMULA_ERRORS: [&str; 5] = ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"];

pub(super) enum Fault {
    NeedsSurvey,
    Invalid(String),
}

impl<T: Into<String>> From<T> for Fault {
    fn from(why: T) -> Self {
        Self::Invalid(why.into())
    }
}

/// What all of a table's times and numbers have in common.
#[derive(Default)]
pub(super) struct Survey {
    orders: Orders,
    /// Whether some number has each decimal mark.
    points: bool,
    commas: bool,
    /// Whether some time is a number that is no spreadsheet's day, and no date such as 20250131.
    not_days: bool,
    not_compact: bool,
}

impl Survey {
    pub fn add(&mut self, column: Column, text: &str) {
        if matches!(column.shape(), Shape::Text | Shape::Choice(_)) || text.is_empty() {
            return;
        }
        match numbers::evidence(text.trim_end_matches('%').trim_end()) {
            Some(Decimal::Point) => self.points = true,
            Some(Decimal::Comma) => self.commas = true,
            None => {}
        }
        match (column.shape(), numbers::unaided(text)) {
            (Shape::Time, Ok(None)) => {
                Written::new(text).iter().for_each(|own| self.orders.add(own))
            }
            (Shape::Time, number) => {
                self.not_days |=
                    !matches!(number, Ok(Some(days)) if SPREADSHEET_DAYS.contains(&days));
                self.not_compact =
                    self.not_compact || dates::compact(text, &TimeZone::UTC).is_none();
            }
            _ => {}
        }
    }
}

/// How one table is read.
pub(super) struct Style<'a> {
    settings: &'a Settings<'a>,
    survey: Option<Survey>,
    order: Option<DateOrder>,
    decimal: Option<Decimal>,
    pub percent: bool,
}

impl<'a> Style<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let (order, decimal) = (settings.options.date_order, settings.options.decimal);
        Self { settings, survey: None, order, decimal, percent: false }
    }

    /// Where semicolons stand between the cells, a point may well stand between thousands.
    pub fn learn(&mut self, survey: Survey, delimiter: Option<u8>, is_log: bool) {
        self.order = self.order.or_else(|| survey.orders.decide(is_log));
        self.decimal = self.decimal.or(match (survey.points, survey.commas) {
            (false, true) => Some(Decimal::Comma),
            (true, false) => Some(Decimal::Point),
            (false, false) if delimiter != Some(b';') => Some(Decimal::Point),
            _ => None,
        });
        self.survey = Some(survey);
    }

    fn survey(&self) -> Result<&Survey, Fault> {
        self.survey.as_ref().ok_or(Fault::NeedsSurvey)
    }

    /// `text` has no spaces around it.
    #[inline]
    pub fn value<'t>(&self, column: Column, text: &'t str) -> Result<Value<'t>, Fault> {
        // A spreadsheet keeps the zeros of ="007".
        let text = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        let shape = column.shape();
        if text.is_empty() || UNKNOWN[..if shape == Shape::Text { 2 } else { 7 }].contains(&text) {
            return Ok(Value::Unknown);
        }
        if text.starts_with('#') && column != Column::Title && FORMULA_ERRORS.contains(&text) {
            return Err("is a spreadsheet's error".into());
        }
        if column != Column::Title && matches!(shape, Shape::Text | Shape::Time) && is_rounded(text)
        {
            return Err(
                "has been rounded by a spreadsheet; export it again, with the column as text"
                    .into(),
            );
        }
        Ok(match shape {
            Shape::Text => Value::Text(text),
            Shape::Time => Value::Integer(self.time(text)?),
            Shape::Count => {
                let count = self.number(text)?.filter(|&n| f64::from(n as u32) == n);
                Value::Integer(count.ok_or("is not a whole number of 0 or more")? as i64)
            }
            Shape::Number if column == Column::Score => {
                Value::Real(self.score(text).ok_or("is not a score such as 0.75 or 75%")?)
            }
            Shape::Number => {
                let number = self.number(text)?.or_else(|| numbers::clock(text));
                Value::Real(number.ok_or("is not a number such as 61.5")?)
            }
            Shape::Choice(words) => {
                let unknown = || format!("is not one of {}", words.join(", "));
                Value::Integer(names::choice(text, words).ok_or_else(unknown)? as i64 + 1)
            }
        })
    }

    fn number(&self, text: &str) -> Result<Option<f64>, Fault> {
        if let Ok(number) = numbers::unaided(text) {
            return Ok(number);
        }
        if let Some(decimal) = self.settings.options.decimal {
            return Ok(numbers::parse(text, decimal));
        }
        // Nothing but another number speaks for a comma between thousands.
        let is_told = self.survey()?.points || self.survey()?.commas || !text.contains(',');
        match self.decimal.filter(|_| is_told) {
            Some(decimal) => Ok(numbers::parse(text, decimal)),
            None => {
                Err("may be thousands or a fraction; say --decimal point or --decimal comma".into())
            }
        }
    }

    /// A score has no thousands.
    fn score(&self, text: &str) -> Option<f64> {
        let bare = text.trim_end_matches('%').trim_end().replace(',', ".");
        // Dividing by 100 would not give the very number that 0.575 is.
        let scale = if self.percent || text.ends_with('%') { "e-2" } else { "" };
        (bare + scale).parse().ok()
    }

    fn time(&self, text: &str) -> Result<i64, Fault> {
        let zone = &self.settings.zone;
        let is_number =
            !text.contains([':', '/']) && !text.get(1..).is_some_and(|rest| rest.contains('-'));
        if let Some(number) = is_number.then(|| self.number(text)).transpose()?.flatten() {
            let special = match dates::compact(text, zone) {
                Some(time) if !self.survey()?.not_compact => Some(time),
                _ if SPREADSHEET_DAYS.contains(&number) && !self.survey()?.not_days => {
                    dates::serial(number, zone)
                }
                _ => None,
            };
            return Ok(special.map_or_else(|| from_number(number), Ok)?);
        }
        if let Some(time) = from_iso(text, zone) {
            return Ok(time);
        }
        let unknown = "is not a time such as 2025-01-31 09:30, 31/01/2025 or epoch seconds";
        let written = Written::new(text).ok_or(unknown)?;
        let order = match self.order {
            None if written.needs_order() => {
                self.survey()?;
                let is_date = [DateOrder::Dmy, DateOrder::Mdy]
                    .iter()
                    .any(|&own| written.at(own, zone).is_some());
                return Err(match is_date {
                    true => {
                        "may have the day or the month first, and the other dates do not settle \
                             it; say --date-order dmy or --date-order mdy"
                    }
                    false => unknown,
                }
                .into());
            }
            order => order.unwrap_or(DateOrder::Ymd),
        };
        Ok(written.at(order, zone).ok_or("is not a date, or not one in the file's order")?)
    }
}

/// Whether it is a long number as a spreadsheet shows it, such as `1.23457E+11`.
fn is_rounded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', b'.' | b',', digits @ .., b'E', b'+', b'0'..=b'9', b'0'..=b'9']
        if digits.iter().all(u8::is_ascii_digit))
}
