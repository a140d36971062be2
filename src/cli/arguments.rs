//! The command line.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use lmsrec::{
    DeviceChoice, EngineOptions, EraseOptions, EvaluateOptions, ImportOptions, Limits, ModelAction,
    ModelChoice, Split, Task, TuneOptions,
};

use crate::lists::{ListOptions, Recommend};

/// Course and concept recommendations for learning management systems
#[derive(Parser)]
#[command(name = "lmsrec", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Generate a small synthetic campus, train on it and print some lists
    Demo {
        /// Keep the campus in this new home, to try the other commands on
        #[arg(long, value_name = "DIR")]
        keep: Option<PathBuf>,
    },
    /// Read files into the cache, all of them or none
    Import {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        options: ImportOptions,
        /// With json, the summary goes to standard output
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Train a model and make it the active one
    Train {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        work: Work,
        /// The kind of model
        #[arg(long, default_value = "auto")]
        model: ModelChoice,
        /// Start from scratch, even where the active model could be brought up to date
        #[arg(long)]
        fresh: bool,
        #[command(flatten)]
        effort: Effort,
        #[command(flatten)]
        settings: Settings,
    },
    /// Train models on the earlier events, and score them on the later ones
    Evaluate {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        work: Work,
        /// The models to compare [default: auto,popular,syllabus,markov,ease]
        #[arg(long, value_delimiter = ',')]
        model: Vec<ModelChoice>,
        /// What is held out [default: time where the events allow it, otherwise last]
        #[arg(long)]
        split: Option<Split>,
        /// Hold out this many of each learner's last items
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        /// The lengths at which lists are scored [default: 10]
        #[arg(long, value_name = "N", value_delimiter = ',')]
        k: Vec<usize>,
        /// Rank each held-out item against this many sampled ones, as papers do with 99
        #[arg(long, value_name = "N")]
        negatives: Option<usize>,
        /// The most learners who are scored
        #[arg(long, value_name = "N", default_value_t = EvaluateOptions::default().learners)]
        learners: usize,
        /// Add every list to the JSON
        #[arg(long)]
        lists: bool,
        #[command(flatten)]
        effort: Effort,
        #[command(flatten)]
        settings: Settings,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Search for better settings of auto, which later training runs use
    Tune {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        work: Work,
        /// The most trials; 1 goes back to the defaults
        #[arg(long, value_name = "N", default_value_t = TuneOptions::default().trials)]
        trials: usize,
        #[command(flatten)]
        effort: Effort,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Print the best courses or concepts for one learner, or for all
    Recommend(Recommend),
    /// Print the courses or concepts that are most like one
    Similar {
        /// A course's or a concept's id
        #[arg(value_name = "ID", allow_hyphen_values = true)]
        target: String,
        /// Leave out what this learner has done
        #[arg(long, value_name = "ID", allow_hyphen_values = true)]
        learner: Option<String>,
        #[command(flatten)]
        list: ListOptions,
    },
    /// Show what the cache holds, and the active models
    Status {
        #[command(flatten)]
        home: Home,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// List, activate, roll back, export, import or prune models
    Models {
        #[command(flatten)]
        home: Home,
        #[arg(long, default_value = "table", global = true)]
        format: ReportFormat,
        #[command(subcommand)]
        action: Option<ModelAction>,
    },
    /// Print, as JSON, whose lists may have changed since an earlier such answer
    Stale {
        #[command(flatten)]
        home: Home,
        /// What is recommended
        #[arg(long, default_value = "course")]
        task: Task,
        /// The `change` of that answer
        #[arg(long, value_name = "N")]
        change: Option<i64>,
        /// The `time` of that answer
        #[arg(long, value_name = "TIME", value_parser = lmsrec::parse_time)]
        time: Option<i64>,
    },
    /// Erase learners, teachers or old events, so that no trace is left and no import brings them back
    Erase {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        options: EraseOptions,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Print, as JSON, everything that is held on a learner
    Export {
        #[command(flatten)]
        home: Home,
        /// The learner's id
        #[arg(long, value_name = "ID", allow_hyphen_values = true)]
        learner: String,
    },
    /// Write the cache and the active models to one file, while the home is in use
    Backup {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        output: Output,
    },
    /// Replace a home's records and models with those of a backup
    Restore {
        #[command(flatten)]
        home: Home,
        /// A file that `lmsrec backup` wrote
        #[arg(value_name = "FILE")]
        path: PathBuf,
    },
    /// Write one HTML page on the models, the data and one course
    Report {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        output: Output,
        /// The course to look at [default: the one in which the most learners study]
        #[arg(long, value_name = "ID", allow_hyphen_values = true)]
        course: Option<String>,
    },
    /// Time each feature on this machine, on a copy of a home or on some files
    Bench {
        #[command(flatten)]
        home: Home,
        #[command(flatten)]
        work: Work,
        /// Files or folders to import into the copy. With these, no home is needed
        paths: Vec<PathBuf>,
        /// Time training too, even if the home has a model
        #[arg(long)]
        train: bool,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Check the build, the machine and a home, and say what to do about each fault
    Doctor {
        #[command(flatten)]
        home: Home,
        #[arg(long, default_value = "table")]
        format: ReportFormat,
    },
    /// Write the man pages and the shell completions into a folder
    #[command(hide = true)]
    Manuals { folder: PathBuf, name: String },
}

#[derive(Args)]
pub struct Home {
    /// The folder of the cache and the models
    #[arg(long = "home", env = "LMSREC_HOME", value_name = "DIR", global = true)]
    pub folder: Option<PathBuf>,
}

impl Home {
    /// `model_files` can stand in for it.
    pub fn options(self, work: &Work, model_files: Vec<PathBuf>) -> Result<EngineOptions, String> {
        if self.folder.is_none() && model_files.is_empty() {
            return Err("name a home with --home DIR, or with LMSREC_HOME".into());
        }
        let (home, Work { device, threads, .. }) = (self.folder.unwrap_or_default(), *work);
        Ok(EngineOptions { home, model_files, device, threads })
    }
}

/// A file to write, with or without `--output` before it.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Output {
    /// The file to write
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub fn path(self) -> PathBuf {
        self.file.or(self.output).unwrap_or_default()
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Work {
    /// What is recommended
    #[arg(long, default_value = "course")]
    pub task: Task,
    /// What computes
    #[arg(long, default_value = "auto")]
    pub device: DeviceChoice,
    /// The most CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Effort {
    /// One seed gives one result on one kind of CPU, unless a budget runs out
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// The time to take at most
    #[arg(long, value_name = "SECONDS")]
    pub budget: Option<f64>,
    /// The memory to take at most [default: what is free]
    #[arg(long, value_name = "MB")]
    pub memory: Option<NonZeroU32>,
}

impl Effort {
    /// Limits the memory, and gives the seed and the budget.
    pub fn apply(self) -> lmsrec::Result<(u64, Option<f64>)> {
        lmsrec::set_limits(Limits { memory_mb: self.memory, ..Limits::default() })?;
        Ok((self.seed, self.budget))
    }
}

#[derive(Args)]
pub struct Settings {
    /// A setting of the model, such as loss=bpr; docs/ lists them for each model
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub changes: Vec<(String, serde_json::Value)>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Table,
    Csv,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Table,
    Json,
}

fn setting(text: &str) -> Result<(String, serde_json::Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    Ok((name.into(), value.parse().unwrap_or_else(|_| value.into())))
}
