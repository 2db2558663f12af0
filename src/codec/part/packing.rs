//! How a codec compresses the parts of its columns. The shared columns are written once, and this
//! is all that tells them apart from one codec to the next.

pub struct Packing {
    pub uses_zstd: bool,
    /// Whether prose gets zstd's slow and deep search.
    pub searches_deeply: bool,
    /// Tried beside zstd for short runs.
    pub run_model: Option<RunModel>,
    pub vocabulary: Vocabulary,
}

impl Packing {
    /// No compression.
    pub const NONE: Packing = Packing {
        uses_zstd: false,
        searches_deeply: false,
        run_model: None,
        vocabulary: Vocabulary { word: |_| None, number: |_| None },
    };
}

/// An entropy coder for runs of any bytes.
pub struct RunModel {
    /// The longest run that it takes.
    pub max_len: usize,
    pub encode: fn(&[u8]) -> Vec<u8>,
    /// Fills the second slice, which has the length of the run.
    pub decode: fn(&[u8], &mut [u8]),
}

/// Built-in tag values, which are stored by their numbers.
pub struct Vocabulary {
    pub word: fn(usize) -> Option<&'static [u8]>,
    pub number: fn(&[u8]) -> Option<usize>,
}
