//! The key `check`, by which a definition lends an op the Rust rules of a core op that has the same
//! operands.

use crate::{definitions::Node, error::Result, model::Op, names::ident};
use proc_macro2::TokenStream;
use quote::quote;

const IMAGE_RULES: &[&str] = &[
    "coordinate_has_components",
    "image_operand_type",
    "image_operand_suits_image",
];

/// Each value of `check`, the op that lends, and the ids of the rules.
const LOANS: &[(&str, &str, &[&str])] = &[
    ("access_chain", "AccessChain", &["chain_leads_to_result"]),
    ("array_length", "ArrayLength", &["length_of_last_member"]),
    ("array_type", "TypeArray", &["length_is_positive"]),
    ("bitcast", "Bitcast", &["bitcast_keeps_bits"]),
    ("call", "FunctionCall", &["call_matches_function"]),
    ("construct", "CompositeConstruct", &["constituents_fit"]),
    ("copy_logical", "CopyLogical", &["copy_matches_logically"]),
    ("extract", "CompositeExtract", &["extract_indexes"]),
    ("function", "Function", &["function_matches_type"]),
    ("image_access", "ImageRead", IMAGE_RULES),
    (
        "image_projection",
        "ImageSampleProjImplicitLod",
        IMAGE_RULES,
    ),
    (
        "image_query_lod",
        "ImageQueryLod",
        &["coordinate_has_components"],
    ),
    (
        "image_query_size",
        "ImageQuerySize",
        &["size_has_components"],
    ),
    ("image_sample", "ImageSampleImplicitLod", IMAGE_RULES),
    ("insert", "CompositeInsert", &["insert_indexes"]),
    ("int_type", "TypeInt", &["int_signedness"]),
    ("member", "MemberDecorate", &["member_exists"]),
    ("phi", "Phi", &["phi_types_agree"]),
    ("return", "ReturnValue", &["return_matches_function"]),
    (
        "sampled_image",
        "SampledImage",
        &["sampled_image_matches", "combined_image_is_sampled"],
    ),
    ("shuffle", "VectorShuffle", &["shuffle_components"]),
    (
        "texel_pointer",
        "ImageTexelPointer",
        &["texel_pointer_type", "texel_pointer_sample"],
    ),
    (
        "variable",
        "Variable",
        &[
            "variable_matches_its_type",
            "variable_storage_class",
            "variable_initializer",
        ],
    ),
    ("weights", "BranchConditional", &["branch_weights"]),
    ("write", "Store", &["store_is_writable"]),
];

pub(super) fn emit(op: &Op, check: &Node) -> Result<TokenStream> {
    let names: Vec<_> = LOANS.iter().map(|(name, ..)| *name).collect();
    let name = check.choice("check", &names)?;
    let mut loan = TokenStream::new();
    for &(_, lender, rules) in LOANS.iter().filter(|(own, ..)| *own == name) {
        // These two serve ops of two shapes.
        let lender = ident(match lender {
            "ReturnValue" if op.operands.is_empty() => "Return",
            "ImageRead" if op.defines.words() == 0 => "ImageWrite",
            lender => lender,
        });
        loan = quote!((Opcode::#lender, &[#(#rules),*]));
    }
    Ok(loan)
}

/// Every loan, for the library to check that each rule exists and takes the op that lends it.
pub(super) fn all() -> TokenStream {
    let loans = LOANS.iter().map(|&(_, lender, rules)| {
        let lender = ident(lender);
        quote!((Opcode::#lender, &[#(#rules),*]))
    });
    quote! {
        #[cfg(test)]
        pub(super) const LOANS: &[(Opcode, &[&str])] = &[#(#loans),*];
    }
}
