//! At every limit, a writer either refuses or makes a file that reads back whole.

use proptest::prelude::*;

use super::{gzipped, on_the_plane, plenty, read};
use crate::format::Format;
use crate::format::limits::{NOTES_BYTES, PICTURE_CELLS, RLE_POPULATION};
use crate::format::write::{self, Description};
use crate::progress::UNWATCHED;
use crate::testing::seeded;
use crate::world::{COORDINATE_LIMIT, Cells, Edges, Point, Span, SpanSink, Spans, Topology};

const FORMATS: [Format; 4] = [Format::Rle, Format::Macrocell, Format::Pbm, Format::Cells];

/// Whether the writer took it.
fn round_trip(format: Format, about: &Description, cells: &Cells, gzip: bool) -> bool {
    let mut bytes = Vec::new();
    if let Err(error) = write::whole(format, about, cells, &plenty(), &mut bytes, UNWATCHED) {
        assert!(error.to_string().contains("too large") && bytes.is_empty(), "{format:?}: {error}");
        return false;
    }
    let back = read(&if gzip { gzipped(&bytes) } else { bytes }).unwrap_or_else(|error| panic!("{format:?}: {error}"));
    if format == Format::Cells {
        let cropped = cells.moved(Point::default() - cells.bounds().unwrap_or_default().origin()).unwrap();
        assert_eq!(back.cells.census(), cropped.census());
    } else {
        assert_eq!(
            (back.cells_on(about.topology).unwrap().census(), back.generation),
            (about.census, about.generation)
        );
        assert_eq!((back.rule, back.grid.unwrap_or(Topology::Plane)), (Some(about.rule), about.topology));
    }
    assert!(back.notes == about.notes || about.loss(format).is_some_and(|loss| loss.contains("comments")));
    true
}

fn cells_at(points: impl IntoIterator<Item = (i64, i64)>) -> Cells {
    Spans::from_points(points.into_iter().map(|(x, y)| Point::new(x, y)).collect(), &plenty()).unwrap().into()
}

/// Just inside `-limit..limit`, or near the middle.
fn near(limit: i64) -> impl Strategy<Value = i64> {
    prop_oneof![-limit..-limit + 70, -limit..=-limit, -3..3i64, limit - 70..limit, limit - 1..limit]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_plane_reads_back_at_its_furthest_cells_and_its_last_generation(
        points in prop::collection::vec((near(COORDINATE_LIMIT), near(COORDINATE_LIMIT)), 1..4),
        generation in u128::MAX - 2..=u128::MAX,
        gzip: bool,
    ) {
        let cells = cells_at(points);
        let about = Description { generation, ..on_the_plane(&cells) };
        let taken = FORMATS.map(|format| round_trip(format, &about, &cells, gzip));
        prop_assert!(taken[0] && taken[1]);
    }

    #[test]
    fn the_largest_bounded_board_reads_back_to_its_corners(
        points in prop::collection::vec((near(i64::from(Topology::MAX_SIDE / 2)), near(i64::from(Topology::MAX_SIDE / 2))), 0..4),
        edges in prop_oneof![Just(Edges::Wrap), Just(Edges::Dead)],
    ) {
        let (cells, side) = (cells_at(points), Topology::MAX_SIDE.into());
        let about = Description { topology: Topology::bounded(side, side, edges).unwrap(), ..on_the_plane(&cells) };
        prop_assert!([Format::Rle, Format::Macrocell].into_iter().all(|format| round_trip(format, &about, &cells, false)));
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn comments_read_back_at_their_limit(length in 1..4000usize, over in -9000..9000isize) {
        let cells = cells_at([(0, 0)]);
        let mut about = on_the_plane(&cells);
        let lines = NOTES_BYTES.saturating_add_signed(over) / (length + crate::format::limits::NOTE_LINE_BYTES);
        (0..lines).for_each(|_| about.notes.add_comment(&"a".repeat(length)));
        prop_assert!(FORMATS.into_iter().all(|format| round_trip(format, &about, &cells, false)));
    }

    #[test]
    fn the_largest_picture_reads_back_and_a_larger_one_is_refused(height in prop_oneof![1..3i64, 3..9000i64]) {
        let width = (PICTURE_CELLS as i64 - 1) / height;
        for (width, is_taken) in [(width, true), (width + 2, false)] {
            let cells = cells_at([(width - 1, 0), (0, height - 1)]);
            prop_assert_eq!(round_trip(Format::Cells, &on_the_plane(&cells), &cells, true), is_taken);
        }
    }
}

#[test]
fn the_most_cells_that_an_rle_takes_read_back_and_one_more_is_refused() {
    for (more, is_taken) in [(0, true), (1, false)] {
        let mut spans = Spans::new(&plenty());
        // The far cell makes the header's size too large to vouch for the run.
        spans.push_run(0, 0..RLE_POPULATION as i64 - 1 + more).unwrap();
        spans.push_word(Point::new(0, 1 << 40), 1).unwrap();
        let cells = spans.into();
        assert_eq!(round_trip(Format::Rle, &on_the_plane(&cells), &cells, false), is_taken);
    }
}

#[test]
fn the_widest_pbm_reads_back_and_a_wider_one_is_refused() {
    for (last, is_taken) in [(i64::from(Topology::MAX_SIDE) - 1, true), (Topology::MAX_SIDE.into(), false)] {
        let cells = cells_at([(0, 0), (last, 0)]);
        assert_eq!(round_trip(Format::Pbm, &on_the_plane(&cells), &cells, true), is_taken);
    }
}

#[test]
fn a_gzipped_rle_of_ours_reads_back_however_well_it_packs() {
    let (mut spans, stripes) = (Spans::new(&plenty()), [0x5555_5555_5555_5555; 256]);
    (0..11_000).for_each(|y| spans.push(Span { start: Point::new(0, y), words: &stripes }).unwrap());
    let cells = spans.into();
    assert!(round_trip(Format::Rle, &on_the_plane(&cells), &cells, true));
}
