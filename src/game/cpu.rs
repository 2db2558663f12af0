//! Runs a hot loop with the newer instructions of the processor at hand.
//! It is the same source compiled twice, so both forms give the same results.

/// Whether the processor has AVX2 and the bit instructions that came with it.
#[inline]
pub fn is_modern() -> bool {
    #[cfg(test)]
    if tests::IS_HELD_BACK.get() {
        return false;
    }
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Only what is inlined into `work` gains, so it and what it calls are `#[inline(always)]`.
#[inline(always)]
pub fn tuned<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_modern() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn modern<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(unsafe_code, reason = "vector code that is chosen at run time")]
        // SAFETY: `is_modern` has just found every one of those features.
        return unsafe { modern(work) };
    }
    work()
}

#[cfg(test)]
pub mod tests {
    use std::cell::Cell;

    thread_local! {
        pub(super) static IS_HELD_BACK: Cell<bool> = const { Cell::new(false) };
    }

    /// Runs `work` as the oldest processor would.
    pub fn plainly<T>(work: impl FnOnce() -> T) -> T {
        IS_HELD_BACK.set(true);
        let result = work();
        IS_HELD_BACK.set(false);
        result
    }
}
