//! Picks the vector instructions to use, and runs hot loops with them. A loop is the same source
//! compiled for each tier, so all give the same results. `P16_CPU` caps the tier.

use std::cell::Cell;
use std::ffi::OsStr;
use std::sync::LazyLock;

use fearless_simd::Fallback;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, Avx512, Level, Simd};
#[cfg(target_arch = "aarch64")]
use fearless_simd::{Level, Neon};

use crate::error::{Error, Result};

/// A set of instructions, with the proof that the processor has them.
#[derive(Clone, Copy, Debug)]
pub enum Tier {
    Plain(Fallback),
    /// With the bit instructions that came with it.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// As of Ice Lake and Zen 4.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512, Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl Tier {
    /// The tier's name in `P16_CPU`.
    fn name(self) -> &'static str {
        match self {
            Tier::Plain(_) => "plain",
            #[cfg(target_arch = "x86_64")]
            Tier::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Tier::Avx512(..) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Tier::Neon(_) => "neon",
        }
    }

    /// The tiers that the processor has, from plain up.
    fn available() -> Vec<Tier> {
        let tiers = [
            Some(Tier::Plain(Fallback::new())),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Tier::Avx2),
            #[cfg(target_arch = "x86_64")]
            (Level::new().as_avx512().zip(Level::new().as_avx2()))
                .map(|(wide, narrow)| Tier::Avx512(wide, narrow)),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Tier::Neon),
        ];
        tiers.into_iter().flatten().collect()
    }
}

/// How many tiers above plain a value of `P16_CPU` allows. An empty value allows all. Any name is
/// good on any processor, so that machines of both kinds can share a setting.
fn parse_cap(value: &OsStr) -> Result<usize> {
    let caps = [("plain", 0), ("avx2", 1), ("neon", 1), ("avx512", 2), ("", usize::MAX)];
    let named = caps.into_iter().find(|(name, _)| value.eq_ignore_ascii_case(name));
    named.map(|(_, cap)| cap).ok_or_else(|| {
        let names = "plain, avx2 or avx512, or neon on ARM";
        Error::argument(format!("P16_CPU is {value:?}, but must be {names}"))
    })
}

fn cap() -> Result<usize> {
    parse_cap(&std::env::var_os("P16_CPU").unwrap_or_default())
}

/// The vector instructions in use: `plain`, `avx2`, `avx512` or `neon`. They are the best that the
/// processor has, up to those that the environment variable `P16_CPU` names. No result depends on
/// them.
///
/// It fails if the variable has any other value. The library then runs as `plain`.
pub fn cpu_tier() -> Result<&'static str> {
    cap().map(|_| tier().name())
}

/// The available tiers up to the cap.
fn allowed() -> Vec<Tier> {
    Tier::available().into_iter().take(cap().unwrap_or(0).saturating_add(1)).collect()
}

thread_local! {
    /// The tier of this thread, once it has been looked up. Tests set it to run each tier in turn.
    static CHOSEN: Cell<Option<Tier>> = const { Cell::new(None) };
}

#[inline]
pub fn tier() -> Tier {
    #[cold]
    fn choose() -> Tier {
        static BEST: LazyLock<Tier> =
            LazyLock::new(|| allowed().pop().expect("plain code is always allowed"));
        CHOSEN.set(Some(*BEST));
        *BEST
    }
    CHOSEN.get().unwrap_or_else(choose)
}

/// Runs `work` with AVX2 and the bit instructions, if the tier has them. On ARM all code has NEON.
/// Only what is inlined into `work` gains, so it and what it calls are `#[inline(always)]`.
#[inline(always)]
pub fn tuned<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Tier::Avx2(simd) | Tier::Avx512(_, simd) = tier() {
        return simd.vectorize(work);
    }
    work()
}

/// Like `tuned`, for work on long rows of numbers, which gains from AVX-512.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Tier::Avx512(simd, _) = tier() {
        return simd.vectorize(work);
    }
    tuned(work)
}

/// For tests: the result of `work` on each allowed tier, from plain up.
pub fn on_each_tier<T>(mut work: impl FnMut() -> T) -> Vec<T> {
    let run = |tier: Tier| {
        CHOSEN.set(Some(tier));
        work()
    };
    allowed().into_iter().map(run).collect()
}

/// For tests: the result of `work`, which must be the same on each allowed tier.
pub fn on_every_tier<T: PartialEq>(work: impl FnMut() -> T) -> T {
    let mut results = on_each_tier(work);
    for (result, tier) in results.iter().zip(allowed()) {
        assert!(*result == results[0], "{} differs from plain code", tier.name());
    }
    results.swap_remove(0)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn tests_run_on_each_allowed_tier() {
        let names = on_each_tier(|| tier().name());
        assert!(names.iter().copied().eq(allowed().into_iter().map(Tier::name)));
        // The test harness captures `eprintln`, but not this.
        writeln!(std::io::stderr(), "the kernels are tested at {}", names.join(", ")).unwrap();
    }

    #[test]
    fn the_cap_is_a_tiers_name_or_empty() {
        let cap = |value: &str| parse_cap(value.as_ref()).ok();
        assert_eq!(["plain", "AVX2", "neon", "avx512"].map(cap), [0, 1, 1, 2].map(Some));
        assert_eq!(["", "avx", "0"].map(cap), [Some(usize::MAX), None, None]);
    }
}
