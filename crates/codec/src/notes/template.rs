//! The templates of a block. A template is a row of items, each of which is some text and a field.

use super::branches::{Branch, Origin};
use super::line::LineForm;
use super::number::NumberForm;
use super::predict::GIVEN_LISTS;
use crate::DecodeResult;
use crate::part::{OUT_OF_RANGE, PartReader, write_bytes, write_varint};
use p16_chess::pgn::swar::{self, ShortText, load};

/// A line takes this many lists in a row: which line it repeats, for how many moves, and how many
/// new moves follow.
pub const LINE_LISTS: u8 = 3;

const NUMBER: u8 = 0;
/// The kinds of field from 1 up are lines.
const BRANCHES: [Branch; 4] = [Branch::Instead, Branch::After, Branch::Continues, Branch::Earlier];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Number { list: u8, form: NumberForm },
    Line { list: u8, form: LineForm, origin: Origin },
    End,
}

impl Field {
    /// Appends an item to a stored template.
    pub fn write(self, text: &[u8], out: &mut Vec<u8>) {
        write_bytes(text, out);
        match self {
            Field::Number { list, form } => out.extend([NUMBER, list, form.0]),
            Field::Line { list, form, origin } => {
                out.extend([1 + origin.branch as u8, list, form.byte()]);
                write_varint(origin.depth.into(), out);
            }
            Field::End => {}
        }
    }

    /// A block has `lists` lists, with the given ones.
    fn read(input: &mut PartReader<'_>, lists: usize) -> Option<Field> {
        if input.rest().is_empty() {
            return Some(Field::End);
        }
        let [kind, list, form] = input.array().ok()?;
        let count = if kind == NUMBER { 1 } else { LINE_LISTS };
        if list < GIVEN_LISTS || usize::from(list) + usize::from(count) > lists {
            return None;
        }
        let Some(branch) = kind.checked_sub(1) else {
            return Some(Field::Number { list, form: NumberForm(form) });
        };
        let (branch, depth) = (*BRANCHES.get(usize::from(branch))?, input.varint().ok()?);
        let origin = Origin { branch, depth: depth.try_into().ok()? };
        Some(Field::Line { list, form: LineForm::from_byte(form)?, origin })
    }
}

#[derive(Clone, Copy)]
pub struct Item {
    /// The text itself if it has at most eight bytes, and else its place in `Templates::texts`.
    text: u64,
    len: u32,
    pub field: Field,
}

#[derive(Default)]
pub struct Templates {
    items: Vec<Item>,
    /// By template, the items up to its end.
    ends: Vec<u32>,
    texts: Vec<u8>,
}

impl Templates {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Adds a template in its stored form.
    pub fn push(&mut self, stored: &[u8], lists: usize) -> DecodeResult<()> {
        let mut input = PartReader::new(stored, 0);
        loop {
            let bytes = input.bytes()?;
            let mut text = swar::first(bytes);
            if bytes.len() > 8 {
                text = self.texts.len() as u64;
                self.texts.extend_from_slice(bytes);
            }
            let field = Field::read(&mut input, lists).ok_or(OUT_OF_RANGE)?;
            self.items.push(Item { text, len: bytes.len() as u32, field });
            if field == Field::End {
                self.ends.push(self.items.len() as u32);
                return Ok(());
            }
        }
    }

    #[inline]
    pub fn items(&self, template: u32) -> &[Item] {
        let start = template.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.items[start as usize..self.ends[template as usize] as usize]
    }

    fn long_text(&self, item: &Item) -> &[u8] {
        &self.texts[item.text as usize..][..item.len as usize]
    }

    /// The end of an item's text, if `text` has that at `at`.
    #[inline(always)]
    pub fn read_text(&self, item: &Item, text: &[u8], at: usize) -> Option<usize> {
        let (len, end) = (item.len as usize, at + item.len as usize);
        let is_there = match len {
            0 => true,
            1..=8 => {
                end <= text.len() && ShortText { letters: item.text, len }.starts(load(text, at))
            }
            _ => text[at..].starts_with(self.long_text(item)),
        };
        is_there.then_some(end)
    }

    #[inline(always)]
    pub fn write_text(&self, item: &Item, out: &mut Vec<u8>) {
        match item.len as usize {
            len @ 0..=8 => ShortText { letters: item.text, len }.write(out),
            _ => out.extend_from_slice(self.long_text(item)),
        }
    }
}
