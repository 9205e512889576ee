//! Casts, and conversions of pointers.
//!
//! Follows SPIR-V 3.3.11 "Conversion Instructions".

use crate::verify::prelude::*;

/// A conversion between a pointer and an integer, in either direction.
struct AddressConversion<'c> {
    pointer: Ty<'c>,
    integer: Ty<'c>,
}

impl<'c> Subject<'c> for AddressConversion<'c> {
    const OPS: Ops = ops![ConvertPtrToU, ConvertUToPtr];

    fn each(cx: &'c Context, op: OpRef<'c>, visit: &mut dyn FnMut(Self)) {
        let (pointer, integer) = match_op!(op {
            it: op::ConvertPtrToU => (cx.type_of(it.pointer()), cx.ty(it.result_type())),
            it: op::ConvertUToPtr => (cx.ty(it.result_type()), cx.type_of(it.integer_value())),
            _ => return,
        });
        visit(Self {
            pointer: pointer.component(),
            integer,
        });
    }
}

rules!(
    /// Only physical pointers are converted to and from integers.
    #[rule(Memory)]
    fn converted_pointer_is_physical(cx: &Context, conversion: AddressConversion) -> Outcome {
        let class = conversion.pointer.storage_class();
        let is_physical = match cx.addressing() {
            AddressingModel::Logical => false,
            AddressingModel::PhysicalStorageBuffer64 => {
                class == Some(StorageClass::PhysicalStorageBuffer)
            }
            _ => true,
        };
        ensure!(
            is_physical,
            "{} has no address under the addressing model {}",
            conversion.pointer,
            cx.addressing()
        );
        Ok(())
    }

    /// In Vulkan, an address is a 64-bit integer.
    #[rule(Memory, vulkan("VUID-StandaloneSpirv-PhysicalStorageBuffer64-04710"))]
    fn address_width(_: &Context, conversion: AddressConversion) -> Outcome {
        let integer = conversion.integer;
        ensure!(
            integer.has_width(64),
            "an address must be 64 bits wide, and not {integer}"
        );
        Ok(())
    }

    /// An explicit cast from Generic yields a pointer into the storage class that it names.
    #[rule(Types)]
    fn explicit_cast_class(cx: &Context, cast: op::GenericCastToPtrExplicit) -> Outcome {
        let pointer = cx.ty(cast.result_type()).component();
        let class = cast.storage();
        ensure!(
            pointer.storage_class() == Some(class),
            "{pointer} does not point into {class}"
        );
        Ok(())
    }

    /// A bit cast keeps the number of bits, and casts pointers only to pointers and integers.
    #[rule(Types)]
    fn bitcast_keeps_bits(cx: &Context, cast: op::Bitcast) -> Outcome {
        let to = cx.ty(cast.result_type());
        let from = cx.type_of(cast.operand());
        for (one, other) in [(to, from), (from, to)] {
            if one.is_pointer() {
                let is_halves = other.is(Class::INT_VECTOR) && other.has_width(32);
                let fits = other.is(Class::POINTER | Class::INT) || is_halves;
                ensure!(fits, "a pointer cannot be cast to or from {other}");
            }
            if one.is(Class::POINTER_VECTOR) {
                let fits = other.is(Class::POINTERS | Class::INTS);
                ensure!(fits, "pointers cannot be cast to or from {other}");
            }
        }
        if to.is_cooperative_matrix() || from.is_cooperative_matrix() {
            let is_same_use = agree(cx.matrix_shape(&to).usage, cx.matrix_shape(&from).usage);
            ensure!(
                cx.are_same_shape(&to, &from) && is_same_use,
                "{to} and {from} differ in shape"
            );
            ensure!(
                to.width() == from.width(),
                "the components of {to} and {from} differ in width"
            );
        }
        let bits = |ty: Ty| Some(u64::from(ty.count()?) * u64::from(ty.width()?));
        if let Some((to, from)) = bits(to).zip(bits(from)) {
            ensure!(
                to == from,
                "the result has {to} bits, and the operand has {from}"
            );
        }
        Ok(())
    }

    /// A cast between arrays keeps the number of bits.
    #[rule(Types)]
    fn array_cast_keeps_bits(cx: &Context, cast: op::BitCastArrayQCOM) -> Outcome {
        let bits =
            |array: Ty| Some(u64::from(array.count()?) * u64::from(array.element()?.width()?));
        ensure!(agree(
            bits(cx.ty(cast.result_type())),
            bits(cx.type_of(cast.source_array()))
        ));
        Ok(())
    }

    /// The arrays that are cast or cut hold 32-bit integers, or 16- or 32-bit floats.
    #[rule(Types, on(Opcode::BitCastArrayQCOM, Opcode::ExtractSubArrayQCOM))]
    fn array_cast_elements(cx: &Context, op: OpRef) -> Outcome {
        let source = op.operands().find_map(|operand| operand.id());
        for array in op
            .result()
            .into_iter()
            .chain(source)
            .map(|id| cx.type_of(id))
        {
            let is_allowed = |element: Ty| element.is_float() || element.has_width(32);
            ensure!(
                array.element().is_none_or(is_allowed),
                "{array} has elements of another type"
            );
        }
        Ok(())
    }
);
