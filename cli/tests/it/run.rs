//! Running the command in a folder of its own.

use assert_cmd::{Command, cargo::cargo_bin_cmd};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

pub const SHADER: &[u8] = include_bytes!("../../../examples/shaders/tint.spv");

pub fn binary(text: &str) -> Vec<u8> {
    let module = spirv_ops::Module::from_assembly(text).unwrap();
    module.serialize().unwrap()
}

/// A temporary folder that holds the shader as `a.spv`.
pub struct Folder(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("a.spv", SHADER);
        folder
    }

    /// With the tools' names in `bin`.
    pub fn with_links() -> Self {
        let folder = Self::new();
        assert_eq!(folder.run("install-links bin", b"").status, 0);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs `spirv-ops` with the words of `line` as its arguments.
    pub fn run(&self, line: &str, stdin: &[u8]) -> Outcome {
        self.finish(cargo_bin_cmd!("spirv-ops"), line, stdin)
    }

    /// Runs the link that the first word names.
    pub fn run_tool(&self, line: &str, stdin: &[u8]) -> Outcome {
        let (tool, line) = line.split_once(' ').unwrap_or((line, ""));
        self.finish(Command::new(self.path("bin").join(tool)), line, stdin)
    }

    fn finish(&self, mut command: Command, line: &str, stdin: &[u8]) -> Outcome {
        let output = command
            .current_dir(self.0.path())
            .args(line.split_terminator(' '))
            .write_stdin(stdin)
            .output()
            .unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
