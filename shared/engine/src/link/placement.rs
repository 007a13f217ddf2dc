//! Takes old links out of the graph, and puts new ones in.

use std::sync::Arc;

use smol_str::SmolStr;

use super::linked_file::LinkedFiles;
use super::plan::stale;
use super::{FileNode, Links, Plan, Resolver, Unit};
use crate::graph::{Edge, Graph, Key, Symbol};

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

    /// Adds the nodes of the links that are not kept, and gives those. It drops from `files` those
    /// that the program no longer has.
    pub fn put_in(&mut self, files: &mut LinkedFiles<R::Extra>) -> Vec<Arc<Links<R::Extra>>> {
        let mut incoming = Vec::new();
        for (path, kept) in &self.plan.files {
            let Some((node, file)) = self.after.file(path).zip(files.get(path)) else {
                files.set(path, None);
                continue;
            };

            for position in stale(kept) {
                let links = &file.links[position];
                self.put_unit(Unit { path, position }, links);
                incoming.push(links.clone());
            }
            self.put_file(node, &file.links);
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
