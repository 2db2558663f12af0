//! Finds the held text with which an input goes on. An equal text is preferred, then one that the
//! input is the start of, and then the longest that the input starts with.

use super::HeldTexts;
use crate::input::{CHUNK_BYTES, UncutText};
use p16_chess::error::Result;
use p16_read::archive::{Segment, start_key};

/// How the start of what is left of an input relates to a held text, which is given by its number.
#[derive(Clone, Copy)]
pub enum Match {
    /// The input goes on with all of that text.
    All(usize),
    /// The input ends inside that text, after this many bytes.
    Start(usize, usize),
}

/// From this many texts in a row on, an input is trusted to go on in the archive's order.
const LONG_CHAIN: usize = 64;
/// How many texts in a row are looked at, where an input starts with several.
const STEPS_AHEAD: usize = 4;
/// A start key that has led to so many other texts does not tell texts apart, and is given up.
const MOST_MISSES: usize = 64;

/// The held texts that the start of one text has matched so far.
#[derive(Default)]
pub struct Chain {
    last: Option<usize>,
    len: usize,
}

impl HeldTexts {
    /// Finds the held text with which an input goes on, after those that it has matched.
    pub fn find(&mut self, input: &mut UncutText, chain: &mut Chain) -> Result<Option<Match>> {
        let found = self.search(input, chain)?;
        if let Some(Match::All(number)) = found {
            self.used.insert(number);
            *chain = Chain { last: Some(number), len: chain.len + 1 };
        }
        Ok(found)
    }

    fn search(&mut self, input: &mut UncutText, chain: &Chain) -> Result<Option<Match>> {
        let next = chain.last.and_then(|last| self.after(last));
        let next =
            next.filter(|next| !self.used.contains(next) && !self.texts[*next].record.is_blank());
        // A long input mostly goes on as it did when it was packed, which spares the search.
        let is_long =
            |next: &usize| chain.len >= LONG_CHAIN || self.texts[*next].record.len >= CHUNK_BYTES;
        if let Some(next) = next.filter(is_long) {
            let Segment { len, checksum, .. } = self.texts[next].record;
            let start = input.peek(len);
            if start.len() == len && crc32fast::hash(&start) == checksum && self.is(next, &start)? {
                return Ok(Some(Match::All(next)));
            }
        }
        let Some(&longest) = self.lengths.last() else { return Ok(None) };
        let mut window = input.peek(longest + 1);
        let (equal, mut shorter): (Vec<_>, Vec<_>) = self
            .likely_starts(&window)
            .into_iter()
            .partition(|&number| self.texts[number].record.len == window.len());
        for number in equal {
            if self.is(number, &window)? {
                return Ok(Some(Match::All(number)));
            }
        }
        if (1..longest).contains(&window.len())
            && let Some(number) = self.find_longer(&window, next)?
        {
            return Ok(Some(Match::Start(number, window.len())));
        }
        // A longer text that was added later must not lead away from those that held the input.
        if shorter.len() > 1 {
            window = input.peek(STEPS_AHEAD * longest);
            let len = |number: usize| self.texts[number].record.len;
            let first_len = len(shorter[0]);
            if self.reach(&window, first_len, 1) == first_len {
                let reach = |&number: &usize| self.reach(&window, len(number), STEPS_AHEAD - 1);
                shorter.sort_by_cached_key(|number| std::cmp::Reverse(reach(number)));
            }
        }
        for number in shorter {
            let (len, is_blank) =
                (self.texts[number].record.len, self.texts[number].record.is_blank());
            if !is_blank && self.is(number, &window[..len])? {
                return Ok(Some(Match::All(number)));
            }
        }
        Ok(None)
    }

    /// How far `window` goes on from `start` with so many held texts at most, by their checksums.
    fn reach(&self, window: &[u8], start: usize, steps: usize) -> usize {
        if steps == 0 {
            return start;
        }
        let numbers = self.likely_starts(&window[start..]);
        let records = numbers.into_iter().map(|number| &self.texts[number].record);
        let mut lengths: Vec<usize> =
            records.filter(|it| !it.is_blank()).map(|it| it.len).collect();
        lengths.dedup();
        let reach = |len: usize| self.reach(window, start + len, steps - 1);
        lengths.into_iter().take(STEPS_AHEAD).map(reach).max().unwrap_or(start)
    }

    /// Finds a held text that starts with `start`: `next`, or one with the same start key.
    fn find_longer(&mut self, start: &[u8], next: Option<usize>) -> Result<Option<usize>> {
        self.learn_start_keys()?;
        let key = start_key(start);
        let tries_left = MOST_MISSES.saturating_sub(self.misses.get(&key).copied().unwrap_or(0));
        let is_longer = |number: &usize| {
            let record = &self.texts[*number].record;
            record.len > start.len() && !record.is_blank() && !self.used.contains(number)
        };
        let alike = self.by_start_key.get(&key).into_iter().flatten().copied();
        let candidates: Vec<usize> = next
            .into_iter()
            .filter(is_longer)
            .chain(alike.filter(is_longer).take(tries_left))
            .collect();
        for &number in &candidates {
            if self.starts_with(number, start)? {
                return Ok(Some(number));
            }
        }
        if !candidates.is_empty() {
            *self.misses.entry(key).or_default() += candidates.len();
        }
        Ok(None)
    }

    /// The unused texts that `window` starts with, going by their checksums. The longest come
    /// first, and among equals those that have lost no game.
    fn likely_starts(&self, window: &[u8]) -> Vec<usize> {
        let mut found = Vec::new();
        let (mut hasher, mut hashed) = (crc32fast::Hasher::new(), 0);
        for &len in self.lengths.range(..=window.len()) {
            hasher.update(&window[std::mem::replace(&mut hashed, len)..len]);
            let numbers = self.by_len_and_checksum.get(&(len, hasher.clone().finalize()));
            found.extend(numbers.into_iter().flatten().filter(|it| !self.used.contains(it)));
        }
        found.sort_by_key(|&number: &usize| {
            let record = &self.texts[number].record;
            (std::cmp::Reverse(record.len), record.state)
        });
        found
    }

    /// Whether a held text has this length. If not, a text of that length need not be looked at.
    pub fn has_len(&self, len: usize) -> bool {
        self.lengths.contains(&len)
    }

    /// Finds a held text that equals `text`.
    pub fn find_equal(&mut self, text: &[u8]) -> Result<Option<usize>> {
        let key = (text.len(), crc32fast::hash(text));
        let mut numbers = self.by_len_and_checksum.get(&key).cloned().unwrap_or_default();
        numbers.sort_by_key(|&number| self.texts[number].record.state);
        for number in numbers {
            if !self.used.contains(&number) && self.is(number, text)? {
                self.used.insert(number);
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}
