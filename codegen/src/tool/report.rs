//! Renders a report's data as JSON, or through its template as text or Markdown.

use crate::error::{Error, Result, inert};
use serde_json::Value;
use std::io::{self, Write};
use tera::{Context, Kwargs, State, Tera, TeraResult};

/// The version of the JSON reports. It changes when a key goes or changes its meaning.
const JSON_FORMAT: u32 = 1;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Markdown,
    Json,
}

macro_rules! templates {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../templates/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] = templates!(
    "defaults.md" "defaults.txt" "diff.md" "diff.txt" "emit.md" "emit.txt" "notes.md"
    "review.md" "review.txt" "show.md" "show.txt" "size.md" "size.txt" "unchecked.md"
    "unchecked.txt" "update.md" "update.txt" "vulkan.md" "vulkan.txt"
);

pub(super) fn render(name: &str, data: &Value, format: Format) -> Result<String> {
    let mut tera = Tera::new();
    let extension = match format {
        Format::Json => {
            let mut data = data.clone();
            data["format"] = JSON_FORMAT.into();
            return Ok(format!("{data:#}\n"));
        }
        Format::Text => {
            tera.set_escape_fn(|text, out| out.write_all(inert(text).as_bytes()));
            "txt"
        }
        Format::Markdown => {
            tera.set_escape_fn(|text, out| out.write_all(markdown(text).as_bytes()));
            "md"
        }
    };
    tera.autoescape_on([".txt", ".md"]);
    tera.register_filter(
        "left",
        |value: tera::Value, args: Kwargs, _: &State| -> TeraResult<String> {
            Ok(format!(
                "{:<1$}",
                value.to_string(),
                args.must_get("width")?
            ))
        },
    );
    tera.register_filter(
        "right",
        |value: tera::Value, args: Kwargs, _: &State| -> TeraResult<String> {
            Ok(format!(
                "{:>1$}",
                value.to_string(),
                args.must_get("width")?
            ))
        },
    );
    tera.register_filter("signed", |value: i64, _: Kwargs, _: &State| match value {
        0 => String::new(),
        _ => format!("{value:+}"),
    });
    let template = format!("{name}.{extension}");
    let text = tera
        .add_raw_templates(TEMPLATES.iter().copied())
        .and_then(|()| tera.render(&template, &Context::from_serialize(data)?));
    let text = text.map_err(|error| Error::new(template, error))?;
    Ok(text
        .trim_end()
        .lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect())
}

/// Text that starts no markup in the middle of a line or of a table's cell.
fn markdown(text: &str) -> String {
    let letters: Vec<char> = inert(text).chars().collect();
    let is_in_word = |at: usize| {
        at > 0
            && letters
                .get(at - 1..=at + 1)
                .is_some_and(|it| it[0].is_alphanumeric() && it[2].is_alphanumeric())
    };
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        if "\\`*[]<>|&~#$@!".contains(letter) || letter == '_' && !is_in_word(at) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// A reader that has gone away, as `head` does, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new("standard output", error))
        }
        _ => Ok(()),
    }
}
