//! What each of many roots reaches in a graph.

use super::graph::{Graph, Node, NodeMap};
use alloc::{rc::Rc, vec::Vec};

/// How many items may be copied for nodes that are no roots, for each node and edge of the graph.
const COPIES_PER_EDGE: usize = 4;

impl Graph {
    /// The items that each root reaches, sorted. Once those come to more than `max_items`, the
    /// remaining roots get none.
    ///
    /// They are also kept wherever the code of several roots meets, so that what is shared is walked
    /// once. That stops when it costs more than walking does, as for a chain with an item a link.
    pub fn closures<T: Copy + Ord>(
        &self,
        add_items: impl Fn(Node, &mut Vec<T>),
        roots: &[Node],
        max_items: usize,
    ) -> NodeMap<Option<Rc<[T]>>> {
        let order = self.post_order(roots);
        let mut is_root = NodeMap::filled(false, self.len());
        roots.iter().for_each(|&root| is_root[root] = true);
        let is_join = self.joins(&is_root, &order);
        let max_copies = COPIES_PER_EDGE * (self.len() + self.edges().count());
        let mut copies = 0;
        let mut items = 0usize;
        let mut closures: NodeMap<Option<Rc<[T]>>> = NodeMap::filled(None, self.len());
        let mut latest_walk = NodeMap::filled(None, self.len());
        for start in order {
            if !is_root[start] && (!is_join[start] || copies > max_copies) {
                continue;
            }
            let mut own = Vec::new();
            let mut known = Vec::new();
            let mut stack = alloc::vec![start];
            while let Some(node) = stack.pop() {
                if latest_walk[node].replace(start) == Some(start) {
                    continue;
                }
                match &closures[node] {
                    Some(closure) => known.push(closure),
                    None => {
                        add_items(node, &mut own);
                        stack.extend(self.targets(node));
                    }
                }
            }
            let (closure, copied) = union(own, known);
            if is_root[start] {
                items = items.saturating_add(closure.len());
            } else {
                copies += copied;
            }
            if items > max_items {
                break;
            }
            closures[start] = Some(closure);
        }
        closures
    }

    /// The nodes where paths from different roots or joins meet. A leaf is as quick to visit.
    fn joins(&self, is_root: &NodeMap<bool>, post_order: &[Node]) -> NodeMap<bool> {
        let mut is_join = NodeMap::filled(false, self.len());
        let mut owners = NodeMap::filled(None, self.len());
        for &node in post_order.iter().rev() {
            let is_own = is_root[node] || is_join[node];
            let owner = owners[node].filter(|_| !is_own).unwrap_or(node);
            for &target in self.targets(node) {
                let is_shared = *owners[target].get_or_insert(owner) != owner;
                is_join[target] |= is_shared && !self.targets(target).is_empty();
            }
        }
        is_join
    }
}

/// All the items, and how many were copied. The largest set is shared if it has them all.
fn union<T: Copy + Ord>(mut items: Vec<T>, mut sets: Vec<&Rc<[T]>>) -> (Rc<[T]>, usize) {
    sets.sort_unstable_by_key(|set| (set.len(), set.as_ptr()));
    sets.dedup_by_key(|set| set.as_ptr());
    let largest = sets.pop();
    sets.iter().for_each(|set| items.extend_from_slice(set));
    if let Some(largest) = largest {
        if items.iter().all(|item| largest.binary_search(item).is_ok()) {
            return (largest.clone(), items.len());
        }
        items.extend_from_slice(largest);
    }
    let copied = items.len();
    // This sort merges runs that are in order already.
    items.sort();
    items.dedup();
    (items.into(), copied)
}
