//! Random control flow computes the same number before and after it is cut into regions.

use super::{in_module, instructions, parse, print_generic, seeded};
use proptest::prelude::*;
use spirv_ops::{Module, mlir, spec::Opcode};
use std::collections::HashMap;

/// Writes a function of flat blocks. Each takes the running number as an argument and stirs it.
struct Program {
    choices: std::vec::IntoIter<u8>,
    text: String,
    count: usize,
    /// Whether branches may go anywhere, which no valid module does.
    is_wild: bool,
    labels: Vec<usize>,
}

impl Program {
    fn choose(&mut self, among: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % among
    }

    fn label(&mut self) -> usize {
        self.count += 1;
        self.labels.push(self.count);
        self.count
    }

    /// Starts block `b`, whose number is `%v{b}`. It also takes that of its dominator `earlier`.
    fn start(&mut self, b: usize, earlier: usize) {
        let earlier = if self.is_wild { 0 } else { earlier };
        let factor = 2 * b + 1;
        self.text += &format!(
            "^b{b}(%a{b}: i32):\n%k{b} = spirv.Constant {factor} : i32
             %m{b} = spirv.IMul %a{b}, %k{b} : i32
             %t{b} = spirv.IAdd %m{b}, %v{earlier} : i32\n%v{b} = spirv.IAdd %t{b}, %k{b} : i32
             %s{b} = spirv.UMod %v{b}, %three : i32\n%c{b} = spirv.ULessThan %s{b}, %two : i32\n"
        );
    }

    fn branch(&mut self, from: usize, targets: &[usize]) {
        let edge = |&to: &usize| {
            let other = self.choose(self.labels.len());
            let to = if self.is_wild && self.choose(6) == 1 {
                self.labels[other]
            } else {
                to
            };
            format!("^b{to}(%v{from} : i32)")
        };
        let edges: Vec<_> = targets.iter().map(edge).collect();
        self.text += &match &edges[..] {
            [only] => format!("spirv.Branch {only}\n"),
            [yes, no] => format!("spirv.BranchConditional %c{from}, {yes}, {no}\n"),
            all => format!(
                "spirv.Switch %s{from} : i32, [default: {}, 1: {}, 2: {}]\n",
                all[0], all[1], all[2]
            ),
        };
    }

    /// Goes on from block `here` with some statements, then branches to `end` or to one of `exits`.
    fn sequence(&mut self, mut here: usize, end: usize, exits: &[usize]) {
        loop {
            here = match self.choose(7) {
                0 | 1 => return self.branch(here, &[end]),
                2 if !exits.is_empty() => {
                    let exit = exits[self.choose(exits.len())];
                    return self.branch(here, &[exit]);
                }
                3 | 4 => self.repetition(here),
                _ => self.selection(here, exits),
            };
        }
    }

    fn selection(&mut self, header: usize, exits: &[usize]) -> usize {
        let arms = [self.label(), self.label(), self.label()];
        let merge = self.label();
        let mut targets = arms[..2 + self.choose(2)].to_vec();
        if self.choose(3) == 1 {
            targets[1] = merge;
        }
        self.text += &format!(
            "\"spirv.SelectionMerge\"()[^b{merge}] {{selection_control = 0}} : () -> ()\n"
        );
        self.branch(header, &targets);
        // An arm that nothing branches to is dead code.
        for arm in arms {
            self.start(arm, header);
            if targets.contains(&arm) {
                self.sequence(arm, merge, exits)
            } else {
                self.branch(arm, &[merge])
            }
        }
        self.start(merge, header);
        merge
    }

    fn repetition(&mut self, before: usize) -> usize {
        let header = self.label();
        let merge = self.label();
        self.branch(before, &[header]);
        self.start(header, before);
        let latch = if self.choose(4) == 1 {
            header
        } else {
            self.label()
        };
        self.text += &format!(
            "\"spirv.LoopMerge\"()[^b{merge}, ^b{latch}] {{loop_control = 0}} : () -> ()\n"
        );
        let body = if latch == header {
            header
        } else {
            self.label()
        };
        self.branch(header, &[body, merge]);
        if latch != header {
            self.start(body, header);
            self.sequence(body, latch, &[merge, latch]);
            self.start(latch, header);
            self.sequence(latch, header, &[]);
        }
        self.start(merge, header);
        merge
    }

    fn write(choices: Vec<u8>, is_wild: bool) -> String {
        let mut program = Self {
            choices: choices.into_iter(),
            text: String::new(),
            count: 0,
            is_wild,
            labels: vec![],
        };
        let first = program.label();
        let last = program.label();
        program.start(first, 0);
        program.sequence(first, last, &[]);
        program.start(last, first);
        in_module(&format!(
            "spirv.func @f(%v0: i32) -> i32 \"None\" attributes {{keep_unreachable}} {{
             %two = spirv.Constant 2 : i32\n%three = spirv.Constant 3 : i32
             spirv.Branch ^b{first}(%v0 : i32)
             {}spirv.ReturnValue %v{last} : i32\n}}",
            program.text
        ))
    }
}

/// The first few hundred products that the function computes, and then its result.
fn trace(module: &Module, input: u32) -> Vec<u32> {
    let code = instructions(module);
    let labels = code
        .iter()
        .enumerate()
        .filter(|(_, (opcode, _))| *opcode == Opcode::Label);
    let labels: HashMap<_, _> = labels.map(|(at, (_, words))| (words[0], at)).collect();
    let (mut values, mut seen, mut at, mut block, mut previous) =
        (HashMap::new(), Vec::new(), 0, 0, 0);
    while seen.len() < 300 {
        let (opcode, words) = &code[at];
        let value = |index: usize| -> u32 { values[&words[index]] };
        at += 1;
        let result = match *opcode {
            Opcode::Constant => Some(words[2]),
            Opcode::FunctionParameter => Some(input),
            Opcode::Phi => words[2..]
                .chunks(2)
                .find(|pair| pair[1] == previous)
                .map(|pair| values[&pair[0]]),
            Opcode::IAdd => Some(value(2).wrapping_add(value(3))),
            Opcode::IMul => {
                Some(value(2).wrapping_mul(value(3))).inspect(|&product| seen.push(product))
            }
            Opcode::UMod => Some(value(2) % value(3)),
            Opcode::ULessThan => Some((value(2) < value(3)).into()),
            _ => None,
        };
        match *opcode {
            Opcode::Label => (previous, block) = (block, words[0]),
            Opcode::Branch => at = labels[&words[0]],
            Opcode::BranchConditional => at = labels[&words[2 - value(0) as usize]],
            Opcode::Switch => {
                at = labels[&words[2..]
                    .chunks(2)
                    .find(|it| it[0] == value(0))
                    .map_or(words[1], |it| it[1])]
            }
            Opcode::ReturnValue => return [seen, vec![value(0)]].concat(),
            _ => values.extend(result.map(|result| (words[1], result))),
        }
    }
    seen
}

fn merges(module: &Module) -> usize {
    instructions(module)
        .iter()
        .filter(|(opcode, _)| [Opcode::LoopMerge, Opcode::SelectionMerge].contains(opcode))
        .count()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn results_survive_the_text(
        choices in prop::collection::vec(any::<u8>(), 0..120),
        is_wild: bool,
    ) {
        let before = parse(&Program::write(choices, is_wild));
        for text in [mlir::print(&before).unwrap(), print_generic(&before)] {
            let after = parse(&text);
            prop_assert_eq!(merges(&after), merges(&before));
            for input in 1..4 {
                prop_assert_eq!(trace(&after, input), trace(&before, input), "{}", text);
            }
        }
    }
}
