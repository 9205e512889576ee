//! The shared model, as a user's pass sees it.

use spirv_ops::{
    Function, Id, Module, Value,
    analysis::{Analyses, Cfg, Chain, Dominators, Entries, Frontiers, Holds},
    op,
    passes::DceOptions,
    spec::{Decoration, DecorationKind, ExecutionModel},
};

/// A compute shader in which every id that the text names has that name. `%block` is
/// `{ uint, uint }`, and `%a` and `%b` are buffers of it.
fn shader(decorations: &str, globals: &str, functions: &str, body: &str) -> Module {
    let rest = format!(
        "OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        {decorations}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %true = OpConstantTrue %bool
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %block = OpTypeStruct %uint %uint
        %p_block = OpTypePointer StorageBuffer %block
        %p_uint = OpTypePointer StorageBuffer %uint
        %p_any = OpTypeUntypedPointerKHR StorageBuffer
        %local_holder = OpTypePointer Function %p_uint
        %takes_pointer = OpTypeFunction %void %p_uint
        %a = OpVariable %p_block StorageBuffer
        %b = OpVariable %p_block StorageBuffer
        {globals}
        {functions}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"
    );
    let results = rest.lines().filter_map(|line| line.split_once(" = "));
    let names = results.map(|(id, _)| format!("OpName {id} \"{}\"\n", &id.trim()[1..]));
    let text = format!(
        "OpCapability Shader
        OpCapability VariablePointers
        OpCapability UntypedPointersKHR
        OpExtension \"SPV_KHR_untyped_pointers\"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\" %a %b
        OpExecutionMode %main LocalSize 1 1 1
        {}{rest}",
        names.collect::<String>()
    );
    Module::from_assembly(&text).unwrap()
}

fn id(module: &Module, name: &str) -> Id {
    let mut results = module.ops().filter_map(|op| op.result());
    let found = results.find(|&id| module.name(id).as_deref() == Some(name));
    found.unwrap_or_else(|| panic!("no %{name}"))
}

fn value(module: &Module, name: &str) -> Value {
    module.value(id(module, name)).unwrap()
}

fn function(module: &Module, name: &str) -> Function {
    module
        .view::<op::Function>(id(module, name))
        .unwrap()
        .result()
}

/// What `%main` does with each variable, such as `a:rw b:`.
fn accesses(module: &Module) -> String {
    let used = Analyses::new(module)
        .uses(function(module, "main"))
        .unwrap();
    let described = used.variables().map(|(variable, access)| {
        let letters = [
            (access.read, 'r'),
            (access.write, 'w'),
            (access.atomic, 'a'),
        ];
        let letters: String = letters.iter().filter(|it| it.0).map(|it| it.1).collect();
        format!("{}:{letters}", module.name(variable).unwrap())
    });
    let mut described: Vec<_> = described.collect();
    described.sort();
    described.join(" ")
}

const CALLEE: &str = "%callee = OpFunction %void None %takes_pointer
    %parameter = OpFunctionParameter %p_uint
    %start = OpLabel
    %passed = OpLoad %uint %parameter
    OpReturn
    OpFunctionEnd";

#[test]
fn every_kind_of_chain_leads_to_its_variable() {
    let body = "%c0 = OpAccessChain %p_block %a
        %c1 = OpInBoundsAccessChain %p_block %c0
        %c2 = OpPtrAccessChain %p_block %c1 %zero
        %c3 = OpInBoundsPtrAccessChain %p_block %c2 %zero
        %c4 = OpUntypedAccessChainKHR %p_any %block %c3
        %c5 = OpUntypedInBoundsAccessChainKHR %p_any %block %c4
        %c6 = OpUntypedPtrAccessChainKHR %p_any %block %c5 %zero
        %c7 = OpUntypedInBoundsPtrAccessChainKHR %p_any %block %c6 %zero %one
        %copy = OpCopyObject %p_any %c7";
    let module = shader("", "", "", body);
    let facts = Analyses::new(&module);
    let copy = facts.pointer(value(&module, "copy"));
    assert_eq!(copy.variable().unwrap().result, value(&module, "a"));
    assert_eq!(copy.original(), value(&module, "c7"));
    assert!(copy.varies() && !facts.pointer(value(&module, "c1")).varies());

    let chains: Vec<_> = module.ops().filter_map(Chain::of).collect();
    let shapes = chains
        .iter()
        .map(|it| (it.base_type.is_some(), it.element.is_some()));
    let expected = (0..8).map(|number| (number >= 4, number % 4 >= 2));
    assert!(shapes.eq(expected));
    let block = module.ty(id(&module, "block")).unwrap();
    assert!(chains[7].members(&facts).eq([(block, 1)]));
}

#[test]
fn a_volatile_member_stays_volatile_wherever_its_pointer_goes() {
    let body = "%holder = OpVariable %local_holder Function
        %first = OpAccessChain %p_uint %a %zero
        %second = OpAccessChain %p_uint %a %one
        %plain = OpLoad %uint %first
        %direct = OpLoad %uint %second
        %whole = OpLoad %block %a
        %either = OpSelect %p_uint %true %first %second
        %chosen = OpLoad %uint %either
        %bytes = OpUntypedAccessChainKHR %p_any %uint %a
        %reinterpreted = OpLoad %uint %bytes
        OpStore %holder %second
        %held = OpLoad %p_uint %holder
        %through_memory = OpLoad %uint %held
        %call = OpFunctionCall %void %callee %second";
    let mut module = shader("OpMemberDecorate %block 1 Volatile", "", CALLEE, body);
    let volatile = [
        "direct",
        "whole",
        "chosen",
        "reinterpreted",
        "through_memory",
        "passed",
    ];
    let volatile = volatile.map(|name| id(&module, name));
    let plain = id(&module, "plain");
    {
        let facts = Analyses::new(&module);
        let has_effects = |id| facts.has_effects(module.op(id).unwrap());
        assert_eq!(volatile.map(has_effects), [true; 6]);
        assert!(!has_effects(plain));
        assert!(!facts.pointer(value(&module, "second")).is_coherent());
    }
    module.remove_dead_code(&DceOptions::default()).unwrap();
    assert_eq!(volatile.map(|id| module.op(id).is_ok()), [true; 6]);
    assert!(module.op(plain).is_err());
}

#[test]
fn accesses_are_followed_through_calls_and_variables() {
    let body = "%holder = OpVariable %local_holder Function
        %in_a = OpAccessChain %p_uint %a %zero
        %in_b = OpAccessChain %p_uint %b %zero
        %call = OpFunctionCall %void %callee %in_a
        OpStore %holder %in_b
        %held = OpLoad %p_uint %holder
        OpAtomicStore %held %one %zero %one";
    let module = shader("", "", CALLEE, body);
    assert_eq!(accesses(&module), "a:r b:wa");
    let holder = Analyses::new(&module)
        .pointer(value(&module, "holder"))
        .access();
    assert!(holder.read && holder.write && !holder.atomic);
}

#[test]
fn an_initializer_leads_to_what_it_names() {
    let globals = "%p_holder = OpTypePointer Private %p_block
        %holder = OpVariable %p_holder Private %b";
    let body = "%held = OpLoad %p_block %holder
        %member = OpAccessChain %p_uint %held %zero
        OpStore %member %one";
    let module = shader("", globals, "", body);
    assert_eq!(accesses(&module), "b:w");
    let holder = Analyses::new(&module)
        .pointer(value(&module, "holder"))
        .access();
    assert!(holder.read && !holder.write);
    let uses = Analyses::new(&module).global_uses(|_| true);
    let mut expected = ["b", "holder"].map(|name| value(&module, name));
    expected.sort();
    assert_eq!(uses.of(function(&module, "main")), expected);
}

#[test]
fn an_entry_point_reaches_its_callbacks() {
    let globals = "%matrix = OpTypeCooperativeMatrixKHR %uint %one %one %one %zero
        %any = OpUndef %matrix";
    let functions = "%callback = OpFunction %void None %fn
        %start = OpLabel
        %member = OpAccessChain %p_uint %b %zero
        %loaded = OpLoad %uint %member
        OpReturn
        OpFunctionEnd";
    let body = "%mapped = OpCooperativeMatrixPerElementOpNV %matrix %any %callback";
    let module = shader("", globals, functions, body);
    assert_eq!(accesses(&module), "b:r");
    let facts = Analyses::new(&module);
    let [callback, main] = ["callback", "main"].map(|name| function(&module, name));
    let reached = facts.entry_reaching(callback, Entries::All).unwrap();
    assert!(reached.callers().eq([callback, main]));
    let fragments = Entries::Stage(ExecutionModel::Fragment);
    assert!(facts.entry_reaching(callback, fragments).is_none());
}

#[test]
fn a_pointer_that_cannot_be_followed_is_read_and_written() {
    let import = "%import = OpFunction %void None %takes_pointer
        %parameter = OpFunctionParameter %p_uint
        OpFunctionEnd";
    let body = "%in_a = OpAccessChain %p_uint %a %zero
        %call = OpFunctionCall %void %import %in_a
        %same = OpPtrEqual %bool %b %b";
    assert_eq!(accesses(&shader("", "", import, body)), "a:rw b:");
}

#[test]
fn types_tell_what_they_hold() {
    let globals = "%sampler = OpTypeSampler
        %samplers = OpTypeArray %sampler %one
        %tensor = OpTypeTensorARM %uint
        %query = OpTypeRayQueryKHR";
    let module = shader("", globals, "", "");
    let facts = Analyses::new(&module);
    let ty = |name| facts.ty(module.ty(id(&module, name)).unwrap());
    let holds = ["sampler", "samplers", "tensor", "query", "block"];
    let holds = holds.map(|name| facts.holds(ty(name), Holds::DESCRIPTOR));
    assert_eq!(holds, [true, true, true, false, false]);
    assert!(ty("tensor").is_descriptor() && !ty("samplers").is_descriptor());
    assert!(facts.is_block(ty("block")));
    assert_eq!(ty("p_block").pointee(), Some(ty("block")));
}

#[test]
fn decorations_come_through_groups_and_follow_edits() {
    let decorations = "OpDecorate %group Coherent
        %group = OpDecorationGroup
        OpGroupMemberDecorate %group %block 1
        OpGroupDecorate %group %a";
    let mut module = shader(decorations, "", "", "");
    let block = module.ty(id(&module, "block")).unwrap();
    let b = value(&module, "b");
    module.decorate(b, Decoration::Binding(7)).unwrap();
    let decorations = Analyses::new(&module).decorations();
    let coherent = DecorationKind::Coherent;
    assert!(decorations.has(value(&module, "a"), coherent));
    assert!(!decorations.has(b, coherent) && !decorations.has(block, coherent));
    assert!(!decorations.member_has(block, 0, coherent));
    assert_eq!(
        decorations
            .find_on_any_member(block, coherent)
            .unwrap()
            .member,
        Some(1)
    );
    assert_eq!(decorations.literal(b, DecorationKind::Binding), Some(7));
}

#[test]
fn iterated_frontiers_are_where_definitions_meet() {
    let body = "OpBranch %header
        %header = OpLabel
        OpLoopMerge %exit %next None
        OpBranch %body
        %body = OpLabel
        OpSelectionMerge %join None
        OpBranchConditional %true %then %join
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        OpBranch %next
        %next = OpLabel
        OpBranchConditional %true %header %exit
        %exit = OpLabel";
    let module = shader("", "", "", body);
    let block = |name| module.block(id(&module, name)).unwrap().id();
    let cfg = Cfg::new(module.function(id(&module, "main")).unwrap());
    let dominators = Dominators::new(&cfg);
    let mut frontiers = Frontiers::new(&dominators);
    let entry = cfg.blocks()[0];
    let mut of_then = |within, max_edges| frontiers.iterated([block("then")], within, max_edges);
    assert_eq!(of_then(entry, 3), None);
    assert_eq!(
        of_then(entry, 4),
        Some(vec![block("join"), block("header")])
    );
    assert_eq!(of_then(block("body"), 4), Some(vec![block("join")]));
}
