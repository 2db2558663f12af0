//! Makes a template for a text that no recent template fits: it finds the numbers and the lines of
//! moves, and gives each a list. Any template that fits its text is correct.

use foldhash::HashMap;

use super::branches::{Branch, Branches, Origin};
use super::choose::NEIGHBOURS;
use super::line::{LineForm, may_be_move, move_text};
use super::number::{NumberForm, digits_at};
use super::predict::GIVEN_LISTS;
use super::template::{Field, LINE_LISTS};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::{parse_move, swar};

/// The numbers and the lines that come once a block has all the lists that it may have.
const SPARE_NUMBERS: u8 = GIVEN_LISTS;
const SPARE_LINES: u8 = SPARE_NUMBERS + 1;
const MOST_LISTS: usize = 250;

/// This many bytes before a field choose its list.
const LABEL_BYTES: usize = 4;
/// Fields with next to no text between them, as in `+0+0-1`, get a list each, up to this many.
const LONGEST_ROW: usize = 6;

/// What the encoder knows of a list.
#[derive(Clone, Default)]
pub struct ListInfo {
    /// The lists of the numbers before it in its first template, the nearest first.
    pub neighbours: Vec<u8>,
    last_form: NumberForm,
}

#[derive(PartialEq, Eq, Hash)]
struct Label {
    text: u64,
    /// The list of the field before, if the text is too short to tell lists apart.
    follows: Option<u8>,
    /// For a number, its fields of sixty.
    kind: Option<u8>,
}

pub struct Learner {
    pub lists: Vec<ListInfo>,
    labels: HashMap<Label, u8>,
    /// The lists of the fields of the current template so far.
    used: Vec<u8>,
    /// How many of the last fields followed another with next to no text between.
    row: usize,
    bytes: Vec<u8>,
    scratch: Vec<u8>,
}

impl Default for Learner {
    fn default() -> Learner {
        Learner {
            lists: vec![ListInfo::default(); usize::from(SPARE_LINES + LINE_LISTS)],
            labels: HashMap::default(),
            used: Vec::new(),
            row: 0,
            bytes: Vec::new(),
            scratch: Vec::new(),
        }
    }
}

/// Where a text is within its side lines and comments.
#[derive(Default)]
struct Nesting {
    depth: u16,
    is_in_comment: bool,
    /// Whether the innermost side line has had a move, and the same for the comment.
    side_line_has_begun: bool,
    comment_has_line: bool,
}

impl Nesting {
    fn see(&mut self, byte: u8) {
        match (byte, self.is_in_comment) {
            (b'{' | b'}', _) => (self.is_in_comment, self.comment_has_line) = (byte == b'{', false),
            (b'(', false) => {
                (self.depth, self.side_line_has_begun) = (self.depth.saturating_add(1), false)
            }
            (b')', false) => {
                (self.depth, self.side_line_has_begun) = (self.depth.saturating_sub(1), true)
            }
            _ => {}
        }
    }

    /// Where a line that starts here may branch off, the likeliest first.
    fn origins(&self) -> impl Iterator<Item = Origin> + use<> {
        let from = |branch, depth| Some(Origin { branch, depth });
        let origins = match (self.depth, self.is_in_comment) {
            (depth @ 1.., false) if self.side_line_has_begun => {
                [from(Branch::Continues, depth), None, None, None]
            }
            (depth @ 1.., false) => [from(Branch::Instead, depth - 1), None, None, None],
            (depth, _) => [
                from(Branch::Instead, depth),
                from(Branch::After, depth),
                from(Branch::Earlier, 0).filter(|_| depth == 0),
                from(Branch::Continues, depth.saturating_add(1)).filter(|_| self.comment_has_line),
            ],
        };
        origins.into_iter().flatten()
    }
}

impl Learner {
    /// Replaces `out` by a stored template for a text. `branches` must have started on that text.
    pub fn learn(
        &mut self,
        text: &[u8],
        branches: &mut Branches,
        game: &ParsedGame,
        out: &mut Vec<u8>,
    ) {
        out.clear();
        self.used.clear();
        let (mut nesting, mut copied, mut at) = (Nesting::default(), 0, 0);
        while let Some(&byte) = text.get(at) {
            let before = at.checked_sub(1).map_or(b' ', |before| text[before]);
            let label = &text[copied..at];
            let mut found = None;
            if byte.is_ascii_alphanumeric() && !before.is_ascii_alphanumeric() {
                found =
                    self.line((text, at), &nesting, branches, game).map(|(origin, form, end)| {
                        nesting.comment_has_line = true;
                        nesting.side_line_has_begun |= !nesting.is_in_comment;
                        (Field::Line { list: self.list(label, None), form, origin }, end)
                    });
            }
            // A digit after a file's letter is most likely a square.
            let is_number = byte.is_ascii_digit() && !(b'a'..=b'h').contains(&before);
            if found.is_none()
                && (is_number || matches!(text[at..], [b'+' | b'-', b'0'..=b'9', ..]))
            {
                found = self.number(text, at, label);
            }
            if let Some((field, end)) = found {
                field.write(label, out);
                (copied, at) = (end, end);
            } else {
                nesting.see(byte);
                at += digits_at(text, at).max(1);
            }
        }
        Field::End.write(&text[copied..], out);
    }

    /// The longest line that starts at `at`, and its end. It is opened in `branches`.
    fn line(
        &mut self,
        (text, at): (&[u8], usize),
        nesting: &Nesting,
        branches: &mut Branches,
        game: &ParsedGame,
    ) -> Option<(Origin, LineForm, usize)> {
        let is_in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b' ');
        let number_len = text[at..].iter().take(8).take_while(is_in_number).count();
        let pattern =
            parse_move(Some(move_text(text, at + number_len)).filter(|it| may_be_move(it))?)?;
        let first = branches.words.len();
        let mut read = |form: LineForm, start, branches: &mut Branches| {
            branches.words.truncate(first);
            self.bytes.clear();
            form.read((text, at), start, &mut branches.words, &mut self.bytes, &mut self.scratch)
        };
        let (mut best, mut best_end) = (None, at);
        for origin in nesting.origins() {
            let start =
                branches.start(origin, game).filter(|start| { *start }.make(pattern).is_some());
            let Some(start) = start else { continue };
            for form in LineForm::all() {
                let end = read(form, start, branches);
                if end > best_end {
                    (best, best_end) = (Some((origin, form, start)), end);
                }
            }
        }
        branches.words.truncate(first);
        let (origin, form, start) = best?;
        read(form, start, branches);
        branches.open(origin, start, first);
        Some((origin, form, best_end))
    }

    fn number(&mut self, text: &[u8], at: usize, label: &[u8]) -> Option<(Field, usize)> {
        // Digits before `=` are part of a name, as in `R50=49`.
        let (plain, end) = NumberForm::of(text, at).filter(|it| text.get(it.1) != Some(&b'='))?;
        let list = self.list(label, Some(plain.sixties()));
        // `-0.10` does not show whether `0.10` would have a plus, but the list's last number may.
        let form = &mut self.lists[usize::from(list)].last_form;
        let usual = plain.with_habits_of(*form);
        *form = if usual.read(text, at).is_some() { usual } else { plain };
        Some((Field::Number { list, form: *form }, end))
    }

    /// The list of a field that follows this text. `kind` is none for a line.
    fn list(&mut self, text: &[u8], kind: Option<u8>) -> u8 {
        let follows = self.used.last().copied().filter(|_| text.len() < 2);
        self.row = if follows.is_some() { self.row + 1 } else { 0 };
        let text = swar::first(&text[text.len().saturating_sub(LABEL_BYTES)..]);
        let label = Label { text, follows: follows.filter(|_| self.row < LONGEST_ROW), kind };
        let (count, spare) =
            if kind.is_some() { (1, SPARE_NUMBERS) } else { (LINE_LISTS, SPARE_LINES) };
        let list = match self.labels.get(&label) {
            Some(&list) => list,
            None if self.lists.len() >= MOST_LISTS => spare,
            None => {
                let list = self.lists.len() as u8;
                let neighbours = self.used.iter().rev().take(NEIGHBOURS).copied().collect();
                let info = ListInfo { neighbours, ..ListInfo::default() };
                self.lists.extend(std::iter::repeat_n(info, count.into()));
                self.labels.insert(label, list);
                list
            }
        };
        self.used.push(list);
        list
    }
}
