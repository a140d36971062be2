//! The `lmsrec` command. Data goes to standard output; progress and messages go to standard error.

mod arguments;
mod bar;
mod demo;
mod output;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use lmsrec::{Engine, EngineOptions, ImportOptions, Learners, Request, TrainOptions};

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
        Command::Demo => demo::run(out)?,
        Command::Import { home, paths, kind } => {
            let engine =
                Engine::open(&EngineOptions { home: home.folder, ..EngineOptions::default() })?;
            let summary = with_bar(&engine, || engine.import(&ImportOptions { paths, kind }))?;
            eprint!("{}", output::import_summary(&summary));
        }
        Command::Train { home, work, model, seed, settings } => {
            let (engine, settings) =
                (open_existing(home, &work)?, Some(settings.into_iter().collect()));
            let options = TrainOptions { task: work.task, model, seed, settings };
            eprint!("{}", output::model_summary(&with_bar(&engine, || engine.train(&options))?));
        }
        Command::Recommend { home, work, learner, all, top, course, model_file, format } => {
            let engine = open_existing(home, &work)?;
            if let Some(path) = model_file {
                engine.load_model(&path)?;
            }
            let ids: Vec<&str> = learner.iter().map(String::as_str).collect();
            let learners = if all { Learners::All } else { Learners::Listed(&ids) };
            let courses: Vec<&str> = course.iter().map(String::as_str).collect();
            let request = Request { task: work.task, top, as_of: None, courses: &courses };
            let lists = with_bar(&engine, || engine.recommend(learners, &request))?;
            output::write_lists(out, &lists, work.task, format)?;
            eprintln!("Lists: {}, computed on {}", lists.lists.len(), lists.device);
        }
        Command::Status { home, format } => {
            output::write_status(out, &open_existing(home, &Work::default())?.status()?, format)?;
        }
    }
    Ok(())
}

/// Only `import` makes a home, so that a mistyped one is an error and not an empty site.
fn open_existing(home: Home, work: &Work) -> Result<Engine> {
    if !home.folder.is_dir() {
        return Err(format!(
            "{}: no such folder; `lmsrec import` creates a home",
            home.folder.display()
        )
        .into());
    }
    Ok(Engine::open(&EngineOptions {
        home: home.folder,
        device: work.device,
        threads: work.threads,
    })?)
}
