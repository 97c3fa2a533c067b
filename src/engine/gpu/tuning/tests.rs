use std::{cell::Cell, time::Duration};

use pollster::block_on;

use super::*;
use crate::engine::gpu::Shape;
use crate::error::{Error, ErrorKind};
use crate::progress::UNWATCHED;
use crate::testing;
use crate::world::Rect;

const AMPLE: u64 = 8 << 30;
const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_search_that_is_cut_short_is_not_the_answer_and_goes_on_where_it_stopped() {
    let (gpu, mut search, begun) = (testing::gpu(), Search::default(), Cell::new(0));
    block_on(search.resume(&gpu, AMPLE, Duration::ZERO, UNWATCHED)).unwrap();
    assert_eq!(search, Search::default());

    let stop_at_second = |_| if begun.replace(begun.get() + 1) == 0 { Ok(()) } else { Err(Error::interrupted()) };
    let error = block_on(search.resume(&gpu, AMPLE, HOUR, &stop_at_second)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
    assert_eq!((search.rates.len(), search.is_finished()), (1, false));

    // A slow rate that is already known asks for no larger board, and must not be measured again.
    let first = offered(&gpu)[0];
    search.rates.insert(first.to_string(), 1e8);
    block_on(search.resume(&gpu, AMPLE, HOUR, UNWATCHED)).unwrap();
    assert_eq!((search.rate_of(first), search.rates.len()), (Some(1e8), offered(&gpu).len()));
    assert!(search.is_finished());
    assert_eq!(search.shape, search.best().map(|best| best.shape.to_string()));
}

#[test]
fn timings_on_a_board_too_small_for_the_card_are_never_the_answer() {
    let gpu = testing::gpu();
    let rates = offered(&gpu).iter().map(|shape| (shape.to_string(), 200e9)).collect();
    let mut search = Search { side: 2048, rates, shape: None };
    block_on(search.resume(&gpu, 2 << 20, HOUR, UNWATCHED)).unwrap();
    assert_eq!((search.side, search.is_finished()), (2048, false));
    block_on(search.resume(&gpu, AMPLE, HOUR, UNWATCHED)).unwrap();
    assert!(search.side >= 4096 && search.is_finished(), "{search:?}");
}

#[test]
fn a_faster_card_gets_a_larger_board_if_it_fits() {
    assert_eq!(
        [20e9, 500e9, 6e12, 40e12, 1e15].map(|rate| filling_side(rate, AMPLE)),
        [2048, 8192, 32768, 65536, 65536]
    );
    assert_eq!(filling_side(40e12, 1 << 30), 32768);
}

#[test]
fn a_job_of_a_few_seconds_allows_no_time_and_a_long_one_a_twentieth() {
    let (gpu, search) = (testing::gpu(), Search::settled(4096, &[Tuning { shape: Shape::SMALL, rate: 1e10 }]));
    let allowed = [0, 5, 200].map(|seconds| search.allowance(&gpu, seconds * 10_000_000_000).as_secs());
    assert_eq!(allowed, [0, 0, 10]);
}

#[test]
fn a_small_board_gets_a_larger_kernel_only_for_a_long_job_that_keeps_the_adapter_busy() {
    let favours_small = |(rate, generations)| {
        let search = Search::settled(4096, &[Tuning { shape: Shape::SMALL, rate }]);
        search.favours_small(&testing::gpu(), Rect::centred(1500, 1500), generations)
    };
    assert_eq!([(1e10, 100), (1e10, 100_000), (4e13, u128::MAX)].map(favours_small), [true, false, true]);
}

#[test]
fn a_wider_or_shorter_board_gets_the_fastest_shape_that_suits_it_and_never_one_that_was_wrong() {
    let rate = |shape: Shape| 1e9 * f64::from(shape.kept_rows());
    let timings: Vec<Tuning> = Shape::all().map(|shape| Tuning { shape, rate: rate(shape) }).collect();
    let (gpu, mut search) = (testing::gpu(), Search::settled(2048, &timings));
    let pick = |search: &Search, width, height| search.pick(&gpu, Rect::centred(width, height), None).shape.kept_rows();
    let widths = [900_000, 1_000_000, 1_500_000, 2_000_000, 4_000_000, 8_000_000];
    assert_eq!(widths.map(|width| pick(&search, width, 9999)), [992, 736, 480, 224, 96, 32]);
    assert_eq!(pick(&search, 100_000, 60), 96);
    search.rates.extend(["8x128-3", "8x128-m"].map(|shape| (shape.to_owned(), 0.0)));
    assert_eq!(pick(&search, 9999, 9999), 736);
}
