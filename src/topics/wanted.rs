//! What must be counted for some topics: their entries, and the pairs that share a topic.
//!
//! Tokens, phrases and one more kind of thing share the ids. Two entries with a token in common, such
//! as "ice cream" and "cream", do not meet by sharing it. So each of them has a *remainder* against the
//! other: its occurrences that overlap none of that one's.

use hashbrown::HashMap;

/// An entry of a topic as the keys of its tokens.
pub(super) type Entry = Vec<String>;

/// Something that is wanted, in a text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hit {
    /// That of its last token.
    pub position: u64,
    /// The tokens before that.
    pub earlier: u32,
    pub word: u32,
}

impl Hit {
    #[inline]
    pub fn start(self) -> u64 {
        self.position - u64::from(self.earlier)
    }
}

#[derive(Debug, Default)]
pub(super) struct Wanted {
    tokens: HashMap<Box<[u8]>, u32>,
    phrases: HashMap<Vec<u32>, u32>,
    /// The tokens of the longest.
    longest: usize,
    /// By entry: each that it may overlap, and its remainder against that.
    remainders: HashMap<u32, Vec<(u32, u32)>>,
    /// By id, in order: each that it is counted with, and the index of their pair.
    pub partners: Vec<Vec<(u32, usize)>>,
    pub pairs: usize,
}

impl Wanted {
    pub fn new(topics: impl Iterator<Item = impl Iterator<Item = Entry>>) -> Self {
        let (mut wanted, mut pairs) = (Self::default(), Vec::new());
        for topic in topics {
            let entries: Vec<_> = topic.map(|entry| wanted.add(entry)).collect();
            for (index, (a, of_a)) in entries.iter().enumerate() {
                for (b, of_b) in entries[..index].iter().filter(|(b, _)| a != b) {
                    if of_a.iter().any(|token| of_b.contains(token)) {
                        let [only_a, only_b] =
                            [wanted.add_remainder(*a, *b), wanted.add_remainder(*b, *a)];
                        pairs.extend([[only_a, *b], [only_b, *a], [only_a, only_b]]);
                    } else {
                        pairs.push([*a, *b]);
                    }
                }
            }
        }
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        pairs.dedup();
        for (index, &[a, b]) in pairs.iter().enumerate() {
            wanted.partners[a as usize].push((b, index));
            wanted.partners[b as usize].push((a, index));
        }
        Self { pairs: pairs.len(), ..wanted }
    }

    /// The id of an entry, and those of its tokens.
    fn add(&mut self, entry: Entry) -> (u32, Vec<u32>) {
        let of_token = |key: String| {
            *self
                .tokens
                .entry(key.into_bytes().into())
                .or_insert_with(|| new_id(&mut self.partners))
        };
        let tokens: Vec<_> = entry.into_iter().map(of_token).collect();
        self.longest = self.longest.max(tokens.len());
        match tokens[..] {
            [word] => (word, tokens),
            _ => (
                *self.phrases.entry(tokens.clone()).or_insert_with(|| new_id(&mut self.partners)),
                tokens,
            ),
        }
    }

    fn add_remainder(&mut self, of: u32, against: u32) -> u32 {
        self.remainder(of, against).unwrap_or_else(|| {
            let id = new_id(&mut self.partners);
            self.remainders.entry(of).or_default().push((against, id));
            id
        })
    }

    pub fn remainder(&self, of: u32, against: u32) -> Option<u32> {
        self.remainders.get(&of)?.iter().find(|&&(other, _)| other == against).map(|&(_, id)| id)
    }

    /// The keys of the tokens, with their ids.
    pub fn tokens(&self) -> impl Iterator<Item = (&[u8], u32)> {
        self.tokens.iter().map(|(key, &id)| (&**key, id))
    }

    #[inline]
    pub fn token(&self, key: &[u8]) -> Option<u32> {
        self.tokens.get(key).copied()
    }

    pub fn entry(&self, entry: &Entry) -> Option<u32> {
        match entry.iter().map(|key| self.token(key.as_bytes())).collect::<Option<Vec<_>>>()?[..] {
            [word] => Some(word),
            ref tokens => self.phrases.get(tokens).copied(),
        }
    }

    pub fn pair(&self, a: u32, b: u32) -> Option<usize> {
        let partners = &self.partners[a as usize];
        partners.binary_search_by_key(&b, |&(word, _)| word).ok().map(|at| partners[at].1)
    }

    pub fn has_phrases(&self) -> bool {
        !self.phrases.is_empty()
    }

    /// Adds the phrases and remainders to the `hits` of a whole text's tokens, keeping them in order.
    pub fn complete(&self, hits: &mut Vec<Hit>) {
        let (tokens, mut run) = (hits.len(), Vec::new());
        for index in 0..tokens {
            let Hit { position, word, .. } = hits[index];
            if index > 0 && hits[index - 1].position + 1 != position {
                run.clear();
            }
            run.push(word);
            for length in 2..=self.longest.min(run.len()) {
                let phrase = self.phrases.get(&run[run.len() - length..]);
                hits.extend(phrase.map(|&word| Hit { position, earlier: length as u32 - 1, word }));
            }
        }
        hits.sort_by_key(|hit| hit.position);
        let entries = hits.len();
        for index in 0..entries {
            let hit = hits[index];
            for &(rival, word) in self.remainders.get(&hit.word).into_iter().flatten() {
                let first = hits[..entries].partition_point(|other| other.position < hit.start());
                let mut near = hits[first..entries]
                    .iter()
                    .take_while(|other| other.position < hit.position + self.longest as u64);
                if !near.any(|other| other.word == rival && other.start() <= hit.position) {
                    hits.push(Hit { word, ..hit });
                }
            }
        }
        hits.sort_by_key(|hit| hit.position);
    }
}

fn new_id(partners: &mut Vec<Vec<(u32, usize)>>) -> u32 {
    partners.push(Vec::new());
    partners.len() as u32 - 1
}
