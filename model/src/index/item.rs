//! What a query stands for, where word order is known.

use std::ops::Range;

use crate::{Model, Result, Term, WordId};

/// A word, tokens in a row (`ice cream`, `t-shirt`), the words with a prefix (`refugee*`), or any
/// of several of those (`mouse|mice`).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    /// The alternatives, the longest first.
    pub(super) phrases: Vec<Vec<Slot>>,
}

/// The words that may stand at one place, by rising id. It is empty for one that never occurs.
pub(super) type Slot = Vec<u32>;

impl Model {
    /// Reads a query. It is `None` if an alternative has no token, or starts or ends with a stop word
    /// that the model dropped; and if it has brackets beside a `|`, which would seem to group.
    pub fn item(&self, query: &str) -> Result<Option<Item>> {
        if let Some(id) = self.term(query)?.id() {
            return Ok(Some(Item { phrases: vec![vec![vec![id.0]]] }));
        }
        if query.contains('|') && query.contains(['(', ')', '[', ']', '{', '}']) {
            return Ok(None);
        }
        let mut phrases = Vec::new();
        for alternative in query.split('|') {
            let mut slots = Vec::new();
            for written in alternative.split_whitespace() {
                if !self.add_slots(written, &mut slots)? {
                    return Ok(None);
                }
            }
            let is_dropped = |written: &str| {
                !written.ends_with('*')
                    && written.contains(char::is_alphanumeric)
                    && self.tokeniser().words(written).is_empty()
            };
            let mut written = alternative.split_whitespace();
            if slots.is_empty()
                || [written.next(), written.next_back()].into_iter().flatten().any(is_dropped)
            {
                return Ok(None);
            }
            phrases.push(slots);
        }
        phrases.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        phrases.dedup();
        Ok(Some(Item { phrases }))
    }

    /// Adds the slots of a stretch without spaces. False if it has a `*` that ends no token.
    fn add_slots(&self, written: &str, slots: &mut Vec<Slot>) -> Result<bool> {
        let tokeniser = self.tokeniser();
        if let Some(id) = self
            .term(written)?
            .id()
            .filter(|_| !written.contains('*') || !tokeniser.reads_prefixes())
        {
            slots.push(vec![id.0]);
            return Ok(true);
        }
        let start = written.strip_suffix('*');
        // The start of a word may be a stop word that the model drops, or be segmented otherwise.
        let mut tokens = match start {
            Some(start) => tokeniser
                .key_of_unspaced(start)
                .map_or_else(|| tokeniser.keeping_stop_words().words(start), |whole| vec![whole]),
            None => tokeniser.words(written),
        };
        let prefix = tokens.pop_if(|_| start.is_some());
        for token in &tokens {
            slots.push(Vec::from_iter(self.any_id(&tokeniser.key(token))?.map(WordId::index)));
        }
        if let Some(prefix) = &prefix {
            let mut ids = self.all_with_prefix(&tokeniser.key_of_prefix(prefix))?;
            ids.sort_unstable();
            slots.push(ids);
        }
        let has_inner_star = tokeniser.reads_prefixes() && start.unwrap_or(written).contains('*');
        Ok(!has_inner_star && prefix.is_some() == start.is_some())
    }

    /// Whether a query that the vocabulary made this of could be an item of its index.
    #[inline]
    pub fn may_be_item(&self, query: &str, term: Term) -> bool {
        match term {
            Term::NotAWord => self.has_index() && !query.is_empty(),
            Term::Unknown => self.has_index() && query.contains(['|', '*']),
            _ => false,
        }
    }
}

impl Item {
    /// The word, if it is just one that occurs.
    pub fn word(&self) -> Option<WordId> {
        match &self.phrases[..] {
            [slots] if slots.len() == 1 && slots[0].len() == 1 => Some(WordId(slots[0][0])),
            _ => None,
        }
    }

    /// Replaces `out` with its occurrences among `tokens`: from each place, the longest.
    #[inline]
    pub fn find(&self, tokens: &[u32], out: &mut Vec<Range<usize>>) {
        out.clear();
        if let Some(WordId(word)) = self.word() {
            let places = tokens.iter().enumerate().filter(|&(_, &token)| token == word);
            return out.extend(places.map(|(at, _)| at..at + 1));
        }
        for start in 0..tokens.len() {
            let fits = |slots: &&Vec<Slot>| {
                slots.len() <= tokens.len() - start
                    && slots
                        .iter()
                        .zip(&tokens[start..])
                        .all(|(slot, token)| slot.binary_search(token).is_ok())
            };
            out.extend(self.phrases.iter().find(fits).map(|slots| start..start + slots.len()));
        }
    }
}
