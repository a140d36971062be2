//! What an import found, and what it did with it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::record::Kind;
use crate::store::Written;

#[derive(Clone, Debug, Serialize)]
pub struct ImportSummary {
    pub files: Vec<FileSummary>,
    #[serde(flatten)]
    pub written: Written,
    /// Whether all of it was undone.
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[strum(to_string = "CSV")]
    Csv,
    #[strum(to_string = "xlsx")]
    Xlsx,
    #[strum(to_string = "Moodle log")]
    MoodleLog,
    #[strum(to_string = "xAPI")]
    Xapi,
    Caliper,
    /// JSON without any statement or event.
    #[strum(to_string = "JSON")]
    Json,
}

/// Of one file, or of one sheet.
#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub path: String,
    pub format: Format,
    /// That of a table in lmsrec's own columns.
    pub kind: Option<Kind>,
    /// Rows, statements or events.
    pub rows: u64,
    /// Records that are new or corrected, and those that the cache had already.
    pub stored: u64,
    pub duplicates: u64,
    /// Rows, by reason.
    pub skipped: BTreeMap<&'static str, u64>,
    /// What is wrong with the first few bad rows.
    pub bad_rows: Vec<String>,
    /// Each column that was found under another name, with its header.
    pub renamed_columns: BTreeMap<String, String>,
    /// Headers that are no column of this kind.
    pub ignored_columns: Vec<String>,
}

impl FileSummary {
    pub(super) fn new(path: String, format: Format) -> Self {
        let (kind, rows, stored, duplicates, skipped, bad_rows, renamed_columns, ignored_columns) =
            Default::default();
        Self {
            path,
            format,
            kind,
            rows,
            stored,
            duplicates,
            skipped,
            bad_rows,
            renamed_columns,
            ignored_columns,
        }
    }
}
