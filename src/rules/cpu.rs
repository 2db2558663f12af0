//! Runs a hot loop with the newer instructions of the processor at hand.
//! It is the same source compiled twice, so both forms give the same results.

/// Which instructions a processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub enum Tier {
    Plain,
    /// With the bit instructions that came with it.
    Avx2,
    /// With its byte, word, bit-count and dot-product instructions.
    Avx512,
}

#[inline]
pub fn tier() -> Tier {
    static FOUND: std::sync::LazyLock<Tier> = std::sync::LazyLock::new(find_tier);
    #[cfg(test)]
    return tests::HIGHEST.get().min(*FOUND);
    #[cfg(not(test))]
    *FOUND
}

fn find_tier() -> Tier {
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

    use super::Tier;

    thread_local! {
        pub(super) static HIGHEST: Cell<Tier> = const { Cell::new(Tier::Avx512) };
    }

    /// The result of `work`, which must be the same on each tier that this processor has.
    pub fn on_every_tier<T: PartialEq>(mut work: impl FnMut() -> T) -> T {
        let [plain, avx2, avx512] = [Tier::Plain, Tier::Avx2, Tier::Avx512].map(|tier| {
            HIGHEST.set(tier);
            work()
        });
        assert!(avx2 == plain, "AVX2 differs from plain code");
        assert!(avx512 == plain, "AVX-512 differs from plain code");
        plain
    }
}
