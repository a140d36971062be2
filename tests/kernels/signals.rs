//! TTRKRec's Eq. 1 and 2 and its bins, on cases worked out in the comments.

use lmsrec::Level;
use lmsrec::dataset::signals::{Signal, Signals, Totals};
use lmsrec::dataset::{Contact, StudySoFar};
use lmsrec::store::Assessment;

const VIEW: Contact = Contact::VIEW;

fn view(seconds: f32, interruptions: f32) -> Contact {
    Contact { seconds: Some(seconds), interruptions, ..VIEW }
}

fn studies(learners: &[Vec<Contact>]) -> Vec<StudySoFar<'_>> {
    learners.iter().map(|contacts| StudySoFar { contacts, ..StudySoFar::default() }).collect()
}

fn values(signal: Signal, learners: &[Vec<Contact>], min_seconds: f32) -> Vec<f32> {
    let (_, scales) = Signals::fit(&studies(learners), 1, min_seconds);
    let totals = learners.iter().flat_map(|contacts| Totals::of(contacts, min_seconds));
    totals.map(|totals| totals.value(signal, &scales[0]).unwrap()).collect()
}

#[test]
fn equation_1() {
    // Frequency, seconds and interruptions are (1, 100, 0), (2, 400, 8), (1, 200, 2) and, for a
    // learner who left the video running, (4, 90000, 8). The robust maxima are (2, 400, 8).
    let learners = [
        vec![view(100.0, 0.0)],
        vec![view(300.0, 5.0), view(100.0, 3.0)],
        vec![view(200.0, 2.0)],
        vec![view(22_500.0, 2.0); 4],
    ];
    // 1/2 + 5/4 + 0;  1 + 5 + 4;  1/2 + 5/2 + 4/4;  and the outlier is held to 1 + 5 + 4.
    assert_eq!(values(Signal::System, &learners, 0.0), [1.75, 10.0, 4.0, 10.0]);
}

#[test]
fn equation_2() {
    let exchange = |seconds| Contact { teacher_seconds: Some(seconds), ..VIEW };
    let learners =
        [vec![exchange(30.0), exchange(20.0), exchange(10.0)], vec![exchange(240.0)], vec![VIEW]];
    // The longest total is 240 s: 60/240 times 3 exchanges, 240/240 times 1, and none.
    assert_eq!(values(Signal::Teacher, &learners, 0.0), [0.75, 1.0, 0.0]);
    assert_eq!(values(Signal::Frequency, &learners, 0.0), [0.0, 0.0, 1.0]);
}

#[test]
fn the_filter_drops_only_views_that_are_known_to_be_short() {
    let learners = [vec![view(59.0, 0.0), view(60.0, 0.0), VIEW], vec![view(5.0, 0.0)]];
    assert_eq!(values(Signal::Frequency, &learners, 0.0), [3.0, 1.0]);
    assert_eq!(values(Signal::Frequency, &learners, 60.0), [2.0]);
}

#[test]
fn bins_are_thirds_that_respect_ties_and_a_constant_signal_has_none() {
    let bins = |scores: &[Option<f32>]| {
        let learners: Vec<_> =
            scores.iter().map(|&score| vec![Contact { score, ..VIEW }]).collect();
        let (signals, scales) = Signals::fit(&studies(&learners), 1, 0.0);
        assert!(signals.bins.iter().all(|bins| bins.0 == Signal::Score));
        let bin = |contacts: &Vec<Contact>| {
            signals.concept_bin(Signal::Score, &Totals::of(contacts, 0.0)[0], &scales[0])
        };
        learners.iter().map(bin).collect::<Vec<_>>()
    };
    assert_eq!(bins(&[0.9, 0.1, 0.5, 0.2, 0.6, 1.0].map(Some)), [2, 0, 1, 0, 1, 2]);
    assert_eq!(
        bins(&[0.0, 0.1, 0.2, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0].map(Some)),
        [0, 0, 0, 1, 1, 1, 1, 1, 1]
    );
    assert_eq!(bins(&[Some(0.3), None, Some(0.4)]), [0, 2, 1]);
}

#[test]
fn the_hosts_level_comes_before_the_thirds_of_the_scores() {
    let assessed = |score, level| StudySoFar {
        assessment: Some(Assessment { score, level, time: None }),
        ..StudySoFar::default()
    };
    let mut learners = [0.1, 0.2, 0.5, 0.6, 0.8, 0.9].map(|score| assessed(score, None));
    learners[0] = assessed(0.1, Some(Level::High));
    let (signals, _) = Signals::fit(&learners, 1, 0.0);
    assert_eq!(
        learners.map(|learner| signals.learner_bin(Signal::Level, learner.assessment)),
        [2, 0, 1, 1, 2, 2]
    );
}
