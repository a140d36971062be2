//! Many processes and several users on one home, and what a process may use.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::programs::amount;
use crate::site::{Site, campus, output_of};

#[test]
fn sixty_four_threads_and_a_trainer_meet_no_error_and_lose_nothing() {
    let site = Site::new();
    let printed = output_of(site.program("load").arg(amount("LMSREC_LOAD_SECONDS", 4).to_string()));
    println!("batches, and the largest log in bytes: {printed}");
    let largest_log: u64 = printed.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(largest_log < 128 << 20, "{printed}");
}

#[test]
fn a_forked_child_works_or_is_told_why_not() {
    output_of(&mut Site::new().program("fork"));
}

#[test]
fn the_library_can_be_loaded_a_thousand_times() {
    output_of(&mut Site::trained().program("reload"));
}

#[test]
fn no_other_user_can_read_a_home() {
    let site = Site::trained();
    site.list("l0", 1);
    let files = site.files();
    assert!(files.len() >= 6, "{files:?}");
    for path in files.iter().chain([&site.home()]) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

/// Only root can be other users, so for anybody else this checks the modes that they would need.
#[test]
fn two_users_of_one_group_share_a_home_and_a_third_cannot_write_it() {
    const GROUP: u32 = 61_000;
    let (site, is_root) = (Site::new(), rustix::process::geteuid().is_root());
    let mode = |path: &std::path::Path, mode| {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap()
    };
    let (shared, program) = (site.folder.path().join("shared"), site.folder.path().join("lmsrec"));
    std::fs::create_dir(&shared).unwrap();
    std::fs::copy(env!("CARGO_BIN_EXE_lmsrec"), &program).unwrap();
    chown(&shared, None, is_root.then_some(GROUP)).unwrap();
    mode(site.folder.path(), 0o755);
    mode(&shared, 0o2775);
    mode(&site.file("rows.csv", &campus()[0].1), 0o644);
    let run = |(user, group), arguments: &str| {
        // The copy may still be open for writing in a child that another test is starting.
        let script = format!(
            "umask 077; until ./lmsrec -V; do :; done; exec ./lmsrec {arguments} --home shared"
        );
        let mut command = Command::new("sh");
        if is_root {
            command.uid(user).gid(group);
        }
        command.current_dir(&site.folder).args(["-c", &script]).output().unwrap()
    };
    let (cron, web) = ((61_001, GROUP), (61_002, GROUP));
    for (user, arguments) in [
        (cron, "import rows.csv"),
        (web, "train --model markov"),
        (cron, "recommend --learner l0"),
        (cron, "train --model ease"),
        (web, "erase --learner l1"),
        (web, "recommend --learner l0"),
    ] {
        let output = run(user, arguments);
        assert!(output.status.success(), "{arguments}: {output:?}");
    }
    assert_eq!(shared.join("cache.sqlite").metadata().unwrap().mode() & 0o777, 0o660);
    if is_root {
        let output = run((61_003, 61_003), "import rows.csv");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("must be able to write"),
            "{output:?}"
        );
    }
}

#[test]
fn training_scales_down_or_refuses_to_stay_within_its_memory() {
    let site = Site::new();
    let rows = (0..60_000).map(|n| format!("l{},c{}\n", n / 4, (n / 4 + n % 4) % 50));
    site.import(format!("learner,course\n{}", String::from_iter(rows))).unwrap();
    let train = |mb| {
        let output = site.command(&format!("train --model markov --memory {mb}")).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(matches!(train(20), (false, message) if message.contains("may take only 20 MB")));
    assert!(
        matches!(train(250), (true, message) if message.contains("of 15000 learners were learned from"))
    );
    assert!(
        matches!(train(2000), (true, message) if message.contains("trained on 15000 learners"))
    );
}
