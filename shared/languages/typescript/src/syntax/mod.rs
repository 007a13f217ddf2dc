//! Syntax as the checker reads it: one flat list of nodes for each top-level declaration.
//!
//! Nodes lie in source order, each before its descendants. So a node is named by its index, a walk
//! is a loop, and the checker can start anywhere and look up as well as down. Parentheses, quotes
//! and semicolons leave no trace.

mod tree;

use serde::{Deserialize, Serialize};
pub use tree::{PackedTree, Tree, child, children, held, parents};

/// `W` is its word: text while the file is read, and afterwards an index into the tree's words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node<W = u32> {
    pub kind: Kind,
    pub role: Role,
    pub flags: Flags,
    /// A name, a literal's value, an operator or a module's specifier.
    pub word: W,
    /// Lines below its unit's first. For a member, the line of its name.
    pub line: u32,
    /// How many nodes it spans, with itself.
    pub size: u32,
    /// For a `Name`, the node that binds it. For a declaration, one more than the position of its
    /// outline. Zero if there is none.
    pub link: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Holds the statements of one unit.
    Root,

    // What binds a name or a pattern.
    Variable,
    Parameter,
    Binding,
    ObjectPattern,
    ArrayPattern,

    // Declarations. Functions and classes are expressions too.
    Function,
    Class,
    Interface,
    Alias,
    Enum,
    Namespace,
    TypeParameter,

    // Members of classes, interfaces, enums, and object literals and their types.
    Property,
    Method,
    Getter,
    Setter,
    Constructor,
    CallSignature,
    ConstructSignature,
    IndexSignature,

    // Literals, which are types too.
    String,
    Number,
    BigInt,
    Boolean,
    /// `null`, or a type such as `string`.
    Keyword,
    Template,

    Name,
    This,
    Super,
    Regex,
    Array,
    Object,
    Spread,
    Member,
    Index,
    Call,
    New,
    /// A JSX element. Its attributes and children are its one argument.
    Element,
    /// A statement that imports, with a `Member` for each name that it takes.
    Request,
    /// `import("…")`, as a value or a type.
    Import,
    Require,
    /// An import whose specifier is computed, or is a pattern. Its word is what that starts with.
    Glob,
    Unary,
    Binary,
    Assign,
    Conditional,
    Await,
    Yield,
    As,
    Satisfies,
    NonNull,
    Sequence,
    /// Syntax that has no type and no flow of its own.
    Other,

    Block,
    If,
    Loop,
    ForOf,
    ForIn,
    Switch,
    Case,
    Try,
    Return,
    Throw,
    Jump,

    Reference,
    TypeOf,
    ArrayType,
    TupleType,
    TupleElement,
    /// Also a function's type, which is one with a single signature.
    ObjectType,
    Union,
    Intersection,
    KeyOf,
    ReadonlyType,
    IndexedType,
    ConditionalType,
    MappedType,
    ThisType,
    Predicate,
}

impl Kind {
    pub fn is_function_like(self) -> bool {
        matches!(
            self,
            Self::Function
                | Self::Method
                | Self::Getter
                | Self::Setter
                | Self::Constructor
                | Self::CallSignature
                | Self::ConstructSignature
        )
    }

    /// Whether it only says something about the type of its one value.
    pub fn is_wrapper(self) -> bool {
        matches!(self, Self::As | Self::Satisfies | Self::NonNull)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::New | Self::Element)
    }

    /// Which uses of its word a declaration of this kind answers.
    pub fn meaning(self) -> Meaning {
        match self {
            Self::Variable | Self::Parameter | Self::Binding | Self::Function => Meaning::VALUE,
            Self::Interface | Self::Alias | Self::TypeParameter => Meaning::TYPE,
            Self::Class => Meaning::VALUE | Meaning::TYPE,
            Self::Namespace => Meaning::VALUE | Meaning::NAMESPACE,
            Self::Enum => Meaning::all(),
            _ => Meaning::empty(),
        }
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Statement,
    Member,
    /// One of a list: of an array, a union, a template or a pattern.
    Item,
    /// A computed name, the property that a binding takes, or an index.
    Key,
    Pattern,
    Decorator,
    TypeParameter,
    Parameter,
    /// The type of `this` in a function.
    Receiver,
    /// An annotation, a result type or a constraint.
    Type,
    /// An initializer, a default, an operand or a right side.
    Value,
    Body,
    /// What is called, selected from or indexed; or a left side.
    Subject,
    TypeArgument,
    Argument,
    Test,
    Then,
    Else,
    Extends,
    Implements,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Flags(u32);

bitflags::bitflags! {
    impl Flags: u32 {
        /// Something is learnt about it here: it is tested, asserted or assigned.
        const GUARD = 1;
        const CONST = 1 << 1;
        const ARROW = 1 << 2;
        const OPTIONAL = 1 << 3;
        /// A name of a type.
        const TYPE = 1 << 4;
        const ASYNC = 1 << 5;
        /// No other unit's types depend on it or on what it holds.
        const SEALED = 1 << 6;
        /// The first part of a dotted name of a type.
        const NAMESPACE = 1 << 7;
        /// It is assigned to: here, or for a binder, anywhere.
        const WRITTEN = 1 << 8;
        /// Also a `yield*`.
        const REST = 1 << 9;
        /// Also a `++` or `--` that comes before its operand.
        const STATIC = 1 << 10;
        const READONLY = 1 << 11;
        const PRIVATE = 1 << 12;
        const PROTECTED = 1 << 13;
        const ABSTRACT = 1 << 14;
        const GENERATOR = 1 << 15;
        /// Declared with `var`.
        const HOISTED = 1 << 16;
        /// Exported from a namespace.
        const EXPORTED = 1 << 17;
        /// A parameter that declares a property.
        const PROPERTY = 1 << 18;
        const ASSERTS = 1 << 19;
        /// A mapped type's `-?`.
        const REQUIRED = 1 << 20;
        /// A mapped type's `-readonly`.
        const MUTABLE = 1 << 21;
        /// A type parameter that `infer` declares.
        const INFERRED = 1 << 22;
        /// A function in whose body a `return` has a value.
        const RETURNS = 1 << 23;
        /// A function that reads `arguments`.
        const VARIADIC = 1 << 24;
        /// A call by a template.
        const TAGGED = 1 << 25;
        /// A computed import of files that hold no code.
        const DATA = 1 << 26;
    }
}

impl Flags {
    /// Either keeps a member from those outside its class.
    pub const RESTRICTED: Self = Self::PRIVATE.union(Self::PROTECTED);

    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// What a `Name` with these flags asks for.
    pub fn meaning(self) -> Meaning {
        if self.contains(Self::TYPE) {
            Meaning::TYPE
        } else if self.contains(Self::NAMESPACE) {
            Meaning::NAMESPACE
        } else {
            Meaning::VALUE
        }
    }
}

bitflags::bitflags! {
    /// One name may stand for a value, a type and a namespace at once.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Meaning: u8 {
        const VALUE = 1;
        const TYPE = 1 << 1;
        const NAMESPACE = 1 << 2;
    }
}
