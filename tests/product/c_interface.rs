//! The header and the shared library, through programs that a C compiler builds.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::site::{Site, campus, output_of};

const HEADER: &str = include_str!("../../include/lmsrec.h");

/// Cargo builds the library beside the test programs.
fn library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("liblmsrec.so")
}

fn build(source: impl AsRef<Path>, site: &Site) -> Command {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), site.folder.path());
    std::os::unix::fs::symlink(library(), folder.join("liblmsrec.so.0")).unwrap();
    let mut compiler = Command::new("cc");
    compiler
        .args(["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I"])
        .arg(root.join("include"));
    output_of(compiler.arg(root.join(source)).arg(library()).arg("-o").arg(folder.join("program")));
    let mut program = Command::new(folder.join("program"));
    program.current_dir(folder).env("LD_LIBRARY_PATH", folder);
    program
}

#[test]
fn the_committed_header_is_the_generated_one() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/lmsrec.h"));
    assert!(HEADER == generated, "run `LMSREC_UPDATE_HEADER=1 cargo build`");
    for line in
        HEADER.lines().filter(|line| line.starts_with("typedef") || line.starts_with("#define"))
    {
        assert!(line.to_lowercase().contains("lmsrec_"), "a name without the prefix: {line}");
    }
}

#[test]
fn the_example_gives_the_commands_lists() {
    let site = Site::new();
    for (name, text) in campus() {
        site.file(&format!("data/{name}"), text);
    }
    let from_c = output_of(build("bindings/c/example.c", &site).args(["a \"home\"", "data"]));
    output_of(&mut site.command("import data"));
    output_of(&mut site.command("train --task course"));
    let csv = output_of(&mut site.command("recommend --all --format csv"));
    let from_command =
        csv.lines().map(|line| line.split(',').take(3).collect::<Vec<_>>().join("\t"));
    assert_eq!(from_c.lines().count(), 4001);
    assert!(from_c.lines().eq(from_command));
}

#[test]
fn the_readmes_lines_run() {
    let (site, readme) = (Site::new(), include_str!("../../README.md"));
    let source = readme.split_once("```c\n").unwrap().1.split_once("```").unwrap().0;
    site.file("enrolments.csv", campus()[0].1.clone() + "ann,c31\nann,c32\n");
    assert_eq!(
        output_of(&mut build(site.file("readme.c", source), &site)),
        "c33: Often follows c32\n"
    );
}

#[test]
fn the_boundary_holds() {
    let site = Site::new();
    let output = build("tests/product/boundary.c", &site).output().unwrap();
    assert!(
        output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
#[cfg(not(feature = "cuda"))]
fn the_conformance_scenario_passes() {
    let scenario = concat!(env!("CARGO_MANIFEST_DIR"), "/bindings/conformance/scenario.tsv");
    let site = Site::new();
    output_of(build("bindings/conformance/run.c", &site).arg(scenario));
}

#[test]
fn the_library_exports_the_header_and_nothing_else() {
    let symbols = output_of(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(library()));
    let declarations = HEADER.lines().filter(|line| !line.starts_with(" *"));
    let mut declared: Vec<&str> =
        declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).collect();
    declared.retain(|name| name.starts_with("lmsrec_"));
    declared.sort_unstable();
    let mut exported: Vec<&str> = symbols.lines().collect();
    exported.sort_unstable();
    assert_eq!(exported, declared);
    let dynamic = output_of(Command::new("readelf").arg("-d").arg(library()));
    assert!(dynamic.contains("[liblmsrec.so.0]") && dynamic.contains("NODELETE"), "{dynamic}");
}
