//! Directed graphs over numbered nodes, in flat vectors.

use alloc::{vec, vec::Vec};
use core::{
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

/// A node of a [`Graph`]. Nodes compare by their index.
// The index is stored plus one, so that an `Option<Node>` takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(NonZeroU32);

impl Node {
    pub const FIRST: Self = Self(NonZeroU32::MIN);

    #[inline]
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A value for each node.
#[derive(Clone, Debug)]
pub(crate) struct NodeMap<T>(Vec<T>);

impl<T> NodeMap<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn with_capacity(nodes: usize) -> Self {
        Self(Vec::with_capacity(nodes))
    }

    pub fn filled(value: T, nodes: usize) -> Self
    where
        T: Clone,
    {
        Self(vec![value; nodes])
    }

    /// Adds a node.
    pub fn push(&mut self, value: T) -> Node {
        self.0.push(value);
        Node::new(self.0.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + Clone + use<T> {
        (0..self.0.len()).map(Node::new)
    }

    pub fn values(&self) -> &[T] {
        &self.0
    }
}

impl<T> Index<Node> for NodeMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: Node) -> &T {
        &self.0[node.index()]
    }
}

impl<T> IndexMut<Node> for NodeMap<T> {
    #[inline]
    fn index_mut(&mut self, node: Node) -> &mut T {
        &mut self.0[node.index()]
    }
}

/// One step of a depth-first walk.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// A node is first reached, from this one unless it is a root.
    Enter { node: Node, from: Option<Node> },
    /// All that the node leads to has been entered.
    Leave(Node),
}

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    /// Where each node's targets start, and at the end where the last one's stop.
    starts: Vec<u32>,
    targets: Vec<Node>,
}

impl Graph {
    /// Each node's edges keep their order.
    pub fn new(nodes: usize, edges: &[(Node, Node)]) -> Self {
        let mut starts = vec![0; nodes + 2];
        for (from, _) in edges {
            starts[from.index() + 2] += 1;
        }
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut targets = vec![Node::FIRST; edges.len()];
        for &(from, to) in edges {
            let next = &mut starts[from.index() + 1];
            targets[*next as usize] = to;
            *next += 1;
        }
        starts.pop();
        Self { starts, targets }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + Clone + use<> {
        (0..self.len()).map(Node::new)
    }

    #[inline]
    pub fn targets(&self, node: Node) -> &[Node] {
        let start = self.starts[node.index()] as usize;
        let end = self.starts[node.index() + 1] as usize;
        &self.targets[start..end]
    }

    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> + Clone {
        let leaving = |from| self.targets(from).iter().map(move |&to| (from, to));
        self.nodes().flat_map(leaving)
    }

    pub fn reversed(&self) -> Self {
        let mut edges = Vec::with_capacity(self.targets.len());
        self.edges().for_each(|(from, to)| edges.push((to, from)));
        Self::new(self.len(), &edges)
    }

    /// Walks depth first from each root in turn, without recursion.
    pub fn depth_first(&self, roots: &[Node], mut visit: impl FnMut(Step)) {
        let mut is_seen = NodeMap::filled(false, self.len());
        let mut stack = Vec::new();
        let mut roots = roots.iter().filter(|root| root.index() < self.len());
        loop {
            let is_new = |node: &&Node| !is_seen[**node];
            let (from, next) = match stack.last_mut() {
                Some((node, targets)) => (Some(*node), Iterator::find(targets, is_new)),
                None => (None, roots.find(is_new)),
            };
            match (next, from) {
                (Some(&node), _) => {
                    is_seen[node] = true;
                    visit(Step::Enter { node, from });
                    stack.push((node, self.targets(node).iter()));
                }
                (None, Some(node)) => {
                    visit(Step::Leave(node));
                    stack.pop();
                }
                (None, None) => return,
            }
        }
    }

    /// What the roots lead to, each node after its targets, but for those that close a cycle.
    pub fn post_order(&self, roots: &[Node]) -> Vec<Node> {
        let mut order = Vec::with_capacity(self.len());
        self.depth_first(roots, |step| {
            if let Step::Leave(node) = step {
                order.push(node);
            }
        });
        order
    }

    /// For each node, whether a path leads from it back to itself.
    pub fn cycles(&self) -> NodeMap<bool> {
        // Kosaraju: in this order, each walk of the reversed graph covers one strong component.
        let mut order = self.post_order(&self.nodes().collect::<Vec<_>>());
        order.reverse();
        let mut is_on_cycle = NodeMap::filled(false, self.len());
        self.reversed().depth_first(&order, |step| {
            let Step::Enter { node, from } = step else {
                return;
            };
            is_on_cycle[node] |= self.targets(node).contains(&node);
            if let Some(from) = from {
                is_on_cycle[node] = true;
                is_on_cycle[from] = true;
            }
        });
        is_on_cycle
    }
}
