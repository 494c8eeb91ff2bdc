use lexassoc_files::decode::MAX_WINDOW_BYTES;

/// What one reader may hold in memory.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The size of one record: a JSON line, a page, a document, a stretch without white space.
    pub record_bytes: usize,
    /// The size of a zstd or xz window.
    pub window_bytes: u64,
    /// How many such windows may be in use at once.
    pub windows: usize,
}

impl Limits {
    /// The largest record that any budget allows.
    pub const MAX_RECORD_BYTES: usize = 128 << 20;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            record_bytes: Self::MAX_RECORD_BYTES,
            window_bytes: MAX_WINDOW_BYTES,
            windows: usize::MAX,
        }
    }
}
