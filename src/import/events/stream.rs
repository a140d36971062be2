//! The objects of a JSON file, one at a time: alone, in lines, in arrays or in envelopes.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, Read};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::invalid;
use crate::error::{Error, Result};
use crate::import::source::{MAX_ROW, Source};

/// The keys under which an LRS's result and a Caliper envelope hold their arrays.
const ARRAYS: [&str; 2] = ["statements", "data"];

#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(u64),
    Object(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Object(number) => write!(f, "object {number}"),
        }
    }
}

/// Takes an object, or why a line of JSON Lines holds none.
pub(super) type Each<'a> = &'a mut dyn FnMut(Place, Result<Value>) -> Result<()>;

pub(super) fn read(source: &Source, each: Each) -> Result<()> {
    let (left, mut line) = (Cell::default(), Vec::new());
    let mut text = source.rows(&left)?;
    let mut objects = Objects { each, left: &left, line: None, count: 0, failure: None };
    // Line by line is faster, and a bad line need not be the end.
    for number in 1.. {
        line.clear();
        left.set(MAX_ROW);
        let mut most = text.by_ref().take(MAX_ROW / 2);
        if most.read_until(b'\n', &mut line).map_err(|error| source.unreadable(&error))? == 0 {
            return Ok(());
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let is_lines =
            objects.line.is_some() || serde_json::from_slice::<IgnoredAny>(&line).is_ok();
        if most.limit() == 0 || !is_lines {
            break;
        }
        objects.line = Some(number);
        if let Err(error) = objects.all(Deserializer::from_slice(line.trim_ascii_end())) {
            objects.failure.take().map_or(Ok(()), Err)?;
            let why = error.to_string().replace(" at line 1 column", " at column");
            (objects.each)(Place::Line(number), Err(invalid(format!("is not JSON: {why}"))))?;
        }
    }
    objects.line = None;
    let rest = io::BufReader::new(line.chain(text));
    objects.all(Deserializer::from_reader(rest)).map_err(|error| match objects.failure.take() {
        Some(failure) => failure,
        None if error.is_io() => source.unreadable(&error.into()),
        None => source.invalid(format!("is not JSON: {error}")),
    })
}

struct Objects<'a> {
    each: Each<'a>,
    /// The bytes that the next object may have.
    left: &'a Cell<u64>,
    line: Option<u64>,
    count: u64,
    /// What `each` failed with.
    failure: Option<Error>,
}

impl Objects<'_> {
    fn all<'de>(
        &mut self,
        mut json: Deserializer<impl serde_json::de::Read<'de>>,
    ) -> serde_json::Result<()> {
        loop {
            self.deserialize(&mut json)?;
            // Anything but the end is the next value.
            match json.end() {
                Err(error) if error.is_syntax() => {}
                end => return end,
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Objects<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Objects<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a statement, an event, or an array of them")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (mut object, mut is_envelope) = (Map::new(), false);
        while let Some(key) = entries.next_key::<String>()? {
            if ARRAYS.contains(&&*key) {
                is_envelope = true;
                entries.next_value_seed(&mut *self)?;
            } else if is_envelope {
                entries.next_value::<IgnoredAny>()?;
            } else {
                object.insert(key, entries.next_value()?);
            }
        }
        self.left.set(MAX_ROW);
        if !is_envelope {
            self.count += 1;
            let place = self.line.map_or(Place::Object(self.count), Place::Line);
            self.failure = (self.each)(place, Ok(object.into())).err();
        }
        self.failure.as_ref().map_or(Ok(()), |_| Err(de::Error::custom("stopped")))
    }
}
