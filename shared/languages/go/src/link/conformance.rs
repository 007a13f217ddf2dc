//! Method sets as plain data, so that who implements what can be settled without the checker.

use codewake_engine::graph::{Key, Relation};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::keys::Keys;
use super::pattern::{Bindings, Pattern, selector};
use crate::check::{Checker, Method, MethodSet};

/// One end of an edge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Own(Key),
    /// By id, since its node is made on demand.
    Outside(SmolStr),
}

impl End {
    pub fn key(&self) -> Key {
        match self {
            Self::Own(key) => *key,
            Self::Outside(id) => Key::of(id),
        }
    }
}

/// One declaration's part in the matching of types to interfaces.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conformance {
    pub offer: Option<Offer>,
    pub contracts: Vec<Contract>,
}

/// The methods of a concrete type or a pointer to it.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub ty: Key,
    /// Sorted by selector; never empty.
    pub methods: Vec<Slot>,
}

/// The methods that an interface requires.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contract {
    /// Absent if having the methods is not enough to implement it, or it has no node.
    interface: Option<End>,
    /// How the ends of its methods relate to those that answer them.
    dispatch: Relation,
    /// Sorted by selector; never empty.
    pub methods: Vec<Slot>,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// Its name and arity: all that is the same in every instantiation.
    #[serde(with = "postcard::fixint::le")]
    pub selector: u64,
    pattern: Pattern,
    ends: Vec<End>,
}

impl Offer {
    pub fn new<'a>(
        ty: Key,
        set: &MethodSet<'a>,
        checker: &mut Checker<'a>,
        keys: &mut Keys<'a>,
    ) -> Option<Self> {
        let own_ends = |method: &Method<'a>| {
            let ends = method
                .targets
                .iter()
                .filter_map(|&target| keys.end_of(target));
            ends.filter(|end| matches!(end, End::Own(_))).collect()
        };
        Some(Self {
            ty,
            methods: slots(set, checker, own_ends)?,
        })
    }
}

impl Contract {
    pub fn of_interface<'a>(
        interface: End,
        set: &MethodSet<'a>,
        checker: &mut Checker<'a>,
        keys: &mut Keys<'a>,
    ) -> Option<Self> {
        let ends = |method: &Method<'a>| {
            method
                .targets
                .iter()
                .filter_map(|&target| keys.end_of(target))
                .collect()
        };
        let interface = (!set.partial && !set.lists_types).then_some(interface);
        Some(Self {
            interface,
            dispatch: Relation::Dispatch,
            methods: slots(set, checker, ends)?,
        })
    }

    /// For a call of `called` through an interface that has no node to point at.
    pub fn of_caller<'a>(
        caller: Key,
        set: &MethodSet<'a>,
        checker: &mut Checker<'a>,
        called: &str,
    ) -> Option<Self> {
        let ends = |method: &Method<'a>| {
            Vec::from_iter((method.name == called).then_some(End::Own(caller)))
        };
        Some(Self {
            interface: None,
            dispatch: Relation::MayCall,
            methods: slots(set, checker, ends)?,
        })
    }

    /// The edges that follow if the offer meets this contract; otherwise none.
    pub fn edges<'a>(&'a self, offer: &'a Offer) -> Vec<(End, Relation, End)> {
        let mut bindings = Bindings::default();
        let answer = |required: &'a Slot| {
            let position = offer
                .methods
                .binary_search_by_key(&required.selector, |slot| slot.selector)
                .ok()?;
            Some(&offer.methods[position])
                .filter(|offered| bindings.unify(&required.pattern, &offered.pattern))
        };
        let Some(answers) = self.methods.iter().map(answer).collect::<Option<Vec<_>>>() else {
            return Vec::new();
        };

        // Where only some instances of a generic type fit, calls can reach it, but it does not implement.
        let interface = self
            .interface
            .clone()
            .filter(|_| !bindings.narrowed_offer());
        let implements =
            interface.map(|interface| (End::Own(offer.ty), Relation::Implements, interface));

        let pairs = self
            .methods
            .iter()
            .zip(answers)
            .flat_map(|(required, offered)| itertools::iproduct!(&required.ends, &offered.ends));
        let dispatches = pairs
            .filter(|(from, to)| from != to)
            .map(|(from, to)| (from.clone(), self.dispatch, to.clone()));
        dispatches.chain(implements).collect()
    }
}

fn slots<'a>(
    set: &MethodSet<'a>,
    checker: &mut Checker<'a>,
    mut ends: impl FnMut(&Method<'a>) -> Vec<End>,
) -> Option<Vec<Slot>> {
    // No interface can ask for a generic method.
    let methods = set
        .methods
        .iter()
        .filter(|method| method.signature.type_params.is_empty());
    let mut slots: Vec<Slot> = methods
        .map(|method| Slot {
            selector: selector(method),
            pattern: Pattern::of(method.signature, checker),
            ends: ends(method),
        })
        .collect();
    slots.sort_by_key(|slot| slot.selector);
    (!slots.is_empty()).then_some(slots)
}
