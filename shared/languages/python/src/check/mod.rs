//! A lazy, partial type checker. It reports no errors and never guesses: what it cannot work out
//! is [`Type::Unknown`].
//!
//! Python's values depend on one another in cycles. Rather than detect those, which would make an
//! answer depend on where the search began, each step into another unit burns *fuel*, and with none
//! left the answer is unknown. An answer is then a function of its question and its fuel alone.

mod algebra;
mod annotation;
mod call;
mod class;
mod decorators;
mod faults;
mod fixtures;
mod imports;
mod inherited;
mod member;
mod names;
mod narrow;
mod overloads;
mod parameter;
mod protocols;
mod reflection;
mod signature;
mod solve;
mod uses;
mod value;

use std::hash::Hash;
use std::mem;

use bumpalo::Bump;
pub use class::Lineage;
use codewake_engine::link::Lookup;
pub use faults::{Fault, FaultKind};
pub use member::Found;
pub use names::{Exported, listed};
use rustc_hash::FxHashMap;
pub use signature::{Signature, implementation, parameters_of};
pub use uses::Use;

use crate::facts::{Code, Id, Op, Unit, UnitKind};
use crate::program::Program;
use crate::types::{Module, Place, Type, UnitRef, Value};
use crate::{lookup, standard};

/// How many units deep an answer may rest on others.
const FUEL: i32 = 32;

/// Values rest on one another in chains of any length, so the stack grows when it runs low.
const STACK_RESERVE: usize = 256 << 10;
const STACK_GROWTH: usize = 8 << 20;

/// A larger table is not used again, since clearing it takes as long as it is large.
const MAX_SPARE_CAPACITY: usize = 1024;

/// It lasts for one round of linking, so nothing that it remembers can go stale.
pub struct Checker<'a> {
    pub program: &'a Program,
    arena: &'a Bump,
    frame: Frame<'a>,
    spare_tables: Vec<FxHashMap<Id, Value<'a>>>,
    /// The lookups of the unit being linked, then those of each question in progress.
    asked: Vec<Lookup>,
    fuel: i32,
    /// The least fuel that the present question has had left, or -1 if it ran out.
    lowest: i32,

    values: Memos<'a, Place<'a>, Value<'a>>,
    lineages: Memos<'a, Place<'a>, &'a Lineage<'a>>,
    globals: Memos<'a, (Module<'a>, &'a str), Option<Value<'a>>>,
    imports: Memos<'a, (Module<'a>, &'a str), Type<'a>>,
    roots: Memos<'a, &'a str, &'a [&'a str]>,
    exports: Memos<'a, Module<'a>, Option<Exported<'a>>>,
    fixtures: Memos<'a, Module<'a>, &'a [UnitRef<'a>]>,
}

/// The state of reading the nodes of one unit.
struct Frame<'a> {
    unit: UnitRef<'a>,
    values: FxHashMap<Id, Value<'a>>,
    /// What the unit uses, if it is being linked rather than asked about.
    notes: Option<Notes<'a>>,
    /// The node being read.
    node: Id,
}

#[derive(Default)]
pub struct Notes<'a> {
    pub uses: Vec<Use<'a>>,
    pub faults: Vec<Fault>,
}

/// By question, and by fuel if that ran out.
type Memos<'a, Question, Answer> = FxHashMap<(Question, Option<i32>), Memo<'a, Answer>>;

#[derive(Clone, Copy)]
struct Memo<'a, Answer> {
    answer: Answer,
    lookups: &'a [Lookup],
    /// The fuel that it took. With that much or more, it comes out the same.
    cost: i32,
}

impl<'a> Checker<'a> {
    pub fn new(program: &'a Program, arena: &'a Bump) -> Self {
        Self {
            program,
            arena,
            frame: Frame {
                unit: standard::builtins(),
                values: FxHashMap::default(),
                notes: None,
                node: Id::ABSENT,
            },
            spare_tables: Vec::new(),
            asked: Vec::new(),
            fuel: FUEL,
            lowest: FUEL,
            values: Memos::default(),
            lineages: Memos::default(),
            globals: Memos::default(),
            imports: Memos::default(),
            roots: Memos::default(),
            exports: Memos::default(),
            fixtures: Memos::default(),
        }
    }

    /// Reads what a unit uses, then runs `more` while their values are at hand.
    pub fn read<T>(
        &mut self,
        unit: UnitRef<'a>,
        more: impl FnOnce(&mut Self) -> T,
    ) -> (T, Notes<'a>) {
        self.in_frame(unit, |checker| {
            checker.frame.notes = Some(Notes::default());
            for id in unit.unit.code.ids().filter(|&id| may_use(unit.unit, id)) {
                checker.value(id);
            }
            let result = more(checker);
            (result, checker.frame.notes.take().unwrap_or_default())
        })
    }

    /// All that was asked since the last call.
    pub fn take_lookups(&mut self) -> Vec<Lookup> {
        // A copy fits exactly, and leaves the room for the next unit.
        let lookups = self.asked.clone();
        self.asked.clear();
        lookups
    }

    /// The value of a node of any unit. The caller has asked the question that led it there.
    pub fn value_at(&mut self, place: Place<'a>) -> Value<'a> {
        if place.id.position().is_none() {
            return self.constant(place.id).into();
        }
        let read = |this: &mut Self| this.in_frame(place.unit, |this| this.value(place.id));
        let value = self.remember(|this| &mut this.values, place, 1, read);
        value.unwrap_or(Type::Unknown.into())
    }

    fn in_frame<T>(&mut self, unit: UnitRef<'a>, read: impl FnOnce(&mut Self) -> T) -> T {
        let frame = Frame {
            unit,
            values: self.spare_tables.pop().unwrap_or_default(),
            notes: None,
            node: Id::ABSENT,
        };
        let outer = mem::replace(&mut self.frame, frame);
        let result = read(self);

        let mut values = mem::replace(&mut self.frame, outer).values;
        if values.capacity() <= MAX_SPARE_CAPACITY {
            values.clear();
            self.spare_tables.push(values);
        }
        result
    }

    /// Answers a question once. `None` if the fuel does not cover its `price`.
    fn remember<Question: Copy + Eq + Hash, Answer: Copy>(
        &mut self,
        memos: fn(&mut Self) -> &mut Memos<'a, Question, Answer>,
        question: Question,
        price: i32,
        work: impl FnOnce(&mut Self) -> Answer,
    ) -> Option<Answer> {
        let fuel = self.fuel;
        if fuel < price {
            self.lowest = -1;
            return None;
        }

        let table = memos(self);
        let whole = table
            .get(&(question, None))
            .filter(|memo| memo.cost <= fuel);
        if let Some(&memo) = whole.or_else(|| table.get(&(question, Some(fuel)))) {
            self.asked.extend(memo.lookups);
            self.lowest = self.lowest.min(fuel - memo.cost);
            return Some(memo.answer);
        }

        let (first, lowest) = (
            self.asked.len(),
            mem::replace(&mut self.lowest, fuel - price),
        );
        self.fuel -= price;
        let answer = self.quietly(work);
        self.fuel = fuel;

        let mut lookups = self.asked.split_off(first);
        lookups.sort_unstable();
        lookups.dedup();
        self.asked.extend(&lookups);
        let memo = Memo {
            answer,
            lookups: self.list(&lookups),
            cost: fuel - self.lowest,
        };
        let ran_out = self.lowest < 0;
        memos(self).insert((question, ran_out.then_some(fuel)), memo);
        self.lowest = self.lowest.min(lowest);
        Some(answer)
    }

    /// A function or class of a module, by its id.
    pub fn unit(&mut self, module: Module<'a>, id: &str) -> Option<UnitRef<'a>> {
        self.ask_of(module, lookup::unit(module.place(), lookup::hash(id)));
        module.unit(id)
    }

    /// The names that a module or class binds.
    pub fn names_in(&mut self, unit: UnitRef<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        self.ask_members(unit);
        unit.unit.names()
    }

    /// Records that an answer rests on a unit's variables, or on the globals that it adds to.
    pub fn ask_members(&mut self, unit: UnitRef<'a>) {
        let question = lookup::members(unit.module.place(), unit.unit.scope);
        self.ask_of(unit.module, question);
    }

    /// Records a question about a module, unless that can never change.
    fn ask_of(&mut self, module: Module, lookup: Lookup) {
        if module.standard_name().is_none() {
            self.asked.push(lookup);
        }
    }

    fn code(&self) -> &'a Code {
        &self.frame.unit.unit.code
    }

    fn alloc<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn list<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    pub fn keep(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    pub fn dotted(&self, first: &str, second: &str) -> &'a str {
        let dot = if first.ends_with('.') { "" } else { "." };
        self.arena.alloc_str(&[first, dot, second].concat())
    }
}

/// What only binds a name in a module or class uses nothing. To read it would make that unit depend
/// on the type of each of its members.
fn may_use(unit: &Unit, id: Id) -> bool {
    let only_binds = matches!(
        unit.code.op(id),
        Op::Declared | Op::Stored | Op::Variable | Op::Either
    );
    !only_binds || unit.kind == UnitKind::Function
}
