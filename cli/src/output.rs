//! What `-o` does: a file gets the whole output or stays as it was, and keeps its owner and mode.

use anyhow::Result;
use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};
use tempfile::TempPath;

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

impl Destination {
    pub fn new(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            if names_descriptor(&path) {
                return Self::descriptor(&path);
            }
            match fs::read_link(&path) {
                Ok(next) => path = folder_of(&path).join(next),
                Err(_) if fs::metadata(&path).is_ok_and(|it| !it.is_file()) => {
                    return File::options().write(true).open(path).map(Self::Stream);
                }
                Err(_) => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("too many levels of links"))
    }

    /// Opening a descriptor by name would start at the top of a file that it is redirected to.
    fn descriptor(path: &Path) -> io::Result<Self> {
        match path.file_name().and_then(|name| name.to_str()) {
            Some("1") => Ok(Self::Stdout),
            Some("2") => Ok(Self::Stderr),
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

fn write_file(path: &Path, job: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
    let Ok(metadata) = fs::metadata(path) else {
        return Draft::beside(path)?.write(path, job);
    };
    if metadata.permissions().readonly() {
        return Err(io::Error::other("the file is read-only"));
    }
    // Replacing a file needs only the right to its folder, so ask for the right to the file.
    let mut file = File::options().write(true).open(path)?;
    if let Ok(draft) = Draft::beside(path)
        && draft.imitate(&metadata).is_ok()
    {
        drop(file);
        return draft.write(path, job);
    }
    // No new file can take its place, so it is overwritten, once the output is whole.
    let mut bytes = Vec::new();
    let outcome = job(&mut bytes)?;
    if outcome.is_ok() {
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)?;
    }
    Ok(outcome)
}

/// A new file in the destination's folder. Where the system allows, it has no name until it is
/// whole, so that an interrupt leaves nothing behind.
struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<Self> {
        let folder = folder_of(path);
        if let Ok(file) = unnamed::create(folder) {
            return Ok(Self { file, name: None });
        }
        // Created as any file is, so that the user's umask counts.
        let named = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let (file, name) = named.into_parts();
        Ok(Self {
            file,
            name: Some(name),
        })
    }

    /// Takes on the owner and mode of the file that it will replace, or fails.
    fn imitate(&self, old: &Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            if old.nlink() > 1 {
                return Err(io::Error::other(
                    "its other names would keep the old content",
                ));
            }
            fchown(&self.file, Some(old.uid()), Some(old.gid()))?;
        }
        self.file.set_permissions(old.permissions())
    }

    fn write(mut self, path: &Path, job: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
        let outcome = buffered(&mut self.file, job)?;
        if outcome.is_ok() {
            let name = match self.name {
                Some(name) => name,
                None => tempfile::Builder::new()
                    .make_in(folder_of(path), |name| unnamed::link(&self.file, name))?
                    .into_temp_path(),
            };
            name.persist(path)?;
        }
        Ok(outcome)
    }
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
