//! What each op does through its operands that are pointers or descriptors.

use super::{Keys, Options, rust::number};
use crate::{
    error::Result,
    model::{Model, Op, OperandKind, Role},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub(super) const KEYS: Keys = Keys {
    ops: &["reads", "writes", "queries"],
    ..Keys::NONE
};

pub(crate) fn emit(model: &Model, _: &Options) -> Result<TokenStream> {
    let mut keys_by_row: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for op in model.ops() {
        let row = [
            operand_bits(op, "reads")?,
            operand_bits(op, "writes")?,
            operand_bits(op, "queries")?,
        ];
        if row != [0; 3] {
            keys_by_row.entry(row).or_default().push(number(op.key()));
        }
    }
    let arms = keys_by_row.into_iter().map(|(row, keys)| {
        let [reads, writes, queries] = row.map(number);
        quote!(#(#keys)|* => Row { reads: #reads, writes: #writes, queries: #queries },)
    });
    Ok(quote! {
        /// The row of the op with this key.
        #[allow(clippy::manual_range_patterns, clippy::match_single_binding)]
        fn row(key: u32) -> Row {
            match key {
                #(#arms)*
                _ => Row::default(),
            }
        }
    })
}

/// A bit for each operand that the key lists, by its place.
fn operand_bits(op: &Op, key: &str) -> Result<u32> {
    let mut bits = 0;
    for list in op.definitions.all(key) {
        for node in list.list()? {
            let name = node.str()?;
            let Some(place) = op.operands.iter().position(|it| it.name == name) else {
                let names = op.operands.iter().map(|it| &it.name);
                node.misspelt(&format!("operand of {}", op.name), name, names)?;
                continue;
            };
            match 1u32.checked_shl(place as u32) {
                Some(bit) if op.operands[place].kind == OperandKind::Id(Role::Value) => bits |= bit,
                _ => node.misfit(format!(
                    "{name} of {} is not a value among the first 32 operands",
                    op.name
                ))?,
            }
        }
    }
    Ok(bits)
}
