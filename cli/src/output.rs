//! What `-o` does: a file gets the whole output or stays as it was, and keeps its mode.

use anyhow::Result;
use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

/// How many links may lead to the file; Linux follows as many.
const MAX_LINKS: usize = 40;

/// The outer error is that of writing, and the inner one the job's own.
type Outcome = io::Result<Result<()>>;

/// Where output goes.
pub enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe or an open descriptor, which takes the output as it is made.
    Stream(File),
    /// A regular file that may not exist yet, with no link left to follow.
    File(PathBuf),
}

/// The one path of a file that need not exist yet: absolute, and with no link in it.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = follow(path)?;
    match (fs::canonicalize(&path), path.file_name()) {
        (Err(error), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(folder_of(&path))?.join(name))
        }
        (outcome, _) => outcome,
    }
}

/// Follows links to a descriptor or a file, which may not exist yet.
fn follow(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !names_descriptor(&path) => path = folder_of(&path).join(next),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of links"))
}

impl Destination {
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = follow(path)?;
        let is_descriptor = names_descriptor(&path);
        if !is_descriptor && fs::metadata(&path).ok().is_none_or(|it| it.is_file()) {
            return Ok(Self::File(path));
        }
        // Opening a descriptor anew would start at the top of a file that it is redirected to.
        match path.file_name().filter(|_| is_descriptor) {
            Some(name) if name == "1" => Ok(Self::Stdout),
            Some(name) if name == "2" => Ok(Self::Stderr),
            _ => File::options().append(true).open(path).map(Self::Stream),
        }
    }

    pub fn is_terminal(&self) -> bool {
        match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::Stderr => io::stderr().is_terminal(),
            Self::Stream(file) => file.is_terminal(),
            Self::File(_) => false,
        }
    }

    pub fn write(self, job: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
        let outcome = match self {
            Self::Stdout => buffered(&mut io::stdout().lock(), job),
            Self::Stderr => buffered(&mut io::stderr().lock(), job),
            Self::Stream(mut file) => buffered(&mut file, job),
            Self::File(path) => write_file(&path, job),
        };
        match outcome {
            // The reader has gone away, as `head` does.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Ok(())),
            other => other,
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether it is `/dev/fd/N` by any name. `/dev/stdout` is a link to one.
fn names_descriptor(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("fd"))
        && fs::canonicalize(folder_of(path))
            .is_ok_and(|folder| fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder))
}

fn buffered(out: &mut dyn Write, job: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
    let mut out = BufWriter::with_capacity(32 << 10, out);
    let outcome = job(&mut out)?;
    out.flush().map(|()| outcome)
}

/// Writes a new file beside the old one, and puts it in its place once it is whole.
fn write_file(path: &Path, job: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
    let folder = folder_of(path);
    let drafts = tempfile::Builder::new();
    // Where the system allows, it has no name until then, so that an interrupt leaves nothing.
    let (mut file, name) = match unnamed::create(folder) {
        Ok(file) => (file, None),
        Err(_) => {
            // Created as any file is, so that the user's umask counts.
            let draft = drafts.make_in(folder, |name| File::create_new(name))?;
            let (file, name) = draft.into_parts();
            (file, Some(name))
        }
    };
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        // Replacing a file needs only the right to its folder, so ask for the right to the file.
        File::options().write(true).open(path)?;
        imitate(&file, &old)?;
    }
    let outcome = buffered(&mut file, job)?;
    if outcome.is_ok() {
        let name = match name {
            Some(name) => name,
            None => drafts
                .make_in(folder, |name| unnamed::link(&file, name))?
                .into_temp_path(),
        };
        name.persist(path)?;
    }
    Ok(outcome)
}

fn imitate(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, or to a group that it is not in.
        let _ = fchown(file, None, Some(old.gid()));
        let _ = fchown(file, Some(old.uid()), None);
    }
    file.set_permissions(old.permissions())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    pub fn create(folder: &Path) -> io::Result<File> {
        // `link` needs this folder.
        std::fs::metadata("/proc/self/fd")?;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from(0o666))?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        rustix::fs::linkat(CWD, descriptor, CWD, name, AtFlags::SYMLINK_FOLLOW)?;
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
