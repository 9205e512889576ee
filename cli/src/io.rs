//! Input, output and messages, the same for every command.

use crate::{advice, check::Invalid, output::Destination};
use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use spirv_ops::{
    diagnostic::{Escaped, Severity, TextErrors},
    verify::Finding,
};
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
///
/// Text with a byte order mark becomes UTF-8 without one. All else stays as it is.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (source, size): (Box<dyn Read>, _) = if is_stdio(path) {
            (Box::new(io::stdin().lock()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        let allowed = (limit as u64).saturating_add(1);
        let mut bytes = Vec::new();
        if size < allowed {
            bytes.try_reserve_exact(size as usize)?;
            let decoded = DecodeReaderBytesBuilder::new()
                .utf8_passthru(true)
                .strip_bom(true)
                .build(source);
            decoded.take(allowed).read_to_end(&mut bytes)?;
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

pub fn cannot_write(path: &Path) -> String {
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

/// Errors in a text and the verifier's findings bring their own layout; any other is one line.
pub fn describe(error: &anyhow::Error) -> String {
    if let Some(errors) = error.downcast_ref::<TextErrors>() {
        return match advice::for_text(errors) {
            Some(advice) => format!("{errors}\nnote: {advice}"),
            None => errors.to_string(),
        };
    }
    let mut text = String::new();
    if let Some(invalid) = error.downcast_ref::<Invalid>() {
        for finding in &invalid.findings {
            text += &describe_finding(&invalid.label, finding);
        }
    }
    text + "error: " + &inert(message(error))
}

/// Whole lines, for a finding in the module of this label.
pub fn describe_finding(label: &str, finding: &Finding) -> String {
    // With a source line, a finding starts with that and its level.
    if finding.location().is_some() {
        return format!("{}\n  in module {label}\n", finding_with_rule(finding));
    }
    let level = match finding.severity() {
        Severity::Error => "error",
        _ => "warning",
    };
    format!("{level}: {label}: {}\n", finding_with_rule(finding))
}

pub fn finding_with_rule(finding: &Finding) -> String {
    let rule = finding.rule().id();
    let mut text = format!("{finding}\n  rule {rule}");
    text.extend(finding.vuid().map(|vuid| format!(", {vuid}")));
    text.extend(advice::for_rule(rule).map(|flag| format!("; {flag} relaxes it")));
    text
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
