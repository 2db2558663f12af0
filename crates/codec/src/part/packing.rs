//! How a codec compresses the parts of its columns. The shared columns are written once, and this
//! is all that tells them apart from one codec to the next.

pub struct Packing {
    pub uses_zstd: bool,
    /// Whether prose gets zstd's slow and deep search.
    pub searches_deeply: bool,
    /// Tried beside zstd for short byte lists.
    pub byte_model: Option<ByteModel>,
    pub vocabulary: Vocabulary,
}

impl Packing {
    /// No compression.
    pub const NONE: Packing = Packing {
        uses_zstd: false,
        searches_deeply: false,
        byte_model: None,
        vocabulary: Vocabulary { word: |_| None, number: |_| None },
    };
}

/// An entropy coder for byte lists.
pub struct ByteModel {
    /// The longest byte list that it takes.
    pub max_len: usize,
    pub encode: fn(&[u8]) -> Vec<u8>,
    /// Fills the second slice, which has the length of the byte list.
    pub decode: fn(&[u8], &mut [u8]),
}

/// Built-in tag values, which are stored by their numbers.
pub struct Vocabulary {
    pub word: fn(usize) -> Option<&'static [u8]>,
    pub number: fn(&[u8]) -> Option<usize>,
}
