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
    // Whether a stamp of just that age is from the last pass, so that the stamps of its sides tell what it can reach.
    is_repeat: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> stamps: array<u32>;
@group(0) @binding(2) var<storage, read_write> awake: array<u32>;
@group(0) @binding(3) var<storage, read_write> dispatches: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read> side_stamps: array<vec4<u32>>;

// The first and last tile along one axis that can affect tile `index`, each plus twice the count to keep it positive.
// The last tile may be thinner than a pass is deep, so on a torus a change can cross it.
fn reach(index: u32, count: u32) -> vec2<u32> {
    if job.wraps == 0u {
        return 2u * count + vec2(max(index, 1u) - 1u, min(index + 1u, count - 1u));
    }
    return vec2(2u * count + index - 1u - u32(index == 0u), 2u * count + index + 1u + u32(index + 2u == count));
}

// Whether a change in `other` can reach the tile that it is `offset` from.
fn is_felt(other: u32, offset: vec2<i32>) -> bool {
    let stamp = stamps[other];
    if job.now - stamp != job.waking_age || job.is_repeat == 0u {
        return job.now - stamp <= job.waking_age;
    }
    let sides = side_stamps[other] == vec4(stamp);
    let facing = select(vec2(sides[LEFT], sides[TOP]), vec2(sides[RIGHT], sides[BOTTOM]), offset < vec2(0));
    return all(facing | (offset == vec2(0)));
}

fn is_awake(tile: u32) -> bool {
    let place = vec2(tile % job.columns, tile / job.columns);
    let across = reach(place.x, job.columns);
    let down = reach(place.y, job.rows);
    for (var y = down.x; y <= down.y; y++) {
        for (var x = across.x; x <= across.y; x++) {
            let offset = vec2<i32>(vec2(x, y) - place - 2u * vec2(job.columns, job.rows));
            if is_felt(y % job.rows * job.columns + x % job.columns, offset) {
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
