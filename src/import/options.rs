//! What a host can say about an import.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use serde::{Deserialize, Deserializer};

use super::table::{column_named, simplified};
use crate::error::{Result, Status};
use crate::record::{Column, Kind, excerpt};

#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    /// Files or folders: CSV, xlsx, Moodle logs, xAPI or Caliper, plain or gzipped. A file is
    /// recognised by its content. `-` is standard input
    #[arg(required = true)]
    pub paths: Vec<PathBuf>,
    /// The kind of every table, where a header is ambiguous
    #[arg(long)]
    pub kind: Option<Kind>,
    /// The header that holds a column, such as learner=Matrikel; with no header, the column is not
    /// read. May be repeated
    #[arg(long, value_name = "COLUMN=HEADER", value_parser = pair)]
    #[serde(deserialize_with = "pairs")]
    pub map: Vec<(String, String)>,
    /// The encoding of files without a byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The order of a date such as 01/02/25 [default: what the file's dates allow]
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// The zone of times that name none, such as Europe/Berlin or +05:30 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub time_zone: Option<String>,
    /// The decimal mark in a number such as 1,234 [default: that of the file's other numbers]
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// Show the summary, and store nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Count a bad row and go on, instead of storing nothing
    #[arg(long)]
    pub skip_bad_rows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
    /// Year, month, day
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (column, header) = text.split_once('=').ok_or("write COLUMN=HEADER")?;
    Ok((column.into(), header.into()))
}

fn pairs<'de, D: Deserializer<'de>>(object: D) -> Result<Vec<(String, String)>, D::Error> {
    BTreeMap::deserialize(object).map(Vec::from_iter)
}

/// One entry of `map`.
pub(super) struct Mapping<'a> {
    pub column: Column,
    /// As it was given, and [`simplified`].
    given: &'a str,
    pub header: String,
    pub was_used: Cell<bool>,
}

/// The options, checked.
pub(super) struct Settings<'a> {
    pub options: &'a ImportOptions,
    pub map: Vec<Mapping<'a>>,
    pub encoding: Option<&'static Encoding>,
    pub zone: TimeZone,
}

impl<'a> Settings<'a> {
    pub fn new(options: &'a ImportOptions) -> Result<Self> {
        let unknown = |what: &str, name: &str, example: &str| {
            Status::InvalidArgument
                .error(format!("`{}` is no {what}, such as {example}", excerpt(name)))
        };
        let mapping = |(left, right): &'a (String, String)| {
            // People write it either way round.
            let named = column_named(left).map(|column| (column, right));
            let (column, given) = (named.or_else(|| Some((column_named(right)?, left))))
                .ok_or_else(|| unknown("column that `map` could fill", left, "learner or time"))?;
            Ok(Mapping {
                column,
                given,
                header: simplified(given),
                was_used: given.is_empty().into(),
            })
        };
        let encoding = |name: &String| {
            let found = Encoding::for_label_no_replacement(name.as_bytes());
            found.ok_or_else(|| unknown("encoding", name, "windows-1252"))
        };
        let zone = |name: &String| {
            let found = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
            found.map_err(|_| unknown("time zone", name, "Europe/Berlin or +05:30"))
        };
        let encoding = options.encoding.as_ref().map(encoding).transpose()?;
        Ok(Self {
            options,
            map: options.map.iter().map(mapping).collect::<Result<_>>()?,
            // Without one, bytes that are not UTF-8 are refused instead of replaced.
            encoding: encoding.filter(|&encoding| encoding != encoding_rs::UTF_8),
            zone: options.time_zone.as_ref().map_or(Ok(TimeZone::UTC), zone)?,
        })
    }

    /// A mistyped header would otherwise lose a column in silence.
    pub fn check_map_was_used(&self) -> Result<()> {
        let Some(Mapping { column, given, .. }) = self.map.iter().find(|own| !own.was_used.get())
        else {
            return Ok(());
        };
        Err(Status::InvalidArgument.error(format!(
            "no file has the header `{}` for the column `{column}`",
            excerpt(given)
        )))
    }
}
