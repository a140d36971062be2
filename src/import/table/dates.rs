//! Dates as people and spreadsheets write them, and what a file's dates say of their order.

use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::import::DateOrder;

const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
const FILLERS: [&str; 10] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun", "at", "of", "uhr"];

/// A written time, taken apart.
pub(super) struct Written {
    /// Its three parts with spaces between them, and the length of each, or 0 for a month's name.
    date: String,
    lengths: [usize; 3],
    /// Whether a word says that the year is first, or dots that the day probably is.
    marked: Option<DateOrder>,
    time: Time,
    offset: Option<Offset>,
}

impl Written {
    pub fn new(text: &str) -> Option<Self> {
        let text = text.split(['(', '（']).next()?.to_lowercase();
        let start = text.find(':').map_or(text.len(), |colon| {
            text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()
        });
        let (mut day, clock) = (text[..start].to_string(), text[start..].replace(".m.", "m"));
        let (time, mut offset, rest) = clock_of(&clock).map(|(time, rest)| (time, None, rest))?;
        for word in rest.split_whitespace() {
            match word.trim_start_matches("utc").trim_start_matches("gmt") {
                "" | "z" => offset = Some(Offset::UTC),
                year if year.len() == 4
                    && year.parse::<u16>().is_ok()
                    && !year.starts_with('+') =>
                {
                    day += year
                }
                filler if FILLERS.contains(&filler) => {}
                zone => {
                    let parsed = |format| BrokenDownTime::parse(format, zone).ok()?.offset();
                    offset = Some(["%z", "%:::z"].into_iter().find_map(parsed)?);
                }
            }
        }
        let words = day.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let parts = words.map(|word| match word.starts_with(|c: char| c.is_ascii_digit()) {
            true => {
                ["st", "nd", "rd", "th"].iter().fold(word, |word, end| word.trim_end_matches(end))
            }
            false => &word[..word.len().min(3)],
        });
        let parts: [&str; 3] =
            Vec::from_iter(parts.filter(|part| !FILLERS.contains(part))).try_into().ok()?;
        // Morning and afternoon would be lost with the words that are not ASCII.
        if day.contains(['午', '오']) {
            return None;
        }
        let marked = match () {
            () if day.contains(['年', '년']) => Some(DateOrder::Ymd),
            () => day.contains('.').then_some(DateOrder::Dmy),
        };
        let lengths = parts.map(|part| part.parse::<u16>().map_or(0, |_| part.len()));
        Some(Self { date: parts.join(" "), lengths, marked, time, offset })
    }

    /// Whether its day depends on the order.
    pub fn needs_order(&self) -> bool {
        matches!(self.lengths, [1..=2, 1..=2, _]) && self.marked != Some(DateOrder::Ymd)
    }

    fn day(&self, order: DateOrder) -> Option<Date> {
        let order = if self.needs_order() { order } else { DateOrder::Ymd };
        let format = match (self.lengths, order) {
            ([4, 0, _], _) => "%Y %b %d",
            ([4, ..], _) => "%Y %m %d",
            ([0, _, 4], _) => "%b %d %Y",
            ([0, _, 2], _) => "%b %d %y",
            ([_, 0, 4], _) => "%d %b %Y",
            ([_, 0, 2], _) => "%d %b %y",
            ([_, _, 4], DateOrder::Dmy) => "%d %m %Y",
            ([_, _, 2], DateOrder::Dmy) => "%d %m %y",
            ([_, _, 4], DateOrder::Mdy) => "%m %d %Y",
            ([_, _, 2], DateOrder::Mdy) => "%m %d %y",
            ([2, _, 1..=2], DateOrder::Ymd) => "%y %m %d",
            _ => return None,
        };
        Date::strptime(format, &self.date).ok()
    }

    /// Milliseconds since 1970.
    pub fn at(&self, order: DateOrder, zone: &TimeZone) -> Option<i64> {
        let zone = self.offset.map_or_else(|| zone.clone(), TimeZone::fixed);
        local(self.day(order)?.to_datetime(self.time), &zone)
    }
}

/// The time of day at the start of a text, and the rest. Midnight if the text is empty.
fn clock_of(text: &str) -> Option<(Time, &str)> {
    const FORMATS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let read = |format| {
        let (time, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        Some((time.to_time().ok()?, text.get(length..)?))
    };
    let formats = &FORMATS[if text.contains("am") || text.contains("pm") { 0 } else { 2 }..];
    if text.is_empty() { Some((Time::midnight(), "")) } else { formats.iter().find_map(read) }
}

fn local(time: DateTime, zone: &TimeZone) -> Option<i64> {
    zone.to_timestamp(time).ok().map(Timestamp::as_millisecond)
}

/// From `20250131` or `20250131093000`, within the years 1970 to 2199.
pub(super) fn compact(text: &str, zone: &TimeZone) -> Option<i64> {
    let time = match text.len() {
        8 => Date::strptime("%Y%m%d", text).ok()?.into(),
        14 => DateTime::strptime("%Y%m%d%H%M%S", text).ok()?,
        _ => return None,
    };
    (1970..2200).contains(&time.year()).then(|| local(time, zone))?
}

/// From a spreadsheet's count of days, to the nearest second.
pub(super) fn serial(days: f64, zone: &TimeZone) -> Option<i64> {
    let seconds = SignedDuration::from_secs((days * 86_400.0).round() as i64);
    local(DateTime::from(date(1899, 12, 30)).checked_add(seconds).ok()?, zone)
}

/// How a file's dates look under one order.
#[derive(Clone, Copy, Default)]
struct Reading {
    invalid: u64,
    /// The earliest, the latest and the last one.
    range: Option<[Date; 3]>,
    rises: bool,
    falls: bool,
}

/// What the dates that need an order say of it.
#[derive(Default)]
pub(super) struct Orders {
    readings: [Reading; 3],
    /// Whether day first and month first ever differ, and whether any date lacks dots.
    differ: bool,
    undotted: bool,
}

impl Orders {
    pub fn add(&mut self, written: &Written) {
        let days = ORDERS.map(|order| written.day(order));
        if !written.needs_order() || days == [None; 3] {
            return;
        }
        self.differ |= days[0] != days[1];
        self.undotted |= written.marked.is_none();
        for (reading, day) in self.readings.iter_mut().zip(days) {
            let Some(day) = day else {
                reading.invalid += 1;
                continue;
            };
            let [earliest, latest, last] = reading.range.unwrap_or([day; 3]);
            reading.range = Some([earliest.min(day), latest.max(day), day]);
            reading.rises |= day > last;
            reading.falls |= day < last;
        }
    }

    /// The order, if only one fits. A log is in order of time, and lies between the making of
    /// Moodle's log store and today.
    pub fn decide(&self, is_log: bool) -> Option<DateOrder> {
        let mut left: Vec<(DateOrder, Reading)> = ORDERS.into_iter().zip(self.readings).collect();
        let mut prefer = |good: &dyn Fn(DateOrder, &Reading) -> bool| {
            if left.iter().any(|own| good(own.0, &own.1)) {
                left.retain(|own| good(own.0, &own.1));
            }
        };
        let days = |own: &Reading| {
            own.range.map_or(0, |[from, to, _]| to.duration_since(from).as_hours() / 24)
        };
        let [by_day, by_month, _] = self.readings;
        // A file that mixes both orders has no right one.
        if by_day.invalid > 0 && by_month.invalid > 0 && self.readings[2].invalid > 0 {
            return None;
        }
        prefer(&|_, own| own.invalid == 0);
        if is_log {
            let tomorrow = TimeZone::UTC.to_datetime(Timestamp::now()).date().tomorrow().ok()?;
            prefer(&|_, own| {
                own.range.is_some_and(|[from, to, _]| from.year() >= 2014 && to <= tomorrow)
            });
            prefer(&|_, own| !(own.rises && own.falls));
            // Read with the day first, the days of a log with the year first are years apart.
            prefer(&|order, own| order == DateOrder::Ymd && 100 * days(own) < days(&by_day));
        }
        prefer(&|order, _| order != DateOrder::Ymd);
        prefer(&|order, _| order == DateOrder::Dmy && !(self.differ && self.undotted));
        (left.len() == 1).then(|| left[0].0)
    }
}
