//! Scans plain tag lines and the empty line after them. Games mostly have the same tags as
//! the one before, so it compares the text with that game's `TagTemplate` before it parses any name.

use crate::game::{TagSection, TagTemplate};
use crate::pgn::swar::{self, below, equal, load};
use crate::rules::{AnyPosition, Standard, Start, Variant};

const BETWEEN: &[u8] = b"\"]\n[";
const CLOSING: &[u8] = b"\"]\n\n";
/// A game with more tags is left to the general reader, which needs less memory for each.
const MOST_TAGS: usize = 256;

/// The text before one value, if it is short, in a form that is compared without a loop.
#[derive(Clone, Copy)]
struct ValuePrefix {
    letters: [u64; 3],
    masks: [u64; 3],
    len: usize,
}

impl ValuePrefix {
    const CAPACITY: usize = 24;

    fn new(text: &[u8]) -> ValuePrefix {
        let ones = &[u8::MAX; ValuePrefix::CAPACITY][..text.len().min(ValuePrefix::CAPACITY)];
        let words = |text: &[u8]| [0, 8, 16].map(|at| load(text, at));
        // A longer text gets empty masks, so that it never matches.
        let masks = if text.len() > ValuePrefix::CAPACITY { [0; 3] } else { words(ones) };
        ValuePrefix { letters: words(text), masks, len: text.len() }
    }

    #[inline(always)]
    fn starts(&self, text: &[u8]) -> bool {
        text.get(..ValuePrefix::CAPACITY).is_some_and(|text| {
            (0..3)
                .fold(0, |wrong, at| wrong | load(text, 8 * at) & self.masks[at] ^ self.letters[at])
                == 0
        })
    }
}

#[derive(Default)]
pub struct TagScanner {
    /// The last frame, or as much of it as was scanned. It lacks its closing text.
    frame: TagTemplate,
    /// The text before the value, for each slot of the frame.
    prefixes: Vec<ValuePrefix>,
    /// The first slots of the frame that are named Result, and FEN or Variant.
    result: Option<usize>,
    start: Option<usize>,
}

impl TagScanner {
    /// Fills `section`, and returns its length.
    pub fn scan(&mut self, text: &[u8], section: &mut TagSection) -> Option<usize> {
        section.clear_values();
        let mut at = 0;
        for slot in 0.. {
            at += match self.prefixes.get(slot).filter(|prefix| prefix.starts(&text[at..])) {
                Some(prefix) => prefix.len,
                None => {
                    self.forget_from(slot);
                    if slot > 0 && text[at..].starts_with(CLOSING) {
                        break;
                    }
                    self.scan_name(&text[at..])?
                }
            };
            let end = value_end(text, at);
            section.push_value_from(text, at..end);
            at = end;
        }
        section.frame.clone_from(&self.frame);
        section.frame.text.extend_from_slice(CLOSING);
        Some(at + CLOSING.len())
    }

    /// Fills in the start of the section that was scanned last, and returns it if it is valid.
    pub fn read_start(&self, section: &TagSection, start: &mut Start) -> Option<AnyPosition> {
        if self.start.is_some() {
            return crate::game::read_start(start, section).ok();
        }
        start.variant = Variant::Standard;
        start.fen.clear();
        Some(AnyPosition::Standard(Standard::START))
    }

    /// The Result tag of the section that was scanned last.
    pub fn result<'a>(&self, section: &'a TagSection) -> Option<&'a [u8]> {
        section.value(self.result?)
    }

    fn forget_from(&mut self, slot: usize) {
        self.prefixes.truncate(slot);
        self.frame.slots.truncate(slot);
        self.frame.text.truncate(self.frame.slots.last().map_or(0, |last| last.gap as usize));
        self.result = self.result.filter(|&known| known < slot);
        self.start = self.start.filter(|&known| known < slot);
    }

    /// Adds a slot for the text up to a value, and returns the length of that text.
    fn scan_name(&mut self, text: &[u8]) -> Option<usize> {
        let slot = self.prefixes.len();
        let rest = text.strip_prefix(if slot == 0 { &b"["[..] } else { BETWEEN })?;
        let (name, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        let len = text.len() - rest.strip_prefix(b" \"")?.len();
        // A later Event may start another game, which is for the splitter to say.
        if name.is_empty() || slot > 0 && name.eq_ignore_ascii_case(b"Event") || slot == MOST_TAGS {
            return None;
        }
        if name == b"Result" {
            self.result.get_or_insert(slot);
        } else if name.eq_ignore_ascii_case(b"Result") {
            return None;
        } else if name.eq_ignore_ascii_case(b"FEN") || name.eq_ignore_ascii_case(b"Variant") {
            self.start.get_or_insert(slot);
        }
        self.frame.push(&text[..len], len - 2 - name.len()..len - 2);
        self.prefixes.push(ValuePrefix::new(&text[..len]));
        Some(len)
    }
}

/// The offset of the first quote, backslash or control byte. Only a quote can then match.
#[inline(always)]
fn value_end(text: &[u8], at: usize) -> usize {
    swar::find(text, at, |bytes| equal(bytes, b'"') | equal(bytes, b'\\') | below(bytes, b' '))
}
