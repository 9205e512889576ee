//! Input, output and messages, the same for every command.

use anyhow::{Context, Result, bail};
use spirv_ops::diagnostic::{Escaped, TextErrors};
use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Read, Write},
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

/// The text with its control characters spelt out, so that a terminal shows them and does not act on them.
pub fn inert(text: impl Display) -> String {
    Escaped(text).to_string()
}

/// The whole of a file or of standard input. More than `limit` bytes are refused before they are all read.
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

/// Writes to standard output, or replaces a file in one step, so that it is never seen half written.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    stream(path, |out| out.write_all(bytes).map(Ok))
}

/// [`write()`] for a binary module, which would garble a terminal.
pub fn write_binary(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stdio(path) && io::stdout().is_terminal() {
        bail!("a binary is not written to a terminal; name a file with -o, or pipe it to `dis`");
    }
    write(path, bytes)
}

/// [`write()`] for output that is made piece by piece. If the job ends in an error of its own, no file is replaced.
pub fn stream(
    path: &Path,
    job: impl FnOnce(&mut dyn Write) -> io::Result<Result<()>>,
) -> Result<()> {
    let job = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let outcome = job(&mut out)?;
        out.flush().map(|()| outcome)
    };
    if is_stdio(path) {
        return stream_to(io::stdout().lock(), job).context("cannot write the output")?;
    }
    replace(path, job).with_context(|| format!("cannot write {}", label(path)))?
}

/// Writes to standard output. A reader that has gone away, as `head` does, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    write(Path::new("-"), bytes.as_ref())
}

fn stream_to(
    mut out: impl Write,
    job: impl FnOnce(&mut dyn Write) -> io::Result<Result<()>>,
) -> io::Result<Result<()>> {
    match job(&mut out).and_then(|outcome| out.flush().map(|()| outcome)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Ok(())),
        other => other,
    }
}

fn replace(
    path: &Path,
    job: impl FnOnce(&mut dyn Write) -> io::Result<Result<()>>,
) -> io::Result<Result<()>> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/null, must be written to and not replaced.
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return stream_to(File::create(path)?, job);
    }
    // Through a link, it is the file that is replaced.
    let target = if existing.is_some() {
        fs::canonicalize(path)?
    } else {
        std::path::absolute(path)?
    };
    let folder = target.parent().unwrap_or(&target);
    // Created as any file is, so that the user's umask counts.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Err(error) = job(&mut file)? {
        return Ok(Err(error));
    }
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(target)?;
    Ok(Ok(()))
}

/// Writes a line to standard error, which may be closed.
pub fn report(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

/// Errors in a text bring their own layout; any other is one line.
pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<TextErrors>() {
        Some(errors) => errors.to_string(),
        None => format!("error: {}", inert(format_args!("{error:#}"))),
    }
}

pub fn report_error(error: &anyhow::Error) {
    report(describe(error));
}
