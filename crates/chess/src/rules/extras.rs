//! What two variants add to a position: the pockets of Crazyhouse and the check counts of
//! Three-check. No stored byte of an archive depends on this file.

use shakmaty::{ByColor, ByRole, Position as _, RemainingChecks, Setup};

use super::{AnyPosition, Variant};

type Pockets = ByColor<ByRole<u8>>;
type Checks = ByColor<RemainingChecks>;

/// The pockets and check counts of a position. The default is empty pockets and no check given,
/// which is what a position of any other variant has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    pockets: Pockets,
    checks: Checks,
}

impl Extras {
    /// Whether the games of a variant can have other extras than the default.
    pub fn vary_in(variant: Variant) -> bool {
        matches!(variant, Variant::Crazyhouse | Variant::ThreeCheck)
    }

    /// For White and then Black: the pocket's counts from pawns to kings, and the checks that remain.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let side = |(pocket, checks): (ByRole<u8>, _)| pocket.into_iter().chain([u8::from(checks)]);
        let Extras { pockets, checks } = self;
        [(pockets.white, checks.white), (pockets.black, checks.black)].into_iter().flat_map(side)
    }
}

impl AnyPosition {
    pub fn extras(&self) -> Extras {
        let AnyPosition::Variant(rules) = self else { return Extras::default() };
        let position = rules.position();
        Extras {
            pockets: position.pockets().copied().unwrap_or_default(),
            checks: position.remaining_checks().copied().unwrap_or_default(),
        }
    }
}

/// The extras that a FEN gives. One that it leaves out matches anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GivenExtras {
    pockets: Option<Pockets>,
    checks: Option<Checks>,
}

impl GivenExtras {
    pub(super) fn of(setup: &Setup) -> GivenExtras {
        GivenExtras { pockets: setup.pockets, checks: setup.remaining_checks }
    }

    /// These extras, with the default for each that was left out.
    pub fn completed(self) -> GivenExtras {
        let Extras { pockets, checks } = self.or_default();
        GivenExtras { pockets: Some(pockets), checks: Some(checks) }
    }

    fn or_default(self) -> Extras {
        Extras {
            pockets: self.pockets.unwrap_or_default(),
            checks: self.checks.unwrap_or_default(),
        }
    }

    /// The variant whose FENs have what this one gives.
    pub fn variant(self) -> Option<Variant> {
        self.pockets.map(|_| Variant::Crazyhouse).or(self.checks.map(|_| Variant::ThreeCheck))
    }

    /// The extras that a game of this variant must have, or `None` if any will do.
    pub fn wanted_in(self, variant: Variant) -> Option<Extras> {
        let is_given = match variant {
            Variant::Crazyhouse => self.pockets.is_some(),
            Variant::ThreeCheck => self.checks.is_some(),
            _ => false,
        };
        Some(self.or_default()).filter(|&wanted| is_given || wanted != Extras::default())
    }
}
