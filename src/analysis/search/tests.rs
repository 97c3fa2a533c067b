use pollster::block_on;

use super::*;
use crate::analysis::census::Counter;
use crate::board::Start;
use crate::device::testing::{Shader, fields};
use crate::engine::{EngineKind, ResourceOptions};
use crate::progress::UNWATCHED;
use crate::world::{Spans, Topology};

fn haul(root: &str, rule: &str, symmetry: &str) -> Haul {
    Haul { root: root.to_owned(), rule: rule.parse().unwrap(), symmetry: symmetry.parse().unwrap() }
}

fn counts(tally: &Tally) -> Vec<(String, u128)> {
    tally.commonest_first().into_iter().map(|(apgcode, found)| (apgcode.to_owned(), found.count.into())).collect()
}

fn tally_of_one(haul: &Haul, soup: u64) -> Tally {
    let (mut tally, rule) = (Tally::default(), SmallRule::new(haul.rule, 0).unwrap());
    Searcher::new(haul, rule, fearless_simd::Level::new()).count(soup, None, &mut tally, UNWATCHED).unwrap();
    tally
}

/// The tally, and the hard cases.
fn search(haul: &Haul, soups: u64, threads: usize, steppers: Steppers) -> (Tally, u64) {
    let resources = Resources::new(ResourceOptions { threads: Some(threads), ..ResourceOptions::default() });
    let mut search = Search::new(haul, Tally::default()).unwrap();
    search.run(soups, &resources, &steppers, |_, _| Ok(())).unwrap();
    let hard_cases = search.hard_cases.load(Relaxed);
    (search.into_tally(), hard_cases)
}

#[test]
fn a_soup_leaves_what_an_engine_that_lifts_no_ships_finds_long_after() {
    // apgluxe counts the first two sets wrongly: see docs/search.md.
    for (haul, soups) in [
        (haul("k_teralife", "Life", "C1"), vec![4, 32, 361, 1106, 13616]),
        (haul("k_teralife", "Life", "D4_+1"), vec![97, 628, 993]),
        (haul("k_test", "Life", "D2_+2"), (0..40).collect()),
        (haul("k_test", "B3/S2-i34q", "C2_1"), (0..40).collect()),
        (haul("k_test", "B2/S34H", "C1"), (0..40).collect()),
    ] {
        for soup in soups {
            let resources = Resources::new(ResourceOptions::default());
            let cells =
                Spans::from_points(haul.soup(soup).iter().map(|cell| cell.point()).collect(), &resources.memory);
            let start = Start { cells: cells.unwrap().into(), ..Start::empty(haul.rule, Topology::Plane) };
            let census = block_on(async {
                let mut board = start.build(&resources, EngineKind::Cpu, UNWATCHED).await?;
                board.run(12_000, UNWATCHED).await?;
                let mut counter = Counter::begin(&mut board, None, UNWATCHED).await?;
                while !counter.is_finished() {
                    counter.advance(&mut board, UNWATCHED).await?;
                }
                Result::<_>::Ok(counter.finish())
            });
            let expected: Vec<_> = census.unwrap().kinds.into_iter().map(|kind| (kind.apgcode, kind.count)).collect();
            assert_eq!(counts(&tally_of_one(&haul, soup)), expected, "{}", haul.name_of_soup(soup));
        }
    }
}

#[test]
fn the_gpu_gives_the_same_tally_as_any_number_of_threads_and_does_most_of_the_soups() {
    for (rule, symmetry) in [
        ("Life", "C1"),
        ("Life", "D2_+1"),
        ("Life", "1x256"),
        ("B3/S2-i34q", "C1"),
        ("B2/S34H", "C1"),
        ("B01245/S0125", "C1"),
    ] {
        let haul = haul("k_test", rule, symmetry);
        let ((one, _), (three, _)) =
            (search(&haul, 300, 1, Steppers::Threads), search(&haul, 300, 3, Steppers::Both(crate::testing::gpu())));
        let (by_gpu, hard_cases) = search(&haul, 300, 2, Steppers::Gpu(crate::testing::gpu()));
        assert!(one.soups == 300 && one.objects() > 100 && hard_cases < 50, "{rule} {symmetry}: {hard_cases}");
        assert_eq!((&three, &by_gpu), (&one, &one), "{rule} {symmetry}");
    }
}

#[test]
fn growth_is_cut_off_and_gets_catagolues_name() {
    for (haul, soup, apgcode) in [
        (haul("k_teralife", "Life", "C1"), 21786, "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        (haul("fresh1", "Life", "C1"), 417_545, "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
        (haul("fresh3", "HighLife", "C1"), 337, "zz_REPLICATOR"),
        (haul("fresh3", "HighLife", "C1"), 924, "zz_REPLICATOR"),
        (haul("k_test", "Seeds", "C1"), 0, "zz_EXPLOSIVE"),
    ] {
        let tally = tally_of_one(&haul, soup);
        assert!(tally.cut_off == 1 && tally.kinds.contains_key(apgcode), "{apgcode}: {:?}", counts(&tally));
    }
}

#[test]
fn tallies_that_arrive_in_any_order_give_the_same_total_and_a_gap_holds_back_the_rest() {
    let haul = haul("k_test", "Life", "C1");
    let mut collector = Collector::new(Tally::default());
    for (soup, total) in [(5, 0), (2, 0), (0, 1), (4, 1), (3, 1), (1, 6), (7, 6)] {
        collector.add(soup, tally_of_one(&haul, soup));
        assert_eq!(collector.total.soups, total);
    }
    assert_eq!(collector.total, search(&haul, 6, 1, Steppers::Threads).0);
    assert_eq!(collector.new_kinds.len(), collector.total.kinds.len());
}

#[test]
fn the_shader_and_the_host_agree_on_their_structs_and_constants() {
    use self::{gpu::Job, stepped::Record};
    let shader = Shader::parse(&gpu::shader(&SmallRule::new(crate::rule::Rule::LIFE, 0).unwrap(), false));
    assert_eq!(shader.fields("Job"), fields!(Job: turn items tiles most_records));
    assert_eq!(shader.fields("Record"), fields!(Record: place content));
    assert_eq!(["THREADS", "HARD"].map(|name| shader.constant(name)), [gpu::THREADS, gpu::HARD]);
}
