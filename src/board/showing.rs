//! What there is to see of a board, in a theme and through a camera that may follow its cells.

use super::Board;
use crate::error::Result;
use crate::render::{Aim, Camera, Embers, Follow, Follower, Scene, Theme};
use crate::world::{Detail, Raster, View};

impl Board {
    /// A raster for a theme. Only the activity theme uses `embers`, and its rasters never stay on a GPU.
    pub async fn raster_in(&mut self, theme: Theme, view: View, embers: &mut Embers) -> Result<Option<Raster>> {
        if theme != Theme::Activity {
            *embers = Embers::default();
            return self.raster(view).await;
        }
        let activity = self.state.engine.activity(view, self.rule(), self.generation() % 2 == 1).await?;
        Ok(activity.map(|activity| embers.paint(&activity, self.generation())))
    }

    pub fn scene(&self, camera: Camera, theme: Theme) -> Scene {
        Scene { camera, theme, topology: self.topology(), rule: self.rule(), generation: self.generation() }
    }

    /// Where the camera should be now.
    pub async fn camera_for(&mut self, aim: Aim, follower: &mut Follower) -> Result<Camera> {
        let (follow, size, bounds) = match aim {
            Aim::Fixed(camera) => {
                *follower = Follower::default();
                return Ok(camera);
            }
            Aim::Following(follow @ Follow::Ship { .. }, size) => (follow, size, None),
            Aim::Following(follow, size) => (follow, size, self.census(Detail::Counts).await?.bounds),
        };
        Ok(follower.camera(follow, size, self.topology(), self.generation(), bounds))
    }
}
