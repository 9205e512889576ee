//! A mistake names its call, and what was stated is not lost.

use super::{builder, shader, with_main};
use spirv_ops::{Builder, Value, analysis::Target, builder::FinishError, op, spec::*};

/// Checks that the error names the line of this call, where the closure must make its mistake.
#[track_caller]
fn names_this_line<T>(body: impl FnOnce(&mut Builder, Value) -> T) {
    let here = std::panic::Location::caller();
    let b = with_main(|b| {
        let one = b.scalar(1u32);
        body(b, one);
    });
    let target = Target::default().capabilities([Capability::Shader]);
    let error = b.finish_for(&target).expect_err("the mistake is found");
    let place = format!("{}:{}:", here.file(), here.line());
    assert!(error.to_string().contains(&place), "{place} {error}");
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn a_mistake_names_its_call() {
    names_this_line(|b, one| b.load(one));
    names_this_line(|b, one| b.for_range(one, one, one, |b, _, _| b.scalar(true)));
    names_this_line(|b, one| b.switch_cases(one, &[&[-1]], |_, _| ()));
    names_this_line(|b, _| b.break_loop(()));
    names_this_line(|b, _| b.begin_loop(()));
    names_this_line(|b, _| b.end_if(()));
    names_this_line(|b, one| b.pointee_of(one));
    names_this_line(|b, one| b.position_before(one));
    let relaxed = MemorySemantics::Relaxed;
    names_this_line(|b, one| b.atomic_load(one, Scope::Device, relaxed));
}

#[test]
fn what_finish_finds_names_its_call() {
    names_this_line(|b, one| b.f_add(one, one));
    names_this_line(|b, one| b.if_then(one, |_| ()));
    names_this_line(|b, _| b.scalar(1.0f64));
}

#[test]
fn the_call_can_be_asked() {
    let Err(FinishError::Build(error)) = with_main(|b| b.continue_loop(())).finish() else {
        panic!("there is no loop");
    };
    assert_eq!(error.call().map(|call| call.file()), Some(file!()));
}

#[test]
fn a_body_still_gets_its_parameters_after_a_mistake() {
    let mut b = builder();
    let uint = b.scalar_type::<u32>();
    b.nop();
    b.function(uint, &[uint; 2], |b, both| b.return_value(both[1]));
    assert_eq!(b.error().and_then(|error| error.op()), Some("OpNop"));
}

#[test]
fn a_second_decoration_or_name_replaces_the_first() {
    let mut b = builder();
    let uint = b.scalar_type::<u32>();
    let pair = b.type_struct(&[uint, uint]);
    let variable = b.resource(0, 0, StorageClass::Uniform, pair);
    b.decorate(variable, Decoration::Binding(1));
    for (member, offset) in [(0, 0), (1, 4), (0, 8)] {
        b.member_decorate(pair, member, Decoration::Offset(offset));
    }
    for text in ["first", "second"] {
        b.name(variable, text);
        b.decorate(variable, Decoration::UserSemantic(text));
    }
    let module = b.finish_unchecked().unwrap();
    let expected = [
        Decoration::DescriptorSet(0),
        Decoration::Binding(1),
        Decoration::UserSemantic("first"),
        Decoration::UserSemantic("second"),
    ];
    let decorations: Vec<_> = module.decorations(variable).collect();
    assert_eq!(decorations.len(), expected.len());
    assert!(expected.iter().all(|it| decorations.contains(it)));
    assert!(
        module
            .members(pair)
            .map(|it| it.offset())
            .eq([Some(8), Some(4)])
    );
    assert!(
        module
            .ops_of::<op::Name>()
            .map(|it| it.name())
            .eq(["second"])
    );
}

#[test]
fn a_decoration_replaces_one_that_came_through_a_group() {
    let mut b = builder();
    let sampler = b.type_sampler();
    let both = [(); 2].map(|()| b.global(StorageClass::UniformConstant, sampler));
    let group = b.decoration_group();
    b.group_decorate(group, &both.map(Value::id));
    let mut module = b.finish_unchecked().unwrap();
    module.decorate(group, Decoration::Binding(0)).unwrap();
    module
        .build(|b| b.decorate(both[1], Decoration::Binding(1)))
        .unwrap();
    for (variable, binding) in both.into_iter().zip(0..) {
        assert!(
            module
                .decorations(variable)
                .eq([Decoration::Binding(binding)])
        );
    }
}

#[test]
fn a_declared_capability_stays() {
    let module = shader(|b| b.capability(Capability::Float64));
    assert!(module.capabilities().any(|it| it == Capability::Float64));
}

#[test]
fn choosing_between_locals_is_refused() {
    let b = with_main(|b| {
        let uint = b.scalar_type::<u32>();
        let yes = b.scalar(true);
        let [left, right] = [(); 2].map(|()| b.local(uint));
        b.if_else(yes, |_| left, |_| right);
    });
    assert!(
        b.finish()
            .is_err_and(|error| error.to_string().contains("OpPhi"))
    );
}
