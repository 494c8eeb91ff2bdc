//! Which tokens of a unit lie in a node's spans.

use std::ops::Range;

use lexassoc_files::named_enum;
use schemars::JsonSchema;

named_enum! {
    /// What becomes of a token that is near two occurrences of the node.
    #[derive(Default, JsonSchema)]
    #[non_exhaustive]
    pub enum Convention {
        /// It counts once, and the node's own tokens never do: Evert's surface co-occurrence.
        #[default]
        Surface = "surface",
        /// It counts for each, as in Sketch Engine and quanteda.
        Overlaps = "overlaps",
    }
}

/// The tokens on either side of a node.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spans {
    pub left: usize,
    pub right: usize,
    pub convention: Convention,
}

impl Spans {
    /// Calls `visit` with each stretch of a unit of `length` tokens that counts.
    #[inline]
    pub fn for_each(
        self,
        nodes: &[Range<usize>],
        length: usize,
        mut visit: impl FnMut(Range<usize>),
    ) {
        let before = |node: &Range<usize>| node.start.saturating_sub(self.left)..node.start;
        let after = |node: &Range<usize>| node.end..length.min(node.end + self.right);
        if self.convention == Convention::Overlaps {
            return nodes.iter().flat_map(|node| [before(node), after(node)]).for_each(visit);
        }
        // Each gap between nodes is reached from both its ends.
        let (mut gap_start, mut reached) = (0, 0);
        for node in nodes {
            if node.start > gap_start {
                let first_end = reached.clamp(gap_start, node.start);
                visit(gap_start..first_end);
                visit(before(node).start.max(first_end)..node.start);
            }
            gap_start = gap_start.max(node.end);
            reached = length.min(gap_start + self.right);
        }
        visit(gap_start..reached);
    }

    /// Calls `visit` with the offset of the token at `at` from each node that reaches it.
    #[inline]
    pub fn offsets(
        self,
        nodes: &[Range<usize>],
        longest: usize,
        at: usize,
        mut visit: impl FnMut(isize),
    ) {
        let first = nodes.partition_point(|node| node.start + longest + self.right <= at);
        for node in nodes[first..].iter().take_while(|node| node.start <= at + self.left) {
            if at < node.start {
                visit(-((node.start - at) as isize));
            } else if (node.end..node.end + self.right).contains(&at) {
                visit((at - node.end + 1) as isize);
            }
        }
    }
}

/// How many tokens some occurrences cover. They are in order, and may overlap.
#[inline]
pub(super) fn covered(nodes: &[Range<usize>]) -> usize {
    let (mut end, mut tokens) = (0, 0);
    for node in nodes {
        tokens += node.end.saturating_sub(node.start.max(end));
        end = end.max(node.end);
    }
    tokens
}
