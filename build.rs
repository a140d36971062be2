//! Generates the C header and, with the `cuda` feature, compiles the kernels.
//!
//! The header goes to `OUT_DIR`, so that a build never changes the source. A test compares it with
//! the committed one; `LMSREC_UPDATE_HEADER=1 cargo build` replaces that.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Machine code for each generation from Turing on. Later cards compile the PTX of the first.
const ARCHITECTURES: [u32; 7] = [75, 80, 86, 89, 90, 100, 120];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    println!("cargo::rerun-if-env-changed=LMSREC_UPDATE_HEADER");
    let header = write_header(&out)?;
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        let major = header.lines().find_map(|line| line.strip_prefix("#define LMSREC_ABI_MAJOR "));
        let soname = format!("liblmsrec.so.{}", major.ok_or("the header has no LMSREC_ABI_MAJOR")?);
        // PHP unloads the library after each request, while its threads may live on.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-soname,{soname}");
        // Programs linked against target/<profile> look for the library there by its SONAME.
        if let Some(profile) = out.ancestors().nth(3) {
            let _ = std::os::unix::fs::symlink("liblmsrec.so", profile.join(soname));
        }
    }
    if env::var_os("CARGO_FEATURE_CUDA").is_some() {
        compile_kernels(&out)?;
    }
    Ok(())
}

fn write_header(out: &Path) -> Result<String, Box<dyn Error>> {
    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    config.header = Some(fs::read_to_string("src/ffi/preamble.h")?.trim_end().into());
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/lib.rs")
        .generate()?
        .write(&mut header);
    // cbindgen defines every public constant of the crate; only the prefixed ones are for C.
    let foreign = |item: &&str| {
        item.lines()
            .last()
            .is_some_and(|line| line.starts_with("#define ") && !line.contains(" LMSREC_"))
    };
    let header = String::from_utf8(header)?
        .split("\n\n")
        .filter(|item| !foreign(item))
        .collect::<Vec<_>>()
        .join("\n\n");
    fs::write(out.join("lmsrec.h"), &header)?;
    if env::var_os("LMSREC_UPDATE_HEADER").is_some() {
        fs::write("include/lmsrec.h", &header)?;
    }
    Ok(header)
}

fn compile_kernels(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=NVCC");
    let nvcc = env::var("NVCC").unwrap_or("nvcc".into());
    let mut command = Command::new(&nvcc);
    command.args([
        "-fatbin",
        "-std=c++17",
        "--threads=0",
        "-Werror=all-warnings",
        "src/ops/kernels.cu",
        "-o",
    ]);
    command.arg(out.join("kernels.fatbin"));
    command.args(ARCHITECTURES.map(|sm| format!("-gencode=arch=compute_75,code=sm_{sm}")));
    command.arg("-gencode=arch=compute_75,code=compute_75");
    let output = command
        .output()
        .map_err(|error| format!("cannot run {nvcc} (set NVCC to its path): {error}"))?;
    if !output.status.success() {
        eprintln!(
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        return Err("nvcc failed".into());
    }
    Ok(())
}
