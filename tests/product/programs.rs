//! Building the C programs of the tests, and running programs under injected faults.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::site::{Site, output_of};

/// Cargo builds the library beside the test programs.
pub fn library() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("liblmsrec.so")
}

/// A number from the environment, which makes a seeded test longer than it is in CI.
pub fn amount(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |amount| amount.parse().unwrap())
}

impl Site {
    /// Compiles a source file, unless this site has it already.
    fn compile(&self, source: &Path, flags: &[&str]) -> PathBuf {
        let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), self.folder.path());
        let built = folder.join(source.file_stem().unwrap());
        _ = std::os::unix::fs::symlink(library(), folder.join("liblmsrec.so.1"));
        if !built.exists() {
            let mut compiler = Command::new("cc");
            compiler.args(["-std=c99", "-g", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I"]);
            compiler.arg(root.join("include")).arg(root.join(source)).args(flags);
            output_of(
                compiler.args(["-Wl,--as-needed", "-pthread"]).arg(library()).arg("-o").arg(&built),
            );
        }
        built
    }

    pub fn program_with(&self, source: impl AsRef<Path>, flags: &[&str]) -> Command {
        let mut program = Command::new(self.compile(source.as_ref(), flags));
        program.current_dir(&self.folder).env("LD_LIBRARY_PATH", self.folder.path());
        program
    }

    /// One of `tests/product/c`.
    pub fn program(&self, name: &str) -> Command {
        self.program_with(format!("tests/product/c/{name}.c"), &[])
    }

    /// `c/faults.c` has the faults.
    pub fn with_fault(&self, mut command: Command, fault: &str, at: usize) -> Command {
        let shim = self.compile("tests/product/c/faults.c".as_ref(), &["-shared", "-fPIC"]);
        command.env("LD_PRELOAD", shim).env("FAULT", fault).env("FAULT_AT", at.to_string());
        command
    }
}
