use std::ops::Range;

/// For each length, ones over that many bytes.
const MASKS: [[u8; Tokens::PADDING]; Tokens::PADDING + 1] = {
    let mut masks = [[0; Tokens::PADDING]; Tokens::PADDING + 1];
    let mut cell = 0;
    while cell < Tokens::PADDING * (Tokens::PADDING + 1) {
        let (length, byte) = (cell / Tokens::PADDING, cell % Tokens::PADDING);
        masks[length][byte] = if byte < length { u8::MAX } else { 0 };
        cell += 1;
    }
    masks
};

/// The tokens of one text. Reusing a value for many texts avoids allocation.
#[derive(Debug, Default, Clone)]
pub struct Tokens {
    /// Folded text that the spans point into, followed by at least [`Self::PADDING`] bytes.
    pub(super) text: Vec<u8>,
    pub(super) spans: Vec<[u32; 2]>,
    pub(super) overlong: u64,
    // Scratch space of the ASCII path.
    pub(super) edges: Vec<u32>,
    pub(super) special: Vec<u64>,
}

impl Tokens {
    /// How many bytes [`Self::padded`] can always offer.
    pub const PADDING: usize = 24;

    /// Replaces the tokens with one word, as it is.
    pub fn set_word(&mut self, word: &str) {
        self.clear();
        self.push(word);
        self.pad();
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
        self.overlong = 0;
    }

    /// Appends a token, unless it is empty.
    #[inline]
    pub(super) fn push(&mut self, token: &str) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(token.as_bytes());
        self.spans.extend((!token.is_empty()).then_some([start, self.text.len() as u32]));
    }

    pub(super) fn pad(&mut self) {
        self.text.extend_from_slice(&[0; Self::PADDING]);
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are no tokens.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// How many tokens were dropped for exceeding [`MAX_TOKEN_BYTES`](super::MAX_TOKEN_BYTES).
    pub fn overlong(&self) -> u64 {
        self.overlong
    }

    /// The UTF-8 bytes of one token.
    #[inline]
    pub fn bytes(&self, index: usize) -> &[u8] {
        let [start, end] = self.spans[index];
        &self.text[start as usize..end as usize]
    }

    /// Each token's length, and a fixed-size window that starts at it, for branch-free hashing.
    #[inline]
    pub fn padded(
        &self,
        range: Range<usize>,
    ) -> impl ExactSizeIterator<Item = (usize, &[u8; Self::PADDING])> {
        self.spans[range].iter().map(|&[start, end]| {
            let window = self.text[start as usize..].first_chunk().expect("the text is padded");
            ((end - start) as usize, window)
        })
    }

    /// Each token's length, and that window with zeros past its end, as little-endian numbers.
    #[doc(hidden)]
    #[inline]
    pub fn starts(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = (usize, [u64; 3])> {
        self.padded(range).map(|(length, window)| {
            let [window, ones]: [[u64; 3]; 2] =
                bytemuck::cast([*window, MASKS[length.min(Self::PADDING)]]);
            (length, std::array::from_fn(|i| u64::from_le(window[i] & ones[i])))
        })
    }

    /// One token.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        str::from_utf8(self.bytes(index)).expect("tokens end at characters")
    }

    /// The tokens in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}
