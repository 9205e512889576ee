//! Types spelt out for a message, where ids would mean nothing to the reader.

use crate::{Module, Type, ir::TypeView};
use core::{cell::Cell, fmt};

/// How many types one name spells out. Types may be recursive, or double at every level.
const MAX_TYPES: usize = 48;

pub(super) struct TypeName<'m> {
    module: &'m Module,
    ty: Type,
    spelt: Cell<usize>,
}

impl<'m> TypeName<'m> {
    pub fn new(module: &'m Module, ty: Type) -> Self {
        Self {
            module,
            ty,
            spelt: Cell::new(0),
        }
    }

    fn is_full(&self) -> bool {
        self.spelt.get() > MAX_TYPES
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        self.spelt.set(self.spelt.get() + 1);
        let Some(view) = self.module.type_view(ty).filter(|_| !self.is_full()) else {
            return f.write_str("...");
        };
        match view {
            TypeView::Void => f.write_str("void"),
            TypeView::Bool => f.write_str("bool"),
            TypeView::Int { width, signed, .. } => {
                write!(f, "{}{width}", if signed { 'i' } else { 'u' })
            }
            TypeView::Float {
                width,
                encoding: None,
                ..
            } => write!(f, "f{width}"),
            TypeView::Vector {
                component, count, ..
            } => self.write_list(f, format_args!("vec{count}<"), [component], ">"),
            TypeView::Matrix { column, count, .. } => {
                self.write_list(f, format_args!("mat{count}<"), [column], ">")
            }
            TypeView::Array {
                element, length, ..
            } => {
                self.write_list(f, format_args!("["), [element], "; ")?;
                match self
                    .module
                    .constant(length)
                    .and_then(|it| it.to_int::<u64>())
                {
                    Some(length) => write!(f, "{length}]"),
                    None => write!(f, "specialized {length}]"),
                }
            }
            TypeView::RuntimeArray { element, .. } => {
                self.write_list(f, format_args!("["), [element], "]")
            }
            TypeView::Struct { members, .. } => {
                self.write_list(f, format_args!("struct {{"), members, "}")
            }
            TypeView::Pointer {
                storage_class,
                pointee,
                ..
            } => self.write_list(f, format_args!("{storage_class} pointer<"), pointee, ">"),
            TypeView::Function {
                result, parameters, ..
            } => {
                self.write_list(f, format_args!("fn("), parameters, ") -> ")?;
                self.write(f, result)
            }
            _ => self.module.op(ty).map_or(Ok(()), |op| write!(f, "({op})")),
        }?;
        self.write_decorations(f, ty)
    }

    /// Two types may differ in nothing else.
    fn write_decorations(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        for decoration in self.module.decorations(ty).take(MAX_TYPES) {
            write!(f, " [{decoration:?}]")?;
        }
        for member in self.module.members(ty).take(MAX_TYPES) {
            for decoration in member.decorations().take(MAX_TYPES) {
                write!(f, " [{}: {decoration:?}]", member.index())?;
            }
        }
        Ok(())
    }

    fn write_list(
        &self,
        f: &mut fmt::Formatter<'_>,
        opening: fmt::Arguments,
        types: impl IntoIterator<Item = Type>,
        closing: &str,
    ) -> fmt::Result {
        f.write_fmt(opening)?;
        for (at, ty) in types
            .into_iter()
            .take_while(|_| !self.is_full())
            .enumerate()
        {
            f.write_str(if at == 0 { "" } else { ", " })?;
            self.write(f, ty)?;
        }
        f.write_str(closing)
    }
}

impl fmt::Display for TypeName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spelt.set(0);
        self.write(f, self.ty)
    }
}
