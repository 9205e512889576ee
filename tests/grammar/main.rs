//! Tests that `.ci/grammar` runs against other builds of the library. They are a binary of their
//! own so that each of those builds compiles little else.

#[cfg(feature = "asm")]
mod values;

use spirv_ops::{
    Builder,
    binary::Deserializer,
    deserialize_words,
    spec::{
        self, AddressingModel, Count, ExecutionMode, ExecutionModel, MemoryModel, OpInfo, Opcode,
        OperandKind, Role, Scope, Section, SetInfo, Trait,
    },
};
use std::{env, fmt::Write, fs};

const INT: u32 = 2;
const VALUE: u32 = 3;
const RESULT: u32 = 10;

fn instruction(opcode: Opcode, operands: &[u32]) -> Vec<u32> {
    [
        &[(operands.len() as u32 + 1) << 16 | u32::from(opcode.get())],
        operands,
    ]
    .concat()
}

/// A module that defines [`INT`] and [`VALUE`], then holds the instructions.
fn module(instructions: &[Vec<u32>]) -> Vec<u32> {
    let header = vec![0x0723_0203, 0x1_0600, 0, 100, 0];
    let start = [
        header,
        instruction(Opcode::TypeInt, &[INT, 32, 0]),
        instruction(Opcode::Undef, &[INT, VALUE]),
    ];
    [start.concat(), instructions.concat()].concat()
}

/// The op with these words after its opcode, or after its number in its set.
fn apply(op: &OpInfo, words: &[u32]) -> Vec<u32> {
    let Some(set) = op.set() else {
        return instruction(Opcode::new(op.number() as u16), words);
    };
    let word = |bytes: &[u8]| {
        bytes
            .iter()
            .rev()
            .fold(0, |word, &byte| word << 8 | u32::from(byte))
    };
    let name: Vec<_> = format!("{}\0", set.name())
        .as_bytes()
        .chunks(4)
        .map(word)
        .collect();
    let import = instruction(Opcode::ExtInstImport, &[&[1], &name[..]].concat());
    [
        import,
        instruction(
            Opcode::ExtInst,
            &[&[INT, RESULT, 1, op.number()], words].concat(),
        ),
    ]
    .concat()
}

/// Each op whose operands are a fixed number of ids, with words that fit it.
fn attribute_free() -> impl Iterator<Item = (&'static OpInfo, Vec<u32>)> {
    let structure = [
        Opcode::Label,
        Opcode::FunctionParameter,
        Opcode::FunctionEnd,
    ]
    .map(|it| it.name().unwrap());
    let all = OpInfo::core()
        .iter()
        .chain(SetInfo::all().iter().flat_map(SetInfo::ops));
    all.filter(move |op| !structure.contains(&op.name()))
        .filter_map(|op| {
            let results = [(op.has_result_type(), INT), (op.has_result(), RESULT)];
            let results = results
                .into_iter()
                .filter(|(has, _)| *has && op.set().is_none())
                .map(|(_, id)| Some(id));
            let ids = op.operands().iter().map(|operand| {
                matches!(
                    (operand.kind(), operand.second(), operand.count()),
                    (OperandKind::Id(_), None, Count::One)
                )
                .then_some(VALUE)
            });
            Some((op, results.chain(ids).collect::<Option<_>>()?))
        })
}

fn round_trip_strictly(words: &[u32]) -> Result<(), String> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let module = Deserializer::new()
        .strict(true)
        .deserialize(&bytes)
        .map_err(|error| error.to_string())?;
    assert_eq!(module.serialize().unwrap(), bytes);
    Ok(())
}

#[test]
fn an_attribute_free_op_takes_exactly_its_ids() {
    assert!(attribute_free().count() > 1000);
    for (op, words) in attribute_free() {
        let read = |words: &[u32]| round_trip_strictly(&module(&[apply(op, words)]));
        assert_eq!(read(&words), Ok(()), "{}", op.name());
        let is_open = op
            .set()
            .is_some_and(|set| set.name().starts_with("NonSemantic."));
        assert_eq!(
            read(&[&words[..], &[VALUE]].concat()).is_ok(),
            is_open,
            "{}",
            op.name()
        );
        if let Some((_, fewer)) = words.split_last() {
            assert!(read(fewer).is_err(), "{}", op.name());
        }
    }
}

/// Records how each attribute-free op is read with words missing, added and wrong.
#[test]
#[ignore = ".ci/grammar compares what this writes with and without delegation"]
fn write_outcomes() {
    let delegates = include_str!(concat!(env!("OUT_DIR"), "/deserializers.rs"))
        .contains("without_grammar_attr");
    assert_eq!(delegates, env::var_os("SPIRV_OPS_NO_DELEGATION").is_none());
    let function = [
        instruction(Opcode::Function, &[INT, 4, 0, INT]),
        instruction(Opcode::Label, &[5]),
    ]
    .concat();
    let end = instruction(Opcode::FunctionEnd, &[]);
    let ret = instruction(Opcode::Return, &[]);
    let mut text = String::new();
    for (op, words) in attribute_free() {
        let mut cases: Vec<Vec<u32>> = (0..words.len())
            .map(|length| words[..length].to_vec())
            .collect();
        cases.extend([VALUE, 99].map(|extra| [&words[..], &[extra]].concat()));
        for at in 0..words.len() {
            cases.extend(
                [0, INT, VALUE, 99, u32::MAX]
                    .map(|id| [&words[..at], &[id], &words[at + 1..]].concat()),
            );
        }
        let mut modules: Vec<_> = cases
            .iter()
            .map(|words| module(&[apply(op, words)]))
            .collect();
        // Whether it ends a block, and whether its result is a type.
        modules.push(module(&[
            function.clone(),
            apply(op, &words),
            ret.clone(),
            end.clone(),
        ]));
        modules.push(module(&[
            apply(op, &words),
            instruction(Opcode::Undef, &[RESULT, 11]),
        ]));
        for words in modules {
            let outcome = deserialize_words(&words)
                .map(|module| module.warnings().len())
                .map_err(|it| it.to_string());
            writeln!(text, "{} {outcome:?}", op.name()).unwrap();
        }
    }
    fs::write(
        env::var_os("OUTCOMES").expect("OUTCOMES names the file to write"),
        text,
    )
    .unwrap();
}

#[test]
fn a_promoted_op_is_deduced_and_printed_as_before() {
    let mut b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
    let void = b.type_void();
    let main = b.function(void, &[], |b, _| {
        let scope = b.scalar(Scope::Workgroup.get());
        let semantics = b.scalar(0u32);
        b.control_barrier_arrive_intel(scope, scope, semantics);
    });
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSize(1, 1, 1));
    let module = b.finish().unwrap();
    assert!(module.extensions().eq(["SPV_INTEL_split_barrier"]));
    #[cfg(feature = "mlir")]
    {
        let text = spirv_ops::mlir::print(&module).unwrap();
        assert!(text.contains("SplitBarrierINTEL"), "{text}");
        assert!(text.contains("spirv.INTEL.ControlBarrierArrive"), "{text}");
    }
}

#[test]
#[ignore = "needs SPIRV_OPS_GRAMMAR=codegen/tests/fixtures/format-1"]
fn an_overlay_of_format_1_adds_its_ops() {
    let size = OpInfo::named("OpMeasureACME").unwrap();
    assert_eq!(Opcode::new(60000).name(), Some("OpSizeACME"));
    assert_eq!(Opcode::new(59999).name(), None);
    assert_eq!(size.operands()[0].kind(), OperandKind::Id(Role::Type));
    let note = SetInfo::imported_as("ACME.notes.2").unwrap().op(60000);
    for words in [
        apply(size, &[INT, RESULT, INT]),
        apply(note.unwrap(), &[VALUE]),
    ] {
        assert_eq!(round_trip_strictly(&module(&[words])), Ok(()));
    }
    let halt = OpInfo::named("OpHaltACME").unwrap();
    assert!(halt.traits().eq([Trait::Terminator]));
    let section = OpInfo::named("OpNoteACME").unwrap().section();
    assert_eq!(section, Section::Name);
    let files =
        "acme.grammar.json, acme.toml, extinst.acme.grammar.json, values.grammar.json, values.toml";
    assert_eq!(spec::OVERLAY, Some(files));
}

#[test]
#[ignore = "needs the output of `cargo codegen emit`, which .ci/grammar makes"]
fn emit_writes_what_the_build_script_does() {
    let emitted: Vec<_> = fs::read_dir(env::var_os("EMITTED").expect("EMITTED names the folder"))
        .unwrap()
        .collect();
    assert!(!emitted.is_empty());
    for file in emitted.into_iter().map(Result::unwrap) {
        let built = std::path::Path::new(env!("OUT_DIR")).join(file.file_name());
        assert!(
            fs::read(file.path()).unwrap() == fs::read(built).unwrap(),
            "{:?}",
            file.file_name()
        );
    }
}
