//! Turning a player's play, pause, seek and end into seconds, pauses and seeks.
//!
//! Each of those stays one record with its own id, so that it can be voided and is never counted
//! twice. The seconds since playing began go to the one that ends them. Exports come newest first
//! and in pages, so all of an import's are sorted before any is stored.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::import::sink::Sink;
use crate::record::{Kind, Outcome, Record};
use crate::sorter::Sorter;

/// The fastest that a player runs.
const TOP_SPEED: f64 = 4.0;
/// Without positions, a longer time between playing and stopping is an open tab.
const LONGEST_UNPLACED: f64 = 3600.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Control {
    Play,
    Pause,
    Seek,
    Complete,
    Close,
}

/// One thing that a learner did with a player.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cue<'a> {
    pub control: Control,
    pub id: Option<&'a str>,
    pub learner: &'a str,
    pub concept: &'a str,
    pub course: Option<&'a str>,
    /// Tells apart a learner's attempts at one video.
    pub registration: Option<&'a str>,
    pub time: Option<i64>,
    /// The seconds into the video before and after it.
    pub from: Option<f64>,
    pub to: Option<f64>,
    /// All seconds watched, as a completion states them.
    pub total: Option<f64>,
}

impl<'a> Cue<'a> {
    fn record(&self) -> Record<'a> {
        let one_if = |control| (self.control == control).then_some(1);
        Record {
            id: self.id,
            learner: Some(self.learner),
            concept: Some(self.concept),
            course: self.course,
            time: self.time,
            outcome: (self.control == Control::Complete).then_some(Outcome::Completed),
            pauses: one_if(Control::Pause),
            seeks: one_if(Control::Seek),
            ..Record::new(Kind::Activity)
        }
    }

    /// Keeps it until the end of the import.
    pub fn give(self, sink: &mut Sink) -> Result<()> {
        self.record().check()?;
        let hash = |value: &dyn Fn() -> postcard::Result<Vec<u8>>| {
            value().map(|bytes| xxh3_64(&bytes)).map_err(Error::internal)
        };
        let row = self.time.is_none().then(|| sink.summary().rows);
        let made = format!("playback {:016x}", hash(&|| postcard::to_stdvec(&(self, row)))?);
        let viewing =
            hash(&|| postcard::to_stdvec(&(self.learner, self.concept, self.registration)))?;
        let cue = Cue { id: self.id.or(Some(&made)), ..self };
        let time = self.time.map_or(0, |time| time.abs_diff(i64::MIN));
        sink.playbacks.0.push([viewing, time], &(sink.current, cue))
    }
}

pub(in crate::import) struct Playbacks(Sorter);

/// One learner's watching of one video so far.
#[derive(Default)]
struct Viewing {
    key: u64,
    last_id: Option<String>,
    /// While it plays: the position and the time at which that began.
    playing: Option<(Option<f64>, Option<i64>)>,
    has_seconds: bool,
}

impl Viewing {
    /// The seconds that a cue ends.
    fn advance(&mut self, cue: &Cue) -> Option<f64> {
        let goes_on = cue.control == Control::Play
            || matches!(cue.control, Control::Seek | Control::Complete) && self.playing.is_some();
        let (position, time) =
            std::mem::replace(&mut self.playing, goes_on.then_some((cue.to, cue.time)))?;
        let elapsed = cue.time.zip(time).map(|(now, then)| (now - then) as f64 / 1000.0);
        let seconds = match cue.from.zip(position).map(|(to, from)| to - from) {
            _ if cue.control == Control::Play => None,
            Some(played) => Some(played).filter(|played| {
                (0.0..=elapsed.map_or(f64::MAX, |own| TOP_SPEED * own + 2.0)).contains(played)
            }),
            None => elapsed.filter(|&elapsed| elapsed <= LONGEST_UNPLACED),
        };
        self.has_seconds |= seconds.is_some();
        seconds.map(|seconds| (seconds * 1000.0).round() / 1000.0).filter(|own| own.is_finite())
    }
}

impl Playbacks {
    pub fn new(folder: &Path) -> Self {
        Self(Sorter::new(folder))
    }

    pub fn take(&mut self) -> Self {
        Self(self.0.take())
    }

    pub fn store(mut self, sink: &mut Sink) -> Result<()> {
        let mut viewing = Viewing::default();
        self.0.drain(|[key, _], sorted| {
            let cue: Cue;
            (sink.current, cue) = sorted.value()?;
            if viewing.key != key {
                viewing = Viewing { key, ..Viewing::default() };
            }
            let is_repeat = viewing.last_id.as_deref() == cue.id;
            viewing.last_id = cue.id.map(String::from);
            match if is_repeat { None } else { viewing.advance(&cue) } {
                None => {
                    let seconds = cue.total.filter(|_| !viewing.has_seconds);
                    sink.store_if_new(&Record { seconds, ..cue.record() })?;
                }
                seconds => sink.store(&Record { seconds, ..cue.record() })?,
            }
            sink.count();
            sink.breathe()
        })
    }
}
