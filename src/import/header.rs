//! Telling a file's kind from its header.

use strum::IntoEnumIterator;

use crate::error::{Result, Status};
use crate::record::{Column, Kind, excerpt};

pub(super) struct Header {
    pub kind: Kind,
    /// The column in each place, where it is one of this kind.
    pub columns: Vec<Option<Column>>,
}

impl Header {
    pub fn new(names: &[&str], stated: Option<Kind>) -> Result<Self> {
        let columns: Vec<Option<Column>> = names.iter().map(|name| name.parse().ok()).collect();
        let known: Vec<Column> = columns.iter().flatten().copied().collect();
        let refuse = |why: String| {
            let header = excerpt(&names.join(","));
            Err(Status::InvalidRecord.error(format!("the header `{header}` {why}")))
        };
        if let Some(twice) = known.iter().find(|&a| known.iter().filter(|&b| a == b).count() > 1) {
            return refuse(format!("has the column `{twice}` twice"));
        }
        let possible: Vec<Kind> =
            Kind::iter().filter(|&kind| missing(kind, &known).is_none()).collect();
        let takes_all = |kind: &&Kind| known.iter().all(|column| kind.columns().contains(column));
        // `course,lecturer` must not pass for a list of courses, which would clear their titles.
        let guesswork =
            known.len() == 1 && names.iter().filter(|name| !name.is_empty()).count() > 1;
        let kind = match (stated, &possible.iter().filter(takes_all).collect::<Vec<_>>()[..]) {
            (Some(kind), _) => kind,
            (None, &[&kind]) if !guesswork => kind,
            // All of its columns suit a kind, so it is one that lacks something.
            (None, [])
                if let Some(kind) =
                    Kind::iter().find(|kind| takes_all(&kind)).filter(|_| known.len() > 1) =>
            {
                kind
            }
            _ if possible.is_empty() || guesswork => {
                return refuse(
                    "is not one that lmsrec knows. The first line names the columns, with commas \
                     between them, such as `learner,course,time`; `lmsrec import --help` lists all"
                        .into(),
                );
            }
            _ => {
                let kinds: Vec<String> = possible.iter().map(Kind::to_string).collect();
                let kinds = kinds.join(" or ");
                return refuse(format!(
                    "is ambiguous. Say with --kind that the file holds {kinds}"
                ));
            }
        };
        if let Some(column) = missing(kind, &known) {
            return refuse(format!("lacks the column `{column}`, which {kind} need"));
        }
        let own = |column: Option<Column>| column.filter(|column| kind.columns().contains(column));
        Ok(Self { kind, columns: columns.into_iter().map(own).collect() })
    }
}

fn missing(kind: Kind, known: &[Column]) -> Option<Column> {
    let absent =
        kind.needs().iter().find(|either| !either.iter().any(|column| known.contains(column)));
    absent.map(|either| either[0]).or(kind.link().filter(|link| !known.contains(link)))
}
