//! `spirv-ops translate`.

mod expected;

use self::expected::Expectations;
use crate::{io, read::ReadArgs};
use anyhow::{Context, Result, bail};
use spirv_ops::{
    Module,
    diagnostic::TextErrors,
    mlir::{self, ParseOptions, PrintOptions},
};
use std::{
    ffi::OsString,
    fs::File,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

/// After this many parts of a split input have failed, the rest are not read.
const MAX_FAILED_PARTS: usize = 50;

const EXAMPLES: &str = "\
Examples:
  spirv-ops translate --deserialize-spirv shader.spv
  spirv-ops translate --serialize-spirv kernel.mlir -o kernel.spv
  spirv-ops translate -test-spirv-roundtrip -split-input-file cases.mlir

As in mlir-translate, a flag may have one dash or two.";

/// Translate between binary modules and MLIR's spirv dialect, with mlir-translate's flags
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true)]
pub struct Args {
    /// A binary module for --deserialize-spirv, and text otherwise
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// Where to write the result
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    translation: Translation,
    /// Translate each part of the text between `// -----` lines, or MARK lines, by itself
    #[arg(long, value_name = "MARK", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = mlir::SPLIT_MARKER)]
    split_input_file: Option<String>,
    /// The line to write between the results of those parts
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    output_split_marker: Option<String>,
    /// Succeed if the errors are those that `// expected-error {{…}}` comments announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "all")]
    verify_diagnostics: Option<Verified>,
    /// Also write each serialized module to a new file whose path starts with PREFIX
    #[arg(long, value_name = "PREFIX")]
    spirv_save_validation_files_with_prefix: Option<OsString>,
    /// With =false, print plain blocks and no merge instructions
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    spirv_structurize_control_flow: Option<bool>,
    /// No effect: a spirv.module is found with or without a builtin module around it
    #[arg(long)]
    no_implicit_module: bool,
    /// No effect: what belongs to other dialects is always passed over
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Print each op's loc(…), from OpLine
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Use aliases only for what is longer than 4,096 bytes
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Emit OpLine from locations
    #[arg(long, conflicts_with = "deserialize_spirv")]
    emit_lines: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Translation {
    /// Binary to text. With --serialize-spirv: there and back, from either kind of input
    #[arg(long)]
    deserialize_spirv: bool,
    /// Text to binary
    #[arg(long)]
    serialize_spirv: bool,
    /// Text to binary and back to text
    #[arg(long, conflicts_with_all = ["deserialize_spirv", "serialize_spirv"])]
    test_spirv_roundtrip: bool,
    /// The same, carrying locations through OpLine
    #[arg(long, conflicts_with_all = ["deserialize_spirv", "serialize_spirv"])]
    #[arg(conflicts_with = "test_spirv_roundtrip")]
    test_spirv_roundtrip_debug: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Verified {
    /// An error that is not announced fails too
    All,
    /// Only an announced error that does not come fails
    OnlyExpected,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let Translation {
        deserialize_spirv,
        serialize_spirv,
        ..
    } = args.translation;
    if deserialize_spirv && !serialize_spirv {
        let module = args.read.module(&args.input)?;
        io::stream(&args.output, |out| args.print(&module, out))?;
        return Ok(ExitCode::SUCCESS);
    }
    let bytes = args.read.limits.bytes(&args.input)?;
    if deserialize_spirv && spirv_ops::binary::Binary::new(&bytes).is_ok() {
        let module = args.read.deserialize(&args.input, &bytes)?;
        let text = mlir::print_with(&module, &args.print_options());
        return args.read_text(&text.with_context(|| io::label(&args.input))?, true);
    }
    args.read_text(
        as_text(&args.input, &bytes)?,
        serialize_spirv && !deserialize_spirv,
    )
}

fn as_text<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).or_else(|error| {
        let name = io::label(path);
        if spirv_ops::binary::Binary::new(bytes).is_ok() {
            bail!("{name}: not UTF-8 text; --deserialize-spirv reads binaries");
        }
        let lines = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
        bail!("{name}:{}: not UTF-8 text; save it as UTF-8", lines.count())
    })
}

/// The parts of a text that have failed.
struct Failures<'t> {
    name: String,
    expectations: Option<(Expectations<'t>, Verified)>,
    count: usize,
}

impl Failures<'_> {
    fn add(&mut self, error: &anyhow::Error) {
        io::report_error(error);
        self.count += 1;
    }

    fn add_unless_expected(&mut self, errors: TextErrors) {
        if let Some((expectations, verified)) = &mut self.expectations
            && (errors.errors().iter().all(|error| expectations.meet(error))
                || *verified == Verified::OnlyExpected)
        {
            return;
        }
        self.add(&errors.in_file(&self.name).into());
    }

    /// Reports the errors that were announced in vain, and tells whether all is well.
    fn finish(&mut self) -> bool {
        let expectations = self
            .expectations
            .take()
            .filter(|_| self.count < MAX_FAILED_PARTS);
        for unmet in expectations.iter().flat_map(|(it, _)| it.unmet()) {
            let complaint = io::inert(unmet.complaint());
            io::report(format_args!(
                "{}:{}: error: {complaint}",
                self.name, unmet.own_line
            ));
            self.count += 1;
        }
        self.count == 0
    }
}

impl Args {
    fn print_options(&self) -> PrintOptions {
        PrintOptions {
            generic: self.mlir_print_op_generic,
            locations: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            unstructured: self.spirv_structurize_control_flow == Some(false),
        }
    }

    fn parse_options(&self) -> ParseOptions {
        ParseOptions {
            lines: self.emit_lines || self.translation.test_spirv_roundtrip_debug,
            source_name: Some(io::label(&self.input)),
            limits: self.read.limits.limits(),
            split_marker: self.split_input_file.clone(),
            pedantic: self.verify_diagnostics.is_some(),
        }
    }

    /// The outer error is the output's, and the inner one the module's.
    fn print(&self, module: &Module, out: &mut dyn Write) -> std::io::Result<Result<()>> {
        let Err(error) = mlir::print_into(module, &self.print_options(), out) else {
            return Ok(Ok(()));
        };
        let error = error.downcast::<spirv_ops::Error>()?;
        Ok(Err(error).with_context(|| io::label(&self.input)))
    }

    fn serialize(&self, module: &Module, out: &mut dyn Write) -> std::io::Result<Result<()>> {
        match module
            .serialize()
            .map_err(Into::into)
            .and_then(|it| self.save(&it).map(|()| it))
        {
            Ok(binary) => out.write_all(&binary).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    }

    /// Writes a validation file under the first number that is free.
    fn save(&self, binary: &[u8]) -> Result<()> {
        let Some(prefix) = &self.spirv_save_validation_files_with_prefix else {
            return Ok(());
        };
        let numbered = |number: u64| {
            let mut path = prefix.clone();
            path.push(format!("{number:06}.spv"));
            PathBuf::from(path)
        };
        // Making the file claims the number, also against other runs with this prefix.
        for path in (0..).map(numbered) {
            match File::create_new(&path).map(drop) {
                Ok(()) => return io::write(&path, binary),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).context(io::cannot_write(&path)),
            }
        }
        Ok(())
    }

    fn read_text(&self, text: &str, to_binary: bool) -> Result<ExitCode> {
        let options = self.parse_options();
        let modules: Box<dyn Iterator<Item = _>> = match self.split_input_file {
            Some(_) => Box::new(mlir::parse_split(text, &options)),
            None => Box::new([mlir::parse_with(text, &options)].into_iter()),
        };
        let marker = match self.output_split_marker.as_deref() {
            None if !to_binary => format!("\n{}\n\n", mlir::SPLIT_MARKER),
            None | Some("") => String::new(),
            Some(marker) => format!("{marker}\n"),
        };
        let mut failures = Failures {
            name: io::label(&self.input),
            expectations: self
                .verify_diagnostics
                .map(|it| (Expectations::new(text), it)),
            count: 0,
        };
        let output = io::Output::new(&self.output)?;
        if to_binary && output.is_terminal() {
            return io::write_binary(&self.output, &[]).map(|()| ExitCode::FAILURE);
        }
        let written = output.stream(|out| {
            let mut separator = "";
            for module in modules {
                match module {
                    Err(errors) => failures.add_unless_expected(errors),
                    Ok(module) => {
                        out.write_all(std::mem::replace(&mut separator, &marker).as_bytes())?;
                        let write = if to_binary {
                            Self::serialize
                        } else {
                            Self::print
                        };
                        write(self, &module, out)?.unwrap_or_else(|error| failures.add(&error));
                    }
                }
                if failures.count == MAX_FAILED_PARTS {
                    break;
                }
            }
            // The good parts of a split input are still shown, but no file gets only some of them.
            let is_kept = failures.finish() || io::is_stdio(&self.output);
            Ok(if is_kept {
                Ok(())
            } else {
                Err(anyhow::anyhow!("nothing was written"))
            })
        });
        if failures.count > 0 {
            return Ok(ExitCode::FAILURE);
        }
        written.map(|()| ExitCode::SUCCESS)
    }
}
