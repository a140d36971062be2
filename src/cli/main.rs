//! The `lmsrec` command. Data goes to standard output; progress and messages go to standard error.

mod arguments;
mod bar;
mod demo;
mod lists;
mod output;
mod scores;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use lmsrec::{
    BackupOptions, BenchOptions, Changes, DoctorOptions, Engine, EngineOptions, EvaluateOptions,
    ExportOptions, LogLevel, ModelAction, ReportOptions, StaleOptions, TrainOptions, TuneOptions,
    Verdict,
};

use self::arguments::{Arguments, Command, Home, Work};
use self::bar::with_bar;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let Err(error) = run(Arguments::parse().command, &mut out).and_then(|()| Ok(out.flush()?))
    else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` has all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(command: Command, out: &mut impl Write) -> Result<()> {
    match command {
        Command::Demo { keep } => demo::run(out, keep)?,
        Command::Import { home, options, format } => {
            let (mut home, scratch) =
                (home.options(&Work::default(), Vec::new())?, tempfile::tempdir);
            // A dry run leaves no new home behind.
            let scratch = (options.dry_run && !home.home.exists()).then(scratch).transpose()?;
            home.home = scratch.as_ref().map_or(home.home, |own| own.path().into());
            let engine = create(&home)?;
            let summary = with_bar(&engine, || engine.import(&options))?;
            output::write_outcome(out, &summary, format, output::import_summary)?;
        }
        Command::Erase { home, mut options, format } => {
            // Here, unlike in a host's call, nobody passes an empty list by accident.
            options.everyone |=
                options.before.is_some() && options.learners.is_empty() && options.course.is_none();
            let erased = open_existing(home, &Work::default())?.erase(&options)?;
            output::write_outcome(out, &erased, format, output::erased)?;
        }
        Command::Export { home, learner } => {
            let records = open_existing(home, &Work::default())?
                .export_learner(&ExportOptions { learner })?;
            writeln!(out, "{records:#}")?;
        }
        Command::Backup { home, output } => {
            let (engine, path) = (open_existing(home, &Work::default())?, output.path());
            let summary = with_bar(&engine, || engine.backup(&BackupOptions { path }))?;
            eprint!("Backed up {}", output::backup_summary(&summary));
        }
        Command::Report { home, output, course } => {
            let (engine, output) = (open_existing(home, &Work::default())?, output.path());
            with_bar(&engine, || engine.report(&ReportOptions { output: output.clone(), course }))?;
            eprintln!("Wrote {}", output.display());
        }
        Command::Bench { mut home, work, paths, train, format } => {
            let scratch = (home.folder.is_none() && !paths.is_empty())
                .then(|| tempfile::tempdir_in("."))
                .transpose()?;
            home.folder = home.folder.or(scratch.as_ref().map(|own| own.path().into()));
            let (engine, options) =
                (open_existing(home, &work)?, BenchOptions { task: work.task, paths, train });
            let timings = with_bar(&engine, || engine.bench(&options))?;
            output::write_report(out, &timings, format, |out, all| {
                scores::write_timings(out, all)
            })?;
        }
        Command::Restore { home, path } => {
            let engine = create(&home.options(&Work::default(), Vec::new())?)?;
            let summary = with_bar(&engine, || engine.restore(&BackupOptions { path }))?;
            eprint!("Restored {}", output::backup_summary(&summary));
        }
        Command::Train { home, work, model, fresh, effort, settings } => {
            let (engine, (seed, budget)) = (open_existing(home, &work)?, effort.apply()?);
            let settings = Changes::from_iter(settings.changes);
            let options = TrainOptions { task: work.task, model, seed, settings, budget, fresh };
            eprint!("{}", scores::model_summary(&with_bar(&engine, || engine.train(&options))?));
        }
        Command::Evaluate {
            home,
            work,
            model,
            split,
            last,
            k,
            negatives,
            learners,
            lists,
            effort,
            settings,
            format,
        } => {
            let (engine, (seed, budget)) = (open_existing(home, &work)?, effort.apply()?);
            let (task, models, settings) = (work.task, model, Changes::from_iter(settings.changes));
            let options = EvaluateOptions {
                task,
                models,
                split,
                last,
                k,
                negatives,
                learners,
                lists,
                seed,
                settings,
                budget,
            };
            let evaluation = with_bar(&engine, || engine.evaluate(&options))?;
            output::write_report(out, &evaluation, format, scores::write_evaluation)?;
        }
        Command::Tune { home, work, trials, effort, format } => {
            let (engine, (seed, budget)) = (open_existing(home, &work)?, effort.apply()?);
            let options = TuneOptions { task: work.task, seed, trials, budget };
            let tuning = with_bar(&engine, || engine.tune(&options))?;
            output::write_report(out, &tuning, format, scores::write_tuning)?;
        }
        Command::Recommend(recommend) => recommend.run(out)?,
        Command::Similar { target, learner, list } => {
            list.similar(out, &target, learner.as_deref())?
        }
        Command::Models { home, format, action } => {
            let action = action.unwrap_or(ModelAction::List {});
            let options = home.options(&Work::default(), Vec::new())?;
            let creates = matches!(action, ModelAction::Import { .. });
            let engine = if creates { create(&options)? } else { open(&options)? };
            output::write_report(out, &engine.models(&action)?, format, |out, all| {
                scores::write_models(out, all)
            })?;
        }
        Command::Stale { home, task, change, time } => {
            let stale = open_existing(home, &Work::default())?.stale(&StaleOptions {
                task,
                change,
                time,
            })?;
            writeln!(out, "{}", serde_json::json!(stale))?;
        }
        Command::Doctor { home, format } => {
            let checks = lmsrec::doctor(&DoctorOptions { home: home.folder });
            output::write_report(out, &checks, format, |out, checks| {
                output::write_checks(out, checks)
            })?;
            out.flush()?;
            if let Some(check) = checks.iter().find(|check| check.verdict == Verdict::Problem) {
                return Err(format!("there is a problem with the {}", check.name).into());
            }
        }
        Command::Manuals { folder, name } => {
            let mut command = Arguments::command().name(&*name.clone().leak());
            clap_mangen::generate_to(command.clone(), &folder)?;
            for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
                clap_complete::generate_to(shell, &mut command, &name, &folder)?;
            }
        }
        Command::Status { home, format } => {
            let status = open_existing(home, &Work::default())?.status()?;
            output::write_report(out, &status, format, output::write_status)?;
        }
    }
    Ok(())
}

fn open_existing(home: Home, work: &Work) -> Result<Engine> {
    open(&home.options(work, Vec::new())?)
}

/// Only an import makes a home, so that a mistyped one is an error and not an empty site.
fn open(options: &EngineOptions) -> Result<Engine> {
    let home = &options.home;
    if !home.as_os_str().is_empty() && !home.is_dir() {
        return Err(
            format!("{}: no such folder; `lmsrec import` creates a home", home.display()).into()
        );
    }
    create(options)
}

fn create(options: &EngineOptions) -> Result<Engine> {
    let engine = Engine::open(options)?;
    engine.set_log(Some(Arc::new(|level, line| {
        if level == LogLevel::Warning {
            eprintln!("warning: {line}");
        }
    })));
    Ok(engine)
}
