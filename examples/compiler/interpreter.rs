//! Runs a program that compiles, with no SPIR-V: what its shader must compute.
//!
//! Memory is words in std430 layout, and each invocation of a workgroup is a thread. It panics on
//! what a device leaves undefined, such as an index out of range.

use super::ast::{Expression, Fields, Operator, Program, Space, Statement, Type};
use std::{
    sync::{
        Arc, Barrier,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    thread,
};

/// Runs `main` in `groups` workgroups. A buffer's index is its binding.
pub fn run(program: &Program, buffers: &mut [Vec<u32>], push: &[u32], groups: u32) {
    let memories: Vec<Memory> = buffers.iter().map(|words| memory(words)).collect();
    let layout = Layout(program);
    for group in 0..groups {
        let mut globals = Vec::new();
        for global in &program.globals {
            let memory = match global.space {
                Space::Buffer(binding) => memories[binding as usize].clone(),
                Space::Push => memory(push),
                Space::Shared => memory(&vec![0; layout.size(&global.ty)]),
            };
            let ty = global.ty.clone();
            globals.push((
                &*global.name,
                Place {
                    memory,
                    start: 0,
                    ty,
                },
            ));
        }
        run_workgroup(program, &globals, group);
    }
    for (buffer, memory) in buffers.iter_mut().zip(memories) {
        *buffer = memory.iter().map(|word| word.load(SeqCst)).collect();
    }
}

fn run_workgroup(program: &Program, globals: &[(&str, Place)], group: u32) {
    let barrier = &Barrier::new(program.workgroup_size as usize);
    thread::scope(|scope| {
        for local in 0..program.workgroup_size {
            let mut invocation = Invocation {
                layout: Layout(program),
                barrier,
                globals: globals.to_vec(),
                locals: Vec::new(),
            };
            let global = group * program.workgroup_size + local;
            for (name, id) in [
                ("global_id", global),
                ("local_id", local),
                ("group_id", group),
            ] {
                let place = invocation.local(Data::uint(id));
                invocation.globals.insert(0, (name, place));
            }
            scope.spawn(move || invocation.call("main", &[]));
        }
    });
}

type Memory = Arc<[AtomicU32]>;

fn memory(words: &[u32]) -> Memory {
    words.iter().copied().map(AtomicU32::new).collect()
}

#[derive(Clone)]
struct Place {
    memory: Memory,
    start: usize,
    ty: Type,
}

/// A value: the bits of its scalars, in order.
struct Data(Type, Vec<u32>);

impl Data {
    fn uint(value: u32) -> Self {
        Self(Type::Uint, vec![value])
    }

    fn bool(value: bool) -> Self {
        Self(Type::Bool, vec![value.into()])
    }

    fn float(value: f32) -> Self {
        Self(Type::Float, vec![value.to_bits()])
    }
}

/// Std430, counted in words.
#[derive(Clone, Copy)]
struct Layout<'p>(&'p Program);

impl<'p> Layout<'p> {
    fn fields(self, name: &str) -> &'p Fields {
        &self
            .0
            .structs
            .iter()
            .rfind(|(own, _)| own == name)
            .unwrap()
            .1
    }

    fn alignment(self, ty: &Type) -> usize {
        match ty {
            Type::Bool | Type::Uint | Type::Float => 1,
            Type::Vec3 => 4,
            Type::Array(element, _) => self.alignment(element),
            Type::Struct(name) => {
                let alignments = self.fields(name).iter().map(|(_, ty)| self.alignment(ty));
                alignments.max().unwrap_or(1)
            }
        }
    }

    fn size(self, ty: &Type) -> usize {
        match ty {
            Type::Bool | Type::Uint | Type::Float => 1,
            Type::Vec3 => 3,
            _ => {
                let end = self
                    .parts(ty)
                    .last()
                    .map_or(0, |(start, ty)| start + self.size(ty));
                end.next_multiple_of(self.alignment(ty))
            }
        }
    }

    fn stride(self, element: &Type) -> usize {
        self.size(element).next_multiple_of(self.alignment(element))
    }

    /// Where each component, element or member starts, and its type.
    fn parts(self, ty: &Type) -> Vec<(usize, Type)> {
        let types = match ty {
            Type::Bool | Type::Uint | Type::Float => Vec::new(),
            Type::Vec3 => vec![Type::Float; 3],
            Type::Array(element, length) => vec![*element.clone(); length.unwrap_or(0) as usize],
            Type::Struct(name) => self.fields(name).iter().map(|(_, ty)| ty.clone()).collect(),
        };
        let mut end = 0usize;
        let mut parts = Vec::new();
        for ty in types {
            let start = end.next_multiple_of(self.alignment(&ty));
            end = start + self.size(&ty);
            parts.push((start, ty));
        }
        parts
    }

    /// Where each scalar of a value at `start` lies.
    fn scalars(self, start: usize, ty: &Type) -> Vec<usize> {
        match &self.parts(ty)[..] {
            [] => vec![start],
            parts => parts
                .iter()
                .flat_map(|(at, ty)| self.scalars(start + at, ty))
                .collect(),
        }
    }
}

/// How a statement ends, if not by going on to the next.
enum Exit {
    Break,
    Continue,
    Return(Option<Data>),
}

struct Invocation<'p> {
    layout: Layout<'p>,
    barrier: &'p Barrier,
    globals: Vec<(&'p str, Place)>,
    locals: Vec<(&'p str, Place)>,
}

impl<'p> Invocation<'p> {
    fn block(&mut self, statements: &'p [Statement]) -> Result<(), Exit> {
        let outer = self.locals.len();
        let outcome = statements.iter().try_for_each(|it| self.statement(it));
        self.locals.truncate(outer);
        outcome
    }

    fn statement(&mut self, statement: &'p Statement) -> Result<(), Exit> {
        match statement {
            Statement::Let(name, value) => {
                let value = self.value(value);
                self.locals.push((name, self.local(value)));
            }
            Statement::Assign(target, value) => {
                let place = self.place(target);
                let value = self.value(value);
                self.store(&place, value);
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.word(condition) != 0;
                self.block(if holds { then } else { otherwise })?;
            }
            Statement::Loop {
                condition,
                step,
                body,
            } => {
                while self.word(condition) != 0 {
                    match self.block(body) {
                        Ok(()) | Err(Exit::Continue) => self.block(step)?,
                        Err(Exit::Break) => break,
                        Err(exit) => return Err(exit),
                    }
                }
            }
            Statement::Block(statements) => self.block(statements)?,
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return(value) => {
                return Err(Exit::Return(value.as_ref().map(|it| self.value(it))));
            }
            Statement::Evaluate(Expression::Call(name, arguments)) => {
                _ = self.call(name, arguments)
            }
            Statement::Evaluate(expression) => _ = self.value(expression),
        }
        Ok(())
    }

    fn local(&self, value: Data) -> Place {
        let place = Place {
            memory: memory(&vec![0; self.layout.size(&value.0)]),
            start: 0,
            ty: value.0.clone(),
        };
        self.store(&place, value);
        place
    }

    fn store(&self, place: &Place, Data(ty, words): Data) {
        for (at, word) in self.layout.scalars(place.start, &ty).into_iter().zip(words) {
            place.memory[at].store(word, SeqCst);
        }
    }

    fn place(&mut self, expression: &Expression) -> Place {
        match expression {
            Expression::Name(name) => {
                let mut variables = self.globals.iter().chain(&self.locals);
                variables.rfind(|(own, _)| own == name).unwrap().1.clone()
            }
            Expression::Member(base, name) => {
                let base = self.place(base);
                let index = match &base.ty {
                    Type::Struct(ty) => self.layout.fields(ty).iter().position(|it| it.0 == *name),
                    _ => "xyz".find(name),
                };
                let (offset, ty) = self.layout.parts(&base.ty).swap_remove(index.unwrap());
                let start = base.start + offset;
                Place { start, ty, ..base }
            }
            Expression::Index(base, index) => {
                let Place {
                    memory,
                    start,
                    ty: Type::Array(element, _),
                } = self.place(base)
                else {
                    panic!("only an array has elements");
                };
                let start = start + self.word(index) as usize * self.layout.stride(&element);
                Place {
                    memory,
                    start,
                    ty: *element,
                }
            }
            temporary => {
                let value = self.value(temporary);
                self.local(value)
            }
        }
    }

    /// The bits of a scalar.
    fn word(&mut self, expression: &Expression) -> u32 {
        self.value(expression).1[0]
    }

    fn value(&mut self, expression: &Expression) -> Data {
        match expression {
            Expression::Bool(value) => Data::bool(*value),
            Expression::Uint(value) => Data::uint(*value),
            Expression::Float(value) => Data::float(*value),
            Expression::Binary(Operator::Or, left, right) => {
                Data::bool(self.word(left) != 0 || self.word(right) != 0)
            }
            Expression::Binary(Operator::And, left, right) => {
                Data::bool(self.word(left) != 0 && self.word(right) != 0)
            }
            Expression::Binary(operator, left, right) => {
                binary(*operator, self.value(left), self.value(right))
            }
            Expression::Call(name, arguments) => self.call(name, arguments).unwrap(),
            Expression::Name(_) | Expression::Member(..) | Expression::Index(..) => {
                let Place { memory, start, ty } = self.place(expression);
                let scalars = self.layout.scalars(start, &ty).into_iter();
                Data(ty, scalars.map(|at| memory[at].load(SeqCst)).collect())
            }
        }
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Option<Data> {
        Some(match (name, arguments) {
            ("barrier", _) => {
                self.barrier.wait();
                return None;
            }
            ("length", [array]) => {
                let Place {
                    memory,
                    ty: Type::Array(element, _),
                    ..
                } = self.place(array)
                else {
                    panic!("only an array has a length");
                };
                Data::uint((memory.len() / self.layout.stride(&element)) as u32)
            }
            ("atomic_add" | "atomic_max", [target, value]) => {
                let target = self.place(target);
                let word = &target.memory[target.start];
                Data::uint(match name {
                    "atomic_add" => word.fetch_add(self.word(value), SeqCst),
                    _ => word.fetch_max(self.word(value), SeqCst),
                })
            }
            ("uint", [value]) => Data::uint(f32::from_bits(self.word(value)) as u32),
            ("float", [value]) => Data::float(self.word(value) as f32),
            _ => {
                let values = arguments.iter().map(|it| self.value(it)).collect();
                return self.apply(name, values);
            }
        })
    }

    /// Calls one of the program's functions, or makes a struct or a vector.
    fn apply(&mut self, name: &str, values: Vec<Data>) -> Option<Data> {
        let Some(function) = self.layout.0.functions.iter().find(|it| it.name == name) else {
            let words = values.into_iter().flat_map(|value| value.1);
            return Some(Data(Type::named(name), words.collect()));
        };
        let parameters = function.parameters.iter().zip(values);
        let locals = parameters
            .map(|((name, _), value)| (&**name, self.local(value)))
            .collect();
        let of_caller = std::mem::replace(&mut self.locals, locals);
        let outcome = self.block(&function.body);
        self.locals = of_caller;
        match outcome {
            Err(Exit::Return(value)) => value,
            _ => None,
        }
    }
}

fn binary(operator: Operator, Data(ty, left): Data, Data(_, right): Data) -> Data {
    let order = match ty {
        Type::Uint => left[0].partial_cmp(&right[0]),
        _ => f32::from_bits(left[0]).partial_cmp(&f32::from_bits(right[0])),
    };
    type Arithmetic<T> = fn(T, T) -> T;
    let (on_uints, on_floats): (Arithmetic<u32>, Arithmetic<f32>) = match operator {
        Operator::Equal => return Data::bool(order.is_some_and(|it| it.is_eq())),
        Operator::NotEqual => return Data::bool(order.is_none_or(|it| it.is_ne())),
        Operator::Less => return Data::bool(order.is_some_and(|it| it.is_lt())),
        Operator::LessEqual => return Data::bool(order.is_some_and(|it| it.is_le())),
        Operator::Add => (u32::wrapping_add, |a, b| a + b),
        Operator::Subtract => (u32::wrapping_sub, |a, b| a - b),
        Operator::Multiply => (u32::wrapping_mul, |a, b| a * b),
        Operator::Divide => (|a, b| a / b, |a, b| a / b),
        Operator::Remainder => (|a, b| a % b, |a, b| a % b),
        Operator::Or | Operator::And => unreachable!("these evaluate their operands themselves"),
    };
    let words = left.into_iter().zip(right).map(|(a, b)| match ty {
        Type::Uint => on_uints(a, b),
        _ => on_floats(f32::from_bits(a), f32::from_bits(b)).to_bits(),
    });
    let words = words.collect();
    Data(ty, words)
}
