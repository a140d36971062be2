//! The header and the shared library, through programs that a C compiler builds.

use std::path::Path;
use std::process::Command;

use crate::programs::library;
use crate::site::{Site, campus, output_of};

const HEADER: &str = include_str!("../../include/lmsrec.h");

fn build(source: impl AsRef<Path>, site: &Site) -> Command {
    site.program_with(source, &[])
}

/// Runs one of `tests/product/c` under the address and leak sanitizers. It must print nothing.
fn run_sanitized(name: &str, arguments: &[String]) {
    let site = Site::new();
    let mut program =
        site.program_with(format!("tests/product/c/{name}.c"), &["-fsanitize=address"]);
    let output = program.args(arguments).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.is_empty(), "{arguments:?}: {printed}");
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
    run_sanitized("boundary", &[]);
}

#[test]
#[cfg(not(feature = "cuda"))]
fn no_sequence_of_calls_harms_the_host() {
    for seed in 0..crate::programs::amount("LMSREC_SEEDS", 2) {
        run_sanitized("calls", &["1500".into(), seed.to_string()]);
    }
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
    assert!(dynamic.contains("[liblmsrec.so.1]") && dynamic.contains("NODELETE"), "{dynamic}");
}
