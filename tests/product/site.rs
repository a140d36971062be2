//! A home in a temporary folder, and a campus to fill it with.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

use lmsrec::{
    Batch, DeviceChoice, Engine, EngineOptions, ImportOptions, ImportSummary, Learners,
    ModelChoice, ModelInfo, Record, Request, Result, Task, TrainOptions, Written,
};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Site {
    pub engine: Engine,
    pub folder: TempDir,
}

/// `hhaocr`, with settings that train in a moment.
pub fn quick() -> TrainOptions {
    quick_with(json!({}))
}

pub fn quick_with(mut settings: Value) -> TrainOptions {
    for (name, value) in
        [("width", json!(32)), ("learning_rate", json!(0.01)), ("max_epochs", json!(4))]
    {
        settings.as_object_mut().unwrap().entry(name).or_insert(value);
    }
    options(Task::Course, ModelChoice::Hhaocr, settings)
}

pub fn options(task: Task, model: ModelChoice, settings: Value) -> TrainOptions {
    let settings = serde_json::from_value(settings).unwrap();
    TrainOptions { task, model, settings, ..TrainOptions::default() }
}

/// 400 learners, each with three of the six courses of one of eight subjects, in order.
/// Course `c<subject><place>` has the teacher and the topic of its subject.
pub fn campus() -> [(&'static str, String); 3] {
    let mut files = [
        ("enrolments.csv", "learner,course\n".to_string()),
        ("teachers.csv", "course,teacher\n".into()),
        ("topics.csv", "course,topic\n".into()),
    ];
    for learner in 0..400 {
        let first = learner / 8 % 4;
        for place in first..first + 3 {
            writeln!(files[0].1, "l{learner},c{}{place}", learner % 8).unwrap();
        }
    }
    for (subject, place) in (0..48).map(|course| (course / 6, course % 6)) {
        writeln!(files[1].1, "c{subject}{place},t{subject}").unwrap();
        writeln!(files[2].1, "c{subject}{place},s{subject}").unwrap();
    }
    files
}

impl Site {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { engine: Self::open(&folder, DeviceChoice::Cpu, None), folder }
    }

    fn open(folder: &TempDir, device: DeviceChoice, threads: Option<usize>) -> Engine {
        let (home, threads) =
            (folder.path().join("home"), threads.and_then(std::num::NonZero::new));
        Engine::open(&EngineOptions { home, device, threads, ..EngineOptions::default() }).unwrap()
    }

    pub fn with_campus() -> Self {
        let site = Self::new();
        for (_, text) in campus() {
            site.import(&text).unwrap();
        }
        site
    }

    pub fn trained() -> Self {
        let site = Self::with_campus();
        site.train();
        site
    }

    /// A second engine on the same home, as another process would have.
    pub fn other(&self, threads: usize) -> Engine {
        self.on(DeviceChoice::Cpu, threads)
    }

    pub fn on(&self, device: DeviceChoice, threads: usize) -> Engine {
        Self::open(&self.folder, device, Some(threads))
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn import(&self, content: impl AsRef<[u8]>) -> Result<ImportSummary> {
        self.import_with(content, json!({}))
    }

    pub fn import_with(&self, content: impl AsRef<[u8]>, options: Value) -> Result<ImportSummary> {
        let paths = vec![self.file("rows.csv", content)];
        self.engine.import(&ImportOptions { paths, ..serde_json::from_value(options).unwrap() })
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// The site with its engine on another home, so that no process has this one open.
    pub fn closed(self) -> Self {
        let home = self.folder.path().join("unused");
        let engine = Engine::open(&EngineOptions { home, ..EngineOptions::default() }).unwrap();
        Self { engine, folder: self.folder }
    }

    /// All files of the home.
    pub fn files(&self) -> Vec<PathBuf> {
        let found = output_of(Command::new("find").arg(self.home()).args(["-type", "f"]));
        found.lines().map(PathBuf::from).collect()
    }

    /// Whether any of them has these bytes. Another process looks, so that this one keeps its locks.
    pub fn holds(&self, text: &str) -> bool {
        let status = Command::new("grep").args(["-rqaF", text]).arg(self.home()).status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)));
        status.success()
    }

    pub fn record(&self, records: &[Record]) -> Result<Written> {
        self.engine.record(Batch { records, cursor: None })
    }

    pub fn train(&self) -> ModelInfo {
        self.engine.train(&quick()).unwrap()
    }

    pub fn list(&self, learner: &str, top: usize) -> Vec<String> {
        self.list_for(learner, &Request { top, ..Request::default() })
    }

    pub fn list_for(&self, learner: &str, request: &Request) -> Vec<String> {
        let lists = self.engine.recommend(Learners::Listed(&[learner]), request).unwrap().lists;
        lists[0].entries.iter().map(|entry| entry.item.id.clone()).collect()
    }

    /// Rows of the cache, each as its cells with spaces between them.
    pub fn query(&self, sql: &str) -> Vec<String> {
        let cache =
            rusqlite::Connection::open(self.folder.path().join("home/cache.sqlite")).unwrap();
        let mut select = cache.prepare(sql).unwrap();
        let columns = select.column_count();
        let cell = |row: &rusqlite::Row, i| match row.get(i).unwrap() {
            rusqlite::types::Value::Integer(number) => number.to_string(),
            rusqlite::types::Value::Real(number) => number.to_string(),
            rusqlite::types::Value::Text(text) => text,
            _ => "-".into(),
        };
        let rows = select.query_map([], |row| {
            Ok((0..columns).map(|i| cell(row, i)).collect::<Vec<_>>().join(" "))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }

    /// The `lmsrec` command, in this site's folder and on its home.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lmsrec"));
        command.current_dir(&self.folder).env("LMSREC_HOME", "home").args(arguments.split(' '));
        command
    }
}

/// What a program prints, which must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}
