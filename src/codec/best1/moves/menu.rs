//! The legal moves of a position, by piece. In standard chess they follow from its survey.

use super::survey::{Survey, each_screen};
use crate::rules::Standard;
use crate::rules::attacks::{self, RANK_1};
use crate::word::{Action, Role, Square, Word};

/// The moves to choose from. A pawn that reaches the last rank has four.
pub struct Menu {
    pub movers: u64,
    /// For each of those pieces.
    pub targets: [u64; 64],
    /// Drops, and promotions to a king.
    pub others: Vec<Word>,
}

impl Menu {
    pub const EMPTY: Menu = Menu { movers: 0, targets: [0; 64], others: Vec::new() };

    /// The legal moves of standard chess. Tests hold them equal to shakmaty's.
    #[inline(always)]
    pub fn renew(&mut self, position: &Standard, survey: &Survey) {
        let (board, king) = (position.board(), position.king());
        let (side, us, them, free) = (board.turn(), board.us(), board.them(), !board.occupied());
        let checkers = if survey.is_check { position.checkers() } else { 0 };
        let allowed = match checkers.count_ones() {
            0 => !us,
            1 => checkers | attacks::between(king, Square::first(checkers)),
            _ => 0,
        };
        let pawns = board.role(Role::Pawn) & us;
        for from in Square::each(us & !pawns) {
            self.targets[from.index()] = survey.attacks[from.index()] & allowed;
        }
        for from in Square::each(pawns) {
            let step = attacks::forward(side, from.bit()) & free;
            let second = attacks::forward(side, step & RANK_1 << (2 + 3 * side as u32)) & free;
            let captures = survey.attacks[from.index()] & them;
            self.targets[from.index()] = (step | second | captures) & allowed;
        }
        each_screen(board, king, them, |sniper, between| {
            self.targets[Square::first(between & !free).index()] &= between | sniper.bit();
        });
        for from in Square::each(attacks::pawns(side.other(), board.passed()) & pawns) {
            let to = Square::first(board.passed());
            self.targets[from.index()] |= if position.is_safe(from, to) { to.bit() } else { 0 };
        }
        let mut steps = survey.attacks[king.index()] & !us & !survey.theirs;
        for (long, empty, safe) in [
            (false, 0x0001_0100_0000_0000, 0x0001_0101_0000_0000),
            (true, 0x0101_0100, 0x01_0101_0000),
        ] {
            let rank = 7 * side as u32;
            if position.may_castle(side, long)
                & (empty << rank & !free | safe << rank & survey.theirs == 0)
            {
                steps |= Word::castling(side, long).to().bit();
            }
        }
        (self.targets[king.index()], self.movers) = (steps, 0);
        for (from, &targets) in self.targets.iter().enumerate() {
            self.movers |= u64::from(targets != 0) << from & us;
        }
        self.others.clear();
    }

    /// The moves of a list.
    pub fn set(&mut self, words: &[Word]) {
        (self.movers, self.targets) = (0, [0; 64]);
        self.others.clear();
        for &word in words {
            match word.action() {
                Action::Move { from, to, promotion } if promotion != Role::King => {
                    self.movers |= from.bit();
                    self.targets[from.index()] |= to.bit();
                }
                _ => self.others.push(word),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;
    use crate::rules::{Rules, Start, VariantRules};

    #[test]
    fn the_menu_holds_just_the_moves_that_shakmaty_allows() {
        let (mut random, start) = (Random::new(11), Start::default());
        let (mut survey, mut tuned, mut plain) = (Survey::EMPTY, Menu::EMPTY, Menu::EMPTY);
        for _ in 0..400 {
            let (mut position, mut rules) = (Standard::START, VariantRules::new(&start).unwrap());
            for word in random.words(&start, 150) {
                survey.renew(position.board());
                tuned.renew(&position, &survey);
                plain.set(&rules.legal_words());
                assert_eq!(tuned.movers, plain.movers);
                for from in Square::each(plain.movers) {
                    assert_eq!(tuned.targets[from.index()], plain.targets[from.index()], "{from}");
                }
                position.play(word);
                rules.play(word);
            }
        }
    }
}
