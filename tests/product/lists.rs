//! What a list holds, and what it leaves out.

use lmsrec::{Learners, Request, Status};

use crate::site::Site;

#[test]
fn a_new_event_changes_the_next_list_without_training() {
    let site = Site::trained();
    assert_eq!(site.list("new", 10).len(), 10);
    site.import("learner,course\nnew,c31\nnew,c32").unwrap();
    assert_eq!(site.list("new", 1), ["c33"]);
    site.import("learner,course\nnew,c33").unwrap();
    assert_eq!(site.list("new", 1), ["c34"]);
}

#[test]
fn times_order_a_history_whatever_the_file_order() {
    let site = Site::trained();
    site.import("learner,course,time\na,c11,5\na,c52,9\na,c51,7\na,c10,\nb,c10,1\nb,c11,2\nb,c51,3\nb,c52,4").unwrap();
    let lists =
        site.engine.recommend(Learners::Listed(&["a", "b"]), &Request::default()).unwrap().lists;
    assert_eq!(lists[0].entries, lists[1].entries);
}

#[test]
fn a_withdrawal_is_no_interest_until_a_new_enrolment() {
    let site = Site::trained();
    site.import(
        "learner,course,action,time\na,c11,,1\na,c52,,2\na,c52,withdraw,3\nb,c11,,1\nb,c11,end,2",
    )
    .unwrap();
    let mut without = site.list("b", 48);
    without.retain(|course| course != "c52");
    assert_eq!(site.list("a", 48), without);
    site.import("learner,course,time\na,c52,4\nb,c52,4").unwrap();
    assert_eq!(site.list("a", 48), site.list("b", 48));
}

#[test]
fn dismissed_retired_and_closed_courses_are_left_out_before_the_cut() {
    let site = Site::trained();
    let before = site.list("l0", 14);
    let [dismissed, retired, closed, later] = &before[..4] else { unreachable!() };
    site.import(format!(
        "learner,course,response\nl0,{dismissed},dismissed\nl0,{},shown",
        before[4]
    ))
    .unwrap();
    site.import(format!("course,status,opens,closes\n{retired},retired,,\n{closed},,,2020-01-01\n{later},,2999-01-01,")).unwrap();
    assert_eq!(site.list("l0", 10), before[4..]);
    assert_eq!(&site.list_for("l0", &Request { as_of: Some(0), ..Request::default() })[0], closed);
}

#[test]
fn a_series_is_one_item_and_a_list_names_its_open_run() {
    let site = Site::with_campus();
    site.import("course,series\nc03,third").unwrap();
    site.train();
    site.import("course,series,closes\nc03,third,2020-01-01\nc03-spring,third,").unwrap();
    assert_eq!(site.list("l0", 1), ["c03-spring"]);
    // l8 has taken c03.
    assert!(!site.list("l8", 48).contains(&"c03-spring".into()));
}

#[test]
fn a_learner_who_opted_out_gets_nothing() {
    let site = Site::trained();
    site.import("learner,use\nl0,none\nl1,serve-only").unwrap();
    assert_eq!(site.train().training.learners, 398);
    assert_eq!((site.list("l0", 5).len(), site.list("l1", 5).len()), (0, 5));
}

#[test]
fn requests_past_the_limits_are_refused() {
    let site = Site::trained();
    for (learner, top) in [("l0", 0), ("l0", 1001), ("", 10), (&"x".repeat(1025), 10)] {
        let result = site
            .engine
            .recommend(Learners::Listed(&[learner]), &Request { top, ..Request::default() });
        assert_eq!(result.unwrap_err().status, Status::InvalidArgument);
    }
}
