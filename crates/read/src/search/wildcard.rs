//! Text patterns in which `*` stands for any text, the empty one too.

use memchr::memmem;

/// Whether the whole of `text` fits the pattern.
pub fn fits(pattern: &[u8], text: &[u8]) -> bool {
    let mut parts = pattern.split(|&byte| byte == b'*');
    let Some(rest) = parts.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    parts
        .try_fold(rest, |rest, part: &[u8]| Some(&rest[memmem::find(rest, part)? + part.len()..]))
        .is_some_and(|rest| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_is_any_text_and_no_letter_counts_twice() {
        let fits = |pattern: &str, text: &str| fits(pattern.as_bytes(), text.as_bytes());
        assert!(
            ["abab", "*", "a*", "*b", "a*b", "*ba*", "ab**ab"].iter().all(|it| fits(it, "abab"))
        );
        assert!(!["", "aba", "b*", "*a", "aba*bab", "*bb*"].iter().any(|it| fits(it, "abab")));
    }
}
