//! `lmsrec doctor`.

use std::os::unix::fs::PermissionsExt;

use lmsrec::{DoctorOptions, Verdict, doctor};

use crate::site::{Site, output_of};

/// Those that are about the home and not the machine, each of which must come with advice.
fn faults(site: &Site, home: &str) -> Vec<(String, Verdict)> {
    let checks = doctor(&DoctorOptions { home: Some(site.folder.path().join(home)) });
    assert!(checks.iter().all(|check| check.advice.is_some() == (check.verdict != Verdict::Ok)));
    let faults = checks.into_iter().filter(|check| {
        check.verdict != Verdict::Ok && !["cpu", "gpu", "file system"].contains(&&*check.name)
    });
    faults.map(|check| (check.name, check.verdict)).collect()
}

#[test]
fn each_fault_of_a_home_is_found() {
    let site = Site::with_campus();
    assert_eq!(faults(&site, "home"), [("course model".into(), Verdict::Warning)]);
    let model = site.train().path;
    assert_eq!(faults(&site, "home"), []);
    assert!(output_of(&mut site.command("doctor")).contains("version 1, 0 days old"));

    for path in [site.home(), site.home().join("cache.sqlite")] {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    std::fs::rename(site.file("cut", "short"), model).unwrap();
    let expected =
        [("permissions".into(), Verdict::Warning), ("course model".into(), Verdict::Problem)];
    assert_eq!(faults(&site, "home"), expected);
    let output = site.command("doctor").output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stdout).contains("To do: run")
    );

    assert_eq!(faults(&site, "mistyped"), [("home".into(), Verdict::Problem)]);
    assert!(!site.folder.path().join("mistyped").exists());
}

#[test]
fn damage_inside_the_cache_is_found() {
    let Site { engine, folder } = Site::with_campus();
    drop(engine);
    let path = folder.path().join("home/cache.sqlite");
    let mut bytes = std::fs::read(&path).unwrap();
    let last_page = bytes.len() - 4096;
    bytes[last_page..].fill(7);
    std::fs::write(path, bytes).unwrap();
    let checks = doctor(&DoctorOptions { home: Some(folder.path().join("home")) });
    assert!(checks.iter().any(|check| check.name == "cache" && check.verdict == Verdict::Problem));
}
