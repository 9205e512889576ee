//! The lines and columns that debug information names.
//!
//! Follows NonSemantic.Shader.DebugInfo.

use crate::verify::debug_op::{DebugOp, is_debug};
use crate::verify::prelude::*;
use hashbrown::HashMap;

/// For each `DebugSource` that has its text, the bytes in each line.
struct LineLengths(HashMap<Id, Vec<u64>>);

impl Fact for LineLengths {
    fn new(cx: &Context) -> Self {
        let mut texts: Vec<(Id, String)> = Vec::new();
        let ops = cx.module.globals().filter_map(DebugOp::of);
        for debug in ops.filter(|debug| is_debug(debug.info)) {
            let Some((id, text)) = debug.op.result().zip(debug.text("text")) else {
                continue;
            };
            match texts.last_mut() {
                Some((_, start)) if debug.info.name == "DebugSourceContinued" => *start += &text,
                _ => texts.push((id, text.into_owned())),
            }
        }
        texts.retain(|(_, text)| !text.is_empty());
        Self(
            texts
                .into_iter()
                .map(|(id, text)| (id, line_lengths(&text)))
                .collect(),
        )
    }
}

/// A line ends in LF, in CRLF or in CR alone.
fn line_lengths(text: &str) -> Vec<u64> {
    let text = text.replace("\r\n", "\n");
    text.split_terminator(['\n', '\r'])
        .map(|line| line.len() as u64)
        .collect()
}

/// Line 0 stands for no line, and a column may be just past the end of its line.
fn is_in_source(cx: &Context, debug: &DebugOp, line: &str, column: &str) -> Outcome {
    let sources = cx.fact::<LineLengths>();
    let Some(lengths) = debug.id("source").and_then(|source| sources.0.get(&source)) else {
        return Ok(());
    };
    let Some(line) = debug.number(cx, line).filter(|&line| line != 0) else {
        return Ok(());
    };
    let Some(length) = lengths.get(line as usize - 1) else {
        return Err(finding!(
            "there is no line {line}: the source has {}",
            lengths.len()
        ));
    };
    let column = debug.number(cx, column).unwrap_or_default();
    ensure!(column <= length + 1, "line {line} has no column {column}");
    Ok(())
}

fn has_column(info: &OpInfo) -> bool {
    is_debug(info) && info.operands.iter().any(|operand| operand.name == "column")
}

rules!(
    /// The line and column of a declaration are in its source, if the text of that is given.
    #[rule(DebugInfo, among(Ops::Where(has_column)))]
    fn debug_position_exists(cx: &Context, debug: DebugOp) -> Outcome {
        is_in_source(cx, &debug, "line", "column")
    }

    /// DebugLine gives a range that starts at line 1 or later, goes forward, and is in its source.
    #[rule(DebugInfo, among(ops![shader_debug_100::DebugLine, shader_debug::DebugLine]))]
    fn debug_line_range(cx: &Context, range: DebugOp) -> Outcome {
        let point = |line, column| (range.number(cx, line), range.number(cx, column));
        let start = point("line_start", "column_start");
        let end = point("line_end", "column_end");
        ensure!(start.0 != Some(0), "lines are counted from 1");
        ensure!(start <= end, "the range ends before it starts");
        is_in_source(cx, &range, "line_start", "column_start")?;
        is_in_source(cx, &range, "line_end", "column_end")
    }
);
