//! Turns older spellings into today's, so that no emitter meets them.
//!
//! This waits until entries are attached, since two of them may each give half of an op's rule.

use crate::{definitions::Value, emit::builders::inference::FUNCTIONS, error::Result, model::Op};

/// `result_type` was a bare word, and `result_type_from` the number of its operand.
pub(super) fn respell_result_type(op: &mut Op) -> Result<()> {
    let Some(node) = op.definitions.one("result_type")? else {
        return Ok(());
    };
    let word = node.str()?;
    if !matches!(word, "same" | "pointee") && !FUNCTIONS.contains(&word) {
        return Ok(());
    }
    let operand = match op.definitions.one("result_type_from")? {
        None => op.operands.first().map_or("", |first| &first.name),
        Some(from) => {
            let index = usize::try_from(from.integer()?).ok();
            let operand = index.and_then(|index| op.operands.get(index));
            let missing = || from.error(format!("{} has no such operand", op.name));
            &operand.ok_or_else(missing)?.name
        }
    };
    let text = match word {
        "same" => operand.to_owned(),
        "pointee" => format!("{operand}.pointee"),
        function => format!("{function}({operand})"),
    };
    op.definitions.replace("result_type", &Value::String(text));
    Ok(())
}
