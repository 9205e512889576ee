//! Reading a module through views and analyses.

use crate::modules::{SHADER, id, module};
use spirv_ops::{
    Block, Module,
    analysis::{Cfg, Dominators, RegionKind, Regions},
    ir::{Constant, Location, TypeView},
    match_op, op,
    spec::*,
};

fn numbers<T: Into<spirv_ops::Id>>(ids: impl IntoIterator<Item = T>) -> Vec<u32> {
    ids.into_iter().map(|id| id.into().get()).collect()
}

fn block(module: &Module, number: u32) -> Block {
    module.block(id(number)).unwrap().id()
}

#[test]
fn the_structure_is_reachable() {
    let module = module(SHADER);
    let entry = module.entry_points().next().unwrap();
    assert_eq!(
        (entry.execution_model(), &*entry.name()),
        (ExecutionModel::Fragment, "main")
    );
    assert_eq!(
        numbers(entry.interface()),
        numbers(module.global_variables())
    );
    assert!(
        module
            .execution_modes(entry.entry_point())
            .eq([ExecutionMode::OriginUpperLeft])
    );
    assert!(module.capabilities().eq([Capability::Shader]));
    let function = module.function(entry.entry_point()).unwrap();
    assert_eq!(
        numbers(function.blocks().map(|block| block.id())),
        [21, 25, 27]
    );
    assert_eq!(
        numbers(function.blocks().next().unwrap().successors()),
        [25, 27]
    );
    let root = module.op(id(26)).unwrap();
    assert_eq!(
        (
            root.parent_block().unwrap().id(),
            root.parent_function().unwrap().id()
        ),
        (block(&module, 25), function.id())
    );
    assert!(module.op(id(10)).unwrap().parent_function().is_none());
    assert!(module.value(id(6)).is_none() && module.ty(id(10)).is_none());
}

#[test]
fn ops_match_by_view_and_by_opcode() {
    let module = module(SHADER);
    let described = module.ops().filter_map(|instruction| {
        match_op!(instruction {
            sub: op::FSub => Some(format!("{} - {}", sub.operand_1(), sub.operand_2())),
            root: op::gl::Sqrt => Some(format!("sqrt {}", root.x())),
            _other: op::cl::Sqrt => unreachable!("the set is GLSL's"),
            _ => matches!(instruction.opcode(), Opcode::Return).then(|| "return".into()),
        })
    });
    assert!(described.eq(["%22 - %10", "sqrt %23", "return"]));
}

#[test]
fn a_location_ends_at_no_line_or_the_end_of_the_block() {
    let at = |module: &Module, number| {
        module
            .op(id(number))
            .unwrap()
            .location()
            .map(Location::into_owned)
    };
    let plain = module(SHADER);
    let ended = module(&SHADER.replace("%24 =", "OpNoLine\n%24 ="));
    let line = Some(Location::new("a.frag", 7, 3));
    assert_eq!(
        [22, 23, 24, 26].map(|number| at(&plain, number)),
        [None, line.clone(), line, None]
    );
    assert_eq!(at(&ended, 24), None);
}

#[test]
fn decorations_are_seen_through_groups_and_members() {
    let module = module(SHADER);
    assert!(
        module
            .decorations(id(13))
            .eq([Decoration::RelaxedPrecision, Decoration::Location(0)])
    );
    let member = module.members(module.ty(id(15)).unwrap()).nth(1).unwrap();
    assert_eq!(
        (member.name().as_deref(), member.offset()),
        (Some("second"), Some(16))
    );
    assert!(member.decorations().eq([
        Decoration::Offset(16),
        Decoration::RowMajor,
        Decoration::MatrixStride(16)
    ]));
    assert!(matches!(
        module.type_view(member.ty()),
        Some(TypeView::Matrix { count: 2, .. })
    ));
}

#[test]
fn a_recursive_struct_leads_back_to_itself() {
    let module = module(
        "OpTypeForwardPointer %1 CrossWorkgroup\n%2 = OpTypeStruct %1
        %1 = OpTypePointer CrossWorkgroup %2",
    );
    let node = module.ty(id(2)).unwrap();
    let Some(TypeView::Struct { members, .. }) = module.type_view(node) else {
        panic!("not a struct")
    };
    assert_eq!(module.pointee(members[0]), Some(node));
}

#[test]
fn constants_are_rust_values() {
    let cases = [
        ("Int 8 1", "OpConstant %1 -3", Constant::Signed(-3)),
        (
            "Int 64 0",
            "OpConstant %1 0xffffffff00000001",
            Constant::Unsigned(0xffff_ffff_0000_0001),
        ),
        ("Float 16", "OpConstant %1 1.5", Constant::Float(1.5)),
        (
            "Float 16 BFloat16KHR",
            "OpConstant %1 -2.5",
            Constant::Float(-2.5),
        ),
        ("Float 64", "OpConstantNull %1", Constant::Float(0.0)),
        ("Bool", "OpConstantTrue %1", Constant::Bool(true)),
        ("Struct", "OpConstantNull %1", Constant::Null),
    ];
    for (ty, constant, expected) in cases {
        let module = module(&format!("%1 = OpType{ty}\n%2 = {constant}"));
        assert_eq!(
            module.constant(module.value(id(2)).unwrap()),
            Some(expected)
        );
    }
    let module = module(SHADER);
    let spec = module.spec_constants().next().unwrap();
    assert_eq!(
        (spec.spec_id, spec.default, module.constant(spec.value)),
        (3, Constant::Float(0.5), None)
    );
}

#[test]
fn names_and_decorations_are_not_uses() {
    let module = module(SHADER);
    let uses: Vec<_> = module
        .uses(id(23))
        .map(|it| (it.op().opcode(), it.operand_name()))
        .collect();
    assert_eq!(
        uses,
        [(Opcode::FOrdLessThan, "operand_1"), (Opcode::ExtInst, "x")]
    );
}

#[test]
fn an_operand_after_a_mask_with_parameters_is_found() {
    let module = module(
        "%1 = OpTypeBool\n%2 = OpUndef %1
        OpCopyMemory %2 %2 Aligned|MakePointerAvailable 8 %2 Volatile",
    );
    let copy: op::CopyMemory = module.ops_of().next().unwrap();
    assert_eq!(
        copy.memory_access().unwrap().make_pointer_available(),
        module.value(id(2))
    );
    assert_eq!(copy.source_memory_access(), Some(MemoryAccess::Volatile));
}

#[test]
fn regions_nest_and_dominators_follow_the_graph() {
    let module = module(
        "%1 = OpTypeVoid\n%2 = OpTypeFunction %1\n%3 = OpTypeBool\n%4 = OpUndef %3
        %5 = OpFunction %1 None %2
        %10 = OpLabel\nOpBranch %11
        %11 = OpLabel\nOpLoopMerge %16 %15 None\nOpBranch %12
        %12 = OpLabel\nOpSelectionMerge %14 None\nOpBranchConditional %4 %13 %14
        %13 = OpLabel\nOpBranch %16
        %14 = OpLabel\nOpReturn
        %15 = OpLabel\nOpBranch %11
        %16 = OpLabel\nOpReturn\nOpFunctionEnd",
    );
    let cfg = Cfg::new(module.functions().next().unwrap());
    let block = |number| block(&module, number);
    assert_eq!(numbers(cfg.predecessors(block(11))), [10, 15]);
    assert_eq!(numbers(cfg.reverse_post_order()), [10, 11, 12, 14, 13, 16]);
    let dominators = Dominators::new(&cfg);
    assert_eq!(dominators.immediate_dominator(block(16)), Some(block(13)));
    assert!(dominators.dominates(block(11), block(14)) && !dominators.is_reachable(block(15)));

    let regions = Regions::new(&cfg);
    let selection = regions.innermost(block(13)).unwrap();
    let outer = selection.parent().unwrap();
    let root = regions.root();
    assert_eq!(
        [selection, outer, root].map(|it| it.kind()),
        [
            RegionKind::Selection,
            RegionKind::Loop,
            RegionKind::Function
        ]
    );
    assert_eq!(
        [selection, outer, root].map(|it| numbers(it.blocks())),
        [vec![12, 13], vec![11, 14, 15], vec![10, 16]]
    );
    assert!(root.children().eq([outer]) && outer.continue_target() == Some(block(15)));
}
