//! Differences and patches.

use proptest::prelude::*;

use crate::remote::screen::{Packer, Unpacker, patch};
use crate::rule::Rule;
use crate::session::protocol::Frame;
use crate::testing::seeded;
use crate::world::{Coverage, Point, Raster, Rect, View};

fn frame(blocks: Rect, level: u32, commands_done: u64, byte: impl Fn(i64, i64) -> u8) -> Frame {
    let bytes = (blocks.y..blocks.bottom()).flat_map(|y| (blocks.x..blocks.right()).map(move |x| (x, y)));
    let shades: Vec<u8> = bytes.map(|(x, y)| byte(x, y)).collect();
    let coverage =
        if level == 2 { Coverage::States { states: shades.clone(), shades } } else { Coverage::Bytes(shades) };
    let (raster, view) =
        (Some(Raster::new(Point::default(), blocks, level, coverage)), View { area: blocks, level, on_device: false });
    Frame { raster, view, followed: None, rule: Rule::LIFE, generation: 0, commands_done, edited: None }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_run_of_frames_arrives_as_it_left(
        views in prop::collection::vec((-9..9i64, -9..9i64, 1..30u64, 1..30u64, 0..3u32, 0..2i64), 1..20)
    ) {
        let (mut packer, mut unpacker) = (Packer::default(), Unpacker::default());
        for (x, y, width, height, level, change) in views {
            let sent = frame(Rect::new(x, y, width, height), level, 0, |x, y| (x * 7 + y * y + change * x * y) as u8);
            let mut packed = sent.clone();
            let is_difference = packer.pack(&mut packed);
            unpacker.take_frame(packed, is_difference);
            prop_assert_eq!(format!("{:?}", unpacker.picture()), format!("{:?}", Some(sent)));
        }
    }
}

#[test]
fn a_patch_outlasts_older_frames_and_gives_way_to_a_newer_one() {
    let (blocks, mut unpacker) = (Rect::new(-50, -50, 100, 100), Unpacker::default());
    let plain = |commands_done: u64| frame(blocks, 1, commands_done, move |_, _| commands_done as u8);
    let shown = |unpacker: &Unpacker| {
        let Frame { raster, commands_done, .. } = unpacker.picture().unwrap();
        let Coverage::Bytes(bytes) = raster.unwrap().coverage else { panic!() };
        (bytes[0], bytes[55 * 100 + 60], commands_done)
    };
    unpacker.take_frame(plain(1), false);
    unpacker.take_patch(patch(&plain(3).raster.unwrap(), Rect::new(20, 10, 1, 1)).unwrap(), 3);
    assert_eq!(shown(&unpacker), (1, 3, 3));
    unpacker.take_frame(plain(2), false);
    assert_eq!(shown(&unpacker), (2, 3, 3));
    unpacker.take_frame(plain(4), false);
    assert_eq!(shown(&unpacker), (4, 4, 4));

    // One of another zoom is not shown, so its stroke's echo must stay.
    unpacker.take_patch(patch(&frame(blocks, 0, 5, |_, _| 5).raster.unwrap(), Rect::new(0, 0, 1, 1)).unwrap(), 5);
    assert_eq!(shown(&unpacker), (4, 4, 4));
}
