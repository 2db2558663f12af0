//! Walks through a game of any variant, and states the question for each of its positions.

use super::ask::Asker;
use super::menu::Menu;
use super::story::{Past, Story};
use super::survey::Survey;
use crate::codec::best1::net::Listener;
use crate::rules::{AnyPosition, Board, Rules, Start};
use crate::word::{Outcome, Word};

pub struct Walk {
    position: AnyPosition,
    /// It is the position's own where that has one.
    board: Board,
    pub story: Story,
}

/// Room for the work on one position.
pub struct Desk {
    survey: Survey,
    menu: Menu,
    asker: Asker,
}

impl Default for Desk {
    fn default() -> Desk {
        Desk { survey: Survey::EMPTY, menu: Menu::EMPTY, asker: Asker::default() }
    }
}

impl Desk {
    /// The move of each choice in the last question.
    pub fn words(&self) -> &[Word] {
        &self.asker.words
    }

    pub fn is_check(&self) -> bool {
        self.survey.is_check
    }
}

impl Walk {
    /// `None` if the start is not valid.
    pub fn new(start: &Start, plies: usize, outcome: Outcome) -> Option<Walk> {
        Some(Walk {
            position: start.position()?,
            board: start.board(),
            story: Story::new(plies, outcome),
        })
    }

    #[inline(always)]
    pub fn board(&self) -> &Board {
        match &self.position {
            AnyPosition::Standard(position) => position.board(),
            AnyPosition::Variant(_) => &self.board,
        }
    }

    #[inline(always)]
    pub fn ask(&self, desk: &mut Desk, listener: &mut impl Listener) {
        desk.survey.renew(self.board());
        match &self.position {
            AnyPosition::Standard(position) => desk.menu.renew(position, &desk.survey),
            AnyPosition::Variant(rules) => desk.menu.set(&rules.legal_words()),
        }
        desk.asker.ask(self.board(), &desk.survey, &desk.menu, &self.story, listener);
    }

    /// `None` if the move is not legal.
    #[inline(always)]
    pub fn play(&mut self, word: Word) -> Option<()> {
        let step = match &mut self.position {
            AnyPosition::Standard(position) => position.advance(word),
            AnyPosition::Variant(rules) => rules.play(word).map(|_| self.board.play(word))?,
        };
        let [last, before, _] = self.story.recent;
        self.story.recent = [Past { word, mover: step.mover, victim: step.victim }, last, before];
        self.story.ply += 1;
        Some(())
    }
}
