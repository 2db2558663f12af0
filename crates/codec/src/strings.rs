//! Many short texts in one buffer, and a table that gives each distinct text a number.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::HashTable;

use p16_chess::game::is_same;

/// A list of texts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strings {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Strings {
    /// `None` unless the lengths add up to the bytes.
    pub fn from_lengths(bytes: Vec<u8>, lengths: &[u64]) -> Option<Strings> {
        let mut end = 0u32;
        let mut ends = Vec::with_capacity(lengths.len());
        for &len in lengths {
            end = end.checked_add(len.try_into().ok()?)?;
            ends.push(end);
        }
        (end as usize == bytes.len()).then_some(Strings { bytes, ends })
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn get(&self, number: usize) -> Option<&[u8]> {
        self.bytes.get(self.place(number)?)
    }

    /// Where a text is in `bytes`.
    #[inline]
    pub fn place(&self, number: usize) -> Option<Range<usize>> {
        let end = *self.ends.get(number)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        Some(start as usize..end as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.bytes[std::mem::replace(&mut start, end as usize)..end as usize])
    }
}

/// Numbers texts in the order in which they first come.
#[derive(Default)]
pub struct Interner {
    strings: Strings,
    /// A text's number, and its hash so that growing need not work it out again.
    table: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    pub fn with_room_for(texts: usize) -> Interner {
        Interner { table: HashTable::with_capacity(texts), ..Interner::default() }
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> u32 {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = {
            let mut hasher = self.hasher.build_hasher();
            hasher.write(text);
            hasher.finish() as u32
        };
        let matches = |&(number, other): &(u32, u32)| {
            other == hash
                && self.strings.get(number as usize).is_some_and(|known| is_same(known, text))
        };
        if let Some(&(number, _)) = self.table.find(spread(hash), matches) {
            return number;
        }
        let number = self.strings.len() as u32;
        self.strings.push(text);
        self.table.insert_unique(spread(hash), (number, hash), |&(_, hash)| spread(hash));
        number
    }

    /// `intern`, for texts that mostly repeat the one before, whose number is `last`.
    #[inline]
    pub fn intern_after(&mut self, last: u32, text: &[u8]) -> u32 {
        let repeats = self.strings.get(last as usize).is_some_and(|last| is_same(last, text));
        if repeats { last } else { self.intern(text) }
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }
}

/// Turns numbers from an `Interner` into references, and back. A text's first use is 0,
/// which repeats and so compresses well, and a later one is its number plus 1.
#[derive(Default)]
pub struct FirstUse {
    seen: u64,
}

impl FirstUse {
    #[inline]
    pub fn reference(&mut self, number: u64) -> u64 {
        let is_new = number == self.seen;
        self.seen += u64::from(is_new);
        if is_new { 0 } else { number + 1 }
    }

    /// The caller checks that the number names a text.
    #[inline]
    pub fn number(&mut self, reference: u64) -> u64 {
        let number = reference.checked_sub(1).unwrap_or(self.seen);
        self.seen += u64::from(reference == 0);
        number
    }
}
