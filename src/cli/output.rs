//! How results are printed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use lmsrec::{
    BackupSummary, Check, EngineStatus, Erased, Feedback, FileSummary, ImportSummary, Item, Lists,
    Reason, Task, Written,
};
use serde::Serialize;
use serde_json::json;
use tabwriter::TabWriter;

use crate::arguments::{ListFormat, ReportFormat};
use crate::scores::model_summary;

pub fn write_lists(
    out: &mut impl Write,
    lists: &Lists,
    task: Task,
    format: ListFormat,
) -> io::Result<()> {
    let rows = lists
        .lists
        .iter()
        .flat_map(|list| (1..).zip(&list.entries).map(|(rank, e)| (&list.learner, rank, e)));
    match format {
        ListFormat::Table => {
            let mut table = TabWriter::new(out);
            let concepts = task == Task::Concept;
            writeln!(
                table,
                "learner\trank\titem\tscore{}\ttitle\treason",
                if concepts { "\tcourse\tresources" } else { "" }
            )?;
            for (learner, rank, entry) in rows {
                let Item { id, title, course, resources } = &*entry.item;
                write!(table, "{learner}\t{rank}\t{id}\t{:.3}", entry.score)?;
                if concepts {
                    write!(
                        table,
                        "\t{}\t{}",
                        course.as_deref().unwrap_or_default(),
                        resources.join(" ")
                    )?;
                }
                // A title must not steer the terminal.
                let [title, reason] = [title.clone().unwrap_or_default(), entry.reason.to_string()]
                    .map(|text| text.replace(char::is_control, " "));
                writeln!(table, "\t{title}\t{reason}")?;
            }
            table.flush()
        }
        ListFormat::Csv => {
            let mut csv = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
            let as_io = |error: csv::Error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                other => io::Error::other(format!("{other:?}")),
            };
            // Lists share their equal reasons.
            let mut reasons = foldhash::HashMap::default();
            csv.write_record(["learner", "rank", "item", "score", "reason"]).map_err(as_io)?;
            for (learner, rank, entry) in rows {
                // A reason starts with words of its own.
                let reason = reasons.entry(Arc::as_ptr(&entry.reason));
                let reason = reason.or_insert_with(|| entry.reason.to_string());
                csv.serialize((inert(learner), rank, inert(&entry.item.id), entry.score, reason))
                    .map_err(as_io)?;
            }
            csv.flush()
        }
        ListFormat::Json => {
            // Written list by list, since a tree of a million entries would take a gigabyte.
            write!(
                out,
                r#"{{"device":"{}","basis":{},"model_version":{},"lists":["#,
                lists.device,
                json!(lists.basis),
                json!(lists.model_version)
            )?;
            for (index, list) in lists.lists.iter().enumerate() {
                let items = (1..).zip(&list.entries).map(|(rank, entry)| {
                    let Item { id, title, course, resources } = &*entry.item;
                    let mut item =
                        json!({"rank": rank, "item": id, "title": title, "score": entry.score});
                    let Reason { code, item: met, subject } = &*entry.reason;
                    let (met, text) = (met.as_ref().map(|met| &met.id), entry.reason.to_string());
                    item["reason"] =
                        json!({"code": code, "item": met, "subject": subject, "text": text});
                    if task == Task::Concept {
                        (item["course"], item["resources"]) = (json!(course), json!(resources));
                    }
                    item
                });
                let list = json!({"learner": list.learner, "items": items.collect::<Vec<_>>()});
                write!(out, "{}\n{list}", if index > 0 { "," } else { "" })?;
            }
            writeln!(out, "]}}")
        }
    }
}

/// Text that a spreadsheet will not take for a formula. Numbers such as `-1` stay as they are.
fn inert(text: &str) -> Cow<'_, str> {
    let number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    if text.starts_with(['=', '+', '-', '@']) && !number() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

pub fn write_report<W: Write, T: Serialize>(
    out: &mut W,
    report: &T,
    format: ReportFormat,
    as_table: impl Fn(&mut W, &T) -> io::Result<()>,
) -> io::Result<()> {
    match format {
        ReportFormat::Table => as_table(out, report),
        ReportFormat::Json => writeln!(out, "{}", serde_json::to_string_pretty(report)?),
    }
}

/// What a command has changed is a message, unless JSON is asked for.
pub fn write_outcome<T: Serialize>(
    out: &mut impl Write,
    outcome: &T,
    format: ReportFormat,
    as_text: impl Fn(&T) -> String,
) -> io::Result<()> {
    write_report(out, outcome, format, |_, outcome| {
        io::stderr().write_all(as_text(outcome).as_bytes())
    })
}

pub fn write_status(out: &mut impl Write, status: &EngineStatus) -> io::Result<()> {
    let build = lmsrec::build_info();
    let mut table = TabWriter::new(&mut *out);
    writeln!(table, "home\t{}", status.home)?;
    let kind = if build.cuda { "CUDA" } else { "CPU" };
    writeln!(table, "lmsrec\t{}, {kind} build, {}", build.version, build.cpu)?;
    writeln!(table, "changes\t{}", status.change)?;
    for (name, count) in json!(status.counts).as_object().into_iter().flatten() {
        writeln!(table, "{name}\t{count}")?;
    }
    for (name, value) in &status.cursors {
        writeln!(table, "cursor {name}\t{}", value.escape_debug())?;
    }
    if let Some(days) = status.retention_days {
        writeln!(table, "retention\t{days} days")?;
    }
    for (task, why) in &status.training_due {
        writeln!(table, "{task} training\tis due: {why}")?;
    }
    for Feedback { task, version, shown, open_rate, dismiss_rate, enrol_rate, .. } in
        &status.feedback
    {
        let model =
            version.map_or("lists before any model".into(), |version| format!("model {version}"));
        let [opened, taken, dismissed] =
            [open_rate, enrol_rate, dismiss_rate].map(|rate| 100.0 * rate);
        writeln!(
            table,
            "{task} {model}\t{shown} shown: {opened:.1}% opened, {taken:.1}% taken, {dismissed:.1}% dismissed"
        )?;
    }
    table.flush()?;
    if status.models.is_empty() {
        writeln!(out, "\nThere is no model yet; `lmsrec train` makes one.")?;
    }
    status.models.iter().try_for_each(|model| write!(out, "\n{}", model_summary(model)))
}

pub fn write_checks(out: &mut impl Write, checks: &[Check]) -> io::Result<()> {
    let mut table = TabWriter::new(out);
    for Check { name, verdict, found, advice } in checks {
        writeln!(table, "{verdict}\t{name}\t{}", found.replace(char::is_control, " "))?;
        advice.iter().try_for_each(|advice| writeln!(table, "\t\tTo do: {advice}"))?;
    }
    table.flush()
}

pub fn import_summary(summary: &ImportSummary) -> String {
    let mut lines = Vec::new();
    for file in &summary.files {
        let FileSummary { path, format, rows, stored, duplicates, .. } = file;
        let kind = file.kind.map(|kind| format!(" of {kind}")).unwrap_or_default();
        let skipped: u64 = file.skipped.values().sum();
        lines.push(format!(
            "{path}: {format}, {rows} rows{kind}; {stored} stored, {duplicates} duplicated, {skipped} skipped"
        ));
        lines.extend(file.skipped.iter().map(|(why, count)| format!("  {count} skipped: {why}")));
        lines.extend(file.bad_rows.iter().map(|fault| format!("    {fault}")));
        let renamed = file.renamed_columns.iter();
        lines.extend(renamed.map(|(column, header)| format!("  `{header}` was read as {column}")));
        if !file.ignored_columns.is_empty() {
            lines.push(format!("  ignored columns: {:?}", file.ignored_columns));
        }
    }
    let Written { events, duplicates, catalogue_rows, .. } = summary.written;
    let done = if summary.dry_run { "A dry run. It would have stored" } else { "Stored" };
    lines.push(format!("{done} {events} events and {catalogue_rows} catalogue rows; {duplicates} events were there already"));
    lines.join("\n") + "\n"
}

pub fn erased(&Erased { learners, teachers, events, untimed_kept }: &Erased) -> String {
    let mut lines =
        vec![format!("Erased {events} events, {learners} learners and {teachers} teachers")];
    lines.extend(
        (untimed_kept > 0).then(|| format!("{untimed_kept} events have no time, and were kept")),
    );
    lines.extend(
        (events + teachers > 0)
            .then(|| "Train again to remove their influence on the models".into()),
    );
    lines.join("\n") + "\n"
}

pub fn backup_summary(BackupSummary { counts, models, erased }: &BackupSummary) -> String {
    let events = counts.enrolments + counts.activity + counts.assessments + counts.feedback;
    let erased = erased.filter(|erased| erased.events > 0);
    let rest = erased
        .map(|own| format!("; {} events that have been erased since were left out", own.events));
    format!(
        "{events} events of {} learners, and {models} models{}\n",
        counts.learners,
        rest.unwrap_or_default()
    )
}
