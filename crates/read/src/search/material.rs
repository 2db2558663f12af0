//! How many pieces of each kind each side has.

use std::hash::{Hash, Hasher};

use p16_chess::rules::Board;
use p16_chess::word::{Color, Role};

/// Counts by colour and then by role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Material([[u32; 6]; 2]);

/// How many more pawns, knights, bishops, rooks and queens White has than Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imbalance([i32; 5]);

// A search looks these up after each capture, and one number hashes far quicker than a list.
impl Hash for Material {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.as_flattened().iter().fold(0, |all, &it| all << 5 ^ u64::from(it)));
    }
}

impl Hash for Imbalance {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.iter().fold(0, |all, &it| all << 8 | u64::from(it as u8)));
    }
}

impl Imbalance {
    /// Reads `PPvN`: what only White has, and what only Black has.
    pub fn read(text: &str) -> Result<Imbalance, String> {
        if !text.contains('v') {
            return Err(format!(
                "\"{text}\" has no v between White's pieces and Black's, like PPvN"
            ));
        }
        Ok(Material::read(&format!("K{text}"))?.imbalance())
    }
}

/// Reads a piece's letter, in either case.
pub fn role_of(letter: char) -> Result<Role, String> {
    let role = u8::try_from(letter.to_ascii_uppercase()).ok().and_then(Role::from_letter);
    role.ok_or_else(|| format!("'{letter}' is not one of KQRBNP or kqrbnp"))
}

impl Material {
    #[inline]
    pub fn of(board: &Board) -> Material {
        let count = |side| Role::ALL.map(|role| (board.role(role) & board.color(side)).count());
        Material([count(Color::White), count(Color::Black)])
    }

    /// Reads `KRPkr`, or `KRPvKR` as tablebases write it.
    pub fn read(text: &str) -> Result<Material, String> {
        let letters = match text.split_once('v') {
            Some((white, black)) => white.to_uppercase() + &black.to_lowercase(),
            None => text.to_owned(),
        };
        let mut material = Material::default();
        for letter in letters.chars() {
            material.0[usize::from(letter.is_lowercase())][role_of(letter)? as usize] += 1;
        }
        if letters.is_empty() {
            Err("expected pieces, like KRPkr".to_owned())
        } else {
            Ok(material)
        }
    }

    /// A remark, unless each side has one king. It is no error, since some variants allow others.
    pub fn hint(&self) -> Option<String> {
        let [white, black] = self.0.map(|counts| counts[Role::King as usize]);
        ([white, black] != [1, 1]).then(|| {
            format!(
                "only a variant can have {white} white and {black} black kings; \
                White's pieces are capitals and Black's are not, like KRPkr"
            )
        })
    }

    /// The same with colours swapped.
    pub fn mirrored(&self) -> Material {
        Material([self.0[1], self.0[0]])
    }

    #[inline]
    pub fn imbalance(&self) -> Imbalance {
        Imbalance(std::array::from_fn(|role| self.0[0][role] as i32 - self.0[1][role] as i32))
    }

    /// The pieces of White and of Black.
    pub fn totals(&self) -> [u32; 2] {
        self.0.map(|counts| counts.iter().sum())
    }

    /// Whether moves may lead from this to at least `goal`, where pieces are never dropped.
    #[inline]
    pub fn can_reach(&self, goal: &Material) -> bool {
        self.0.iter().zip(&goal.0).all(|(has, needs)| {
            // Each missing piece takes a pawn to promote. Role 0 is the pawn.
            let promotions: u32 = (1..6).map(|role| needs[role].saturating_sub(has[role])).sum();
            needs[Role::Pawn as usize] + promotions <= has[Role::Pawn as usize]
        })
    }
}
