//! Tests that drive the binary.

mod bench;
mod boards;
mod check;
mod compare;
mod count;
mod forms;
mod gpu;
mod gpu_faults;
mod long_runs;
mod lost_work;
mod owners;
mod publishing;
mod readme;
#[path = "../library/reference.rs"]
mod reference;
mod slurm;

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::{fmt, fs};

/// An empty folder to run commands in.
struct Folder(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    /// `nqueens` with these arguments, split as a shell would.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nqueens"));
        command.args(shlex::split(args).unwrap());
        self.prepare(command)
    }

    /// A shell script, with `nqueens` on its path.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Command {
        let binary = std::path::Path::new(env!("CARGO_BIN_EXE_nqueens"));
        let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        // Tests that run in the background of a script would pass on their own deafness to Ctrl-C.
        let mut command = Command::new("env");
        command.args(cfg!(target_os = "linux").then_some("--default-signal=INT")).arg("sh");
        command.args(["-c", script]).env("PATH", path);
        self.prepare(command)
    }

    fn prepare(&self, mut command: Command) -> Command {
        // On Windows this gets resume commands quoted as for `sh`, which is how the tests split them.
        command.env("MSYSTEM", "MINGW64");
        command.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, args: &str) -> Outcome {
        self.command(args).output().unwrap().into()
    }

    /// Each command with its output and status, for a snapshot.
    fn transcript(&self, commands: &[&str]) -> String {
        commands.iter().map(|args| format!("$ nqueens {args}\n{}\n", self.run(args))).collect()
    }
}

fn run(args: &str) -> Outcome {
    Folder::new().run(args)
}

fn run_with_input(args: &str, input: impl AsRef<[u8]>) -> Outcome {
    let folder = Folder::new();
    let mut child = folder.command(args).stdin(Stdio::piped()).spawn().unwrap();
    // It may have seen enough before the end.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap().into()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        assert_ne!(output.status.code(), Some(101), "a panic: {}", output.stderr.escape_ascii());
        // A shell gives this status to a command that died of a signal.
        #[cfg(unix)]
        let signalled = std::os::unix::process::ExitStatusExt::signal(&output.status).map(|signal| 128 + signal);
        #[cfg(not(unix))]
        let signalled = None;
        Self { status: output.status.code().or(signalled), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    #[track_caller]
    fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{self}");
        self.stdout
    }

    #[track_caller]
    fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.success()).unwrap()
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.status == Some(status) && self.stdout.is_empty() && self.stderr.contains(message), "{self}");
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.stdout)?;
        self.stderr.lines().filter(|line| !line.is_empty()).try_for_each(|line| writeln!(formatter, "! {line}"))?;
        writeln!(formatter, "status {}", self.status.unwrap_or(-1))
    }
}

/// A snapshot without what differs between runs and machines.
macro_rules! assert_transcript {
    ($text:expr) => {
        insta::with_settings!({omit_expression => true, filters => vec![
            (r" *\d+\.\d+ m?s\b", " TIME"),
            (r"\d(\.\d+)?e-\d+|\d\.\d{4,}", "SECONDS"),
            (r"  \S+[/\\]nqueens", "  nqueens"),
            (r"[\d.]+ core-seconds", "CORE TIME"),
            (r"(by nqueens \S+ on) [^)\n]*", "$1 DEVICE"),
            (r#""device":"[^"]*, [^"]*""#, r#""device":DEVICE"#),
            (r"nqueens\.exe", "nqueens"),
            (r"[A-Z][a-z .]+\(os error 2\)", "No such file or directory (os error 2)"),
        ]}, { insta::assert_snapshot!($text) })
    };
}
use assert_transcript;
