//! Builds every op of the grammar, serializes, deserializes, and reads each operand back through
//! the op's view.

use spirv_ops::{
    Block, Builder, Function, Module, OpRef, Type, Value,
    binary::Deserializer,
    builder::options,
    ir::{Constant, OpView},
    op,
    spec::{self, AddressingModel, FunctionControl, MemoryModel, OpInfo, Opcode, SetInfo},
};
use std::{fmt::Debug, mem, panic};

type Case = (&'static str, fn(&mut Fixture));

#[allow(
    clippy::clone_on_copy,
    clippy::useless_conversion,
    reason = "one template serves every operand type"
)]
static CASES: &[Case] = include!(concat!(env!("OUT_DIR"), "/op_tests.rs"));

/// A builder in an open block, and a source of operands that all differ.
struct Fixture {
    b: Builder,
    count: u32,
    blocks: Vec<Block>,
}

fn builder() -> Builder {
    Builder::new(AddressingModel::Logical, MemoryModel::GLSL450)
}

impl Fixture {
    fn new() -> Self {
        let mut fixture = Self {
            b: builder(),
            count: 100,
            blocks: Vec::new(),
        };
        let function = fixture.function();
        fixture.b.begin_body(function);
        fixture
    }

    fn number(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    fn text(&mut self) -> String {
        format!("text é {}", self.number())
    }

    fn value(&mut self) -> Value {
        let number = self.number();
        self.b.scalar(number)
    }

    fn ty(&mut self) -> Type {
        let name = self.text();
        self.b.type_opaque(&name)
    }

    fn function(&mut self) -> Function {
        let void = self.b.type_void();
        self.b.declare_function(FunctionControl::None, void, &[])
    }

    fn block(&mut self) -> Block {
        self.blocks.push(self.b.new_block());
        self.blocks[self.blocks.len() - 1]
    }

    fn reread(&mut self) -> Module {
        let mut b = mem::replace(&mut self.b, builder());
        if b.module()
            .block(b.current_block().unwrap())
            .unwrap()
            .terminator()
            .is_none()
        {
            b.kill();
        }
        for &block in &self.blocks {
            b.begin_block(block);
            b.kill();
        }
        let bytes = b.finish_unchecked().unwrap().serialize().unwrap();
        let mut reader = Deserializer::new().strict(true);
        let module = reader.deserialize(&bytes).unwrap();
        module.ops().for_each(assert_visits_its_ids);
        module
    }
}

/// The visitors take short cuts past the walker, and must find what it finds.
fn assert_visits_its_ids(op: OpRef) {
    let mut visited = Vec::new();
    op.for_each_target(|id| visited.push(id));
    op.for_each_use(|id| visited.push(id));
    let operands = op.operands().filter_map(|operand| operand.id());
    let mut walked: Vec<_> = operands.chain(op.result_type().map(Type::id)).collect();
    visited.sort();
    walked.sort();
    assert_eq!(visited, walked, "{op:?}");
}

fn last<'m, V: OpView<'m>>(module: &'m Module) -> V {
    module.ops_of().last().expect("the op is in the module")
}

fn same<T: PartialEq + Debug>(read: T, written: T) {
    assert_eq!(read, written);
}

fn same_list<T: PartialEq + Debug>(read: impl Iterator<Item = T>, written: &[T]) {
    assert_eq!(read.collect::<Vec<_>>(), written);
}

const HAND_WRITTEN: usize = 12;

#[test]
fn every_generated_method_writes_what_its_view_reads() {
    let failed = CASES
        .iter()
        .filter(|(_, case)| panic::catch_unwind(|| case(&mut Fixture::new())).is_err());
    assert_eq!(failed.map(|(name, _)| *name).collect::<Vec<_>>(), [""; 0]);
    let extended: usize = SetInfo::all().iter().map(|set| set.ops().len()).sum();
    assert_eq!(CASES.len() + HAND_WRITTEN, OpInfo::core().len() + extended);
}

#[test]
fn every_hand_written_method_writes_what_its_view_reads() {
    let mut f = Fixture::new();
    let long = f.b.scalar_type::<u64>();
    let byte = f.b.scalar_type::<i8>();
    let ty = f.ty();
    let default = f.block();
    let one = f.block();
    let callee = f.b.declare_function(FunctionControl::Pure, ty, &[long]);
    let wide = f.b.constant(long, 1u64 << 40);
    let narrow = f.b.spec_constant(byte, -3i8, 7);
    let undef = f.b.undef(ty);
    let computed =
        f.b.spec_constant_op(byte, Opcode::CompositeExtract, &[narrow], &[4]);
    let set = f.b.ext_inst_import("NonSemantic.DebugPrintf");
    let plain = f.b.ext_inst(ty, set, 1, &[wide.id(), undef.id()]);
    let ahead =
        f.b.ext_inst_with_forward_refs_khr(ty, set, 1, &[plain.id()]);
    f.b.switch(narrow, default, &[(0xfd, one)]);
    let module = f.reread();

    same(last::<op::Constant>(&module).value(), &[0, 256]);
    same(module.spec_constant(narrow), Some(Constant::Signed(-3)));
    same(last::<op::SpecConstant>(&module).value(), &[0xffff_fffd]);
    let nested: op::SpecConstantOp = last(&module);
    same(
        (nested.result(), nested.operation()),
        (computed, Opcode::CompositeExtract),
    );
    same_list(
        nested.operands().skip(1).map(|operand| operand.words()[0]),
        &[narrow.id().get(), 4],
    );
    same(last::<op::Undef>(&module).result_type(), ty);
    same(
        &*last::<op::ExtInstImport>(&module).name(),
        "NonSemantic.DebugPrintf",
    );
    same_list(
        last::<op::ExtInst>(&module).arguments(),
        &[wide.id(), undef.id()],
    );
    same(
        last::<op::ExtInstWithForwardRefsKHR>(&module).result(),
        ahead,
    );
    let switch: op::Switch = last(&module);
    same(
        (switch.selector(), switch.default(), switch.words()[3]),
        (narrow, default, 0xffff_fffd),
    );
    same_list(switch.targets(), &[(0xfd, one)]);
    let function: op::Function = last(&module);
    same(
        (function.result(), function.function_control()),
        (callee, FunctionControl::Pure),
    );
    same(last::<op::FunctionParameter>(&module).result_type(), long);
    same(last::<op::Label>(&module).result(), one);
    same(module.ops_of::<op::FunctionEnd>().count(), 2);
}
