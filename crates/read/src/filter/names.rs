//! Sets of players' names, and of patterns for them.

use std::collections::HashSet;

use crate::archive::facts::normal_name;
use crate::search::wildcard;
use p16_chess::game::fold_name;

#[derive(Debug)]
pub struct NameSet {
    /// In the form of `normal_name`.
    keys: HashSet<String, foldhash::fast::RandomState>,
    /// In the same form, each with a `*` for any text.
    patterns: Vec<String>,
    /// The first of either.
    first: String,
    /// A quick first test, which most names fail: `prefixes[first]` has the `second_byte_bit` of
    /// each name that starts with the byte `first`, in either case.
    prefixes: Box<[u64; 256]>,
}

/// One of 64 bits, chosen by the low six bits of a byte.
#[inline]
fn second_byte_bit(byte: u8) -> u64 {
    1 << (byte % 64)
}

impl NameSet {
    /// One name or pattern to a line.
    pub fn new(list: &str) -> NameSet {
        NameSet::of(list.lines().map(fold_name).filter(|name| !name.is_empty()).collect())
    }

    /// The names are in the form of `normal_name`.
    pub fn of(names: Vec<String>) -> NameSet {
        let mut prefixes = Box::new([0; 256]);
        for name in &names {
            let spellings = |at: usize| match name.as_bytes().get(..=at) {
                Some(start) if !start.contains(&b'*') => {
                    vec![start[at], start[at].to_ascii_uppercase()]
                }
                _ if name.contains('*') => (0..=u8::MAX).collect(),
                _ => Vec::new(),
            };
            let seconds = spellings(1).into_iter().fold(0, |bits, it| bits | second_byte_bit(it));
            spellings(0).into_iter().for_each(|first| prefixes[usize::from(first)] |= seconds);
        }
        let first = names.first().cloned().unwrap_or_default();
        let (patterns, keys): (_, Vec<_>) = names.into_iter().partition(|name| name.contains('*'));
        NameSet { keys: keys.into_iter().collect(), patterns, first, prefixes }
    }

    /// The names, in the form of `normal_name`, unless some are patterns.
    pub fn keys(&self) -> Option<impl Iterator<Item = &str>> {
        self.patterns.is_empty().then(|| self.keys.iter().map(String::as_str))
    }

    pub fn first(&self) -> &str {
        &self.first
    }

    #[inline]
    pub fn contains(&self, name: &[u8]) -> bool {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        if let &[first, second, ..] = name
            && is_plain(first) & is_plain(second)
            && self.prefixes[usize::from(first)] & second_byte_bit(second) == 0
        {
            return false;
        }
        let name = normal_name(name);
        let fits = |pattern: &String| wildcard::fits(pattern.as_bytes(), name.as_bytes());
        self.keys.contains(&name) || self.patterns.iter().any(fits)
    }
}
