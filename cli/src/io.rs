//! Input, output and messages, the same for every command.

use crate::{advice, output::Destination};
use anyhow::{Context, Result, bail};
use spirv_ops::diagnostic::{Escaped, TextErrors};
use std::{
    fmt::Display,
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

pub fn is_stdio(path: &Path) -> bool {
    path == Path::new("-")
}

/// How an input is named in a message.
pub fn label(path: &Path) -> String {
    if is_stdio(path) {
        "<stdin>".into()
    } else {
        inert(path.display())
    }
}

/// The text as a terminal may be given it.
pub fn inert(text: impl Display) -> String {
    Escaped(text).to_string()
}

/// The whole of a file or of standard input. More than `limit` bytes are refused unread.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let mut bytes = Vec::new();
        let allowed = (limit as u64).saturating_add(1);
        let mut size = 0;
        if is_stdio(path) {
            io::stdin().lock().take(allowed).read_to_end(&mut bytes)?;
        } else {
            let file = File::open(path)?;
            size = file.metadata()?.len();
            if size < allowed {
                bytes.try_reserve_exact(size as usize)?;
                file.take(allowed).read_to_end(&mut bytes)?;
            }
        }
        if size.max(bytes.len() as u64) >= allowed {
            bail!("the input's size in bytes is above the limit of {limit}; --max-bytes raises it");
        }
        Ok(bytes)
    };
    read().with_context(|| label(path))
}

/// An output that `-o` names.
pub struct Output<'a> {
    path: &'a Path,
    destination: Destination,
}

impl<'a> Output<'a> {
    pub fn new(path: &'a Path) -> Result<Self> {
        let destination = if is_stdio(path) {
            Destination::Stdout
        } else {
            Destination::new(path).with_context(|| cannot_write(path))?
        };
        Ok(Self { path, destination })
    }

    pub fn is_terminal(&self) -> bool {
        self.destination.is_terminal()
    }

    /// Writes what the job makes piece by piece. If that fails, a file stays as it was.
    pub fn stream(self, job: impl FnOnce(&mut dyn Write) -> io::Result<Result<()>>) -> Result<()> {
        let written = self.destination.write(job);
        written.with_context(|| cannot_write(self.path))?
    }
}

fn cannot_write(path: &Path) -> String {
    if is_stdio(path) {
        "cannot write the output".into()
    } else {
        format!("cannot write {}", label(path))
    }
}

/// Writes text to standard output, or to a file that is never seen half written.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, |out| out.write_all(bytes).map(Ok))
}

/// [`write()`] for a binary module, which would garble a terminal.
pub fn write_binary(path: &Path, bytes: &[u8]) -> Result<()> {
    let output = Output::new(path)?;
    if output.is_terminal() {
        bail!("a binary is not written to a terminal; name a file with -o, or pipe it to `dis`");
    }
    output.stream(|out| out.write_all(bytes).map(Ok))
}

/// [`write()`] for output that is made piece by piece.
pub fn stream(
    path: &Path,
    job: impl FnOnce(&mut dyn Write) -> io::Result<Result<()>>,
) -> Result<()> {
    Output::new(path)?.stream(job)
}

/// Writes to standard output. A reader that has gone away, as `head` does, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    write(Path::new("-"), bytes.as_ref())
}

/// Writes a line to standard error, which may be closed.
pub fn report(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// Errors in a text bring their own layout; any other is one line.
pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<TextErrors>() {
        Some(errors) => match advice::for_text(errors) {
            Some(advice) => format!("{errors}\nnote: {advice}"),
            None => errors.to_string(),
        },
        None => format!("error: {}", inert(message(error))),
    }
}

/// The error and its causes on one line.
pub fn message(error: &anyhow::Error) -> String {
    match advice::for_error(error) {
        Some(advice) => format!("{error:#}; {advice}"),
        None => format!("{error:#}"),
    }
}

pub fn report_error(error: &anyhow::Error) {
    report(describe(error));
}
