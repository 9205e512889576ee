//! Many edits in one long block or list, where edits take other paths to stay cheap.

use crate::{
    modules::{SHADER, id, module},
    properties::facts,
};
use spirv_ops::{Error, Id, Module, ir::NewOp, op, spec::*};

const COUNT: u32 = 150;

fn each(text: impl Fn(u32) -> String) -> String {
    (100..100 + COUNT).map(text).collect()
}

/// Runs an edit, checks the indexes after it and after undoing it, and gives the edited module.
fn checked(text: &str, edit: impl Fn(&mut Module) -> Result<(), Error>) -> Module {
    let mut edited = module(text);
    let before = facts(&edited);
    let undone = edited.transaction(|module| edit(module).and_then(|()| module.erase(id(99))));
    assert!(undone.is_err());
    assert_eq!(facts(&edited), before);
    edit(&mut edited).unwrap();
    let reread = spirv_ops::deserialize(&edited.serialize().unwrap()).unwrap();
    assert_eq!(facts(&edited), facts(&reread));
    edited.verify().unwrap();
    edited
}

#[test]
fn control_flow_goes_before_every_op_of_a_block() {
    let images = "%40 = OpTypeImage %6 2D 0 0 0 1 Unknown\n%41 = OpTypeSampler
        %42 = OpTypeSampledImage %40\n%43 = OpUndef %40\n%44 = OpUndef %41
        %45 = OpTypeVector %6 4\n%46 = OpConstantNull %16\n%20 = OpFunction";
    let sample = |n| {
        let image = n + 1000;
        format!(
            "%{image} = OpSampledImage %42 %43 %44\n%{n} = OpImageSampleImplicitLod %45 %{image} %46\n"
        )
    };
    let text = SHADER
        .replace("%20 = OpFunction", images)
        .replace("OpSelectionMerge", &(each(sample) + "OpSelectionMerge"));
    for is_backwards in [false, true] {
        let edited = checked(&text, |module| {
            let condition = module.value(id(24)).unwrap();
            for n in 0..COUNT {
                let sample = id(100 + if is_backwards { COUNT - 1 - n } else { n });
                module.insert_before(sample, |b| b.if_then(condition, |_| {}))?;
            }
            Ok(())
        });
        assert_eq!(edited.ops_of::<op::Label>().count(), 3 + 2 * COUNT as usize);
        for sample in edited.ops_of::<op::ImageSampleImplicitLod>() {
            assert_eq!(sample.location().unwrap().line, 7);
        }
    }
}

#[test]
fn variables_leave_a_long_interface_and_a_wide_group() {
    let list = each(|n| format!(" %{n}"));
    let variables = each(|n| format!("%{n} = OpVariable %40 Private\n"));
    let globals = format!("%40 = OpTypePointer Private %6\n{variables}%20 = OpFunction");
    let text = SHADER
        .replace("%12 %13\n    OpExec", &format!("%12 %13{list}\nOpExec"))
        .replace(
            "OpGroupDecorate",
            &format!(
                "OpDecorate %41 RelaxedPrecision\n%41 = OpDecorationGroup
                 OpGroupDecorate %41{list}\nOpGroupDecorate"
            ),
        )
        .replace("%20 = OpFunction", &globals);
    let edited = checked(&text, |module| {
        for n in (100..100 + COUNT).step_by(3) {
            module.erase(id(n))?;
            module.replace_all_uses(id(n + 1), id(n + 2))?;
            module.remove_decoration(id(n + 1), DecorationKind::RelaxedPrecision);
        }
        Ok(())
    });
    let kept = || (102..100 + COUNT).step_by(3);
    let entry = edited.entry_points().next().unwrap();
    let mut listed: Vec<Id> = entry.interface().map(Id::from).collect();
    listed.sort();
    assert!(
        listed
            .into_iter()
            .eq([12, 13].into_iter().chain(kept()).map(id))
    );
    let is_decorated = |&n: &u32| edited.decorations(id(n)).next().is_some();
    assert!((100..100 + COUNT).filter(is_decorated).eq(kept()));
}

#[test]
fn a_table_is_found_again_after_its_constants_are_replaced() {
    let globals = format!(
        "%40 = OpTypeInt 32 0\n%41 = OpConstant %40 {COUNT}\n%42 = OpTypeArray %6 %41\n{}
         %43 = OpConstantComposite %42{}\n%20 = OpFunction",
        each(|n| format!("%{n} = OpConstant %6 {n}\n")),
        each(|n| format!(" %{n}")),
    );
    checked(&SHADER.replace("%20 = OpFunction", &globals), |module| {
        let mut table = NewOp::new(Opcode::ConstantComposite).typed(module.ty(id(42)).unwrap());
        for n in 100..100 + COUNT {
            let new = module.build(|b| b.scalar(-(n as f32)))?;
            module.replace_all_uses(id(n), new.id())?;
            table = table.operand(new);
        }
        assert_eq!(module.intern(table)?, id(43));
        Ok(())
    });
}
