// One thread decides whether one tile is awake, and if so lists it for an indirect dispatch of step.wgsl.
// engine/sleep.rs explains the stamps.

struct Job {
    columns: u32,
    rows: u32,
    wraps: u32,
    // The tiles to look at. Their list starts at the same index in `awake`.
    start: u32,
    end: u32,
    // Which three words of `dispatches` to fill. They start at zero.
    slot: u32,
    // Stamps wrap, so they are compared by age.
    now: u32,
    waking_age: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> stamps: array<u32>;
@group(0) @binding(2) var<storage, read_write> awake: array<u32>;
@group(0) @binding(3) var<storage, read_write> dispatches: array<atomic<u32>>;

// The first and last tile along one axis that can affect tile `index`, each plus twice the count to keep it positive.
// The last tile may be thinner than a pass is deep, so on a torus a change can cross it.
fn reach(index: u32, count: u32) -> vec2<u32> {
    if job.wraps == 0u {
        return 2u * count + vec2(max(index, 1u) - 1u, min(index + 1u, count - 1u));
    }
    return vec2(2u * count + index - 1u - u32(index == 0u), 2u * count + index + 1u + u32(index + 2u == count));
}

fn is_awake(tile: u32) -> bool {
    let across = reach(tile % job.columns, job.columns);
    let down = reach(tile / job.columns, job.rows);
    for (var y = down.x; y <= down.y; y++) {
        for (var x = across.x; x <= across.y; x++) {
            if job.now - stamps[y % job.rows * job.columns + x % job.columns] <= job.waking_age {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(64)
fn wake(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x == 0u {
        atomicStore(&dispatches[3u * job.slot + 1u], 1u);
        atomicStore(&dispatches[3u * job.slot + 2u], 1u);
    }
    let tile = job.start + id.x;
    if tile < job.end && is_awake(tile) {
        awake[job.start + atomicAdd(&dispatches[3u * job.slot], 1u)] = tile;
    }
}
