//! Checks that each op with `autogen_serialization = false` has the body it promises.

use crate::{emit::deserializers::body_name, error::Result, files, model::Model};
use std::path::Path;

/// `folder` is the library's `binary` module.
pub(crate) fn check(model: &Model, folder: &Path) -> Result<()> {
    for op in model.ops().filter(|op| !op.autogen_serialization) {
        let path = folder.join(if op.has_opcode {
            "handwritten.rs"
        } else {
            "structure.rs"
        });
        let body = body_name(model, op);
        if !files::read(&path)?.contains(&format!("fn {body}("))
            && let Some(flag) = op.definitions.one("autogen_serialization")?
        {
            let (op, path) = (model.full_name(op), path.display());
            return Err(flag.error(format!(
                "{op} has no hand-written body: expected `fn {body}` in {path}"
            )));
        }
    }
    Ok(())
}
