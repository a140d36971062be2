//! How training runs, evaluations, searches and benchmarks are printed.

use std::io::{self, Write};

use lmsrec::{Estimate, Evaluation, Findings, ModelInfo, Split, Timing, Tuning};
use serde_json::json;
use tabwriter::TabWriter;

fn with_margin(Estimate { mean, margin }: &Estimate) -> String {
    format!("{mean:.4}{}", margin.map(|margin| format!(" ±{margin:.4}")).unwrap_or_default())
}

pub fn model_summary(ModelInfo { task, version, path, training: run, .. }: &ModelInfo) -> String {
    let Findings { serves, validation, notes, .. } = &run.findings;
    let mut lines = vec![
        format!("Active {} model: version {version}, {serves}, in {path}", <&str>::from(task)),
        format!(
            "  trained on {} learners and {} items in {:.1} s on {}",
            run.learners, run.items, run.seconds, run.device
        ),
    ];
    let update = run.findings.update;
    lines.extend(update.map(|own| {
        format!("  an update of version {}, whose scores follow; --fresh trains anew", own.from)
    }));
    if validation.learners > 0 {
        let scores =
            validation.scores.iter().map(|own| format!("{} {:.4}", own.model, own.ndcg.mean));
        let scores = scores.collect::<Vec<_>>().join(", ");
        lines.push(format!("  NDCG@10 on {} held-out learners: {scores}", validation.learners));
    }
    lines.extend(validation.active.iter().map(|old| {
        let (theirs, ours) = (old.ndcg.mean, old.ndcg.mean - old.lead.mean);
        format!(
            "  on the {} whose latest events are new: {ours:.4}, version {} {theirs:.4}",
            old.learners, old.version
        )
    }));
    lines.extend(notes.iter().map(|note| format!("  note: {note}")));
    lines.join("\n") + "\n"
}

pub fn write_models(out: &mut impl Write, models: &[ModelInfo]) -> io::Result<()> {
    let mut table = TabWriter::new(out);
    writeln!(table, "task\tversion\tmodel\ttrained\tlearners\tNDCG@10")?;
    for ModelInfo { task, version, active, trained_at, training: run, .. } in models {
        let Findings { serves, validation, .. } = &run.findings;
        let own = validation
            .scores
            .iter()
            .find(|score| score.model == *serves && validation.learners > 0);
        let ndcg = own.map(|score| with_margin(&score.ndcg)).unwrap_or_default();
        let time = jiff::Timestamp::from_millisecond(*trained_at).unwrap_or_default();
        let (task, mark) = (<&str>::from(task), if *active { " (active)" } else { "" });
        writeln!(table, "{task}\t{version}{mark}\t{serves}\t{time:.0}\t{}\t{ndcg}", run.learners)?;
    }
    table.flush()
}

pub fn write_evaluation(out: &mut impl Write, evaluation: &Evaluation) -> io::Result<()> {
    let Evaluation { split, time, negatives, learners, items, models, .. } = evaluation;
    let held_out = match (split, time.and_then(|time| jiff::Timestamp::from_millisecond(time).ok()))
    {
        (_, Some(time)) => format!("what follows {time:.0}"),
        (Split::Ratio, _) => "the last fifth of each learner's items".into(),
        _ => "each learner's last items".into(),
    };
    let among = negatives.map_or(format!("all {items} items"), |n| format!("{n} sampled items"));
    writeln!(out, "Held out: {held_out}, for {learners} learners. Ranked among {among}.")?;
    writeln!(out, "± is half of a 95% confidence interval.\n")?;
    let mut table = TabWriter::new(&mut *out);
    let mut row = |name: &str, cell: &dyn Fn(&lmsrec::ModelEvaluation) -> String| {
        writeln!(table, "{name}\t{}", models.iter().map(cell).collect::<Vec<_>>().join("\t"))
    };
    row("", &|own| own.model.to_string())?;
    let first = &models[0];
    for name in first.metrics.keys() {
        row(name, &|own| with_margin(&own.metrics[name]))?;
    }
    for k in first.coverage.keys() {
        row(&format!("coverage@{k}"), &|own| format!("{:.4}", own.coverage[k]))?;
    }
    row("training", &|own| format!("{:.1} s", own.seconds))?;
    for name in first.metrics.keys().filter(|name| name.starts_with("ndcg")) {
        row(&format!("{name} by history"), &|_| String::new())?;
        for (n, band) in first.by_history.iter().enumerate() {
            let most = band.most.map_or("more".into(), |most| most.to_string());
            let label = format!("  {} to {most} items, {} learners", band.least, band.learners);
            row(&label, &|own| with_margin(&own.by_history[n].metrics[name]))?;
        }
    }
    table.flush()?;
    let mut notes = models.iter().flat_map(|own| own.notes.iter().map(|note| (own.model, note)));
    notes.try_for_each(|(model, note)| writeln!(out, "Note on {model}: {note}"))
}

pub fn write_tuning(out: &mut impl Write, tuning: &Tuning) -> io::Result<()> {
    let mut table = TabWriter::new(&mut *out);
    writeln!(table, "trial\tNDCG@10\tgain\tseconds\tsettings")?;
    for (n, trial) in (1..).zip(&tuning.trials) {
        let (gain, settings) = (with_margin(&trial.gain), json!(trial.settings));
        writeln!(table, "{n}\t{:.4}\t{gain}\t{:.1}\t{settings}", trial.ndcg.mean, trial.seconds)?;
    }
    table.flush()?;
    if tuning.settings.is_empty() {
        return writeln!(
            out,
            "\nNo trial beat the defaults by more than noise, so training uses those."
        );
    }
    writeln!(out, "\nTraining now uses {}.", json!(tuning.settings))
}

pub fn write_timings(out: &mut impl Write, timings: &[Timing]) -> io::Result<()> {
    let time = |seconds: f64| match seconds {
        ..0.1 => format!("{:.3} ms", 1000.0 * seconds),
        _ => format!("{seconds:.2} s"),
    };
    let mut table = TabWriter::new(out);
    writeln!(table, "feature\tcalls\tmedian\t99th percentile")?;
    for Timing { feature, calls, seconds, slowest_seconds } in timings {
        let slowest = if *calls > 1 { time(*slowest_seconds) } else { String::new() };
        writeln!(table, "{feature}\t{calls}\t{}\t{slowest}", time(*seconds))?;
    }
    table.flush()
}
