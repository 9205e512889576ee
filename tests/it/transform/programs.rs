//! Seeded random compute shaders, as assembly, with all the control flow that passes must get
//! right.
//!
//! Each reads and writes the [`SLOTS`] words of the buffer at set 0, binding 0.

use std::fmt::Write;

pub const SLOTS: u32 = 16;
const FUNCTIONS: u32 = 4;

macro_rules! emit {
    ($writer:expr, $($line:tt)*) => {{
        let line = format!($($line)*);
        writeln!($writer.text, "{line}").unwrap()
    }};
}

/// `%v7`, `%b7` and the like.
type Name = String;

/// Where control may go from a statement, besides on.
#[derive(Clone, Default)]
struct Exits {
    /// The index in [`Writer::breaks`] and the merge block of the innermost loop or switch.
    break_to: Option<(usize, Name)>,
    continue_to: Option<Name>,
}

struct Writer {
    text: String,
    state: u64,
    next_id: u32,
    function: u32,
    /// Few, since inlining multiplies them.
    calls_left: u32,
    block: Name,
    /// The values and the pointers that dominate the current block.
    values: Vec<Name>,
    pointers: Vec<Name>,
    /// For each loop or switch, the value and the block of each way to its merge block.
    breaks: Vec<Vec<(Name, Name)>>,
}

/// The program for a seed. With `is_split`, `%f0` is imported from [`library`].
pub fn program(seed: u64, is_split: bool) -> String {
    let mut writer = Writer::new(seed);
    writer.header(true, is_split.then_some("Import"));
    for function in 0..FUNCTIONS {
        let start = writer.text.len();
        writer.function(function);
        if is_split && function == 0 {
            let body = writer.text[start..].find("%entry0").unwrap();
            writer.text.truncate(start + body);
            emit!(writer, "OpFunctionEnd");
        }
    }
    emit!(
        writer,
        "%main = OpFunction %void None %fn\n%start = OpLabel"
    );
    emit!(writer, "%cell = OpVariable %local Function %c3");
    for slot in 0..2 {
        emit!(
            writer,
            "%slot{slot} = OpAccessChain %slot %out %c0 %c{slot}"
        );
        emit!(writer, "%in{slot} = OpLoad %uint %slot{slot}");
        emit!(
            writer,
            "%got{slot} = OpFunctionCall %uint %f{} %in{slot} %cell",
            FUNCTIONS - 1 - slot
        );
        emit!(writer, "OpStore %slot{slot} %got{slot}");
    }
    emit!(writer, "OpReturn\nOpFunctionEnd");
    writer.text
}

/// The module that exports the seed's `%f0`.
pub fn library(seed: u64) -> String {
    let mut writer = Writer::new(seed);
    writer.header(false, Some("Export"));
    writer.function(0);
    writer.text
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self {
            text: String::new(),
            state: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1,
            next_id: 0,
            function: 0,
            calls_left: 0,
            block: Name::new(),
            values: Vec::new(),
            pointers: Vec::new(),
            breaks: Vec::new(),
        }
    }

    fn below(&mut self, end: u32) -> u32 {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 32) as u32 % end
    }

    fn fresh(&mut self) -> Name {
        self.next_id += 1;
        format!("%n{}", self.next_id)
    }

    /// Mostly one of the latest.
    fn value(&mut self) -> Name {
        let reach = if self.below(3) == 0 { u32::MAX } else { 4 };
        let back = self.below(reach.min(self.values.len() as u32));
        self.values[self.values.len() - 1 - back as usize].clone()
    }

    fn pointer(&mut self) -> Name {
        let at = self.below(self.pointers.len() as u32);
        self.pointers[at as usize].clone()
    }

    fn compute(&mut self, op: String) -> Name {
        let result = self.fresh();
        emit!(self, "{result} = {op}");
        result
    }

    fn begin(&mut self, block: &Name) {
        emit!(self, "{block} = OpLabel");
        self.block = block.clone();
    }

    fn header(&mut self, is_main: bool, linkage: Option<&str>) {
        emit!(self, "OpCapability Shader");
        if linkage.is_some() {
            emit!(self, "OpCapability Linkage");
        }
        emit!(self, "OpMemoryModel Logical GLSL450");
        if is_main {
            emit!(
                self,
                "OpEntryPoint GLCompute %main \"main\" %out %shared %unread"
            );
            emit!(self, "OpExecutionMode %main LocalSize 1 1 1");
            emit!(
                self,
                "OpDecorate %out DescriptorSet 0\nOpDecorate %out Binding 0"
            );
        }
        if let Some(linkage) = linkage {
            emit!(self, "OpDecorate %f0 LinkageAttributes \"f0\" {linkage}");
        }
        self.text.push_str(
            "OpDecorate %flag SpecId 0
            OpDecorate %mode SpecId 1
            OpDecorate %words ArrayStride 4
            OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            %void = OpTypeVoid
            %fn = OpTypeFunction %void
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0\n",
        );
        for number in 0..=SLOTS {
            emit!(self, "%c{number} = OpConstant %uint {number}");
        }
        emit!(self, "%words = OpTypeArray %uint %c{SLOTS}");
        self.text.push_str(
            "%flag = OpSpecConstantTrue %bool
            %mode = OpSpecConstant %uint 1
            %next_mode = OpSpecConstantOp %uint IAdd %mode %c1
            %block = OpTypeStruct %words
            %block_pointer = OpTypePointer StorageBuffer %block
            %slot = OpTypePointer StorageBuffer %uint
            %local = OpTypePointer Function %uint
            %private = OpTypePointer Private %uint
            %signature = OpTypeFunction %uint %uint %local\n",
        );
        if is_main {
            emit!(self, "%out = OpVariable %block_pointer StorageBuffer");
            emit!(self, "%shared = OpVariable %private Private %c5");
            emit!(self, "%unread = OpVariable %private Private");
        }
    }

    /// The first function uses no global variable, so that it can be in a module of its own.
    fn function(&mut self, number: u32) {
        self.function = number;
        self.calls_left = if number == 0 { 0 } else { 3 };
        emit!(self, "%f{number} = OpFunction %uint None %signature");
        emit!(self, "%x{number} = OpFunctionParameter %uint");
        emit!(self, "%p{number} = OpFunctionParameter %local");
        self.begin(&format!("%entry{number}"));
        emit!(self, "%own{number} = OpVariable %local Function %c7");
        self.values = vec!["%next_mode".into(), "%c3".into(), format!("%x{number}")];
        self.pointers = vec![format!("%p{number}"), format!("%own{number}")];
        self.pointers.extend((number > 0).then(|| "%shared".into()));
        if self.statements(if number < 2 { 3 } else { 2 }, &Exits::default(), true) {
            let value = self.value();
            emit!(self, "OpReturnValue {value}");
        }
        emit!(self, "OpFunctionEnd");
    }

    /// Whether control comes to their end, as it does unless `may_end`.
    fn statements(&mut self, depth: u32, exits: &Exits, may_end: bool) -> bool {
        (0..=self.below(2)).all(|_| {
            self.simple();
            match self.below(if depth == 0 { 1 } else { 7 }) {
                0 => self.simple(),
                1..=3 => return self.selection(depth - 1, exits, may_end),
                4 => self.switch(depth - 1, exits),
                5 => self.while_loop(depth - 1),
                _ => self.do_loop(depth - 1),
            }
            true
        })
    }

    fn simple(&mut self) {
        let left = self.value();
        let right = self.value();
        let pointer = self.pointer();
        let has_globals = self.function > 0;
        let op = match self.below(10) {
            0 | 1 => return emit!(self, "OpStore {pointer} {left}"),
            2 if has_globals => {
                let slot = self.below(SLOTS);
                let slot = self.compute(format!("OpAccessChain %slot %out %c0 %c{slot}"));
                emit!(self, "OpStore {slot} {left}\nOpStore %unread {right}");
                return self.pointers.push(slot);
            }
            3 | 4 if self.calls_left > 0 => {
                self.calls_left -= 1;
                let callee = self.below(self.function);
                let cell = self.below(2) as usize;
                format!(
                    "OpFunctionCall %uint %f{callee} {left} {}",
                    self.pointers[cell]
                )
            }
            5 | 6 => format!("OpLoad %uint {pointer}"),
            7 => format!("OpIMul %uint {left} %c13"),
            8 => format!("OpBitwiseXor %uint {left} {right}"),
            _ => format!("OpIAdd %uint {left} {right}"),
        };
        let result = self.compute(op);
        self.values.push(result);
    }

    fn condition(&mut self) -> Name {
        let value = self.value();
        match self.below(6) {
            0 => "%flag".into(),
            1 => self.compute("OpIEqual %bool %next_mode %c2".into()),
            _ => {
                let rest = self.compute(format!("OpUMod %uint {value} %c3"));
                self.compute(format!("OpIEqual %bool {rest} %c1"))
            }
        }
    }

    /// A block whose values go out of scope, and that leaves or goes on to `next`. Gives a value
    /// and the last block if it goes on.
    fn arm(
        &mut self,
        depth: u32,
        exits: &Exits,
        next: &Name,
        may_leave: bool,
    ) -> Option<(Name, Name)> {
        let scope = (self.values.len(), self.pointers.len());
        let mut outcome = None;
        if self.statements(depth, exits, may_leave) {
            let way = (self.value(), self.block.clone());
            match (self.below(7), &exits.break_to, &exits.continue_to) {
                (0, ..) if may_leave => emit!(self, "OpReturnValue {}", way.0),
                (1, Some((index, merge)), _) if may_leave => {
                    emit!(self, "OpBranch {merge}");
                    self.breaks[*index].push(way);
                }
                (2, _, Some(target)) if may_leave => emit!(self, "OpBranch {target}"),
                _ => {
                    emit!(self, "OpBranch {next}");
                    outcome = Some(way);
                }
            }
        }
        self.values.truncate(scope.0);
        self.pointers.truncate(scope.1);
        outcome
    }

    /// Begins a merge block with a phi of the ways to it, and tells whether there is any.
    fn merge(&mut self, block: &Name, ways: Vec<(Name, Name)>) -> bool {
        self.begin(block);
        if ways.is_empty() {
            emit!(self, "OpUnreachable");
            return false;
        }
        let ways: Vec<_> = ways
            .iter()
            .map(|(value, from)| format!("{value} {from}"))
            .collect();
        let phi = self.compute(format!("OpPhi %uint {}", ways.join(" ")));
        self.values.push(phi);
        true
    }

    fn selection(&mut self, depth: u32, exits: &Exits, may_end: bool) -> bool {
        let condition = self.condition();
        let [then, otherwise, merge] = [(); 3].map(|()| self.fresh());
        let has_else = self.below(2) == 0;
        let mut ways = Vec::new();
        ways.extend((!has_else).then(|| (self.value(), self.block.clone())));
        let second = if has_else { &otherwise } else { &merge };
        emit!(
            self,
            "OpSelectionMerge {merge} None\nOpBranchConditional {condition} {then} {second}"
        );
        self.begin(&then);
        ways.extend(self.arm(depth, exits, &merge, true));
        if has_else {
            self.begin(&otherwise);
            ways.extend(self.arm(depth, exits, &merge, may_end));
        }
        self.merge(&merge, ways)
    }

    fn switch(&mut self, depth: u32, exits: &Exits) {
        let value = self.value();
        let selector = match self.below(2) {
            0 => "%mode".into(),
            _ => self.compute(format!("OpUMod %uint {value} %c3")),
        };
        let [first, second, merge] = [(); 3].map(|()| self.fresh());
        emit!(
            self,
            "OpSelectionMerge {merge} None\nOpSwitch {selector} {merge} 1 {first} 2 {second}"
        );
        let index = self.breaks.len();
        self.breaks.push(vec![(value, self.block.clone())]);
        let exits = Exits {
            break_to: Some((index, merge.clone())),
            ..exits.clone()
        };
        for case in [first, second] {
            self.begin(&case);
            let way = self.arm(depth, &exits, &merge, true);
            self.breaks[index].extend(way);
        }
        let ways = self.breaks.pop().unwrap();
        self.merge(&merge, ways);
    }

    /// Begins a loop's header. Gives the header, and the counter's value for the next round.
    fn loop_header(&mut self, latch: &Name) -> (Name, Name) {
        let [header, next] = [(); 2].map(|()| self.fresh());
        let from = self.block.clone();
        emit!(self, "OpBranch {header}");
        self.begin(&header);
        let latch = if latch.is_empty() { &header } else { latch };
        let counter = self.compute(format!("OpPhi %uint %c0 {from} {next} {latch}"));
        emit!(self, "{next} = OpIAdd %uint {counter} %c1");
        self.values.push(counter);
        self.simple();
        (header, next)
    }

    fn while_loop(&mut self, depth: u32) {
        let [body, latch, merge] = [(); 3].map(|()| self.fresh());
        let (header, next) = self.loop_header(&latch);
        let goes_on = self.compute(format!("OpULessThan %bool {next} %c3"));
        emit!(
            self,
            "OpLoopMerge {merge} {latch} None\nOpBranchConditional {goes_on} {body} {merge}"
        );
        let exits = Exits {
            break_to: Some((self.breaks.len(), merge.clone())),
            continue_to: Some(latch.clone()),
        };
        self.breaks.push(vec![(next, header.clone())]);
        self.begin(&body);
        self.arm(depth, &exits, &latch, true);
        let scope = (self.values.len(), self.pointers.len());
        self.begin(&latch);
        self.simple();
        emit!(self, "OpBranch {header}");
        self.values.truncate(scope.0);
        self.pointers.truncate(scope.1);
        let ways = self.breaks.pop().unwrap();
        self.merge(&merge, ways);
    }

    /// A loop that is left only at its end or by a return, so that all its values are used after
    /// it.
    fn do_loop(&mut self, depth: u32) {
        let [body, mut latch, merge] = [(); 3].map(|()| self.fresh());
        let is_one_block = self.below(4) == 0;
        if is_one_block {
            latch.clear();
        }
        let (header, next) = self.loop_header(&latch);
        let goes_on = self.compute(format!("OpULessThan %bool {next} %c2"));
        if is_one_block {
            emit!(self, "OpLoopMerge {merge} {header} None");
        } else {
            emit!(self, "OpLoopMerge {merge} {latch} None\nOpBranch {body}");
            self.begin(&body);
            self.statements(depth, &Exits::default(), false);
            emit!(self, "OpBranch {latch}");
            self.begin(&latch);
            self.simple();
        }
        emit!(self, "OpBranchConditional {goes_on} {header} {merge}");
        self.begin(&merge);
    }
}
