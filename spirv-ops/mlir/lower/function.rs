//! Lowering the heads of functions and graphs.

use alloc::vec::Vec;

use super::body::Body;
use super::control::read_regions;
use super::lowerer::Lowerer;
use super::scope::Value;
use super::words::{Stream, push};
use crate::mlir::fault::Result;
use crate::mlir::interned::{Type, TypeId};
use crate::mlir::parse::{Cursor, Item, Mention, Statement};
use crate::spec::{Opcode, Section};

/// A function's type, and how its body starts.
struct Signature<'t> {
    ty: TypeId,
    inputs: Vec<TypeId>,
    results: Vec<TypeId>,
    arguments: Vec<(Mention<'t>, TypeId)>,
    /// The first block's name, if it has one.
    entry: Option<Mention<'t>>,
    /// At the first op, unless there is no body.
    code: Option<Cursor<'t>>,
}

impl<'t> Lowerer<'t> {
    fn signature(&mut self, statement: &Statement<'t>) -> Result<Signature<'t>> {
        let ty = self.type_attr(&statement.op, "function_type")?;
        let Type::Function(inputs, results) = self.interner[ty].clone() else {
            return Err(self.fault("`function_type` must be a function type"));
        };
        let arguments = statement.arguments.clone();
        let mut signature = Signature {
            ty,
            inputs,
            results,
            arguments,
            entry: None,
            code: None,
        };
        let Some(mut cursor) = statement.region else {
            return Ok(signature);
        };
        cursor.expect("{")?;
        if signature.arguments.is_empty() && cursor.sees("}") {
            return Ok(signature);
        }
        let mut parser = self.parser(cursor);
        if signature.arguments.is_empty()
            && cursor.sees("^")
            && let Item::Label(head) = parser.item(&mut Statement::default())?
        {
            signature.entry = Some(head.block);
            signature.arguments = head.args;
        }
        signature.code = Some(parser.cursor);
        // A graph may fetch its inputs itself.
        let is_free = statement.op.name != "func" && signature.arguments.is_empty();
        let named = signature.arguments.iter().map(|(_, ty)| ty);
        if !is_free && !named.eq(&signature.inputs) {
            return Err(self.fault("the body's named arguments do not match the signature"));
        }
        Ok(signature)
    }

    pub(super) fn function(&mut self, statement: &Statement<'t>, id: u32) -> Result<()> {
        let op = &statement.op;
        let signature = self.signature(statement)?;
        let ty = self.ty(signature.ty)?;
        let result = match signature.results[..] {
            [result] => self.ty(result)?,
            _ => self.void()?,
        };
        let control = self.enumerant(op, "function_control", "FunctionControl")?;
        self.decorate(Some(id), op, &["function_type", "function_control"])?;
        let mut head = Stream::default();
        head.locate(self.line(op)?)?;
        head.push(op.at, Opcode::Function, &[&[result, id, control, ty]])?;
        let dicts = self.list(op, "arg_attrs");
        let mut parameters = Vec::new();
        for (index, ty) in self.type_ids(&signature.inputs)?.into_iter().enumerate() {
            let id = self.fresh();
            head.push(op.at, Opcode::FunctionParameter, &[&[ty, id]])?;
            if let Some(&dict) = dicts.get(index) {
                let decorations = self.attr_decorations(dict)?;
                self.apply(id, &decorations)?;
            }
            parameters.push(id);
        }
        self.latest_body = Some(Section::Function);
        if signature.code.is_none() {
            head.locate(None)?;
            self.declarations.extend(head.words);
            return push(&mut self.declarations, op.at, Opcode::FunctionEnd, &[]);
        }
        let label = self.fresh();
        head.push(op.at, Opcode::Label, &[&[label]])?;
        self.body(statement, signature, head, label, &parameters)?
            .finish(Section::Function)?;
        self.emit_in(Section::Function, Opcode::FunctionEnd, &[])
    }

    pub(super) fn graph(&mut self, statement: &Statement<'t>, id: u32) -> Result<()> {
        let op = &statement.op;
        let signature = self.signature(statement)?;
        let inputs = self.type_ids(&signature.inputs)?;
        let outputs = self.type_ids(&signature.results)?;
        let operands = [&[inputs.len() as u32], &inputs[..], &outputs].concat();
        let ty = self.plain(Opcode::TypeGraphARM, &operands)?;
        self.decorate(Some(id), op, &["function_type"])?;
        let mut head = Stream::default();
        head.push(op.at, Opcode::GraphARM, &[&[ty, id]])?;
        let mut parameters = Vec::new();
        for (index, &ty) in (0..).zip(inputs.iter().take(signature.arguments.len())) {
            let index = self.int(index)?;
            let id = self.fresh();
            head.push(op.at, Opcode::GraphInputARM, &[&[ty, id, index]])?;
            parameters.push(id);
        }
        self.latest_body = Some(Section::Graph);
        self.body(statement, signature, head, id, &parameters)?
            .finish(Section::Graph)
    }

    fn body(
        &mut self,
        statement: &Statement<'t>,
        signature: Signature<'t>,
        head: Stream,
        label: u32,
        parameters: &[u32],
    ) -> Result<Body<'_, 't>> {
        let cursor = signature
            .code
            .ok_or_else(|| self.fault("a graph has one block"))?;
        let mut body = Body::new(self, &statement.op, label, signature.results);
        body.head = head;
        for (&(name, ty), &id) in signature.arguments.iter().zip(parameters) {
            body.define(name, Value::local(id, ty))?;
        }
        read_regions(&mut body, &statement.op, signature.entry, cursor)?;
        Ok(body)
    }
}
