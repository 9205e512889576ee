//! Transactions, handles, and the edits that change a module's structure.

use super::{assert_valid, count, fixture, shader};
use crate::modules::{SHADER, assert_run, id, lines, module};
use spirv_ops::{
    Error, Module,
    ir::{NewOp, Place},
    op,
    spec::{Decoration, FunctionControl, OpInfo, Opcode},
};

fn edit_in_every_way(module: &mut Module) -> Result<(), Error> {
    module.set_name(id(23), "a longer name than before")?;
    module.decorate(id(12), Decoration::Location(5))?;
    module.replace_all_uses(id(26), id(22))?;
    module.erase(id(26))?;
    module.split_block(id(24))?;
    module.move_before(id(11), id(10))?;
    module.build(|b| b.scalar(77_u32))?;
    module.set_version(spirv_ops::spec::Version::new(1, 2));
    module.strip_debug();
    Ok(())
}

#[test]
fn a_failed_transaction_undoes_everything() {
    let mut module = module(SHADER);
    let before = module.serialize();
    let root = module.op(id(26)).unwrap().handle();
    let outcome = module.transaction(|module| {
        module.transaction(edit_in_every_way)?;
        module.erase(id(6))
    });
    assert!(outcome.is_err());
    assert_eq!(module.serialize(), before);
    assert_eq!(
        module.op(root).unwrap().parent_block().unwrap().id().id(),
        id(25)
    );
    assert_eq!(module.uses(id(26)).count(), 1);
    assert_eq!(module.name(id(23)).as_deref(), Some("difference"));

    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        module.transaction(|module| edit_in_every_way(module).map(|()| panic!("midway")))
    }));
    assert!(panic.is_err());
    assert_eq!(module.serialize(), before);
}

#[test]
fn an_inner_transaction_fails_by_itself() {
    let mut module = module(SHADER);
    let outcome: Result<(), Error> = module.transaction(|module| {
        module.set_name(id(22), "kept")?;
        let inner = module.transaction(|module| {
            module.set_name(id(22), "undone")?;
            module.erase(id(6))
        });
        assert!(inner.is_err());
        Ok(())
    });
    assert_eq!(
        (outcome, module.name(id(22)).as_deref()),
        (Ok(()), Some("kept"))
    );
}

#[test]
fn a_handle_of_another_module_is_an_error() {
    let mut first = module(SHADER);
    let old = first.op(id(26)).unwrap().handle();
    assert!(module(SHADER).op(old).is_err());

    let mut clone = first.clone();
    let nop = || NewOp::new(Opcode::Nop);
    let in_first = first.insert(Place::After(old), nop()).unwrap();
    let in_clone = clone.insert(Place::After(old), nop()).unwrap();
    assert!(first.op(in_clone).is_err() && clone.op(in_first).is_err());
    assert!(old < in_first);

    let (compact, _) = first.compact_ids().unwrap();
    assert!(compact.op(old).is_err());
}

#[test]
fn ids_far_apart_need_no_table_of_their_size() {
    let mut words = vec![0x0723_0203, 0x1_0000, 0, u32::MAX, 0];
    words.extend([2 << 16 | 20, 4_000_000_000]);
    words.extend([3 << 16 | 41, 4_000_000_000, 7]);
    let limits = spirv_ops::Limits {
        max_id: u32::MAX,
        ..Default::default()
    };
    let mut reader = spirv_ops::binary::Deserializer::new().limits(limits);
    let mut module = reader.deserialize_words(&words).unwrap();
    assert_eq!(module.uses(id(4_000_000_000)).count(), 1);
    module.set_name(id(4_000_000_000), "far").unwrap();
    module.canonicalize().unwrap();
    module.strip_debug();
    let (module, _) = module.compact_ids().unwrap();
    assert_eq!(
        lines(&module),
        ["%1 = OpTypeBool", "%2 = OpConstantTrue %1"]
    );
    let error = spirv_ops::deserialize_words(&words).unwrap_err();
    assert_eq!(error.limit(), Some(spirv_ops::Limit::Id));
}

#[test]
fn a_function_can_be_emitted_op_by_op_but_only_whole() {
    let emit = |skipped: Option<usize>| {
        let mut module = module(SHADER);
        let void = module.ty(id(4)).unwrap();
        let outcome = module.transaction(|module| {
            let later = module.reserve_id()?;
            let function = NewOp::new(Opcode::Function).typed(void);
            let ops = [
                function.operand((FunctionControl::None, id(5))),
                NewOp::new(Opcode::Label),
                NewOp::new(Opcode::Branch).operand(later),
                NewOp::new(Opcode::Label).defining(later),
                NewOp::new(Opcode::Return),
                NewOp::new(Opcode::FunctionEnd),
            ];
            let mut ops = ops
                .into_iter()
                .enumerate()
                .filter(|&(at, _)| Some(at) != skipped);
            ops.try_for_each(|(_, op)| module.insert(Place::End, op).map(drop))
        });
        assert_valid(&module);
        outcome.map(|()| module.functions().count())
    };
    assert_eq!(emit(None), Ok(2));
    for skipped in [0, 1, 3, 5] {
        assert!(emit(Some(skipped)).is_err(), "without op {skipped}");
    }
}

#[test]
fn a_malformed_op_is_refused() {
    let mut module = module(SHADER);
    let before = module.serialize();
    let float = module.ty(id(6)).unwrap();
    let place = Place::After(module.op(id(22)).unwrap().handle());
    let negate = NewOp::new(Opcode::FNegate);
    for (op, expected) in [
        (negate.clone().operand(id(22)), "needs a result type"),
        (negate.clone().typed(float), "too few operands"),
        (
            negate.clone().typed(float).operand(id(99)),
            "nothing defines it",
        ),
        (
            negate.typed(float).operand(id(22)).defining(id(22)),
            "not a reserved id",
        ),
        (NewOp::new(Opcode::TypeSampler), "cannot stand"),
        (NewOp::new(Opcode::Return), "cannot stand"),
    ] {
        let message = module.insert(place, op).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(module.serialize(), before);
}

#[test]
fn splitting_keeps_phis_merges_and_lines() {
    let mut module = module(SHADER);
    assert!(module.split_block(id(28)).is_err());
    module.split_block(id(24)).unwrap();
    assert_run(&module, &["OpBranch %29", "%29 = OpLabel", "OpLine %2 7 3"]);
    assert_run(&module, &["%28 = OpPhi %6 %11 %29 %26 %25"]);
    assert_valid(&module);
}

#[test]
fn a_loop_header_opens_for_control_flow() {
    let mut module = fixture("inline_kill_continue");
    let merge = module.ops_of::<op::LoopMerge>().next().unwrap();
    let header = merge.parent_block().unwrap().id();
    let body = module.open_loop_header(header).unwrap();
    let opcodes = |block| module.block(block).unwrap().ops().map(|op| op.opcode());
    assert!(opcodes(header).eq([Opcode::Phi, Opcode::LoopMerge, Opcode::Branch]));
    assert!(opcodes(body).eq([Opcode::ULessThan, Opcode::BranchConditional]));
    assert_valid(&module);
}

#[test]
fn parameters_come_and_go_with_their_arguments() {
    let mut module = fixture("inline_kill_continue");
    let call = module.ops_of::<op::FunctionCall>().next().unwrap();
    let function = call.function();
    let uint = call.result_type();
    let added = module.add_parameter(function, uint, |call, _| call.arguments().next().unwrap());
    let added = added.unwrap();
    assert_valid(&module);
    let first = module
        .function(function)
        .unwrap()
        .parameters()
        .next()
        .unwrap();
    assert!(module.remove_parameter(first).is_err());
    module.replace_all_uses(first, added).unwrap();
    module.remove_parameter(first).unwrap();
    assert_valid(&module);
    assert!(module.function(function).unwrap().parameters().eq([added]));

    let main = module.entry_points().next().unwrap().entry_point();
    let error = module.add_parameter(main, uint, |_, it| it).unwrap_err();
    assert!(error.to_string().contains("OpEntryPoint"), "{error}");
}

#[test]
fn a_predicate_picks_the_uses_to_replace() {
    let mut module = module(SHADER);
    let replaced = module.replace_uses_if(id(23), id(22), |it| it.op().opcode() == Opcode::ExtInst);
    assert_eq!(replaced, Ok(1));
    assert_eq!(module.uses(id(23)).count(), 1);
}

#[test]
fn a_wrapper_takes_the_place_of_what_it_wraps() {
    let mut module = module(SHADER);
    let old = module.value(id(22)).unwrap();
    let wrapped = module.insert_after(old, |b| {
        let once = b.f_negate(old);
        b.f_add(once, old)
    });
    let wrapped = wrapped.unwrap();
    module.replace_all_uses(old, wrapped).unwrap();
    assert_valid(&module);
    assert_eq!(
        (module.uses(old).count(), module.uses(wrapped).count()),
        (2, 1)
    );
}

#[test]
fn interfaces_follow_what_is_used() {
    let mut module = shader(
        "",
        "%main = OpFunction %void None %fn
        %entry = OpLabel
        %p = OpAccessChain %slot %out %zero
        OpReturn
        OpFunctionEnd",
    );
    let before = module.serialize();
    let entry = module.entry_points().next().unwrap().handle();
    module
        .set_operand(entry, op::EntryPoint::INTERFACE, Vec::new())
        .unwrap();
    module.update_interfaces().unwrap();
    assert_eq!(module.serialize(), before);
    assert_eq!(count(&module, Opcode::EntryPoint), 1);
}

#[test]
fn an_op_has_effects_unless_its_definition_says_not() {
    let has_effects = |name| OpInfo::named(name).unwrap().has_effects();
    assert!(!has_effects("OpIAdd") && !has_effects("OpLoad"));
    assert!(has_effects("OpStore") && has_effects("OpRayQueryProceedKHR"));
    let mut module = module(SHADER);
    assert!(!module.op(id(26)).unwrap().has_effects());
    let unknown = module
        .insert(Place::End, NewOp::new(Opcode::new(60_000)))
        .unwrap();
    assert!(module.op(unknown).unwrap().has_effects());
}
