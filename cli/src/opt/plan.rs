//! Where each result goes, settled before anything is written.

use crate::{batch, io, output::resolve};
use anyhow::{Context, Result, bail, ensure};
use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf, is_separator},
};

/// The modules of a run into a folder, and the output of each.
pub struct Plan {
    pub inputs: Vec<batch::Found>,
    pub outputs: Vec<Output>,
}

pub struct Output {
    pub path: PathBuf,
    /// Whether it names a file under an input folder, which may be an earlier result or a source.
    is_contested: bool,
}

/// `-o` is a folder if one is there, or if it ends in a separator.
pub fn output_of_one(input: &Path, output: &Path) -> PathBuf {
    if !batch::is_folder(output) && !output.to_string_lossy().ends_with(is_separator) {
        return output.to_owned();
    }
    if io::is_stdio(input) {
        crate::usage_error("for standard input, -o must name a file");
    }
    output.join(input.file_name().unwrap_or_default())
}

impl Plan {
    pub fn new(named: &[PathBuf], folder: &Path) -> Result<Self> {
        if io::is_stdio(folder) || folder.exists() && !folder.is_dir() {
            crate::usage_error("for a folder or several inputs, -o must name a folder");
        }
        if named.iter().any(|input| io::is_stdio(input)) {
            crate::usage_error("standard input must be the only input");
        }
        let real_folder = resolve(folder).with_context(|| io::cannot_write(folder))?;
        let is_in_folder = |path: &Path| real(path).starts_with(&real_folder);
        let mut inputs = Vec::new();
        let mut paths = Vec::new();
        let mut passed_over = HashSet::new();
        for root in named {
            let may_hold_folder = root.is_dir() && !is_in_folder(root);
            for (input, found) in batch::expand(root) {
                if may_hold_folder && input != *root && input.parent().is_some_and(is_in_folder) {
                    passed_over.insert(real(&input));
                } else {
                    paths.push(folder.join(relative_path(root, &input)));
                    inputs.push((input, found));
                }
            }
        }
        ensure!(
            !inputs.is_empty(),
            "every .spv file is in {}, which is the output and is not read",
            io::label(folder)
        );
        refuse_clashes(&inputs, &paths)?;
        let output = |path: PathBuf| Output {
            is_contested: passed_over.contains(&real(&path)),
            path,
        };
        let outputs = paths.into_iter().map(output).collect();
        Ok(Self { inputs, outputs })
    }
}

impl Output {
    /// Running a command a second time loses nothing, since it gives the same bytes.
    pub fn refuse_loss(&self, binary: &[u8]) -> Result<()> {
        let is_same = || self.path.is_file() && fs::read(&self.path).is_ok_and(|it| it == binary);
        ensure!(
            !self.is_contested || is_same(),
            "{} is inside an input folder and would be replaced, so nothing was written; \
             remove it, or give -o a folder outside the inputs",
            io::label(&self.path)
        );
        Ok(())
    }
}

/// A file may be replaced by its own result alone, and no two results may share a file.
fn refuse_clashes(inputs: &[batch::Found], outputs: &[PathBuf]) -> Result<()> {
    let pairs = inputs.iter().zip(outputs);
    let pairs: Vec<_> = pairs
        .filter(|((_, found), _)| found.is_ok())
        .map(|((input, _), output)| (input, real(input), output))
        .collect();
    let readers: HashMap<_, _> = pairs.iter().map(|(input, file, _)| (file, input)).collect();
    let mut writers = HashMap::new();
    for (input, source, output) in &pairs {
        let target = real(output);
        if let Some(other) = readers.get(&target)
            && target != *source
        {
            let [input, other] = [input, *other].map(|path| io::label(path));
            bail!("the result of {input} would replace the input {other}, so nothing was written");
        }
        if let Some((other, other_source)) = writers.insert(target, (input, source))
            && other_source != source
        {
            let [other, input, output] = [other, input, output].map(|path| io::label(path));
            bail!("{other} and {input} would both be written to {output}, so nothing was written");
        }
    }
    Ok(())
}

/// A path that does not resolve is neither read nor written, and gets its error then.
fn real(path: &Path) -> PathBuf {
    resolve(path).unwrap_or_else(|_| path.to_owned())
}

/// A file's path under the folder that it was found in, or else its name.
fn relative_path<'p>(root: &Path, file: &'p Path) -> &'p Path {
    match file.strip_prefix(root) {
        Ok(path) if file != root => path,
        _ => Path::new(file.file_name().unwrap_or_default()),
    }
}
