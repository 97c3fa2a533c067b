//! Which generations a film shows.

/// The generations that a film's frames show, counted from its start.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub generations: u128,
    frames: u32,
    /// The generations between frames. If it is `None`, the frames are spread as evenly as can be.
    stride: Option<u128>,
}

impl Schedule {
    /// Exactly so many frames, which are at least two.
    pub fn evenly(generations: u128, frames: u32) -> Self {
        Self { generations, frames, stride: None }
    }

    /// At most so many frames, which are at least two. All but the last are a fixed number of generations apart.
    pub fn in_strides(generations: u128, most_frames: u32) -> Self {
        let stride = generations.div_ceil((most_frames - 1).into()).max(1);
        Self { generations, frames: generations.div_ceil(stride) as u32 + 1, stride: Some(stride) }
    }

    pub(super) fn stops(self) -> impl Iterator<Item = u128> {
        let (all, gaps) = (self.generations, u128::from(self.frames - 1).max(1));
        (0..u128::from(self.frames)).map(move |frame| match self.stride {
            Some(stride) => frame.saturating_mul(stride).min(all),
            None => all / gaps * frame + all % gaps * frame / gaps,
        })
    }
}
