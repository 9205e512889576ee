//! How answers are stored, where a derive does not say it. The names are those of the command's
//! JSON, which is a stable format: add, and never change.

use super::{DataType, Format, Scalar, ScalarKind, Shape, SpecConstant, Stages, WorkgroupSize};
use crate::{
    Function, Id, Type, Value,
    analysis::MatrixOrder,
    ir::Constant,
    spec::{
        Enum, EnumKind, ExecutionMode, ExecutionModeKind, FPEncoding, ImageFormat, OperandKind,
        number::{NumberType, literal_bits},
    },
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, Unexpected},
    ser::SerializeMap,
};

fn parsed<T, E: Error>(text: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<T, E> {
    parse(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &expected))
}

/// Stores types as they are displayed.
macro_rules! as_text {
    ($($(for<$k:ident>)? ($ty:ty, $expected:literal, $parse:expr);)*) => {$(
        impl<$($k: EnumKind)?> Serialize for $ty {
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl<'de, $($k: EnumKind)?> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                parsed(&String::deserialize(input)?, $expected, $parse)
            }
        }
    )*};
}

as_text! {
    (Id, "an id such as %12", |text| id(text).map(Id));
    (Type, "an id such as %12", |text| id(text).map(Type));
    (Value, "an id such as %12", |text| id(text).map(Value));
    (Function, "an id such as %12", |text| id(text).map(Function));
    (Scalar, "a type such as u32", scalar);
    (Shape, "a type such as vec3<f32>", shape);
    (Format, "a format such as r32g32_sfloat", Format::named);
    for<K> (Enum<K>, "an enumerant", enumerant);
}

fn id(text: &str) -> Option<u32> {
    text.strip_prefix('%')?.parse().ok()
}

/// A mask has its bits between bars.
fn enumerant<K: EnumKind>(text: &str) -> Option<Enum<K>> {
    let number = |name: &str| {
        Enum::<K>::from_name(name)
            .map(Enum::get)
            .or(name.parse().ok())
    };
    let bits = text
        .split('|')
        .try_fold(0, |bits, name| Some(bits | number(name)?));
    bits.map(Enum::new)
}

fn enumerants<K: EnumKind>() -> impl Iterator<Item = Enum<K>> {
    let all = Enum::<K>::kind_info().enumerants();
    all.iter().map(|it| Enum::new(it.value()))
}

/// The two parts of `head<argument>`.
fn generic(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix('>')?.split_once('<')
}

fn scalar(text: &str) -> Option<Scalar> {
    let named = enumerants().find(|&it: &FPEncoding| it.type_name() == Some(text));
    let (kind, width, encoding) = match (named, generic(text), text.split_at_checked(1)?) {
        (Some(encoding), ..) => (ScalarKind::Float, encoding.width()?, named),
        (_, Some((float, encoding)), _) => (
            ScalarKind::Float,
            float.strip_prefix('f')?.parse().ok()?,
            Some(enumerant(encoding)?),
        ),
        (.., ("i", width)) => (ScalarKind::Signed, width.parse().ok()?, None),
        (.., ("u", width)) => (ScalarKind::Unsigned, width.parse().ok()?, None),
        (.., ("f", width)) => (ScalarKind::Float, width.parse().ok()?, None),
        _ if text == "bool" => (ScalarKind::Bool, 32, None),
        _ => return None,
    };
    Some(Scalar {
        kind,
        width,
        encoding,
    })
}

fn shape(text: &str) -> Option<Shape> {
    let plain = [Shape::Struct, Shape::Pointer, Shape::Opaque];
    let plain = plain.into_iter().find(|it| it.to_string() == text);
    if let Some(shape) = plain.or_else(|| scalar(text).map(Shape::Scalar)) {
        return Some(shape);
    }
    let (head, argument) = generic(text)?;
    let scalar = scalar(argument)?;
    if let Some(count) = head.strip_prefix("vec") {
        let count = count.parse().ok()?;
        return Some(Shape::Vector { scalar, count });
    }
    let (columns, rows) = head.strip_prefix("mat")?.split_once('x')?;
    Some(Shape::Matrix {
        scalar,
        columns: columns.parse().ok()?,
        rows: rows.parse().ok()?,
    })
}

impl Serialize for MatrixOrder {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(match self {
            Self::ColumnMajor => "column_major",
            Self::RowMajor => "row_major",
        })
    }
}

impl<'de> Deserialize<'de> for MatrixOrder {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        parsed(
            &String::deserialize(input)?,
            "an order",
            |text| match text {
                "column_major" => Some(Self::ColumnMajor),
                "row_major" => Some(Self::RowMajor),
                _ => None,
            },
        )
    }
}

/// A list of names.
impl Serialize for Stages {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.names()).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Stages {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        stages_named(Vec::deserialize(input)?)
    }
}

fn stages_named<E: Error>(names: impl IntoIterator<Item = String>) -> Result<Stages, E> {
    let stage = |name: &str| Stages::all().iter().find(|it| it.names().eq([name]));
    let stages = names
        .into_iter()
        .map(|name| parsed(&name, "a stage", stage));
    stages.collect()
}

/// The name of a stage, or null for none.
pub(super) mod one_stage {
    use super::*;

    pub fn serialize<S: Serializer>(stage: &Stages, out: S) -> Result<S::Ok, S::Error> {
        stage.names().next().serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Stages, D::Error> {
        stages_named(Option::<String>::deserialize(input)?)
    }
}

/// Vulkan's name for the format, or null for `Unknown`.
pub(super) mod image_format {
    use super::*;

    pub fn serialize<S: Serializer>(format: &ImageFormat, out: S) -> Result<S::Ok, S::Error> {
        Format::of_image(*format).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<ImageFormat, D::Error> {
        let format = Option::<Format>::deserialize(input)?;
        let found = enumerants().find(|&it| Format::of_image(it) == format);
        found.ok_or_else(|| Error::custom("no image has this format"))
    }
}

/// An empty list is null.
pub(super) mod list_or_null {
    use super::*;

    pub fn serialize<T: Serialize, S: Serializer>(list: &[T], out: S) -> Result<S::Ok, S::Error> {
        Some(list).filter(|it| !it.is_empty()).serialize(out)
    }

    pub fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Vec<T>, D::Error> {
        Option::deserialize(input).map(Option::unwrap_or_default)
    }
}

/// Every field is always there, also those of a flattened value that is absent.
pub(super) fn data_or_nulls<S: Serializer>(
    data: &Option<DataType>,
    out: S,
) -> Result<S::Ok, S::Error> {
    if data.is_some() {
        return data.serialize(out);
    }
    let mut fields = out.serialize_map(None)?;
    for name in ["whole_type_id", "type_id", "type", "type_name"] {
        fields.serialize_entry(name, &())?;
    }
    fields.serialize_entry("array", &[(); 0])?;
    fields.end()
}

pub(super) fn workgroup_or_nulls<S: Serializer>(
    size: &Option<WorkgroupSize>,
    out: S,
) -> Result<S::Ok, S::Error> {
    match size {
        Some(size) => size.serialize(out),
        None => out.collect_map([("workgroup_size", ()), ("workgroup_size_spec_ids", ())]),
    }
}

#[derive(Serialize, Deserialize)]
struct StoredMode {
    name: ExecutionModeKind,
    operands: Vec<Word>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Word {
    Number(u32),
    Id(Id),
}

impl Serialize for ExecutionMode {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let name = self.kind();
        let described = name.info().map_or(&[][..], |it| it.parameters());
        let operand = |(index, &word): (usize, &u32)| match described.get(index).map(|it| it.kind())
        {
            Some(OperandKind::Id(_)) => Word::Id(Id(word)),
            _ => Word::Number(word),
        };
        let operands = self.parameters().iter().enumerate().map(operand).collect();
        StoredMode { name, operands }.serialize(out)
    }
}

impl<'de> Deserialize<'de> for ExecutionMode {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let StoredMode { name, operands } = StoredMode::deserialize(input)?;
        let words = operands
            .into_iter()
            .map(|(Word::Number(word) | Word::Id(Id(word)))| word);
        Ok(Self::from_words(name, &Vec::from_iter(words)))
    }
}

/// Values are read back from their words, since text does not keep every float.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSpecConstant {
    id: u32,
    name: Option<String>,
    constant: Value,
    others: Vec<Value>,
    #[serde(rename = "type")]
    scalar: Scalar,
    size: u32,
    #[serde(skip_deserializing)]
    default: Option<Shown>,
    #[serde(skip_deserializing)]
    value: Option<Shown>,
    default_words: Vec<u32>,
    value_words: Vec<u32>,
}

/// What JSON has no number for is text.
#[derive(Serialize)]
#[serde(untagged)]
enum Shown {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(String),
}

impl Shown {
    fn of(constant: &Constant, width: u32) -> Option<Self> {
        let text = |it: &dyn ToString| Self::Text(it.to_string());
        Some(match *constant {
            Constant::Bool(truth) => Self::Bool(truth),
            Constant::Signed(it) => it.try_into().map_or_else(|_| text(&it), Self::Signed),
            Constant::Unsigned(it) => it.try_into().map_or_else(|_| text(&it), Self::Unsigned),
            Constant::Float(it) if !it.is_finite() => text(&it),
            // The shortest digits that read back as the same float.
            Constant::Float(it) if width <= 32 => {
                Self::Float(format!("{:?}", it as f32).parse().ok()?)
            }
            Constant::Float(it) => Self::Float(it),
            _ => return None,
        })
    }
}

impl From<SpecConstant> for StoredSpecConstant {
    fn from(it: SpecConstant) -> Self {
        Self {
            id: it.spec_id,
            size: it.size(),
            default: Shown::of(&it.default, it.scalar.width),
            value: Shown::of(&it.value, it.scalar.width),
            name: it.name,
            constant: it.constant,
            others: it.others,
            scalar: it.scalar,
            default_words: it.default_words,
            value_words: it.value_words,
        }
    }
}

impl From<StoredSpecConstant> for SpecConstant {
    fn from(it: StoredSpecConstant) -> Self {
        Self {
            constant: it.constant,
            others: it.others,
            name: it.name,
            spec_id: it.id,
            scalar: it.scalar,
            default: constant_of(it.scalar, &it.default_words),
            value: constant_of(it.scalar, &it.value_words),
            default_words: it.default_words,
            value_words: it.value_words,
        }
    }
}

fn constant_of(
    Scalar {
        kind,
        width,
        encoding,
    }: Scalar,
    words: &[u32],
) -> Constant {
    let number = match kind {
        ScalarKind::Bool => return Constant::Bool(words != [0]),
        _ if width > u128::BITS => return Constant::Words(words.to_vec()),
        ScalarKind::Float => NumberType::Float { width, encoding },
        _ => NumberType::Int {
            width,
            signed: kind == ScalarKind::Signed,
        },
    };
    Constant::of_bits(number, literal_bits(words))
}
