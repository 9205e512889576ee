//! What text becomes in the binary.

use super::{all_of, in_function, in_module, instructions, parse, reprint};
use spirv_ops::{
    mlir::{self, ParseOptions, PrintOptions},
    spec::{DecorationKind, Opcode},
};

#[test]
fn literals_have_the_right_words() {
    let cases: [(&str, &[u32]); 10] = [
        ("-5 : si8", &[0xffff_fffb]),
        ("-5 : i8", &[0xfb]),
        ("65000 : ui16", &[65000]),
        ("0x100000002", &[2, 1]),
        ("-0.0 : f32", &[0x8000_0000]),
        ("0x7FC00001 : f32", &[0x7fc0_0001]),
        ("1.0e39 : f32", &[0x7f80_0000]),
        ("2.5 : f16", &[0x4100]),
        ("2.5 : bf16", &[0x4020]),
        ("#spirv.words<1, 2, 3, 4> : i128", &[1, 2, 3, 4]),
    ];
    for (literal, words) in cases {
        let module = parse(&in_function(&format!("%k = spirv.Constant {literal}")));
        assert_eq!(
            all_of(&module, Opcode::Constant)[0][2..],
            *words,
            "{literal}"
        );
    }
}

#[test]
fn dense_arrays_read_like_lists() {
    let read = |value: &str| {
        let ty = "!spirv.array<2 x !spirv.array<2 x i16>>";
        reprint(&in_function(&format!(
            "%k = spirv.Constant {value} : {ty}\nspirv.CompositeExtract %k[0 : i32] : {ty}"
        )))
    };
    let listed = read("[[1 : i16, 2 : i16], [3 : i16, 260 : i16]]");
    assert_eq!(read("dense<[[1, 2], [3, 260]]> : tensor<2x2xi16>"), listed);
    assert_eq!(read("dense<[1, 2, 3, 260]> : tensor<4xi16>"), listed);
    assert_eq!(
        read("dense<\"0x0100020003000401\"> : tensor<4xi16>"),
        listed
    );
}

#[test]
fn undefs_of_a_type_are_one_and_an_unused_one_goes() {
    let text = in_function(
        "%a = spirv.Undef : f32\n%b = spirv.Undef : f32
        spirv.FAdd %a, %b : f32\nspirv.Undef : i32",
    );
    let opcodes: Vec<_> = instructions(&parse(&text))
        .into_iter()
        .map(|(opcode, _)| opcode)
        .collect();
    let wanted = [Opcode::Undef, Opcode::Function];
    let order: Vec<_> = opcodes
        .into_iter()
        .filter(|opcode| wanted.contains(opcode))
        .collect();
    assert_eq!(order, [Opcode::Undef, Opcode::Undef, Opcode::Function]);
    assert_eq!(all_of(&parse(&reprint(&text)), Opcode::Undef).len(), 1);
}

#[test]
fn unsigned_and_signless_are_one_type() {
    let module = parse(&in_function(
        "spirv.Constant dense<1> : vector<2xui32>\nspirv.Constant dense<1> : vector<2xi32>",
    ));
    assert_eq!(
        [Opcode::TypeInt, Opcode::TypeVector].map(|opcode| all_of(&module, opcode).len()),
        [1, 1]
    );
}

#[test]
fn a_struct_in_a_buffer_is_a_block_unless_it_is_inside_one() {
    let inner = "!spirv.struct<(f32 [0])>";
    let text = in_module(&format!(
        "spirv.GlobalVariable @a : !spirv.ptr<!spirv.struct<({inner} [0])>, Uniform>
         spirv.func @f(%p: !spirv.ptr<{inner}, Uniform>) \"None\""
    ));
    let module = parse(&text);
    let outer = all_of(&module, Opcode::TypeStruct)[1][0];
    assert_eq!(
        all_of(&module, Opcode::Decorate),
        [[outer, DecorationKind::Block.get()]]
    );
    let explicit = text.replacen("> {", "> attributes {implied_blocks = []} {", 1);
    assert!(all_of(&parse(&explicit), Opcode::Decorate).is_empty());
}

#[test]
fn variables_move_to_the_start_and_blocks_follow_their_dominators() {
    let text = in_function(
        "spirv.Branch ^first
        ^second: spirv.Store \"Function\" %v, %sum : i32
          spirv.Branch ^end
        ^dead: spirv.Kill
        ^first: %sum = spirv.IAdd %i, %i : i32
          %v = spirv.Variable : !spirv.ptr<i32, Function>
          spirv.Branch ^second
        ^end:",
    );
    let wanted = [Opcode::Variable, Opcode::Kill, Opcode::IAdd, Opcode::Store];
    let opcodes = instructions(&parse(&text))
        .into_iter()
        .map(|(opcode, _)| opcode);
    let order: Vec<_> = opcodes.filter(|opcode| wanted.contains(opcode)).collect();
    assert_eq!(order, [Opcode::Variable, Opcode::IAdd, Opcode::Store]);
}

#[test]
fn two_edges_to_one_block_keep_their_own_arguments() {
    let text = in_function(
        "%k = spirv.Constant 1 : i32
        spirv.BranchConditional %c, ^b(%i : i32), ^b(%k : i32)\n^b(%v: i32):",
    );
    let [_, _, first, first_from, second, second_from] = all_of(&parse(&text), Opcode::Phi)[0][..]
    else {
        panic!()
    };
    assert!(first != second && first_from != second_from);
    assert_eq!(
        all_of(&parse(&text.replace("(%k :", "(%i :")), Opcode::Phi)[0].len(),
        4
    );
}

#[test]
fn a_symbol_may_be_used_before_it_is_defined() {
    let array = "spirv.GlobalVariable @a : !spirv.ptr<!spirv.array<(@n) x f32>, Private>";
    let length = "spirv.SpecConstant @n = 2 : i32";
    assert_eq!(
        reprint(&in_module(&format!("{array}\n{length}"))),
        reprint(&in_module(&format!("{length}\n{array}")))
    );
}

#[test]
fn the_module_is_found_among_other_dialects() {
    let bare = in_function("");
    let named = bare.replace("spirv.module", "spirv.module @kernels");
    let around = [
        format!(
            "#map = affine_map<(d0) -> (d0 + 1)>\n!buffer = memref<4xf32>
             module @top attributes {{spirv.target_env =
                 #spirv.target_env<#spirv.vce<v1.0, [], []>, api=Vulkan>}} {{
               func.func @host(%a: i32) -> i1 {{
                 %0 = arith.cmpi slt, %a, %a : i32 // }}\n return %0 : i1\n }}
               module {{ {named} }}
             }} loc(unknown)\n{{-# dialect_resources: {{}} #-}}"
        ),
        format!("\"builtin.module\"() ({{\n{bare}}}) {{note}} : () -> ()"),
    ];
    for text in around {
        assert_eq!(reprint(&text), reprint(&bare));
    }
}

#[test]
fn locations_become_lines_on_request() {
    let ops = r#"spirv.SNegate %i : i32 loc("a.comp":3:4)
        spirv.SNegate %i : i32 loc(unknown)
        spirv.SNegate %i : i32 loc(#later)
        spirv.SNegate %i : i32 loc("name"(callsite("b.inc":5:6 to :9 at "a.comp":1:1)))
        spirv.SNegate %i : i32 loc(fused<"why">[unknown, "a.comp":9:1])"#;
    let text = in_function(ops) + "#later = loc(\"a.comp\":7:8)";
    assert!(all_of(&parse(&text), Opcode::Line).is_empty());
    let reading = ParseOptions {
        lines: true,
        ..Default::default()
    };
    let writing = PrintOptions {
        locations: true,
        ..Default::default()
    };
    let printed = mlir::print_with(&mlir::parse_with(&text, &reading).unwrap(), &writing).unwrap();
    let found: Vec<_> = printed
        .lines()
        .filter_map(|line| line.split_once("SNegate %arg0 : i32 loc"))
        .collect();
    let wanted = [
        "(\"a.comp\":3:4)",
        "(unknown)",
        "(\"a.comp\":7:8)",
        "(\"b.inc\":5:6)",
        "(\"a.comp\":9:1)",
    ];
    assert_eq!(
        found
            .into_iter()
            .map(|(_, location)| location)
            .collect::<Vec<_>>(),
        wanted
    );
}

#[test]
fn split_parts_are_read_alone_and_counted_together() {
    let text = format!(
        "// heading\n// -----\n{}// -----\n{}// -----\n",
        in_module(""),
        in_module("oops")
    );
    let parts: Vec<_> = mlir::parse_split(&text, &ParseOptions::default()).collect();
    let [Ok(_), Err(errors)] = &parts[..] else {
        panic!("{parts:?}")
    };
    assert_eq!(errors.errors()[0].line(), 8);
}

#[test]
fn a_missing_triple_is_deduced() {
    let text = r#"spirv.module Logical GLSL450 {
        spirv.func @main() "None" {
          %x = spirv.Constant 1.0 : f64
          %y = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f64 -> f64
          spirv.Return
        }
        spirv.EntryPoint "GLCompute" @main
        spirv.ExecutionMode @main "LocalSize", 1, 1, 1
    }"#;
    let printed = reprint(text);
    assert!(
        printed.contains("#spirv.vce<v1.3, [Shader, Float64, GroupNonUniformArithmetic], []>"),
        "{printed}"
    );
}

#[test]
fn an_interface_that_lists_more_than_inputs_and_outputs_needs_version_1_4() {
    let text = r#"spirv.module Logical GLSL450 {
        spirv.GlobalVariable @g : !spirv.ptr<f32, Private>
        spirv.func @main() "None" { spirv.Return }
        spirv.EntryPoint "Vertex" @main, @g
    }"#;
    assert!(reprint(text).contains("<v1.4, [Shader], []>"));
    assert!(reprint(&text.replace("Private", "Input")).contains("<v1.0, [Shader], []>"));
}
