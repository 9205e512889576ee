//! A named rule, and the two ways to declare one.

use super::{category::Category, context::Context, outcome::RawFinding, subject::Ops};
use crate::{
    OpRef,
    analysis::Class,
    spec::{Capability, Opcode},
};
use alloc::vec::Vec;
use core::fmt;

/// Runs a rule on one op.
pub(super) type Check = for<'c> fn(&'c Context, OpRef<'c>, &mut Vec<RawFinding>);

/// The modules that a rule is about.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Universal,
    Vulkan,
    OpenCl,
    OpenGl,
    Shader,
    Kernel,
}

/// One rule of the verifier.
///
/// ```
/// use spirv_ops::verify::Rule;
///
/// let rule = Rule::named("id_is_defined").unwrap();
/// println!("{}: {}", rule.id(), rule.statement());
/// ```
pub struct Rule {
    id: &'static str,
    statement: &'static str,
    category: Category,
    scope: Scope,
    vuids: &'static [&'static str],
    vuid_table: Option<fn() -> Vec<&'static str>>,
    is_pedantic: bool,
    condition: Option<fn(&Context) -> bool>,
    pub(super) ops: Ops,
    /// If given, the op must have a value operand of one of these classes.
    pub(super) operand_classes: Option<Class>,
    /// A rule without one is cited by a walk over the module.
    pub(super) check: Option<Check>,
}

impl Rule {
    /// Its name, which stays the same in later releases.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// What must hold, in one sentence.
    pub fn statement(&self) -> &'static str {
        self.statement.trim()
    }

    /// Its kind.
    pub fn category(&self) -> Category {
        self.category
    }

    /// The client API that it belongs to, such as `Vulkan`, unless it holds in every environment.
    pub fn client(&self) -> Option<&'static str> {
        match self.scope {
            Scope::Vulkan => Some("Vulkan"),
            Scope::OpenCl => Some("OpenCL"),
            Scope::OpenGl => Some("OpenGL"),
            Scope::Universal | Scope::Shader | Scope::Kernel => None,
        }
    }

    /// The valid usage ids of Vulkan that it checks.
    pub fn vuids(&self) -> impl Iterator<Item = &'static str> + use<> {
        let from_table = self.vuid_table.map(|table| table()).unwrap_or_default();
        self.vuids.iter().copied().chain(from_table)
    }

    /// Whether breaking it is only a warning, unless the options are pedantic.
    pub fn is_pedantic(&self) -> bool {
        self.is_pedantic
    }

    /// The VUID that a finding cites, unless its finding names one.
    pub(super) fn default_vuid(&self) -> Option<&'static str> {
        self.vuids.first().copied()
    }

    pub(super) fn applies(&self, cx: &Context) -> bool {
        let is_in_scope = match self.scope {
            Scope::Universal => true,
            Scope::Vulkan => cx.environment().is_vulkan(),
            Scope::OpenCl => cx.environment().is_opencl(),
            Scope::OpenGl => cx.environment().is_opengl(),
            Scope::Shader => cx.has(Capability::Shader),
            Scope::Kernel => cx.has(Capability::Kernel),
        };
        is_in_scope && self.condition.is_none_or(|condition| condition(cx))
    }
}

/// What may follow the category in `#[rule(...)]`. Arguments arrive as a slice.
#[allow(dead_code, reason = "the rules choose which of these are used")]
impl Rule {
    pub(super) const fn new(id: &'static str, statement: &'static str, category: Category) -> Self {
        Self {
            id,
            statement,
            category,
            scope: Scope::Universal,
            vuids: &[],
            vuid_table: None,
            is_pedantic: false,
            condition: None,
            ops: Ops::Keys(&[]),
            operand_classes: None,
            check: None,
        }
    }

    pub(super) const fn checking(self, ops: Ops, check: Check) -> Self {
        Self {
            ops,
            check: Some(check),
            ..self
        }
    }

    /// Only for Vulkan, which gives it these VUIDs.
    pub(super) const fn vulkan(self, vuids: &'static [&'static str]) -> Self {
        Self {
            scope: Scope::Vulkan,
            vuids,
            ..self
        }
    }

    /// The VUIDs of a rule that holds elsewhere too.
    pub(super) const fn vuid(self, vuids: &'static [&'static str]) -> Self {
        Self { vuids, ..self }
    }

    /// Lists the VUIDs that the rule takes from a table.
    pub(super) const fn vuid_table(self, &[table]: &[fn() -> Vec<&'static str>; 1]) -> Self {
        Self {
            vuid_table: Some(table),
            ..self
        }
    }

    pub(super) const fn opencl(self) -> Self {
        Self {
            scope: Scope::OpenCl,
            ..self
        }
    }

    pub(super) const fn opengl(self) -> Self {
        Self {
            scope: Scope::OpenGl,
            ..self
        }
    }

    /// Only with the capability `Shader`.
    pub(super) const fn shader(self) -> Self {
        Self {
            scope: Scope::Shader,
            ..self
        }
    }

    /// Only with the capability `Kernel`.
    pub(super) const fn kernel(self) -> Self {
        Self {
            scope: Scope::Kernel,
            ..self
        }
    }

    pub(super) const fn pedantic(self) -> Self {
        Self {
            is_pedantic: true,
            ..self
        }
    }

    /// Only for modules that pass this test, which is made once and so costs the ops nothing.
    pub(super) const fn when(self, &[condition]: &[fn(&Context) -> bool; 1]) -> Self {
        Self {
            condition: Some(condition),
            ..self
        }
    }

    /// Runs on these opcodes, in place of all those of its subject.
    pub(super) const fn on(self, opcodes: &'static [Opcode]) -> Self {
        Self {
            ops: Ops::Opcodes(opcodes),
            ..self
        }
    }

    /// Runs on these ops, in place of all those of its subject.
    pub(super) const fn among(self, &[ops]: &[Ops; 1]) -> Self {
        Self { ops, ..self }
    }

    /// Only on ops that have a value operand of this class.
    pub(super) const fn taking(self, &[classes]: &[Class; 1]) -> Self {
        Self {
            operand_classes: Some(classes),
            ..self
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// Declares a file's `RULES`. Each function is one: its name is the id, its doc comment the
/// statement, and the type of its second parameter picks the ops.
macro_rules! rules {
    ($(
        $(#[doc = $statement:literal])+
        #[rule($category:ident $(, $modifier:ident $(($($argument:expr),* $(,)?))?)* $(,)?)]
        fn $id:ident($cx:tt: &Context, $parameter:tt: $subject:ty $(,)?) -> Outcome $body:block
    )*) => {
        $($(#[doc = $statement])+ fn $id($cx: &Context, $parameter: $subject) -> Outcome $body)*

        pub(super) static RULES: &[&Rule] = &[$(
            &Rule::new(stringify!($id), concat!($($statement),+), Category::$category)
                .checking(<$subject as Subject>::OPS, |cx, op, findings| {
                    <$subject as Subject>::each(cx, op, &mut |subject| {
                        if let Err(finding) = $id(cx, subject) {
                            findings.push(finding);
                        }
                    });
                })
                $(.$modifier($(&[$($argument),*])?))*
        ),*];
    };
}

/// Declares a file's `CITED`: rules that one walk decides together, and reports by name.
macro_rules! cited_rules {
    ($(
        $(#[doc = $statement:literal])+
        #[rule($category:ident $(, $modifier:ident $(($($argument:expr),* $(,)?))?)* $(,)?)]
        const $name:ident: &str = $id:literal;
    )*) => {
        $(
            $(#[doc = $statement])+
            const $name: &Rule = &Rule::new($id, concat!($($statement),+), Category::$category)
                $(.$modifier($(&[$($argument),*])?))*;
        )*

        pub(super) static CITED: &[&Rule] = &[$($name),*];
    };
}

pub(super) use {cited_rules, rules};
