//! Go's syntax, cut down to what decides the meaning of a name.
//!
//! Control flow is gone: an `if` is a block that evaluates its condition. Types are expressions,
//! because only the linker can tell `F[int](x)` from a conversion. Chains of operators and
//! suffixes are flat, so a tree is only as deep as its source is nested.
//!
//! A tree borrows its names from the text that it was parsed or unpacked from, and its nodes from
//! an arena. So it is free to copy and to drop.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ident<'a> {
    pub name: &'a str,
    /// Lines below the first of the enclosing top-level declaration.
    pub offset: u32,
}

impl<'a> Ident<'a> {
    pub fn new(name: &'a str, offset: u32) -> Self {
        Self { name, offset }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expr<'a> {
    Name(Ident<'a>),
    /// The text is kept only where a constant's value can depend on it.
    Literal(LiteralKind, &'a str),
    /// An operand and its suffixes, such as `a.b[i](x)`.
    Chain(&'a Expr<'a>, &'a [Suffix<'a>]),
    Unary(Operator, &'a Expr<'a>),
    /// Operations to apply from left to right.
    Binary(&'a Expr<'a>, &'a [(Operator, Expr<'a>)]),
    Closure(&'a Signature<'a>, &'a [Stmt<'a>]),
    /// A composite literal whose type the enclosing one gives.
    Elided(Composite<'a>),
    /// The length is absent in `[...]T`.
    Array(Option<&'a Expr<'a>>, &'a Expr<'a>),
    Slice(&'a Expr<'a>),
    Map(&'a Expr<'a>, &'a Expr<'a>),
    Chan(Direction, &'a Expr<'a>),
    Func(&'a Signature<'a>),
    Struct(&'a [Field<'a>]),
    Interface(&'a [InterfaceElement<'a>]),
}

impl<'a> Expr<'a> {
    pub fn as_name(&self) -> Option<&Ident<'a>> {
        match self {
            Self::Name(ident) => Some(ident),
            _ => None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self, Self::Chain(_, suffixes) if matches!(suffixes.last(), Some(Suffix::Call { .. })))
    }

    /// The offset of its first line, if it starts with a name.
    pub fn offset(&self) -> Option<u32> {
        match self {
            Self::Name(ident) => Some(ident.offset),
            Self::Chain(first, _) | Self::Unary(_, first) | Self::Binary(first, _) => {
                first.offset()
            }
            _ => None,
        }
    }

    /// The `c` of `&a.b().c(x)`.
    pub fn last_name(&self) -> Option<&Ident<'a>> {
        match self {
            Self::Name(ident) => Some(ident),
            Self::Unary(_, operand) => operand.last_name(),
            Self::Chain(first, suffixes) => {
                let selected = suffixes.iter().rev().find_map(|suffix| match suffix {
                    Suffix::Select(ident) => Some(ident),
                    _ => None,
                });
                selected.or_else(|| first.last_name())
            }
            _ => None,
        }
    }

    pub fn uses_iota(&self) -> bool {
        self.any(&|part| part.as_name().is_some_and(|ident| ident.name == "iota"))
    }

    /// Whether `test` holds for this or a part that is evaluated with it. A closure's body is not.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let in_literal = |literal: &Composite<'a>| {
            let mut parts = literal
                .elements
                .iter()
                .flat_map(|element| element.key.iter().chain([&element.value]));
            parts.any(|part| part.any(test))
        };
        let in_suffix = |suffix: &Suffix<'a>| match suffix {
            Suffix::Call { args: parts, .. } | Suffix::Index(parts) | Suffix::Slice(parts) => {
                parts.iter().any(|part| part.any(test))
            }
            Suffix::Composite(literal) => in_literal(literal),
            Suffix::Select(_) | Suffix::Assert(_) => false,
        };

        test(self)
            || match self {
                Self::Chain(operand, suffixes) => {
                    operand.any(test) || suffixes.iter().any(in_suffix)
                }
                Self::Unary(_, operand) => operand.any(test),
                Self::Binary(first, rest) => {
                    first.any(test) || rest.iter().any(|(_, operand)| operand.any(test))
                }
                Self::Elided(literal) => in_literal(literal),
                _ => false,
            }
    }

    /// The `T` of `T`, `*T`, `pkg.T` or `T[K]`: an embedded field's or a receiver's type name.
    pub fn type_name(&self) -> Option<&Ident<'a>> {
        match self {
            Self::Name(ident) => Some(ident),
            Self::Unary(Operator::Star, pointee) => pointee.type_name(),
            Self::Chain(operand, suffixes) => match suffixes.first() {
                Some(Suffix::Select(ident)) => Some(ident),
                _ => operand.type_name(),
            },
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suffix<'a> {
    Select(Ident<'a>),
    Call {
        args: &'a [Expr<'a>],
        spread: bool,
    },
    /// An index, or type arguments.
    Index(&'a [Expr<'a>]),
    Slice(&'a [Expr<'a>]),
    /// The type is absent in `.(type)`.
    Assert(Option<&'a Expr<'a>>),
    Composite(Composite<'a>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Composite<'a> {
    /// Only the elements that name something, so that a table of numbers costs nothing.
    pub elements: &'a [Element<'a>],
    pub count: u32,
    /// The offset of its brace, if it has elements and they have no keys.
    pub positional: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element<'a> {
    pub key: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LiteralKind {
    Int,
    Rune,
    Float,
    Imaginary,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Ampersand,
    Pipe,
    Caret,
    ShiftLeft,
    ShiftRight,
    AndNot,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Not,
    Arrow,
    Tilde,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Both,
    Send,
    Receive,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Signature<'a> {
    pub params: &'a [Param<'a>],
    pub results: &'a [Param<'a>],
    /// The last parameter's type is then its element's.
    pub variadic: bool,
}

/// Parameters, results or type parameters that share a type. Unnamed ones stand alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param<'a> {
    pub names: &'a [&'a str],
    pub ty: Expr<'a>,
}

/// Fields that share a type. An embedded one has no names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    pub names: &'a [&'a str],
    pub ty: Expr<'a>,
    /// Without its quotes.
    pub tag: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InterfaceElement<'a> {
    Method(&'a str, Signature<'a>),
    /// Another interface, or a union of types.
    Embedded(Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stmt<'a> {
    Eval(Expr<'a>),
    Assign {
        targets: &'a [Expr<'a>],
        values: &'a [Expr<'a>],
    },
    /// A channel, and what is sent on it.
    Send(&'a Expr<'a>, &'a Expr<'a>),
    Return(&'a [Expr<'a>]),
    /// `:=`. In the header of an `if` it is `fresh`: it opens a scope, and so reuses no variable.
    Define {
        names: &'a [&'a str],
        values: &'a [Expr<'a>],
        fresh: bool,
    },
    /// `var` or `const`.
    Declare {
        names: &'a [&'a str],
        ty: Option<&'a Expr<'a>>,
        values: &'a [Expr<'a>],
    },
    Type(&'a str, &'a TypeSpec<'a>),
    Block(&'a [Stmt<'a>]),
    /// Defines the names in the enclosing block, from what `over` yields.
    Range {
        names: &'a [&'a str],
        over: Expr<'a>,
    },
    TypeSwitch {
        binding: Option<&'a str>,
        subject: Expr<'a>,
        clauses: &'a [TypeClause<'a>],
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeClause<'a> {
    pub types: &'a [Expr<'a>],
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeSpec<'a> {
    pub type_params: &'a [Param<'a>],
    pub alias: bool,
    pub ty: Expr<'a>,
}

/// All that the rest of the program can see of a top-level declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Header<'a> {
    Func {
        receiver: Option<Receiver<'a>>,
        type_params: &'a [Param<'a>],
        signature: Signature<'a>,
    },
    Type(TypeSpec<'a>),
    Var(Value<'a>),
    Const {
        value: Value<'a>,
        iota: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Receiver<'a> {
    pub name: Option<&'a str>,
    pub pointer: bool,
    pub type_name: Ident<'a>,
    pub type_params: &'a [&'a str],
}

/// What gives a variable or constant its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value<'a> {
    pub ty: Option<Expr<'a>>,
    /// For a variable: absent if it has a type, and without literals' elements and closures' bodies.
    pub init: Option<Expr<'a>>,
    /// Which of the initializer's results this name takes.
    pub result: u32,
}
