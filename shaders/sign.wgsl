// Ends every compute pass. The count goes up only if every pass before has been signed too, so the host can tell from
// it whether the driver has skipped any.

struct Job {
    serial: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> signatures: u32;

@compute @workgroup_size(1)
fn sign_pass() {
    if signatures + 1u == job.serial {
        signatures = job.serial;
    }
}
