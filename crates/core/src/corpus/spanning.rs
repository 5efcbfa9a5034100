//! The maximum spanning tree of a directed graph: Chu-Liu and Edmonds's algorithm with mergeable heaps, so that a
//! sentence of thousands of words takes near-linear time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A candidate arc between word ids, with 0 for the root.
#[derive(Debug, Clone, Copy)]
pub struct Arc {
    pub head: usize,
    pub word: usize,
    pub weight: i64,
}

/// A word, or a cycle that has been contracted.
#[derive(Default)]
struct Node {
    /// Incoming arcs by weight; `offset` is to be added to each. Of equals, the earlier arc wins.
    incoming: BinaryHeap<(i64, Reverse<usize>)>,
    offset: i64,
    chosen: usize,
    /// The cycle that it became part of.
    parent: Option<usize>,
    /// A shortcut towards the outermost such cycle.
    outer: usize,
    on_path: bool,
    done: bool,
}

fn outermost(nodes: &mut [Node], mut node: usize) -> usize {
    while nodes[node].outer != node {
        nodes[node].outer = nodes[nodes[node].outer].outer;
        node = nodes[node].outer;
    }
    node
}

/// Each word's head in the heaviest tree with exactly one root. An arc that is not listed weighs nothing.
///
/// Weights must not be negative. Unlisted arcs are drawn only between neighbours, which always completes a tree.
pub fn heaviest_tree(words: usize, listed: &[Arc]) -> Vec<usize> {
    let mut arcs = listed.to_vec();
    for word in 1..=words {
        arcs.extend([word - 1, word + 1, 0].into_iter().filter(|&head| head <= words).map(|head| Arc {
            head,
            word,
            weight: 0,
        }));
    }
    // A second root now costs more than all the arcs together could bring.
    let penalty = 1 + listed.iter().map(|arc| arc.weight).sum::<i64>();
    let mut nodes: Vec<Node> = (0..=words).map(|outer| Node { outer, ..Node::default() }).collect();
    for (index, arc) in arcs.iter().enumerate() {
        nodes[arc.word].incoming.push((arc.weight - if arc.head == 0 { penalty } else { 0 }, Reverse(index)));
    }
    nodes[0].done = true;
    for start in 1..=words {
        let mut path = Vec::new();
        let mut node = outermost(&mut nodes, start);
        while !nodes[node].done {
            if nodes[node].on_path {
                let cycle = path.split_off(path.iter().rposition(|&member| member == node).unwrap_or(0));
                node = contract(&mut nodes, &cycle);
            }
            nodes[node].on_path = true;
            path.push(node);
            // Every word has an arc from the root, so a node never runs out of arcs from outside.
            while let Some((weight, Reverse(index))) = nodes[node].incoming.pop() {
                let source = outermost(&mut nodes, arcs[index].head);
                if source != node {
                    nodes[node].chosen = index;
                    nodes[node].offset = -weight;
                    node = source;
                    break;
                }
            }
        }
        path.into_iter().for_each(|node| nodes[node].done = true);
    }

    // Outermost first: the arc that enters a cycle replaces the choice of every node on the way down to its word.
    let mut heads = vec![0; words];
    let mut replaced = vec![false; nodes.len()];
    for node in (1..nodes.len()).rev() {
        if !replaced[node] {
            let arc = arcs[nodes[node].chosen];
            heads[arc.word - 1] = arc.head;
            std::iter::successors(Some(arc.word), |&inner| nodes[inner].parent)
                .take_while(|&inner| inner != node)
                .for_each(|inner| replaced[inner] = true);
        }
    }
    heads
}

fn contract(nodes: &mut Vec<Node>, cycle: &[usize]) -> usize {
    let mut merged = Node { outer: nodes.len(), ..Node::default() };
    for &member in cycle {
        let member = &mut nodes[member];
        member.parent = Some(merged.outer);
        member.outer = merged.outer;
        // The smaller heap is poured into the larger.
        let mut incoming = std::mem::take(&mut member.incoming);
        let mut offset = member.offset;
        if incoming.len() > merged.incoming.len() {
            std::mem::swap(&mut incoming, &mut merged.incoming);
            std::mem::swap(&mut offset, &mut merged.offset);
        }
        let shift = offset - merged.offset;
        merged.incoming.extend(incoming.into_iter().map(|(weight, index)| (weight + shift, index)));
    }
    nodes.push(merged);
    nodes.len() - 1
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::corpus::Head;
    use crate::corpus::is_well_formed;

    fn is_tree(ids: &[usize]) -> bool {
        is_well_formed(&ids.iter().map(|&id| Head::from_id(id)).collect::<Vec<_>>())
    }

    #[test]
    fn equals_brute_force_on_short_sentences() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2);
        for words in (1..=5usize).cycle().take(300) {
            let weights: Vec<Vec<i64>> =
                (0..words).map(|_| (0..=words).map(|_| random.random_range(0..9)).collect()).collect();
            let arcs: Vec<Arc> = (1..=words)
                .flat_map(|word| (0..=words).map(move |head| (head, word)))
                .map(|(head, word)| Arc { head, word, weight: weights[word - 1][head] })
                .collect();
            let weigh = |heads: &[usize]| heads.iter().zip(&weights).map(|(&head, row)| row[head]).sum::<i64>();
            let all = (0..(words + 1).pow(words as u32)).map(|code| {
                (0..words).map(|word| code / (words + 1).pow(word as u32) % (words + 1)).collect::<Vec<_>>()
            });
            let found = heaviest_tree(words, &arcs);
            assert!(is_tree(&found));
            assert_eq!(Some(weigh(&found)), all.filter(|heads| is_tree(heads)).map(|heads| weigh(&heads)).max());
        }
    }

    #[test]
    fn a_long_sentence_without_votes_still_gets_a_tree() {
        assert!(is_tree(&heaviest_tree(10_000, &[])));
    }
}
