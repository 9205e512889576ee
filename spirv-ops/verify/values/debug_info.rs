//! Debug information: where its ops stand, and what its types and variables say.
//!
//! Follows NonSemantic.Shader.DebugInfo; OpenCL.DebugInfo.100.

use crate::verify::debug_op::{DebugOp, debug_ops};
use crate::verify::prelude::*;

/// The encodings of basic types, and the tag of unions, which all the sets share.
const SIGNED: u64 = 4;
const UNSIGNED: u64 = 6;
const UNION: u64 = 2;

rules!(
    /// Scopes, lines, declarations and values stand in functions, and other debug ops before them.
    #[rule(DebugInfo)]
    fn debug_op_placement(cx: &Context, debug: DebugOp) -> Outcome {
        let name = debug.info.name;
        if debug.info.is(Trait::Local) {
            ensure!(cx.is_in_function(), "{name} must stand in a function");
        } else {
            ensure!(
                cx.is_before_functions(),
                "{name} must come before the functions"
            );
        }
        Ok(())
    }

    /// A debug op is part of the version of its set that the module imports.
    #[rule(DebugInfo)]
    fn debug_op_version(_: &Context, extended: op::ExtInst) -> Outcome {
        let set = extended.import().and_then(|import| import.set);
        if extended.extended_info().is_some() || !set.is_some_and(|set| set.debug) {
            return Ok(());
        }
        let is_later_version = |other: &&SetInfo| {
            other.version.is_some() && set.is_some_and(|set| set.import.starts_with(other.import))
        };
        let mut later = SetInfo::all().iter().filter(is_later_version);
        match later.find_map(|set| set.op(extended.instruction())) {
            Some(info) => Err(finding!("{} needs a later version of its set", info.name)),
            None => Ok(()),
        }
    }

    /// The debug type of a vector or a matrix has from 1 to 4 components or columns.
    #[rule(
        DebugInfo,
        among(ops![
            shader_debug_100::DebugTypeVector,
            shader_debug::DebugTypeVector,
            cl_debug::DebugTypeVector,
            shader_debug_100::DebugTypeMatrix,
            shader_debug::DebugTypeMatrix,
        ])
    )]
    fn debug_vector_length(cx: &Context, ty: DebugOp) -> Outcome {
        let count = ty
            .number(cx, "component_count")
            .or(ty.number(cx, "vector_count"));
        ensure!(count.is_none_or(|count| (1..=4).contains(&count)));
        Ok(())
    }

    /// The length of a debug array is a 32- or 64-bit constant, or such an unsigned variable.
    #[rule(DebugInfo, among(debug_ops![DebugTypeArray]))]
    fn debug_array_length(cx: &Context, array: DebugOp) -> Outcome {
        let is_non_semantic = array.op.import().is_some_and(|import| import.non_semantic);
        for count in array.ids("component_counts") {
            let ty = cx.type_of(count);
            let is_number = ty.is_int_of(32) || ty.is_int_of(64);
            let fits = match cx.opcode_of(count) {
                // Only a shader has runtime arrays, whose length is given as 0.
                Some(Opcode::Constant) => {
                    is_number && (is_non_semantic || cx.integer(count) != Some(0))
                }
                Some(Opcode::SpecConstant | Opcode::SpecConstantOp) => is_number && is_non_semantic,
                _ => basic_type_of(&array, count).is_some_and(|basic| {
                    basic.number(cx, "encoding") == Some(UNSIGNED)
                        && matches!(basic.number(cx, "size"), Some(32 | 64))
                }),
            };
            ensure!(fits, "{count} cannot be the length of an array");
        }
        Ok(())
    }

    /// A debug enum has a size above 0, and pairs of a constant and a name.
    #[rule(DebugInfo, among(debug_ops![DebugTypeEnum]))]
    fn debug_enum(cx: &Context, enumeration: DebugOp) -> Outcome {
        let size = enumeration.number(cx, "size");
        ensure!(
            size.is_some_and(|size| size != 0),
            "the size must be an integer above 0"
        );
        let wanted = [Opcode::Constant, Opcode::String].into_iter().cycle();
        for (id, wanted) in enumeration.ids("value").zip(wanted) {
            ensure!(
                cx.opcode_of(id) == Some(wanted),
                "{id} must be the result of {wanted}"
            );
        }
        Ok(())
    }

    /// Only classes and structs inherit, and are inherited from.
    #[rule(DebugInfo, among(debug_ops![DebugTypeInheritance]))]
    fn debug_inheritance(cx: &Context, inheritance: DebugOp) -> Outcome {
        for id in ["child", "parent"]
            .into_iter()
            .filter_map(|name| inheritance.id(name))
        {
            let composite = inheritance.sibling(id, "DebugTypeComposite");
            ensure!(
                composite.and_then(|it| it.number(cx, "tag")) != Some(UNION),
                "{id} is a union"
            );
        }
        Ok(())
    }

    /// The indexes of DebugValue are integer constants or integer debug variables.
    #[rule(DebugInfo, among(debug_ops![DebugValue]))]
    fn debug_value_indexes(cx: &Context, value: DebugOp) -> Outcome {
        for index in value.ids("indexes") {
            let is_constant =
                cx.opcode_of(index) == Some(Opcode::Constant) && cx.type_of(index).is_int();
            let encoding = || basic_type_of(&value, index)?.number(cx, "encoding");
            ensure!(
                is_constant || matches!(encoding(), Some(SIGNED | UNSIGNED)),
                "{index} is no integer"
            );
        }
        Ok(())
    }

    /// DebugFunctionDefinition stands in the first block of the function that it names.
    #[rule(
        DebugInfo,
        among(ops![
            shader_debug_100::DebugFunctionDefinition,
            shader_debug::DebugFunctionDefinition
        ])
    )]
    fn debug_definition_placement(cx: &Context, definition: DebugOp) -> Outcome {
        let Some(function) = cx.function_of(definition.op) else {
            return Ok(());
        };
        ensure!(
            definition.id("definition") == Some(function.id()),
            "it names another function"
        );
        ensure!(cx.is_in_first_block(), "it must stand in the first block");
        Ok(())
    }
);

/// The `DebugTypeBasic` of a debug variable.
fn basic_type_of<'c>(user: &DebugOp<'c>, variable: Id) -> Option<DebugOp<'c>> {
    let local = user.sibling(variable, "DebugLocalVariable");
    let variable = local.or_else(|| user.sibling(variable, "DebugGlobalVariable"))?;
    variable.sibling(variable.id("type")?, "DebugTypeBasic")
}
