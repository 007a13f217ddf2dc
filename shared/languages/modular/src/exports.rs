//! Follows a name through re-exports to the module that declares it.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashSet;

/// The modules of a program, as one who imports from them sees them.
pub trait Exports {
    type Module: Copy + Eq + Hash;
    type Name: Copy + Eq + Hash;
    type Declaration;

    /// What a module itself says of a name, without its stars.
    fn export(&mut self, module: Self::Module, name: Self::Name) -> Export<Self>;

    /// The modules whose names it takes over wholesale, the one that wins first.
    fn stars(&mut self, module: Self::Module) -> Vec<Self::Module>;

    /// Whether a star takes this name from that module.
    fn is_starred(&mut self, module: Self::Module, name: Self::Name) -> bool;
}

pub enum Export<E: Exports + ?Sized> {
    Declared(E::Declaration),
    /// It is another module's export of this name.
    Forwarded(E::Module, E::Name),
    Absent,
}

/// The declaration behind a module's name. Chains may be of any length, and may be cycles.
pub fn follow<E: Exports>(
    exports: &mut E,
    module: E::Module,
    name: E::Name,
) -> Option<E::Declaration> {
    let (mut next, mut pending) = (Some((module, name)), Vec::new());
    let mut visited = FxHashSet::default();

    while let Some((module, name)) = next.take().or_else(|| pending.pop()) {
        let forwarded = match exports.export(module, name) {
            Export::Declared(declaration) => return Some(declaration),
            Export::Forwarded(module, name) => Some((module, name)),
            Export::Absent => None,
        };
        if !visited.insert((module, name)) {
            continue;
        }

        next = forwarded;
        if forwarded.is_none() {
            for star in exports.stars(module).into_iter().rev() {
                if exports.is_starred(star, name) {
                    pending.push((star, name));
                }
            }
        }
    }
    None
}

/// A module, and each that its stars reach. Its names are among those that these have themselves.
pub fn star_closure<E: Exports>(exports: &mut E, module: E::Module) -> Vec<E::Module> {
    let (mut found, mut visited) = (vec![module], FxHashSet::from_iter([module]));
    let mut position = 0;
    while let Some(&module) = found.get(position) {
        let stars = exports.stars(module).into_iter().unique();
        let new = stars.filter(|star| !visited.contains(star)).collect_vec();
        visited.extend(&new);
        found.extend(new);
        position += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What it declares, the name that it forwards, and its stars.
    type Module = (&'static str, Option<(char, usize, char)>, Vec<usize>);

    struct Program(Vec<Module>);

    impl Exports for Program {
        type Module = usize;
        type Name = char;
        type Declaration = (usize, char);

        fn export(&mut self, module: usize, name: char) -> Export<Self> {
            match self.0[module] {
                (declared, ..) if declared.contains(name) => Export::Declared((module, name)),
                (_, Some((alias, from, was)), _) if alias == name => Export::Forwarded(from, was),
                _ => Export::Absent,
            }
        }

        fn stars(&mut self, module: usize) -> Vec<usize> {
            self.0[module].2.clone()
        }

        fn is_starred(&mut self, _: usize, name: char) -> bool {
            name != '_'
        }
    }

    #[test]
    fn names_are_followed_through_renames_stars_and_cycles() {
        let mut program = Program(vec![
            ("", None, vec![1, 2]),
            ("a_", Some(('b', 2, 'c')), vec![0]),
            ("ac", Some(('x', 0, 'x')), vec![]),
        ]);
        assert_eq!(follow(&mut program, 0, 'a'), Some((1, 'a')));
        assert_eq!(follow(&mut program, 0, 'b'), Some((2, 'c')));
        assert_eq!(follow(&mut program, 0, '_'), None);
        assert_eq!(follow(&mut program, 0, 'x'), None);
        assert_eq!(star_closure(&mut program, 1), [1, 0, 2]);
    }
}
