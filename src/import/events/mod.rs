//! JSON files of xAPI statements and Caliper events.

mod caliper;
mod playback;
mod stream;
mod xapi;

use jiff::{Span, SpanTotal, Unit};
use serde_json::Value;

pub(super) use playback::Playbacks;

use self::caliper::Caliper;
use super::Format;
use super::sink::Sink;
use super::source::Source;
use crate::error::{Error, Result, Status};
use crate::record::{excerpt, from_iso};

pub(super) fn read(source: &Source, sink: &mut Sink) -> Result<()> {
    sink.start_file(source.name.clone(), Format::Json);
    let mut caliper = Caliper::default();
    stream::read(source, &mut |place, item| {
        sink.row(place, |sink| {
            let item = item?;
            // Some stores keep each statement beside their own fields.
            let item = item.get("statement").unwrap_or(&item);
            let is_caliper =
                ["action", "eventTime", "@context"].iter().any(|key| item.get(key).is_some());
            if item.get("verb").is_some() {
                sink.summary().format = Format::Xapi;
                xapi::read(item, sink)
            } else if is_caliper
                || sink.summary().format == Format::Caliper && item["type"].is_string()
            {
                sink.summary().format = Format::Caliper;
                caliper.read(item, sink)
            } else if !source.was_named && sink.summary().format == Format::Json {
                sink.skip("neither xAPI nor Caliper")
            } else {
                Err(invalid("is neither an xAPI statement nor a Caliper event"))
            }
        })
    })?;
    sink.end_file()
}

fn invalid(why: impl Into<String>) -> Error {
    Status::InvalidRecord.error(why)
}

/// The end of an IRI, in lower case: the word of a verb or a type, whichever vocabulary it is from.
fn last_word(iri: &Value) -> String {
    let iri = iri.as_str().unwrap_or_default().trim_end_matches('/');
    iri.rsplit(['/', '#']).next().unwrap_or_default().to_lowercase()
}

/// The field `name` of `object`, if it has one, by a `parse` that wants this kind of text.
fn field<T>(
    object: &Value,
    name: &str,
    kind: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let value = Some(&object[name]).filter(|value| !value.is_null());
    let wrong =
        |value: &Value| invalid(format!("`{name}`: {} is not {kind}", excerpt(&value.to_string())));
    value.map(|value| value.as_str().and_then(&parse).ok_or_else(|| wrong(value))).transpose()
}

fn time(object: &Value, name: &str, sink: &Sink) -> Result<Option<i64>> {
    field(object, name, "an ISO 8601 time", |text| from_iso(text, &sink.settings.zone))
}

fn seconds(object: &Value, name: &str) -> Result<Option<f64>> {
    field(object, name, "an ISO 8601 duration", |text| {
        let span: Span = text.parse().ok()?;
        span.total(SpanTotal::from(Unit::Second).days_are_24_hours()).ok().filter(|own| *own >= 0.0)
    })
}

/// Some systems write numbers as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

/// A score from 0 to 1. Extra credit and penalties are cut off.
fn share(given: Option<f64>, least: f64, most: Option<f64>) -> Option<f64> {
    let share = (given? - least) / (most.filter(|&most| most > least)? - least);
    share.is_finite().then(|| share.clamp(0.0, 1.0))
}
