//! Checking an installation, and saying what to do about each fault.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

use super::home::{self, Home};
use super::process::Running;
use super::status::due;
use super::{LMSREC_ABI_MAJOR, LMSREC_ABI_MINOR, build_info};
use crate::dataset::Task;
use crate::error::{Result, Status};
use crate::files::CACHE_FILE;
use crate::ops::gpu;
use crate::store::Disk;

const LEAST_FREE_MB: u64 = 500;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DoctorOptions {
    /// Without one, only the build and the machine are checked.
    pub home: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warning,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub verdict: Verdict,
    pub found: String,
    /// What to do, unless all is well.
    pub advice: Option<&'static str>,
}

/// What is wrong, and what to do about it.
type Fault = Option<(Verdict, &'static str)>;

fn check(name: &str, found: impl ToString, fault: Fault) -> Check {
    let verdict = fault.map_or(Verdict::Ok, |fault| fault.0);
    Check {
        name: name.into(),
        verdict,
        found: found.to_string(),
        advice: fault.map(|fault| fault.1),
    }
}

/// It creates no home and changes no record.
pub fn doctor(options: &DoctorOptions) -> Vec<Check> {
    let _running = match Running::new() {
        Ok(running) => running,
        Err(error) => {
            return vec![check("process", error, Some((Verdict::Problem, "start a new program")))];
        }
    };
    let build = build_info();
    let kind = if build.cuda { "CUDA" } else { "CPU" };
    let slow = (
        Verdict::Warning,
        "training will be slow; use a CPU with AVX2, or pass that through to this virtual machine",
    );
    let mut checks = vec![
        check(
            "build",
            format!("lmsrec {}, {kind} build, SQLite {}", build.version, build.sqlite),
            None,
        ),
        check("abi", format!("{LMSREC_ABI_MAJOR}.{LMSREC_ABI_MINOR}"), None),
        check("cpu", build.cpu, (build.cpu == "scalar").then_some(slow)),
        graphics_card(),
    ];
    let Some(folder) = &options.home else { return checks };
    if let Err(error) = folder.join(CACHE_FILE).metadata() {
        let advice = "check the path and this user's right to enter it; an import creates a home";
        checks.push(check(
            "home",
            format!("{}: {error}", folder.join(CACHE_FILE).display()),
            Some((Verdict::Problem, advice)),
        ));
        return checks;
    }
    checks.extend([file_system(folder), permissions(folder)]);
    match contents(folder) {
        Ok(more) => checks.extend(more),
        Err(error) => {
            let advice = match error.status {
                Status::NewerFormat => "upgrade lmsrec",
                Status::Cache => {
                    "move the home aside, then restore a backup or import the records again"
                }
                _ => "mend the permissions and the disk first, then check again",
            };
            checks.push(check("cache", error, Some((Verdict::Problem, advice))));
        }
    }
    checks
}

fn graphics_card() -> Check {
    let driver = std::fs::read_to_string("/proc/driver/nvidia/version").ok();
    let driver = driver.as_deref().and_then(|text| text.lines().next());
    let (found, advice) = match (gpu::device(), driver) {
        (Ok(_), _) => (format!("CUDA runs. {}", driver.unwrap_or_default()), None),
        (Err(why), _) if gpu::BUILT => {
            (why, Some("the CPU will be used; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"))
        }
        (Err(_), Some(driver)) => {
            (format!("unused. {driver}"), Some("install the CUDA build to train on it"))
        }
        (Err(_), None) => ("no NVIDIA driver; the CPU does everything".into(), None),
    };
    check("gpu", found, advice.map(|advice| (Verdict::Warning, advice)))
}

fn file_system(folder: &Path) -> Check {
    let warning = |advice| Some((Verdict::Warning, advice));
    let (found, fault) = match Disk::of(folder) {
        Err(error) => (error.message, Some((Verdict::Problem, "move the home to a local disk"))),
        Ok(Disk::Fuse) => {
            ("FUSE".into(), warning("make sure that it is a local disk, and no network mount"))
        }
        Ok(Disk::Memory) => {
            ("tmpfs".into(), warning("move the home to a disk; a restart erases it"))
        }
        Ok(Disk::Local { free_bytes }) => (
            format!("local, {} MB free", free_bytes >> 20),
            warning("free some space; `lmsrec models prune` removes old models")
                .filter(|_| free_bytes >> 20 < LEAST_FREE_MB),
        ),
    };
    check("file system", found, fault)
}

fn permissions(folder: &Path) -> Check {
    let needed = [folder.into(), folder.join("models"), folder.join(CACHE_FILE)];
    if let Some(path) = needed
        .iter()
        .find(|path: &&PathBuf| access(*path, Access::READ_OK | Access::WRITE_OK).is_err())
    {
        let advice = "run as the home's owner; or join its group, `chmod -R g+rwX` it and `chmod g+s` its folders";
        return check(
            "permissions",
            format!("this user cannot write {}", path.display()),
            Some((Verdict::Problem, advice)),
        );
    }
    let [mode, of_cache] = [folder, &folder.join(CACHE_FILE)]
        .map(|path| path.metadata().map_or(0, |own| own.permissions().mode() & 0o777));
    let open = (
        Verdict::Warning,
        "other users of this machine can read the records; `chmod o-rwx` the home",
    );
    check(
        "permissions",
        format!("writable, mode {mode:o}"),
        (mode & 0o001 != 0 && of_cache & 0o004 != 0).then_some(open),
    )
}

fn contents(folder: &Path) -> Result<Vec<Check>> {
    let home = Home::open(folder)?;
    let cache = home.store.snapshot()?;
    cache.check_integrity()?;
    let mut checks = vec![check("cache", "whole", None)];
    for &task in Task::value_variants() {
        let (due, active) = (due(&home, &cache, task)?, cache.active_model(task.into())?);
        let damage =
            active.as_ref().and_then(|row| home::check(&home.model_path(task, row.version)).err());
        let (found, fault) = match (damage, due, active) {
            (Some(error), ..) => (
                error.message,
                Some((Verdict::Problem, "run `lmsrec models rollback`, or train again")),
            ),
            (_, Some(why), _) => {
                (why, Some((Verdict::Warning, "run `lmsrec train` for this task")))
            }
            (.., Some(row)) => {
                (format!("version {}, {} days old", row.version, row.days_old()), None)
            }
            _ => ("none, and no events to train on".into(), None),
        };
        checks.push(check(&format!("{} model", <&str>::from(task)), found, fault));
    }
    Ok(checks)
}
