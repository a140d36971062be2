//! The names under which files hold each column, and each word of a choice.

use strum::IntoEnumIterator;

use super::Row;
use crate::import::options::Mapping;
use crate::record::Column;

/// Lower-case letters and digits alone.
pub(in crate::import) fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column of exactly this name.
pub(in crate::import) fn column_named(name: &str) -> Option<Column> {
    let name = simplified(name);
    Column::iter().find(|column| simplified(column.into()) == name)
}

/// [`simplified`], and for an entity without `id` after them.
fn synonyms(column: Column) -> &'static [&'static str] {
    use Column::*;
    match column {
        Learner => &["user", "student", "participant", "username", "studentnumber"],
        Course => &["coursecode"],
        Concept => &["activity", "competency", "skill", "cm", "coursemodule"],
        Resource => &["video"],
        Teacher => &["instructor", "lecturer", "tutor"],
        Topic => &["category", "tag"],
        Requires => &["prerequisite"],
        Id => &["eventid"],
        Time => &[
            "timestamp",
            "datetime",
            "date",
            "timecreated",
            "createdat",
            "enrolledat",
            "eventtime",
            "enrolmentdate",
            "enrollmentdate",
            "enrolltime",
            "dateenrolled",
        ],
        Seconds => &["duration", "timespent", "durationseconds"],
        Score => &["grade", "mark", "percent", "percentage"],
        Title => &["name", "fullname", "coursename", "coursetitle", "conceptname", "concepttitle"],
        Opens => &["startdate"],
        Closes => &["enddate"],
        Position => &["order", "sortorder"],
        Group => &["programme", "program", "department", "cohort"],
        _ => &[],
    }
}

pub(super) fn is_entity(column: Column) -> bool {
    use Column::*;
    matches!(column, Learner | Course | Concept | Resource | Teacher | Topic | Requires)
}

/// How surely a header names its column. Of two for one column, the surer one counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    Synonym,
    SynonymId,
    Exact,
    /// Beside `course_id`, `course` is a title.
    ExactId,
    Mapped,
}

/// The column that each cell of a header would name.
pub(super) fn columns(row: &Row, map: &[Mapping]) -> Vec<Option<(Column, Match)>> {
    let named = |header: &str| {
        let whole = simplified(header);
        if let Some(own) = map.iter().find(|own| own.header == whole && !whole.is_empty()) {
            return Some((own.column, Match::Mapped));
        }
        // What is in brackets is a unit or a remark.
        let name = simplified(header.split(['(', '[']).next()?);
        let stem = name.strip_suffix("id");
        let found = Column::iter().find_map(|column| {
            let (exact, stem) = (simplified(column.into()), stem.filter(|_| is_entity(column)));
            let how = match stem {
                Some(stem) if stem == exact => Match::ExactId,
                _ if name == exact => Match::Exact,
                Some(stem) if synonyms(column).contains(&stem) => Match::SynonymId,
                _ => synonyms(column).contains(&&*name).then_some(Match::Synonym)?,
            };
            Some((column, how))
        });
        found.filter(|found| !map.iter().any(|own| own.column == found.0 && own.header.is_empty()))
    };
    // The cells of a long row of data need not be looked at.
    let cells = row.cells.iter().enumerate();
    cells.map(|(place, cell)| (place < 1024 && cell.len() < 256).then(|| named(cell))?).collect()
}

/// The place among `words` of the one that a cell means.
pub(super) fn choice(cell: &str, words: &[&str]) -> Option<usize> {
    const SYNONYMS: [(&str, &[&str]); 10] = [
        ("enrol", &["enroll", "enrolled"]),
        ("complete", &["completed"]),
        ("end", &["ended"]),
        ("withdraw", &["withdrawn", "withdrew", "dropped"]),
        ("viewed", &["view"]),
        ("completed", &["complete", "passed"]),
        ("failed", &["fail"]),
        ("opened", &["open", "clicked"]),
        ("dismissed", &["dismiss"]),
        ("serve-only", &["serveonly"]),
    ];
    words.iter().position(|word| word.eq_ignore_ascii_case(cell)).or_else(|| {
        let cell = simplified(cell);
        let means =
            |word: &&str| SYNONYMS.iter().any(|own| own.0 == *word && own.1.contains(&&*cell));
        words.iter().position(means)
    })
}
