//! Picks the vector instructions to use, and runs hot loops with them. A loop is the same source
//! compiled for each tier, so all give the same results. `P16_CPU` caps the tier.

use std::ffi::OsStr;

use crate::error::{Error, Result};

/// Which instructions a processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Plain,
    /// With the bit instructions that came with it.
    Avx2,
    /// With its byte, word, bit-count and dot-product instructions.
    Avx512,
}

impl Tier {
    const ALL: [Tier; 3] = [Tier::Plain, Tier::Avx2, Tier::Avx512];

    /// Its name in `P16_CPU`.
    fn name(self) -> &'static str {
        ["plain", "avx2", "avx512"][self as usize]
    }
}

/// The highest tier that a value of `P16_CPU` allows. An empty value allows all.
fn parse_cap(value: &OsStr) -> Result<Tier> {
    if value.is_empty() {
        return Ok(Tier::Avx512);
    }
    Tier::ALL.into_iter().find(|tier| value.eq_ignore_ascii_case(tier.name())).ok_or_else(|| {
        Error::argument(format!("P16_CPU is {value:?}, but must be plain, avx2 or avx512"))
    })
}

fn cap() -> Result<Tier> {
    parse_cap(&std::env::var_os("P16_CPU").unwrap_or_default())
}

/// The vector instructions in use: `plain`, `avx2` or `avx512`. They are the best that the
/// processor has, up to those that the environment variable `P16_CPU` names. No result depends on
/// them.
///
/// It fails if the variable has any other value. The library then runs as `plain`.
pub fn cpu_tier() -> Result<&'static str> {
    cap().map(|_| tier().name())
}

#[inline]
pub fn tier() -> Tier {
    static FOUND: std::sync::LazyLock<Tier> =
        std::sync::LazyLock::new(|| detect().min(cap().unwrap_or(Tier::Plain)));
    #[cfg(test)]
    return tests::HIGHEST.get().min(*FOUND);
    #[cfg(not(test))]
    *FOUND
}

fn detect() -> Tier {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
            let is_wide = has!("avx512f")
                && has!("avx512bw")
                && has!("avx512dq")
                && has!("avx512vl")
                && has!("avx512vpopcntdq")
                && has!("avx512vnni");
            return if is_wide { Tier::Avx512 } else { Tier::Avx2 };
        }
    }
    Tier::Plain
}

/// Runs `work` with AVX2 and the bit instructions, if the tier has them.
/// Only what is inlined into `work` gains, so it and what it calls are `#[inline(always)]`.
#[inline(always)]
pub fn tuned<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if tier() >= Tier::Avx2 {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn modern<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(unsafe_code, reason = "vector code that is chosen at run time")]
        // SAFETY: the tier says that the processor has these features.
        return unsafe { modern(work) };
    }
    work()
}

/// Like `tuned`, for work on long rows of numbers, which gains from AVX-512.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if tier() == Tier::Avx512 {
        #[target_feature(
            enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,bmi1,bmi2,lzcnt,popcnt"
        )]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(unsafe_code, reason = "vector code that is chosen at run time")]
        // SAFETY: the tier says that the processor has these features.
        return unsafe { wide(work) };
    }
    tuned(work)
}

#[cfg(test)]
pub mod tests {
    use std::cell::Cell;
    use std::io::Write;

    use super::*;

    thread_local! {
        pub(super) static HIGHEST: Cell<Tier> = const { Cell::new(Tier::Avx512) };
        static HAS_REPORTED: Cell<bool> = const { Cell::new(false) };
    }

    /// The result of `work` on each available tier, from plain up. The others are reported as
    /// skipped.
    pub fn on_each_tier<T>(mut work: impl FnMut() -> T) -> Vec<T> {
        let (available, skipped) = Tier::ALL.split_at(tier() as usize + 1);
        if !HAS_REPORTED.replace(true) {
            let test = std::thread::current().name().unwrap_or("a test").to_owned();
            for tier in skipped {
                let line = format!("{test}: skipped at {}, which is not available\n", tier.name());
                // The test harness captures `eprintln`, but not this.
                std::io::stderr().write_all(line.as_bytes()).unwrap();
            }
        }
        let run = |&tier: &Tier| {
            HIGHEST.set(tier);
            work()
        };
        available.iter().map(run).collect()
    }

    /// The result of `work`, which must be the same on each available tier.
    pub fn on_every_tier<T: PartialEq>(work: impl FnMut() -> T) -> T {
        let mut results = on_each_tier(work);
        for (result, tier) in results.iter().zip(Tier::ALL) {
            assert!(*result == results[0], "{} differs from plain code", tier.name());
        }
        results.swap_remove(0)
    }

    #[test]
    fn the_cap_is_a_tiers_name_or_empty() {
        let cap = |value: &str| parse_cap(value.as_ref()).ok();
        assert_eq!(["plain", "AVX2", "avx512"].map(cap), Tier::ALL.map(Some));
        assert_eq!(["", "avx", "0"].map(cap), [Some(Tier::Avx512), None, None]);
    }
}
