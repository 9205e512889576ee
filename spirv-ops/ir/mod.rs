//! The IR: a [`Module`], views to read it through, and edits.
//!
//! Handles such as [`Op`] and [`Value`](crate::Value) are small, `Copy` and outlive edits. Types
//! ending in `Ref`, and the views in [`op`](crate::op), borrow the module.

mod annotate;
mod annotations;
mod check;
mod constants;
mod copy;
mod decorations;
mod display;
mod edit;
mod effects;
mod erase;
mod functions;
mod header;
mod id_map;
mod id_table;
mod index;
mod lineage;
mod module;
mod new_op;
mod op_ref;
mod order;
mod parameters;
mod replace;
mod split;
mod store;
mod transaction;
mod types;
pub(crate) mod view;

#[cfg(feature = "builder")]
pub(crate) use annotate::annotation_opcode;
pub(crate) use annotations::Layout;
pub use annotations::Location;
pub(crate) use check::invalid;
pub use constants::{Constant, SpecConstant};
pub use copy::Copier;
pub use decorations::{Applied, Decorations};
pub use functions::{BlockRef, FunctionRef};
pub use header::Header;
pub use id_map::IdMap;
pub use id_table::IdTable;
pub use index::uses::Use;
pub use module::{Locate, Module};
pub use new_op::{NewOp, Place};
pub use op_ref::{Op, OpRef, Operand, Ops};
pub(crate) use store::{Definition, Parts, instruction_at};
#[cfg(feature = "builder")]
pub(crate) use transaction::Checkpoint;
pub use types::{Member, TypeView};
pub use view::{Cases, Field, OpView};
