//! Finds out whether a text is UTF-16, and if so passes it on as UTF-8.

use super::piece::{Buffers, Piece, Pieces};
use crate::pgn::Encoding;

pub fn transcode(mut pieces: Pieces) -> (Encoding, Pieces) {
    let (mut first, mut sign) = (Vec::new(), Vec::new());
    while sign.len() < Encoding::SIGN_LEN
        && let Some(piece) = pieces.next()
    {
        sign.extend(piece.iter().flat_map(|piece| piece.iter().take(Encoding::SIGN_LEN)));
        first.push(piece);
    }
    let (encoding, mut pieces) = (Encoding::detect(&sign), first.into_iter().chain(pieces));
    if encoding == Encoding::Bytes {
        return (encoding, Box::new(pieces));
    }
    let (buffers, mut source, mut ending) = (Buffers::default(), Vec::new(), None);
    let next = move || {
        if let Some(error) = &mut ending {
            return Option::take(error).map(Err);
        }
        match pieces.next() {
            Some(Ok(piece)) => {
                source.extend_from_slice(&piece);
                ending =
                    (!piece.is_sound()).then(|| Some(std::io::Error::from_raw_os_error(libc::EIO)));
            }
            end => ending = Some(end.and_then(Result::err)),
        }
        let mut text = buffers.take();
        source.drain(..encoding.to_utf8(&source, ending.is_some(), &mut text));
        Some(Ok(Piece::new(text)))
    };
    (encoding, Box::new(std::iter::from_fn(next)))
}
