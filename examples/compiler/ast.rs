//! The tree of a program.

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Uint,
    Float,
    /// Three floats.
    Vec3,
    /// Without a length, it takes the rest of its buffer.
    Array(Box<Type>, Option<u32>),
    Struct(String),
}

impl Type {
    pub fn named(name: &str) -> Self {
        match name {
            "bool" => Self::Bool,
            "uint" => Self::Uint,
            "float" => Self::Float,
            "vec3" => Self::Vec3,
            _ => Self::Struct(name.to_owned()),
        }
    }
}

/// Members of a struct, or parameters of a function.
pub type Fields = Vec<(String, Type)>;

#[derive(Debug, Default)]
pub struct Program {
    pub workgroup_size: u32,
    /// Each after those that it holds.
    pub structs: Vec<(String, Fields)>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
}

#[derive(Debug)]
pub struct Global {
    pub space: Space,
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    /// The storage buffer with this binding, in set 0.
    Buffer(u32),
    Push,
    /// One for each workgroup.
    Shared,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub parameters: Fields,
    pub result: Option<Type>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub enum Statement {
    Let(String, Expression),
    Assign(Expression, Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// `while` and `for`. The step runs after the body and after a `continue`.
    Loop {
        condition: Expression,
        step: Vec<Statement>,
        body: Vec<Statement>,
    },
    Block(Vec<Statement>),
    Break,
    Continue,
    Return(Option<Expression>),
    Evaluate(Expression),
}

#[derive(Debug)]
pub enum Expression {
    Bool(bool),
    Uint(u32),
    Float(f32),
    Name(String),
    Member(Box<Expression>, String),
    Index(Box<Expression>, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// Calls a function, makes a struct or a vector, or converts a number.
    Call(String, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
