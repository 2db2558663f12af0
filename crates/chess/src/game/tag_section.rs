//! All of a game's text before its movetext: the tags, and whatever stands around them.
//! The values are cut out of it, because many games share what is left.

use std::borrow::Cow;
use std::ops::Range;

use super::{append, decode_text};

/// The place of one tag in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub name_start: u32,
    pub name_end: u32,
    /// Where the value goes.
    pub gap: u32,
}

/// The text of a tag section with its values cut out, and the places where they go.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct TagTemplate {
    pub text: Vec<u8>,
    pub slots: Vec<Slot>,
}

impl TagTemplate {
    /// Whether a comment may stand among the tags.
    pub fn has_comment(&self) -> bool {
        memchr::memchr2(b'{', b';', &self.text).is_some()
    }

    #[inline]
    pub fn name(&self, slot: Slot) -> &[u8] {
        &self.text[slot.name_start as usize..slot.name_end as usize]
    }

    /// Appends the text up to a tag's value. `name` is where the name is in `text`.
    #[inline]
    pub fn push(&mut self, text: &[u8], name: Range<usize>) {
        let base = self.text.len();
        self.text.extend_from_slice(text);
        self.slots.push(Slot {
            name_start: (base + name.start) as u32,
            name_end: (base + name.end) as u32,
            gap: self.text.len() as u32,
        });
    }
}

impl Clone for TagTemplate {
    fn clone(&self) -> TagTemplate {
        TagTemplate { text: self.text.clone(), slots: self.slots.clone() }
    }

    /// Keeps the buffers, which the derived method would not.
    fn clone_from(&mut self, source: &TagTemplate) {
        self.text.clone_from(&source.text);
        self.slots.clone_from(&source.slots);
    }
}

/// A frame and a value for each of its slots. Values are as written, escapes and all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagSection {
    pub frame: TagTemplate,
    values: Vec<u8>,
    ends: Vec<u32>,
}

impl TagSection {
    pub(super) fn with_room() -> TagSection {
        const TAGS: usize = 24;
        let text = || Vec::with_capacity(16 * TAGS);
        let frame = TagTemplate { text: text(), slots: Vec::with_capacity(TAGS) };
        TagSection { frame, values: text(), ends: Vec::with_capacity(TAGS) }
    }

    pub fn clear(&mut self) {
        self.frame.text.clear();
        self.frame.slots.clear();
        self.clear_values();
    }

    /// Replaces the section by these tags, one on each line, and an empty line.
    pub fn set_plain<'a>(&mut self, tags: impl IntoIterator<Item = (&'a str, &'a str)>) {
        self.clear();
        for (name, value) in tags {
            let lead: &[u8] = if self.ends.is_empty() { b"[" } else { b"\"]\n[" };
            self.frame.push(
                &[lead, name.as_bytes(), b" \""].concat(),
                lead.len()..lead.len() + name.len(),
            );
            self.push_value(value.as_bytes());
        }
        self.frame.text.extend_from_slice(b"\"]\n\n");
    }

    pub fn clear_values(&mut self) {
        self.values.clear();
        self.ends.clear();
    }

    #[inline]
    pub fn push_value(&mut self, value: &[u8]) {
        self.push_value_with(|out| out.extend_from_slice(value));
    }

    /// Adds `text[place]` as a value.
    #[inline(always)]
    pub fn push_value_from(&mut self, text: &[u8], place: Range<usize>) {
        self.push_value_with(|out| append(out, text, place));
    }

    /// Adds the value that `write` appends.
    #[inline(always)]
    pub fn push_value_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.values);
        self.ends.push(self.values.len() as u32);
    }

    #[inline]
    pub fn values(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            &self.values[std::mem::replace(&mut start, end as usize)..end as usize]
        })
    }

    /// Names and values, in the order of the text.
    #[inline]
    pub fn tags(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.frame.slots.iter().map(|&slot| self.frame.name(slot)).zip(self.values())
    }

    /// The value of the first tag of that name.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<&[u8]> {
        self.find_by(name.len(), |other| other == name)
    }

    /// Like `find`, but another letter case counts where this spelling is absent.
    #[inline]
    pub fn find_in_any_case(&self, name: &[u8]) -> Option<&[u8]> {
        self.find(name).or_else(|| self.find_by(name.len(), |it| it.eq_ignore_ascii_case(name)))
    }

    #[inline]
    fn find_by(&self, len: usize, is_it: impl Fn(&[u8]) -> bool) -> Option<&[u8]> {
        let fits = |&slot: &Slot| {
            (slot.name_end - slot.name_start) as usize == len && is_it(self.frame.name(slot))
        };
        self.value(self.frame.slots.iter().position(fits)?)
    }

    /// The value of a slot.
    #[inline]
    pub fn value(&self, slot: usize) -> Option<&[u8]> {
        let end = *self.ends.get(slot)? as usize;
        Some(&self.values[slot.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..end])
    }

    /// Puts a text at the end or at the start of the value of the first tag of that name.
    pub fn add_to_value(&mut self, name: &[u8], text: &[u8], is_at_end: bool) -> Option<()> {
        let slot = self.frame.slots.iter().position(|&slot| self.frame.name(slot) == name)?;
        let len = self.value(slot)?.len();
        let at = self.ends[slot] as usize - if is_at_end { 0 } else { len };
        self.values.splice(at..at, text.iter().copied());
        self.ends[slot..].iter_mut().for_each(|end| *end += text.len() as u32);
        Some(())
    }

    /// Appends the text.
    pub fn write(&self, out: &mut Vec<u8>) {
        let mut frame = 0;
        let mut values = 0;
        for (slot, &end) in self.frame.slots.iter().zip(&self.ends) {
            append(out, &self.frame.text, frame..slot.gap as usize);
            append(out, &self.values, values..end as usize);
            frame = slot.gap as usize;
            values = end as usize;
        }
        out.extend_from_slice(&self.frame.text[frame..]);
    }

    /// A value as its writer meant it: in Unicode, with `\"` and `\\` read as one letter each.
    pub fn unescape(value: &[u8]) -> Cow<'_, str> {
        if !value.contains(&b'\\') {
            return decode_text(value);
        }
        let mut plain = Vec::with_capacity(value.len());
        let mut bytes = value.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            plain.push(
                bytes
                    .next_if(|&next| byte == b'\\' && matches!(next, b'"' | b'\\'))
                    .unwrap_or(byte),
            );
        }
        Cow::Owned(decode_text(&plain).into_owned())
    }
}
