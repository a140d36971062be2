//! Telling a table's kind from its header.

use strum::IntoEnumIterator;

use super::Row;
use super::names::{self, Match, is_entity, simplified};
use crate::error::{Result, Status};
use crate::import::options::Settings;
use crate::record::{Column, Kind, excerpt};

pub(super) struct Header {
    pub row: Row,
    pub kind: Kind,
    /// The place of each of the kind's columns that it has.
    pub columns: Vec<(usize, Column)>,
    /// The place of a date that stands beside a column of times of day.
    pub day: Option<usize>,
    /// Whether it says that scores are percentages.
    pub percent: bool,
}

impl Header {
    pub fn new(row: &Row, settings: &Settings) -> Result<Self> {
        let refuse = |why: String| {
            let header = excerpt(&Vec::from_iter(row.cells.iter().map(str::trim)).join(","));
            Status::InvalidRecord.error(format!("the header `{header}` {why}"))
        };
        let named = names::columns(row, &settings.map).into_iter().enumerate();
        let named: Vec<_> =
            named.filter_map(|(place, own)| Some((place, own?.0, own?.1))).collect();
        let surest = |own: &&(usize, Column, Match)| {
            !named.iter().any(|other| other.1 == own.1 && other.2 > own.2)
        };
        let named: Vec<_> = named.iter().filter(surest).collect();
        // A synonym may just as well be a column that means something else, unless it is for an id.
        let known = named.iter().map(|own| (own.1, own.2 >= Match::Exact || is_entity(own.1)));
        let filled = row.cells.iter().filter(|name| !name.trim().is_empty()).count();
        let known: Vec<(Column, bool)> = known.collect();
        let kind =
            settings.options.kind.map_or_else(|| kind_of(&known, filled), Ok).map_err(refuse)?;
        if let Some(column) = missing(kind, &known) {
            return Err(refuse(format!(
                "lacks the column `{column}`, which {kind} need; --map {column}=HEADER names it"
            )));
        }
        let own = named.iter().filter(|own| kind.columns().contains(&own.1));
        let columns: Vec<(usize, Column)> = own.map(|own| (own.0, own.1)).collect();
        for (n, &(place, column)) in columns.iter().enumerate() {
            if let Some(other) = columns[..n].iter().find(|other| other.1 == column) {
                let [first, second] = [other.0, place].map(|place| excerpt(row.cell(place)));
                return Err(refuse(format!(
                    "has the column `{column}` twice, as `{first}` and `{second}`; choose with --map {column}=HEADER"
                )));
            }
        }
        let place_of = |wanted| columns.iter().find(|own| own.1 == wanted).map(|own| own.0);
        let day = row.cells.iter().position(|name| simplified(name) == "date");
        let is_percent = |name: &str| name.contains('%') || simplified(name).contains("percent");
        Ok(Self {
            day: day.filter(|&day| place_of(Column::Time).is_some_and(|time| time != day)),
            percent: place_of(Column::Score).is_some_and(|place| is_percent(row.cell(place))),
            row: row.clone(),
            kind,
            columns,
        })
    }
}

/// `known` are the header's columns, each with whether the kind must have it.
fn kind_of(known: &[(Column, bool)], filled: usize) -> Result<Kind, String> {
    let takes = |kind: Kind, column| kind.columns().contains(&column);
    let suits = |kind: &Kind| known.iter().all(|&(column, sure)| !sure || takes(*kind, column));
    let taken = |kind: Kind| known.iter().filter(|own| takes(kind, own.0)).count();
    let possible: Vec<Kind> = Kind::iter().filter(|&kind| missing(kind, known).is_none()).collect();
    let most = possible.iter().copied().filter(suits).map(taken).max();
    let best = possible.iter().copied().filter(|kind| suits(kind) && Some(taken(*kind)) == most);
    // `course,remark` must not pass for a list of courses, which would clear their titles.
    let guesswork = most.unwrap_or(known.len()) == 1 && filled > 1;
    // Nor must `course,time`, which lacks a learner.
    let lacking = Kind::iter().find(|&kind| known.len() > 1 && taken(kind) == known.len());
    match (&best.collect::<Vec<_>>()[..], lacking) {
        (&[kind], _) if !guesswork => Ok(kind),
        (_, Some(kind)) if !possible.contains(&kind) => Ok(kind),
        _ if possible.is_empty() || guesswork => Err("is not one that lmsrec knows. It names the \
            columns, such as `learner,course,time`, or --map COLUMN=HEADER does; `lmsrec import \
            --help` lists all"
            .into()),
        _ => {
            let kinds = Vec::from_iter(possible.iter().map(Kind::to_string)).join(" or ");
            Err(format!("is ambiguous. Say with --kind that the file holds {kinds}"))
        }
    }
}

fn missing(kind: Kind, known: &[(Column, bool)]) -> Option<Column> {
    let has = |column: &Column| known.iter().any(|own| own.0 == *column);
    let absent = kind.needs().iter().find(|either| !either.iter().any(has));
    absent.map(|either| either[0]).or(kind.link().filter(|link| !has(link)))
}
