//! `lmsrec recommend` and `lmsrec similar`.

use std::io::Write;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use lmsrec::{Basis, Filter, Learner, Learners, ListKind, Request, read_filters};

use crate::arguments::{Home, ListFormat, Work};
use crate::bar::with_bar;
use crate::{Result, open, output};

#[derive(Args)]
#[command(group = ArgGroup::new("who").required(true))]
pub struct Recommend {
    /// A learner's id; may be repeated
    #[arg(long, value_name = "ID", group = "who", allow_hyphen_values = true)]
    learner: Vec<String>,
    /// Every learner in the cache
    #[arg(long, group = "who")]
    all: bool,
    /// The learners of this CSV file of events, from those events alone; may be repeated
    #[arg(long, value_name = "FILE", group = "who")]
    history: Vec<PathBuf>,
    /// The learners of this CSV file, each with their own filter. Its columns are learner, rule
    /// (allow or deny) and item; allowing an empty item allows nothing
    #[arg(long, value_name = "FILE", group = "who")]
    filters: Option<PathBuf>,
    /// The group of the learners named by --learner, in place of the one in the cache
    #[arg(long, value_name = "ID", requires = "learner", conflicts_with_all = ["all", "history", "filters"])]
    group: Option<String>,
    /// A topic that comes first for a learner without a history; may be repeated
    #[arg(long, value_name = "TOPIC")]
    interest: Vec<String>,
    /// List what to revisit
    #[arg(long)]
    review: bool,
    /// List the unmet prerequisites of this course or concept, in order
    #[arg(long, value_name = "ID", conflicts_with = "review", allow_hyphen_values = true)]
    path_to: Option<String>,
    #[command(flatten)]
    list: ListOptions,
}

#[derive(Args)]
pub struct ListOptions {
    #[command(flatten)]
    home: Home,
    #[command(flatten)]
    work: Work,
    /// The length of each list [default: 10; for a path, 1000]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Offer only these; an empty value allows nothing
    #[arg(long, value_name = "ID,...", value_delimiter = ',', allow_hyphen_values = true)]
    allow: Option<Vec<String>>,
    /// Offer none of these
    #[arg(long, value_name = "ID,...", value_delimiter = ',', allow_hyphen_values = true)]
    deny: Vec<String>,
    /// Limit a list of concepts to this course; may be repeated
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    course: Vec<String>,
    /// Limit a list to this topic; may be repeated
    #[arg(long, value_name = "TOPIC")]
    topic: Vec<String>,
    /// Let what is done back in
    #[arg(long)]
    include_done: bool,
    /// Leave out what has an unmet prerequisite
    #[arg(long)]
    require_prerequisites: bool,
    /// From 0 to 1: how far to spread a list over teachers and topics
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    variety: f64,
    /// The time at which courses must be open [default: now]
    #[arg(long, value_name = "TIME", value_parser = lmsrec::parse_time)]
    as_of: Option<i64>,
    /// Use this model file instead of the active model. An exported one needs no home
    #[arg(long, value_name = "FILE")]
    model_file: Option<PathBuf>,
    #[arg(long, default_value = "table")]
    format: ListFormat,
}

/// Without spaces around them, as a file's cells are read.
fn ids(ids: &[String]) -> Vec<&str> {
    ids.iter().map(|id| id.trim()).collect()
}

impl Recommend {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let filters = self.filters.as_deref().map(read_filters).transpose()?.unwrap_or_default();
        let filters =
            filters.iter().map(|(id, own)| (id, own.allow.as_deref().map(ids), ids(&own.deny)));
        let filters: Vec<_> = filters.collect();
        let filtered = filters.iter().map(|(id, allow, deny)| Learner {
            id: Some(id),
            filter: Filter { allow: allow.as_deref(), deny },
            ..Learner::default()
        });
        let group = self.group.as_deref();
        let named =
            self.learner.iter().map(|id| Learner { id: Some(id), group, ..Learner::default() });
        let described: Vec<Learner> = filtered.chain(named).collect();
        let learners = match (self.all, &self.history[..]) {
            (true, _) => Learners::All,
            (_, []) => Learners::Described(&described),
            (_, files) => Learners::InFiles(files),
        };
        let (target, interests) = (self.path_to.as_deref(), &ids(&self.interest));
        let request = match (self.review, target) {
            (true, _) => Request { kind: ListKind::Review, ..Request::default() },
            (_, Some(_)) => {
                Request { kind: ListKind::Path, target, top: lmsrec::MAX_TOP, ..Request::default() }
            }
            _ => Request { interests, ..Request::default() },
        };
        self.list.run(out, learners, request)
    }
}

impl ListOptions {
    pub fn similar(self, out: &mut impl Write, target: &str, id: Option<&str>) -> Result<()> {
        let request =
            Request { kind: ListKind::Similar, target: Some(target), ..Request::default() };
        self.run(out, Learners::Described(&[Learner { id, ..Learner::default() }]), request)
    }

    fn run(self, out: &mut impl Write, learners: Learners, request: Request) -> Result<()> {
        let (task, allow) = (self.work.task, self.allow.as_deref().map(ids));
        let request = Request {
            task,
            top: self.top.unwrap_or(request.top),
            as_of: self.as_of,
            filter: Filter { allow: allow.as_deref(), deny: &ids(&self.deny) },
            courses: &ids(&self.course),
            topics: &ids(&self.topic),
            include_done: self.include_done,
            require_prerequisites: self.require_prerequisites,
            variety: self.variety,
            ..request
        };
        let engine = open(&self.home.options(&self.work, Vec::from_iter(self.model_file))?)?;
        let lists = with_bar(&engine, || engine.recommend(learners, &request))?;
        output::write_lists(out, &lists, task, self.format)?;
        eprintln!("Lists: {}, computed on {}", lists.lists.len(), lists.device);
        match lists.basis {
            Basis::Model => {}
            Basis::Events => {
                eprintln!("There is no model yet, so simple counts made them; run `lmsrec train`")
            }
            Basis::Catalogue => {
                eprintln!("There is no model and no event yet, so the catalogue alone made them")
            }
        }
        Ok(())
    }
}
