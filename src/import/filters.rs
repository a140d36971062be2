//! A file of each learner's own allow and deny lists.

use std::collections::BTreeMap;
use std::path::Path;

use csv::StringRecord;

use super::rows::{Rows, place};
use crate::error::{Result, Status};
use crate::record::{check_id, excerpt};

#[derive(Default)]
pub struct OwnFilter {
    pub allow: Option<Vec<String>>,
    pub deny: Vec<String>,
}

/// Reads the columns `learner`, `rule` (allow or deny) and `item`, by learner.
pub fn read_filters(path: &Path) -> Result<BTreeMap<String, OwnFilter>> {
    let (mut rows, mut row) = (Rows::open(path)?, StringRecord::new());
    let invalid =
        |row: &StringRecord, why: String| Status::InvalidRecord.error(why).at(place(path, row));
    rows.next(&mut row)?;
    let columns = ["learner", "rule", "item"]
        .map(|name| row.iter().position(|own| own.trim().eq_ignore_ascii_case(name)));
    let ([Some(learner), Some(rule), Some(item)], width) = (columns, row.len()) else {
        return Err(invalid(
            &row,
            "the header needs learner, rule and item, with commas between them".into(),
        ));
    };
    let mut filters: BTreeMap<String, OwnFilter> = BTreeMap::new();
    while rows.next(&mut row)? {
        if row.len() < width || row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
            return Err(invalid(
                &row,
                format!(
                    "the row has {} cells and the header {width}; an id with a comma needs quotes",
                    row.len()
                ),
            ));
        }
        let [learner, rule, item] = [learner, rule, item].map(|column| row[column].trim());
        check_id(learner).map_err(|why| invalid(&row, format!("column `learner`: {why}")))?;
        let own = filters.entry(learner.into()).or_default();
        match rule.to_lowercase().as_str() {
            "allow" => own.allow.get_or_insert_default().push(item.into()),
            "deny" => own.deny.push(item.into()),
            _ => {
                return Err(invalid(
                    &row,
                    format!("column `rule`: `{}` is neither allow nor deny", excerpt(rule)),
                ));
            }
        }
    }
    Ok(filters)
}
