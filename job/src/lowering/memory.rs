//! Shares a limit of memory among DataFusion's sorts and joins.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use datafusion::common::Result;
use datafusion::execution::TaskContext;
use datafusion::execution::disk_manager::{DiskManagerBuilder, DiskManagerMode};
use datafusion::execution::memory_pool::{MemoryPool, MemoryReservation};
use datafusion::execution::runtime_env::{RuntimeEnv, RuntimeEnvBuilder};
use datafusion::prelude::SessionConfig;
use pipeline_test::job::{Room, Shares};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::fault;

/// The program itself, and the buffers of the files that it reads, take about this much.
const OWN_BYTES: usize = 64 << 20;
pub const LEAST: u64 = 2 * OWN_BYTES as u64;
/// A chunk has at most so many bytes for each row of a batch.
const CHUNK_ROW_BYTES: usize = 2048;
const CHUNKS_IN_ALLOWANCE: usize = 8;
const BATCHES_IN_ALLOWANCE: usize = 64;
/// Where the rows of the tables are shorter, a step may still make them this long.
const USUAL_ROW_BYTES: usize = 64;
pub const MOST_BATCH_ROWS: usize = 8192;
/// How many spilled runs are open at once.
const MOST_MERGED: usize = 64;
/// A shuffle has a channel or a file for each pair of partitions.
pub const MOST_PARTITIONS: usize = 1024;
const _: () = assert!(MOST_PARTITIONS <= Shares::MOST);
/// Each partition has threads, and batches on their way, which no allowance counts.
const LEAST_FOR_A_PARTITION: u64 = 32 << 20;

/// Half of what the machine, or the container, has.
pub fn usual() -> u64 {
    static USUAL: LazyLock<u64> = LazyLock::new(|| {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
        (system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) / 2).max(LEAST)
    });
    *USUAL
}

/// As many of the `wanted` partitions as one process can work on within `limit`.
pub fn partitions_within(limit: u64, wanted: usize) -> usize {
    wanted.clamp(1, (limit / LEAST_FOR_A_PARTITION).min(MOST_PARTITIONS as u64) as usize)
}

/// glibc keeps a heap for nearly every thread, and what one frees serves no other. That took up to twice a small
/// `limit`. It changes the whole process, so it is for a job's own, before threads start.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn share_heaps(limit: u64) {
    const BYTES_FOR_A_HEAP: u64 = 256 << 20;
    // SAFETY: it only sets a number, under the allocator's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, (limit / BYTES_FOR_A_HEAP).clamp(1, 1 << 10) as i32) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn share_heaps(_: u64) {}

/// Gives every sort and join the same allowance. In DataFusion's own pools, one that comes late may find nothing left,
/// and fail where it could have spilled.
#[derive(Debug)]
pub struct Budget {
    limit: usize,
    allowance: usize,
    reserved: AtomicUsize,
}

impl Budget {
    /// For so many `holders` at once.
    pub fn new(limit: u64, holders: usize) -> Self {
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        // The rest is for the batches on their way between operators, and for what the allocator keeps.
        Self { limit, allowance: (limit - OWN_BYTES) / 2 / holders.max(1), reserved: AtomicUsize::new(0) }
    }

    /// How many rows of this length a batch should have.
    pub fn batch_rows(&self, row_bytes: usize) -> usize {
        (self.allowance / BATCHES_IN_ALLOWANCE / row_bytes.max(USUAL_ROW_BYTES)).clamp(16, MOST_BATCH_ROWS)
    }

    /// Spills go to `folder`, or else to the system's temporary one.
    pub fn into_runtime(self, folder: Option<&Path>) -> Result<Arc<RuntimeEnv>> {
        let mode =
            folder.map_or(DiskManagerMode::OsTmpDirectory, |folder| DiskManagerMode::Directories(vec![folder.into()]));
        let disk = DiskManagerBuilder::default().with_mode(mode).with_max_temp_directory_size(u64::MAX);
        let disk = disk.with_max_spill_merge_fan_in(MOST_MERGED);
        RuntimeEnvBuilder::new().with_memory_pool(Arc::new(self)).with_disk_manager_builder(disk).build_arc()
    }
}

pub fn session(partitions: usize, batch_rows: usize) -> SessionConfig {
    let config = SessionConfig::new().with_target_partitions(partitions).with_batch_size(batch_rows);
    config.with_round_robin_repartition(false).with_sort_spill_reservation_bytes(0)
}

/// What a piece may hold.
pub fn room(context: &TaskContext) -> Room {
    let pool: &dyn std::any::Any = &**context.memory_pool();
    let budget: &Budget = pool.downcast_ref().expect("every runtime here has a budget");
    let chunk = (budget.allowance / CHUNKS_IN_ALLOWANCE).min(context.session_config().batch_size() * CHUNK_ROW_BYTES);
    Room { chunk, group: spare(budget.limit as u64) }
}

/// What is left of `limit` for one group, of which a step makes copies, or for the writer of a file.
pub fn spare(limit: u64) -> usize {
    usize::try_from(limit / 4).unwrap_or(usize::MAX)
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes for each", self.allowance)
    }
}

impl MemoryPool for Budget {
    fn name(&self) -> &str {
        "budget"
    }

    fn grow(&self, _: &MemoryReservation, bytes: usize) {
        self.reserved.fetch_add(bytes, Relaxed);
    }

    fn shrink(&self, _: &MemoryReservation, bytes: usize) {
        self.reserved.fetch_sub(bytes, Relaxed);
    }

    fn try_grow(&self, reservation: &MemoryReservation, bytes: usize) -> Result<()> {
        let consumer = reservation.consumer();
        // A merge holds what a sort has given up, and its keys once more.
        let most = if consumer.can_spill() { self.allowance } else { self.allowance + self.allowance / 4 };
        // Neither could do with less: one needs a batch of each partition, and the other has nothing to spill.
        let has_no_choice = consumer.name().starts_with("SortPreservingMerge") || reservation.size() == 0;
        if !has_no_choice && reservation.size() + bytes > most {
            let problem = "these rows are too long to be sorted in so little memory; give it more";
            return Err(fault::carried(fault::plain(problem)));
        }
        self.grow(reservation, bytes);
        Ok(())
    }

    fn reserved(&self) -> usize {
        self.reserved.load(Relaxed)
    }
}
