//! Text to tree, by recursive descent.

use super::ast::{Expression, Fields, Function, Global, Operator, Program, Space, Statement, Type};

type Result<T> = std::result::Result<T, String>;

/// The binary operators, loosest first.
const OPERATORS: &[&[(&str, Operator)]] = &[
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<", Operator::Less),
        ("<=", Operator::LessEqual),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[
        ("*", Operator::Multiply),
        ("/", Operator::Divide),
        ("%", Operator::Remainder),
    ],
];

/// How deep a tree may be, since all that reads one recurses.
const MAX_DEPTH: usize = 100;

pub fn parse(source: &str) -> Result<Program> {
    let mut parser = Parser {
        tokens: tokens(source.trim_start_matches('\u{feff}')),
        next: 0,
        depth: 0,
    };
    parser.program().map_err(|message| {
        let token = parser.tokens.get(parser.next).or(parser.tokens.last());
        format!("line {}: {message}", token.map_or(1, |token| token.line))
    })
}

struct Token<'s> {
    text: &'s str,
    line: usize,
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for (text, line) in source.lines().zip(1..) {
        let mut rest = text.split("//").next().unwrap_or_default().trim();
        while let Some(first) = rest.chars().next() {
            let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let goes_on = |c: char| is_in_word(c) || c == '.' && first.is_ascii_digit();
            let pairs = ["||", "&&", "==", "!=", "<=", "->"];
            let length = if is_in_word(first) {
                rest.find(|c| !goes_on(c)).unwrap_or(rest.len())
            } else if pairs.iter().any(|pair| rest.starts_with(pair)) {
                2
            } else {
                first.len_utf8()
            };
            let text = &rest[..length];
            tokens.push(Token { text, line });
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    next: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    fn peek(&self) -> &'s str {
        self.tokens.get(self.next).map_or("", |token| token.text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(format!("expected {what}, found {:?}", self.peek()))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            Ok(())
        } else {
            self.expected(&format!("`{text}`"))
        }
    }

    fn name(&mut self) -> Result<String> {
        let text = self.peek();
        if !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return self.expected("a name");
        }
        self.next += 1;
        Ok(text.to_owned())
    }

    fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let number = self.peek().parse().or_else(|_| self.expected("a number"))?;
        self.next += 1;
        Ok(number)
    }

    /// Goes a level down, until the caller restores the depth.
    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("this nests more than {MAX_DEPTH} deep"));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self)?;
        self.depth = depth;
        Ok(parsed)
    }

    /// Items between commas, up to `end`.
    fn list<T>(&mut self, end: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            if self.peek() != end {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    fn program(&mut self) -> Result<Program> {
        let mut program = Program::default();
        self.expect("workgroup")?;
        program.workgroup_size = self.number()?;
        self.expect(";")?;
        while self.next < self.tokens.len() {
            if self.eat("struct") {
                program.structs.push((self.name()?, self.fields("{", "}")?));
            } else if self.eat("fn") {
                program.functions.push(self.function()?);
            } else {
                program.globals.push(self.global()?);
            }
        }
        Ok(program)
    }

    fn global(&mut self) -> Result<Global> {
        let space = if self.eat("buffer") {
            Space::Buffer(self.number()?)
        } else if self.eat("push") {
            Space::Push
        } else if self.eat("shared") {
            Space::Shared
        } else {
            return self.expected("a declaration");
        };
        let (name, ty) = self.field()?;
        self.expect(";")?;
        Ok(Global { space, name, ty })
    }

    fn function(&mut self) -> Result<Function> {
        Ok(Function {
            name: self.name()?,
            parameters: self.fields("(", ")")?,
            result: self.eat("->").then(|| self.ty()).transpose()?,
            body: self.block()?,
        })
    }

    fn fields(&mut self, start: &str, end: &str) -> Result<Fields> {
        self.expect(start)?;
        self.list(end, Self::field)
    }

    fn field(&mut self) -> Result<(String, Type)> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name, self.ty()?))
    }

    fn ty(&mut self) -> Result<Type> {
        if self.eat("[") {
            let element = self.nested(Self::ty)?;
            let length = self.eat(";").then(|| self.number()).transpose()?;
            self.expect("]")?;
            return Ok(Type::Array(element.into(), length));
        }
        Ok(Type::named(&self.name()?))
    }

    fn block(&mut self) -> Result<Vec<Statement>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            statements.push(self.nested(Self::statement)?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.eat("if") {
            let condition = self.expression()?;
            let then = self.block()?;
            let otherwise = match self.eat("else") {
                true if self.peek() == "if" => vec![self.nested(Self::statement)?],
                true => self.block()?,
                false => Vec::new(),
            };
            Ok(Statement::If(condition, then, otherwise))
        } else if self.eat("while") {
            Ok(Statement::Loop {
                condition: self.expression()?,
                step: Vec::new(),
                body: self.block()?,
            })
        } else if self.eat("for") {
            let start = self.simple_statement()?;
            self.expect(";")?;
            let condition = self.expression()?;
            self.expect(";")?;
            let step = vec![self.simple_statement()?];
            let body = self.block()?;
            Ok(Statement::Block(vec![
                start,
                Statement::Loop {
                    condition,
                    step,
                    body,
                },
            ]))
        } else {
            let statement = self.simple_statement()?;
            self.expect(";")?;
            Ok(statement)
        }
    }

    fn simple_statement(&mut self) -> Result<Statement> {
        Ok(if self.eat("let") {
            let name = self.name()?;
            self.expect("=")?;
            Statement::Let(name, self.expression()?)
        } else if self.eat("break") {
            Statement::Break
        } else if self.eat("continue") {
            Statement::Continue
        } else if self.eat("return") {
            Statement::Return(
                (self.peek() != ";")
                    .then(|| self.expression())
                    .transpose()?,
            )
        } else {
            let left = self.expression()?;
            match self.eat("=") {
                true => Statement::Assign(left, self.expression()?),
                false => Statement::Evaluate(left),
            }
        })
    }

    fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| parser.binary(OPERATORS))
    }

    fn binary(&mut self, levels: &[&[(&str, Operator)]]) -> Result<Expression> {
        let Some((operators, tighter)) = levels.split_first() else {
            return self.nested(Self::postfix);
        };
        let mut left = self.binary(tighter)?;
        while let Some(&(_, operator)) = operators.iter().find(|(text, _)| self.eat(text)) {
            self.descend()?;
            left = Expression::Binary(operator, left.into(), self.binary(tighter)?.into());
        }
        Ok(left)
    }

    fn postfix(&mut self) -> Result<Expression> {
        let mut base = self.primary()?;
        loop {
            if self.eat(".") {
                base = Expression::Member(base.into(), self.name()?);
            } else if self.eat("[") {
                base = Expression::Index(base.into(), self.expression()?.into());
                self.expect("]")?;
            } else {
                return Ok(base);
            }
            self.descend()?;
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        if self
            .peek()
            .starts_with(|first: char| first.is_ascii_digit())
        {
            return match self.peek().contains('.') {
                true => self.number().map(Expression::Float),
                false => self.number().map(Expression::Uint),
            };
        }
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let name = self.name()?;
        Ok(match name.as_str() {
            "true" | "false" => Expression::Bool(name == "true"),
            _ if self.eat("(") => Expression::Call(name, self.list(")", Self::expression)?),
            _ => Expression::Name(name),
        })
    }
}
