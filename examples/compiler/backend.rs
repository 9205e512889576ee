//! Tree to SPIR-V. The builder infers result types, and its verifier is the type checker.

use super::ast::{self, Expression, Operator, Program, Space, Statement};
use spirv_ops::{
    Builder, Function, Module, Type, Value,
    analysis::Environment,
    ir::TypeView,
    spec::{
        AddressingModel, BuiltIn, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel,
        MemorySemantics, Scope, StorageClass, Version,
    },
};
use std::{collections::HashMap, error::Error};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A compute shader for Vulkan 1.2, whose entry point is `main`.
pub fn compile(program: &Program) -> Result<Module> {
    let b = Builder::new(AddressingModel::Logical, MemoryModel::GLSL450);
    let mut compiler = Compiler {
        b: b.at_least(Version::new(1, 5)),
        structs: HashMap::new(),
        functions: HashMap::new(),
        variables: Vec::new(),
    };
    for (name, fields) in &program.structs {
        compiler.declare_struct(name, fields)?;
    }
    for global in &program.globals {
        compiler.declare_global(global)?;
    }
    for function in &program.functions {
        compiler.declare_function(function)?;
    }
    for function in &program.functions {
        compiler.define_function(function)?;
    }
    let main = *compiler.functions.get("main").ok_or("there is no `main`")?;
    let mut b = compiler.b;
    b.entry_point(ExecutionModel::GLCompute, main, "main", &[]);
    b.execution_mode(main, ExecutionMode::LocalSize(program.workgroup_size, 1, 1));
    Ok(b.finish_for(&Environment::VULKAN_1_2.into())?)
}

struct Compiler<'p> {
    b: Builder,
    structs: HashMap<&'p str, Type>,
    functions: HashMap<&'p str, Function>,
    /// Those in scope, innermost last.
    variables: Vec<(&'p str, Place)>,
}

/// Something in memory.
#[derive(Clone)]
struct Place {
    variable: Value,
    indexes: Vec<Value>,
    /// The type of its value. In a buffer, the memory has that type with a layout.
    ty: Type,
}

impl<'p> Compiler<'p> {
    fn ty(&mut self, ty: &ast::Type) -> Result<Type> {
        Ok(match ty {
            ast::Type::Bool => self.b.type_bool(),
            ast::Type::Uint => self.b.scalar_type::<u32>(),
            ast::Type::Float => self.b.scalar_type::<f32>(),
            ast::Type::Vec3 => self.b.vector_type::<f32>(3),
            ast::Type::Array(element, length) => {
                let element = self.ty(element)?;
                match length.map(|length| self.b.scalar(length)) {
                    Some(length) => self.b.type_array(element, length),
                    None => self.b.type_runtime_array(element),
                }
            }
            ast::Type::Struct(name) => *self
                .structs
                .get(&**name)
                .ok_or(format!("unknown type `{name}`"))?,
        })
    }

    fn types(&mut self, fields: &ast::Fields) -> Result<Vec<Type>> {
        fields.iter().map(|(_, ty)| self.ty(ty)).collect()
    }

    fn declare_struct(&mut self, name: &'p str, fields: &ast::Fields) -> Result<()> {
        let members = self.types(fields)?;
        let ty = self.b.type_struct(&members);
        self.b.name(ty, name);
        for ((field, _), index) in fields.iter().zip(0..) {
            self.b.member_name(ty, index, field);
        }
        self.structs.insert(name, ty);
        Ok(())
    }

    fn declare_global(&mut self, global: &'p ast::Global) -> Result<()> {
        let ty = self.ty(&global.ty)?;
        let variable = match global.space {
            Space::Buffer(binding) => self.b.storage_buffer(0, binding, &[ty]),
            Space::Push => self.b.push_constants(&[ty]),
            Space::Shared => self.b.global(StorageClass::Workgroup, ty),
        };
        self.b.name(variable, &global.name);
        let mut indexes = Vec::new();
        if global.space != Space::Shared {
            indexes.push(self.b.scalar(0u32));
        }
        self.variables.push((
            &global.name,
            Place {
                variable,
                indexes,
                ty,
            },
        ));
        Ok(())
    }

    fn declare_function(&mut self, function: &'p ast::Function) -> Result<()> {
        let parameters = self.types(&function.parameters)?;
        let result = match &function.result {
            Some(ty) => self.ty(ty)?,
            None => self.b.type_void(),
        };
        let id = self
            .b
            .declare_function(FunctionControl::None, result, &parameters);
        self.b.name(id, &function.name);
        match self.functions.insert(&function.name, id) {
            Some(_) => Err(format!("`{}` is defined twice", function.name).into()),
            None => Ok(()),
        }
    }

    fn define_function(&mut self, function: &'p ast::Function) -> Result<()> {
        let globals = self.variables.len();
        let arguments = self.b.begin_body(self.functions[&*function.name]);
        for ((name, _), argument) in function.parameters.iter().zip(arguments) {
            let place = self.local(argument);
            self.variables.push((name, place));
        }
        self.block(&function.body)?;
        self.b.end_body();
        self.variables.truncate(globals);
        Ok(())
    }

    fn block(&mut self, statements: &'p [Statement]) -> Result<()> {
        let outer = self.variables.len();
        for statement in statements {
            if !self.b.is_terminated() {
                self.statement(statement)?;
            }
        }
        self.variables.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, statement: &'p Statement) -> Result<()> {
        match statement {
            Statement::Let(name, value) => {
                let value = self.value(value)?;
                let place = self.local(value);
                self.b.name(place.variable, name);
                self.variables.push((name, place));
            }
            Statement::Assign(target, value) => {
                let pointer = self.pointer(target)?;
                let value = self.value(value)?;
                let in_memory = self.b.pointee_of(pointer);
                let value = self.b.convert_layout(in_memory, value);
                self.b.store(pointer, value);
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.value(condition)?;
                self.b.begin_if(condition);
                self.block(then)?;
                self.b.begin_else(());
                self.block(otherwise)?;
                self.b.end_if(());
            }
            Statement::Loop {
                condition,
                step,
                body,
            } => {
                self.b.begin_loop(());
                let goes_on = self.value(condition)?;
                self.b.break_unless(goes_on, ());
                self.block(body)?;
                self.b.begin_continuing(());
                self.block(step)?;
                self.b.end_loop(());
            }
            Statement::Block(statements) => self.block(statements)?,
            Statement::Break => self.b.break_loop(()),
            Statement::Continue => self.b.continue_loop(()),
            Statement::Return(None) => self.b.return_(),
            Statement::Return(Some(value)) => {
                let value = self.value(value)?;
                self.b.return_value(value);
            }
            Statement::Evaluate(Expression::Call(name, _)) if name == "barrier" => {
                let semantics = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory;
                self.b
                    .control_barrier(Scope::Workgroup, Scope::Workgroup, semantics);
            }
            Statement::Evaluate(expression) => _ = self.value(expression)?,
        }
        Ok(())
    }

    /// A new variable that holds the value.
    fn local(&mut self, value: Value) -> Place {
        let ty = self.b.type_of(value);
        let variable = self.b.local(ty);
        self.b.store(variable, value);
        Place {
            variable,
            indexes: Vec::new(),
            ty,
        }
    }

    fn place(&mut self, expression: &Expression) -> Result<Place> {
        let (mut place, index) = match expression {
            Expression::Name(name) => return self.variable(name),
            Expression::Member(base, name) => {
                let mut place = self.place(base)?;
                let member = self.member(place.ty, name);
                let (index, ty) = member.ok_or(format!("unknown member `{name}`"))?;
                place.ty = ty;
                (place, self.b.scalar(index))
            }
            Expression::Index(base, index) => {
                let mut place = self.place(base)?;
                place.ty = match self.b.module().type_view(place.ty) {
                    Some(TypeView::Array { element, .. }) => element,
                    Some(TypeView::RuntimeArray { element, .. }) => element,
                    _ => return Err("only an array has elements".into()),
                };
                (place, self.value(index)?)
            }
            temporary => return self.value(temporary).map(|value| self.local(value)),
        };
        place.indexes.push(index);
        Ok(place)
    }

    fn variable(&mut self, name: &str) -> Result<Place> {
        if let Some((_, place)) = self.variables.iter().rfind(|(own, _)| *own == name) {
            return Ok(place.clone());
        }
        let built_in = match name {
            "global_id" => BuiltIn::GlobalInvocationId,
            "local_id" => BuiltIn::LocalInvocationId,
            "group_id" => BuiltIn::WorkgroupId,
            _ => return Err(format!("unknown variable `{name}`").into()),
        };
        Ok(Place {
            variable: self.b.built_in_input(built_in),
            indexes: vec![self.b.scalar(0u32)],
            ty: self.b.scalar_type::<u32>(),
        })
    }

    /// The index and the type of a struct's member or a vector's component.
    fn member(&self, ty: Type, name: &str) -> Option<(u32, Type)> {
        let module = self.b.module();
        if let TypeView::Vector { component, .. } = module.type_view(ty)? {
            let (_, index) = ["x", "y", "z"]
                .into_iter()
                .zip(0..)
                .find(|it| it.0 == name)?;
            return Some((index, component));
        }
        let member = module
            .members(ty)
            .find(|it| it.name().as_deref() == Some(name))?;
        Some((member.index(), member.ty()))
    }

    fn pointer(&mut self, expression: &Expression) -> Result<Value> {
        let place = self.place(expression)?;
        Ok(self.b.access_chain(place.variable, &place.indexes))
    }

    fn value(&mut self, expression: &Expression) -> Result<Value> {
        Ok(match expression {
            Expression::Bool(value) => self.b.scalar(*value),
            Expression::Uint(value) => self.b.scalar(*value),
            Expression::Float(value) => self.b.scalar(*value),
            Expression::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Expression::Call(name, arguments) => self.call(name, arguments)?,
            Expression::Name(_) | Expression::Member(..) | Expression::Index(..) => {
                let place = self.place(expression)?;
                let pointer = self.b.access_chain(place.variable, &place.indexes);
                let in_memory = self.b.load(pointer);
                self.b.convert_layout(place.ty, in_memory)
            }
        })
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &Expression,
        right: &Expression,
    ) -> Result<Value> {
        type Op = fn(&mut Builder, Value, Value) -> Value;
        let left = self.value(left)?;
        let (on_uints, on_floats): (Op, Op) = match operator {
            Operator::Or | Operator::And => return self.short_circuit(operator, left, right),
            Operator::Equal => (Builder::i_equal, Builder::f_ord_equal),
            Operator::NotEqual => (Builder::i_not_equal, Builder::f_unord_not_equal),
            Operator::Less => (Builder::u_less_than, Builder::f_ord_less_than),
            Operator::LessEqual => (Builder::u_less_than_equal, Builder::f_ord_less_than_equal),
            Operator::Add => (Builder::i_add, Builder::f_add),
            Operator::Subtract => (Builder::i_sub, Builder::f_sub),
            Operator::Multiply => (Builder::i_mul, Builder::f_mul),
            Operator::Divide => (Builder::u_div, Builder::f_div),
            Operator::Remainder => (Builder::u_mod, Builder::f_rem),
        };
        let right = self.value(right)?;
        let is_uint = self.b.type_of(left) == self.b.scalar_type::<u32>();
        let op = if is_uint { on_uints } else { on_floats };
        Ok(op(&mut self.b, left, right))
    }

    fn short_circuit(
        &mut self,
        operator: Operator,
        left: Value,
        right: &Expression,
    ) -> Result<Value> {
        let needs_right = if operator == Operator::And {
            left
        } else {
            self.b.logical_not(left)
        };
        self.b.begin_if(needs_right);
        let right = self.value(right)?;
        self.b.begin_else(right);
        Ok(self.b.end_if(left))
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Result<Value> {
        match (name, arguments) {
            ("length", [array]) => {
                let buffer = self.place(array)?.variable;
                return Ok(self.b.array_length(buffer, 0));
            }
            ("atomic_add" | "atomic_max", [target, value]) => {
                let pointer = self.pointer(target)?;
                let value = self.value(value)?;
                let relaxed = MemorySemantics::Relaxed;
                let b = &mut self.b;
                return Ok(match name {
                    "atomic_add" => b.atomic_i_add(pointer, Scope::Device, relaxed, value),
                    _ => b.atomic_u_max(pointer, Scope::Device, relaxed, value),
                });
            }
            _ => {}
        }
        let values = arguments
            .iter()
            .map(|it| self.value(it))
            .collect::<Result<Vec<_>>>()?;
        if let Some(&function) = self.functions.get(name) {
            return Ok(self.b.function_call(function, &values));
        }
        let ty = self.ty(&ast::Type::named(name))?;
        Ok(match (name, &values[..]) {
            ("uint", &[value]) => self.b.convert_f_to_u(ty, value),
            ("float", &[value]) => self.b.convert_u_to_f(ty, value),
            _ => self.b.composite_construct(ty, &values),
        })
    }
}
