//! Close spellings, by walking the FST with an edit-distance table.
//!
//! The `fst` crate's own automaton takes longer to build than the whole of a query, and counts a
//! swap of two letters as two edits.

use fst::raw::{Fst, Node, Output};

use crate::{Model, Result, WordId};

/// A longer query is no misspelt word.
const MAX_CHARACTERS: usize = 40;
const SUGGESTIONS: usize = 5;

/// The edits from a word's start to each start of the query.
type Distances = [u8; MAX_CHARACTERS + 1];

impl Model {
    /// Up to five known words one edit from `query` or, if there are none, two; the most frequent
    /// first.
    pub fn suggest(&self, query: &str) -> Result<Vec<String>> {
        let (fst, query): (_, Vec<_>) = (
            self.fst()?,
            self.tokeniser().key(&self.tokeniser().words(query).concat()).chars().collect(),
        );
        let mut search = Search { fst: fst.as_fst(), query: &query, edits: 0, found: Vec::new() };
        let most_edits =
            if query.len() > MAX_CHARACTERS { 0 } else { 1 + u8::from(query.len() > 3) };
        while search.found.is_empty() && search.edits < most_edits {
            search.edits += 1;
            let start = std::array::from_fn(|length| length as u8);
            search.visit(search.fst.root(), Output::zero(), &[], [&start; 2], '\0');
        }
        search.found.sort_unstable();
        search.found.iter().take(SUGGESTIONS).map(|&id| self.word(id).map(str::to_owned)).collect()
    }
}

struct Search<'a> {
    fst: &'a Fst<&'a [u8]>,
    query: &'a [char],
    edits: u8,
    found: Vec<WordId>,
}

impl Search<'_> {
    /// `unfinished` is the start of a character. `rows` are for the word so far, which ends in
    /// `last`, and for the word before that character.
    fn visit(
        &mut self,
        node: Node,
        output: Output,
        unfinished: &[u8],
        rows: [&Distances; 2],
        last: char,
    ) {
        let [row, earlier] = rows;
        if node.is_final() && row[self.query.len()] <= self.edits {
            self.found.push(WordId(output.cat(node.final_output()).value() as u32));
        }
        for step in node.transitions() {
            let mut bytes = [step.inp; 4];
            bytes[..unfinished.len()].copy_from_slice(unfinished);
            let (bytes, output) = (&bytes[..=unfinished.len()], output.cat(step.out));
            let Some(character) = str::from_utf8(bytes).ok().and_then(|text| text.chars().next())
            else {
                if bytes.len() < 4 {
                    self.visit(self.fst.node(step.addr), output, bytes, rows, last);
                }
                continue;
            };
            let mut next = [row[0] + 1; MAX_CHARACTERS + 1];
            for (at, &wanted) in self.query.iter().enumerate() {
                next[at + 1] = (row[at] + u8::from(wanted != character))
                    .min(row[at + 1] + 1)
                    .min(next[at] + 1);
                if at > 0 && wanted == last && self.query[at - 1] == character {
                    next[at + 1] = next[at + 1].min(earlier[at - 1] + 1);
                }
            }
            if next[..=self.query.len()].iter().any(|&edits| edits <= self.edits) {
                self.visit(self.fst.node(step.addr), output, &[], [&next, row], character);
            }
        }
    }
}
