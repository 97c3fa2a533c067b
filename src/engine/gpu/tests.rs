use naga::{TypeInner, front::wgsl};

use pollster::block_on;

use super::{source::shader, *};
use crate::{
    Rule,
    engine::pair::run_for,
    testing,
    world::{Density, Edges, Soup},
};

/// Where the last field of the shader's `Job` ends, and the sum of its fields' sizes.
fn job_extent(source: &str) -> (usize, usize) {
    let module = wgsl::parse_str(source).unwrap();
    let (_, job) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Job")).unwrap();
    let TypeInner::Struct { members, .. } = &job.inner else { panic!("Job is a struct") };
    let size = |member: &naga::StructMember| module.types[member.ty].inner.size(module.to_ctx()) as usize;
    (members.last().map(|last| last.offset as usize + size(last)).unwrap(), members.iter().map(size).sum())
}

#[test]
fn every_job_has_the_same_size_in_rust_and_wgsl_and_no_padding() {
    for (source, size) in [
        (step_shader(Rule::LIFE, Edges::Wrap, Shape::SMALL).as_str(), size_of::<step::StepJob>()),
        (prepare::PREPARE.source, size_of::<prepare::PrepareJob>()),
        (shader!("soup", "edit"), size_of::<edit::EditJob>()),
        (shader!("read"), size_of::<read::ReadJob>()),
        (shader!("census"), size_of::<census::CensusJob>()),
        (shader!("sample"), size_of::<sample::SampleJob>()),
    ] {
        assert_eq!(job_extent(source), (size, size));
    }
}

#[test]
fn every_shape_fits_webgpus_default_limits() {
    for shape in Shape::all() {
        assert!(shape.kept_rows().is_multiple_of(32) && shape.threads * 4 * 32 <= 16384, "{shape}");
        for side in [1, 32768, 131_072, 900_000] {
            let layout = Layout::new(Rect::centred(side, side), shape, DEFAULT_BAND_BYTES).unwrap();
            assert!(layout.bands.iter().all(|band| band.bytes() <= DEFAULT_BAND_BYTES));
        }
    }
}

#[test]
fn bands_grow_with_the_adapters_limit_as_far_as_one_dispatch_reaches() {
    let (area, shape) = (Rect::centred(65536, 65536), "6x128-3".parse().unwrap());
    let bands = |area: Rect, shape: Shape, bytes: u64| Layout::new(area, shape, bytes).unwrap().bands.len();
    assert_eq!([DEFAULT_BAND_BYTES, i32::MAX as u64].map(|bytes| bands(area, shape, bytes)), [5, 1]);
    for shape in Shape::all() {
        for (width, height) in [(1, 1 << 30), (300_000, 300_000), (1 << 21, 5000)] {
            let layout = Layout::new(Rect::centred(width, height), shape, i32::MAX as u64).unwrap();
            let fits = |&band: &Band| band.bytes() <= i32::MAX as u64 && layout.tiles_of(band).len() <= 65_535;
            assert!(layout.bands.iter().all(fits), "{shape} {width}×{height}");
        }
    }
}

fn soup_engine(gpu: &Arc<Gpu>, edges: Edges, tiles_a_band: u32) -> GpuEngine {
    let (area, shape) = (Rect::centred(500, 128), Shape::SMALL);
    let options =
        Options { shape, sleeping: true, band_bytes: band_bytes(500, shape, tiles_a_band), slice_updates: 1 << 24 };
    let mut engine = block_on(GpuEngine::new(gpu.clone(), Grid { area, edges }, options)).unwrap();
    block_on(engine.edit(&Edit::soup(area, Soup { seed: 1, density: Density::HALF }))).unwrap();
    engine
}

#[test]
fn a_pass_is_two_dispatches_a_band() {
    for (edges, tiles_a_band, bands) in [(Edges::Wrap, 4, 1), (Edges::Wrap, 1, 4), (Edges::Dead, 2, 2)] {
        let mut engine = soup_engine(&testing::gpu(), edges, tiles_a_band);
        let before = engine.dispatches();
        block_on(run_for(&mut engine, Rule::LIFE, 0, 300 * 16)).unwrap();
        assert_eq!((engine.bands(), engine.dispatches() - before), (bands, 300 * 2 * bands as u64));
    }
}

#[test]
fn a_dropped_slice_fails_the_device_whatever_it_held() {
    let area = Rect::centred(40, 40);
    for request in 0..6 {
        let gpu = testing::fresh_gpu();
        let mut engine = soup_engine(&gpu, Edges::Wrap, 1);
        gpu.drop_next_slice();
        let error = block_on(async {
            match request {
                0 => run_for(&mut engine, Rule::LIFE, 0, 1000).await.err(),
                1 => engine.edit(&Edit::fill(area, true)).await.err(),
                2 => engine.read(area).await.err(),
                3 => engine.census(Detail::Full).await.err(),
                _ => engine.raster(View { area, level: 0, on_device: request == 4 }).await.err(),
            }
        });
        let error = error.unwrap_or_else(|| panic!("request {request} did not notice"));
        assert!(error.kind() == ErrorKind::Device && error.cause().contains("dropped some work"), "{error}");
        assert!(gpu.check().is_err() && block_on(engine.read(area)).is_err());
    }
}
