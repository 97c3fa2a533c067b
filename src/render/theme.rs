//! The themes, and their palettes.

use serde::{Deserialize, Serialize};

use super::colours::{Colour, FAINTEST, Palette};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// White on black
    #[default]
    Classic,
    /// Black on white
    Light,
    /// Cells about to be born in blue, and about to die in orange
    Fates,
    /// What is changing glows, what has settled is dark blue, and what moves leaves a trail
    Activity,
}

impl Theme {
    pub fn palette(self) -> Palette {
        let (dead, live, outside, grid): (Colour, Colour, Colour, Colour) = match self {
            Self::Classic | Self::Fates => ([0; 3], [255; 3], [34, 36, 42], [42, 42, 46]),
            Self::Light => ([255; 3], [20, 22, 28], [208, 211, 217], [222, 222, 226]),
            Self::Activity => return super::embers::palette::colours(),
        };
        // Strength starts at 0.3 so that one live cell in a block is visible. The square root spreads out the low
        // densities of old soups.
        let mut palette = std::array::from_fn(|coverage| {
            let strength = 0.3 + 0.7 * ((coverage as f32 - f32::from(FAINTEST)).max(0.0) / 250.0).sqrt();
            [0, 1, 2].map(|i| (f32::from(dead[i]) + (f32::from(live[i]) - f32::from(dead[i])) * strength).round() as u8)
        });
        // Orange and blue differ in lightness as well as hue, and stay apart in the common kinds of colour blindness.
        palette[..5].copy_from_slice(&[dead, [230, 159, 0], [0, 94, 168], outside, grid]);
        palette
    }
}
