//! A file of each learner's own allow and deny lists.

use std::collections::BTreeMap;
use std::path::Path;

use super::delimited::Delimited;
use super::{GO_ON, Row, Table, simplified};
use crate::error::{Result, Status};
use crate::import::source::{Input, Source};
use crate::record::{check_id, excerpt};

#[derive(Default)]
pub struct OwnFilter {
    pub allow: Option<Vec<String>>,
    pub deny: Vec<String>,
}

/// Reads the columns `learner`, `rule` (allow or deny) and `item`, by learner.
pub fn read_filters(path: &Path) -> Result<BTreeMap<String, OwnFilter>> {
    let source = Source::open(Input::new(path.into(), &std::env::temp_dir())?, None)?;
    let header_in = |row: &Row| {
        let place = |name| row.cells.iter().position(|own| simplified(own) == name);
        Some((row.clone(), [place("learner")?, place("rule")?, place("item")?]))
    };
    let (table, header) = Delimited::best(&source, |table| {
        let (head, fault) = table.head();
        let header = head.iter().find_map(header_in).ok_or(fault);
        (header.is_ok().into(), header)
    });
    let lacking = || source.invalid("the header needs learner, rule and item");
    let (header, places) = header.map_err(|fault| fault.unwrap_or_else(lacking))?;
    let mut filters: BTreeMap<String, OwnFilter> = BTreeMap::new();
    let mut add = |row: &Row| {
        row.check_width(&header)?;
        let invalid = |why: String| Status::InvalidRecord.error(why);
        let [learner, rule, item] = places.map(|place| row.cell(place));
        check_id(learner).map_err(|why| invalid(format!("column `learner`: {why}")))?;
        let own = filters.entry(learner.into()).or_default();
        match rule.to_lowercase().as_str() {
            "allow" => own.allow.get_or_insert_default().push(item.into()),
            "deny" => own.deny.push(item.into()),
            _ => {
                return Err(invalid(format!(
                    "column `rule`: `{}` is neither allow nor deny",
                    excerpt(rule)
                )));
            }
        }
        Ok(())
    };
    table.rows(&mut |row| {
        if row.line > header.line {
            add(row).map_err(|error| error.at(format_args!("{}, {row}", source.name)))?;
        }
        GO_ON
    })?;
    Ok(filters)
}
