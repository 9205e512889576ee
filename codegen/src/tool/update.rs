//! `cargo codegen update`. Everything is worked out first, and files are replaced last.

use super::{
    diff::{self, Side},
    mentions, notes,
    programs::git,
    replace::{Contents, New, replace},
    report::{self, Format},
    size::{
        self,
        baseline::{self, Baseline},
    },
};
use crate::{
    checkout::Checkout,
    compatibility::{self, Dropped, Plan, Rename},
    emit::Options,
    error::{Error, Result, inert},
    files,
    khronos::{self, CORE_FILE, Folder, Grammar},
    sources::Sources,
};
use serde_json::json;
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A SPIRV-Headers checkout, an installed include folder, or a folder of JSON
    #[arg(required = false, required_unless_present = "vulkan")]
    #[arg(default_value_if("vulkan", clap::builder::ArgPredicate::IsPresent, "."))]
    path: PathBuf,
    /// Update the table of Vulkan's capabilities instead, from vk.xml or a folder that has it
    #[arg(long, value_name = "PATH", conflicts_with_all = ["path", "label", "deny_breaking", "operand"])]
    pub vulkan: Option<PathBuf>,
    /// For grammar/khronos/VERSION [default: a checkout's tag, else the grammar's revision]
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// If the update would break callers, print the diff, change nothing and fail
    #[arg(long)]
    deny_breaking: bool,
    /// Say what an operand has become where that is in doubt; leave out NEW if it is gone
    #[arg(long, value_name = "OP.OLD=NEW", value_parser = parse_answer)]
    operand: Vec<Rename>,
}

fn parse_answer(text: &str) -> Result<Rename, &'static str> {
    let expected = "expected OP.OLD=NEW, such as OpLoad.pointer=address";
    let (operand, new) = text.split_once('=').ok_or(expected)?;
    let (owner, old) = operand.rsplit_once('.').ok_or(expected)?;
    Ok(Rename {
        owner: owner.into(),
        old: old.into(),
        new: new.into(),
    })
}

pub(super) fn run(checkout: &Checkout, args: &Args, format: Format) -> Result<()> {
    let folder = Folder::locate(&args.path)?;
    if folder.is_overlay {
        let message = format!("no {CORE_FILE} here, and `update` takes no overlay");
        return Err(Error::in_file(&args.path, message));
    }
    let mut own = checkout.sources()?;
    // Definitions may be written ahead for the new grammar. This has what earlier updates kept.
    let old = own.relaxed().model()?;
    diff::drop_kept(checkout, &mut own.definitions);
    let new = Sources {
        grammar: Grammar::read(&folder.path)?,
        definitions: own.definitions.clone(),
    };
    let plan = compatibility::plan(&old, &new, Dropped::Declare, &args.operand)?;
    check_answers(&plan, &args.operand)?;
    let (contents, label) = vendored_files(checkout, args, &folder.path, [&own, &new])?;

    let before = Side {
        folder: Folder::locate(&checkout.khronos())?,
        sources: own.relaxed(),
        is_vendored: true,
    };
    let after = Side {
        folder,
        sources: new.relaxed(),
        is_vendored: false,
    };
    let mut data = diff::compare(checkout, &before, &after, &old, &args.operand)?;
    if args.deny_breaking && data["counts"]["breaking"] != 0 {
        report::print(&report::render("diff", &data, format)?)?;
        let message = "the update would break callers, so nothing is changed";
        return Err(Error::new("--deny-breaking", message));
    }

    let model = new.with(plan.definitions()?).model()?;
    // A baseline that cannot be read is replaced like any other.
    let base = Baseline::read(checkout).ok().flatten();
    let measured = size::measure(&model, Options::default(), base.as_ref())?;
    data["size"] = measured.report(base.as_ref().map(|base| (baseline::FILE, base)));
    data["old_version"] = own.grammar.name.into();
    data["version"] = label.into();
    data["kept_file"] = json!((!plan.is_empty()).then_some(compatibility::FILE));
    data["tests_to_review"] = mentions::in_tests(checkout, &data)?.into();
    let notes = notes::with_section(checkout, &data)?;
    data["notes_file"] = json!(notes.as_ref().map(|_| notes::FILE));
    let text = report::render("update", &data, format)?;

    let kept = match plan.is_empty() {
        true => New::Nothing,
        false => New::File(plan.text()),
    };
    let sizes = New::File(measured.figures.text());
    let mut replacements = vec![
        (checkout.khronos(), New::Folder(contents)),
        (checkout.root.join(compatibility::FILE), kept),
    ];
    replacements.extend(notes);
    replacements.push((checkout.root.join(baseline::FILE), sizes));
    replace(&checkout.root.join("grammar"), &replacements)?;
    report::print(&text)
}

/// Refuses an answer that fits nothing, and asks about the doubts that are left.
fn check_answers(plan: &Plan, answers: &[Rename]) -> Result<()> {
    for answer in answers.iter().filter(|answer| !answer.new.is_empty()) {
        if !plan.renames.contains(answer) {
            let Rename { owner, old, new } = answer;
            let message = format!("{owner} has no operand {old} that can have become {new}");
            return Err(Error::new("--operand", message));
        }
    }
    let Some(first) = plan.doubts.first() else {
        return Ok(());
    };
    let ask = |doubt: &compatibility::Doubt| format!("{}: {}", doubt.owner, doubt.question());
    let questions: Vec<_> = plan.doubts.iter().map(ask).collect();
    let Rename { owner, old, new } = &first.candidates[0];
    let message = format!(
        "{}. Say which, as in `--operand {owner}.{old}={new}`, or `--operand {owner}.{old}=` if it \
        is gone",
        questions.join("; ")
    );
    Err(Error::new(&first.place, message))
}

/// What `grammar/khronos` is to hold, and what its `VERSION` says.
fn vendored_files(
    checkout: &Checkout,
    args: &Args,
    folder: &Path,
    [old, new]: [&Sources; 2],
) -> Result<(Contents, String)> {
    let vendored = checkout.khronos();
    let mut contents = grammar_files(folder)?;
    let label = match &args.label {
        Some(label) => inert(label),
        None if contents == grammar_files(&vendored)? => old.grammar.name.clone(),
        None if khronos::version_file(folder)?.is_some() => new.grammar.name.clone(),
        None => tag(&args.path).unwrap_or_else(|| new.grammar.name.clone()),
    };
    contents.insert("VERSION".into(), format!("{label}\n").into());
    let licences = [&args.path, &vendored].map(|folder| folder.join("LICENSE"));
    if let Some(licence) = licences.iter().find(|path| path.is_file()) {
        contents.insert("LICENSE".into(), read(licence)?);
    }
    Ok((contents, label))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::in_file(path, error))
}

fn grammar_files(folder: &Path) -> Result<Contents> {
    let mut contents = Contents::new();
    for path in files::list(folder)? {
        if let Some(name) = path.file_name().filter(|_| khronos::is_khronos_file(&path)) {
            contents.insert(name.to_owned(), read(&path)?);
        }
    }
    Ok(contents)
}

/// Which release a checkout of SPIRV-Headers is.
fn tag(path: &Path) -> Option<String> {
    if !path.join(".git").exists() {
        return None;
    }
    let tag = git(path, &["describe", "--tags", "--always"]).ok()?;
    Some(format!("SPIRV-Headers {}", inert(tag.trim())))
}
