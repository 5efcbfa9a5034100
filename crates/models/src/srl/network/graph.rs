//! A tree as the syntax layer reads it.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    /// A row of the label tables, which have one set of rows for each kind of trust.
    pub label: usize,
    /// The first and last word; the top of a tree has none.
    pub words: Option<(usize, usize)>,
    pub parent: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Graph {
    pub nodes: Vec<Node>,
}
