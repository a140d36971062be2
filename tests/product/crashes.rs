//! Kills and failing writes at any point of whatever changes a home. `LMSREC_KILLS` sets how many.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use lmsrec::{DoctorOptions, Engine, EngineOptions, Learners, Request, Verdict};
use rand::{RngExt, SeedableRng};

use crate::programs::amount;
use crate::site::{Site, output_of};

const JOBS: [&str; 7] = ["record", "import", "train", "activate", "erase", "create", "restore"];
const SECRET: &str = "learner-to-be-erased-5f0c2e9d";
/// The campus, and the 4 enrolments of the learner who may be erased.
const BEFORE: u64 = 1200 + 4;
const IMPORTED: u64 = 12_000;

/// A home that no process has open, as `template`.
fn prepared() -> Site {
    let site = Site::with_campus();
    site.import(
        (0..4).fold("learner,course\n".into(), |text, n| format!("{text}{SECRET},c0{n}\n")),
    )
    .unwrap();
    let rows = (0..IMPORTED).map(|n| format!("new{},c1{}\n", n / 4, n % 4));
    site.file("more.csv", format!("learner,course\n{}", String::from_iter(rows)));
    for arguments in ["train --model markov", "backup saved", "train --model ease"] {
        output_of(&mut site.command(arguments));
    }
    site.import("learner,course\nafter-the-backup,c00").unwrap();
    let site = site.closed();
    std::fs::rename(site.home(), site.folder.path().join("template")).unwrap();
    site
}

/// Sets the home back, and gives the job's command.
fn start(site: &Site, job: &str) -> Command {
    _ = std::fs::remove_dir_all(site.home());
    if job != "create" {
        output_of(Command::new("cp").current_dir(&site.folder).args(["-a", "template", "home"]));
    }
    let mut writer = site.program("writer");
    writer.arg("w");
    match job {
        "record" | "create" => writer,
        "import" => site.command("import more.csv"),
        "train" => site.command("train --model popular"),
        "activate" => site.command("models rollback"),
        "erase" => site.command(&format!("erase --learner {SECRET}")),
        _ => site.command("restore saved"),
    }
}

/// Runs a job with a fault, and checks the home that it leaves.
fn survives(site: &Site, job: &str, fault: &str, at: usize) {
    let what = format!("{job} with the fault `{fault}` at change {at}");
    let output = site.with_fault(start(site, job), fault, at).output().unwrap();
    let (message, succeeded) = (String::from_utf8_lossy(&output.stderr), output.status.success());
    match output.status.signal() {
        Some(signal) => assert_eq!((fault, signal), ("kill", 9), "{what}"),
        None if succeeded => {}
        None => assert!(
            ["disk", "space", "Input/output"].iter().any(|own| message.contains(own)),
            "{what}: {message}"
        ),
    }

    let engine = Engine::open(&EngineOptions { home: site.home(), ..EngineOptions::default() })
        .expect(&what);
    let checks = lmsrec::doctor(&DoctorOptions { home: Some(site.home()) });
    assert!(checks.iter().all(|check| check.verdict != Verdict::Problem), "{what}: {checks:?}");
    let (found, before) =
        (engine.status().unwrap().counts.enrolments, if job == "create" { 0 } else { BEFORE + 1 });
    let acknowledged = output.stdout.iter().filter(|&&byte| byte == b'\n').count() as u64;
    let [undone, done] = match job {
        "record" | "create" => [0, 1].map(|more| before + 5 * (acknowledged + more)),
        "import" => [before, before + IMPORTED],
        "erase" => [before, before - 4],
        "restore" => [before, BEFORE],
        _ => [before; 2],
    };
    let is_batches = matches!(job, "record" | "create");
    assert!(
        found == done || found == undone && (is_batches || !succeeded),
        "{what}: {found} enrolments"
    );
    if job != "create" {
        let lists = engine.recommend(Learners::Listed(&["l0"]), &Request::default()).expect(&what);
        assert!(lists.model_version.is_some() && lists.lists[0].entries.len() == 10, "{what}");
    }
    drop(engine);

    // Nothing that it has left is in the way.
    for arguments in
        ["import more.csv", "train --model popular", &format!("erase --learner {SECRET}")]
    {
        output_of(&mut site.command(arguments));
    }
    assert!(!site.holds(SECRET), "{what}");
}

fn survive_all(faults: &[&str], count: usize) {
    let (site, random) = (prepared(), &mut lmsrec::models::Random::seed_from_u64(count as u64));
    let changes = JOBS.map(|job| {
        let output = site.with_fault(start(&site, job), "count", 0).output().unwrap();
        assert!(output.status.success(), "{job}: {output:?}");
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .filter(|line| line.starts_with("change "))
            .count()
    });
    for ((job, changes), fault) in
        JOBS.iter().zip(changes).cycle().zip(faults.iter().cycle()).take(count)
    {
        survives(&site, job, fault, random.random_range(1..=changes));
    }
}

#[test]
fn a_kill_at_any_point_loses_nothing() {
    survive_all(&["kill"], amount("LMSREC_KILLS", 21));
}

#[test]
fn a_full_disk_or_a_failing_write_is_named_and_loses_nothing() {
    survive_all(&["full", "fail"], amount("LMSREC_KILLS", 14));
}

#[test]
fn what_is_acknowledged_has_been_flushed() {
    let site = Site::with_campus();
    site.file("more.csv", "learner,course\nann,c00");
    let mut writer = site.program("writer");
    writer.arg("w");
    assert_eq!(output_of(&mut site.with_fault(writer, "power", 0)).lines().count(), 6);
    for arguments in ["import more.csv --format json", "erase --learner ann --format json"] {
        assert!(
            output_of(&mut site.with_fault(site.command(arguments), "power", 0))
                .contains("\"events\": 1")
        );
    }
}

#[test]
fn a_network_file_system_is_refused() {
    let site = Site::with_campus();
    let output = site.with_fault(site.command("status"), "nfs", 0).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains("(NFS)") && message.contains("local disk"),
        "{message}"
    );
}
