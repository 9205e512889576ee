//! A directed graph over nodes numbered from 0, in two flat vectors.

use alloc::{vec, vec::Vec};

/// Stands for no node.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct Graph {
    /// Where each node's targets start, and at the end where the last one's stop.
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    /// Each node's edges keep their order.
    pub fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; nodes + 2];
        edges
            .clone()
            .for_each(|(from, _)| starts[from as usize + 2] += 1);
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut targets = vec![0; starts[nodes + 1] as usize];
        for (from, to) in edges {
            let next = &mut starts[from as usize + 1];
            targets[*next as usize] = to;
            *next += 1;
        }
        starts.pop();
        Self { starts, targets }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn targets(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.len() as u32).flat_map(|from| self.targets(from).iter().map(move |&to| (from, to)))
    }

    pub fn reversed(&self) -> Self {
        Self::new(self.len(), self.edges().map(|(from, to)| (to, from)))
    }

    /// Walks depth first from `root`, without recursion. `enter` is given each node and the one it was reached from.
    pub fn depth_first(
        &self,
        root: u32,
        mut enter: impl FnMut(u32, u32),
        mut leave: impl FnMut(u32),
    ) {
        let mut seen = vec![false; self.len()];
        let Some(root_seen) = seen.get_mut(root as usize) else {
            return;
        };
        *root_seen = true;
        enter(root, NONE);
        let mut stack = vec![(root, self.targets(root).iter())];
        while let Some((node, targets)) = stack.last_mut() {
            let node = *node;
            if let Some(&next) =
                targets.find(|&&next| !core::mem::replace(&mut seen[next as usize], true))
            {
                enter(next, node);
                stack.push((next, self.targets(next).iter()));
            } else {
                leave(node);
                stack.pop();
            }
        }
    }
}
