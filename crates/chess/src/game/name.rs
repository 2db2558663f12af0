//! The form in which players' names are compared, so that one name matches however it was typed.

use unicode_normalization::UnicodeNormalization;

/// A name in lower case, with no accents, and with no spaces at its ends or around its commas.
pub fn fold_name(name: &str) -> String {
    let folded =
        if name.is_ascii() { name.trim().to_ascii_lowercase() } else { fold_letters(name) };
    if name.is_ascii() && !name.contains(',') {
        return folded;
    }
    folded.split(',').map(str::trim).collect::<Vec<_>>().join(",")
}

/// Whether two spellings are one name. Most pairs already differ in their first letter.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let first = |name: &str| name.bytes().next().filter(u8::is_ascii_graphic);
    let differ_at_once = first(a).zip(first(b)).is_some_and(|(a, b)| !a.eq_ignore_ascii_case(&b));
    !differ_at_once && fold_name(a) == fold_name(b)
}

/// The runs of letters and digits in a name.
pub fn name_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a folded name has a word cut short to its initial, as `carlsen,m` has `magnus`.
pub fn has_initial_of(name: &str, word: &str) -> bool {
    name_words(name).skip(1).any(|initial| initial.len() <= 2 && word.starts_with(initial))
}

fn fold_letters(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for letter in name.nfkd().flat_map(char::to_lowercase) {
        // Unicode gives no decomposition for these letters.
        folded += match letter {
            // The accents of Latin, Greek and Cyrillic. The marks of other scripts change a letter.
            '\u{300}'..='\u{36F}' => "",
            'ø' => "o",
            'ł' => "l",
            'đ' | 'ð' => "d",
            'ħ' => "h",
            'ı' => "i",
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'þ' => "th",
            'ς' => "σ",
            _ => {
                folded.push(letter);
                continue;
            }
        };
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_forms_and_spaces_are_folded_and_no_more() {
        for (name, folded) in [
            (" DrNykterstein ", "drnykterstein"),
            ("Réti , Richard", "reti,richard"),
            ("Re\u{301}ti,\u{A0}Richard\u{3000}", "reti,richard"),
            ("Ｒｅｔｉ， Ｒ", "reti,r"),
            ("BØE, Łukasz Đ. Yılmaz İ. Weiß", "boe,lukasz d. yilmaz i. weiss"),
            ("ΜΠΑΝΊΚΑΣ", "μπανικασ"),
            ("Van  Wely", "van  wely"),
        ] {
            assert_eq!((fold_name(name), fold_name(folded)), (folded.into(), folded.into()));
        }
        assert_ne!(fold_name("か"), fold_name("が"));
    }
}
