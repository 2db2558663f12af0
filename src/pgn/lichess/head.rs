//! Scans plain tag lines and the empty line after them. Games mostly have the same tags as
//! the one before, so it compares the text with that game's frame before it parses any name.

use super::{below, equal, load};
use crate::game::{Frame, Head};

const BETWEEN: &[u8] = b"\"]\n[";
const CLOSING: &[u8] = b"\"]\n\n";

#[derive(Default)]
pub struct HeadScanner {
    /// The last frame, or as much of it as was scanned. It lacks its closing text.
    frame: Frame,
}

impl HeadScanner {
    /// Fills `head`, and returns its length.
    #[inline]
    pub fn scan(&mut self, text: &[u8], head: &mut Head) -> Option<usize> {
        head.clear_values();
        let (mut at, mut matched) = (0, 0);
        for slot in 0.. {
            let known =
                self.frame.slots.get(slot).map(|slot| &self.frame.text[matched..slot.gap as usize]);
            let len = match known.filter(|known| text[at..].starts_with(known)) {
                Some(known) => known.len(),
                None => {
                    self.frame.slots.truncate(slot);
                    self.frame.text.truncate(matched);
                    if slot > 0 && text[at..].starts_with(CLOSING) {
                        break;
                    }
                    self.scan_name(&text[at..])?
                }
            };
            (at, matched) = (at + len, matched + len);
            let end = value_end(text, at);
            head.push_value(&text[at..end]);
            at = end;
        }
        head.frame.clone_from(&self.frame);
        head.frame.text.extend_from_slice(CLOSING);
        Some(at + CLOSING.len())
    }

    /// Adds a slot for the text up to a value, and returns the length of that text.
    fn scan_name(&mut self, text: &[u8]) -> Option<usize> {
        let is_first = self.frame.slots.is_empty();
        let rest = text.strip_prefix(if is_first { &b"["[..] } else { BETWEEN })?;
        let (name, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        let len = text.len() - rest.strip_prefix(b" \"")?.len();
        // A later Event may start another game, which is for the splitter to say.
        if name.is_empty() || !is_first && name == b"Event" {
            return None;
        }
        self.frame.push(&text[..len], len - 2 - name.len()..len - 2);
        Some(len)
    }
}

/// The offset of the first quote, backslash or control byte. Only a quote can then match.
#[inline]
fn value_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let bytes = load(text, at);
        let stops = equal(bytes, b'"') | equal(bytes, b'\\') | below(bytes, b' ');
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}
