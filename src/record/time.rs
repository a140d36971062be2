//! Times as options and files give them.

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

/// Milliseconds.
pub const DAY: i64 = 86_400_000;
/// Smaller numbers are seconds (up to the year 5138), larger ones milliseconds (from 1973).
const FIRST_MILLISECOND: f64 = 1e11;
/// The years 1954 to 2119 as a spreadsheet counts them. As seconds they are all 1 January 1970.
pub const SPREADSHEET_DAYS: std::ops::Range<f64> = 20_000.0..80_000.0;
const NOT_DAYS: &str = "looks like a spreadsheet's day number; format the column as 2025-01-31";

/// Milliseconds since 1970, from epoch seconds, epoch milliseconds or an ISO 8601 date.
pub fn parse(text: &str) -> Result<i64, String> {
    if let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return from_number(number);
    }
    from_iso(text, &TimeZone::UTC).ok_or_else(|| {
        "is not a time; write epoch seconds or milliseconds, 2025-01-31 or 2025-01-31T09:30:00Z"
            .into()
    })
}

/// From epoch seconds or milliseconds.
pub fn from_number(number: f64) -> Result<i64, String> {
    if number.fract() != 0.0 && SPREADSHEET_DAYS.contains(&number) {
        return Err(NOT_DAYS.into());
    }
    let unit = if number.abs() < FIRST_MILLISECOND { 1000.0 } else { 1.0 };
    Ok((number * unit).round() as i64)
}

/// A time without an offset is one of `zone`.
pub fn from_iso(text: &str, zone: &TimeZone) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let time = match (pieces.to_numeric_offset(), pieces.to_time_zone().ok()?) {
        (Some(offset), _) => offset.to_timestamp(local),
        (_, named) => named.as_ref().unwrap_or(zone).to_timestamp(local),
    };
    time.ok().map(Timestamp::as_millisecond)
}

/// A whole day number passes for an event's time, where it keeps its order. As the opening or
/// closing of a course it would be wrong.
pub(super) fn check_date(time: i64) -> Result<(), String> {
    if SPREADSHEET_DAYS.contains(&(time as f64 / 1000.0)) {
        Err(NOT_DAYS.into())
    } else {
        check(time)
    }
}

pub(super) fn check(time: i64) -> Result<(), String> {
    let out_of_range = |_| format!("{time} ms after 1970 is not within the years -9999 to 9999");
    Timestamp::from_millisecond(time).map(drop).map_err(out_of_range)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "1738315800",
            "1738315800.0",
            "1738315800000",
            "2025-01-31T09:30:00Z",
            "2025-01-31 09:30",
            "2025-01-31T10:30:00+01:00",
        ] {
            assert_eq!(parse(text), Ok(1_738_315_800_000), "{text}");
        }
        assert_eq!(parse("1738315800.123"), Ok(1_738_315_800_123));
        assert_eq!(parse("2025-01-31"), Ok(1_738_281_600_000));
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["01/02/2025", "NaN", "inf", "2025-02-30", "yesterday", "45688.396"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
