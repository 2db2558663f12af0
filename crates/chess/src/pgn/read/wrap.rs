//! Finds the rule by which a game's movetext was broken into lines.

use crate::game::style::{BreakText, Breaks, Fill, Wrap};
use crate::pgn::render::wrap::{Wrapper, may_break_in_comment, wrap_by_rule};

#[derive(Default)]
pub struct WrapFinder {
    wrapper: Wrapper,
    /// The rule of the last game, which is tried first.
    last: Wrap,
    trial: Vec<u8>,
    /// How many games go without a search for a better rule, because the last found no exact one.
    searches_to_skip: u32,
}

impl WrapFinder {
    fn list_wrong(&self, wrap: Wrap, body: &[u8], wrong: &mut Vec<u32>) {
        wrong.clear();
        self.wrapper.walk(wrap, |number, at, expected| {
            let breaks = body[at] == b'\n';
            if breaks != expected {
                wrong.push(number as u32);
            }
            breaks
        });
    }

    /// Finds a rule that makes `body` from `line`, which has a space for each of its line feeds.
    /// Gives `Breaks::Nowhere` if the line feeds are better kept as text.
    pub fn infer(
        &mut self,
        body: &[u8],
        line: &[u8],
        seam: BreakText,
        wrong: &mut Vec<u32>,
    ) -> Wrap {
        wrong.clear();
        let feeds = memchr::memchr_iter(b'\n', body).count();
        if feeds == 0 {
            // Short games keep the file's rule, so that they share its style.
            return if body.len() < usize::from(self.last.width) {
                self.last
            } else {
                Wrap::default()
            };
        }
        let lengths = || body.split(|&byte| byte == b'\n').map(<[u8]>::len);
        let mut best = Wrap { seam, breaks: self.last.breaks.max(Breaks::Anywhere), ..self.last };
        self.trial.clear();
        wrap_by_rule(line, Wrap { seam: BreakText::LineFeed, ..best }, &mut self.trial);
        if self.trial == body {
            self.last = best;
            return best;
        }
        let may_search = self.searches_to_skip == 0;
        self.wrapper.find_spaces(line, may_search || may_break_in_comment(best.breaks, body));
        self.list_wrong(best, body, wrong);
        if !wrong.is_empty() && may_search {
            let longest = lengths().max().unwrap_or(0).min(255) as u8;
            let shortest = lengths().take(feeds).min().unwrap_or(0).min(255) as u8;
            let mut trial = Vec::new();
            let mut improved = false;
            for &breaks in &Breaks::ALL[1..] {
                for (fill, width) in [
                    (Fill::Within, longest),
                    (Fill::Within, longest.max(self.last.width)),
                    (Fill::Past, shortest),
                ] {
                    let wrap = Wrap { breaks, fill, seam, width };
                    self.list_wrong(wrap, body, &mut trial);
                    if trial.len() < wrong.len() {
                        best = wrap;
                        improved = true;
                        std::mem::swap(wrong, &mut trial);
                    }
                }
            }
            self.searches_to_skip = if improved && wrong.is_empty() { 0 } else { 8 };
        } else if !wrong.is_empty() {
            self.searches_to_skip -= 1;
        }
        if seam == BreakText::LineFeed && wrong.len() > 2 * feeds {
            wrong.clear();
            return Wrap::default();
        }
        self.last = best;
        best
    }
}
