// Ends every compute pass. `confirmed` takes this pass's serial number only if it holds the one before, so the host can
// tell whether the driver has skipped a compute pass.

struct Job {
    serial: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> confirmed: u32;

@compute @workgroup_size(1)
fn confirm() {
    if confirmed + 1u == job.serial {
        confirmed = job.serial;
    }
}
