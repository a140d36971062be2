//! The progress bar, drawn only on a terminal.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use lmsrec::{Engine, Progress, Stage};

pub fn with_bar<T>(engine: &Engine, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}% {elapsed:>4}");
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let shown = bar.clone();
    engine.set_progress(Some(Arc::new(move |&Progress { stage, done, total, epoch }| {
        shown.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        shown.set_message(match stage {
            Stage::Importing => "Importing".into(),
            Stage::Reading => "Reading the cache".into(),
            Stage::Training if epoch == 0 => "Catching up".into(),
            Stage::Training => format!("Training, epoch {epoch}"),
            Stage::Decomposing => "Decomposing".into(),
            Stage::Copying => "Copying".into(),
            Stage::Waiting => "Waiting".into(),
            Stage::Recommending => "Making lists".into(),
        });
        true
    })));
    let result = work();
    bar.finish_and_clear();
    result
}
