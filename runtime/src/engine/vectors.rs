//! Uses wider registers than a build may assume. No result depends on it.

/// Runs `work`, compiled for AVX2 if the processor has it. Only what is inlined into `work` gains.
#[inline(always)]
pub fn widely<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has the feature.
        return unsafe { with_avx2(work) };
    }
    work()
}
