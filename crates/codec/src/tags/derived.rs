//! The column that says which values of a block's tags follow from a `Rule`. The tag's own column
//! then holds only the rest of each such value, which is mostly nothing.

use super::rule::Rule;
use crate::part::{Effort, OUT_OF_RANGE, PartReader, PartWriter};
use crate::{Column, ColumnId, DecodeResult, Extent, Need, Packing};
use p16_chess::game::{ParsedGame, set_at};

#[derive(Debug, Default)]
pub struct Derived {
    /// By rule, and then by game: 0 if the rule does not apply, and else 1 plus its number.
    /// A rule that applies to no game has an empty list.
    numbers: [Vec<u64>; Rule::ALL.len()],
    scratch: Vec<u8>,
}

impl Derived {
    /// What is left to store of a value of the block's game `row`.
    #[inline]
    pub fn rest<'a>(
        &mut self,
        rule: Rule,
        value: &'a [u8],
        game: &ParsedGame,
        row: usize,
    ) -> &'a [u8] {
        let Some((number, rest)) = rule.find(value, game, &mut self.scratch) else { return value };
        set_at(&mut self.numbers[rule as usize], row, number + 1);
        rest
    }

    fn rules(&self) -> impl Iterator<Item = Rule> {
        Rule::ALL.into_iter().filter(|&rule| !self.numbers[rule as usize].is_empty())
    }

    pub(crate) fn encode(mut self, games: usize, packing: &'static Packing) -> Option<Column> {
        let rules: Vec<u8> = self.rules().map(|rule| rule as u8).collect();
        let mut writer = PartWriter::new(packing);
        writer.byte_list(&rules, Effort::Noise);
        for numbers in self.numbers.iter_mut().filter(|numbers| !numbers.is_empty()) {
            numbers.resize(games, 0);
            writer.numbers(numbers);
        }
        (!rules.is_empty()).then(|| writer.finish(ColumnId::Derived))
    }

    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Derived> {
        let mut derived = Derived::default();
        for rule in input.byte_list(Rule::ALL.len())? {
            *derived.numbers.get_mut(usize::from(rule)).ok_or(OUT_OF_RANGE)? =
                input.each(extent.games)?;
        }
        Ok(derived)
    }

    /// The rules of this block whose tags are needed.
    #[inline]
    pub fn needed(&self, need: Need<'_>) -> impl Iterator<Item = Rule> {
        self.rules().filter(move |rule| need.wants_tag(rule.tag()))
    }

    /// Completes the needed tags of the block's game `row`. `game` must have all that their rules read.
    pub fn complete(
        &mut self,
        row: usize,
        need: Need<'_>,
        plies: usize,
        game: &mut ParsedGame,
    ) -> DecodeResult<()> {
        for rule in Rule::ALL {
            let number = self.numbers[rule as usize].get(row).and_then(|it| it.checked_sub(1));
            let Some(number) = number.filter(|_| need.wants_tag(rule.tag())) else { continue };
            self.scratch.clear();
            rule.write(number, game, plies, &mut self.scratch).ok_or(OUT_OF_RANGE)?;
            game.tags
                .add_to_value(rule.tag(), &self.scratch, rule.is_suffix())
                .ok_or(OUT_OF_RANGE)?;
        }
        Ok(())
    }
}
