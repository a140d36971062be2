//! Tables in lmsrec's own columns.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::cells::{Fault, Style, Survey};
use super::header::Header;
use super::names::{column_named, simplified};
use super::{GO_ON, Row, Table};
use crate::error::Result;
use crate::import::sink::Sink;
use crate::record::{Column, Record, Value, excerpt};

pub(super) fn read(table: &dyn Table, header: &Header, sink: &mut Sink) -> Result<()> {
    describe(header, sink);
    let mut style = Style::new(sink.settings);
    style.percent = header.percent;
    // Most tables need no survey, so it waits for the first row that does.
    let Some(line) = read_from(0, table, header, &style, sink)? else { return Ok(()) };
    let mut survey = Survey::default();
    sink.pause()?;
    table.rows(&mut |row| {
        if row.line % 256 == 0 {
            sink.breathe()?;
        }
        for &(place, column) in header.columns.iter().filter(|_| row.line > header.row.line) {
            survey.add(column, &text(header, row, place, column));
        }
        GO_ON
    })?;
    style.learn(survey, table.delimiter(), false);
    read_from(line, table, header, &style, sink).map(drop)
}

fn describe(header: &Header, sink: &mut Sink) {
    let (map, summary) = (&sink.settings.map, sink.summary());
    summary.kind = Some(header.kind);
    for (place, name) in header.row.cells.iter().map(str::trim).enumerate() {
        map.iter()
            .filter(|own| own.header == simplified(name))
            .for_each(|own| own.was_used.set(true));
        match header.columns.iter().find(|own| own.0 == place) {
            Some(&(_, column)) if column_named(name) != Some(column) => {
                summary.renamed_columns.insert(column.to_string(), excerpt(name));
            }
            None if !name.is_empty() && header.day != Some(place) => {
                summary.ignored_columns.push(excerpt(name));
            }
            _ => {}
        }
    }
}

/// Reads the rows from this line on, and gives the line of one that needs a survey first.
fn read_from(
    line: u64,
    table: &dyn Table,
    header: &Header,
    style: &Style,
    sink: &mut Sink,
) -> Result<Option<u64>> {
    let mut stopped = None;
    table.rows(&mut |row| {
        let repeats = || {
            header.columns.iter().all(|&(place, _)| {
                row.cell(place).trim_start_matches('\u{feff}') == header.row.cell(place)
            })
        };
        if row.line < line || row.line == header.row.line {
        } else if row.line < header.row.line {
            sink.skip("above the header")?;
        } else if repeats() {
            sink.skip("the header again")?;
        } else {
            let mut record = Record::new(header.kind);
            let filled = fill(&mut record, header, row, style);
            if matches!(filled, Ok(false)) {
                stopped = Some(row.line);
                return Ok(ControlFlow::Break(()));
            }
            let width = table.delimiter().map_or(Ok(()), |_| row.check_width(&header.row));
            sink.row(row, |sink| width.and(filled).and_then(|_| sink.store(&record)))?;
        }
        GO_ON
    })?;
    Ok(stopped)
}

/// A cell's text, and for a time of day its date too.
fn text<'a>(header: &Header, row: &'a Row, place: usize, column: Column) -> Cow<'a, str> {
    let cell = row.cell(place);
    let is_clock =
        || cell.is_empty() || cell.split_once(':').is_some_and(|(hour, _)| hour.len() <= 2);
    match header.day.filter(|_| column == Column::Time && is_clock()) {
        Some(day) => format!("{} {cell}", row.cell(day)).trim().to_string().into(),
        None => cell.into(),
    }
}

/// Returns false if that needs a survey.
fn fill<'a>(record: &mut Record<'a>, header: &Header, row: &'a Row, style: &Style) -> Result<bool> {
    for &(place, column) in &header.columns {
        let text = text(header, row, place, column);
        let value = match &text {
            Cow::Borrowed(cell) => style.value(column, cell),
            Cow::Owned(time) => style
                .value(column, time)
                .map(|own| own.integer().map_or(Value::Unknown, Value::Integer)),
        };
        match value {
            Ok(value) => record.set(column, value),
            Err(Fault::NeedsSurvey) => return Ok(false),
            Err(Fault::Invalid(why)) => {
                return Err(column.error(format!("`{}` {why}", excerpt(&text))));
            }
        }
    }
    Ok(true)
}
