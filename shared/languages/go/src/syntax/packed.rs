//! Syntax kept as text, a tenth of the tree's size, until the checker wants it.
//!
//! Names stand in that text as they are, and all else as ASCII, so a tree that is unpacked borrows
//! its names without checking or copying them. serde cannot put nodes in an arena.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use super::ast::{
    Composite, Direction, Element, Expr, Field, Header, Ident, InterfaceElement, LiteralKind,
    Operator, Param, Receiver, Signature, Stmt, Suffix, TypeClause, TypeSpec, Value,
};

/// A number takes six bits of each byte. This bit says that more follow.
const MORE: u8 = 1 << 6;

/// Equal for equal syntax.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packed(Box<str>);

impl Packed {
    /// `buffer` only saves growing a new one.
    pub(super) fn new<'a>(syntax: &impl Pack<'a>, buffer: &mut String) -> Self {
        buffer.clear();
        syntax.pack(buffer);
        Self(buffer.as_str().into())
    }

    /// `T` is what was packed.
    pub(super) fn unpack<'a, T: Pack<'a>>(&'a self, arena: &'a Bump) -> T {
        let text = &self.0;
        T::unpack(&mut Unpacker {
            text,
            position: 0,
            arena,
        })
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// How a name stands in any [`text`](Self::text) that has it.
    pub fn spelling(name: &str) -> String {
        let mut text = String::new();
        name.pack(&mut text);
        text
    }
}

pub(super) trait Pack<'a>: Copy + 'a {
    fn pack(&self, text: &mut String);

    fn unpack(from: &mut Unpacker<'a>) -> Self;
}

pub(super) struct Unpacker<'a> {
    text: &'a str,
    position: usize,
    arena: &'a Bump,
}

impl Pack<'_> for u32 {
    #[inline]
    fn pack(&self, text: &mut String) {
        let mut rest = *self;
        while rest >= MORE.into() {
            text.push(char::from(rest as u8 % MORE + MORE));
            rest /= Self::from(MORE);
        }
        text.push(char::from(rest as u8 % MORE));
    }

    #[inline]
    fn unpack(from: &mut Unpacker) -> Self {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = from.text.as_bytes()[from.position];
            from.position += 1;
            number |= Self::from(byte % MORE) << shift;
            if byte < MORE {
                return number;
            }
            shift += MORE.ilog2();
        }
    }
}

impl Pack<'_> for bool {
    fn pack(&self, text: &mut String) {
        u32::from(*self).pack(text);
    }

    fn unpack(from: &mut Unpacker) -> Self {
        u32::unpack(from) != 0
    }
}

impl<'a> Pack<'a> for &'a str {
    fn pack(&self, text: &mut String) {
        (self.len() as u32).pack(text);
        text.push_str(self);
    }

    #[inline]
    fn unpack(from: &mut Unpacker<'a>) -> Self {
        let len = u32::unpack(from) as usize;
        from.position += len;
        &from.text[from.position - len..from.position]
    }
}

impl<'a, T: Pack<'a>> Pack<'a> for &'a [T] {
    fn pack(&self, text: &mut String) {
        (self.len() as u32).pack(text);
        self.iter().for_each(|item| item.pack(text));
    }

    fn unpack(from: &mut Unpacker<'a>) -> Self {
        match u32::unpack(from) as usize {
            0 => &[],
            len => from.arena.alloc_slice_fill_with(len, |_| T::unpack(from)),
        }
    }
}

impl<'a, T: Pack<'a>> Pack<'a> for &'a T {
    fn pack(&self, text: &mut String) {
        T::pack(self, text);
    }

    fn unpack(from: &mut Unpacker<'a>) -> Self {
        from.arena.alloc_with(|| T::unpack(from))
    }
}

impl<'a, T: Pack<'a>> Pack<'a> for Option<T> {
    fn pack(&self, text: &mut String) {
        self.is_some().pack(text);
        self.iter().for_each(|value| value.pack(text));
    }

    fn unpack(from: &mut Unpacker<'a>) -> Self {
        bool::unpack(from).then(|| T::unpack(from))
    }
}

impl<'a, A: Pack<'a>, B: Pack<'a>> Pack<'a> for (A, B) {
    fn pack(&self, text: &mut String) {
        self.0.pack(text);
        self.1.pack(text);
    }

    fn unpack(from: &mut Unpacker<'a>) -> Self {
        (A::unpack(from), B::unpack(from))
    }
}

/// Packs a type by its parts, in the order given. Leaving one out does not compile.
macro_rules! packs {
    ($(struct $name:ty { $($field:ident),* })*) => {$(
        impl<'a> Pack<'a> for $name {
            fn pack(&self, text: &mut String) {
                $(self.$field.pack(text);)*
            }

            fn unpack(from: &mut Unpacker<'a>) -> Self {
                Self { $($field: Pack::unpack(from)),* }
            }
        }
    )*};
    ($(enum $name:ty {
        $($variant:ident $(($($part:ident),*))? $({ $($field:ident),* })?),* $(,)?
    })*) => {$(const _: () = {
        #[derive(Clone, Copy)]
        enum Tag { $($variant),* }

        impl<'a> Pack<'a> for $name {
            fn pack(&self, text: &mut String) {
                match self {$(
                    Self::$variant $(($($part),*))? $({ $($field),* })? => {
                        (Tag::$variant as u32).pack(text);
                        $($($part.pack(text);)*)?
                        $($($field.pack(text);)*)?
                    }
                )*}
            }

            fn unpack(from: &mut Unpacker<'a>) -> Self {
                match const { &[$(Tag::$variant),*] }[u32::unpack(from) as usize] {$(
                    Tag::$variant => {
                        $($(let $part = Pack::unpack(from);)*)?
                        $($(let $field = Pack::unpack(from);)*)?
                        Self::$variant $(($($part),*))? $({ $($field),* })?
                    }
                )*}
            }
        }
    };)*};
}

packs! {
    struct Ident<'a> { name, offset }
    struct Composite<'a> { elements, count, positional }
    struct Element<'a> { key, value }
    struct Signature<'a> { params, results, variadic }
    struct Param<'a> { names, ty }
    struct Field<'a> { names, ty, tag }
    struct TypeClause<'a> { types, body }
    struct TypeSpec<'a> { type_params, alias, ty }
    struct Receiver<'a> { name, pointer, type_name, type_params }
    struct Value<'a> { ty, init, result }
}

packs! {
    enum Expr<'a> {
        Name(ident), Literal(kind, written), Chain(first, suffixes), Unary(operator, operand),
        Binary(first, rest), Closure(signature, body), Elided(literal), Array(length, element),
        Slice(element), Map(key, value), Chan(direction, element), Func(signature), Struct(fields),
        Interface(elements),
    }
    enum Suffix<'a> {
        Select(ident), Call { args, spread }, Index(indices), Slice(bounds), Assert(ty),
        Composite(literal),
    }
    enum Stmt<'a> {
        Eval(expr), Assign { targets, values }, Send(channel, value), Return(values),
        Define { names, values, fresh }, Declare { names, ty, values }, Type(name, spec),
        Block(block), Range { names, over }, TypeSwitch { binding, subject, clauses },
    }
    enum Header<'a> {
        Func { receiver, type_params, signature }, Type(spec), Var(value), Const { value, iota },
    }
    enum InterfaceElement<'a> { Method(name, signature), Embedded(ty) }
    enum LiteralKind { Int, Rune, Float, Imaginary, String }
    enum Direction { Both, Send, Receive }
    enum Operator {
        Plus, Minus, Star, Slash, Percent, Ampersand, Pipe, Caret, ShiftLeft, ShiftRight, AndNot,
        And, Or, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Not, Arrow, Tilde,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_and_large_numbers_come_back() {
        let (arena, long) = (Bump::new(), "é".repeat(5000));
        for name in ["", "a", &long[..62], &long[..64], &long] {
            for offset in [0, 63, 64, 4095, 4096, u32::MAX] {
                let operand = Expr::Name(Ident { name, offset });
                let rest = [(Operator::Tilde, operand)];
                let expr = Expr::Binary(&operand, &rest);

                let packed = Packed::new(&expr, &mut String::new());
                assert_eq!(packed.unpack::<Expr>(&arena), expr);
                assert!(packed.text().contains(&Packed::spelling(name)));
            }
        }
    }
}
