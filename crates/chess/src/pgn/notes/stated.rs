//! Reads the values in the comments of a game's main line, and decides what its scores mean.

use super::scan::{ScoreForm, Value, WrittenScore, for_each_value, inside};
use crate::game::style::PlyPart;
use crate::game::{Clock, ParsedGame, Score, StatedValues, decode_text, facts};
use crate::pgn::read::lex::{Lexer, TokenKind};
use crate::pgn::render::{predict, template};
use crate::word::Color;

/// Passes on each value in the comments of a note that are not in a side line.
fn for_each_in_note(note: &[u8], mut each: impl FnMut(Value<'_>)) {
    let (mut lexer, mut depth) = (Lexer::new(note, 0), 0usize);
    loop {
        let token = lexer.next();
        match token.kind {
            TokenKind::End => return,
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine => depth = depth.saturating_sub(1),
            TokenKind::Comment if depth == 0 => {
                for_each_value(&decode_text(inside(lexer.text(&token))), |_, value| each(value));
            }
            _ => {}
        }
    }
}

/// Gives a ply a value, unless it has one.
fn set<T: Copy + Default + PartialEq>(list: &mut Vec<T>, plies: usize, ply: usize, value: T) {
    if value != T::default() && ply < plies {
        list.resize(plies, T::default());
        list[ply] = if list[ply] == T::default() { value } else { list[ply] };
    }
}

/// Fills in `game.stated`. The game needs its start, words, clocks, evaluations and layout, and for
/// the times its tag TimeControl.
pub fn read_stated(game: &mut ParsedGame) {
    let plies = game.words.len();
    let mut stated = std::mem::take(&mut game.stated);
    stated.clear();
    let mut written: Vec<Option<WrittenScore>> = Vec::new();
    let (mut profile, mut last_eval_command) = (Vec::new(), None);
    // In a daily game, chess.com's timestamps do not count tenths of a second.
    let is_daily =
        game.tags.find_in_any_case(b"TimeControl").is_some_and(|it| it.starts_with(b"1/"));
    let mut read = |text: &[u8], ply: usize| {
        for_each_in_note(text, |value| match value {
            Value::Left(Some(left)) => set(&mut stated.clocks, plies, ply, left),
            Value::Spent(Some(spent)) => set(&mut stated.spent, plies, ply, spent),
            Value::Timestamp(Some(tenths)) if !is_daily => {
                set(&mut stated.spent, plies, ply, Clock::from_millis(100 * u64::from(tenths)));
            }
            // The first `[%eval]` of a move counts, so a depth that is not its own does not.
            Value::Depth(_) | Value::EvalCommand(..) if last_eval_command == Some(ply) => {}
            Value::EvalCommand(score, depth) if ply < plies => {
                set(&mut stated.scores, plies, ply, score);
                last_eval_command = Some(ply);
                stated.depths.get_mut(ply).map(Option::take);
                set(&mut stated.depths, plies, ply, depth);
            }
            Value::Depth(depth) => set(&mut stated.depths, plies, ply, depth),
            // Where a comment has both, the engine's own score may stand for a mate by a large number.
            Value::Score(Some(score)) if score.form == ScoreForm::Tcec && ply < written.len() => {
                written[ply] = Some(score);
            }
            Value::Score(score) => set(&mut written, plies, ply, score),
            Value::Profile(list) if profile.is_empty() => profile = list.to_vec(),
            _ => {}
        });
    };
    // A comment before the first move is about no move, but may list the evaluations of all.
    let tags = &game.tags.frame;
    read(&tags.text[tags.slots.last().map_or(0, |slot| slot.gap as usize)..], plies);
    let (mut edits, mut note) = (game.edits.iter().peekable(), Vec::new());
    for ply in 0..plies {
        let values = predict::values(game, ply);
        let mut template = values.note_kind().map_or(&[][..], |kind| &game.style.notes[kind]);
        while let Some(edit) = edits.next_if(|edit| edit.ply == ply) {
            match edit.piece {
                PlyPart::Lead => read(edit.text, plies),
                PlyPart::Note => template = edit.text,
                PlyPart::Move => {}
            }
        }
        note.clear();
        template::expand(template, values, &mut note);
        read(&note, ply);
    }
    drop(edits);
    for (ply, score) in
        scores_for_white(&written, game.start.board().turn()).into_iter().enumerate()
    {
        set(&mut stated.scores, plies, ply, score);
    }
    add_profile(&profile, plies, &mut stated);
    game.stated = stated;
}

/// Whether the scores of a form that does not say so are the mover's, if the game leaves no doubt.
/// Once one side is clearly ahead, the mover's scores change their sign with each ply.
fn are_the_movers(written: &[Option<WrittenScore>]) -> Option<bool> {
    const CLEARLY_AHEAD: i32 = 100;
    let is_ahead = |score: Option<WrittenScore>| {
        score.filter(|it| it.is_mate || it.number.abs() >= CLEARLY_AHEAD).map(|it| it.number > 0)
    };
    let pairs = written.windows(2).filter_map(|pair| is_ahead(pair[0]).zip(is_ahead(pair[1])));
    let (changes, all) =
        pairs.fold((0, 0), |(changes, all), (a, b)| (changes + usize::from(a != b), all + 1));
    (all >= 4 && 10 * changes.min(all - changes) <= all).then_some(2 * changes > all)
}

/// The evaluation after each move, from White's side.
fn scores_for_white(written: &[Option<WrittenScore>], first_mover: Color) -> Vec<Option<Score>> {
    let are_the_movers = are_the_movers(written);
    // 1 for a move of White's, and -1 for one of Black's.
    let mover =
        |ply: usize| if ply.is_multiple_of(2) == (first_mover == Color::White) { 1 } else { -1 };
    let for_white = |ply: usize, score: WrittenScore| {
        let is_the_movers = match score.form {
            _ if mover(ply) == 1 || score.number == 0 => false,
            ScoreForm::Cutechess => true,
            ScoreForm::Tcec => false,
            ScoreForm::Arena | ScoreForm::Unknown => are_the_movers?,
        };
        Some(if is_the_movers { -score.number } else { score.number })
    };
    // The mover mates after an odd number of plies, and a mate in one ply ends the game. An engine
    // that says otherwise counts something else.
    let is_false_end = |ply: usize, number: i32| number == mover(ply) && ply + 1 < written.len();
    let mut counts_plies = [true; 2];
    for (ply, score) in written.iter().enumerate() {
        if let Some(number) = score.filter(|it| it.is_mate).and_then(|it| for_white(ply, it)) {
            counts_plies[ply % 2] &=
                (number % 2 != 0) == (number.signum() == mover(ply)) && !is_false_end(ply, number);
        }
    }
    let meaning = |(ply, score): (usize, &Option<WrittenScore>)| {
        let (score, number) = score.and_then(|it| Some((it, for_white(ply, it)?)))?;
        // An engine counts from the position before its move.
        match score.form {
            _ if !score.is_mate => Some(Score::Centipawns(number)),
            ScoreForm::Cutechess | ScoreForm::Tcec => {
                counts_plies[ply % 2].then_some(Score::Mate(number / 2))
            }
            ScoreForm::Arena if number.signum() == mover(ply) => {
                (!is_false_end(ply, number)).then_some(Score::Mate(number - mover(ply)))
            }
            ScoreForm::Arena => Some(Score::Mate(number)),
            ScoreForm::Unknown => None,
        }
    };
    written.iter().enumerate().map(meaning).collect()
}

/// Adds ChessBase's list of evaluations: the plies of its first and last position, and then White's
/// centipawns in each. A mate is 30,000 less its plies.
fn add_profile(list: &[u8], plies: usize, stated: &mut StatedValues) {
    const MATE: i32 = 30_000;
    const LONGEST_MATE: i32 = 1000;
    let number = |text: &[u8]| match text.trim_ascii() {
        [b'-', digits @ ..] => Some(-i32::try_from(facts::number(digits)?).ok()?),
        digits => facts::number(digits)?.try_into().ok(),
    };
    let numbers: Option<Vec<i32>> = list.split(|&byte| byte == b',').map(number).collect();
    let Some(&[first @ (0..), last @ (0..), ref numbers @ ..]) = numbers.as_deref() else { return };
    if (first as usize..last as usize + 1).len() != numbers.len() {
        return;
    }
    for (position, &number) in (first as usize..).zip(numbers) {
        let score = match MATE - number.abs() {
            ..0 => None,
            left @ 0..LONGEST_MATE => Some(Score::Mate(number.signum() * ((left + 1) / 2))),
            _ => Some(Score::Centipawns(number)),
        };
        match position.checked_sub(1) {
            None => stated.first_score = score,
            Some(ply) => set(&mut stated.scores, plies, ply, score),
        }
    }
}
