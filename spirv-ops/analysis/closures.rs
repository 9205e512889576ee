//! What each of many roots reaches in a graph.

use super::graph::{Graph, Node, NodeMap};
use alloc::{rc::Rc, vec::Vec};

/// Which roots lead to a node.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Nobody,
    Only(Node),
    Several,
}

impl Graph {
    /// The items that each root reaches, sorted. They are also kept wherever a root's own code
    /// calls into shared code, so that what is shared is walked once.
    pub fn closures<T: Copy + Ord>(
        &self,
        add_items: impl Fn(Node, &mut Vec<T>),
        roots: &[Node],
    ) -> NodeMap<Option<Rc<[T]>>> {
        let order = self.post_order(roots);
        let is_kept = self.gateways(roots, &order);
        let mut closures: NodeMap<Option<Rc<[T]>>> = NodeMap::filled(None, self.len());
        let mut latest_walk = NodeMap::filled(None, self.len());
        for &start in order.iter().filter(|&&node| is_kept[node]) {
            let mut found = Vec::new();
            let mut stack = alloc::vec![start];
            while let Some(node) = stack.pop() {
                if latest_walk[node].replace(start) == Some(start) {
                    continue;
                }
                match &closures[node] {
                    Some(known) => found.extend_from_slice(known),
                    None => {
                        add_items(node, &mut found);
                        stack.extend(self.targets(node));
                    }
                }
            }
            found.sort_unstable();
            found.dedup();
            closures[start] = Some(found.into());
        }
        closures
    }

    /// The roots, and the shared nodes that code of a single root leads to.
    fn gateways(&self, roots: &[Node], post_order: &[Node]) -> NodeMap<bool> {
        let mut owners = NodeMap::filled(Owner::Nobody, self.len());
        let mut is_gateway = NodeMap::filled(false, self.len());
        for &root in roots {
            owners[root] = Owner::Only(root);
            is_gateway[root] = true;
        }
        for &node in post_order.iter().rev() {
            let owner = owners[node];
            for &target in self.targets(node) {
                let is_sole = owners[target] == Owner::Nobody || owners[target] == owner;
                owners[target] = if is_sole { owner } else { Owner::Several };
            }
        }
        for (from, to) in self.edges() {
            is_gateway[to] |=
                matches!(owners[from], Owner::Only(_)) && owners[to] == Owner::Several;
        }
        is_gateway
    }
}
