mod families;

use std::sync::Arc;

use pollster::block_on;

use super::census::{CensusJob, Totals};
use super::edit::EditJob;
use super::layout::{Band, DEFAULT_BAND_BYTES, Items, Layout};
use super::prepare::PrepareJob;
use super::ranged::{RangedJob, plan::DeviceRun};
use super::read::ReadJob;
use super::ring::RingJob;
use super::sample::SampleJob;
use super::source::{CENSUS, COUNT_BLOCKS, EDIT, PREPARE, READ};
use super::step::StepJob;
use super::*;
use crate::device::Gpu;
use crate::device::testing::{HasKind, Kind, Shader, fields};
use crate::engine::{Engine, pair::run_for};
use crate::error::ErrorKind;
use crate::world::{Bitmap, Density, Detail, Edges, Edit, Grid, Paint, Rect, Soup, View};
use crate::{Rule, testing};

impl HasKind for Band {
    fn kind() -> Kind {
        Kind::Struct("Band".to_owned())
    }
}

impl HasKind for Items {
    fn kind() -> Kind {
        Kind::Struct("Items".to_owned())
    }
}

#[test]
fn every_struct_has_the_same_fields_in_rust_and_wgsl() {
    let step = source::step_shader(Rule::LIFE, Edges::Wrap, Shape::SMALL);
    let prepare = fields!(PrepareJob: band rows_above rows_below wraps tile_height tile_rows start end slot now
        waking_age is_repeat copy_threads corner_threads wrap_threads rows_per_thread has_ring);
    let edit = fields!(EditJob: band items paint time left right offset seed density bitmap_stride bitmap_planes
        bitmap_rows code padding);
    let ranged_shader = source::ranged_shader(&source::WEIGH, Rule::LIFE, Edges::Wrap, 1, false);
    let ranged = fields!(RangedJob: band items states limits height first_strip first_row rows stride verdict_stride
        left top layer_start does_outside first_run end_run runs_end rows_per_thread is_partial parity list_length time);
    let census =
        fields!(CensusJob: band items slot wants_digest primes inverses one word_base strip_base row_base plane);
    let sample =
        fields!(SampleJob: band items corner size level sum_shift now stale_age map_shift height keeps_largest);
    for (source, name, fields) in [
        (READ.source, "Band", fields!(Band: width strips top rows segment_bits planes padding)),
        (READ.source, "Items", fields!(Items: first_strip first_row rows start end tile_height padding)),
        (READ.source, "Job", fields!(ReadJob: band items top stride plane)),
        (EDIT.source, "Job", edit),
        (CENSUS.source, "Job", census),
        (CENSUS.source, "Totals", fields!(Totals: population not_left not_top right bottom digest)),
        (COUNT_BLOCKS.source, "Job", sample),
        (PREPARE.source, "Job", prepare),
        (source::FILL_RING.source, "Job", fields!(RingJob: band items height)),
        (&ranged_shader, "Job", ranged),
        (&ranged_shader, "Run", fields!(DeviceRun: start length weights)),
        (&step, "Job", fields!(StepJob: band height first_tile generations odd time one minus_two)),
    ] {
        assert_eq!(Shader::parse(source).fields(name), fields);
    }
    // These two are the elements of arrays, so any padding at their ends counts too.
    let sizes = ["Totals", "Row"].map(|name| Shader::parse(CENSUS.source).size_of(name));
    assert_eq!(sizes, [size_of::<Totals>() as u64, layout::ROW_BYTES]);
}

#[test]
fn every_constant_has_the_same_value_in_rust_and_wgsl() {
    let code = |paint: Paint| EditJob::new(&paint, 0).paint;
    for (program, name, value) in [
        (READ, "STRIP_CELLS", shape::STRIP_CELLS),
        (READ, "STRIP_WORDS", shape::STRIP_WORDS),
        (READ, "GHOST_ROWS", shape::GHOST_ROWS),
        (READ, "RIM", shape::GHOST_ROWS),
        (CENSUS, "ROWS", census::ROWS),
        (COUNT_BLOCKS, "MAP_LEVEL", sample::MAP_LEVEL),
        (COUNT_BLOCKS, "SHARE_DROPPED_BITS", crate::world::Share::DROPPED_BITS),
        (EDIT, "CLEAR", code(Paint::Fill(0))),
        (EDIT, "FILL", code(Paint::Fill(1))),
        (EDIT, "INVERT", code(Paint::Invert)),
        (EDIT, "TOGGLE", code(Paint::Toggle(2))),
        (EDIT, "SOUP", code(Paint::Soup(Soup { seed: 1, density: Density::HALF }))),
        (EDIT, "ADD", code(Edit::add(Bitmap::new(Rect::centred(1, 1))).paint)),
    ] {
        assert_eq!(Shader::parse(program.source).constant(name), value, "{name}");
    }
}

#[test]
fn every_shape_fits_webgpus_default_limits() {
    for shape in Shape::all() {
        assert!(shape.kept_rows().is_multiple_of(32) && shape.threads * 4 * 32 <= 16384, "{shape}");
        for side in [1, 32768, 131_072, 900_000] {
            let layout = Layout::new(Rect::centred(side, side), shape, 1, DEFAULT_BAND_BYTES).unwrap();
            assert!(layout.bands.iter().all(|band| band.bytes() <= DEFAULT_BAND_BYTES));
        }
    }
}

#[test]
fn bands_grow_with_the_adapters_limit_as_far_as_one_dispatch_reaches() {
    let (area, shape) = (Rect::centred(65536, 65536), "6x128-3".parse().unwrap());
    let bands = |area: Rect, shape: Shape, bytes: u64| Layout::new(area, shape, 1, bytes).unwrap().bands.len();
    assert_eq!([DEFAULT_BAND_BYTES, i32::MAX as u64].map(|bytes| bands(area, shape, bytes)), [5, 1]);
    for shape in Shape::all() {
        for (width, height) in [(1, 1 << 30), (300_000, 300_000), (1 << 21, 5000)] {
            let layout = Layout::new(Rect::centred(width, height), shape, 1, i32::MAX as u64).unwrap();
            let fits = |&band: &Band| band.bytes() <= i32::MAX as u64 && layout.tiles_of(band).len() <= 65_535;
            assert!(layout.bands.iter().all(fits), "{shape} {width}×{height}");
        }
    }
}

fn soup_engine(gpu: &Arc<Gpu>, edges: Edges, tiles_a_band: u32) -> GpuEngine {
    let (area, shape) = (Rect::centred(500, 128), Shape::SMALL);
    let options =
        Options { shape, sleeping: true, band_bytes: band_bytes(500, shape, tiles_a_band), slice_updates: 1 << 24 };
    let mut engine = block_on(GpuEngine::new(gpu.clone(), Grid::new(area, edges), options)).unwrap();
    block_on(engine.edit(&Edit::soup(area, Soup { seed: 1, density: Density::HALF }))).unwrap();
    engine
}

#[test]
fn a_pass_is_two_dispatches_a_band() {
    for (edges, tiles_a_band, bands) in [(Edges::Wrap, 4, 1), (Edges::Wrap, 1, 4), (Edges::Dead, 2, 2)] {
        let mut engine = soup_engine(&testing::gpu(), edges, tiles_a_band);
        let (before, _) = engine.dispatches_and_bands();
        block_on(run_for(&mut engine, Rule::LIFE, 0, 300 * 16)).unwrap();
        assert_eq!(engine.dispatches_and_bands(), (before + 300 * 2 * bands as u64, bands));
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
