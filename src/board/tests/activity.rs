//! The activity theme's colours, on real boards.

use pollster::block_on;

use crate::board::{Board, Start};
use crate::engine::{EngineKind, ResourceOptions, Resources};
use crate::progress::UNWATCHED;
use crate::render::palette::{self, ASH, BLINKING, DIED, HEAT, LIVE, NEWBORN, TRAIL};
use crate::render::{Embers, Theme};
use crate::world::{Coverage, Density, Edges, Edit, Point, Raster, Rect, Soup, Topology, View};

const DEAD: u8 = 0;

fn board(start: Start, engine: EngineKind) -> Board {
    block_on(start.build(&Resources::new(ResourceOptions::default()), engine, UNWATCHED)).unwrap()
}

fn on_plane(rle: &str, engine: EngineKind) -> Board {
    board(Start { cells: rle.parse::<crate::Pattern>().unwrap().cells, ..Start::default() }, engine)
}

/// Runs, and returns a function from a cell to the colour of its block.
fn look(
    board: &mut Board,
    embers: &mut Embers,
    generations: u128,
    area: Rect,
    level: u32,
) -> impl Fn(i64, i64) -> u8 + use<> {
    block_on(board.run(generations, UNWATCHED)).unwrap();
    let view = View { area, level, on_device: false };
    let Raster { origin, width, height, coverage, .. } =
        block_on(board.raster_in(Theme::Activity, view, embers)).unwrap().unwrap();
    let Coverage::Embers(colours) = coverage else { panic!("{coverage:?}") };
    move |x, y| {
        let (x, y) = ((x - origin.x) >> level, (y - origin.y) >> level);
        let is_inside = Rect::new(0, 0, width.into(), height.into()).contains(Point::new(x, y));
        if is_inside { colours[(y * i64::from(width) + x) as usize] } else { DEAD }
    }
}

fn cells(area: Rect, step: usize) -> impl Iterator<Item = (i64, i64)> {
    (area.y..area.bottom()).step_by(step).flat_map(move |y| (area.x..area.right()).step_by(step).map(move |x| (x, y)))
}

#[test]
fn a_glider_has_newborn_and_dead_cells_and_a_trail_that_fades_even_as_the_view_moves() {
    for engine in [EngineKind::Cpu, EngineKind::HashLife, EngineKind::Reference] {
        let (mut board, mut embers) = (on_plane("bo$2bo$3o20$2o6b3o$2o!", engine), Embers::default());
        let mut colours = Vec::new();
        for generation in 0..64 {
            let area = Rect::new(generation / 8 - 20, -10, 64, 64);
            let colour = look(&mut board, &mut embers, 1, area, 0);
            assert_eq!(colour(0, 22), LIVE.first, "a block is old");
            let blinker = [(8, 22), (9, 21)].map(|(x, y)| colour(x, y));
            assert!(generation == 0 || blinker.contains(&BLINKING) && blinker.contains(&DEAD), "{blinker:?}");
            let count = |wanted: u8| cells(area, 1).filter(|&(x, y)| colour(x, y) == wanted).count();
            assert!(generation == 0 || (count(NEWBORN), count(DIED)) == (2, 2), "{engine} at {generation}");
            colours.push(colour(2, 2));
        }
        let trail = &colours[colours.iter().rposition(|&colour| colour == DIED).unwrap() + 1..];
        assert!(TRAIL.has(trail[0]) && trail.is_sorted_by(|a, b| a >= b) && trail.last() == Some(&DEAD), "{trail:?}");
    }
}

#[test]
fn from_afar_period_2_ash_is_settled_and_a_lone_glider_glows_at_any_zoom() {
    for engine in [EngineKind::Cpu, EngineKind::HashLife] {
        for level in [1, 3, 4, 5, 8, 20, 40] {
            let area = Rect::centred(64 << level, 64 << level);
            let colours = |rle: &str| {
                let colour = look(&mut on_plane(rle, engine), &mut Embers::default(), 5, area, level);
                cells(Rect::new(-4, -4, 32, 16), 1).map(|(x, y)| colour(x, y)).max().unwrap()
            };
            assert!(ASH.has(colours("3o5b2o8b3o$8b2o7b3o$10b2o$10b2o!")), "{engine} at level {level}");
            assert!((HEAT.at(128)..=HEAT.last).contains(&colours("bo$2bo$3o!")), "{engine} at level {level}");
        }
    }
}

#[test]
fn hashlife_finds_the_same_changing_cells_as_running_two_generations_does() {
    let (resources, area) = (Resources::new(ResourceOptions::default()), Rect::new(-70, -33, 150, 90));
    let mut engine = EngineKind::HashLife.maker().unbounded(&resources).unwrap();
    block_on(engine.edit(&Edit::soup(area, Soup { seed: 5, density: Density::HALF }))).unwrap();
    for (rule, level) in
        ["Life", "tlife", "HighLife"].into_iter().flat_map(|rule| [0, 2, 4, 6].map(|level| (rule, level)))
    {
        let (rule, wide) = (rule.parse().unwrap(), area.grown(64));
        let activity =
            block_on(engine.activity(View { area: wide, level, on_device: false }, rule, false)).unwrap().unwrap();
        let before = block_on(engine.read(wide)).unwrap();
        block_on(crate::engine::pair::run_for(&mut *engine, rule, 0, 2)).unwrap();
        let after = block_on(engine.read(wide)).unwrap();
        let mut counts = vec![0.0; activity.changing.len()];
        for cell in cells(wide, 1).map(|(x, y)| Point::new(x, y)).filter(|&cell| before.get(cell) != after.get(cell)) {
            let Point { x, y } = cell - activity.origin;
            counts[((y >> level) * i64::from(activity.width) + (x >> level)) as usize] += 1.0;
        }
        assert!(counts.iter().any(|&count| count > 0.0));
        assert!(
            counts.into_iter().map(|count| crate::world::Share::of(count, level)).eq(activity.changing),
            "{rule} {level}"
        );
        engine.free_caches();
    }
}

#[test]
fn a_soup_cools_its_ash_keeps_a_texture_and_a_fresh_patch_stands_out() {
    let topology = Topology::bounded(1024, 1024, Edges::Wrap).unwrap();
    let (area, soup, patch) =
        (Rect::centred(1024, 1024), Soup { seed: 1, density: Density::HALF }, Rect::centred(128, 128));
    let mut board = board(Start { topology, soup: Some(soup), ..Start::default() }, EngineKind::Cpu);
    let mut lightnesses = |generations, edit: Option<Edit>, part: Rect| {
        edit.inspect(|edit| block_on(board.edit(edit, UNWATCHED)).unwrap());
        let colour = look(&mut board, &mut Embers::default(), generations, area, 5);
        cells(part, 32)
            .map(|(x, y)| lightness(palette::colours()[usize::from(colour(x, y))].map(f32::from)))
            .collect::<Vec<f32>>()
    };
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    let ages = [0, 300, 1200, 8000].map(|generations| lightnesses(generations, None, area));
    assert!(ages.windows(2).all(|pair| mean(&pair[0]) > mean(&pair[1]) + 15.0) && mean(&ages[3]) < 45.0);
    let texture: Vec<f32> = ages[3].iter().map(|value| (value - mean(&ages[3])).abs()).collect();
    assert!(mean(&texture) > 8.0);
    assert!(mean(&lightnesses(0, Some(Edit::soup(patch, soup)), patch)) > mean(&ages[3]) + 120.0);
}

fn lightness([red, green, blue]: [f32; 3]) -> f32 {
    0.3 * red + 0.6 * green + 0.1 * blue
}

/// The matrices are Machado, Oliveira and Fernandes's (2009) for full protanopia and deuteranopia, on linear RGB.
#[test]
fn the_legends_colours_stay_apart_and_heat_gets_lighter_without_red_or_green_vision() {
    for matrix in [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969f32]],
    ] {
        let seen = |index: u8| {
            let linear = palette::colours()[usize::from(index)].map(|value| (f32::from(value) / 255.0).powf(2.2));
            matrix.map(|row| (0..3).map(|i| row[i] * linear[i]).sum::<f32>().max(0.0).powf(1.0 / 2.2) * 255.0)
        };
        let distance = |a: u8, b: u8| (0..3).map(|i| (seen(a)[i] - seen(b)[i]).powi(2)).sum::<f32>().sqrt();
        for legend in [true, false].map(palette::legend) {
            for (index, (name, ours)) in legend.iter().enumerate() {
                for (other, theirs) in &legend[..index] {
                    assert!(ours.iter().all(|&a| theirs.iter().all(|&b| distance(a, b) > 55.0)), "{name} and {other}");
                }
            }
        }
        assert!((0..=255).step_by(8).map(|strength| lightness(seen(HEAT.at(strength)))).is_sorted());
    }
}
