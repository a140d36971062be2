//! Numbers with either decimal mark, and with marks between their thousands.

use crate::import::Decimal;

/// The decimal mark that a number must have, if it can tell. `1,234` cannot, and nor can `12`.
pub(super) fn evidence(text: &str) -> Option<Decimal> {
    match [Decimal::Point, Decimal::Comma].map(|decimal| parse(text, decimal)) {
        [Some(_), None] => Some(Decimal::Point),
        [None, Some(_)] => Some(Decimal::Comma),
        _ => None,
    }
}

/// The number that it is with either mark, or with the only one that it allows. `Err` if that
/// would be a guess.
pub(super) fn unaided(text: &str) -> Result<Option<f64>, ()> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(text.parse::<u64>().map(|whole| whole as f64).or_else(|_| text.parse()).ok());
    }
    match [Decimal::Point, Decimal::Comma].map(|decimal| parse(text, decimal)) {
        [Some(one), Some(other)] if one != other => Err(()),
        [one, other] => Ok(one.or(other)),
    }
}

pub(super) fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<&str> = whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let first = groups[0].trim_start_matches(['+', '-']);
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain =
        if fraction.is_empty() { groups.concat() } else { groups.concat() + "." + fraction };
    (groups.len() == 1 || is_grouped).then(|| plain.parse().ok())?.filter(|n: &f64| n.is_finite())
}

/// The seconds of `3:15` or `1:03:15`.
pub(super) fn clock(text: &str) -> Option<f64> {
    let parts = text.split(':').map(|part| part.parse::<f64>().ok().filter(|part| *part >= 0.0));
    let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| (2..=3).contains(&parts.len()))?;
    Some(parts.iter().fold(0.0, |sum, part| 60.0 * sum + part))
}
