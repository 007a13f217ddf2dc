//! Takes old links out of the graph, and puts new ones in.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::linked_file::{LinkedFile, LinkedFiles};
use super::{FileNode, Links, Plan, Resolver, Unit};
use crate::graph::{Edge, Graph, Key, Symbol};

/// For each file of a plan, the new links of each unit that keeps nothing.
pub(super) type Fresh<Extra> = FxHashMap<SmolStr, Vec<Option<Arc<Links<Extra>>>>>;

pub(super) struct Placement<'a, R> {
    pub before: &'a R,
    pub after: &'a R,
    pub plan: &'a Plan,
    pub graph: &'a mut Graph,
}

impl<R: Resolver> Placement<'_, R> {
    /// Removes the nodes of the links that are not kept, shifts the others, and gives the former.
    pub fn take_out(&mut self, files: &LinkedFiles<R::Extra>) -> Vec<Arc<Links<R::Extra>>> {
        let mut outgoing = Vec::new();
        for (path, kept) in &self.plan.files {
            let Some(file) = files.get(path) else {
                continue;
            };
            self.graph.remove(Key::of(&Symbol::file_id(path)));

            let old_lines = self.before.first_lines(path);
            let mut shifts = vec![None; file.links.len()];
            for (line, position) in self.after.first_lines(path).into_iter().zip(kept) {
                if let &Some(position) = position {
                    shifts[position] = Some(line as i32 - old_lines[position] as i32);
                }
            }

            for (links, shift) in file.links.iter().zip(shifts) {
                match shift {
                    Some(0) => {}
                    Some(lines) => links.keys().for_each(|key| self.graph.shift(key, lines)),
                    None => {
                        self.remove_unit(links);
                        outgoing.push(links.clone());
                    }
                }
            }
        }
        outgoing
    }

    /// Adds the nodes of the fresh links, and gives those back.
    pub fn put_in(
        &mut self,
        files: &mut LinkedFiles<R::Extra>,
        mut fresh: Fresh<R::Extra>,
    ) -> Vec<Arc<Links<R::Extra>>> {
        let mut incoming = Vec::new();
        for (path, kept) in &self.plan.files {
            let old = files.remove(path);
            let (Some(node), Some(fresh)) = (self.after.file(path), fresh.remove(path)) else {
                continue;
            };

            let mut all = Vec::with_capacity(kept.len());
            for (position, (kept, fresh)) in kept.iter().zip(fresh).enumerate() {
                if let Some(links) = &fresh {
                    self.put_unit(Unit { path, position }, links);
                    incoming.push(links.clone());
                }
                all.extend(fresh.or_else(|| Some(old.as_ref()?.links[(*kept)?].clone())));
            }

            self.put_file(node, &all);
            let file = LinkedFile::new(all, kept, old.as_deref());
            files.insert(path.clone(), Arc::new(file));
        }
        incoming
    }

    fn remove_unit(&mut self, links: &Links<R::Extra>) {
        links.keys().for_each(|key| self.graph.remove(key));
        for edge in &links.derived {
            self.graph.retract(edge.from, edge.relation, edge.to);
        }
    }

    fn put_unit(&mut self, unit: Unit, links: &Links<R::Extra>) {
        let mut symbols = self.after.symbols(unit);
        R::refine(&mut symbols, &links.extra);
        for (symbol, node) in symbols.into_iter().zip(&links.nodes) {
            debug_assert_eq!(symbol.key(), node.key, "{}", symbol.id);
            self.graph.put(symbol, node.edges.clone());
        }
        for edge in &links.derived {
            self.graph.derive(edge.from, edge.relation, edge.to);
        }
        self.require(&links.externals);
    }

    fn put_file(&mut self, mut node: FileNode, units: &[Arc<Links<R::Extra>>]) {
        if units.iter().any(|links| !links.file_edges.is_empty()) {
            for (links, line) in units.iter().zip(self.after.first_lines(&node.symbol.path)) {
                node.edges.extend(links.file_edges.iter().map(|edge| Edge {
                    offset: edge.offset + line - node.symbol.start_line,
                    ..*edge
                }));
            }
        }
        self.require(&node.externals);
        self.graph.put(node.symbol, Edge::sorted(node.edges));
    }

    fn require(&mut self, externals: &[SmolStr]) {
        for id in externals {
            let describe = || Symbol::placeholder(id).unwrap_or_else(|| R::outside(id));
            self.graph.require(Key::of(id), describe);
        }
    }
}
