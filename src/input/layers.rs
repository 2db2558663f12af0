//! Removes the layers of an input, compressions and containers alike, until texts are left.
//! It collects a warning for everything on the way that is neither text nor framing.

use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::format::{Compression, InputFormat};
use super::origin::{Origin, Text};
use super::selection::{PROBE_BYTES, Rule, is_metadata};
use super::slice::Slices;
use super::source::InputSource;
use super::stream::Stream;
use super::tar::{Entry, TarReader};
use super::zip::ZipFile;
use super::{RestartPoint, decompress, pzstd};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::game::decode_text;
use p16_read::Pool;

/// How many layers may lie around a text: `x.pgn.zst` in a `.tar.gz` has three. Each takes a
/// decoder's memory, and a container can be made to hold itself.
const MAX_LAYERS: usize = 8;

/// What a user should hear about the containers of an input.
#[derive(Debug, Default)]
pub struct Remarks {
    /// A line for each part that is in no text. An input that has such parts must not be deleted.
    pub left_out: Vec<String>,
    /// A line for each oddity that lost nothing.
    pub oddities: Vec<String>,
}

impl Remarks {
    pub fn extend(&mut self, other: Remarks) {
        self.left_out.extend(other.left_out);
        self.oddities.extend(other.oddities);
    }

    pub fn into_warnings(self) -> Vec<String> {
        [self.left_out, self.oddities].concat()
    }
}

/// Walks through one input. In its methods, `layers` counts those that are removed or entered.
pub struct Walker<'a> {
    input: &'a Arc<InputSource>,
    pool: &'a Pool,
    each: &'a mut dyn FnMut(Text) -> Result<()>,
    /// How many texts were passed on.
    texts: u64,
    has_met_container: bool,
    remarks: Remarks,
}

impl<'a> Walker<'a> {
    pub fn new(
        input: &'a Arc<InputSource>,
        pool: &'a Pool,
        each: &'a mut dyn FnMut(Text) -> Result<()>,
    ) -> Walker<'a> {
        Walker {
            input,
            pool,
            each,
            texts: 0,
            has_met_container: false,
            remarks: Remarks::default(),
        }
    }

    /// Refuses an input of which everything was left out.
    pub fn finish(self, name: &str) -> Result<Remarks> {
        self.input.check_download()?;
        if self.texts == 0 || !self.remarks.left_out.is_empty() {
            self.origin(name).check_unchanged()?;
        }
        match self.remarks.left_out.first() {
            Some(first) if self.texts == 0 => {
                let cause = format_args!("not PGN: none of its members was read ({first})");
                Err(Error::at(ErrorKind::BadInput, name, cause))
            }
            _ => Ok(self.remarks),
        }
    }

    fn origin(&self, name: &str) -> Origin {
        Origin {
            name: name.to_owned(),
            input: Arc::clone(self.input),
            is_whole_input: !self.has_met_container,
        }
    }

    pub fn pass_text(&mut self, name: &str, slices: Slices) -> Result<()> {
        self.texts += 1;
        let origin = Arc::new(self.origin(name));
        (self.each)(Text { origin, slices, packed_bytes: 0 })
    }

    /// Reads a dump from one of its frames on.
    pub fn restart(&mut self, name: &str, slices: Slices, point: &RestartPoint) -> Result<()> {
        self.texts += 1;
        let slices = pzstd::decode(Stream::starting_at(point.offset, slices), self.pool);
        let origin = Arc::new(self.origin(name));
        (self.each)(Text { origin, slices, packed_bytes: point.text_bytes })
    }

    fn pass_failure(&mut self, name: &str, failure: Option<io::Error>) -> Result<()> {
        failure.map_or(Ok(()), |error| self.pass_text(name, Box::new(std::iter::once(Err(error)))))
    }

    fn leave_out(&mut self, name: &str, reason: impl Display) {
        self.remarks.left_out.push(printable(&format!("{name}: left out, as {reason}")));
    }

    /// Warns of a member whose name is in `names` already. Either may hold the only copy of a game.
    fn note_name(&mut self, name: &str, names: &mut HashSet<String>) {
        let plain = name.replace(": ./", ": ");
        if !names.insert(plain) {
            let warning = "an earlier member has this name too; both are read, so games may repeat";
            self.remarks.oddities.push(printable(&format!("{name}: {warning}")));
        }
    }

    /// Refuses what must be read and cannot be. Anything else is left out.
    fn cannot_read(&mut self, name: &str, rule: Rule, reason: impl Display) -> Result<()> {
        if rule == Rule::Always {
            return Err(Error::at(ErrorKind::BadInput, name, reason));
        }
        self.leave_out(name, reason);
        Ok(())
    }

    pub fn read_input(&mut self, name: &str, stream: Stream) -> Result<()> {
        self.read(name, stream, Rule::Always, 0)
    }

    fn read(&mut self, name: &str, mut stream: Stream, rule: Rule, layers: usize) -> Result<()> {
        let format = InputFormat::detect(&stream.peek(InputFormat::SIGNATURE_LEN));
        self.has_met_container |= matches!(format, InputFormat::Tar | InputFormat::Zip);
        match format {
            _ if rule.is_never() => self.read_plain(name, stream, rule),
            InputFormat::Plain => self.read_plain(name, stream, rule),
            InputFormat::Unsupported(format) => {
                let reason = format_args!("it is a {format} file, which must be extracted first");
                self.cannot_read(name, rule, reason)
            }
            _ if layers == MAX_LAYERS => {
                let cause = format!("compressions and containers nest more than {MAX_LAYERS} deep");
                Err(Error::at(ErrorKind::BadInput, name, cause))
            }
            InputFormat::Compressed(compression) => {
                let decoded = match compression {
                    Compression::Zstd => pzstd::decode(stream, self.pool),
                    _ => decompress::decode(stream, compression),
                };
                self.read(name, Stream::new(decoded), rule, layers + 1)
            }
            InputFormat::Tar => self.read_tar(name, stream, layers + 1),
            InputFormat::Zip => {
                let zip = ZipFile::spool(&mut stream).at(name)?;
                self.input.check_download()?;
                self.read_zip(name, &zip, layers + 1)?;
                self.pass_failure(name, stream.failure())
            }
        }
    }

    fn read_plain(&mut self, name: &str, mut stream: Stream, rule: Rule) -> Result<()> {
        if rule == Rule::Always {
            return self.pass_text(name, stream.into_slices());
        }
        let start = stream.peek(if rule.is_never() { 1 } else { PROBE_BYTES });
        if !start.is_empty() && rule.accepts(&start) {
            return self.pass_text(name, stream.into_slices());
        }
        if start.is_empty() || rule == Rule::UnlessMetadata && is_metadata(&start) {
            return self.pass_failure(name, stream.failure());
        }
        match rule {
            Rule::Never => self.leave_out(name, "it is not named .pgn"),
            Rule::Backup => self.leave_out(name, "it is not named .pgn, but like a backup"),
            Rule::UnlessMetadata => self.leave_out(name, "it is neither PGN nor macOS's metadata"),
            _ => self.leave_out(name, "it is not named .pgn and does not start like PGN"),
        }
        Ok(())
    }

    pub fn read_zip(&mut self, name: &str, zip: &ZipFile, layers: usize) -> Result<()> {
        let contents = zip.contents().map_err(|error| self.origin(name).explain(&error))?;
        let rule_of = |name: &[u8]| Rule::for_name(&decode_text(name));
        let has_pgn_name =
            contents.members.iter().any(|member| rule_of(&member.name) == Some(Rule::Always));
        let default_rule = if has_pgn_name { Rule::Never } else { Rule::IfHoldsGame };
        let is_sound = contents.failure.is_none();
        let mut strays = contents.strays.into_iter().peekable();
        let mut names = HashSet::new();
        for member in &contents.members {
            while let Some(stray) = strays.next_if(|stray| stray.end <= member.data.start) {
                self.read_stray(name, zip, stray, is_sound)?;
            }
            let rule = rule_of(&member.name).unwrap_or(default_rule);
            let name = member_name(name, &member.name);
            let texts_before = self.texts;
            match zip.open(member) {
                Ok(slices) => self.read(&name, Stream::new(slices), rule, layers)?,
                Err(reason) => self.cannot_read(&name, rule, reason)?,
            }
            if self.texts > texts_before {
                self.note_name(&name, &mut names);
            }
        }
        strays.try_for_each(|stray| self.read_stray(name, zip, stray, is_sound))?;
        for member in &contents.unlisted {
            self.leave_out(
                &member_name(name, &member.name),
                "the zip's directory does not list it",
            );
        }
        self.pass_failure(name, contents.failure)
    }

    /// Data that is in no member is read if it is PGN. In a corrupt zip it may be anything's remains.
    fn read_stray(
        &mut self,
        name: &str,
        zip: &ZipFile,
        bytes: Range<u64>,
        is_sound: bool,
    ) -> Result<()> {
        let name = format!("{name}: bytes {} to {}", bytes.start + 1, bytes.end);
        let mut stream = Stream::new(zip.stored(bytes));
        if is_sound && Rule::IfHoldsGame.accepts(&stream.peek(PROBE_BYTES)) {
            return self.pass_text(&name, stream.into_slices());
        }
        self.leave_out(&name, "they are in no member of the zip");
        Ok(())
    }

    fn read_tar(&mut self, name: &str, stream: Stream, layers: usize) -> Result<()> {
        let mut tar = TarReader::new(stream);
        let mut names = HashSet::new();
        loop {
            match tar.next_entry() {
                Ok(Entry::File { name: member, slices }) => {
                    let rule = Rule::for_name(&decode_text(&member));
                    let rule = rule.unwrap_or(Rule::IfStartsWithTag);
                    let name = member_name(name, &member);
                    let texts_before = self.texts;
                    self.read(&name, Stream::new(slices), rule, layers)?;
                    if self.texts > texts_before {
                        self.note_name(&name, &mut names);
                    }
                }
                Ok(Entry::Link { name: member }) => {
                    if Rule::for_name(&decode_text(&member)) == Some(Rule::Always) {
                        self.leave_out(&member_name(name, &member), "it is only a link");
                    }
                }
                Ok(Entry::Sparse { name: member }) => {
                    let name = member_name(name, &member);
                    return self.cannot_read(&name, Rule::Always, "it is stored as a sparse file");
                }
                Ok(Entry::Trailing { offset, slices }) => {
                    let name = format!("{name}: the data after byte {offset}");
                    return self.read(&name, Stream::new(slices), Rule::IfHoldsGame, layers);
                }
                Ok(Entry::End) => return Ok(()),
                Err(error) => return self.pass_failure(name, Some(error)),
            }
        }
    }
}

/// A member's name in messages.
fn member_name(container: &str, member: &[u8]) -> String {
    format!("{container}: {}", printable(&decode_text(member)))
}

/// Names come from the input, and must not send escape codes to a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
