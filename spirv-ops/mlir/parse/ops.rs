//! Reading ops, blocks and regions, the generic op form, and the names of values and blocks.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use hashbrown::HashMap;

use super::custom::Arguments;
use super::{Parser, old_prefix};
use crate::mlir::ast::{Block, BlockId, Op, Successor, Value};
use crate::mlir::fault::{Fault, Result};
use crate::mlir::terms::{Attr, TypeId};

/// `%name#index` and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    name: &'a str,
    index: u32,
    at: usize,
}

/// Something that may be used before it is defined.
struct Named<T> {
    item: T,
    /// Where it was first used, until it is defined.
    awaited: Option<usize>,
}

/// The names in sight. A function sees none from outside it.
#[derive(Default)]
pub(super) struct Scope<'a> {
    values: HashMap<(&'a str, u32), Named<Value>>,
    /// The keys of `values` in order of definition, to forget a region's at its end.
    defined: Vec<(&'a str, u32)>,
    /// Of the innermost region only: a branch cannot leave its region.
    blocks: HashMap<&'a str, Named<BlockId>>,
}

/// An op that has been read up to its region, or to where one could be.
struct Head<'a> {
    op: Op,
    /// The names of its results, each with the number it stands for.
    names: Vec<(Use<'a>, u32)>,
    form: Form<'a>,
}

enum Form<'a> {
    /// The types of the results, and the arguments that a signature has named.
    Custom(Vec<TypeId>, Arguments<'a>),
    /// The operands, whose types come last.
    Generic(Vec<Use<'a>>),
}

/// A region being read, and the names that are in sight again after it.
struct Region<'a> {
    head: Head<'a>,
    blocks: Vec<Block>,
    outer_scope: Option<Scope<'a>>,
    outer_blocks: HashMap<&'a str, Named<BlockId>>,
    outer_values: usize,
}

fn first_awaited<K, T>(names: &HashMap<K, Named<T>>) -> Option<(usize, &K)> {
    names
        .iter()
        .filter_map(|(key, named)| Some((named.awaited?, key)))
        .min_by_key(|&(at, _)| at)
}

impl<'a> Parser<'a> {
    /// Ends a function's or the module's scope, and returns to `outer`.
    fn close_scope(&mut self, outer: Scope<'a>) -> Result<()> {
        match first_awaited(&mem::replace(&mut self.scope, outer).values) {
            Some((at, (name, 0))) => Err(Fault::new(at, format!("`%{name}` is not defined here"))),
            Some((at, (name, index))) => Err(Fault::new(
                at,
                format!("`%{name}#{index}` is not defined here"),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn value_use(&mut self) -> Result<Use<'a>> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'%', "a value such as `%name`")?;
        let index = if self.cursor.eat("#") {
            self.cursor.dimension()?
        } else {
            0
        };
        Ok(Use { name, index, at })
    }

    pub(super) fn known_type(&self, name: Use<'a>) -> Option<TypeId> {
        self.scope
            .values
            .get(&(name.name, name.index))
            .map(|named| self.tables.type_of(named.item))
    }

    /// The value that a use names, which must have the type `ty`.
    fn resolve(&mut self, Use { name, index, at }: Use<'a>, ty: TypeId) -> Result<Value> {
        let named = self.scope.values.entry((name, index));
        let value = named
            .or_insert_with(|| Named {
                item: self.tables.new_value(ty),
                awaited: Some(at),
            })
            .item;
        let known = self.tables.type_of(value);
        if known != ty {
            let [ty, known] =
                [ty, known].map(|ty| crate::mlir::print::describe(&self.tables.terms, ty));
            return Err(Fault::new(
                at,
                format!("`%{name}` has the type `{ty}` here, but `{known}` earlier"),
            ));
        }
        Ok(value)
    }

    pub(super) fn resolve_all(
        &mut self,
        at: usize,
        uses: &[Use<'a>],
        types: &[TypeId],
    ) -> Result<Vec<Value>> {
        if uses.len() != types.len() {
            return Err(Fault::new(
                at,
                format!("{} operands, but types for {}", uses.len(), types.len()),
            ));
        }
        uses.iter()
            .zip(types)
            .map(|(&name, &ty)| self.resolve(name, ty))
            .collect()
    }

    pub(super) fn define(&mut self, name: Use<'a>, ty: TypeId) -> Result<Value> {
        let (value, key) = (self.resolve(name, ty)?, (name.name, name.index));
        if self
            .scope
            .values
            .insert(
                key,
                Named {
                    item: value,
                    awaited: None,
                },
            )
            .is_some_and(|it| it.awaited.is_none())
        {
            return Err(Fault::new(
                name.at,
                format!("`%{}` is already defined", name.name),
            ));
        }
        self.scope.defined.push(key);
        Ok(value)
    }

    pub(super) fn block_use(&mut self) -> Result<BlockId> {
        let at = self.cursor.at;
        let named = self
            .scope
            .blocks
            .entry(self.cursor.name(b'^', "a block such as `^name`")?);
        Ok(named
            .or_insert_with(|| Named {
                item: self.tables.new_block(),
                awaited: Some(at),
            })
            .item)
    }

    /// Reads an op with all that is nested in it. Regions nest too deeply to recurse on a small stack.
    pub(super) fn op(&mut self) -> Result<Op> {
        let mut open: Vec<Region<'a>> = Vec::new();
        loop {
            let head = if let Some(region) = open.pop_if(|_| self.cursor.eat("}")) {
                self.close_region(region)?
            } else if let Some(region) = open.last_mut().filter(|_| self.cursor.sees("^")) {
                region.blocks.push(self.label()?);
                continue;
            } else {
                let names = if self.cursor.sees("%") {
                    self.result_names()?
                } else {
                    Vec::new()
                };
                let head = self.head(names)?;
                // A wrapped op has given its wrapper a region already.
                if head.op.region.as_ref().is_some_and(Vec::is_empty) {
                    open.push(self.open_region(head, open.len())?);
                    continue;
                }
                head
            };
            let op = self.tail(head)?;
            match open.last_mut().and_then(|region| region.blocks.last_mut()) {
                Some(block) => block.ops.push(op),
                None => return Ok(op),
            }
        }
    }

    /// An op in generic form that has neither a region nor named results.
    pub(super) fn wrapped_op(&mut self) -> Result<Op> {
        let at = self.cursor.at;
        match self
            .cursor
            .sees("\"")
            .then(|| self.head(Vec::new()))
            .transpose()?
        {
            Some(head) if head.op.region.is_none() => self.tail(head),
            _ => Err(Fault::new(
                at,
                "expected an op in generic form, without a region",
            )),
        }
    }

    /// `%a, %b:2 =`: each name with the number of results it stands for.
    fn result_names(&mut self) -> Result<Vec<(Use<'a>, u32)>> {
        let names = self.commas(|this| {
            let name = this.value_use()?;
            Ok((
                name,
                if this.cursor.eat(":") {
                    this.cursor.dimension()?
                } else {
                    1
                },
            ))
        })?;
        self.cursor.expect("=")?;
        Ok(names)
    }

    fn bind_results(
        &mut self,
        op: &mut Op,
        names: &[(Use<'a>, u32)],
        types: &[TypeId],
    ) -> Result<()> {
        if names.is_empty() {
            op.results = types.iter().map(|&ty| self.tables.new_value(ty)).collect();
            return Ok(());
        }
        let count: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        if count != types.len() as u64 {
            let message = format!(
                "`spirv.{}` has {} results, but {count} are named",
                op.name,
                types.len()
            );
            return Err(Fault::new(names[0].0.at, message));
        }
        let each = names
            .iter()
            .flat_map(|&(name, count)| (0..count).map(move |index| Use { index, ..name }));
        op.results = each
            .zip(types)
            .map(|(name, &ty)| self.define(name, ty))
            .collect::<Result<_>>()?;
        Ok(())
    }

    fn head(&mut self, names: Vec<(Use<'a>, u32)>) -> Result<Head<'a>> {
        let is_generic = self.cursor.sees("\"");
        let mut op = self.op_name()?;
        let form = match op.syntax {
            Some(syntax) if !is_generic => {
                let (results, arguments) = self.custom(&mut op, syntax.family)?;
                Form::Custom(results, arguments)
            }
            _ => Form::Generic(self.generic_head(&mut op)?),
        };
        Ok(Head { op, names, form })
    }

    fn tail(
        &mut self,
        Head {
            mut op,
            names,
            form,
        }: Head<'a>,
    ) -> Result<Op> {
        let types = match form {
            Form::Custom(results, _) => results,
            Form::Generic(uses) => self.generic_tail(&mut op, &uses)?,
        };
        op.location = self.location()?.or(op.location);
        self.bind_results(&mut op, &names, &types).map(|()| op)
    }

    fn op_name(&mut self) -> Result<Op> {
        let (at, is_generic) = (self.cursor.at, self.cursor.sees("\""));
        let name: String = if is_generic {
            self.cursor.quoted()?
        } else {
            self.cursor.word("an op")?.into()
        };
        let Some(mnemonic) = name.strip_prefix("spirv.") else {
            let foreign =
                || Fault::new(at, format!("`{name}` is not an op of the `spirv` dialect"));
            return Err(old_prefix(at, "", &name).unwrap_or_else(foreign));
        };
        let op = Op {
            at,
            ..Op::new(String::from(mnemonic))
        };
        if op.syntax.is_none() && !is_generic {
            return Err(Fault::new(
                at,
                match crate::mlir::instruction::named(mnemonic) {
                    Some(_) => format!(
                        "`{name}` has only the generic form: `\"{name}\"(operands) : (types) -> type`"
                    ),
                    None => format!("unknown op `{name}`"),
                },
            ));
        }
        Ok(op)
    }

    fn generic_head(&mut self, op: &mut Op) -> Result<Vec<Use<'a>>> {
        let uses = self.list("(", ")", Self::value_use)?;
        if self.cursor.sees("[") {
            let blocks = self.list("[", "]", Self::block_use)?;
            op.successors = blocks
                .into_iter()
                .map(|block| Successor {
                    block,
                    args: Vec::new(),
                })
                .collect();
        }
        if self.cursor.eat("<") {
            self.attr_dict(op)?;
            self.cursor.expect(">")?;
        }
        op.region = self.cursor.eat("(").then(Vec::new);
        Ok(uses)
    }

    fn generic_tail(&mut self, op: &mut Op, uses: &[Use<'a>]) -> Result<Vec<TypeId>> {
        if op.region.is_some() {
            self.cursor.expect(")")?;
        }
        self.attr_dict(op)?;
        self.cursor.expect(":")?;
        let at = self.cursor.at;
        let (inputs, results) = self.function_type()?;
        op.operands = self.resolve_all(at, uses, &inputs)?;
        self.distribute_arguments(op)?;
        Ok(results)
    }

    /// The generic form lists a branch's block arguments among its operands.
    fn distribute_arguments(&self, op: &mut Op) -> Result<()> {
        let sizes = |name| match op.attr(name).map(|attr| &self.tables.terms[attr]) {
            Some(Attr::Sizes(sizes)) => sizes.iter().map(|&size| size as usize).collect(),
            _ => Vec::new(),
        };
        let mut counts: Vec<usize> = sizes("operandSegmentSizes").into_iter().skip(1).collect();
        match &*op.name {
            "Branch" => counts = alloc::vec![op.operands.len()],
            "BranchConditional" => {}
            "Switch" => {
                counts = counts
                    .into_iter()
                    .take(1)
                    .chain(sizes("case_operand_segments"))
                    .collect()
            }
            _ => return Ok(()),
        }
        let own = op.operands.len().checked_sub(counts.iter().sum());
        let Some(own) = own.filter(|_| counts.len() == op.successors.len()) else {
            return Err(Fault::new(
                op.at,
                "the segment sizes do not match the operands and successors",
            ));
        };
        let mut arguments = op.operands.drain(own..);
        for (successor, count) in op.successors.iter_mut().zip(counts) {
            successor.args = arguments.by_ref().take(count).collect();
        }
        op.attrs
            .retain(|attr| !matches!(&*attr.name, "operandSegmentSizes" | "case_operand_segments"));
        Ok(())
    }

    /// `depth` is the number of regions around it.
    fn open_region(&mut self, head: Head<'a>, depth: usize) -> Result<Region<'a>> {
        let at = self.cursor.at;
        // Those of the module and the function do not count.
        if depth.saturating_sub(1) > self.max_region_nesting {
            return Err(Fault::new(
                at,
                format!(
                    "regions nested deeper than the limit of {}",
                    self.max_region_nesting
                ),
            ));
        }
        self.cursor.expect("{")?;
        let is_isolated = matches!(&*head.op.name, "module" | "func" | "ARM.Graph");
        let outer_scope = is_isolated.then(|| mem::take(&mut self.scope));
        let (outer_blocks, outer_values) =
            (mem::take(&mut self.scope.blocks), self.scope.defined.len());
        let arguments = if let Form::Custom(_, arguments) = &head.form {
            &arguments[..]
        } else {
            &[]
        };
        let mut blocks = Vec::new();
        if !arguments.is_empty() || !(self.cursor.sees("^") || self.cursor.sees("}")) {
            let args = arguments
                .iter()
                .map(|&(name, ty)| self.define(name, ty))
                .collect::<Result<_>>()?;
            blocks.push(Block {
                args,
                at,
                ..Block::new(self.tables.new_block())
            });
        }
        Ok(Region {
            head,
            blocks,
            outer_scope,
            outer_blocks,
            outer_values,
        })
    }

    fn close_region(&mut self, region: Region<'a>) -> Result<Head<'a>> {
        let Region {
            mut head,
            blocks,
            outer_scope,
            outer_blocks,
            outer_values,
        } = region;
        if let Some((at, name)) = first_awaited(&mem::replace(&mut self.scope.blocks, outer_blocks))
        {
            return Err(Fault::new(
                at,
                format!("this region has no block `^{name}`"),
            ));
        }
        for key in self.scope.defined.drain(outer_values..) {
            self.scope.values.remove(&key);
        }
        outer_scope.map_or(Ok(()), |outer| self.close_scope(outer))?;
        head.op.region = Some(blocks);
        Ok(head)
    }

    /// `^name(%a: type):`.
    fn label(&mut self) -> Result<Block> {
        let at = self.cursor.at;
        let name = { self.cursor }.name(b'^', "a block's name")?;
        let id = self.block_use()?;
        if self
            .scope
            .blocks
            .insert(
                name,
                Named {
                    item: id,
                    awaited: None,
                },
            )
            .is_some_and(|it| it.awaited.is_none())
        {
            return Err(Fault::new(at, format!("`^{name}` is already defined")));
        }
        let mut block = Block {
            at,
            ..Block::new(id)
        };
        if self.cursor.sees("(") {
            block.args = self.list("(", ")", |this| {
                let name = this.value_use()?;
                this.cursor.expect(":")?;
                let ty = this.ty()?;
                this.location()?;
                this.define(name, ty)
            })?;
        }
        self.cursor.expect(":")?;
        Ok(block)
    }
}
